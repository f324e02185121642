//! A reviewed text as whole lines, and where a quote stands in them.

use std::collections::HashMap;
use std::ops::Range;

use record::{Passage, QuotedLine, Text};
use verdict::{Mark, Role};

pub struct Row {
    pub number: u32,
    pub mark: Mark,
    pub text: String,
}

pub struct File<'a> {
    pub path: &'a str,
    pub is_change: bool,
    pub rows: Vec<Row>,
    /// By number and whether it is removed. Several patches in one diff may repeat a number.
    positions: HashMap<(u32, bool), Vec<usize>>,
}

impl<'a> File<'a> {
    pub fn new(text: &'a Text) -> Self {
        let pieces = text.lines.chunk_by(|a, b| a.0 > 0 && (a.0, a.1) == (b.0, b.1));
        let rows: Vec<_> = pieces
            .map(|line| Row {
                number: line[0].0,
                mark: line[0].1,
                text: line.iter().map(|piece| &*piece.2).collect(),
            })
            .collect();
        let mut positions = HashMap::<_, Vec<_>>::new();
        for (at, row) in rows.iter().enumerate().filter(|(_, row)| row.mark != Mark::Gap) {
            positions.entry((row.number, row.mark == Mark::Removed)).or_default().push(at);
        }
        Self { path: &text.path, is_change: text.is_change, rows, positions }
    }

    /// The row of a quoted line, and the quote's bytes in it.
    fn find(&self, line: &QuotedLine, removed: bool) -> Option<(usize, Range<usize>)> {
        let before = line.before.trim_start_matches('…');
        let wanted = format!("{before}{}", line.quoted);
        self.positions.get(&(line.number, removed))?.iter().find_map(|&at| {
            let start = self.rows[at].text.find(&wanted)? + before.len();
            Some((at, start..start + line.quoted.len()))
        })
    }

    /// The row with this number, in the file as it is now.
    pub fn row(&self, number: u32) -> Option<&Row> {
        Some(&self.rows[*self.positions.get(&(number, false))?.first()?])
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
