//! The Markdown files of a folder, and the names of what else is in it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use ignore::{DirEntry, WalkBuilder};
use verdict::Exclusion;

/// Each list is in order.
#[derive(Default)]
pub(super) struct Contents {
    pub markdown: Vec<PathBuf>,
    pub left_out: Vec<(PathBuf, Exclusion)>,
}

pub(super) fn contents(folder: &Path) -> io::Result<Contents> {
    let real = folder.canonicalize()?;
    let mut walk = WalkBuilder::new(folder);
    // `.ignore` is for searches. Only git's rules say what is private.
    walk.hidden(false).ignore(false).sort_by_file_name(Ord::cmp).filter_entry(is_wanted);
    let entries: Vec<_> = walk.build().collect::<Result<_, _>>().map_err(io::Error::other)?;
    let walked: HashSet<_> = entries.iter().map(DirEntry::path).collect();
    let mut contents = Contents::default();
    for entry in &entries {
        let path = entry.path();
        let is_inside = || path.canonicalize().is_ok_and(|target| target.starts_with(&real));
        if entry.depth() == 0 || entry.file_type().is_some_and(|kind| kind.is_dir()) {
            let children = fs::read_dir(path)?.flatten().map(|child| child.path());
            let ignored = children.filter(|child| !walked.contains(&**child) && !is_hidden(child));
            let documents = ignored.filter(|child| is_markdown(child) || child.is_dir());
            contents.left_out.extend(documents.map(|child| (child, Exclusion::Ignored)));
        } else if is_markdown(path) && is_inside() && path.is_file() {
            contents.markdown.push(path.into());
        } else if (is_markdown(path) || path.is_dir()) && !is_inside() {
            contents.left_out.push((path.into(), Exclusion::Link));
        } else if !is_hidden(path) && !path.is_dir() {
            contents.left_out.push((path.into(), Exclusion::NotMarkdown));
        }
    }
    contents.left_out.sort();
    Ok(contents)
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || name == "node_modules"
}

fn is_wanted(entry: &DirEntry) -> bool {
    if entry.file_type().is_some_and(|kind| kind.is_dir()) {
        !is_hidden(entry.path())
    } else {
        // macOS keeps a file's attributes in a binary `._` twin on foreign disks.
        !entry.file_name().as_encoded_bytes().starts_with(b"._")
    }
}

fn is_markdown(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["md", "markdown", "mdx"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}
