//! Temporary folders that only this user can read.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempDir;

const PREFIX: &str = "challenge-plans-private-";
/// Locked for as long as the folder's owner lives.
const LOCK: &str = "owner.lock";

/// The outer folder of each that exists now.
static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removed when dropped or, if this process is killed, by the next one that makes such a folder.
#[derive(Debug)]
pub struct PrivateFolder {
    path: PathBuf,
    _lock: File,
    outer: TempDir,
}

impl PrivateFolder {
    pub fn new(parent: &Path) -> io::Result<Self> {
        static SWEPT: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
        // Held throughout, so that `remove_all` cannot miss a folder that is half made.
        let mut live = live();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let outer = builder.prefix(PREFIX).tempdir_in(parent)?;
        let path = builder.prefix("files").rand_bytes(0).tempdir_in(&outer)?.keep();
        let unnamed = outer.path().join("new");
        // Named only once it is held. Where there are no locks, the folder is never swept.
        let lock = File::create(&unnamed)?;
        if lock.try_lock().is_ok() {
            fs::rename(unnamed, outer.path().join(LOCK))?;
        }
        let mut swept = SWEPT.lock().unwrap_or_else(PoisonError::into_inner);
        if !swept.iter().any(|done| done == parent) {
            swept.push(parent.into());
            sweep(parent, &outer.path().metadata()?);
        }
        live.push(outer.path().into());
        Ok(Self { path, _lock: lock, outer })
    }

    /// Removes every folder of this process, which is about to exit without dropping them. From
    /// then on, a thread that makes or drops one waits for that exit.
    pub fn remove_all() {
        let live = live();
        for folder in live.iter() {
            let _ = fs::remove_dir_all(folder);
        }
        std::mem::forget(live);
    }

    /// Empty at first.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for PrivateFolder {
    fn drop(&mut self) {
        let mut live = live();
        let _ = fs::remove_dir_all(self.outer.path());
        live.retain(|folder| folder != self.outer.path());
    }
}

/// Removes the folders of the user who owns `ours` whose lock nobody holds.
fn sweep(parent: &Path, ours: &fs::Metadata) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.metadata().is_ok_and(|found| found.is_dir() && same_owner(&found, ours));
        let is_free = |lock: File| lock.try_lock().is_ok();
        if is_ours && File::options().write(true).open(entry.path().join(LOCK)).is_ok_and(is_free) {
            // Another run may be removing it too.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

#[cfg(unix)]
fn same_owner(a: &fs::Metadata, b: &fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    a.uid() == b.uid()
}

/// Each user has a temporary folder of their own.
#[cfg(not(unix))]
fn same_owner(_: &fs::Metadata, _: &fs::Metadata) -> bool {
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_folder_of_a_dead_run_is_swept() {
        let parent = tempfile::tempdir().unwrap();
        let plant = |name: &str, file: &str| {
            let folder = parent.path().join(name);
            fs::create_dir(&folder).unwrap();
            fs::write(folder.join(file), "").unwrap();
            folder
        };
        let dead = plant(&format!("{PREFIX}dead"), LOCK);
        let kept = [plant(&format!("{PREFIX}notes"), "a.md"), plant("challenge-plans-main", LOCK)];
        let live = PrivateFolder::new(parent.path()).unwrap();
        sweep(parent.path(), &live.path().metadata().unwrap());
        assert!(!dead.exists() && live.path().exists() && kept.iter().all(|path| path.exists()));
    }
}
