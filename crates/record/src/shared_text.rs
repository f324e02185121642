//! Holds the prompts of a run without a copy of the artifact for each of them.

use std::collections::HashSet;
use std::fmt;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The bytes of a piece, on average.
const PIECE: u64 = 4096;

/// A text whose pieces other texts may have too. In JSON it is one string.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub struct SharedText(Vec<Arc<str>>);

impl SharedText {
    /// In bytes.
    pub fn size(&self) -> usize {
        self.0.iter().map(|piece| piece.len()).sum()
    }

    /// As `split('\n')` gives them.
    pub fn lines(&self) -> impl Iterator<Item = &str> + Clone {
        let is_last_empty = self.0.last().is_none_or(|piece| piece.ends_with('\n'));
        let lines = self.0.iter().flat_map(|piece| piece.split_terminator('\n'));
        lines.chain(is_last_empty.then_some(""))
    }
}

impl fmt::Display for SharedText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|piece| f.write_str(piece))
    }
}

impl From<SharedText> for String {
    fn from(text: SharedText) -> Self {
        text.0.concat()
    }
}

impl From<String> for SharedText {
    fn from(text: String) -> Self {
        TextPool::default().share(&text)
    }
}

/// The pieces of the texts so far.
#[derive(Default)]
pub struct TextPool(HashSet<Arc<str>>);

impl TextPool {
    pub fn share(&mut self, text: &str) -> SharedText {
        let (mut pieces, mut start, mut end) = (Vec::new(), 0, 0);
        for line in text.split_inclusive('\n') {
            end += line.len();
            if end == text.len() || ends_piece(line) {
                pieces.push(self.piece(&text[start..end]));
                start = end;
            }
        }
        SharedText(pieces)
    }

    fn piece(&mut self, text: &str) -> Arc<str> {
        let piece = self.0.get(text).cloned().unwrap_or_else(|| text.into());
        self.0.insert(piece.clone());
        piece
    }
}

/// It goes by the line alone, so that the same lines are cut alike whatever stands before them.
fn ends_piece(line: &str) -> bool {
    let mut hasher = DefaultHasher::new();
    hasher.write(line.as_bytes());
    hasher.finish() % PIECE < line.len() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(lines: std::ops::Range<u32>) -> String {
        lines.map(|n| format!("{n}|Check the table.\n")).collect()
    }

    #[test]
    fn a_text_stays_as_it_was() {
        for text in ["", "\n", "a", "a\n\n", "a\r\nb", &listing(0..2000), &"字\n".repeat(9000)] {
            let shared = TextPool::default().share(text);
            assert!(shared.lines().eq(text.split('\n')));
            assert_eq!(serde_json::to_value(&shared).unwrap(), text);
        }
    }

    #[test]
    fn lines_are_held_once_though_prompts_cut_them_differently() {
        let mut pool = TextPool::default();
        for lines in [0..50_000, 0..30_000, 30_000..50_000] {
            pool.share(&format!("Lines {lines:?}:\n{}Review them.", listing(lines.clone())));
        }
        let held: usize = pool.0.iter().map(|piece| piece.len()).sum();
        assert!(held < listing(0..55_000).len(), "{held}");
    }
}
