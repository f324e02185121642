//! Deletes old runs, and the cached replies that quote their documents.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

use super::{CLAIMS, Error, INDEX, Indexed, RUNS, RunName, SOURCES, Section, Store, file};

/// A half-written file or a claim of this age was left by a run that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

#[derive(Debug, Clone, Copy)]
pub enum Keep {
    Latest(usize),
    Since(Timestamp),
}

fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::Write(path.into(), error)),
        _ => Ok(()),
    }
}

fn remove_from(folder: &Path, is_unwanted: impl Fn(&Path) -> bool) -> Result<(), Error> {
    file::list(folder)?.iter().filter(|file| is_unwanted(file)).try_for_each(|file| remove(file))
}

fn is_older(path: &Path, than: SystemTime) -> bool {
    path.metadata().and_then(|about| about.modified()).is_ok_and(|modified| modified < than)
}

impl Store {
    /// Returns how many runs it deleted.
    pub fn prune(&self, keep: Keep) -> Result<usize, Error> {
        let mut kept = self.runs()?;
        let pruned = match keep {
            Keep::Latest(count) => kept.split_off(count.min(kept.len())),
            Keep::Since(time) => {
                let first = RunName::new(time, "");
                kept.extract_if(.., |run| *run < first).collect()
            }
        };
        if self.root.exists() {
            self.delete_runs(&pruned.iter().collect())?;
        }
        let now = SystemTime::now();
        // By the runs' names, so that one that cannot be read costs no other its replies.
        let oldest = match keep {
            Keep::Since(time) => Some(time),
            Keep::Latest(_) => kept.iter().filter_map(RunName::time).min(),
        };
        let oldest = oldest.and_then(|time| SystemTime::try_from(time).ok());
        let is_unused = |file: &Path| match oldest {
            Some(oldest) => oldest <= now && is_older(file, oldest),
            None => kept.is_empty(),
        };
        remove_from(&self.section(Section::Cache), is_unused)?;
        let is_abandoned = |file: &Path| {
            file.extension().is_none() && (is_unused(file) || is_older(file, now - ABANDONED))
        };
        remove_from(&self.root.join(RUNS), is_abandoned)?;
        remove_from(&self.root.join(CLAIMS), is_abandoned)?;
        remove_from(&self.section(Section::Subjects), |_| kept.is_empty())?;
        Ok(pruned.len())
    }

    /// A run that a remaining replay points to leaves history, and its file moves to `sources`.
    fn delete_runs(&self, pruned: &HashSet<&RunName>) -> Result<(), Error> {
        let (runs, sources) = (self.root.join(RUNS), self.root.join(SOURCES));
        // Listed again under the lock, so that a replay that was just stored keeps its source.
        let _lock = self.lock();
        let mut kept = self.runs()?;
        kept.retain(|run| !pruned.contains(run));
        let summaries = self.read_summaries(&kept).0.into_iter().flatten();
        let needed: HashSet<_> =
            summaries.filter_map(|run| RunName::of_source(&run.replay_of, run.asked_at)).collect();
        for run in pruned {
            if needed.contains(run) {
                file::create_folder(&sources)
                    .and_then(|()| fs::rename(runs.join(&run.0), sources.join(&run.0)))
                    .map_err(|error| Error::Write(sources.clone(), error))?;
            } else {
                remove(&runs.join(&run.0))?;
            }
        }
        let needed: HashSet<_> = needed.iter().map(|run| sources.join(&run.0)).collect();
        remove_from(&sources, |file| !needed.contains(file))?;
        let kept: HashSet<_> = kept.iter().collect();
        self.keep_entries(&kept)?;
        remove_from(&self.root.join(INDEX), |file| {
            // One that cannot be read just now may still be in use.
            fs::read(file).is_ok_and(|bytes| {
                let entries: Vec<Indexed> = serde_json::from_slice(&bytes).unwrap_or_default();
                entries.iter().all(|entry| !kept.contains(&entry.run))
            })
        })
    }
}
