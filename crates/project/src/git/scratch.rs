//! A private index and object store, in which uncommitted work becomes a tree.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use backend::PrivateFolder;

use super::command::Git;
use super::{Error, Repository, private_folder};

/// Git calls a file binary if it has a NUL within this many bytes.
pub(super) const SNIFFED_BYTES: usize = 8000;

pub(super) struct Scratch<'a> {
    pub repository: &'a Repository,
    folder: PrivateFolder,
}

impl<'a> Scratch<'a> {
    pub fn new(repository: &'a Repository) -> Result<Self, Error> {
        let scratch = Self { repository, folder: private_folder()? };
        let prepare = || {
            fs::create_dir_all(scratch.path("empty").join(&repository.prefix))?;
            fs::create_dir_all(scratch.path("objects/info"))?;
            let objects = std::path::absolute(&repository.objects)?;
            fs::write(
                scratch.path("objects/info/alternates"),
                objects.as_os_str().as_encoded_bytes(),
            )
        };
        prepare().map_err(Error::io(scratch.folder.path()))?;
        Ok(scratch)
    }

    /// Git in an empty working tree, where no `.gitattributes` applies. With `*.py -diff` in
    /// one, a change could otherwise pass its own files off as binary.
    pub fn detached(&self, command: &'static str) -> Git {
        let git = self.git(command).env("GIT_INDEX_FILE", self.path("detached-index"));
        let git = git.env("GIT_WORK_TREE", self.path("empty")).folder(&self.path("empty"));
        git.env("GIT_ATTR_NOSYSTEM", "1")
            .setting("core.attributesFile=/dev/null")
            .setting("core.sparseCheckout=false")
    }

    pub async fn empty_tree(&self) -> Result<String, Error> {
        self.git("mktree").text().await
    }

    pub async fn write_tree(&self) -> Result<String, Error> {
        // A partial clone lacks objects on purpose.
        match self.git("write-tree").args(["--missing-ok"]).text().await {
            Err(Error::Failed { message, .. }) if message.contains("unmerged") => {
                Err(Error::Conflicts)
            }
            tree => tree,
        }
    }

    pub fn copy_index(&self) -> Result<(), Error> {
        let copy = || {
            let mut index = File::open(&self.repository.index)?;
            let mut copy = File::create(self.path("index"))?;
            io::copy(&mut index, &mut copy)?;
            // By this time git knows which files may have changed without their own times showing it.
            copy.set_modified(index.metadata()?.modified()?)
        };
        match copy() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result.map_err(Error::io(&self.repository.index)),
        }
    }

    pub fn git(&self, command: &'static str) -> Git {
        let git = self.repository.git(command).env("GIT_INDEX_FILE", self.path("index"));
        // What is written here is deleted within seconds, so it need not reach the disk.
        git.env("GIT_OBJECT_DIRECTORY", self.path("objects")).setting("core.fsync=none")
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}
