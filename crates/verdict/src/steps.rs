//! Cuts an earlier document into blocks, so that a judge can account for all of it.
//!
//! Every non-blank line is in exactly one block. Knowing a format only moves the cuts and names
//! the blocks, so an unknown format or language loses nothing.

mod cut;
mod lost;
mod opening;
mod outline;
mod select;
mod vocabulary;

use std::ops::RangeInclusive;

pub use cut::cut;
pub use lost::lost;
pub use select::{NoSuchStep, Selector, labels, select};

/// Lines of a document that are judged together.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Block {
    /// Counted from 1. The first and the last are not blank.
    pub lines: RangeInclusive<u32>,
    /// The line that says what it is about.
    pub title_line: u32,
    /// That line, without its markup and its id.
    pub title: String,
    /// The document's own id for it, such as `T004`, `Task 2` or `1.3`.
    pub id: Option<String>,
    /// Its form shows that it asks for work, so it cannot be judged background.
    pub task: bool,
}

impl Block {
    /// Its part of all the document's `lines`.
    fn text<'a>(&self, lines: &'a [&'a str]) -> &'a [&'a str] {
        &lines[*self.lines.start() as usize - 1..*self.lines.end() as usize]
    }
}
