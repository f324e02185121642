//! The private files of one call.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use crate::{Failure, FailureKind};

/// Removed when dropped. Create it before the process, so that it is dropped after.
pub struct Folder(TempDir);

impl Folder {
    pub fn new(parent: &Path) -> Result<Self, Failure> {
        let create = || {
            let mut builder = tempfile::Builder::new();
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let folder = Self(builder.prefix("challenge-plans-").tempdir_in(parent)?);
            fs::create_dir(folder.empty())?;
            fs::create_dir(folder.temp())?;
            Ok(folder)
        };
        create().map_err(|error| cannot_write(parent, &error))
    }

    /// Where the program runs.
    pub fn empty(&self) -> PathBuf {
        self.0.path().join("empty")
    }

    pub fn temp(&self) -> PathBuf {
        self.0.path().join("tmp")
    }

    pub fn write(&self, name: &str, content: &str) -> Result<PathBuf, Failure> {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(self.0.path()))
            .and_then(|()| fs::write(&path, content))
            .map_err(|error| cannot_write(self.0.path(), &error))?;
        Ok(path)
    }
}

fn cannot_write(folder: &Path, error: &io::Error) -> Failure {
    let (folder, cause) = (folder.display(), error.kind());
    let message = format!("cannot write in {folder} ({cause}); set TMPDIR to a writable folder");
    Failure::new(FailureKind::Unusable, message)
}
