//! Follows the files of any diff in a text, wherever it starts and whatever stands around it.

use super::assignments::Syntax;
use crate::diff;

/// What a quotation, an indented block or `git log --graph` puts before each line.
const MARGIN: [char; 7] = [' ', '\t', '>', '|', '/', '\\', '_'];

pub(super) struct Sections {
    outside: Syntax,
    file: Option<File>,
    /// The last line, if it could be the first of a `---` and `+++` pair.
    old_name: Option<String>,
}

struct File {
    syntax: Syntax,
    margin: usize,
    /// The lines that the hunk still has on its old and new side.
    left: (u32, u32),
    /// A line has one mark for each parent.
    marks: usize,
    /// It was renamed or copied from a store of credentials.
    was_store: bool,
    /// A plan may show a `diff` command with no output after it.
    is_only_a_command: bool,
}

impl File {
    fn after_margin<'a>(&self, line: &'a str) -> Option<&'a str> {
        let (margin, rest) = line.split_at_checked(self.margin)?;
        margin.trim_start_matches(MARGIN).is_empty().then_some(rest)
    }

    /// None if the line is none of a hunk's.
    fn marks_of<'a>(&self, line: &'a str) -> Option<&'a str> {
        // Editors and mailers drop the space that marks an empty unchanged line.
        let marks =
            if line.is_empty() { " " } else { self.after_margin(line)?.get(..self.marks)? };
        marks.bytes().all(|mark| b" +-".contains(&mark)).then_some(marks)
    }
}

impl Sections {
    pub fn new(outside: Syntax) -> Self {
        // A store is withheld before it gets here, so this text only has a name like one.
        let outside = if outside == Syntax::Store { Syntax::Settings } else { outside };
        Self { outside, file: None, old_name: None }
    }

    /// How many bytes of the line are a diff's own, and the syntax of the rest.
    pub fn enter(&mut self, line: &str) -> (usize, Syntax) {
        // Inside a hunk, no line is a header: an added line must not rename the file that it is in.
        if let Some(file) = self.file.as_mut().filter(|file| file.left != (0, 0))
            && let Some(marks) = file.marks_of(line)
        {
            let is_removed = marks.contains('-');
            let is_old = marks.starts_with(if is_removed { '-' } else { ' ' });
            file.left.0 = file.left.0.saturating_sub(is_old.into());
            file.left.1 = file.left.1.saturating_sub((!is_removed).into());
            return (file.margin + file.marks, file.syntax);
        }
        let rest = line.trim_start_matches(MARGIN);
        let margin = line.len() - rest.len();
        if self.read_header(rest, margin) {
            return (line.len(), self.outside);
        }
        let Some(file) = &mut self.file else { return (0, self.outside) };
        if let Some(hunk) = diff::hunk_header(rest) {
            (file.left, file.marks, file.was_store) = (hunk.lines, hunk.parents, false);
            return (line.len() - hunk.heading.len(), file.syntax);
        }
        file.is_only_a_command &= !diff::is_normal_hunk(rest) && !rest.starts_with("*** ");
        // A diff that was typed by hand has no counts, and one made without `-u` has other marks.
        match file.after_margin(line).and_then(|rest| rest.bytes().next()) {
            _ if rest == "---" => (line.len(), self.outside),
            Some(b'+' | b'-' | b' ' | b'<' | b'>' | b'!') if !file.is_only_a_command => {
                (file.margin + 1, file.syntax)
            }
            Some(_) if rest.starts_with(['@', '*']) || diff::is_normal_hunk(rest) => {
                (0, self.outside)
            }
            Some(_) if rest.starts_with("No newline") => (0, self.outside),
            _ => {
                self.file = None;
                (0, self.outside)
            }
        }
    }

    /// Whether the line names a file of a diff, or says something about one.
    fn read_header(&mut self, line: &str, margin: usize) -> bool {
        let old_name = self.old_name.take();
        let path = match (line.strip_prefix("+++ "), old_name) {
            (Some(new), Some(old)) => Some(diff::path_of_pair(&old, new)),
            _ => diff::path_of_command(line),
        };
        if let Some(path) = path {
            let is_pair = line.starts_with("+++ ");
            let was_store = is_pair && self.file.as_ref().is_some_and(|file| file.was_store);
            let syntax = if was_store { Syntax::Store } else { Syntax::of(&path) };
            let is_only_a_command = !is_pair && !line.starts_with("diff --");
            let (left, marks) = ((0, 0), 1);
            self.file =
                Some(File { syntax, margin, left, marks, was_store: false, is_only_a_command });
            return true;
        }
        self.old_name = line.strip_prefix("--- ").map(String::from);
        let Some(file) = &mut self.file else { return false };
        let origin = line.strip_prefix("rename from ").or(line.strip_prefix("copy from "));
        file.was_store |= origin.is_some_and(|origin| Syntax::of(origin) == Syntax::Store);
        self.old_name.is_some() && file.syntax == Syntax::Store || diff::is_git_note(line)
    }
}
