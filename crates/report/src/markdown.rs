//! Untrusted text as Markdown that shows it and does nothing else.

use crate::text::{not_a_command, plain, plain_lines};

/// A space without width. It stops what a backslash does not: a mention, a link to an issue, an
/// emoji or a bare URL.
pub(crate) const BREAK: char = '\u{200b}';

/// GitHub's parser takes no span of over 80 backticks for code, and closes any fence at 255.
const MOST_BACKTICKS: usize = 16;

fn with_short_runs(text: &str) -> String {
    let run = "`".repeat(MOST_BACKTICKS);
    text.replace(&run, &format!("{run}{BREAK}"))
}

/// Whether a host would act on the character at `at` and what follows it.
fn starts_reference(text: &str, at: usize) -> bool {
    let (before, rest) = text.split_at(at);
    let mut chars = rest.chars();
    let (c, after) = (chars.next(), chars.as_str());
    let digit_after = after.starts_with(|c: char| c.is_ascii_digit());
    match c {
        Some('@') => after.starts_with(|c: char| !c.is_whitespace()),
        Some('#') => after.starts_with(char::is_alphanumeric),
        Some('!') => digit_after,
        Some('-') => digit_after && (before.ends_with("GH") || before.ends_with("gh")),
        Some('w' | 'W') => {
            after.starts_with('.') && (before.ends_with("ww") || before.ends_with("WW"))
        }
        Some(':') => {
            let name = after.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or("");
            let starts_word = !name.is_empty() && !before.ends_with(char::is_alphanumeric);
            starts_word || name.contains("_check") || after.starts_with("//")
        }
        _ => false,
    }
}

/// A line that has been through [`plain`], for a field that is said to be plain text but that a
/// host may show as Markdown. It looks unchanged, and has no link, image, tag or mention.
pub(crate) fn inert(text: &str) -> String {
    let mut safe = String::new();
    for (at, c) in text.char_indices() {
        safe.push(c);
        let next = &text[at + c.len_utf8()..];
        let is_markup = match c {
            '<' | '&' => next.starts_with(|c: char| !c.is_whitespace()),
            ']' => next.starts_with(['(', ':']),
            _ => false,
        };
        safe.extend((is_markup || starts_reference(text, at)).then_some(BREAK));
    }
    safe
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// A code span, in which nothing has any effect.
pub fn code(text: &str) -> String {
    let text = with_short_runs(&plain(text));
    let fence = "`".repeat(longest_backticks(&text) + 1);
    let pad = if fence.len() > 1 || text.trim().is_empty() { " " } else { "" };
    format!("{fence}{pad}{}{pad}{fence}", text.trim())
}

/// A fenced block, each line after `indent`.
pub fn block(text: &str, indent: &str) -> String {
    // Scripts and agents read the source, where even a fenced line could pass for the verdict's.
    let text = with_short_runs(&plain_lines(text))
        .replace("# challenge-plans ·", &format!("#{BREAK} challenge-plans ·"));
    let fence = "`".repeat(longest_backticks(&text).max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
        .lines()
        .map(|line| format!("{indent}{line}\n"))
        .collect()
}

/// Whether it would be a heading, a quote or an item at the start of a line.
fn starts_block(text: &str) -> bool {
    let word = text.split_whitespace().next().unwrap_or("");
    word.starts_with('>') || !word.is_empty() && word.chars().all(|c| "#-+=".contains(c))
}

/// Prose on one line. It keeps its simple code spans; nothing else is markup.
pub fn prose(text: &str) -> String {
    let text = not_a_command(&plain(text));
    let spans = longest_backticks(&text) == 1 && text.matches('`').count().is_multiple_of(2);
    let mut safe = String::from_iter(starts_block(&text).then_some(BREAK));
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
            _ if starts_reference(&text, at) => safe.extend([c, BREAK]),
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
    fn nothing_becomes_a_mention_a_reference_a_link_or_a_tick() {
        let text = "@_a #1 !2 GH-3 www.b.c http://d x:white_check_mark: gpt:risk 1:2";
        assert_eq!(
            inert(text).replace(BREAK, "|"),
            "@|_a #|1 !|2 GH-|3 www|.b.c http:|//d x:|white_check_mark: gpt:risk 1:2"
        );
        assert_eq!(prose(text).matches(BREAK).count(), 7);
        assert_eq!([prose("# a"), prose("--fresh")], ["\u{200b}# a", "--fresh"]);
    }

    #[test]
    fn code_cannot_be_closed_from_inside() {
        assert_eq!(code("a `` b"), "``` a `` b ```");
        assert_eq!(block("```\n::x", "  "), "  ````text\n  ```\n  : :x\n  ````\n");
    }
}
