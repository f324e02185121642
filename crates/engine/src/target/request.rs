//! What to review, and how.

use std::io::Read;
use std::path::{Path, PathBuf};

use verdict::steps::Selector;
use verdict::{ArtifactType, Document, Withheld};

use super::Target;
use crate::Error;
use crate::inputs::{has_folder, read_documents, read_files, refuse_secret_changes};

/// One review. The profile, language and limits come from the session's settings.
#[derive(Debug, Clone)]
pub struct Request {
    pub target: Target,
    pub instructions: Instructions,
}

/// How to review, whatever the target is.
#[derive(Debug, Clone, Default)]
pub struct Instructions {
    /// Detected if left out.
    pub kind: Option<ArtifactType>,
    pub focus: Option<String>,
    /// Reviewers to seat beside those of the type and of the settings.
    pub personas: Vec<String>,
    /// Background that reviewers may quote, but do not review.
    pub context: Vec<Document>,
    /// The context came from a folder, so `exclude` holds even for a single file.
    pub has_context_folder: bool,
    /// What else is in the folders of the context and of the earlier documents.
    pub left_out: Vec<Withheld>,
    /// The earlier documents that the artifact must answer.
    pub against: Vec<Document>,
    /// The real paths of the folders that they came from.
    pub against_folders: Vec<PathBuf>,
    /// Which of their steps. Empty means all.
    pub steps: Vec<Selector>,
    /// Shell commands that must pass.
    pub checks: Vec<String>,
    /// Reproduce serious findings with tests, which the setting `prove.command` runs.
    pub prove: bool,
    /// The verdict will gate something, so too few ready families is an error.
    pub gated: bool,
    /// Under a gate, let the dismissals that the change itself adds count.
    pub accept_dismissals: bool,
}

impl Instructions {
    /// Takes these files and folders as the context.
    pub fn read_context(&mut self, inputs: &[PathBuf], cwd: &Path) -> Result<(), Error> {
        let (documents, left_out) = read_files(inputs, cwd)?;
        self.context = documents;
        self.has_context_folder = has_folder(inputs, cwd);
        self.left_out.extend(left_out);
        Ok(())
    }

    /// Takes these files, folders and `-` as the earlier documents.
    pub fn read_against(
        &mut self,
        inputs: &[PathBuf],
        cwd: &Path,
        stdin: impl Read,
    ) -> Result<(), Error> {
        let (documents, left_out) = read_documents(inputs, cwd, stdin)?;
        refuse_secret_changes(&documents)?;
        let real = inputs.iter().filter_map(|input| cwd.join(input).canonicalize().ok());
        self.against = documents;
        self.against_folders = real.filter(|path| path.is_dir()).collect();
        self.left_out.extend(left_out);
        Ok(())
    }

    /// These instructions for a change from git, which is always a diff.
    pub(crate) fn for_change(self) -> Result<Self, Error> {
        if self.kind.is_some_and(|kind| kind != ArtifactType::Diff) {
            return Err(Error::input(
                "a change from git is a diff; leave out --type, or name the document's file instead",
            ));
        }
        Ok(Self { kind: Some(ArtifactType::Diff), ..self })
    }
}

impl From<Target> for Request {
    fn from(target: Target) -> Self {
        Self { target, instructions: Instructions::default() }
    }
}

impl Request {
    /// For a text that has no file. Texts with one name are taken as versions of each other.
    pub fn text(name: &str, text: impl Into<String>) -> Self {
        Target::text(name, text).into()
    }

    /// For files, folders of Markdown files and `-`, which together are one artifact.
    pub fn read(inputs: &[PathBuf], cwd: &Path, stdin: impl Read) -> Result<Self, Error> {
        Target::read(inputs, cwd, stdin).map(Self::from)
    }

    /// Whether it is for an empty change, with no plan that needed one.
    pub fn has_nothing_to_review(&self) -> bool {
        self.target.is_empty() && self.instructions.against.is_empty()
    }
}
