//! What is reviewed: its text, its identity in history, the commit that judges it, and its tree.
//!
//! | Target | Tree | Settings, reviewers, rules and dismissals | History follows |
//! |---|---|---|---|
//! | Documents | The working tree | The working tree | The files |
//! | [`GitRevision::Base`] | The working tree | That ref | The branch |
//! | [`GitRevision::Staged`] | The index | `HEAD` | `HEAD` as parent |
//! | [`GitRevision::Commit`] | That commit | Its parent | The parent |
//! | A range `A..B` | `B` | `A` | Where `B` left `A` |

pub(crate) mod background;
mod change;
mod index;
mod request;
mod subject;
mod versions;

use std::io::Read;
use std::path::{Path, PathBuf};

use project::dirs::slashed;
use project::git::Tree;
use record::Check;
use verdict::{Artifact, CheckStatus, Document, Exclusion, FileChange, Withheld};

pub use change::GitRevision;
pub(crate) use change::ResolvedChange;
pub(crate) use index::{SubjectIndex, approved_text, latest_open_reviews};
pub use request::{Instructions, Request};
pub use subject::Subject;

use crate::inputs::read_documents;
use crate::{Error, Options, Session};
use change::ChangeDetails;

/// One artifact, with all that follows from where it came from.
#[derive(Debug, Clone)]
pub struct Target {
    /// What to call the artifact.
    pub name: String,
    /// Empty for a change in which nothing changed.
    pub documents: Vec<Document>,
    /// Changed files to withhold, for a reason that their diff does not show.
    pub withheld: Vec<Withheld>,
    /// Files that belong with the documents, and are not among them.
    pub left_out: Vec<Withheld>,
    pub tree: Tree,
    /// The earlier documents that the change edits, as they were before it.
    pub against_at_base: Vec<Document>,
    pub(crate) subject: Subject,
    /// Only for a change from git.
    pub(crate) change: Option<ChangeDetails>,
}

impl Target {
    fn of_documents(name: String, subject: Subject, documents: Vec<Document>) -> Self {
        Self {
            name,
            documents,
            withheld: Vec::new(),
            left_out: Vec::new(),
            tree: Tree::WORKING,
            against_at_base: Vec::new(),
            subject,
            change: None,
        }
    }

    /// A text that has no file. Texts with one name are taken as versions of each other.
    pub fn text(name: &str, text: impl Into<String>) -> Self {
        Self::text_of(Subject::Text { name: name.into() }, name, text)
    }

    /// A text that has no file. Texts with one subject are taken as versions of each other.
    pub fn text_of(subject: Subject, name: &str, text: impl Into<String>) -> Self {
        Self::of_documents(name.into(), subject, vec![Document::new(name, text)])
    }

    /// Files, folders of Markdown files and `-`, which together are one artifact.
    pub fn read(inputs: &[PathBuf], cwd: &Path, stdin: impl Read) -> Result<Self, Error> {
        let (documents, mut left_out) = read_documents(inputs, cwd, stdin)?;
        // What a link leads to is part of the folder, so no review is complete without it.
        for link in left_out.iter_mut().filter(|file| file.reason == Exclusion::Link) {
            link.reason = Exclusion::NotShown;
        }
        let name = match (inputs, &documents[..]) {
            (_, [only]) => only.path.clone(),
            ([folder], _) => slashed(folder),
            (_, [first, rest @ ..]) => format!("{} and {} more", first.path, rest.len()),
            (_, []) => String::new(),
        };
        Ok(Self { left_out, ..Self::of_documents(name, Subject::of_files(inputs, cwd), documents) })
    }

    /// Whether it is a change that was taken from git.
    pub fn is_change(&self) -> bool {
        self.change.is_some()
    }

    /// Whether it is a change in which nothing changed.
    pub fn is_empty(&self) -> bool {
        self.documents.is_empty() && self.left_out.is_empty() && self.repositories().is_empty()
    }

    fn repositories(&self) -> &[String] {
        self.change.as_ref().map_or(&[], |change| &change.repositories)
    }

    /// Whether it is a change, and git has no earlier version of the earlier document at this path.
    pub(crate) fn lacks_earlier(&self, plan: &str) -> bool {
        self.change.as_ref().is_some_and(|change| change.new_plans.iter().any(|path| path == plan))
    }

    /// The messages of a change's commits.
    pub(crate) fn messages(&self) -> Option<Document> {
        self.change.as_ref()?.messages.clone()
    }

    /// Lists the repositories that have work of their own among a change's files.
    pub(crate) fn list_repositories(&self, artifact: &mut Artifact) {
        for path in self.repositories() {
            if artifact.files.iter().all(|file| file.path != *path) {
                let exclusion = Some(Exclusion::Submodule);
                artifact.files.push(FileChange {
                    path: path.clone(),
                    added: None,
                    deleted: None,
                    exclusion,
                });
            }
        }
    }

    /// What these results of the working tree say about this target.
    pub(crate) fn as_evidence(&self, mut checks: Vec<Check>) -> Vec<Check> {
        if self.change.as_ref().is_some_and(|change| change.checks_miss_it) {
            for check in checks.iter_mut().filter(|check| check.status == CheckStatus::Passed) {
                check.status = CheckStatus::OtherTree;
                check.output_tail.clear();
            }
        }
        checks
    }

    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    /// What format 1 called its subject.
    fn format_1_subject(&self) -> Option<String> {
        match &self.change {
            Some(change) => change.format_1_subject.clone(),
            None => self.subject.in_format_1(),
        }
    }
}

/// What the user named.
#[derive(Debug, Clone)]
pub enum Selection {
    Documents(Box<Target>),
    /// `paths` are git's pathspecs, and narrow the change.
    Change {
        revision: GitRevision,
        paths: Vec<PathBuf>,
    },
}

impl From<Target> for Selection {
    fn from(target: Target) -> Self {
        Self::Documents(Box::new(target))
    }
}

impl Selection {
    /// Gives the request for this selection, and the session that may judge it. `open` is
    /// [`Session::open`] or [`Session::hosted`]. For a change, it gets the project's files as the
    /// trusted base has them, so that the change cannot choose its own judges.
    pub async fn resolve(
        self,
        instructions: Instructions,
        options: Options,
        open: impl AsyncFnOnce(Options) -> Result<Session, Error>,
    ) -> Result<(Session, Request), Error> {
        match self {
            Self::Documents(target) => {
                Ok((open(options).await?, Request { target: *target, instructions }))
            }
            Self::Change { revision, paths } => {
                let instructions = instructions.for_change()?;
                let change = ResolvedChange::new(&options, &revision, paths).await?;
                let session = open(change.trusting_base(options).await?).await?;
                let target = change.read(&session, &instructions).await?;
                Ok((session, Request { target, instructions }))
            }
        }
    }
}
