//! What tells one artifact from another in history, whatever its text becomes.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Its serialised form is hashed into stored keys, so renaming any part of it needs a migration.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// The real paths of what was named, in order, so that a folder stays one subject as files
    /// come and go in it.
    Files(Vec<String>),
    Text {
        name: String,
    },
    /// A text that an agent sent from this folder.
    TextInFolder {
        folder: String,
        name: String,
    },
    /// The plan of one agent in one of its host's sessions.
    AgentPlan {
        session: String,
        agent: Option<String>,
        file: Option<String>,
    },
    /// All the work of a branch, or of a detached HEAD.
    Branch {
        root: String,
        branch: Option<String>,
        paths: Vec<String>,
    },
    /// A commit or the staged changes, which have one subject with their amended versions.
    ChildOf {
        root: String,
        parent: Option<String>,
        paths: Vec<String>,
    },
}

impl Subject {
    pub(super) fn of_files(inputs: &[PathBuf], cwd: &Path) -> Self {
        let real = |input: &PathBuf| {
            let path = cwd.join(input);
            path.canonicalize().unwrap_or(path).display().to_string()
        };
        let mut paths: Vec<_> = inputs.iter().map(real).collect();
        paths.sort();
        Self::Files(paths)
    }

    /// Its serialised form, to hash into a key.
    pub fn key(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}
