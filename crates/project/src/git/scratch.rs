//! A private index and object store, in which uncommitted work becomes a tree.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use backend::PrivateFolder;

use super::command::Git;
use super::{Change, Commit, Error, Repository, fields, lossy, private_folder};
use crate::text::Limit;

/// Git calls a file binary if it has a NUL within this many bytes.
pub(super) const SNIFFED_BYTES: usize = 8000;

pub(super) struct Scratch<'a> {
    repository: &'a Repository,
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

    /// The tree that a change leads to, and its files that git does not track.
    pub async fn tree_after(
        &self,
        change: &Change,
        pathspecs: &[OsString],
    ) -> Result<(String, Vec<String>), Error> {
        match change {
            Change::Since(base) if pathspecs.is_empty() => {
                self.working_tree(base, &[":/".into()]).await
            }
            Change::Since(base) => self.working_tree(base, pathspecs).await,
            Change::Staged => {
                self.copy_index()?;
                Ok((self.write_tree().await?, Vec::new()))
            }
            Change::Commit(to) | Change::Range { to, .. } => Ok((to.0.clone(), Vec::new())),
        }
    }

    /// The working tree, with the untracked files that `pathspecs` match.
    async fn working_tree(
        &self,
        base: &Commit,
        pathspecs: &[OsString],
    ) -> Result<(String, Vec<String>), Error> {
        self.copy_index()?;
        self.git("add").args(["--update"]).bytes().await?;
        // New files may be renames of the deleted ones, which take no room in a diff.
        let most_text = Limit::CHANGE.bytes() as u64 + self.deleted_bytes(base).await?;

        let list = self.git("ls-files").folder(Path::new(&self.repository.prefix));
        let list = list.args(["-z", "--others", "--exclude-standard", "--full-name", "--"]);
        let untracked = list.args(pathspecs).bytes().await?;
        let (mut added, mut text_bytes) = (Vec::new(), 0);
        // A name with a closing slash is another repository, which is no part of this one.
        for name in fields(&untracked).filter(|name| !name.ends_with(b"/")) {
            let (size, start) = sniff(&self.repository.root.join(lossy(name))).unwrap_or_default();
            let is_huge = size > Limit::ARTIFACT.bytes() as u64;
            if !start.contains(&0) {
                text_bytes += size;
                if text_bytes > most_text {
                    return Err(Error::TooLarge);
                }
            } else if is_huge {
                self.add_stand_in(name, start).await?;
                continue;
            }
            added.extend(name.iter().chain(&[0]));
        }
        let add =
            self.git("update-index").args(["-z", "--add", "--remove", "--replace", "--stdin"]);
        add.stdin(added).bytes().await?;
        let names = fields(&untracked).filter(|name| !name.ends_with(b"/")).map(lossy);
        Ok((self.write_tree().await?, names.collect()))
    }

    async fn deleted_bytes(&self, base: &Commit) -> Result<u64, Error> {
        let list = self.git("diff-index").args(["--cached", "--diff-filter=D", &base.0, "--"]);
        let list = list.text().await?;
        // Each line starts with the old and new mode, and the old id.
        let ids: Vec<&str> = list.lines().filter_map(|line| line.split(' ').nth(2)).collect();
        let sizes =
            self.git("cat-file").args(["--batch-check=%(objectsize)"]).stdin(ids.join("\n"));
        Ok(sizes.text().await?.lines().filter_map(|size| size.parse::<u64>().ok()).sum())
    }

    /// A diff shows only the name of a binary file, so a huge one need not be copied.
    async fn add_stand_in(&self, name: &[u8], start: Vec<u8>) -> Result<(), Error> {
        let id = self.git("hash-object").args(["-w", "--stdin"]).stdin(start).text().await?;
        let entry = [format!("100644 {id}\t").as_bytes(), name, &[0]].concat();
        self.git("update-index").args(["-z", "--index-info"]).stdin(entry).bytes().await.map(drop)
    }

    async fn write_tree(&self) -> Result<String, Error> {
        // A partial clone lacks objects on purpose.
        match self.git("write-tree").args(["--missing-ok"]).text().await {
            Err(Error::Failed { message, .. }) if message.contains("unmerged") => {
                Err(Error::Conflicts)
            }
            tree => tree,
        }
    }

    fn copy_index(&self) -> Result<(), Error> {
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

    fn git(&self, command: &'static str) -> Git {
        let git = self.repository.git(command).env("GIT_INDEX_FILE", self.path("index"));
        git.env("GIT_OBJECT_DIRECTORY", self.path("objects"))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

/// The size and the start of a regular file.
fn sniff(path: &Path) -> Option<(u64, Vec<u8>)> {
    let size = path.symlink_metadata().ok().filter(fs::Metadata::is_file)?.len();
    let mut start = Vec::new();
    File::open(path).ok()?.take(SNIFFED_BYTES as u64).read_to_end(&mut start).ok()?;
    Some((size, start))
}
