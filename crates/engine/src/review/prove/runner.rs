//! Runs a model's test on the change, with its fix and on the base, one run at a time.

use std::collections::HashSet;

use panel::review::{Candidate, Harness, Job, TestRunner, Trial};
use project::admission::untracked::is_private_path;
use project::dirs::slashed;
use project::git::{Commit, Repository, Tree};
use project::sandbox::{self, NewFile, Run, Sandbox, TreeCopy};
use record::Key;
use record::proof::Reproduction;
use tokio::sync::{Mutex, OnceCell};
use verdict::proof::{self, Ending, Side};
use verdict::{Exclusion, Role, Source};

use super::{TestCommand, files};
use crate::store::Section;
use crate::target::Target;
use crate::{Error, Session, Started};

/// The change may have broken some of the existing tests.
const EXISTING_TRIED: usize = 3;
const EXAMPLE_LINES: usize = 40;
const EXAMPLE_CHARACTERS: usize = 2000;

/// Tests that compete for the processor or for memory would fail for that, under `--each` too.
static TURN: Mutex<()> = Mutex::const_new(());

pub(super) struct Runner<'a> {
    session: &'a Session,
    started: Started,
    command: TestCommand,
    harness: Harness,
    sandbox: Sandbox,
    repository: Repository,
    tree: TreeCopy,
    start: Option<Commit>,
    /// Copied when the first finding is reproduced.
    base: OnceCell<Option<TreeCopy>>,
    /// Of all that decides a run's result, but for the test and the machine.
    key: Key,
}

/// The files of the change that are withheld for what they hold, which their paths do not show.
fn private_files(target: &Target, job: &Job) -> HashSet<String> {
    let withheld = job.artifact.files.iter().filter_map(|file| file.withheld());
    let withheld = withheld.chain(job.artifact.left_out.iter().cloned());
    let private = withheld.filter(|file| {
        matches!(file.reason, Exclusion::Secret | Exclusion::Untracked | Exclusion::OwnFile)
    });
    let mut paths: HashSet<_> = private.map(|file| file.path).collect();
    if let Tree::Working { untracked } = &target.tree {
        paths.extend(untracked.iter().filter(|path| is_private_path(path)).cloned());
    }
    paths
}

impl<'a> Runner<'a> {
    pub async fn open(
        session: &'a Session,
        command: TestCommand,
        target: &Target,
        job: &Job,
        started: Started,
    ) -> Result<Self, Error> {
        let (settings, admission) = (&session.settings.prove, session.admission()?);
        let repository = Repository::open(&session.cwd).await.map_err(Error::input)?;
        let root = repository.root().canonicalize().map_err(Error::system)?;
        let cwd = session
            .cwd
            .canonicalize()
            .ok()
            .filter(|cwd| cwd.starts_with(&root))
            .unwrap_or(root.clone());
        let sandbox =
            Sandbox::open(&root, &cwd, settings, admission.clone()).await.map_err(Error::input)?;
        let private = private_files(target, job);
        let tree =
            TreeCopy::of(&repository, &target.tree, &admission, &private, settings.disk_bytes);
        let tree = tree.await.map_err(Error::input)?;

        let changed = job
            .artifact
            .files
            .iter()
            .filter(|file| file.exclusion.is_none())
            .map(|file| &file.path);
        let fixable = changed.filter(|path| proof::is_fixable(path) && tree.size(path).is_some());
        let folder = cwd.strip_prefix(&root).map(slashed).unwrap_or_default();
        let harness = Harness {
            command: admission.mask("", &command.0),
            folder: if folder.is_empty() { folder } else { folder + "/" },
            example: None,
            fixable: fixable.cloned().collect(),
        };
        let start = target.change.as_ref().and_then(|change| change.start.clone());
        let key = Key::of(&(
            "trial",
            tree.key(),
            start.as_ref().map(Commit::to_string),
            &command.0,
            &cwd,
        ));
        let base = OnceCell::new();
        let mut runner = Self {
            session,
            started,
            command,
            harness,
            sandbox,
            repository,
            tree,
            start,
            base,
            key,
        };
        runner.harness.example = runner.passing_test().await?.and_then(|path| {
            let text: String = runner.tree.text(&path)?.chars().take(EXAMPLE_CHARACTERS).collect();
            let start: String = text.split_inclusive('\n').take(EXAMPLE_LINES).collect();
            Some(Source::document(path, Role::Context, &start))
        });
        Ok(runner)
    }

    /// Shows that the command works, before any call is paid for. None if there is no test to try.
    async fn passing_test(&self) -> Result<Option<String>, Error> {
        if self.harness.fixable.is_empty() {
            return Ok(None);
        }
        let tests = files::existing_tests(&self.tree, &self.harness.folder, &self.harness.fixable);
        let mut first_failure = None;
        for &path in tests.iter().take(EXISTING_TRIED) {
            let run = self.run_test(&self.tree, path, &[]).await.map_err(Error::input)?;
            let how = match run.observation.ending {
                Ending::Passed => return Ok(Some(path.into())),
                Ending::Failed => "failed".into(),
                Ending::Stopped(limit) => format!("was stopped at the limit on {limit}"),
            };
            first_failure.get_or_insert(format!("{path} {how}:\n{}", run.output_tail.trim_end()));
        }
        let Some(failure) = first_failure else {
            self.session.notice(
                "No existing test was found, so the command that runs tests was not tried first."
                    .into(),
            );
            return Ok(None);
        };
        Err(Error::input(format!("no existing test passes in the sandbox, so no model was asked. {failure}"))
            .with_hint("Tests have no network, and see only the tree, the system's programs and installed dependencies. `prove.mounts` shows them more."))
    }

    async fn run_test(
        &self,
        tree: &TreeCopy,
        path: &str,
        files: &[NewFile],
    ) -> Result<Run, sandbox::Error> {
        let command = self.command.for_test(&self.harness.folder, path);
        let command = command.ok_or(std::io::Error::other("the test's path cannot be used"))?;
        let _turn = TURN.lock().await;
        let timeout = self.session.settings.prove.timeout;
        let timeout =
            self.session.time_left(self.started).map_or(timeout, |left| left.min(timeout));
        self.sandbox.run(tree, files, &command, timeout).await
    }

    /// It is only a label, so a base that cannot be copied or run costs nothing else.
    async fn passes_on_base(&self, test: &NewFile) -> bool {
        let copy = async || {
            let (tree, admission) =
                (Tree::Commit(self.start.clone()?), self.session.admission().ok()?);
            let most_bytes = self.session.settings.prove.disk_bytes;
            TreeCopy::of(&self.repository, &tree, &admission, &HashSet::new(), most_bytes)
                .await
                .ok()
        };
        let Some(base) = self.base.get_or_init(copy).await else { return false };
        let run = self.run_test(base, &test.path, std::slice::from_ref(test)).await;
        // A test that is skipped passes too, and leaves no witness.
        run.is_ok_and(|Run { observation, .. }| {
            observation.ending == Ending::Passed && !observation.witness.is_empty()
        })
    }

    async fn trial(&self, candidate: &Candidate) -> Result<Trial, String> {
        let test = NewFile { path: candidate.test_path.clone(), text: candidate.test.clone() };
        let fixed = files::fixed(&self.tree, &self.harness.fixable, &candidate.edits)?;
        let with_fix = [std::slice::from_ref(&test), &fixed].concat();
        let mut runs = Vec::new();
        for side in proof::RUNS {
            let files = if side == Side::Fix { &with_fix[..] } else { &with_fix[..1] };
            let run = self.run_test(&self.tree, &test.path, files).await;
            let Run { observation, output_tail } = run.map_err(|error| error.to_string())?;
            let witness = observation.witness.clone();
            runs.push(observation);
            if let Some(shortfall) = proof::shortfall(&runs) {
                return Ok(Trial::Failed { shortfall, witness, output_tail });
            }
        }
        Ok(Trial::Reproduced(Reproduction {
            regression: self.passes_on_base(&test).await,
            test_path: test.path,
            test: test.text,
            fix: files::diff(&self.tree, &fixed),
            witness_on_change: runs[0].witness.trim_end().into(),
            witness_with_fix: runs[1].witness.trim_end().into(),
        }))
    }
}

#[backend::async_trait]
impl TestRunner for Runner<'_> {
    fn harness(&self) -> &Harness {
        &self.harness
    }

    fn admits(&self, Candidate { test_path, edits, .. }: &Candidate) -> Result<(), String> {
        if self.command.for_test(&self.harness.folder, test_path).is_none()
            || !self.tree.is_free(test_path)
        {
            return Err(format!(
                "{test_path:?} must be a new file where the command runs, named as a test, with only letters, digits and `._-/` in its path"
            ));
        }
        files::fixed(&self.tree, &self.harness.fixable, edits).map(drop)
    }

    /// A failed trial runs again, since the user may have installed what it lacked. If it fails
    /// as before, the earlier output is kept: new timings in it would make the next call a new one.
    async fn run(&self, candidate: &Candidate) -> Result<Trial, String> {
        let (store, key) = (self.session.store(), Key::of(&(&self.key, candidate)));
        let stored = store
            .filter(|_| !self.session.is_fresh())
            .and_then(|store| store.get(Section::Cache, &key));
        if let Some(reproduced @ Trial::Reproduced(_)) = stored {
            return Ok(reproduced);
        }
        let shortfall = |trial: &Trial| match trial {
            Trial::Failed { shortfall, .. } => Some(*shortfall),
            Trial::Reproduced(_) => None,
        };
        let trial = self.trial(candidate).await?;
        if let Some(stored) = stored.filter(|stored| shortfall(stored) == shortfall(&trial)) {
            return Ok(stored);
        }
        if let Some(store) = store {
            self.session.warn(store.put(Section::Cache, &key, &trial));
        }
        Ok(trial)
    }
}
