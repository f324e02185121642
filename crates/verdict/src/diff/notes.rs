//! Lines that stand for a whole changed file.

use super::{names, names_commit};
use crate::{Line, Source};

pub(super) fn binary(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix("Binary files ")?.strip_suffix(" differ")?.split_once(" and ")
}

/// The path in a line with which `diff -r` reports a change that it cannot show.
pub(super) fn of_diff_r(line: &str) -> Option<String> {
    if let Some((folder, name)) = line.strip_prefix("Only in ").and_then(|l| l.split_once(": ")) {
        return Some(format!("{}/{name}", folder.trim_end_matches('/')));
    }
    let links =
        || line.strip_prefix("Symbolic links ")?.strip_suffix(" differ")?.split_once(" and ");
    let kinds = || {
        let (old, new) = line.strip_prefix("File ")?.split_once(" while file ")?;
        Some((old.rsplit_once(" is a ")?.0, new.rsplit_once(" is a ")?.0))
    };
    links().or_else(kinds).map(|(old, new)| names::of_pair(old, new))
}

/// The path in `Submodule lib 1234567..89abcde:`, which git writes with `diff.submodule=log`.
pub(super) fn submodule(line: &str) -> Option<String> {
    let (before, after) = line.strip_prefix("Submodule ")?.rsplit_once("..")?;
    let (path, old) = before.trim_end_matches('.').rsplit_once(' ')?;
    (names_commit(old) && names_commit(after)).then(|| path.to_owned())
}

/// Whether all that changed is the commit that a submodule points to.
pub(super) fn is_submodule(file: &Source) -> bool {
    let is_pointer = |line: Line| {
        let id =
            line.text.strip_prefix("Subproject commit ").map(|id| id.trim_end_matches("-dirty"));
        id.is_some_and(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    let mut lines = file.lines().filter(|line| line.number > 0).peekable();
    lines.peek().is_some() && lines.all(is_pointer)
}
