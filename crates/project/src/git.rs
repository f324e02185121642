//! The changes and files of a repository, through the `git` program.

mod binary;
mod change;
mod changed;
mod command;
mod commits;
mod committed;
mod diff;
mod listing;
mod locate;
mod scratch;
mod working;

use std::path::{Component, Path, PathBuf};
use std::{fmt, io};

use backend::PrivateFolder;

pub use change::{Change, Tree};
pub use command::HOOK_VARIABLES;
pub use commits::{Base, LoggedCommit, all_but};
pub use diff::Diff;
pub use listing::Entry;
pub use working::{Difference, WorkingFiles};

use crate::dirs::slashed;
use crate::text::Limit;
pub(crate) use command::Git;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("git is not installed, or not on the PATH; install it, or review a saved diff file")]
    NoGit,
    #[error(
        "{} is not in a git working tree; run this inside one, or review a saved diff file",
        .0.display()
    )]
    NotARepository(PathBuf),
    #[error("there is no commit yet; `git add` the files and use --staged, or commit first")]
    NoCommit,
    #[error("git knows no commit `{}`; {fix}", name.escape_debug())]
    UnknownRef { name: String, fix: String },
    #[error(
        "this clone is shallow, and lacks the history that `{0}` needs; run `git fetch \
         --unshallow`, or in GitHub Actions set `fetch-depth: 0` on actions/checkout"
    )]
    Shallow(String),
    #[error("`{0}` and {1} share no history; name the branch that this one started from")]
    Unrelated(String, String),
    #[error("`{to}` is older than `{from}`, so that range is empty; did you mean `{to}..{from}`?")]
    BackwardRange { from: String, to: String },
    #[error("this repository's default branch is not known; name it with --base, or name a file")]
    NoDefaultBranch,
    #[error("{0}; name a file to review, as in `challenge-plans run plan.md`")]
    NothingNamed(String),
    #[error("some files have merge conflicts; resolve them and `git add` them first")]
    Conflicts,
    #[error("{}: git knows no such file or folder; check the path", .0.display())]
    UnknownPath(PathBuf),
    #[error(
        "the change is larger than the limit of {}; name paths to narrow it (`src/`, or \
         `':!vendor'` to leave one out), choose a nearer base, or put build output in .gitignore",
        Limit::ARTIFACT
    )]
    TooLarge,
    #[error("{0} is too large to compare; leave it out with the paths `:/ ':(top,exclude){0}'`")]
    FileTooLarge(String),
    #[error("`git {command}` failed: {message}")]
    Failed { command: String, message: String },
    #[error("{}: {error}", path.display())]
    Io { path: PathBuf, error: io::Error },
}

impl Error {
    fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::Io { path: path.into(), error }
    }
}

/// A commit's full id.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit(String);

impl fmt::Display for Commit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A working tree, seen from one of its folders. Nothing here changes it, or its index.
#[derive(Debug, Clone)]
pub struct Repository {
    root: PathBuf,
    /// The current folder, under `root`: empty, or ending in a slash.
    prefix: String,
    git_dir: PathBuf,
    index: PathBuf,
    objects: PathBuf,
    shallow: bool,
}

impl Repository {
    /// The top of the working tree. Paths in diffs and lists are relative to it.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The commit that a branch, tag, id or expression such as `HEAD~2` stands for.
    pub async fn commit(&self, name: &str) -> Result<Commit, Error> {
        if let Some(commit) = self.find(name).await? {
            return Ok(commit);
        }
        let remote = format!("origin/{name}");
        let branch = name.strip_prefix("origin/").unwrap_or(name).escape_debug();
        let fix = if self.find("HEAD").await?.is_none() {
            return Err(Error::NoCommit);
        } else if self.find(&remote).await?.is_some() {
            format!("did you mean `{remote}`?")
        } else if self.shallow && name.contains(['~', '^']) {
            return Err(Error::Shallow(name.into()));
        } else if self.shallow {
            format!(
                "this clone is shallow, so run `git fetch --unshallow origin \
                 {branch}:refs/remotes/origin/{branch}` and name `origin/{branch}`, or in GitHub \
                 Actions set `fetch-depth: 0` on actions/checkout"
            )
        } else {
            "`git branch --all` lists the branches, and `git fetch` gets new ones".into()
        };
        Err(Error::UnknownRef { name: name.into(), fix })
    }

    /// The branch that is checked out, unless HEAD is detached.
    pub async fn branch(&self) -> Result<Option<String>, Error> {
        self.git("symbolic-ref").args(["--quiet", "HEAD"]).answer().await
    }

    /// The local branches, named as [`Repository::branch`] names them.
    pub async fn branches(&self) -> Result<Vec<String>, Error> {
        let list = self.git("for-each-ref").args(["--format=%(refname)", "refs/heads"]);
        Ok(list.text().await?.lines().map(String::from).collect())
    }

    /// The same pathspec, but no error if a change lacks it.
    pub fn optional_pathspec(&self, path: &Path) -> PathBuf {
        match self.normalised(&[path.into()]).first() {
            _ if slashed(path).starts_with(':') => path.into(),
            Some(from_root) => format!(":(top){from_root}").into(),
            None => ":/".into(),
        }
    }

    /// One spelling for each set of pathspecs: from the root, in order, and empty for everything.
    pub fn normalised(&self, pathspecs: &[PathBuf]) -> Vec<String> {
        let from_root = |pathspec: &PathBuf| {
            let mut path = PathBuf::new();
            for part in self.root.join(&self.prefix).join(pathspec).components() {
                match part {
                    Component::ParentDir => drop(path.pop()),
                    part => path.push(part),
                }
            }
            match pathspec.to_str() {
                Some(":/") => String::new(),
                Some(magic) if magic.starts_with(":(top)") => magic[":(top)".len()..].into(),
                _ => slashed(path.strip_prefix(&self.root).unwrap_or(&path)),
            }
        };
        let mut paths: Vec<_> = pathspecs.iter().map(from_root).collect();
        paths.sort();
        paths.dedup();
        if paths == [""] { Vec::new() } else { paths }
    }

    /// Where HEAD left `name`: the base of `--base name`.
    pub async fn merge_base(&self, name: &str) -> Result<Commit, Error> {
        let other = self.commit(name).await?;
        let head = self.commit("HEAD").await?;
        match self.common_ancestor(&other, &head).await? {
            Some(fork) => Ok(fork),
            None if self.shallow => Err(Error::Shallow(name.into())),
            None => Err(Error::Unrelated(name.into(), "HEAD".into())),
        }
    }

    /// The tracked files, and the untracked ones that are not ignored, in order.
    pub async fn paths(&self) -> Result<Vec<String>, Error> {
        let list = self.git("ls-files").args(["-z", "--cached", "--others", "--exclude-standard"]);
        let mut paths: Vec<String> = fields(&list.bytes().await?).map(lossy).collect();
        paths.sort_unstable();
        paths.dedup();
        Ok(paths)
    }

    async fn find(&self, name: &str) -> Result<Option<Commit>, Error> {
        if name.starts_with(['-', '^']) {
            return Ok(None);
        }
        let verify =
            self.git("rev-parse").args(["--verify", "--quiet", &format!("{name}^{{commit}}")]);
        Ok(verify.answer().await?.map(Commit))
    }

    pub(crate) fn git(&self, command: &'static str) -> Git {
        let git = Git::new(&self.root, command).env("GIT_DIR", &self.git_dir);
        git.env("GIT_WORK_TREE", &self.root).env("GIT_INDEX_FILE", &self.index)
    }
}

/// The parts of `-z` output.
fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}

fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn private_folder() -> Result<PrivateFolder, Error> {
    let parent = std::env::temp_dir();
    PrivateFolder::new(&parent).map_err(Error::io(&parent))
}
