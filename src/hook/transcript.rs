//! What the user asked for, from the transcript that Claude Code keeps.

use std::collections::VecDeque;
use std::io::BufRead;

use serde::Deserialize;

/// A request is often spread over a few messages, and the last may be only "go on".
const MOST_MESSAGES: usize = 5;
/// Of all of them together. Every call carries it.
const MOST_BYTES: usize = 6000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    message: Message,
    #[serde(default)]
    is_meta: bool,
    #[serde(default)]
    is_sidechain: bool,
    #[serde(default)]
    is_compact_summary: bool,
}

#[derive(Deserialize)]
struct Message {
    role: String,
    content: Content,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Blocks(Vec<Block>),
}

/// Tool results and images have no `text`.
#[derive(Deserialize)]
struct Block {
    text: Option<String>,
}

/// The host puts its own additions, such as a command's output, in tags. Of those, only the
/// arguments of a slash command are the user's words.
fn typed(text: &str) -> Option<&str> {
    let text = text.trim();
    let words = if text.starts_with('<') && text.ends_with('>') {
        text.split_once("<command-args>")?.1.split_once("</command-args>")?.0.trim()
    } else {
        text
    };
    (!words.is_empty()).then_some(words)
}

fn user_message(line: &str) -> Option<String> {
    let entry: Entry = serde_json::from_str(line).ok()?;
    if entry.message.role != "user"
        || entry.is_meta
        || entry.is_sidechain
        || entry.is_compact_summary
    {
        return None;
    }
    let texts = match entry.message.content {
        Content::Text(text) => vec![text],
        Content::Blocks(blocks) => blocks.into_iter().filter_map(|block| block.text).collect(),
    };
    let words: Vec<_> = texts.iter().filter_map(|text| typed(text)).collect();
    (!words.is_empty()).then(|| words.join("\n"))
}

/// The user's latest messages, oldest first. Those that do not fit are said to be left out.
pub fn request(transcript: impl BufRead) -> Option<String> {
    let mut latest = VecDeque::new();
    let lines = transcript.lines().map_while(Result::ok).filter(|line| line.contains("\"user\""));
    for message in lines.filter_map(|line| user_message(&line)) {
        latest.push_front(message);
        latest.truncate(MOST_MESSAGES);
    }
    let mut room = MOST_BYTES;
    // A message is never cut, since half of a secret might no longer be recognised as one.
    for message in &mut latest {
        match room.checked_sub(message.len()) {
            Some(left) => room = left,
            None => *message = "(a long message is left out)".into(),
        }
    }
    latest.into_iter().rev().reduce(|all, next| format!("{all}\n\n{next}"))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn said(content: Value) -> Value {
        json!({"type": "user", "message": {"role": "user", "content": content}})
    }

    fn read(entries: &[Value]) -> Option<String> {
        let lines: String = entries.iter().map(|entry| format!("{entry}\n")).collect();
        request(format!("{lines}{{\"user\": cut off").as_bytes())
    }

    #[test]
    fn only_what_the_user_typed_is_taken() {
        let flagged = |flag: &str| {
            let mut entry = said(json!("Not the user's."));
            entry[flag] = true.into();
            entry
        };
        let entries = [
            said(json!("<command-name>/plan</command-name><command-args>Move it.</command-args>")),
            said(json!("<bash-stdout>a password</bash-stdout>")),
            said(json!([{"type": "tool_result", "content": "a file's text"}])),
            json!({"message": {"role": "assistant", "content": "user"}}),
            flagged("isMeta"),
            flagged("isSidechain"),
            flagged("isCompactSummary"),
            said(json!([{"type": "text", "text": "<system-reminder>x</system-reminder>"},
                {"type": "text", "text": "No downtime."}])),
        ];
        assert_eq!(read(&entries).unwrap(), "Move it.\n\nNo downtime.");
        assert_eq!(read(&entries[1..7]), None);
    }

    #[test]
    fn old_and_long_messages_are_left_out() {
        let texts = ["a", "b", "c", &"x".repeat(MOST_BYTES), "d", "e"];
        let request = read(&texts.map(|text| said(json!(text))));
        assert_eq!(request.unwrap(), "b\n\nc\n\n(a long message is left out)\n\nd\n\ne");
    }
}
