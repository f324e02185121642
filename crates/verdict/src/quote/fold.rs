//! Reduces text to what a quote must get right: no spacing, case, Markdown marks or escapes.

use std::ops::Range;

use unicode_normalization::char::decompose_compatible;

/// Whether a link's target, which a reader of the rendered text never sees, is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Links {
    Keep,
    Drop,
}

/// Where a line's own text starts, after any heading, quotation or list marks.
fn body_start(line: &str) -> usize {
    let mut rest = line.trim_start();
    loop {
        let after = rest.trim_start_matches(['#', '>']);
        let after =
            if after.len() < rest.len() { Some(after) } else { rest.strip_prefix(['+', '•']) };
        match after.filter(|after| after.is_empty() || after.starts_with(char::is_whitespace)) {
            Some(after) => rest = after.trim_start(),
            None => return line.len() - rest.len(),
        }
    }
}

/// Calls `keep` with each folded character of one line, and the bytes that it came from.
pub(super) fn each(line: &str, links: Links, mut keep: impl FnMut(char, Range<usize>)) {
    let mut at = body_start(line);
    let mut after_space = true;
    let mut after_digit = false;
    let mut after_sign = false;
    while let Some(mut c) = line[at..].chars().next() {
        let rest = &line[at..];
        let mut length = c.len_utf8();
        if c == '\\' {
            if let Some((_, plain)) =
                [("\\u0040", '@'), ("\\u0024", '$')].iter().find(|e| rest.starts_with(e.0))
            {
                (c, length) = (*plain, 6);
            }
        } else if links == Links::Drop && rest.starts_with("](") {
            let end = rest[1..].find([')', ' ', ']']).map(|end| end + 1);
            length = end.filter(|&end| rest[end..].starts_with(')')).map_or(1, |end| end + 1);
        }
        let bytes = at..at + length;
        at += length;
        let spaced = std::mem::replace(&mut after_space, c.is_whitespace());
        let alone = spaced && line[at..].chars().next().is_none_or(char::is_whitespace);
        let parted = std::mem::replace(&mut after_sign, matches!(c, '*' | '|' | '~')) || spaced;
        let mut emit = |c: char| {
            let c = match c {
                '*'
                | '_'
                | '`'
                | '|'
                | '\\'
                | '~'
                | '\u{ad}'
                | '\u{200b}'..='\u{200f}'
                | '\u{feff}' => return,
                '[' | ']' if links == Links::Drop => return,
                _ if c.is_whitespace() || c.is_control() => return,
                '-' | '\u{2010}'..='\u{2015}' | '\u{2212}' if alone => return,
                '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
                '"' | '\u{2018}'..='\u{201f}' | '«' | '»' | '「' | '」' => '\'',
                _ => c,
            };
            // Neither `1 5` nor `1*5` is `15`.
            if std::mem::replace(&mut after_digit, c.is_ascii_digit()) && after_digit && parted {
                keep(' ', bytes.clone());
            }
            c.to_lowercase().for_each(|c| keep(c, bytes.clone()));
        };
        if c.is_ascii() { emit(c) } else { decompose_compatible(c, emit) }
    }
}

/// Appends one folded line, and returns where it starts.
pub(super) fn append(folded: &mut String, line: &str, links: Links) -> usize {
    let mut start = folded.len();
    let mut first = true;
    each(line, links, |c, _| {
        if std::mem::take(&mut first)
            && c.is_ascii_digit()
            && folded.ends_with(|c: char| c.is_ascii_digit())
        {
            folded.push(' ');
            start += 1;
        }
        folded.push(c);
    });
    start
}

/// Whether a cut between these two texts falls inside a word or a number, as in `un|able`,
/// `can|'t` or `1,|900`. Scripts that do not space their words can be cut anywhere.
pub(super) fn cuts_token(before: &str, after: &str) -> bool {
    let spaced =
        |c: &char| c.is_alphanumeric() && (*c < '\u{e00}' || ('\u{1e00}'..'\u{2000}').contains(c));
    let (mut left, mut right) = (before.chars().rev(), after.chars());
    let (l1, l2, r1, r2) = (left.next(), left.next(), right.next(), right.next());
    let word = |c: Option<char>| c.filter(spaced).is_some();
    let digit = |c: Option<char>| c.is_some_and(|c| c.is_ascii_digit());
    let joins = |c: Option<char>| matches!(c, Some('.' | ',' | ':'));
    word(l1) && word(r1)
        || digit(l1) && joins(r1) && digit(r2)
        || digit(l2) && joins(l1) && digit(r1)
        || l1 == Some('n') && matches!(r1, Some('\'' | '’')) && r2 == Some('t')
}

/// Widens a match over the marks that open and close it, so that `` `a` b `` is shown whole.
pub(super) fn with_marks(line: &str, bytes: Range<usize>) -> Range<usize> {
    const MARKS: [char; 3] = ['`', '*', '_'];
    let before = line[..bytes.start].trim_end_matches(MARKS);
    let after = line[bytes.end..].trim_start_matches(MARKS);
    let start = if before.ends_with(char::is_alphanumeric) { bytes.start } else { before.len() };
    let end =
        if after.starts_with(char::is_alphanumeric) { bytes.end } else { line.len() - after.len() };
    start..end
}
