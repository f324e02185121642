//! Stored runs, cached replies and remembered usage limits.
//!
//! Every file is written whole under another name and then renamed, so parallel runs, a full
//! disk or `kill -9` can lose a write but never damage one. Looking up a run never lists them.
//!
//! | Folder | Holds |
//! |---|---|
//! | `runs` | A record for each run, named by time and id |
//! | `index` | For a subject or a set of settings, its latest runs |
//! | `cache` | Valid replies, by the key of their call |
//! | `limits` | When a backend's usage limit resets |

mod prune;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use record::{FORMAT, Record};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use prune::Keep;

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
}

/// Names a stored run. The order is that of time.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RunName(String);

impl RunName {
    fn of(record: &Record) -> Self {
        Self(format!("{}-{}.json", stamp(record.created_at), record.id))
    }

    pub fn id(&self) -> &str {
        self.0.trim_end_matches(".json").rsplit('-').next().unwrap_or("")
    }
}

fn stamp(time: Timestamp) -> String {
    time.strftime("%Y%m%dT%H%M%S%6fZ").to_string()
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

fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Only the owner can read the file. With `durable` it also outlasts a power cut.
fn write_json(
    folder: &Path,
    name: &str,
    value: &impl Serialize,
    durable: bool,
) -> Result<PathBuf, Error> {
    let path = folder.join(name);
    let write = || -> io::Result<()> {
        create_private(folder)?;
        let file = tempfile::NamedTempFile::new_in(folder)?;
        let mut writer = BufWriter::new(file.as_file());
        serde_json::to_writer(&mut writer, value)?;
        writer.flush()?;
        drop(writer);
        if durable {
            file.as_file().sync_data()?;
        }
        file.persist(&path)?;
        Ok(())
    };
    write().map_err(|error| Error::Write(folder.into(), error))?;
    Ok(path)
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Writes a record into any folder, under the name that it has in a store.
pub fn write_record(folder: &Path, record: &Record) -> Result<PathBuf, Error> {
    write_json(folder, &RunName::of(record).0, record, true)
}

pub fn read_record(path: &Path) -> Result<Record, Error> {
    #[derive(Deserialize)]
    struct Head {
        format: u32,
    }
    let bytes = fs::read(path).map_err(|error| Error::Read(path.into(), error))?;
    let record = serde_json::from_slice::<Record>(&bytes);
    let format = match &record {
        Ok(record) => record.format,
        Err(_) => serde_json::from_slice::<Head>(&bytes).map_or(FORMAT, |head| head.format),
    };
    if format > FORMAT {
        return Err(Error::Newer(path.into(), format));
    }
    record.map_err(|error| Error::Damaged(path.into(), error))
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
        })
    }

    /// What is missing and what is damaged are alike here: it is simply worked out again.
    pub fn get<T: DeserializeOwned>(&self, section: Section, key: &str) -> Option<T> {
        read_json(&self.section(section).join(key))
    }

    pub fn put(&self, section: Section, key: &str, value: &impl Serialize) -> Result<(), Error> {
        write_json(&self.section(section), key, value, false).map(drop)
    }

    pub fn remove(&self, section: Section, key: &str) {
        let _ = fs::remove_file(self.section(section).join(key));
    }

    pub fn save(&self, record: &Record) -> Result<RunName, Error> {
        write_record(&self.root.join("runs"), record).map(|_| RunName::of(record))
    }

    pub fn load(&self, run: &RunName) -> Result<Record, Error> {
        read_record(&self.root.join("runs").join(&run.0))
    }

    /// Newest first.
    pub fn runs(&self) -> Result<Vec<RunName>, Error> {
        let files = files(&self.root.join("runs"))?.into_iter();
        let names = files.filter_map(|file| file.file_name()?.to_str().map(String::from));
        let mut runs: Vec<_> = names.filter(|name| name.ends_with(".json")).map(RunName).collect();
        runs.sort_unstable_by(|a, b| b.cmp(a));
        Ok(runs)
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
        read_json(&self.root.join("index").join(key)).unwrap_or_default()
    }

    pub fn index(&self, key: &str, entry: Indexed) -> Result<(), Error> {
        // Where a file system has no locks, the later of two parallel runs wins.
        let lock = File::create(self.root.join("lock"));
        let _ = lock.as_ref().map(File::lock);
        let mut entries = self.indexed(key);
        entries.retain(|known| known.text_hash != entry.text_hash);
        entries.insert(0, entry);
        entries.truncate(INDEXED_TEXTS);
        write_json(&self.root.join("index"), key, &entries, false).map(drop)
    }
}

fn files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    match fs::read_dir(folder) {
        Ok(entries) => Ok(entries.flatten().map(|entry| entry.path()).collect()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(Error::Read(folder.into(), error)),
    }
}
