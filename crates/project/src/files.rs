//! A project's own files, from the working tree or from a commit.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use verdict::Exclusion;
use walkdir::WalkDir;

use crate::dirs::{PROJECT_FOLDER, slashed};
use crate::text::{self, Error, Limit, Problem};

pub(crate) const EVALUATORS_FOLDER: &str = ".adversarial/evaluators";

/// What is read from a commit.
pub(crate) const FOLDERS: [&str; 2] = [PROJECT_FOLDER, EVALUATORS_FOLDER];

/// A repository's notes for coding agents, at its root. The first that it has counts.
pub const GUIDANCE_FILES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];

/// Each file's bytes by its path, or None for a link that leads to no file in the commit.
pub(crate) type Committed = BTreeMap<String, Option<Vec<u8>>>;

/// Reads what is in `.challenge-plans` and `.adversarial/evaluators`. Paths are relative to the
/// project's root, with forward slashes.
#[derive(Debug, Clone)]
pub struct ProjectFiles {
    root: PathBuf,
    committed: Option<Committed>,
}

impl ProjectFiles {
    /// The files as they are on disk. A repository gives those of a commit.
    pub fn working(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), committed: None }
    }

    pub(crate) fn committed(root: PathBuf, files: Committed) -> Self {
        Self { root, committed: Some(files) }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether they are a commit's. Those include the repository's [`GUIDANCE_FILES`].
    pub fn is_committed(&self) -> bool {
        self.committed.is_some()
    }

    /// The text of a file of at most 1 MB, or None if there is no such file.
    pub fn read(&self, path: &str) -> Result<Option<String>, Error> {
        let Some(files) = &self.committed else { return self.read_working(path) };
        let mut ancestors = Path::new(path).ancestors().filter_map(Path::to_str);
        match ancestors.find_map(|path| files.get_key_value(path)) {
            Some((found, Some(bytes))) if found == path => {
                text::read(&bytes[..], path, Limit::DATA).map(Some)
            }
            Some((link, None)) => Err(Error::new(link, Problem::Link)),
            _ => Ok(None),
        }
    }

    /// The files at any depth under `folder`, in order.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let mut paths: Vec<String> = match &self.committed {
            Some(files) => {
                files.keys().filter(|path| Path::new(path).starts_with(folder)).cloned().collect()
            }
            None if self.confined(folder).is_err() => Vec::new(),
            None => (WalkDir::new(self.root.join(folder)).min_depth(1).into_iter().flatten())
                .filter(|entry| !entry.file_type().is_dir())
                .filter_map(|entry| entry.path().strip_prefix(&self.root).ok().map(slashed))
                .collect(),
        };
        paths.sort_unstable();
        paths
    }

    fn read_working(&self, path: &str) -> Result<Option<String>, Error> {
        match self.confined(path) {
            Ok(file) => text::read(text::open(&file, path)?, path, Limit::DATA).map(Some),
            Err(Error { problem: Problem::Missing, .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// These files reach models, so a repository must not link one to the user's private files.
    fn confined(&self, path: &str) -> Result<PathBuf, Error> {
        let real = |of: &Path| of.canonicalize().map_err(|error| Error::io(path, error));
        let (root, file) = (real(&self.root)?, real(&self.root.join(path))?);
        let harmless = |inside: &Path| {
            inside == Path::new(path)
                || !inside.iter().any(|part| part == ".git")
                    && Exclusion::of_path(&slashed(inside)) != Some(Exclusion::Secret)
        };
        if file.strip_prefix(root).is_ok_and(harmless) {
            Ok(file)
        } else {
            Err(Error::new(path, Problem::Link))
        }
    }
}
