//! Where the user's and the project's files are.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use etcetera::base_strategy::Xdg;

/// The folder of a project's own files, under its root.
pub const PROJECT_FOLDER: &str = ".challenge-plans";

#[derive(Debug, thiserror::Error)]
#[error("cannot find your home folder; set HOME")]
pub struct NoHome;

/// Our folders in the user's XDG folders, on every system. They need not exist.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UserDirs {
    /// Settings and reviewers.
    pub config: PathBuf,
    /// Stored runs.
    pub data: PathBuf,
}

impl UserDirs {
    pub fn find() -> Result<Self, NoHome> {
        let xdg = Xdg::new().map_err(|_| NoHome)?;
        let ours = |base: PathBuf| base.join("challenge-plans");
        Ok(Self { config: ours(xdg.config_dir()), data: ours(xdg.data_dir()) })
    }
}

/// The nearest folder at or above `cwd` that has `.git` or `.challenge-plans`, else `cwd`.
pub fn project_root(cwd: &Path) -> PathBuf {
    // In a linked worktree or a submodule, `.git` is a file.
    let is_root = |dir: &&Path| dir.join(".git").exists() || dir.join(PROJECT_FOLDER).is_dir();
    cwd.ancestors().find(is_root).unwrap_or(cwd).to_owned()
}

/// A path as we show and store it: with forward slashes, and without `./`.
pub fn slashed(path: &Path) -> String {
    let path: PathBuf = path.strip_prefix(".").unwrap_or(path).components().collect();
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The place of a review that is made in this folder.
pub fn place(folder: &Path) -> record::Place {
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
    let root = folder.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&folder);
    record::Place { root: root.to_string_lossy().into(), folder: folder.to_string_lossy().into() }
}
