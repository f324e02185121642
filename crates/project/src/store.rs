//! Stored runs, cached replies and remembered usage limits.
//!
//! Every file is written whole under another name and then renamed, so parallel runs, a full
//! disk or `kill -9` can lose a write but never damage one. Looking up a run never lists them.
//!
//! | Name | Holds |
//! |---|---|
//! | `runs` | A record for each run, named by time and id |
//! | `sources` | Pruned runs that a replay still points to |
//! | `journal.jsonl` | The order of the runs, and a summary of each |
//! | `index` | For a subject or a set of settings, its latest runs |
//! | `cache` | Valid replies, by the key of their call |
//! | `claims` | A locked file for each call that is being made |
//! | `limits` | When a backend's usage limit resets |
//! | `subjects` | For a project, what has open findings, so that a rename can find them |

mod checkout;
mod file;
mod format_1;
mod journal;
mod pointer;
mod prompts;
mod prune;
mod record_file;

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use record::Record;
use record::summary::RunSummary;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use checkout::checkout;
use file::{Durability, read_json, write_json};
use journal::Entry;
pub use prune::Keep;
pub use record_file::{read_record, write_record};

const RUNS: &str = "runs";
const SOURCES: &str = "sources";
const INDEX: &str = "index";
const CLAIMS: &str = "claims";

/// Of this many texts an index keeps the latest run, so that one damaged record costs little.
const INDEXED_TEXTS: usize = 4;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{path} cannot be written: {1}", path = .0.display())]
    Write(PathBuf, io::Error),
    #[error("{path} cannot be read: {1}", path = .0.display())]
    Read(PathBuf, io::Error),
    #[error("{path} is damaged ({1}); delete it", path = .0.display())]
    Damaged(PathBuf, serde_json::Error),
    #[error("{path} has format {1}, from a newer challenge-plans; upgrade to open it", path = .0.display())]
    Newer(PathBuf, u32),
    #[error("no run is stored yet")]
    Empty,
    #[error("no stored run has an id that starts with `{0}`; see `challenge-plans history list`")]
    NoSuchRun(String),
    #[error("{1} stored runs have an id that starts with `{0}`; give more of it")]
    Ambiguous(String, usize),
}

#[derive(Debug, Clone, Copy)]
pub enum Section {
    Cache,
    Limits,
    Subjects,
}

/// Names a stored run. The order is that of the clock when each began.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RunName(String);

impl RunName {
    fn new(time: Timestamp, id: &str) -> Self {
        Self(format!("{}-{id}.json", time.strftime("%Y%m%dT%H%M%S%6fZ")))
    }

    fn of(record: &Record) -> Self {
        Self::new(record.created_at, &record.id)
    }

    /// The run that a replay with these fields replays.
    fn of_source(replay_of: &Option<String>, asked_at: Option<Timestamp>) -> Option<Self> {
        Some(Self::new(asked_at?, replay_of.as_ref()?))
    }

    pub fn id(&self) -> &str {
        self.0.trim_end_matches(".json").rsplit('-').next().unwrap_or("")
    }

    fn time(&self) -> Option<Timestamp> {
        let (seconds, micros) = self.0.split_once('Z')?.0.split_at_checked(15)?;
        let time: DateTime = format!("{seconds}.{micros}").parse().ok()?;
        time.to_zoned_datetime(TimeZone::UTC).ok().map(Timestamp::from)
    }
}

/// The right to make one call. Dropping it, or dying, gives it up.
#[derive(Debug)]
pub struct Claim {
    path: PathBuf,
    _held: Option<File>,
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// The latest run of one text.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Indexed {
    pub text_hash: String,
    pub run: RunName,
}

#[derive(Debug, Clone)]
pub struct Store {
    root: PathBuf,
}

impl Store {
    /// Nothing is created until something is written.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    fn section(&self, section: Section) -> PathBuf {
        self.root.join(match section {
            Section::Cache => "cache",
            Section::Limits => "limits",
            Section::Subjects => "subjects",
        })
    }

    /// What is missing and what is damaged are alike here: it is simply worked out again.
    pub fn get<T: DeserializeOwned>(&self, section: Section, key: &str) -> Option<T> {
        read_json(&self.section(section).join(key))
    }

    pub fn put(&self, section: Section, key: &str, value: &impl Serialize) -> Result<(), Error> {
        write_json(&self.section(section), key, value, Durability::Unsynced).map(drop)
    }

    pub fn remove(&self, section: Section, key: &str) {
        let _ = fs::remove_file(self.section(section).join(key));
    }

    /// None while another run holds the claim. Where it cannot be recorded, everyone gets it.
    pub fn claim(&self, key: &str) -> Option<Claim> {
        let folder = self.root.join(CLAIMS);
        let held = file::open(&folder, key).ok();
        if let Some(Err(TryLockError::WouldBlock)) = held.as_ref().map(File::try_lock) {
            return None;
        }
        Some(Claim { path: folder.join(key), _held: held })
    }

    /// Held until it is dropped. Where a file system has no locks, the later of two runs wins.
    fn lock(&self) -> Option<File> {
        file::open(&self.root, "lock").ok().filter(|file| file.lock().is_ok())
    }

    pub fn save(&self, record: &Record) -> Result<RunName, Error> {
        let _lock = self.lock();
        let run = record_file::write_packed(&self.root.join(RUNS), record)?;
        let entry = Entry { run: run.clone(), is_late: false, summary: RunSummary::of(record) };
        // The run is stored either way, and a missing line is added when it is needed.
        let _ = self.add_entries(&[entry]);
        Ok(run)
    }

    pub fn load(&self, run: &RunName) -> Result<Record, Error> {
        read_record(&self.root.join(RUNS).join(&run.0))
    }

    /// For a caller that neither shows nor stores its calls' prompts, which may be empty.
    pub fn load_without_prompts(&self, run: &RunName) -> Result<Record, Error> {
        record_file::read(&self.root.join(RUNS).join(&run.0), record_file::Prompts::Unwanted)
    }

    /// By the start of its id, or `last`.
    pub fn find(&self, wanted: &str) -> Result<Record, Error> {
        let mut runs = self.runs()?;
        let wanted = wanted.to_ascii_lowercase();
        if wanted == "last" {
            return self.load(runs.first().ok_or(Error::Empty)?);
        }
        runs.retain(|run| run.id().starts_with(&wanted));
        match &runs[..] {
            [run] => self.load(run),
            [] => Err(Error::NoSuchRun(wanted)),
            _ => Err(Error::Ambiguous(wanted, runs.len())),
        }
    }

    /// The latest run of each of the last few texts under this key, newest first.
    pub fn indexed(&self, key: &str) -> Vec<Indexed> {
        read_json(&self.root.join(INDEX).join(key)).unwrap_or_default()
    }

    pub fn index(&self, key: &str, entry: Indexed) -> Result<(), Error> {
        let _lock = self.lock();
        let mut entries = self.indexed(key);
        entries.retain(|known| known.text_hash != entry.text_hash);
        entries.insert(0, entry);
        entries.truncate(INDEXED_TEXTS);
        write_json(&self.root.join(INDEX), key, &entries, Durability::Unsynced).map(drop)
    }
}
