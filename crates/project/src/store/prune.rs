//! Deletes old runs, and the cached replies that quote their documents.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

use super::{Error, Indexed, RunName, Section, Store, files, read_json, stamp};

/// A half-written file of this age was left by a run that was killed.
const ABANDONED: Duration = Duration::from_secs(3600);

#[derive(Debug, Clone, Copy)]
pub enum Keep {
    Latest(usize),
    Since(Timestamp),
}

fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
            Err(Error::Write(path.into(), error))
        }
        _ => Ok(()),
    }
}

fn is_older(path: &Path, than: SystemTime) -> bool {
    path.metadata().and_then(|about| about.modified()).is_ok_and(|modified| modified < than)
}

impl Store {
    /// Returns how many runs it deleted.
    pub fn prune(&self, keep: Keep) -> Result<usize, Error> {
        let mut kept = self.runs()?;
        let pruned = kept.split_off(match keep {
            Keep::Latest(count) => count.min(kept.len()),
            Keep::Since(time) => kept.partition_point(|run| *run >= RunName(stamp(time))),
        });
        let runs = self.root.join("runs");
        pruned.iter().try_for_each(|run| remove(&runs.join(&run.0)))?;

        let now = SystemTime::now();
        let cutoff = match (keep, kept.last()) {
            (Keep::Since(time), _) => Some(time),
            (Keep::Latest(_), oldest) => {
                oldest.and_then(|run| Some(self.load(run).ok()?.created_at))
            }
        };
        let cutoff = cutoff.and_then(|time| time.try_into().ok()).unwrap_or(now);
        let replies =
            files(&self.section(Section::Cache))?.into_iter().filter(|file| is_older(file, cutoff));
        let is_dead = |file: &Path| {
            let entries: Vec<Indexed> = read_json(file).unwrap_or_default();
            entries.iter().all(|entry| !runs.join(&entry.run.0).exists())
        };
        let indexes = files(&self.root.join("index"))?.into_iter().filter(|file| is_dead(file));
        let is_abandoned =
            |file: &Path| file.extension().is_none() && is_older(file, cutoff.max(now - ABANDONED));
        let halves = files(&runs)?.into_iter().filter(|file| is_abandoned(file));
        replies.chain(indexes).chain(halves).try_for_each(|file| remove(&file))?;
        Ok(pruned.len())
    }
}
