//! Where in the repository an alert is shown.

use record::{Objection, Passage, Review};
use verdict::{ArtifactType, Mark, Role};

use crate::review::rows::{self, File, Row};

/// Counted from 1. Columns are UTF-16 units, as in SARIF.
#[derive(Clone, Copy)]
pub struct Position {
    pub line: u32,
    pub column: usize,
}

/// Lines of a file as it is now.
pub struct Location {
    /// From the repository's root, unless the file is outside it.
    pub path: String,
    pub start: Position,
    /// Just past the last character.
    pub end: Position,
}

fn position(row: &Row, byte: usize) -> Position {
    Position { line: row.number, column: row.text[..byte].encode_utf16().count() + 1 }
}

impl Location {
    const ROOT: &str = ".";

    /// For what belongs to no file. The services drop a result that names none.
    pub fn nowhere() -> Self {
        Self::line(Self::ROOT.into(), 1)
    }

    pub fn is_nowhere(&self) -> bool {
        self.path == Self::ROOT
    }

    fn line(path: String, line: u32) -> Self {
        let start = Position { line: line.max(1), column: 1 };
        Self { path, start, end: start }
    }

    fn row(path: String, row: Option<Row>) -> Self {
        match row {
            Some(row) => {
                Self { path, start: position(&row, 0), end: position(&row, row.text.len()) }
            }
            None => Self::line(path, 1),
        }
    }
}

/// Whether it is a line of the file as it is now.
fn stands(row: &Row) -> bool {
    matches!(row.mark, Mark::Plain | Mark::Added)
}

/// The files of one review.
pub(super) struct Map<'a> {
    review: &'a Review,
    files: Vec<File<'a>>,
    from_root: &'a dyn Fn(&str) -> String,
}

impl<'a> Map<'a> {
    pub fn new(review: &'a Review, from_root: &'a dyn Fn(&str) -> String) -> Self {
        Self { review, files: review.texts.iter().map(File::new).collect(), from_root }
    }

    fn is_diff(&self) -> bool {
        self.review.artifact_type == ArtifactType::Diff
    }

    /// Those of a diff and of the repository start at its root already.
    fn path(&self, path: &str, role: Role) -> String {
        if role == Role::Repository || role == Role::Artifact && self.is_diff() {
            path.into()
        } else {
            (self.from_root)(path)
        }
    }

    /// Tells the artifacts of a batch apart. A diff's name and files change with every push.
    pub fn subject(&self) -> String {
        if self.is_diff() { String::new() } else { self.start().path }
    }

    /// For what is about the whole artifact. A pull request shows only alerts on added lines.
    pub fn start(&self) -> Location {
        let added = self.files.iter().find_map(|file| {
            Some((file, Some(file.rows(file.all()).find(|row| row.mark == Mark::Added)?)))
        });
        let first = || self.files.first().map(|file| (file, file.rows(file.all()).find(stands)));
        match (added.or_else(first), self.review.files.first()) {
            (Some((file, row)), _) => Location::row(self.path(file.path, Role::Artifact), row),
            (None, Some(excluded)) => Location::line(excluded.path.clone(), 1),
            (None, None) if self.is_diff() => Location::nowhere(),
            (None, None) => Location::line((self.from_root)(&self.review.name), 1),
        }
    }

    pub fn line(&self, path: &str, number: u32) -> Location {
        let row = self.files.iter().find(|file| file.path == path).and_then(|f| f.numbered(number));
        Location::row(self.path(path, Role::Artifact), row)
    }

    /// In the artifact if it quotes that, since that is what the author can change.
    pub fn objection(&self, objection: &Objection) -> Location {
        let inside = objection.passages.iter().find_map(|passage| self.in_artifact(passage));
        // An artifact's passage that is in none of its files is in a commit message.
        let beside = objection.anchor().filter(|anchor| anchor.role != Role::Artifact);
        let beside = beside.map(|anchor| {
            let line = anchor.range().map_or(1, |lines| *lines.start());
            Location::line(self.path(&anchor.path, anchor.role), line)
        });
        inside.or(beside).unwrap_or_else(|| self.start())
    }

    fn in_artifact(&self, passage: &Passage) -> Option<Location> {
        let found = rows::find(&self.files, passage)?;
        let (file, path) = (&self.files[found.file], self.path(&passage.path, passage.role));
        let mut standing = found.spans.iter().filter(|(at, _)| stands(&file.row(*at)));
        let Some(first) = standing.next() else {
            // Removed lines have the numbers of the old file, so take the line in their place.
            let at = found.spans[0].0;
            let (mut before, mut after) = (file.rows(0..at), file.rows(at..file.all().end));
            let in_hunk = |row: &Row| row.mark != Mark::Gap;
            let next = after.clone().take_while(in_hunk).find(stands);
            let near = next.or_else(|| before.rfind(stands));
            return Some(Location::row(path, near.or_else(|| after.find(stands))));
        };
        let last = standing.next_back().unwrap_or(first);
        let (start, end) =
            (position(&file.row(first.0), first.1.start), position(&file.row(last.0), last.1.end));
        Some(Location { path, start, end })
    }
}
