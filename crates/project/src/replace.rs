//! Replaces a user's file whole, or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Who may read a file that did not exist. One that did keeps its owner and permissions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Readers {
    Owner,
    /// As the umask allows, for a file that is meant to be committed.
    Usual,
}

/// A file's new content, written beside it.
pub struct Replacement {
    new: NamedTempFile,
    real: PathBuf,
}

impl Replacement {
    /// It follows a link, since dotfiles are often links.
    pub fn prepare(path: &Path, bytes: &[u8], readers: Readers) -> io::Result<Self> {
        let real = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = real.parent().unwrap_or(&real);
        fs::create_dir_all(folder)?;
        let old = real.metadata().ok();
        let mut new = match old.is_none() && readers == Readers::Usual {
            true => tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?,
            false => NamedTempFile::new_in(folder)?,
        };
        new.write_all(bytes)?;
        if let Some(old) = old {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may give a file away, but any member of its group may keep that.
                let _ = fchown(new.as_file(), None, Some(old.gid()));
                let _ = fchown(new.as_file(), Some(old.uid()), None);
            }
            new.as_file().set_permissions(old.permissions())?;
        }
        new.as_file().sync_all()?;
        Ok(Self { new, real })
    }

    pub fn commit(self) -> io::Result<()> {
        self.new.persist(&self.real)?;
        Ok(())
    }
}
