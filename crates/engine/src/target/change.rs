//! A change from git as a target.

use std::path::{Path, PathBuf};

use project::admission::Admission;
use project::dirs::slashed;
use project::git::{self, Change, Commit, Difference, Repository, Tree};
use project::text;
use record::words::count;
use verdict::{Document, Exclusion, Withheld};

use super::{Instructions, Subject, Target, background};
use crate::words::some_of;
use crate::{Error, Options, Session};

/// A change in git, as the user names it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum GitRevision {
    /// All since the merge base with this ref, uncommitted and untracked work included.
    Base(String),
    /// As `Base`, with the repository's default branch.
    DefaultBranch,
    Staged,
    /// One commit, or a range `A..B`.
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
    /// The messages of its commits.
    pub messages: Option<Document>,
    /// Nested repositories, and submodules with uncommitted work.
    pub repositories: Vec<String>,
    /// The earlier documents of which git has no earlier version, as the user named them.
    pub new_plans: Vec<String>,
    /// Checks run on other files than the commit or the index has.
    pub checks_miss_it: bool,
    /// The commit that it starts from.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub start: Option<Commit>,
}

/// How a change stands to the documents that it is held to.
#[derive(Default)]
struct Plans {
    /// The change's, less those of the documents that it edits.
    pathspecs: Vec<PathBuf>,
    /// Those documents as they were before.
    before: Vec<Document>,
    /// Those that git has no earlier version of.
    new: Vec<String>,
}

/// A change whose names have been resolved to commits. Its diff has not been read.
#[derive(Clone)]
pub(crate) struct ResolvedChange {
    repository: Repository,
    change: Change,
    name: String,
    /// A repository's first change has none.
    start: Option<Commit>,
    /// The commit whose settings, reviewers, rules and dismissals hold.
    trusted_base: Option<Commit>,
    paths: Vec<PathBuf>,
    /// How the names were understood, where that is not obvious.
    remarks: Vec<String>,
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
        let repository = match (Repository::open(cwd).await, revision) {
            (Err(git::Error::NotARepository(_)), GitRevision::DefaultBranch) => {
                return Err(git::Error::NothingNamed("this folder is in no git repository".into()));
            }
            (repository, _) => repository?,
        };
        let mut remarks = Vec::new();
        let mut since = async |name: &str| {
            let base = repository.base(name).await?;
            remarks.extend(base.upstream.map(|upstream| {
                format!("{name} is behind {upstream}, so the change is counted from {upstream}.")
            }));
            Ok::<_, git::Error>((
                Change::Since(base.fork),
                format!("changes since {name}"),
                Some(base.tip),
            ))
        };
        let (change, name, named_base) = match revision {
            GitRevision::Base(name) => since(name).await?,
            GitRevision::DefaultBranch => since(&repository.default_branch().await?).await?,
            GitRevision::Staged => (Change::Staged, "staged changes".into(), None),
            GitRevision::Commit(name) => {
                let (change, base) = match range_ends(name) {
                    Some([from, to]) => {
                        (repository.range(from, to).await?, Some(repository.commit(from).await?))
                    }
                    None => (Change::Commit(repository.commit(name).await?), None),
                };
                (change, format!("changes in {name}"), base)
            }
        };
        let start = repository.start_of(&change).await?;
        let trusted_base = named_base.or(start.clone());
        Ok(Self { repository, change, name, start, trusted_base, paths, remarks })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Each commit as a change of its own, oldest first, and judged by the same base.
    pub async fn commits(&self, session: &Session) -> Result<Vec<Self>, git::Error> {
        // A misspelt path is refused here, since any one commit may lack a path.
        if !self.paths.is_empty()
            && let Err(error @ git::Error::UnknownPath(_)) =
                self.repository.diff(&self.change, &self.paths).await
        {
            return Err(error);
        }
        let is_range = matches!(self.change, Change::Range { .. });
        let (mut commits, mut merges) = (Vec::new(), 0);
        for logged in self.repository.commits(&self.change, i32::MAX as usize).await? {
            if is_range && logged.is_merge && !self.repository.has_own_lines(&logged.commit).await?
            {
                merges += 1;
                continue;
            }
            let name = format!("changes in {:.12}", logged.commit);
            let change = Change::Commit(logged.commit);
            let start = self.repository.start_of(&change).await?;
            let paths =
                self.paths.iter().map(|path| self.repository.optional_pathspec(path)).collect();
            commits.push(Self { change, name, start, paths, ..self.clone() });
        }
        if merges > 0 {
            let merges = count(merges, "merge");
            session.notice(format!("Not reviewed, for having no lines of its own: {merges}."));
        }
        Ok(commits)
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
        self.remarks.iter().for_each(|remark| session.notice(remark.clone()));
        let plans = self.plans(session, instructions).await?;
        let diff = self.repository.diff_under(admission, &self.change, &plans.pathspecs).await?;
        let git::WorkingFiles { untracked, own_output, repositories, skipped } = diff.working;
        if let Some(files) = some_of(own_output) {
            session.notice(format!("Left out, as empty or written by challenge-plans: {files}."));
        }
        if let Some(files) = some_of(skipped) {
            session
                .notice(format!("Edited but not reviewed, being marked skip-worktree: {files}."));
        }
        let tree = self.change.tree(untracked);
        let checks_miss_it = !instructions.checks.is_empty()
            && self.checks_miss(session, &tree, instructions).await?;
        let commits = self.repository.commits(&self.change, background::MOST_MESSAGES).await?;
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
            against_at_base: plans.before,
            change: Some(ChangeDetails {
                dismissals,
                messages: background::messages(&commits),
                repositories,
                new_plans: plans.new,
                checks_miss_it,
                start: self.start.clone(),
                format_1_subject: self.format_1_subject(&branch),
                branches: self.repository.branches().await?,
            }),
            subject: self.subject(branch),
        })
    }

    /// A plan is often written in the same branch, and is no part of the work that it asks for.
    async fn plans(
        &self,
        session: &Session,
        instructions: &Instructions,
    ) -> Result<Plans, git::Error> {
        let mut plans = Plans { pathspecs: self.paths.clone(), ..Plans::default() };
        let inside = |plan: &Document| self.in_repository(&session.cwd.join(&plan.path));
        let all: Vec<_> = instructions.against.iter().filter_map(inside).collect();
        for plan in &instructions.against {
            let Some(path) = inside(plan) else {
                plans.new.push(plan.path.clone());
                continue;
            };
            let mut before = match &self.start {
                Some(start) => self.read_text(&Tree::Commit(start.clone()), &path).await?,
                None => None,
            };
            let is_edited = before != self.read_text(&self.change.tree(Vec::new()), &path).await?;
            if before.is_none() {
                before = self.when_work_began(&path, &all).await?;
            }
            plans.new.extend(before.is_none().then(|| plan.path.clone()));
            if !is_edited {
                continue;
            }
            session.notice(format!(
                "{path} changed too. It is what the rest is held to, and is not itself reviewed."
            ));
            plans.before.extend(before.map(|text| Document::new(&plan.path, text)));
            plans.pathspecs.extend(plans.pathspecs.is_empty().then(|| ":/".into()));
            plans.pathspecs.push(git::all_but(&path).into());
        }
        Ok(plans)
    }

    /// A plan that the change's own commits add, as it stood when they first changed anything but
    /// the `plans`. Until then it was a draft.
    async fn when_work_began(
        &self,
        path: &str,
        plans: &[String],
    ) -> Result<Option<String>, git::Error> {
        for commit in self.repository.versions_from_first_work(&self.change, path, plans).await? {
            if let Some(text) = self.read_text(&Tree::Commit(commit), path).await? {
                return Ok(Some(text));
            }
        }
        Ok(None)
    }

    /// Says how the working tree, in which checks run, differs from `tree`. Returns whether their
    /// passing says nothing about it.
    async fn checks_miss(
        &self,
        session: &Session,
        tree: &Tree,
        instructions: &Instructions,
    ) -> Result<bool, git::Error> {
        let how = match self.repository.difference_from(tree).await? {
            Difference::None => return Ok(false),
            Difference::Untracked(mut files) => {
                // What the user hands to the review is there for the reviewers.
                let given = instructions.against.iter().chain(&instructions.context);
                let given: Vec<_> = given
                    .filter_map(|file| self.in_repository(&session.cwd.join(&file.path)))
                    .collect();
                files.retain(|file| !given.contains(file));
                let Some(files) = some_of(files) else { return Ok(false) };
                format!("also has untracked files ({files})")
            }
            Difference::Tracked if matches!(tree, Tree::Commit(_)) => {
                "differs from this commit".into()
            }
            Difference::Tracked => "differs from the staged files".into(),
        };
        session.notice(format!(
            "--verify runs in the working tree, which {how}, so a pass is no evidence."
        ));
        Ok(true)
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
            Change::Range { ref from, .. } => {
                Subject::RangeFrom { root, start: from.to_string(), paths }
            }
            Change::Staged | Change::Commit(_) => {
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

/// The two names of `A..B` or `A...B`, where a missing one is HEAD. `:/text` searches messages.
fn range_ends(name: &str) -> Option<[&str; 2]> {
    let (from, to) =
        name.split_once("...").or(name.split_once("..")).filter(|_| !name.starts_with(':'))?;
    Some([from, to].map(|end| if end.is_empty() { "HEAD" } else { end }))
}
