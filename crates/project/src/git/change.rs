//! Which two trees a change compares.

use super::{Commit, Error, Repository};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    /// From this commit to the working tree, untracked files included.
    Since(Commit),
    Staged,
    /// What one commit did. For a merge, that is all it brought into its first parent.
    Commit(Commit),
    /// From a commit to one of its descendants.
    Range {
        from: Commit,
        to: Commit,
    },
}

/// The state of the repository's files that is under review, and that models may read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Tree {
    /// The tracked files as they are on disk, and the untracked ones that are part of the change.
    Working {
        /// From the repository's root, in order. Empty for documents.
        untracked: Vec<String>,
    },
    Index,
    Commit(Commit),
}

impl Tree {
    /// The tracked files as they are on disk.
    pub const WORKING: Self = Self::Working { untracked: Vec::new() };
}

impl Change {
    /// The tree that the change leads to.
    pub fn tree(&self, untracked: Vec<String>) -> Tree {
        match self {
            Self::Since(_) => Tree::Working { untracked },
            Self::Staged => Tree::Index,
            Self::Commit(to) | Self::Range { to, .. } => Tree::Commit(to.clone()),
        }
    }
}

impl Repository {
    /// The commit that a change starts from. A repository's first change has none.
    pub async fn start_of(&self, change: &Change) -> Result<Option<Commit>, Error> {
        match change {
            Change::Since(from) | Change::Range { from, .. } => Ok(Some(from.clone())),
            Change::Staged => self.find("HEAD").await,
            Change::Commit(commit) => self.parent(commit).await,
        }
    }

    /// From the commit's own text, since git shows the oldest of a shallow clone as having none.
    async fn parent(&self, commit: &Commit) -> Result<Option<Commit>, Error> {
        let text = self.git("cat-file").args(["commit", &commit.0]).text().await?;
        let Some(id) = text.lines().nth(1).and_then(|line| line.strip_prefix("parent ")) else {
            return Ok(None);
        };
        self.find(id).await?.map(Some).ok_or_else(|| Error::Shallow(format!("{commit:.12}")))
    }
}
