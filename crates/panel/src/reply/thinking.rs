//! Separates a model's reply from the thinking that some servers and CLIs leave in its text.
//!
//! Thinking often holds a draft of the reply, which must never pass for the reply.

use serde::de::IgnoredAny;
use serde_json::Deserializer;

/// How model families open and close their thinking, in lower case.
const TAGS: [(&str, &str); 11] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("[think]", "[/think]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|start_thinking|>", "<|end_thinking|>"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
    // As `ollama run` prints it.
    ("thinking...\n", "...done thinking."),
];
/// Braces that may turn out to start no JSON. It bounds the cost of a hostile reply.
const MOST_FALSE_STARTS: usize = 32;

const UNFINISHED: &str = "it ended while still thinking";

/// The length of the JSON object at the start of `text`, if there is a whole one.
fn object_length(text: &str) -> Option<usize> {
    let mut values = Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}

fn starts_with(text: &str, tag: &str) -> bool {
    text.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag))
}

/// What follows the last closing tag. A tag inside a JSON object is only quoted, and one that is
/// never closed means that the reply was cut off.
fn before_json(text: &str) -> Result<&str, String> {
    let (mut reply, mut rest) = (text, text);
    let (mut is_thinking, mut false_starts) = (false, 0);
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        let is_object = next == '{' && rest[1..].trim_start().starts_with('"');
        if is_object && false_starts < MOST_FALSE_STARTS {
            match object_length(rest) {
                Some(whole) => length = whole,
                None => false_starts += 1,
            }
        } else if let Some((_, close)) = TAGS.iter().find(|(_, close)| starts_with(rest, close)) {
            length = close.len();
            (reply, is_thinking) = (&rest[length..], false);
        } else if TAGS.iter().any(|(open, _)| starts_with(rest, open)) {
            is_thinking = true;
        }
        rest = &rest[length..];
    }
    if is_thinking { Err(UNFINISHED.into()) } else { Ok(reply) }
}

/// Prose may well speak of these tags, so only thinking at its very start is taken as such. A
/// server that opens the thinking in the prompt leaves just a closing tag, which ends its line.
fn before_prose(text: &str) -> Result<&str, String> {
    let lower = text.to_ascii_lowercase();
    if let Some((_, close)) = TAGS.iter().find(|(open, _)| lower.trim_start().starts_with(open)) {
        return lower.find(close).map(|at| &text[at + close.len()..]).ok_or(UNFINISHED.into());
    }
    let lone_close = TAGS.iter().find_map(|(open, close)| {
        let (before, after) = lower.split_once(close)?;
        let is_quoted = before.contains(open) || before.matches('`').count() % 2 == 1;
        let ends_thinking = after.starts_with(['\n', '\r']) && !after.trim().is_empty();
        (ends_thinking && !is_quoted).then(|| &text[text.len() - after.len()..])
    });
    Ok(lone_close.unwrap_or(text))
}

/// The reply itself. The error is a complaint that the model can act on.
pub fn without_thinking(text: &str, is_json: bool) -> Result<&str, String> {
    let reply = if is_json { before_json(text) } else { before_prose(text) }?;
    match reply.trim_start() {
        _ if reply.len() == text.len() => Ok(text),
        "" => Err("it holds only thinking".into()),
        reply => Ok(reply),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRAFT: &str = r#"{"objections": []}"#;
    const REAL: &str = r#"{"objections": ["it prints </think> and <think>"]}"#;

    #[test]
    fn a_draft_is_never_the_reply_and_what_follows_it_is() {
        for (open, close) in TAGS {
            for (open, close) in
                [(open.into(), close.into()), (open.to_uppercase(), close.to_uppercase())]
            {
                let json = |text: String| without_thinking(&text, true).ok().map(String::from);
                assert_eq!(json(format!("{open}Clean is {DRAFT}. But")), None);
                assert_eq!(json(format!("{DRAFT} {open}Wait")), None);
                assert_eq!(json(format!("{open}{DRAFT}{close}\n")), None);
                assert_eq!(json(format!("{DRAFT} is wrong.{close}No.")).unwrap(), "No.");
                for thinking in [
                    format!("{open}{DRAFT}{close}"),
                    format!("{DRAFT}{close}\n"),
                    format!("{open}It says {close}, so {DRAFT}{close}"),
                    format!("{open}{{\"objections\": [\"half{close}"),
                ] {
                    assert_eq!(json(format!("{thinking}{REAL}")).unwrap(), REAL, "{thinking}");
                }
            }
        }
        assert_eq!(without_thinking(REAL, true), Ok(REAL));
    }

    #[test]
    fn prose_loses_its_thinking_and_keeps_what_it_says_of_tags() {
        for text in
            ["<think>Hm.</think>\n\nYes.", "Hm.\n</think>\n\nYes.", " [THINK]Hm.[/THINK]Yes."]
        {
            assert_eq!(without_thinking(text, false), Ok("Yes."));
        }
        assert!(without_thinking("<think>Hm, the answer is", false).is_err());
        for text in [
            "Models write <think> first, and then\n</think>\nafter it.",
            "Cut at </think> and trim.",
            "Look for:\n```\n</think>\n```\nThen trim.",
        ] {
            assert_eq!(without_thinking(text, false), Ok(text));
        }
    }
}
