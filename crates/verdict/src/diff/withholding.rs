//! Which changed files are withheld, going by the diff alone.

use super::ChangedFile;
use crate::artifact::LFS_POINTER;
use crate::{Exclusion, FileName, Line, Mark};

/// `old_path` is that of a file that was renamed or copied.
pub(super) fn reason(file: &ChangedFile, old_path: Option<&str>) -> Option<Exclusion> {
    let path = &*file.source.path;
    let numbered = || file.source.lines().filter(|line| line.number > 0);
    let notes = || file.source.lines().filter(|line| line.mark == Mark::Header);
    let names = || old_path.into_iter().chain([path]).map(FileName::new);
    let is_deleted = notes().any(|note| note.text.starts_with("deleted file"));
    let is_first = |line: &Line| line.number == 1 && line.mark != Mark::Removed;
    let first_line = numbered().find(is_first).map_or("", |line| line.text);
    let is_source = first_line.starts_with("#!") || names().any(|name| name.is_source());

    let by_name = match (old_path.map(Exclusion::of_path), Exclusion::of_path(path)) {
        // Such as a script named `credentials`, or one that was renamed from `.env`.
        (Some(Some(Exclusion::Secret)), _) | (_, Some(Exclusion::Secret)) => {
            return Some(if is_source { Exclusion::Unreadable } else { Exclusion::Secret });
        }
        // A new name must not hide what became of a file that is reviewed.
        (Some(None), _) => None,
        (_, now) => now,
    };
    if file.is_binary || first_line.starts_with(LFS_POINTER) && numbered().all(is_lfs_pointer) {
        let is_owed = by_name.is_none() && !is_deleted && names().any(|name| name.is_written());
        Some(if is_owed { Exclusion::Unreadable } else { Exclusion::Binary })
    } else if numbered().next().is_some() && numbered().all(is_submodule_pointer) {
        Some(Exclusion::Submodule)
    } else if !is_source && Exclusion::is_private_key(numbered().map(|line| line.text)) {
        Some(Exclusion::Secret)
    } else {
        by_name
    }
}

fn is_submodule_pointer(line: Line) -> bool {
    let id = line.text.strip_prefix("Subproject commit ").map(|id| id.trim_end_matches("-dirty"));
    id.is_some_and(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Git LFS keeps the file's bytes elsewhere.
fn is_lfs_pointer(line: Line) -> bool {
    let rest = [LFS_POINTER, "oid sha256:", "size "]
        .iter()
        .find_map(|start| line.text.strip_prefix(start));
    rest.is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}
