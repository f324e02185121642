//! What reviewers may read of a repository.

use std::fs;
use std::path::{Path, PathBuf};

use backend::PrivateFolder;
use sha2::{Digest, Sha256};
use verdict::Exclusion;

use super::{Error, Repository, private_folder};
use crate::text::Limit;

/// A larger file is data or build output, and no reviewer could read it.
const LARGEST_FILE: Limit = Limit::DATA;

/// The regular files that are tracked, or untracked and not ignored. It has no file that usually
/// holds secrets, none over 1 MB, no link and nothing of `.git` or a submodule.
#[derive(Debug, Clone)]
pub struct Snapshot {
    root: PathBuf,
    paths: Vec<String>,
}

/// A snapshot's files in a private temporary folder, which is removed when this is dropped.
#[derive(Debug)]
pub struct PrivateCopy(PrivateFolder);

impl PrivateCopy {
    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Repository {
    /// Lists the files, and reads none. Past 250 MB in all, it is refused.
    pub async fn snapshot(&self) -> Result<Snapshot, Error> {
        let root = self.root.canonicalize().map_err(Error::io(&self.root))?;
        let (mut paths, mut bytes) = (Vec::new(), 0);
        for path in self.paths().await? {
            let file = root.join(&path);
            // A tracked file's folder may since have become a link, too.
            let is_direct = file.canonicalize().is_ok_and(|real| real == file);
            let size = file.metadata().ok().filter(fs::Metadata::is_file).map(|file| file.len());
            let Some(size) = size.filter(|&size| size <= LARGEST_FILE.bytes() as u64) else {
                continue;
            };
            if is_direct && Exclusion::of_path(&path) != Some(Exclusion::Secret) {
                paths.push(path);
                bytes += size;
            }
            if bytes > Limit::REPOSITORY.bytes() as u64 {
                return Err(Error::RepositoryTooLarge);
            }
        }
        Ok(Snapshot { root, paths })
    }
}

impl Snapshot {
    /// In order, relative to the repository's root.
    pub fn paths(&self) -> &[String] {
        &self.paths
    }

    /// The bytes of one file, if it is in the snapshot, can be read and is not a private key.
    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.paths.binary_search_by(|known| known.as_str().cmp(path)).ok()?;
        let bytes = fs::read(self.root.join(path)).ok()?;
        let first_line = bytes.split(|&byte| byte == b'\n').next()?;
        (!str::from_utf8(first_line).is_ok_and(Exclusion::opens_private_key)).then_some(bytes)
    }

    /// A hash of the names and contents. Commits and file times do not change it.
    pub fn fingerprint(&self) -> String {
        let mut hash = Sha256::new();
        for (path, bytes) in self.files() {
            hash.update(format!("{path}\0{}\0", bytes.len()));
            hash.update(bytes);
        }
        hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub fn copy(&self) -> Result<PrivateCopy, Error> {
        let folder = private_folder()?;
        for (path, bytes) in self.files() {
            let file = folder.path().join(path);
            let parent = file.parent().unwrap_or(folder.path());
            fs::create_dir_all(parent)
                .and_then(|()| fs::write(&file, bytes))
                .map_err(Error::io(&file))?;
        }
        Ok(PrivateCopy(folder))
    }

    fn files(&self) -> impl Iterator<Item = (&String, Vec<u8>)> {
        self.paths.iter().filter_map(|path| Some((path, self.read(path)?)))
    }
}
