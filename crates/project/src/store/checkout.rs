//! Names the repository and branch of a run, for `history`.
//!
//! These are only labels, so it reads git's files rather than start git for every command.

use std::fs;
use std::path::{Path, PathBuf};

use record::Checkout;

use crate::dirs::slashed;

/// CI services check out a commit, and name its branch in one of these.
const BRANCH_VARIABLES: [&str; 3] = ["GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_COMMIT_REF_NAME"];

/// The folder that a one-line file names after `prefix`, from the file's own folder.
fn pointed_at(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = fs::read_to_string(file).ok()?;
    file.parent()?.join(text.strip_prefix(prefix)?.trim()).canonicalize().ok()
}

/// None outside a git repository.
pub fn checkout(cwd: &Path) -> Option<Checkout> {
    let cwd = cwd.canonicalize().ok()?;
    let root = cwd.ancestors().find(|folder| folder.join(".git").exists())?;
    let dot_git = root.join(".git");
    let git_dir = pointed_at(&dot_git, "gitdir:").unwrap_or(dot_git);
    let shared = pointed_at(&git_dir.join("commondir"), "");
    let repository = match &shared {
        Some(shared) if shared.ends_with(".git") => shared.parent()?,
        Some(bare) => bare,
        None => root,
    };
    let head = fs::read_to_string(git_dir.join("HEAD")).ok()?;
    // With reftables, HEAD names the placeholder `.invalid`.
    let branch = head.trim().strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid");
    let in_ci = || {
        let mut names = BRANCH_VARIABLES.iter().filter_map(|name| std::env::var(name).ok());
        names.find(|name| !name.is_empty())
    };
    Some(Checkout {
        repository: slashed(repository),
        branch: branch.map(Into::into).or_else(in_ci),
    })
}
