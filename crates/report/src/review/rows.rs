//! A reviewed text as whole lines, and where a quote stands in them.

use std::borrow::Cow;
use std::ops::Range;

use record::{Passage, QuotedLine, Text};
use verdict::{Line, Lines, Mark, Role};

pub struct Row<'a> {
    pub number: u32,
    pub mark: Mark,
    pub text: Cow<'a, str>,
}

pub struct File<'a> {
    pub path: &'a str,
    pub is_change: bool,
    pieces: &'a Lines,
    /// The first piece of each row. Only a very long line has several.
    starts: Vec<u32>,
}

impl<'a> File<'a> {
    pub fn new(text: &'a Text) -> Self {
        let pieces = &text.lines;
        let goes_on = |a: Line, b: Line| a.number > 0 && (a.number, a.mark) == (b.number, b.mark);
        let is_start = |&at: &usize| at == 0 || !goes_on(pieces.line(at - 1), pieces.line(at));
        let starts = (0..pieces.len()).filter(is_start).map(|at| at as u32).collect();
        Self { path: &text.path, is_change: text.is_change, pieces, starts }
    }

    /// The positions of its rows.
    pub fn all(&self) -> Range<usize> {
        0..self.starts.len()
    }

    pub fn row(&self, at: usize) -> Row<'a> {
        let start = self.starts[at] as usize;
        let end = self.starts.get(at + 1).map_or(self.pieces.len(), |&next| next as usize);
        let Line { number, mark, text } = self.pieces.line(start);
        let mut text = Cow::from(text);
        (start + 1..end).for_each(|piece| text.to_mut().push_str(self.pieces.line(piece).text));
        Row { number, mark, text }
    }

    pub fn rows(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = Row<'a>> + Clone {
        range.map(|at| self.row(at))
    }

    /// Several patches in one diff may repeat a number.
    fn positions(&self, number: u32, removed: bool) -> impl Iterator<Item = usize> {
        self.all().filter(move |&at| {
            let line = self.pieces.line(self.starts[at] as usize);
            line.number == number
                && line.mark != Mark::Gap
                && (line.mark == Mark::Removed) == removed
        })
    }

    /// The row of a quoted line, and the quote's bytes in it.
    fn find(&self, line: &QuotedLine, removed: bool) -> Option<(usize, Range<usize>)> {
        let before = line.before.trim_start_matches('…');
        let wanted = format!("{before}{}", line.quoted);
        self.positions(line.number, removed).find_map(|at| {
            let start = self.row(at).text.find(&wanted)? + before.len();
            Some((at, start..start + line.quoted.len()))
        })
    }

    /// The row with this number, in the file as it is now.
    pub fn numbered(&self, number: u32) -> Option<Row<'a>> {
        self.positions(number, false).next().map(|at| self.row(at))
    }
}

/// Where a passage stands in the artifact.
pub struct Found {
    pub file: usize,
    /// For each of its lines, the row and the bytes. There is at least one.
    pub spans: Vec<(usize, Range<usize>)>,
}

pub fn find(files: &[File], passage: &Passage) -> Option<Found> {
    let is_named = |file: &File| passage.role == Role::Artifact && file.path == passage.path;
    files.iter().enumerate().filter(|(_, file)| is_named(file)).find_map(|(at, file)| {
        let spans = passage.lines.iter().map(|line| file.find(line, passage.removed));
        let spans = spans.collect::<Option<Vec<_>>>().filter(|spans| !spans.is_empty())?;
        Some(Found { file: at, spans })
    })
}
