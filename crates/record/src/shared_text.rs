//! Holds prompts without a copy of the artifact for each of them.

use std::collections::HashSet;
use std::fmt;
use std::hash::{DefaultHasher, Hasher};
use std::ops::{Add, AddAssign};
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

/// The bytes of a pool's piece, on average.
const PIECE: u64 = 4096;

/// A text whose clones share its bytes, even after more is added. In JSON it is one string.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "String")]
pub struct SharedText {
    /// Each is whole lines, with their line feeds.
    pieces: Vec<Arc<str>>,
    last_line: Arc<str>,
}

impl SharedText {
    fn parts(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().chain([&self.last_line]).map(|part| &**part)
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.parts().map(str::len).sum()
    }

    /// As `split('\n')` gives them.
    pub fn lines(&self) -> impl Iterator<Item = &str> + Clone {
        self.pieces.iter().flat_map(|piece| piece.split_terminator('\n')).chain([&*self.last_line])
    }

    /// A copy in one piece.
    pub fn joined(&self) -> String {
        self.parts().collect::<Vec<_>>().concat()
    }
}

impl AddAssign<&str> for SharedText {
    fn add_assign(&mut self, more: &str) {
        let text = [&self.last_line, more].concat();
        let (lines, last_line) = text.split_at(text.rfind('\n').map_or(0, |at| at + 1));
        self.pieces.extend((!lines.is_empty()).then(|| lines.into()));
        self.last_line = last_line.into();
    }
}

impl Add<&str> for SharedText {
    type Output = Self;

    fn add(mut self, more: &str) -> Self {
        self += more;
        self
    }
}

impl From<&str> for SharedText {
    fn from(text: &str) -> Self {
        Self::default() + text
    }
}

impl From<String> for SharedText {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl PartialEq for SharedText {
    fn eq(&self, other: &Self) -> bool {
        self.lines().eq(other.lines())
    }
}

impl Eq for SharedText {}

impl fmt::Display for SharedText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parts().try_for_each(|part| f.write_str(part))
    }
}

impl fmt::Debug for SharedText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.joined(), f)
    }
}

impl Serialize for SharedText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Lets texts that were made apart share the lines that they have in common.
#[derive(Default)]
pub struct TextPool(HashSet<Arc<str>>);

impl TextPool {
    pub fn share(&mut self, text: &str) -> SharedText {
        self.share_lines(text.split('\n'))
    }

    /// The text that has these lines, with a line feed between each two.
    pub fn share_lines<'a>(&mut self, mut lines: impl Iterator<Item = &'a str>) -> SharedText {
        let (mut pieces, mut piece) = (Vec::new(), String::new());
        let mut line = lines.next().unwrap_or("");
        for next in lines {
            piece.extend([line, "\n"]);
            if ends_piece(std::mem::replace(&mut line, next)) {
                pieces.push(self.take(&mut piece));
            }
        }
        pieces.extend((!piece.is_empty()).then(|| self.take(&mut piece)));
        SharedText { pieces, last_line: line.into() }
    }

    fn take(&mut self, text: &mut String) -> Arc<str> {
        let piece = self.0.get(&**text).cloned().unwrap_or_else(|| {
            let new = Arc::<str>::from(&**text);
            self.0.insert(new.clone());
            new
        });
        text.clear();
        piece
    }
}

/// It goes by the line alone, so that the same lines are cut alike whatever stands before them.
fn ends_piece(line: &str) -> bool {
    let mut hasher = DefaultHasher::new();
    hasher.write(line.as_bytes());
    hasher.finish() % PIECE <= line.len() as u64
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
            let longer = shared + "x" + "y\nz";
            assert_eq!(longer, format!("{text}xy\nz").into());
            assert_eq!((longer.size(), longer.joined()), (text.len() + 4, format!("{text}xy\nz")));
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
