//! The tool `list`.

use super::{Found, Refusal, TreeReader, shown};
use crate::git::Entry;

/// A folder with more files is listed one level deep.
const MOST_AT_ANY_DEPTH: usize = 200;
const MOST_ROWS: usize = 400;
/// Room for the line that says how much is left out.
const CLOSING: usize = 80;
/// Room for a size. It is fixed, so that sizes never decide which names are shown.
const SIZE: usize = 16;

enum Row<'a> {
    File(&'a Entry),
    Folder { path: &'a str, files: usize },
}

impl TreeReader {
    pub(super) fn list(&self, path: &str, most_bytes: usize) -> Result<Found, Refusal> {
        let entries = self.scope(path)?;
        let folder = self.normal(path);
        let rows: Vec<_> = if entries.len() > MOST_AT_ANY_DEPTH && !self.under(&folder).is_empty() {
            one_level(&entries, &folder)
        } else {
            entries.into_iter().map(Row::File).collect()
        };
        let files = rows.iter().take(MOST_ROWS).filter_map(|row| match row {
            Row::File(entry) => Some(*entry),
            Row::Folder { .. } => None,
        });
        let mut sizes = self.contents.sizes(&files.collect::<Vec<_>>()).into_iter();

        // An edit to a file that was only listed changes its size, which is no reason to ask again.
        let (mut text, mut essence) = (String::new(), String::new());
        let mut room = most_bytes.saturating_sub(CLOSING);
        for (done, row) in rows.iter().enumerate() {
            let (name, size) = match row {
                Row::Folder { path, files } => (format!("{path}/ ({files} files)"), None),
                Row::File(Entry { path, .. }) if done >= MOST_ROWS => (path.to_string(), None),
                Row::File(entry) => match (sizes.next().flatten(), self.admit(entry)) {
                    (None, _) => continue,
                    (size, Ok(())) => (entry.path.to_string(), size),
                    (_, Err(why)) => (format!("{} ({why})", entry.path), None),
                },
            };
            let name = shown(&name, 500);
            let Some(left) = room.checked_sub(name.len() + SIZE).filter(|_| done < MOST_ROWS)
            else {
                let rest =
                    format!("{} more are left out; list a folder or a glob.\n", rows.len() - done);
                text += &rest;
                essence += &rest;
                break;
            };
            room = left;
            text +=
                &format!("{name}{}\n", size.map(|size| format!(" {size} B")).unwrap_or_default());
            essence += &format!("{name}\n");
        }
        if text.is_empty() {
            return Err(Refusal::Unreadable);
        }
        Ok(Found { text, paths: Vec::new(), essence: Some(essence) })
    }
}

/// The folders come first, since a long list is cut at its end.
fn one_level<'a>(entries: &[&'a Entry], folder: &str) -> Vec<Row<'a>> {
    let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
    let child = |entry: &'a Entry| {
        let end = entry.path.get(start..)?.find('/')?;
        Some(&entry.path[..start + end])
    };
    let groups = entries.chunk_by(|a, b| child(a).is_some() && child(a) == child(b));
    let row = |group: &[&'a Entry]| match child(group[0]) {
        Some(path) => Row::Folder { path, files: group.len() },
        None => Row::File(group[0]),
    };
    let mut rows: Vec<_> = groups.map(row).collect();
    rows.sort_by_key(|row| matches!(row, Row::File(_)));
    rows
}
