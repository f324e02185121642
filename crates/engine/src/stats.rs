//! Sums the stored runs, or a folder of saved ones, to show whether reviews earn their quota.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use project::text::{self, Limit};
use record::Checkout;
use record::summary::RunSummary;
use record::words::count;
use report::stats::{Linking, summaries_of_report};

pub use report::stats::Stats;

use crate::Error;
use crate::store::{self, Store};

/// Of the files that could not be counted, this many are named.
const MOST_NAMED: usize = 10;

/// Which runs count. The default is all.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub since: Option<Timestamp>,
    pub repository: Option<Repository>,
}

#[derive(Debug, Clone)]
pub enum Repository {
    /// This one, with its linked worktrees.
    At(Checkout),
    /// Any whose folder has this name.
    Named(String),
}

impl Repository {
    /// From a folder in a repository, or else a repository's name.
    pub fn find(word: &str, cwd: &Path) -> Result<Self, Error> {
        let folder = cwd.join(word);
        let is_path = word.starts_with('.') || word.contains(std::path::is_separator);
        if !is_path && !folder.join(".git").exists() {
            return Ok(Self::Named(word.into()));
        }
        store::checkout(&folder).map(Self::At).ok_or_else(|| {
            Error::input(format!("{word} is in no git repository"))
                .with_hint("Name a folder in one, or a repository that `history list` shows.")
        })
    }

    fn name(&self) -> &str {
        match self {
            Self::At(checkout) => checkout.name(),
            Self::Named(name) => name,
        }
    }

    fn has(&self, run: &Checkout) -> bool {
        match self {
            Self::At(checkout) => checkout.repository == run.repository,
            Self::Named(name) => name.eq_ignore_ascii_case(run.name()),
        }
    }
}

fn sum(
    mut runs: Vec<RunSummary>,
    mut skipped: Vec<String>,
    filter: &Filter,
    linking: Linking,
) -> Stats {
    if skipped.len() > MOST_NAMED {
        let more = skipped.split_off(MOST_NAMED).len();
        skipped.push(format!("And {}.", count(more, "more file")));
    }
    if let Some(repository) = &filter.repository {
        let is_recent =
            |run: &&RunSummary| filter.since.is_none_or(|since| run.created_at >= since);
        let unplaced = runs.iter().filter(is_recent).filter(|run| run.checkout.is_none()).count();
        if unplaced > 0 {
            skipped.push(format!("{} with no recorded repository.", count(unplaced, "run")));
        }
        runs.retain(|run| run.checkout.as_ref().is_some_and(|checkout| repository.has(checkout)));
    }
    let mut stats = Stats::of(&runs, filter.since, linking);
    stats.repository = filter.repository.as_ref().map(|repository| repository.name().into());
    stats.skipped = skipped;
    stats
}

/// It reads the store's summaries, and no record that has one.
pub fn of_store(store: &Store, filter: &Filter) -> Result<Stats, Error> {
    let (mut runs, mut skipped) = (Vec::new(), Vec::new());
    for summary in store.summaries(&store.runs().map_err(Error::system)?).into_iter().rev() {
        match summary {
            Ok(summary) => runs.push(summary),
            Err(error) => skipped.push(format!("{error}.")),
        }
    }
    Ok(sum(runs, skipped, filter, Linking::ByBaseline))
}

/// Adds the JSON files in and under a folder. It follows no link to a folder.
fn json_files(folder: &Path, files: &mut Vec<PathBuf>) -> Result<(), Error> {
    let blame =
        |error| Error::input(format!("{}: cannot be read as a folder: {error}", folder.display()));
    for entry in fs::read_dir(folder).map_err(blame)? {
        let entry = entry.map_err(blame)?;
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            json_files(&path, files)?;
        } else if path.is_file()
            && path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"))
        {
            files.push(path);
        }
    }
    Ok(())
}

fn read_reports(path: &Path) -> Result<Vec<RunSummary>, String> {
    let json = text::read_file(path, Limit::ARTIFACT).map_err(|error| format!("{error}."))?;
    let modified = path.metadata().and_then(|about| about.modified()).ok();
    let saved_at = modified.and_then(|time| time.try_into().ok()).unwrap_or_else(Timestamp::now);
    summaries_of_report(&json, saved_at).map_err(|error| {
        format!("{} is neither a JSON report nor a saved record ({error}).", path.display())
    })
}

/// Sums the files that `--sink json` or `--save` wrote. A run that is there twice counts once.
pub fn of_folder(folder: &Path, filter: &Filter) -> Result<Stats, Error> {
    let mut files = Vec::new();
    json_files(folder, &mut files)?;
    files.sort();
    let (mut by_id, mut skipped) = (BTreeMap::new(), Vec::new());
    for path in files {
        // A record says more than the report of the same run, so it replaces that.
        if let Ok(record) = store::read_record(&path) {
            by_id.insert(record.id.clone(), RunSummary::of(&record));
            continue;
        }
        match read_reports(&path) {
            Ok(runs) => {
                runs.into_iter().for_each(|run| _ = by_id.entry(run.id.clone()).or_insert(run))
            }
            Err(why) => skipped.push(why),
        }
    }
    let mut runs: Vec<_> = by_id.into_values().collect();
    runs.sort_by_key(|run| run.created_at);
    // Each machine has its own path for a repository, so only the name tells them apart.
    for checkout in runs.iter_mut().filter_map(|run| run.checkout.as_mut()) {
        checkout.repository = checkout.name().into();
    }
    let repository = filter.repository.as_ref().map(|one| Repository::Named(one.name().into()));
    Ok(sum(runs, skipped, &Filter { repository, since: filter.since }, Linking::ByName))
}
