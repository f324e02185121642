//! Lines that stand for a whole changed file.

use super::{names, names_commit};

pub(super) fn binary(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix("Binary files ")?.strip_suffix(" differ")?.split_once(" and ")
}

/// The path of a binary file that `diff`, Mercurial or Subversion names in the first of these lines.
pub(super) fn binary_file<'a>(mut lines: impl Iterator<Item = &'a str>) -> Option<String> {
    let line = lines.next()?;
    let mercurial = || line.strip_prefix("Binary file ")?.strip_suffix(" has changed");
    let subversion = || {
        let path = line.strip_prefix("Index: ")?;
        lines.nth(1)?.starts_with("Cannot display: ").then_some(path)
    };
    let pair = binary(line).map(|(old, new)| names::of_pair(old, new));
    pair.or_else(|| mercurial().or_else(subversion).map(String::from))
}

/// The path in a line with which `diff -r` reports a change that it cannot show.
pub(super) fn of_diff_r(line: &str) -> Option<String> {
    if let Some((folder, name)) = line.strip_prefix("Only in ").and_then(|l| l.split_once(": ")) {
        return Some(format!("{}/{name}", folder.trim_end_matches('/')));
    }
    let links = || {
        let pair = line.strip_prefix("Symbolic links ").or(line.strip_prefix("Files "))?;
        pair.strip_suffix(" differ")?.split_once(" and ")
    };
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
