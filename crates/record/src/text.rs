//! Reviewed text, as reviewers saw it. Excluded files are not in it.

use serde::{Deserialize, Serialize};
use verdict::{Line, Mark, Role, Source};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    pub path: String,
    pub role: Role,
    /// It is one file of a diff.
    pub is_change: bool,
    /// Number, mark and text. A very long line is several entries with one number.
    pub lines: Vec<(u32, Mark, String)>,
}

impl From<&Source> for Text {
    fn from(source: &Source) -> Self {
        let lines = source.lines().map(|line| (line.number, line.mark, line.text.to_owned()));
        Self {
            path: source.path.clone(),
            role: source.role,
            is_change: source.is_change,
            lines: lines.collect(),
        }
    }
}

impl Text {
    pub fn source(&self) -> Source {
        let lines = self.lines.iter().map(|(number, mark, text)| Line {
            number: *number,
            mark: *mark,
            text,
        });
        let mut source = Source::from_lines(&self.path, self.role, lines);
        source.is_change = self.is_change;
        source
    }
}
