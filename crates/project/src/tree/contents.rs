//! The bytes of a tree's files, from the disk or from git.

use std::fs::{self, File};
use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::Refusal;
use crate::git::{Entry, Repository, Tree};
use crate::text::Limit;

/// A larger file is data or build output.
pub const LARGEST_FILE: Limit = Limit::DATA;

pub enum Contents {
    Disk(PathBuf),
    Git(Repository),
}

impl Contents {
    pub fn new(repository: Repository, tree: &Tree) -> Self {
        match tree {
            Tree::Working { .. } => Self::Disk(repository.root().into()),
            Tree::Index | Tree::Commit(_) => Self::Git(repository),
        }
    }

    /// The size of each, unless it is not there as a regular file.
    pub fn sizes(&self, entries: &[&Entry]) -> Vec<Option<u64>> {
        match self {
            Self::Disk(root) => {
                let mut disk = Disk::new(root);
                let size = |entry: &&Entry| {
                    let file = disk.locate(&entry.path)?.symlink_metadata().ok();
                    file.filter(fs::Metadata::is_file).map(|file| file.len())
                };
                entries.iter().map(size).collect()
            }
            Self::Git(repository) => {
                repository.blob_sizes(entries).unwrap_or_else(|_| vec![None; entries.len()])
            }
        }
    }

    /// Hands over the bytes of each file in order, and why there are none in any order.
    pub(super) fn each(
        &self,
        entries: &[&Entry],
        mut visit: impl FnMut(&Entry, Result<&[u8], Refusal>) -> ControlFlow<()>,
    ) {
        let repository = match self {
            Self::Git(repository) => repository,
            Self::Disk(root) => {
                let mut disk = Disk::new(root);
                let _ = entries.iter().try_for_each(|entry| visit(entry, disk.read(&entry.path)));
                return;
            }
        };
        let mut small = Vec::new();
        for (&entry, size) in entries.iter().zip(self.sizes(entries)) {
            match require_small(size) {
                Ok(()) => small.push(entry),
                Err(refusal) => drop(visit(entry, Err(refusal))),
            }
        }
        let mut done = 0;
        let read = repository.each_blob(&small, |entry, bytes| {
            done += 1;
            visit(entry, Ok(bytes))
        });
        if read.is_err() {
            let _ =
                small[done..].iter().try_for_each(|entry| visit(entry, Err(Refusal::Unreadable)));
        }
    }
}

fn require_small(size: Option<u64>) -> Result<(), Refusal> {
    match size {
        None => Err(Refusal::Unreadable),
        Some(size) if size > LARGEST_FILE.bytes() as u64 => Err(Refusal::TooLarge),
        Some(_) => Ok(()),
    }
}

/// Git's list is of the index, and on disk a file or any of its folders may since be a link.
struct Disk<'a> {
    root: &'a Path,
    /// The latest folder that was found to be reached without a link.
    direct: PathBuf,
    bytes: Vec<u8>,
}

impl<'a> Disk<'a> {
    fn new(root: &'a Path) -> Self {
        Self { root, direct: PathBuf::new(), bytes: Vec::new() }
    }

    fn locate(&mut self, path: &str) -> Option<PathBuf> {
        let folder = Path::new(path).parent()?;
        if folder.as_os_str() != self.direct.as_os_str() {
            let is_folder = |folder: &Path| {
                self.root.join(folder).symlink_metadata().is_ok_and(|found| found.is_dir())
            };
            let mut unknown =
                folder.ancestors().take_while(|folder| !self.direct.starts_with(folder));
            unknown.all(is_folder).then_some(())?;
            self.direct = folder.into();
        }
        Some(self.root.join(path))
    }

    fn read(&mut self, path: &str) -> Result<&[u8], Refusal> {
        let file = self.locate(path).and_then(|file| open(&file)).ok_or(Refusal::Unreadable)?;
        let size = file.metadata().ok().filter(fs::Metadata::is_file).map(|file| file.len());
        require_small(size)?;
        self.bytes.clear();
        let read = file.take(size.unwrap_or_default()).read_to_end(&mut self.bytes);
        read.map(|_| &self.bytes[..]).map_err(|_| Refusal::Unreadable)
    }
}

/// Without following a link, or waiting on a pipe.
#[cfg(unix)]
fn open(path: &Path) -> Option<File> {
    use std::os::unix::fs::OpenOptionsExt;
    File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path).ok()
}

#[cfg(not(unix))]
fn open(path: &Path) -> Option<File> {
    path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
    File::open(path).ok()
}
