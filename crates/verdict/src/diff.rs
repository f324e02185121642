//! Reads what `git diff`, `git show`, `git format-patch` and `diff -u` write.
//!
//! The parser is our own because the diff crates do not read the combined diffs of merges.

mod long_lines;
mod names;
mod notes;
mod surroundings;
mod withholding;

use std::sync::Arc;

use crate::source::line_ranges;
use crate::{Exclusion, Mark, Role, Source};
pub(crate) use long_lines::shorten;
pub(crate) use names::{of_command as path_of_command, of_pair as path_of_pair};
pub(crate) use surroundings::follows_preamble;
pub use surroundings::{begins_as_diff, without_colour};

/// The name under which commit messages, and any other text between files, are shown.
pub const MESSAGE: &str = "(commit message)";
const FILE_NOTES: &[&str] = &[
    "old mode ",
    "new mode ",
    "mode ",
    "deleted file mode ",
    "new file mode ",
    "rename from ",
    "rename to ",
    "copy from ",
    "copy to ",
];
const IGNORED_HEADERS: &[&str] = &["index ", "similarity index ", "dissimilarity index "];
/// A merge's lines have a mark for each parent. This keeps a line's cost in step with its length.
const MOST_DROPPED_MARKS: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DiffError {
    #[error("holds no unified diff")]
    NoFiles,
    #[error("is cut off or damaged at line {0}: a hunk does not match its `@@` line")]
    BadHunk(usize),
    #[error("is no unified diff at line {0}")]
    NotUnified(usize),
}

#[derive(Debug, Clone)]
pub struct ChangedFile {
    pub source: Source,
    pub added: u32,
    pub deleted: u32,
    /// The diff has no lines for it, since its bytes are not text.
    pub is_binary: bool,
    pub exclusion: Option<Exclusion>,
}

#[derive(Debug, Clone)]
pub struct Diff {
    pub files: Vec<ChangedFile>,
    pub message: Option<Source>,
}

/// Whether `git show`, `git log` or `git format-patch` would begin a commit with this line.
fn names_commit(line: &str) -> bool {
    let hash = |rest: &str| rest.bytes().take_while(u8::is_ascii_hexdigit).count() >= 7;
    ["commit ", "From ", ""].iter().any(|start| line.strip_prefix(start).is_some_and(hash))
}

pub fn parse(text: &str) -> Result<Diff, DiffError> {
    let text: Arc<str> = surroundings::bare(text).into();
    let is_history = names_commit(text.trim_start());
    let mut parser = Parser { text: &text, offset: 0, number: 1, is_history };
    let mut message = Source::empty(MESSAGE.into(), Role::Context, text.clone());
    let mut files = Vec::new();
    while let Some(line) = parser.peek(0) {
        let is_other_format = |next: &str| is_normal_hunk(next) || next.starts_with("*** ");
        if let Some(file) = parser.file()? {
            files.push(file);
        } else if !files.is_empty() && hunk_counts(line).is_some() {
            return Err(DiffError::BadHunk(parser.number));
        } else if line.starts_with("diff ") && parser.peek(1).is_some_and(is_other_format) {
            return Err(DiffError::NotUnified(parser.number + 1));
        } else {
            if !line.trim().is_empty() && !line.starts_with("diff -") {
                parser.keep(&mut message, parser.number as u32, Mark::Plain, 0);
            }
            parser.skip(1);
        }
    }
    if files.is_empty() {
        return Err(DiffError::NoFiles);
    }
    Ok(Diff { files, message: (!message.is_empty()).then_some(message) })
}

struct Parser<'a> {
    text: &'a Arc<str>,
    /// Where the current line starts.
    offset: usize,
    /// The current line's, from 1.
    number: usize,
    /// Git wrote it, so a line that reads like one of `diff -r`'s notes is part of a message.
    is_history: bool,
}

/// The next line number on one side of a hunk, and how many lines that side still has.
struct Side {
    next: u32,
    left: u32,
}

impl Side {
    fn take(&mut self) -> Option<u32> {
        self.left = self.left.checked_sub(1)?;
        let number = self.next;
        self.next = number.checked_add(1)?;
        Some(number)
    }
}

/// The parents' sides, then the result's.
fn hunk_counts(line: &str) -> Option<(Vec<Side>, Side)> {
    let mut words = line.split(' ');
    let fence = words.next().filter(|w| w.len() >= 2 && w.bytes().all(|b| b == b'@'))?;
    let mut side = |sign: char| {
        let range = words.next()?.strip_prefix(sign)?;
        let (next, left) = range.split_once(',').unwrap_or((range, "1"));
        Some(Side { next: next.parse().ok()?, left: left.parse().ok()? })
    };
    let parents = (1..fence.len()).map(|_| side('-')).collect::<Option<_>>()?;
    Some((parents, side('+')?))
}

/// A hunk's `@@` line.
pub(crate) struct HunkHeader<'a> {
    /// How many lines it has of its first parent, and of the result.
    pub lines: (u32, u32),
    pub parents: usize,
    /// The line of the file that git repeats after the counts.
    pub heading: &'a str,
}

pub(crate) fn hunk_header(line: &str) -> Option<HunkHeader<'_>> {
    let (parents, result) = hunk_counts(line)?;
    let heading = line[parents.len()..].split_once("@@ ").map_or("", |(_, heading)| heading);
    Some(HunkHeader { lines: (parents[0].left, result.left), parents: parents.len(), heading })
}

/// Whether this is a line such as `3,4c3`, which starts a hunk of `diff` without `-u`.
pub(crate) fn is_normal_hunk(line: &str) -> bool {
    let is_range = |range: &str| range.split(',').all(|number| number.parse::<u32>().is_ok());
    line.split_once(['a', 'c', 'd']).is_some_and(|(old, new)| is_range(old) && is_range(new))
}

/// Whether git writes this line between a file's `diff --git` and its hunks.
pub(crate) fn is_git_note(line: &str) -> bool {
    FILE_NOTES.iter().chain(IGNORED_HEADERS).any(|note| line.starts_with(note))
}

impl<'a> Parser<'a> {
    /// The current line and those after it.
    fn rest(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let rest = &self.text[self.offset..];
        line_ranges(rest).map(move |bytes| &rest[bytes])
    }

    fn peek(&self, ahead: usize) -> Option<&'a str> {
        self.rest().nth(ahead)
    }

    fn skip(&mut self, lines: usize) {
        for line in self.text[self.offset..].split_inclusive('\n').take(lines) {
            self.offset += line.len();
            self.number += 1;
        }
    }

    /// Adds the current line to a source, without its first `skip` bytes.
    fn keep(&self, source: &mut Source, number: u32, mark: Mark, skip: usize) {
        let length = self.peek(0).map_or(0, str::len);
        source.push(number, mark, self.offset + skip.min(length)..self.offset + length);
    }

    fn name_pair(&self) -> Option<(&'a str, &'a str)> {
        Some((self.peek(0)?.strip_prefix("--- ")?, self.peek(1)?.strip_prefix("+++ ")?))
    }

    /// Reads one file, if one starts here.
    fn file(&mut self) -> Result<Option<ChangedFile>, DiffError> {
        let line = self.peek(0).unwrap_or("");
        let mut source = Source::empty(String::new(), Role::Artifact, self.text.clone());
        source.is_change = true;
        let mut file =
            ChangedFile { source, added: 0, deleted: 0, is_binary: false, exclusion: None };
        let (mut old_path, mut has_hunks) = (None, true);
        let combined = line.strip_prefix("diff --cc ").or(line.strip_prefix("diff --combined "));
        if let Some(names) = line.strip_prefix("diff --git ") {
            file.source.path = names::of_git_header(names);
            old_path = self.git_headers(&mut file);
            // Git applies the hunks to the file that these name, whatever the first line says.
            let named = self.name_pair().map(|(old, new)| names::of_pair(old, new));
            if let Some(named) = named.filter(|named| !names::same_file(named, &file.source.path)) {
                file.source.path = named;
            }
        } else if let Some(name) = combined {
            file.source.path = names::unquote(name);
            let first = self.offset..self.offset + line.len();
            self.git_headers(&mut file);
            // Git names a merged file even when it has no hunk to show.
            let names = self.rest().take_while(|l| is_name(l)).count();
            if names > 1 && !self.peek(names).is_some_and(|line| line.starts_with("@@")) {
                file.source.push(0, Mark::Header, first);
                self.skip(names);
                has_hunks = false;
            }
        } else if let Some((old, new)) = self.name_pair() {
            file.source.path = names::of_pair(old, new);
        } else if let Some(path) = notes::binary_file(self.rest()).filter(|_| !self.is_history) {
            (file.source.path, file.is_binary) = (path, true);
            self.skip(1);
        } else if let Some(path) = notes::submodule(line) {
            (file.source.path, file.exclusion) = (path, Some(Exclusion::Submodule));
            self.skip(1);
            return Ok(Some(file));
        } else if let Some(path) = notes::of_diff_r(line).filter(|_| !self.is_history) {
            file.exclusion = Exclusion::of_path(&path).or(Some(Exclusion::NotShown));
            file.source.path = path;
            self.skip(1);
            return Ok(Some(file));
        } else {
            return Ok(None);
        }
        if has_hunks && !file.is_binary {
            self.hunks(&mut file)?;
        }
        file.exclusion = withholding::reason(&file, old_path.as_deref());
        Ok(Some(file))
    }

    /// Gives the file's old path, if it was renamed or copied.
    fn git_headers(&mut self, file: &mut ChangedFile) -> Option<String> {
        let mut old_path = None;
        self.skip(1);
        while let Some(line) = self.peek(0) {
            let after = |prefixes: [&str; 2]| prefixes.iter().find_map(|p| line.strip_prefix(p));
            if let Some(name) = after(["rename to ", "copy to "]) {
                file.source.path = names::unquote(name);
            } else if let Some(name) = after(["rename from ", "copy from "]) {
                old_path = Some(names::unquote(name));
            }
            if FILE_NOTES.iter().any(|note| line.starts_with(note)) {
                self.keep(&mut file.source, 0, Mark::Header, 0);
            } else if line.starts_with("Binary files ") || line == "GIT binary patch" {
                file.is_binary = true;
            } else if file.is_binary && after(["literal ", "delta "]).is_some() {
                // The encoded content runs to the next empty line.
                while self.peek(0).is_some_and(|line| !line.is_empty()) {
                    self.skip(1);
                }
            } else if !IGNORED_HEADERS.iter().any(|header| line.starts_with(header)) {
                break;
            }
            self.skip(1);
        }
        old_path
    }

    fn hunks(&mut self, file: &mut ChangedFile) -> Result<(), DiffError> {
        // `--combined-all-paths` names the file once for each parent.
        let named = self.peek(0).is_some_and(|line| line.starts_with("--- "));
        while named && self.peek(0).is_some_and(is_name) {
            self.skip(1);
        }
        let mut hunks = 0;
        while let Some((parents, result)) = self.peek(0).and_then(hunk_counts) {
            self.hunk(file, parents, result).ok_or(DiffError::BadHunk(self.number))?;
            hunks += 1;
        }
        // A change that the counts leave out would pass unreviewed. `-- ` ends a mail.
        let stray = |line: &str| line.starts_with(['+', '-']) && line.trim_end() != "--";
        let mut after = self.rest();
        let spills = hunks > 0
            && self.name_pair().is_none()
            && after.find(|line| !line.starts_with(' ')).is_some_and(stray);
        if spills || hunks == 0 && (named || file.source.is_empty()) {
            return Err(DiffError::BadHunk(self.number - usize::from(self.peek(0).is_none())));
        }
        Ok(())
    }

    fn hunk(
        &mut self,
        file: &mut ChangedFile,
        mut parents: Vec<Side>,
        mut result: Side,
    ) -> Option<()> {
        let header = self.peek(0)?;
        let heading = hunk_header(header)?.heading;
        self.keep(&mut file.source, 0, Mark::Gap, header.len() - heading.len());
        self.skip(1);
        loop {
            if self.peek(0).is_some_and(|line| line.starts_with('\\')) {
                self.keep(&mut file.source, 0, Mark::Gap, 0);
                self.skip(1);
                continue;
            }
            if result.left == 0 && parents.iter().all(|parent| parent.left == 0) {
                return Some(());
            }
            // Editors and mailers drop the space that marks an empty unchanged line.
            let line = self.peek(0)?.as_bytes();
            if parents.len() > line.len().max(MOST_DROPPED_MARKS) {
                return None;
            }
            let sign = |column: usize| line.get(column).copied().unwrap_or(b' ');
            let columns = 0..parents.len();
            if !columns.clone().all(|column| b" +-".contains(&sign(column))) {
                return None;
            }
            let removed = columns.clone().any(|column| sign(column) == b'-');
            let mut old = None;
            for (column, parent) in parents.iter_mut().enumerate() {
                if sign(column) == if removed { b'-' } else { b' ' } {
                    old = old.or(Some(parent.take()?));
                }
            }
            let (number, mark) = if removed {
                file.deleted += 1;
                (old?, Mark::Removed)
            } else if columns.clone().any(|column| sign(column) == b'+') {
                file.added += 1;
                (result.take()?, Mark::Added)
            } else {
                (result.take()?, Mark::Plain)
            };
            self.keep(&mut file.source, number, mark, parents.len());
            self.skip(1);
        }
    }
}

fn is_name(line: &str) -> bool {
    line.starts_with("--- ") || line.starts_with("+++ ")
}
