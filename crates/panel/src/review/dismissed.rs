//! Tells reviewers why the user dismissed a finding.
//!
//! What they are told is part of their prompt. So a text keeps the dismissals that it was first
//! reviewed with, and a later `dismiss` costs no call. One that is undone leaves the prompt, and
//! with it go the replies that it may have silenced.

use record::{Baseline, Objection};
use verdict::Index;
use verdict::dismissal::ReadFile;
use verdict::objection::Terms;

use super::Job;
use crate::prompt;

/// Every reviewer's call pays for these.
const MOST_TOLD: usize = 20;
const MOST_CHARACTERS: usize = 300;

/// A dismissal that reviewers are told of.
#[derive(Clone)]
pub struct ToldDismissal {
    pub key: String,
    /// Of each wording.
    pub titles: Vec<String>,
    pub reason: String,
}

impl Job {
    /// Has reviewers told of the dismissals that apply to this text. `admit` masks a reason.
    pub fn tell_dismissals(&mut self, admit: impl Fn(&str) -> String) {
        if self.dismissals.is_empty() {
            return;
        }
        let texts = self.artifact.sources().iter().chain(self.background());
        let index = Index::new(texts.cloned().collect());
        let read = self.repository.as_ref().map(|tree| |path: &str| tree.text(path));
        let read = read.as_ref().map(|read| read as ReadFile);
        let mut told: Vec<ToldDismissal> = Vec::new();
        for dismissal in &self.dismissals {
            if told.len() < MOST_TOLD
                && told.iter().all(|known| known.key != dismissal.key)
                && !dismissal.applicable(&index, read).is_empty()
            {
                told.push(ToldDismissal {
                    key: dismissal.key.clone(),
                    titles: dismissal.objections.iter().map(|one| admit(&one.title)).collect(),
                    reason: admit(&dismissal.reason),
                });
            }
        }
        self.told = told;
    }

    /// Tells no more than an earlier review of this same text did, if its replies can be reused.
    pub fn tell_only(&mut self, keys: &[String], terms: Option<&Terms>) {
        if terms.is_none_or(|terms| terms.hash == self.terms([]).hash) {
            self.told.retain(|told| keys.contains(&told.key));
        }
    }

    /// Sets the baseline. It vouches for no line if its reviewers may have left out a problem for
    /// a dismissal that no longer holds.
    pub fn set_baseline(&mut self, baseline: Option<Baseline>) {
        self.baseline = baseline;
        let Some(earlier) = &mut self.baseline else { return };
        let is_lifted = |key: &String| {
            self.told.iter().all(|told| told.key != *key)
                && earlier.findings.iter().all(|finding| finding.key != *key)
        };
        if earlier.dismissals_told.iter().any(is_lifted) {
            (earlier.credit, earlier.complete_at) = (None, None);
        }
    }

    pub(super) fn is_told_of(&self, objection: &Objection) -> bool {
        self.told.iter().any(|told| told.titles.contains(&objection.title))
    }

    /// A line for each.
    pub(super) fn told_lines(&self) -> Vec<String> {
        let short = |text: &str| prompt::shortened(&prompt::one_line(text), MOST_CHARACTERS);
        let line = |told: &ToldDismissal| {
            let title = short(told.titles.first().map_or("", |title| title.trim_end_matches('.')));
            format!("{title}. Their reason: {}", short(&told.reason))
        };
        self.told.iter().map(line).collect()
    }
}
