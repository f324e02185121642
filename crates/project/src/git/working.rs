//! Makes a tree of the files on disk, and names what is left out of it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use super::scratch::{SNIFFED_BYTES, Scratch};
use super::{Change, Commit, Error, Repository, Tree, fields, lossy};
use crate::dirs::PROJECT_FOLDER;
use crate::own_output;
use crate::text::Limit;

/// From this many new files on, one pack is quicker than a file for each object.
const FEWEST_PACKED: usize = 200;
const LARGEST_PACK: usize = 16 << 20;
const SUBMODULE_MODE: &[u8] = b"160000";

/// What a change to the working tree has beside its diff. Paths are from the root, in order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct WorkingFiles {
    /// The change's files that git does not track.
    pub untracked: Vec<String>,
    /// Untracked reports and prompts of ours, which are no part of the change.
    pub own_output: Vec<String>,
    /// Nested repositories, and submodules with uncommitted work. The diff has none of their files.
    pub repositories: Vec<String>,
    /// Edited files that are marked `skip-worktree`, as private settings are. The diff lacks them.
    pub skipped: Vec<String>,
}

/// How the files on disk differ from a tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Difference {
    None,
    /// Only by these untracked files, from the root.
    Untracked(Vec<String>),
    Tracked,
}

/// The tracked files whose edits `git add --update` does not take.
#[derive(Default)]
struct Unwatched {
    submodules: Vec<String>,
    skipped: Vec<String>,
}

impl Repository {
    /// What a command that runs in the working tree would see, beside `tree`.
    pub async fn difference_from(&self, tree: &Tree) -> Result<Difference, Error> {
        let scratch = Scratch::new(self)?;
        let change = match tree {
            Tree::Working { .. } => return Ok(Difference::None),
            Tree::Index => Change::Staged,
            Tree::Commit(commit) => Change::Commit(commit.clone()),
        };
        let (reviewed, _) = scratch.tree_after(&change, &[]).await?;
        let everything = [":/".into()];
        let unwatched = scratch.add_tracked(&everything).await?;
        let on_disk = scratch.write_tree().await?;
        let compare = scratch.detached("diff-tree").args(["-r", "-z", "--name-only"]);
        let changed = compare.args([&reviewed, &on_disk]).bytes().await?;
        // A new dismissal changes no command's result.
        let counts = |name: &[u8]| !lossy(name).split('/').any(|part| part == PROJECT_FOLDER);
        if fields(&changed).any(counts) || !scratch.edited(&unwatched.submodules).await?.is_empty()
        {
            return Ok(Difference::Tracked);
        }
        let untracked = scratch.untracked(&everything).await?;
        let mut files: Vec<_> = fields(&untracked).filter(|name| counts(name)).map(lossy).collect();
        files.retain(|name| !own_output::is_own_file(&self.root.join(name)));
        Ok(if files.is_empty() { Difference::None } else { Difference::Untracked(files) })
    }
}

impl Scratch<'_> {
    /// The tree that a change leads to.
    pub async fn tree_after(
        &self,
        change: &Change,
        pathspecs: &[OsString],
    ) -> Result<(String, WorkingFiles), Error> {
        match change {
            Change::Since(base) if pathspecs.is_empty() => {
                self.working_tree(base, &[":/".into()]).await
            }
            Change::Since(base) => self.working_tree(base, pathspecs).await,
            Change::Staged => {
                self.copy_index()?;
                Ok((self.write_tree().await?, WorkingFiles::default()))
            }
            Change::Commit(to) | Change::Range { to, .. } => {
                Ok((to.0.clone(), WorkingFiles::default()))
            }
        }
    }

    /// The working tree, with the untracked files that `pathspecs` match.
    async fn working_tree(
        &self,
        base: &Commit,
        pathspecs: &[OsString],
    ) -> Result<(String, WorkingFiles), Error> {
        let unwatched = self.add_tracked(pathspecs).await?;
        let mut files = self.add_untracked(base, pathspecs).await?;
        let tree = self.write_tree().await?;
        files.repositories.extend(self.edited(&unwatched.submodules).await?);
        files.repositories.sort();
        self.update_index(&["--no-skip-worktree"], &unwatched.skipped).await?;
        files.skipped = self.edited(&unwatched.skipped).await?;
        Ok((tree, files))
    }

    /// Brings the private index up to date with the tracked files on disk.
    async fn add_tracked(&self, pathspecs: &[OsString]) -> Result<Unwatched, Error> {
        self.copy_index()?;
        let listed = self.list_files(&["-v", "--stage"], pathspecs).await?;
        let (mut unwatched, mut assumed_unchanged) = (Unwatched::default(), Vec::new());
        // Each entry is `tag mode id stage`, a tab and the path.
        for entry in fields(&listed) {
            let Some(tab) = entry.iter().position(|&byte| byte == b'\t') else { continue };
            let (tag, path) = (entry[0], || lossy(&entry[tab + 1..]));
            if tag.eq_ignore_ascii_case(&b'S') {
                // A sparse checkout marks the files that it lacks in the same way.
                let is_on_disk = |path: &String| self.repository.root.join(path).is_file();
                unwatched.skipped.extend(Some(path()).filter(is_on_disk));
            } else if entry[2..].starts_with(SUBMODULE_MODE) {
                unwatched.submodules.push(path());
            }
            if tag.is_ascii_lowercase() && str::from_utf8(entry).is_ok() {
                assumed_unchanged.push(path());
            }
        }
        self.update_index(&["--no-assume-unchanged"], &assumed_unchanged).await?;
        self.git("add").args(["--update"]).bytes().await?;
        Ok(unwatched)
    }

    async fn add_untracked(
        &self,
        base: &Commit,
        pathspecs: &[OsString],
    ) -> Result<WorkingFiles, Error> {
        // New files may be renames of the deleted ones, which take no room in a diff.
        let most_text = Limit::CHANGE.bytes() as u64 + self.deleted_bytes(base).await?;
        let untracked = self.untracked(pathspecs).await?;
        let (mut files, mut added, mut blobs) = (WorkingFiles::default(), Vec::new(), Vec::new());
        let mut text_bytes = 0;
        for name in fields(&untracked) {
            if let Some(repository) = name.strip_suffix(b"/") {
                files.repositories.push(lossy(repository));
                continue;
            }
            let path = self.repository.root.join(lossy(name));
            let sniffed = sniff(&path);
            if sniffed.as_ref().is_some_and(|(_, start)| own_output::is_own(&path, start)) {
                files.own_output.push(lossy(name));
                continue;
            }
            files.untracked.push(lossy(name));
            let (size, start) = sniffed.unwrap_or_default();
            if !start.contains(&0) {
                text_bytes += size;
                if text_bytes > most_text {
                    return Err(Error::TooLarge);
                }
            } else if size > Limit::ARTIFACT.bytes() as u64 {
                self.add_stand_in(name, start).await?;
                continue;
            }
            if start.len() as u64 == size && blobs.len() < LARGEST_PACK {
                blobs.extend(format!("blob\ndata {size}\n").bytes().chain(start));
            }
            added.push(name);
        }
        if added.len() >= FEWEST_PACKED {
            self.pack(blobs).await?;
        }
        self.update_index(&["--add", "--remove", "--replace"], &added).await?;
        Ok(files)
    }

    /// Stores a `fast-import` stream. Git then writes no object for a file that it finds there.
    async fn pack(&self, blobs: Vec<u8>) -> Result<(), Error> {
        let import = self.git("fast-import").setting("pack.compression=0");
        // glibc would otherwise give zlib's memory back after each blob, which is most of the time.
        let import = import.env("MALLOC_TRIM_THRESHOLD_", "8000000");
        import.args(["--quiet", "--depth=0"]).stdin(blobs).bytes().await.map(drop)
    }

    /// A name with a closing slash is another repository.
    async fn untracked(&self, pathspecs: &[OsString]) -> Result<Vec<u8>, Error> {
        self.list_files(&["--others", "--exclude-standard"], pathspecs).await
    }

    async fn list_files(&self, options: &[&str], pathspecs: &[OsString]) -> Result<Vec<u8>, Error> {
        let list = self.git("ls-files").folder(Path::new(&self.repository.prefix));
        list.args(options).args(["-z", "--full-name", "--"]).args(pathspecs).bytes().await
    }

    async fn update_index(
        &self,
        options: &[&str],
        paths: &[impl AsRef<[u8]>],
    ) -> Result<(), Error> {
        if paths.is_empty() {
            return Ok(());
        }
        let paths: Vec<u8> =
            paths.iter().flat_map(|p| p.as_ref().iter().chain(&[0])).copied().collect();
        let update = self.git("update-index").args(options).args(["-z", "--stdin"]);
        update.stdin(paths).bytes().await.map(drop)
    }

    /// Those of these tracked paths that differ on disk from the private index.
    async fn edited(&self, paths: &[String]) -> Result<Vec<String>, Error> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        self.git("update-index").args(["-q", "--refresh"]).answer().await?;
        let list = self.git("diff-files").args(["-z", "--name-only", "--ignore-submodules=none"]);
        let listed = list.bytes().await?;
        Ok(fields(&listed).map(lossy).filter(|path| paths.binary_search(path).is_ok()).collect())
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
}

/// The size and the start of a regular file.
fn sniff(path: &Path) -> Option<(u64, Vec<u8>)> {
    let size = path.symlink_metadata().ok().filter(fs::Metadata::is_file)?.len();
    let mut start = Vec::with_capacity(SNIFFED_BYTES);
    File::open(path).ok()?.take(SNIFFED_BYTES as u64).read_to_end(&mut start).ok()?;
    Some((size, start))
}
