//! One user's settings, backends and store, for any mode.

mod batch;
mod stored_runs;

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use panel::{Limits, Listener, Log, Member, Panel, Roster};
use project::dirs::{self, UserDirs};
use project::settings::{self, BackendEntry, Layer, Seating, Settings, Sources, Variables};
use project::{ProjectFiles, git};
use record::{Outcome, Record};

use crate::store::{self, RunName, Store};
use crate::store_cache::{Notices, Reuse, StoreCache, limit_key};
use crate::{Audience, Error, Hint};

pub(crate) use batch::Batch;
/// What a caller decides for one session. The default is what the command line does.
#[derive(Clone, Default)]
pub struct Options {
    /// Without it, this process's.
    pub cwd: Option<PathBuf>,
    /// Settings that beat every other source.
    pub flags: Layer,
    /// The commit whose project settings, reviewers, rules and dismissals hold, so that a change
    /// cannot choose its own judges. Without it, those of the working tree do.
    pub settings_from: Option<String>,
    /// The project's files as a target's trusted base has them. `settings_from` beats them.
    pub project_files: Option<ProjectFiles>,
    /// Ask the models again, whatever is stored.
    pub fresh: bool,
    /// A folder that gets a copy of each record.
    pub save: Option<PathBuf>,
    pub listener: Option<Listener>,
    /// Members to ask in place of the backends in the settings.
    pub roster: Option<Roster>,
    /// Where settings and history are. Without it, in the user's own folders.
    pub dirs: Option<UserDirs>,
}

/// When a run began.
#[derive(Debug, Clone, Copy)]
pub struct Started {
    at: Timestamp,
    clock: Instant,
}

impl Started {
    pub fn now() -> Self {
        Self { at: Timestamp::now(), clock: Instant::now() }
    }

    pub fn date(self) -> jiff::civil::Date {
        self.at.to_zoned_datetime(TimeZone::system()).date()
    }

    /// The record of a run that ends now.
    pub fn record(self, outcome: Outcome, log: Log) -> Record {
        Record {
            format: record::FORMAT,
            id: format!("{:012x}", RandomState::new().hash_one(self.at) >> 16),
            created_at: self.at,
            tool_version: env!("CARGO_PKG_VERSION").into(),
            elapsed_ms: self.clock.elapsed().as_millis() as u64,
            canned: false,
            replay_of: None,
            asked_at: None,
            checkout: None,
            backends: log.backends,
            notices: Vec::new(),
            outcome,
            calls: log.calls,
        }
    }
}

#[derive(Clone)]
pub struct Session {
    pub cwd: PathBuf,
    pub files: ProjectFiles,
    pub dirs: UserDirs,
    pub settings: Settings,
    pub(crate) audience: Audience,
    options: Options,
    store: Option<Store>,
    notices: Notices,
    batch: Option<Batch>,
}

async fn committed_files(cwd: &Path, name: &str) -> Result<ProjectFiles, git::Error> {
    let repository = git::Repository::open(cwd).await?;
    repository.project_files(&repository.commit(name).await?).await
}

impl Session {
    /// Reads the settings. It starts no backend.
    pub async fn open(options: Options) -> Result<Self, Error> {
        if std::env::var_os(backend::CHILD_MARKER).is_some() {
            return Err(Error::input(
                "refusing to start inside one of our own model calls, which could repeat without end",
            ));
        }
        let cwd = options.cwd.clone().map_or_else(std::env::current_dir, Ok);
        let cwd = cwd.map_err(|error| {
            Error::system(format!("the current folder cannot be read: {error}"))
        })?;
        let files = match (&options.settings_from, &options.project_files) {
            (Some(name), _) => committed_files(&cwd, name).await.map_err(Error::input)?,
            (None, Some(files)) => files.clone(),
            (None, None) => ProjectFiles::working(dirs::project_root(&cwd)),
        };
        let dirs = options.dirs.clone().map_or_else(UserDirs::find, Ok).map_err(Error::input)?;
        let variables = Variables::current();
        let project_text = files.read(settings::PROJECT_FILE).map_err(Error::input)?;
        let settings = Settings::load(Sources {
            flags: options.flags.clone(),
            variables: &variables,
            user_file: &settings::user_file(&dirs, &variables),
            project_text: project_text.as_deref(),
            cwd: &cwd,
        });
        let settings = settings.map_err(Error::input)?;
        let store = settings.history.then(|| Store::new(&dirs.data));
        Ok(Self {
            audience: Audience::CommandLine,
            cwd,
            files,
            dirs,
            settings,
            options,
            store,
            notices: Notices::default(),
            batch: None,
        })
    }

    /// None if history is off.
    pub fn store(&self) -> Option<&Store> {
        self.store.as_ref()
    }

    /// How long is left of the run's deadline, if it has one.
    pub(crate) fn time_left(&self, started: Started) -> Option<std::time::Duration> {
        self.settings.deadline.map(|deadline| deadline.saturating_sub(started.clock.elapsed()))
    }

    pub fn is_fresh(&self) -> bool {
        self.options.fresh
    }

    pub fn language(&self) -> Option<String> {
        self.settings.lang.as_ref().map(ToString::to_string)
    }

    /// Adds a sentence to the reports of this session.
    pub fn notice(&self, sentence: String) {
        self.notices.add(sentence);
    }

    /// A notice that the user should also see at once, before any call is paid for.
    pub(crate) fn announce(&self, sentence: String) {
        if let Some(listener) = &self.options.listener {
            listener(panel::Event::Announced { sentence: &sentence });
        }
        self.notice(sentence);
    }

    pub fn notices(&self) -> Vec<String> {
        self.notices.all()
    }

    /// A fault in the store costs a notice, and never the run.
    pub(crate) fn warn<T>(&self, result: Result<T, store::Error>) -> Option<T> {
        self.notices.warn(result)
    }

    pub(crate) fn member(entry: &BackendEntry) -> Result<Member, Error> {
        let blame = |error| {
            Error::input(settings::Error::backend(entry.origin.clone(), entry.name.clone(), error))
        };
        Ok(Member {
            timeout: entry.timeout,
            reading_timeout: if entry.is_timeout_set {
                entry.timeout
            } else {
                Member::READING_TIMEOUT
            },
            standby: entry.seating != Seating::Seated,
            declared: entry.family_declared,
            ..Member::new(
                &entry.name,
                entry.family.clone(),
                backend::open(&entry.config).map_err(blame)?,
            )
        })
    }

    pub(crate) fn member_with_fallbacks(&self, entry: &BackendEntry) -> Result<Member, Error> {
        let fallbacks = self.settings.fallbacks(entry).map(|fallback| fallback.name.clone());
        Ok(Member { fallbacks: fallbacks.collect(), ..Self::member(entry)? })
    }

    /// Every backend that this session may call, ready or not.
    pub fn chosen(&self) -> Result<Roster, Error> {
        if let Some(roster) = &self.options.roster {
            return Ok(roster.clone());
        }
        let chosen = self.settings.backends.iter().filter(|entry| entry.seating != Seating::Unused);
        chosen.map(|entry| self.member_with_fallbacks(entry)).collect::<Result<_, _>>().map(Roster)
    }

    /// A panel for one run, with the user's limits and cache.
    pub fn panel(&self, roster: Roster, started: Started) -> Panel {
        self.panel_reusing(roster, started, Reuse::Always)
    }

    pub(crate) fn panel_reusing(&self, roster: Roster, started: Started, reuse: Reuse) -> Panel {
        let Settings { jobs, max_calls, deadline, .. } = self.settings;
        let deadline = deadline.and_then(|deadline| started.clock.checked_add(deadline));
        let store_cache = self.store.clone().map(|store| -> Arc<dyn panel::Cache> {
            let limit_keys =
                roster.0.iter().map(|member| (member.name.clone(), limit_key(member))).collect();
            Arc::new(StoreCache {
                store,
                reuse: if self.options.fresh { Reuse::Never } else { reuse },
                limit_keys,
                notices: self.notices.clone(),
            })
        });
        let panel = Panel::new(roster, Limits { jobs, max_calls, deadline }, started.date())
            .with_cache(store_cache);
        let panel = match &self.batch {
            Some(batch) => batch.limit(panel),
            None => panel,
        };
        match &self.options.listener {
            Some(listener) => panel.with_listener(listener.clone()),
            None => panel,
        }
    }

    /// Refuses a run whose calls are sure to pass the limit.
    pub fn afford(&self, calls: usize) -> Result<(), Error> {
        let smaller = Hint::flag("Or give it less at once, or use --profile fast.")
            .or_hosted("Or give it less at once, or set `profile` to fast.");
        self.require_calls(calls).map_err(|error| error.with_hint(smaller))
    }

    /// As [`Session::afford`], for a mode that has no profiles.
    pub(crate) fn require_calls(&self, calls: usize) -> Result<(), Error> {
        let limit = self.settings.max_calls;
        if calls <= limit {
            return Ok(());
        }
        let cause = format!(
            "this needs at least {calls} model calls, and the limit is {limit}, so none was made"
        );
        let raise = Hint::flag("Raise --max-calls.").or_hosted("Raise the setting `max_calls`.");
        Err(Error::input(cause).with_hint(raise))
    }

    /// Gives a record this session's notices, and stores it where the user wants.
    pub fn keep(&self, record: &mut Record) -> Option<RunName> {
        record.checkout = store::checkout(&self.cwd);
        record.notices = self.notices();
        if let Some(Err(error)) = self
            .options
            .save
            .as_ref()
            .map(|folder| store::write_record(&self.cwd.join(folder), record))
        {
            self.notice(format!("Warning: the record was not saved: {error}."));
        }
        let name = self.store().and_then(|store| self.warn(store.save(record)));
        record.notices = self.notices();
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_call_that_reads_has_its_own_time_limit_unless_the_user_sets_one() {
        for (timeout, expected) in [(None, [300, 900]), (Some("40"), [40, 40])] {
            let folder = tempfile::tempdir().unwrap();
            let dirs = UserDirs { config: folder.path().into(), data: folder.path().into() };
            let mut options =
                Options { cwd: Some(folder.path().into()), dirs: Some(dirs), ..Options::default() };
            options.flags.timeout = timeout.map(|seconds| seconds.parse().unwrap());
            let member = Session::open(options).await.unwrap().chosen().unwrap().0.remove(0);
            assert_eq!([member.timeout, member.reading_timeout].map(|t| t.as_secs()), expected);
        }
    }
}
