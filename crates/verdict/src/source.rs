//! Text with real line numbers, which models read and quotes are checked against.

mod lines;

use std::ops::Range;
use std::sync::Arc;

pub use lines::Lines;

/// A longer line is held as several pieces with one number, so that any text can be split.
pub(crate) const LONGEST_PIECE: usize = 4096;
/// Of a longer run of blank lines in a document, the rest say nothing and are not held.
const MOST_BLANK_LINES: usize = 100;

crate::words! {
    /// Why a source is shown. A quote found in several is anchored in the earliest here.
    Role {
        /// It is under review.
        Artifact = "artifact",
        /// The earlier document that the artifact is held to.
        Against = "against",
        /// Background, which may be quoted but is not reviewed.
        Context = "context",
        Repository = "repository",
        /// Lines that the author removed since the baseline.
        Deleted = "deleted",
    }
}

crate::words! {
    /// What kind of line it is.
    Mark {
        /// A line of a document, or an unchanged one in a diff.
        Plain = "plain",
        Added = "added",
        /// Its number is that of the file before the change.
        Removed = "removed",
        /// About the file as a whole, such as a new mode. Its number is 0.
        Header = "header",
        /// Text is left out here. No quote runs across it.
        Gap = "gap",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Line<'a> {
    pub number: u32,
    pub mark: Mark,
    pub text: &'a str,
}

/// One file, or some lines of one.
#[derive(Debug, Clone)]
pub struct Source {
    pub path: String,
    pub role: Role,
    /// It is one file of a diff.
    pub is_change: bool,
    pub lines: Lines,
}

/// The byte range of each line. Only a line feed ends one, as in editors and git.
pub(crate) fn line_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split_inclusive('\n').scan(0, |at, line| {
        let start = *at;
        *at += line.len();
        Some(start..start + line.trim_end_matches(['\n', '\r']).len())
    })
}

impl Source {
    pub fn document(path: impl Into<String>, role: Role, text: &str) -> Self {
        let mut source = Self::empty(path.into(), role, text.into());
        let mut blank_lines = 0;
        for (number, bytes) in (1..).zip(line_ranges(text)) {
            blank_lines = if text[bytes.clone()].trim().is_empty() { blank_lines + 1 } else { 0 };
            if blank_lines <= MOST_BLANK_LINES {
                source.push(number, Mark::Plain, bytes);
            }
        }
        source
    }

    pub fn from_lines<'a>(
        path: impl Into<String>,
        role: Role,
        lines: impl IntoIterator<Item = Line<'a>>,
    ) -> Self {
        Self { path: path.into(), role, is_change: false, lines: lines.into_iter().collect() }
    }

    pub(crate) fn empty(path: String, role: Role, text: Arc<str>) -> Self {
        Self { path, role, is_change: false, lines: Lines::within(text) }
    }

    pub(crate) fn push(&mut self, number: u32, mark: Mark, mut bytes: Range<usize>) {
        while bytes.len() > LONGEST_PIECE {
            let text = self.lines.text();
            let most = (0..=LONGEST_PIECE).rfind(|n| text.is_char_boundary(bytes.start + n));
            let piece = &text[bytes.start..bytes.start + most.unwrap_or(0)];
            let end = bytes.start + piece.rfind(' ').map_or(piece.len(), |space| space + 1);
            self.lines.push(number, mark, bytes.start..end);
            bytes.start = end;
        }
        self.lines.push(number, mark, bytes);
    }

    /// How many bytes of text its lines hold.
    pub fn size(&self) -> usize {
        self.lines().map(|line| line.text.len()).sum()
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn line(&self, index: usize) -> Line<'_> {
        self.lines.line(index)
    }

    pub fn lines(&self) -> impl ExactSizeIterator<Item = Line<'_>> + Clone {
        self.lines.iter()
    }

    /// The lines at these ascending indices, with a gap wherever some are left out between.
    pub fn excerpt(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        Self { lines: self.lines.excerpt(indices), path: self.path.clone(), ..*self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_line_feeds_end_lines() {
        let source = Source::document("p", Role::Artifact, "a\u{c}b\u{2028}c\r\nsecond");
        let lines: Vec<_> = source.lines().map(|line| (line.number, line.text)).collect();
        assert_eq!(lines, [(1, "a\u{c}b\u{2028}c"), (2, "second")]);
    }

    #[test]
    fn a_huge_line_keeps_its_number_and_all_its_text() {
        let text = "字".repeat(5000);
        let source = Source::document("p", Role::Artifact, &text);
        assert!(source.len() > 1 && source.lines().all(|line| line.number == 1));
        assert_eq!(source.lines().map(|line| line.text).collect::<String>(), text);
    }
}
