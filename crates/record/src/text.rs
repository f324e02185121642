//! Reviewed text, as reviewers saw it. Excluded files are not in it.

use serde::{Deserialize, Serialize};
use verdict::{Lines, Role, Source};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    pub path: String,
    pub role: Role,
    /// It is one file of a diff.
    pub is_change: bool,
    /// A very long line is several of these, with one number.
    pub lines: Lines,
}

impl From<&Source> for Text {
    fn from(source: &Source) -> Self {
        let Source { path, role, is_change, lines } = source.clone();
        Self { path, role, is_change, lines }
    }
}

impl Text {
    pub fn source(&self) -> Source {
        let Self { path, role, is_change, lines } = self.clone();
        Source { path, role, is_change, lines }
    }
}
