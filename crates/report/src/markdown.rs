//! Untrusted text as Markdown that shows it and does nothing else.

use crate::text::{plain, plain_lines};

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// A code span, in which nothing has any effect.
pub fn code(text: &str) -> String {
    let text = plain(text);
    let fence = "`".repeat(longest_backticks(&text) + 1);
    let pad = if fence.len() > 1 || text.trim().is_empty() { " " } else { "" };
    format!("{fence}{pad}{}{pad}{fence}", text.trim())
}

/// A fenced block, each line after `indent`.
pub fn block(text: &str, indent: &str) -> String {
    let fence = "`".repeat(longest_backticks(text).max(2) + 1);
    format!("{fence}text\n{}\n{fence}", plain_lines(text))
        .lines()
        .map(|line| format!("{indent}{line}\n"))
        .collect()
}

/// Prose for the middle of a line. It keeps its simple code spans; nothing else is markup.
pub fn prose(text: &str) -> String {
    let text = plain(text);
    let spans = longest_backticks(&text) == 1 && text.matches('`').count() % 2 == 0;
    let mut safe = String::new();
    let mut in_code = false;
    for (at, c) in text.char_indices() {
        let word_before = text[..at].ends_with(char::is_alphanumeric);
        let word_after = text[at + c.len_utf8()..].starts_with(char::is_alphanumeric);
        match c {
            '`' if spans => {
                in_code = !in_code;
                safe.push(c);
            }
            _ if in_code => safe.push(c),
            '_' if word_before && word_after => safe.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '&' | '~' | '|' | '$' => {
                safe.extend(['\\', c])
            }
            // A backslash does not stop a mention, a link to an issue, an emoji or a bare URL
            // (which could swallow a backtick). A space without width does.
            '@' | '#' if word_after => safe.extend([c, '\u{200b}']),
            ':' if word_after && !word_before || text[at..].starts_with("://") => {
                safe.extend([c, '\u{200b}'])
            }
            '.' if text[..at].ends_with("www") || text[..at].ends_with("WWW") => {
                safe.extend(['\u{200b}', c])
            }
            _ => safe.push(c),
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_keeps_code_spans_and_loses_all_other_markup() {
        assert_eq!(
            prose("set `a<b` in amount_cents at 14:00"),
            "set `a<b` in amount_cents at 14:00"
        );
        assert_eq!(
            prose("x\n# y ![i](u) <!-- @bob ✓ `"),
            "x # y !\\[i\\](u) \\<!-- @\u{200b}bob • \\`"
        );
    }

    #[test]
    fn code_cannot_be_closed_from_inside() {
        assert_eq!(code("a `` b"), "``` a `` b ```");
        assert_eq!(block("```\n::x", "  "), "  ````text\n  ```\n  : :x\n  ````\n");
    }
}
