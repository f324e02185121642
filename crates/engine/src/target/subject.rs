//! What tells one artifact from another in history, whatever its text becomes.

use std::path::{Path, PathBuf};

use record::Key;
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
    /// Several commits as one change, which may grow.
    RangeFrom {
        root: String,
        start: String,
        paths: Vec<String>,
    },
}

/// How the subject of an earlier review stands to the present one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kinship {
    None,
    /// Only its type, earlier documents or steps can differ.
    Same,
    /// Its file or branch no longer exists, so the present one may be its new name.
    Gone,
    /// It may be the same work, named by other paths or seen from a detached HEAD.
    Overlapping,
    /// It starts from another commit, as after a rebase.
    OtherParent,
    OtherBranch,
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

    pub fn key(&self) -> Key {
        Key::of(self)
    }

    /// `branches` are those that the repository has now.
    pub(super) fn kinship(&self, earlier: &Self, branches: &[String]) -> Kinship {
        use Subject::{Branch, ChildOf, Files, RangeFrom};
        match (self, earlier) {
            _ if self == earlier => Kinship::Same,
            (Files(now), Files(before)) => {
                let holds = |outer: &[String], inner: &[String]| {
                    inner.iter().any(|path| outer.iter().any(|o| Path::new(path).starts_with(o)))
                };
                let is_gone = |path: &String| !Path::new(path).exists() && !path.ends_with("/-");
                if before.iter().any(is_gone) {
                    Kinship::Gone
                } else if holds(now, before) || holds(before, now) {
                    Kinship::Overlapping
                } else {
                    Kinship::None
                }
            }
            (Branch { branch: now, .. }, Branch { branch: before, .. }) => match (now, before) {
                (_, Some(before)) if !branches.contains(before) => Kinship::Gone,
                (Some(now), Some(before)) if now != before => Kinship::OtherBranch,
                _ => Kinship::Overlapping,
            },
            (ChildOf { parent: now, .. }, ChildOf { parent: before, .. }) if now == before => {
                Kinship::Overlapping
            }
            (ChildOf { .. }, ChildOf { .. }) | (RangeFrom { .. }, RangeFrom { .. }) => {
                Kinship::OtherParent
            }
            _ => Kinship::None,
        }
    }

    /// What format 1 called it, as `Debug` wrote that. A change's depends on how it was named.
    pub(super) fn in_format_1(&self) -> Option<String> {
        match self {
            Self::Files(paths) => Some(paths.join("\n")),
            Self::Text { name } => Some(name.clone()),
            Self::TextInFolder { folder, name } => Some(format!("{:?}", (Path::new(folder), name))),
            Self::AgentPlan { session, agent, file } => {
                Some(format!("{:?}", (session, agent, file.as_ref().map(Path::new))))
            }
            Self::Branch { .. } | Self::ChildOf { .. } | Self::RangeFrom { .. } => None,
        }
    }
}
