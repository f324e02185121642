//! A change from git as a target.

use std::path::{Path, PathBuf};

use project::admission::Admission;
use project::dirs::slashed;
use project::git::{self, Change, Commit, Repository, Tree};
use project::text;
use verdict::{Document, Exclusion, Withheld};

use super::{Subject, Target};
use crate::review::Instructions;
use crate::{Error, Options, Session};

/// A change in git, as the user names it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum GitRevision {
    /// All since the merge base with this ref, uncommitted and untracked work included.
    Base(String),
    Staged,
    Commit(String),
}

/// What only a change from git has.
#[derive(Debug, Clone)]
pub(crate) struct ChangeDetails {
    /// The file of dismissals in the tree under review, unless that is the working tree.
    pub dismissals: Option<String>,
    /// The repository's local branches, by their full names.
    pub branches: Vec<String>,
    /// What format 1 called this change's subject, if it could review such a change.
    pub format_1_subject: Option<String>,
}

/// A change whose names have been resolved to commits. Its diff has not been read.
pub(super) struct ResolvedChange {
    repository: Repository,
    change: Change,
    name: String,
    /// A repository's first change has none.
    start: Option<Commit>,
    /// The commit whose settings, reviewers, rules and dismissals hold.
    trusted_base: Option<Commit>,
    paths: Vec<PathBuf>,
}

impl ResolvedChange {
    pub async fn new(
        options: &Options,
        revision: &GitRevision,
        paths: Vec<PathBuf>,
    ) -> Result<Self, Error> {
        let cwd = std::path::absolute(options.cwd.as_deref().unwrap_or(Path::new(".")))
            .map_err(|error| Error::input(format!("the current folder cannot be read: {error}")))?;
        Self::find(&cwd, revision, paths).await.map_err(Error::input)
    }

    async fn find(
        cwd: &Path,
        revision: &GitRevision,
        paths: Vec<PathBuf>,
    ) -> Result<Self, git::Error> {
        let repository = Repository::open(cwd).await?;
        let (change, name, named_base) = match revision {
            GitRevision::Base(base) => (
                Change::Since(repository.merge_base(base).await?),
                format!("changes since {base}"),
                Some(repository.commit(base).await?),
            ),
            GitRevision::Staged => (Change::Staged, "staged changes".into(), None),
            GitRevision::Commit(id) => {
                (Change::Commit(repository.commit(id).await?), format!("changes in {id}"), None)
            }
        };
        let start = repository.start_of(&change).await?;
        let trusted_base = named_base.or(start.clone());
        Ok(Self { repository, change, name, start, trusted_base, paths })
    }

    /// These options, with the project's files as the trusted base has them.
    pub async fn trusting_base(&self, options: Options) -> Result<Options, Error> {
        let files = match &self.trusted_base {
            _ if options.settings_from.is_some() => return Ok(options),
            Some(commit) => self.repository.project_files(commit).await.map_err(Error::input)?,
            None => self.repository.no_project_files(),
        };
        Ok(Options { project_files: Some(files), ..options })
    }

    pub async fn read(
        &self,
        session: &Session,
        instructions: &Instructions,
    ) -> Result<Target, Error> {
        self.read_target(session, &session.admission()?, instructions).await.map_err(Error::input)
    }

    async fn read_target(
        &self,
        session: &Session,
        admission: &Admission,
        instructions: &Instructions,
    ) -> Result<Target, git::Error> {
        let mut pathspecs = self.paths.clone();
        let mut against_at_base = Vec::new();
        // A plan is often written in the same branch, and is no part of the work that it asks for.
        for plan in instructions.against.iter() {
            let Some(path) = self.in_repository(&session.cwd.join(&plan.path)) else { continue };
            let alone = [format!(":(top,literal){path}").into()];
            if self.repository.diff(&self.change, &alone).await?.text.is_empty() {
                continue;
            }
            session.notice(format!(
                "{path} changed too. It is what the rest is held to, and is not itself reviewed."
            ));
            if let Some(start) = &self.start {
                let before = self.read_text(&Tree::Commit(start.clone()), &path).await?;
                against_at_base.extend(before.map(|text| Document::new(&plan.path, text)));
            }
            pathspecs.extend(pathspecs.is_empty().then(|| ":/".into()));
            pathspecs.push(format!(":(top,literal,exclude){path}").into());
        }
        let diff = self.repository.diff_under(admission, &self.change, &pathspecs).await?;
        let tree = self.change.tree(diff.untracked);
        let mut withheld = diff.withheld;
        let mut dismissals = None;
        let project = self.in_repository(session.files.root()).unwrap_or_default();
        let file = slashed(&Path::new(&project).join(crate::dismiss::FILE));
        if !matches!(tree, Tree::Working { .. }) {
            dismissals = self.read_text(&tree, &file).await?;
        }
        // Its entries are listed instead, and would only tell reviewers what to overlook.
        withheld.push(Withheld { path: file, reason: Exclusion::OwnFile });
        let branch = self.repository.branch().await?;
        let document = (!diff.text.is_empty()).then(|| Document::new(&self.name, diff.text));
        Ok(Target {
            name: self.name.clone(),
            documents: document.into_iter().collect(),
            withheld,
            left_out: diff.left_out,
            tree,
            against_at_base,
            change: Some(ChangeDetails {
                dismissals,
                format_1_subject: self.format_1_subject(&branch),
                branches: self.repository.branches().await?,
            }),
            subject: self.subject(branch),
        })
    }

    async fn read_text(&self, tree: &Tree, path: &str) -> Result<Option<String>, git::Error> {
        Ok(self.repository.read_file(tree, path).await?.map(|bytes| text::decode_lossy(&bytes)))
    }

    fn in_repository(&self, path: &Path) -> Option<String> {
        Some(slashed(path.canonicalize().ok()?.strip_prefix(self.repository.root()).ok()?))
    }

    fn subject(&self, branch: Option<String>) -> Subject {
        let root = self.repository.root().display().to_string();
        let paths = self.repository.normalised(&self.paths);
        match self.change {
            Change::Since(_) => Subject::Branch { root, branch, paths },
            _ => {
                Subject::ChildOf { root, parent: self.start.as_ref().map(Commit::to_string), paths }
            }
        }
    }

    fn format_1_subject(&self, branch: &Option<String>) -> Option<String> {
        let mode = match self.change {
            Change::Since(_) => "base",
            Change::Staged => "staged",
            Change::Commit(_) => "commit",
            Change::Range { .. } => return None,
        };
        Some(format!("{:?}", (self.repository.root(), branch, mode, &self.paths)))
    }
}
