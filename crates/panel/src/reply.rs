//! Reads a model's JSON. Obvious slips are accepted; anything doubtful is asked for again.

pub mod lenient;
mod thinking;

use serde::de::DeserializeOwned;
use serde_json::{Deserializer, Value};

pub use thinking::without_thinking;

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
    let mended = with_stray_fields(text);
    let text = mended.as_deref().unwrap_or(text);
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
                    let is_empty = value[key].as_array().is_some_and(Vec::is_empty);
                    if is_empty && is_draft(&text[..start], &text[skip..]) {
                        return Err(
                            "its empty list is followed by more text, so it may be a draft".into(),
                        );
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

/// Claude sometimes writes a tool call's later fields as XML inside a long first string:
/// `{"steelman": "Sound.</steelman>\n<parameter name=\"objections\">[…]"}`. This gives the
/// object that it meant, if every such field is otherwise missing and every list is whole.
fn with_stray_fields(text: &str) -> Option<String> {
    const OPEN: &str = "<parameter name=\"";
    fn without_closing_tags<'a>(mut text: &'a str, field: &str) -> &'a str {
        for tag in ["</invoke>", "</parameter>", &format!("</{field}>")] {
            text = text.trim_end().strip_suffix(tag).unwrap_or(text);
        }
        text.trim()
    }
    if !text.contains("<parameter name=") {
        return None;
    }
    let mut fields: serde_json::Map<String, Value> = serde_json::from_str(text).ok()?;
    let (holder, whole) = fields.iter().find_map(|(name, value)| {
        Some((name.clone(), value.as_str().filter(|text| text.contains(OPEN))?.to_owned()))
    })?;
    let mut parts = whole.split(OPEN);
    fields.insert(holder.clone(), without_closing_tags(parts.next()?, &holder).into());
    for part in parts {
        let (name, value) = part.split_once("\">")?;
        let value = without_closing_tags(value, name);
        let value = match serde_json::from_str(value) {
            Ok(value) => value,
            Err(_) if value.starts_with(['[', '{']) => return None,
            Err(_) => value.into(),
        };
        if fields.insert(name.into(), value).is_some() {
            return None;
        }
    }
    Some(Value::Object(fields).to_string())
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

/// Whether an object between these texts reads as part of thinking that has no tags: its line
/// goes on, or it stands amid prose that stops in mid-sentence.
fn is_draft(before: &str, after: &str) -> bool {
    let has_words = |text: &str| text.chars().any(char::is_alphanumeric);
    let is_introduced = has_words(before.trim_end().trim_end_matches("json"));
    let is_cut_off = after.trim_end().ends_with(|c: char| c.is_alphanumeric() || c == ',');
    after.lines().next().is_some_and(has_words) || (is_introduced && is_cut_off)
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
            r#"{"note": "Fine.</note>\n<parameter name=\"items\">[1]"}"#,
            r#"{"note": "Fine.</parameter>\n<parameter name=\"more\">Yes</parameter><parameter name=\"items\">[1]</parameter>\n</invoke>"}"#,
            r#"{"note": "It prints <parameter name=\"items\">[]", "items": [1]}"#,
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
            "A clean answer would be {\"items\": []}. But step 1 deletes the",
            "Perhaps:\n```json\n{\"items\": []}\n```\nBut step 1 deletes the",
            r#"{"note": "Fine.</note><parameter name=\"items\">[1"}"#,
            r#"{"note": "It prints <parameter name=\"items\">[] and stops"}"#,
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
