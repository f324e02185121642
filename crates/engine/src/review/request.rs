//! What to review, and where it comes from: files, a text, or git.

use std::io::Read;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use project::dirs::slashed;
use project::documents;
use project::git::{self, Change, Repository};
use verdict::{ArtifactType, Document, Exclusion};

use crate::{Error, Session};

/// What to review. The profile, language and limits come from the session's settings.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// What to call the artifact.
    pub name: String,
    /// Tells one artifact from another in history, whatever its text becomes.
    pub subject: String,
    pub documents: Vec<Document>,
    /// Detected if left out.
    pub kind: Option<ArtifactType>,
    /// Changed files that the repository marks as generated.
    pub generated: Vec<String>,
    pub focus: Option<String>,
    /// Reviewers to seat beside those of the type and of the settings.
    pub personas: Vec<String>,
    /// Background that reviewers may quote, but do not review.
    pub context: Vec<Document>,
    /// The earlier document that the artifact must answer.
    pub against: Option<Document>,
    /// Which of its steps, counted from 1. Empty means all.
    pub steps: Vec<RangeInclusive<usize>>,
    /// Shell commands that must pass.
    pub checks: Vec<String>,
    /// The verdict will gate something, so too few ready families is an error.
    pub gated: bool,
    /// Under a gate, let the dismissals that the change itself adds count.
    pub accept_dismissals: bool,
}

/// A change in git.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum GitRevision {
    /// All since the merge base with this ref, uncommitted and untracked work included. Open the
    /// session with [`crate::Options::settings_from`] set to the same ref.
    Base(String),
    Staged,
    Commit(String),
}

fn read_documents(
    inputs: &[PathBuf],
    cwd: &Path,
    stdin: impl Read,
) -> Result<Vec<Document>, Error> {
    let documents = documents::read(inputs, cwd, stdin).map_err(Error::input)?;
    Ok(documents.into_iter().map(|document| Document::new(document.path, document.text)).collect())
}

/// Reads files that go beside the artifact: context, or an earlier document.
pub fn read_beside(inputs: &[PathBuf], cwd: &Path) -> Result<Vec<Document>, Error> {
    if inputs.iter().any(|input| input == Path::new("-")) {
        return Err(Error::input(
            "only the artifact can come from stdin; save the other text to a file",
        ));
    }
    read_background(inputs, cwd, std::io::empty())
}

/// Reads texts that are sent whole. Nothing is left out of them as it is from a diff under
/// review, so one that holds a secret file is refused.
pub fn read_background(
    inputs: &[PathBuf],
    cwd: &Path,
    stdin: impl Read,
) -> Result<Vec<Document>, Error> {
    let documents = read_documents(inputs, cwd, stdin)?;
    for document in documents.iter().filter(|document| document.is_diff()) {
        let files = verdict::diff::parse(&document.text).map(|diff| diff.files).unwrap_or_default();
        if let Some(secret) = files.iter().find(|file| file.exclusion == Some(Exclusion::Secret)) {
            let (diff, path) = (&document.path, &secret.source.path);
            return Err(Error::input(format!(
                "{diff}: this diff changes {path}, which may hold secrets and is never sent; leave that file out"
            )));
        }
    }
    Ok(documents)
}

impl Request {
    /// For a text that has no file. Texts with one name are taken as versions of each other.
    pub fn text(name: &str, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            subject: name.into(),
            documents: vec![Document::new(name, text)],
            ..Self::default()
        }
    }

    /// For files, folders of Markdown files and `-`, which together are one artifact.
    pub fn read(inputs: &[PathBuf], cwd: &Path, stdin: impl Read) -> Result<Self, Error> {
        let documents = read_documents(inputs, cwd, stdin)?;
        let name = match (inputs, &documents[..]) {
            (_, [only]) => only.path.clone(),
            ([folder], _) => slashed(folder),
            (_, [first, rest @ ..]) => format!("{} and {} more", first.path, rest.len()),
            (_, []) => String::new(),
        };
        // By what was named, so that a folder stays one subject as files come and go in it.
        let real =
            |input: &PathBuf| cwd.join(input).canonicalize().unwrap_or_else(|_| cwd.join(input));
        let mut subject: Vec<_> =
            inputs.iter().map(|input| real(input).display().to_string()).collect();
        subject.sort();
        Ok(Self { name, subject: subject.join("\n"), documents, ..Self::default() })
    }

    /// Makes a change in git the artifact, narrowed to `paths` if there are any. Set `against`
    /// first. Returns false if there is nothing to review: no change, and no plan that needs one.
    pub async fn take_change(
        &mut self,
        session: &Session,
        revision: &GitRevision,
        paths: &[PathBuf],
    ) -> Result<bool, Error> {
        if self.kind.is_some_and(|kind| kind != ArtifactType::Diff) {
            return Err(Error::input(
                "a change from git is a diff; leave out --type, or name the document's file instead",
            ));
        }
        self.kind = Some(ArtifactType::Diff);
        self.read_change(session, revision, paths).await.map_err(Error::input)?;
        Ok(!self.documents.is_empty() || self.against.is_some())
    }

    async fn read_change(
        &mut self,
        session: &Session,
        revision: &GitRevision,
        paths: &[PathBuf],
    ) -> Result<(), git::Error> {
        let repository = Repository::open(&session.cwd).await?;
        let (change, name, mode) = match revision {
            GitRevision::Base(base) => (
                Change::Since(repository.merge_base(base).await?),
                format!("changes since {base}"),
                "base",
            ),
            GitRevision::Staged => (Change::Staged, "staged changes".into(), "staged"),
            GitRevision::Commit(id) => {
                (Change::Commit(repository.commit(id).await?), format!("changes in {id}"), "commit")
            }
        };
        let in_repository = |path: PathBuf| {
            Some(slashed(path.canonicalize().ok()?.strip_prefix(repository.root()).ok()?))
        };
        let mut pathspecs = paths.to_vec();
        // A plan is often written in the same branch, and is no part of the work that it asks for.
        if let Some(plan) =
            self.against.as_ref().and_then(|plan| in_repository(session.cwd.join(&plan.path)))
            && !repository
                .diff(&change, &[format!(":(top,literal){plan}").into()])
                .await?
                .text
                .is_empty()
        {
            session.notice(format!(
                "{plan} changed too. It is what the rest is held to, and is not itself reviewed."
            ));
            pathspecs.extend(paths.is_empty().then(|| ":/".into()));
            pathspecs.push(format!(":(top,literal,exclude){plan}").into());
        }
        let diff = repository.diff(&change, &pathspecs).await?;
        self.generated = diff.generated.into_iter().collect();
        // Its entries are listed instead, and would only tell reviewers what to overlook.
        self.generated.extend(in_repository(session.files.root().join(crate::dismiss::FILE)));
        self.documents =
            (!diff.text.is_empty()).then(|| Document::new(&name, diff.text)).into_iter().collect();
        self.subject =
            format!("{:?}", (repository.root(), repository.branch().await?, mode, paths));
        self.name = name;
        Ok(())
    }
}
