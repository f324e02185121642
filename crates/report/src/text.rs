//! Makes untrusted text harmless on a terminal or in a CI log.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Characters that act on a terminal, or reorder what it shows.
pub fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text on one line, with no escape, no `✓` (which only code may award) and no `##[`, which
/// CI runners take for a command anywhere in a line.
pub fn plain(text: &str) -> String {
    let harmless = |c: char| match c {
        '✓' | '✔' | '✅' | '☑' | '🗸' | '🗹' => '•',
        _ if is_control(c) && c.is_whitespace() => ' ',
        _ if is_control(c) => '\u{fffd}',
        _ => c,
    };
    let mut visible = String::with_capacity(text.len());
    for c in text.chars().map(harmless) {
        // Runners may read through a character without width. Words and emoji need theirs.
        let hides = c.width() == Some(0)
            && visible.chars().next_back().is_none_or(|last| ":#[ ".contains(last));
        visible.extend((!hides).then_some(c));
    }
    visible.replace("##[", "## [").replace("##vso[", "## vso[")
}

/// A whole line of output. CI runners take one that starts with `::` for a command.
pub fn not_a_command(line: &str) -> String {
    if line.trim_start().starts_with("::") { line.replacen("::", ": :", 1) } else { line.into() }
}

/// Like [`plain`], but it keeps its lines.
pub fn plain_lines(text: &str) -> String {
    text.lines().map(|line| not_a_command(&plain(line))).collect::<Vec<_>>().join("\n")
}

/// In terminal columns.
pub fn width(text: &str) -> usize {
    text.width()
}

/// The longest start of a text that fits in `columns`, and the rest.
pub fn split_at_width(text: &str, columns: usize) -> (&str, &str) {
    let mut used = 0;
    let past = text.grapheme_indices(true).find(|(_, grapheme)| {
        used += grapheme.width();
        used > columns
    });
    text.split_at(past.map_or(text.len(), |(at, _)| at))
}

/// At most `columns` wide, ending in `…` if it was cut.
pub fn head(text: &str, columns: usize) -> String {
    match columns {
        _ if text.width() <= columns => text.into(),
        0 => String::new(),
        _ => format!("{}…", split_at_width(text, columns - 1).0.trim_end()),
    }
}

/// At most `columns` wide, starting with `…` if it was cut.
pub fn tail(text: &str, columns: usize) -> String {
    let backwards = |text: &str| text.graphemes(true).rev().collect::<String>();
    backwards(&head(&backwards(text), columns))
}

/// The first row of a text wrapped at `columns`, and the rest. It breaks at a space or beside a
/// wide character where it can, and takes at least one grapheme.
pub fn first_row(text: &str, columns: usize) -> (&str, &str) {
    let (fits, rest) = split_at_width(text, columns);
    let is_wide = |c: char| c.width() == Some(2);
    let end = if rest.is_empty() || rest.starts_with(' ') || rest.starts_with(is_wide) {
        fits.len()
    } else {
        let last = fits.char_indices().rfind(|&(_, c)| c == ' ' || is_wide(c));
        last.map_or(fits.len(), |(at, c)| at + c.len_utf8())
    };
    let (row, rest) = text.split_at(end.max(text.graphemes(true).next().map_or(0, str::len)));
    (row.trim_end(), rest.trim_start())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_character_without_width_hides_no_command() {
        let hidden = "\u{feff}:\u{200b}:error #\u{2060}#\u{200d}[x] 👩\u{200d}🔬 e\u{301}";
        assert_eq!(super::plain_lines(hidden), ": :error ## [x] 👩\u{200d}🔬 e\u{301}");
    }
}
