//! A tree's files in a temporary folder, without the secrets that admission keeps from models.
//!
//! Lock files, generated files and binaries stay: they are withheld from reviewers only to save
//! quota, and builds need them.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::ops::ControlFlow;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use backend::PrivateFolder;
use record::Key;
use sha2::{Digest, Sha256};
use verdict::Exclusion;

use super::Error;
use crate::admission::Admission;
use crate::git::{Entry, Repository, Tree};
use crate::text::Decoded;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
enum Kind {
    File,
    Program,
    Link,
}

#[derive(serde::Serialize)]
struct Copied {
    kind: Kind,
    bytes: usize,
    hash: Vec<u8>,
}

pub struct TreeCopy {
    folder: PrivateFolder,
    files: BTreeMap<String, Copied>,
    bytes: u64,
}

/// Where a new file at `path` goes, with its folders made. None if the path leaves `folder`, also
/// through a link, or something is there already.
pub(super) fn place(folder: &Path, path: &str) -> io::Result<Option<PathBuf>> {
    if !is_free(folder, path) {
        return Ok(None);
    }
    let file = folder.join(path);
    fs::create_dir_all(file.parent().unwrap_or(folder))?;
    Ok(Some(file))
}

fn is_free(folder: &Path, path: &str) -> bool {
    let (path, found) = (Path::new(path), |path: &Path| folder.join(path).symlink_metadata().ok());
    path.components().all(|part| matches!(part, Component::Normal(_)))
        && found(path).is_none()
        && path.ancestors().skip(1).filter_map(found).all(|parent| parent.is_dir())
}

/// What is on disk at a path that git lists, unless a link leads to its folder.
fn on_disk(root: &Path, path: &str, most_bytes: u64) -> Result<Option<(Kind, Vec<u8>)>, Error> {
    let file = root.join(path);
    let is_direct =
        file.parent().is_some_and(|folder| folder.canonicalize().is_ok_and(|real| real == folder));
    Ok(match file.symlink_metadata().ok().filter(|_| is_direct) {
        Some(found) if found.is_symlink() => {
            Some((Kind::Link, file.read_link()?.into_os_string().into_vec()))
        }
        Some(found) if found.len() > most_bytes => return Err(Error::TooLarge),
        Some(found) if found.is_file() => {
            let kind =
                if found.permissions().mode() & 0o100 == 0 { Kind::File } else { Kind::Program };
            Some((kind, fs::read(file)?))
        }
        _ => None,
    })
}

impl TreeCopy {
    pub(super) fn empty() -> io::Result<Self> {
        let folder = PrivateFolder::new(&std::env::temp_dir())?;
        Ok(Self { folder, files: BTreeMap::new(), bytes: 0 })
    }

    /// `private` names more files to leave out.
    pub async fn of(
        repository: &Repository,
        tree: &Tree,
        admission: &Admission,
        private: &HashSet<String>,
        most_bytes: u64,
    ) -> Result<Self, Error> {
        let mut entries = repository.entries_with_modes(tree).await?;
        entries.retain(|(_, Entry { path, .. })| {
            admission.withholds(path) != Some(Exclusion::Secret)
                && !admission.excludes(path)
                && !private.contains(&**path)
        });
        let mut copy = Self::empty()?;
        if let Tree::Working { .. } = tree {
            let root = repository.root().canonicalize()?;
            for (_, Entry { path, .. }) in &entries {
                if let Some((kind, bytes)) =
                    on_disk(&root, path, most_bytes.saturating_sub(copy.bytes))?
                {
                    copy.add(path, kind, &bytes, admission)?;
                }
            }
            return Ok(copy);
        }
        let sizes =
            repository.blob_sizes(&entries.iter().map(|(_, entry)| entry).collect::<Vec<_>>())?;
        if sizes.iter().flatten().sum::<u64>() > most_bytes {
            return Err(Error::TooLarge);
        }
        // Git holds no bytes for a submodule, or for a file that a partial clone lacks.
        let present = entries.iter().zip(sizes).filter(|(_, size)| size.is_some());
        let (modes, blobs): (Vec<_>, Vec<_>) =
            present.map(|((mode, entry), _)| (mode, entry)).unzip();
        let (mut modes, mut added) = (modes.into_iter(), Ok(()));
        repository.each_blob(&blobs, |entry, bytes| {
            let kind = match modes.next() {
                Some(0o120000) => Kind::Link,
                Some(0o100755) => Kind::Program,
                _ => Kind::File,
            };
            added = copy.add(&entry.path, kind, bytes, admission);
            if added.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(added.map(|()| copy)?)
    }

    /// A test could print a secret in a form that no mask finds, so the copy is masked too.
    fn add(
        &mut self,
        path: &str,
        kind: Kind,
        bytes: &[u8],
        admission: &Admission,
    ) -> io::Result<()> {
        let Some(file) = place(self.folder.path(), path)? else { return Ok(()) };
        let decoded =
            Some(Decoded::new(bytes)).filter(|text| kind != Kind::Link && !text.is_binary());
        let masked = decoded
            .map(Decoded::into_text)
            .and_then(|text| Some(admission.mask(path, &text)).filter(|masked| *masked != text));
        let bytes = masked.as_ref().map_or(bytes, String::as_bytes);
        match kind {
            Kind::Link => symlink(OsStr::from_bytes(bytes), &file)?,
            Kind::File | Kind::Program => fs::write(&file, bytes)?,
        }
        if kind == Kind::Program {
            fs::set_permissions(&file, fs::Permissions::from_mode(0o755))?;
        }
        self.bytes += bytes.len() as u64;
        let hash = Sha256::digest(bytes).to_vec();
        self.files.insert(path.into(), Copied { kind, bytes: bytes.len(), hash });
        Ok(())
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// None for a link, and for what is not there.
    pub fn size(&self, path: &str) -> Option<usize> {
        self.files.get(path).filter(|file| file.kind != Kind::Link).map(|file| file.bytes)
    }

    /// The text of a regular file, if it is UTF-8.
    pub fn text(&self, path: &str) -> Option<String> {
        self.size(path).and_then(|_| fs::read_to_string(self.folder().join(path)).ok())
    }

    /// Whether a new file can be made at this path.
    pub fn is_free(&self, path: &str) -> bool {
        is_free(self.folder(), path)
    }

    /// Equal for copies that hold the same.
    pub fn key(&self) -> Key {
        Key::of(&("copy", &self.files))
    }
}
