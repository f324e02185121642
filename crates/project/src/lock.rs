//! Keeps parallel processes from losing each other's edits to one file.

use std::fs::{self, File};
use std::io;
use std::path::Path;

/// Hold it from before a file is read until its [`crate::Replacement`] is committed.
///
/// The system releases it when the process ends, however that happens.
#[derive(Debug)]
pub struct EditLock {
    _held: File,
}

impl EditLock {
    /// Waits until no other process is editing `path`. It creates the file's folder if need be.
    pub fn acquire(path: &Path) -> io::Result<Self> {
        let real = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = real.parent().unwrap_or(&real);
        fs::create_dir_all(folder)?;
        let held = open(folder)?;
        match held.lock() {
            // Some network file systems have no locks, and must still be usable.
            Err(error) if error.kind() == io::ErrorKind::Interrupted => Err(error),
            _ => Ok(Self { _held: held }),
        }
    }
}

/// The folder itself, since a replacement swaps the file, and a lock file would be left behind.
#[cfg(unix)]
fn open(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Windows cannot lock a folder.
#[cfg(not(unix))]
fn open(folder: &Path) -> io::Result<File> {
    let key = record::Key::of(&folder.canonicalize()?.to_string_lossy());
    File::create(std::env::temp_dir().join(format!("challenge-plans-{key}.lock")))
}
