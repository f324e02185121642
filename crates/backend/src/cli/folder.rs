//! The private files of one call.

#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{Failure, FailureKind, PrivateFolder};

/// Removed when dropped. Create it before the process, so that it is dropped after.
pub struct Folder(PrivateFolder);

impl Folder {
    pub fn new(parent: &Path) -> Result<Self, Failure> {
        let create = || {
            let folder = Self(PrivateFolder::new(parent)?);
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

    /// Windows allows links only in Developer Mode, or to an administrator.
    pub fn can_link(parent: &Path) -> bool {
        let attempt = || Self::new(parent)?.link("trial", &[parent.join("file")]);
        cfg!(unix) || attempt().is_ok()
    }

    /// Makes a folder called `name` that holds a link to each of these files. They are not hard
    /// links, through which codex would renew its login and then fail to save it.
    pub fn link(&self, name: &str, files: &[PathBuf]) -> Result<PathBuf, Failure> {
        let folder = self.0.path().join(name);
        let link =
            |file: &PathBuf| symlink(file, folder.join(file.file_name().unwrap_or_default()));
        fs::create_dir(&folder)
            .and_then(|()| files.iter().try_for_each(link))
            .map_err(|error| cannot_write(self.0.path(), &error))?;
        Ok(folder)
    }

    /// Copies the files of `source` that are wanted, if there are any, into the folder `name`.
    pub fn copy(
        &self,
        name: &str,
        source: &Path,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<(), Failure> {
        let folder = self.0.path().join(name);
        let entries = source.read_dir().into_iter().flatten().flatten();
        let mut files = entries.filter(|entry| {
            entry.file_name().to_str().is_some_and(&is_wanted) && entry.path().is_file()
        });
        let copy = |file: fs::DirEntry| match fs::copy(file.path(), folder.join(file.file_name())) {
            // The program's own temporary files come and go.
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(()),
        };
        fs::create_dir_all(&folder)
            .and_then(|()| files.try_for_each(copy))
            .map_err(|error| cannot_write(self.0.path(), &error))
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
