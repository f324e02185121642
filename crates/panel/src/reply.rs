//! Reads a model's JSON. Obvious slips are accepted; anything doubtful is asked for again.

pub mod lenient;

use serde::de::DeserializeOwned;
use serde_json::{Deserializer, Value};

/// Braces tried in the text before the reply. It bounds the cost of a hostile one.
const MOST_STARTS: usize = 32;
/// Twice what any model writes in one reply. As JSON values, more would take gigabytes.
const MOST_BYTES: usize = 1024 * 1024;

/// Reads the one object in `text` that has the field `key`, around which there may be a code
/// fence or prose. The error is a complaint that the model can act on.
pub fn parse<T: DeserializeOwned>(text: &str, key: &str) -> Result<T, String> {
    if text.len() > MOST_BYTES {
        return Err("it is longer than 1 MB".into());
    }
    // With two, either could be the real answer, or a sample before one that was cut off.
    let lower = text.to_ascii_lowercase();
    let quoted = format!("\"{key}\"");
    let mut fields = lower
        .match_indices(&quoted)
        .filter(|(at, _)| lower[at + quoted.len()..].trim_start().starts_with(':'));
    let (Some((field, _)), None) = (fields.next(), fields.next()) else {
        return Err(format!("it is not one JSON object with `{key}`"));
    };
    let mut skip = 0;
    for (start, _) in text[..field].match_indices('{').take(MOST_STARTS) {
        if start < skip {
            continue;
        }
        let json = without_trailing_commas(&text[start..]);
        let mut values = Deserializer::from_str(&json).into_iter::<Value>();
        match values.next() {
            Some(Ok(value)) => {
                let value = lower_keys(value);
                skip = start + values.byte_offset();
                if value.get(key).is_some() {
                    if !stands_alone(&text[..start], &text[skip..]) {
                        break;
                    }
                    return serde_json::from_value(value)
                        .map_err(|error| format!("its JSON has the wrong shape: {error}"));
                }
            }
            // What follows may be the inside of a broken object, which must not pass for the whole.
            _ if text[start + 1..].trim_start().starts_with('"') => break,
            _ => {}
        }
    }
    Err("its JSON is broken or cut off".into())
}

/// Whether an object between these texts is neither part of a larger one, nor a sample before
/// one that was cut off.
fn stands_alone(before: &str, after: &str) -> bool {
    let step = |depth: usize, byte| match byte {
        b'{' => Some(depth + 1),
        b'}' => depth.checked_sub(1),
        _ => Some(depth),
    };
    let is_closed = |text: &str| !text.contains('{') || text.bytes().try_fold(0, step) == Some(0);
    is_closed(before) && is_closed(after)
}

/// Also turns a raw line break inside a string into a space. Byte offsets stay as they were.
fn without_trailing_commas(json: &str) -> String {
    let (mut in_string, mut escaped) = (false, false);
    let mend = |(at, c): (usize, char)| {
        let was_escaped = std::mem::replace(&mut escaped, false);
        match c {
            '\n' | '\r' | '\t' if in_string => return ' ',
            '\\' if in_string => escaped = !was_escaped,
            '"' if !was_escaped => in_string = !in_string,
            ',' if !in_string && json[at + 1..].trim_start().starts_with(['}', ']']) => return ' ',
            _ => {}
        }
        c
    };
    json.char_indices().map(mend).collect()
}

fn lower_keys(value: Value) -> Value {
    match value {
        Value::Object(fields) => {
            fields.into_iter().map(|(key, value)| (key.to_lowercase(), lower_keys(value))).collect()
        }
        Value::Array(items) => items.into_iter().map(lower_keys).collect(),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    #[derive(serde::Deserialize)]
    struct Reply {
        items: Vec<u8>,
    }

    fn items(text: &str) -> Option<Vec<u8>> {
        super::parse::<Reply>(text, "items").ok().map(|reply| reply.items)
    }

    #[test]
    fn obvious_slips_are_accepted() {
        for text in [
            "```json\n{\"items\": [1]}\n```",
            "Using {} and {braces}, here it is: {\"Items\": [1,],} Done.",
            "{\"note\": \"a,] \\\"items\\\": \\\\\", \"items\": [1]}",
            "{\"note\": \"two\nlines\", \"items\": [1]}",
        ] {
            assert_eq!(items(text), Some(vec![1]), "{text}");
        }
    }

    #[test]
    fn a_reply_longer_than_any_model_writes_is_not_parsed() {
        let reply = |zeros: usize| format!("{{\"items\": [{}0]}}", "0,".repeat(zeros));
        assert!(items(&reply(9)).is_some() && items(&reply(super::MOST_BYTES / 2)).is_none());
    }

    #[test]
    fn nothing_doubtful_passes_for_an_empty_list() {
        for text in [
            "{}",
            "I cannot help. {}",
            "{\"items\": null}",
            "{\"items\": [",
            "{\"items\": []",
            "{\"items\": [1], \"items\": []}",
            "A clean one is {\"items\": []}. Mine: {\"items\": [1",
            "{\"error\": {\"items\": []}}",
            "{\"items\": []}} Mine: {\"note",
            "{error: {\"items\": []}}",
            "{\"items\": []} is the shape. Mine: {\"note\": \"The plan",
            "{\"items\": []}, {\"title\": \"closed too early\"}]}",
            "{\"note\": \"say \"hi\"\", \"inner\": {\"items\": []}}",
        ] {
            assert_eq!(items(text), None, "{text}");
        }
    }
}
