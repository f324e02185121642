//! A line for each run, added as the run is stored: its place in history, and its summary.
//!
//! The order of the lines is the true order of the runs, whatever the clock said. A run that has
//! no line, as in format 1, goes by its time, and gets one when its summary is first needed.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};

use jiff::Timestamp;
use record::summary::RunSummary;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::file::{self, Durability};
use super::{Error, RUNS, RunName, Store};

const JOURNAL: &str = "journal.jsonl";

#[derive(Serialize, Deserialize)]
pub(super) struct Entry<S> {
    pub run: RunName,
    /// The line was added later than the run, so its place says nothing.
    pub is_late: bool,
    pub summary: S,
}

/// Each line starts with its own line break, so one that a crash cut short damages no other.
fn write_lines<S: Serialize>(out: &mut impl Write, entries: &[Entry<S>]) -> io::Result<()> {
    let mut bytes = Vec::new();
    for entry in entries {
        bytes.push(b'\n');
        serde_json::to_writer(&mut bytes, entry)?;
    }
    out.write_all(&bytes)
}

impl Store {
    /// Oldest first. Like a missing line, a damaged one is worked out again from its run.
    fn entries<S: DeserializeOwned>(&self) -> impl Iterator<Item = Entry<S>> {
        let file = File::open(self.root.join(JOURNAL)).into_iter();
        let lines = file.flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
        lines.filter_map(|line| serde_json::from_slice(&line).ok())
    }

    /// The caller holds the lock.
    pub(super) fn add_entries(&self, entries: &[Entry<RunSummary>]) -> Result<(), Error> {
        file::open(&self.root, JOURNAL)
            .and_then(|mut file| write_lines(&mut file, entries))
            .map_err(|error| Error::Write(self.root.join(JOURNAL), error))
    }

    /// Drops the lines of runs that are gone. The caller holds the lock.
    pub(super) fn keep_entries(&self, runs: &HashSet<&RunName>) -> Result<(), Error> {
        if !self.root.join(JOURNAL).exists() {
            return Ok(());
        }
        let kept: Vec<Entry<RunSummary>> =
            self.entries().filter(|entry| runs.contains(&entry.run)).collect();
        file::write(&self.root, JOURNAL, Durability::Synced, |out| write_lines(out, &kept))
            .map(drop)
    }

    fn run_files(&self) -> Result<HashSet<RunName>, Error> {
        let files = file::list(&self.root.join(RUNS))?.into_iter();
        let names = files.filter_map(|file| file.file_name()?.to_str().map(String::from));
        Ok(names.filter(|name| name.ends_with(".json")).map(RunName).collect())
    }

    /// Newest first.
    pub fn runs(&self) -> Result<Vec<RunName>, Error> {
        let mut files = self.run_files()?;
        let placed = self.entries::<IgnoredAny>().filter(|entry| !entry.is_late);
        let mut placed: Vec<_> = placed.filter_map(|entry| files.take(&entry.run)).collect();
        // Of a run with no place and a time that has not come, nothing says that it is recent.
        let now = RunName::new(Timestamp::now(), "");
        let (mut dated, mut ahead): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|run| *run < now);
        dated.sort_unstable();
        ahead.sort_unstable_by(|a, b| b.cmp(a));
        let mut runs = Vec::new();
        while let Some(run) = if dated.last() > placed.last() { dated.pop() } else { placed.pop() }
        {
            runs.push(run);
        }
        runs.extend(ahead);
        Ok(runs)
    }

    /// The summaries of `runs`, in their order, and an error for each that cannot be read.
    ///
    /// It opens only the records that have no line yet, and gives them one.
    pub fn summaries(&self, runs: &[RunName]) -> Vec<Result<RunSummary, Error>> {
        let (summaries, late) = self.read_summaries(runs);
        if !late.is_empty() {
            let _lock = self.lock();
            // A store that cannot be written is only slower to sum.
            let _ = self.add_entries(&late);
        }
        summaries
    }

    /// With the lines that the journal lacks.
    pub(super) fn read_summaries(
        &self,
        runs: &[RunName],
    ) -> (Vec<Result<RunSummary, Error>>, Vec<Entry<RunSummary>>) {
        let mut known: HashMap<RunName, RunSummary> =
            self.entries().map(|entry| (entry.run, entry.summary)).collect();
        let mut late = Vec::new();
        let summary = |run: &RunName| match known.remove(run) {
            Some(summary) => Ok(summary),
            None => {
                let summary = RunSummary::of(&self.load(run)?);
                late.push(Entry { run: run.clone(), is_late: true, summary: summary.clone() });
                Ok(summary)
            }
        };
        let summaries = runs.iter().map(summary).collect();
        (summaries, late)
    }
}
