//! What history has to say about an artifact.

use panel::digest;
use panel::review::{self, Job};
use record::{Baseline, Finding, Record};

use super::Request;
use crate::store::Indexed;
use crate::target::SubjectIndex;
use crate::{Error, Session};

pub(super) struct ReviewHistory<'a> {
    session: &'a Session,
    text_hash: String,
    index: SubjectIndex,
    /// Indexes the complete run of this text with these settings.
    replay: String,
    /// The same under any name, for a first review, which owes nothing to its subject's past.
    first_replay: String,
}

impl<'a> ReviewHistory<'a> {
    pub fn new(session: &'a Session, request: &Request, job: &Job) -> Result<Self, Error> {
        let text_hash = job.text_hash();
        let index = SubjectIndex::open(session, request, job, &text_hash);
        let first_replay = session.replay_key(&[&text_hash, &job.fingerprint()])?;
        Ok(Self {
            session,
            text_hash,
            replay: digest([&*first_replay, &*index.key]),
            index,
            first_replay,
        })
    }

    fn other_texts(&self) -> impl Iterator<Item = &Indexed> {
        self.index.runs.iter().filter(|entry| entry.text_hash != self.text_hash)
    }

    /// The last complete run of this text with these settings.
    pub fn complete_run(&self) -> Option<Record> {
        let first = self.other_texts().next().is_none().then_some(&self.first_replay);
        [&self.replay].into_iter().chain(first).find_map(|key| self.session.finished_run(key))
    }

    /// The findings of the latest run of this same text, which may be at hand already.
    pub fn same_text(&self, job: &Job, at_hand: Option<&Record>) -> Vec<Finding> {
        let findings = |record: &Record| record.review().map(|review| review.findings.clone());
        let latest = self.index.runs.iter().find(|entry| entry.text_hash == self.text_hash);
        let found = latest.and_then(|entry| match at_hand {
            Some(record) if record.id == entry.run.id() => findings(record),
            _ => findings(&self.session.indexed_run(entry)?),
        });
        let mut findings = found.unwrap_or_default();
        // A later text that differs only in its blank lines is this text too.
        if latest.is_some()
            && let Some(later) =
                self.index.runs.first().filter(|entry| entry.text_hash != self.text_hash)
            && let Some(record) = self.session.indexed_run(later)
            && let Some(baseline) =
                record.review().map(|later| review::carry_over(&record.id, later, &job.artifact))
            && baseline.added.is_empty()
            && baseline.deleted.is_empty()
        {
            findings.retain(|known| baseline.findings.iter().all(|later| later.key != known.key));
            findings.extend(baseline.findings);
        }
        findings
    }

    /// From the latest run of different text that was this same document.
    pub fn baseline(&self, job: &Job) -> Option<Baseline> {
        let mut records =
            self.other_texts().filter_map(|entry| self.session.indexed_run(entry)).peekable();
        records.peek()?;
        let baseline = records
            .find_map(|record| review::baseline(&record.id, record.review()?, &job.artifact));
        if baseline.is_none() && self.index.runs[0].text_hash != self.text_hash {
            self.session.notice(format!("{} is a different document from the one last reviewed, so this review starts anew.", job.name));
        }
        baseline
    }

    /// Stores a run, where the next one will look for it.
    pub fn keep(&self, record: &mut Record) {
        let mut keys = Vec::new();
        // A run that read nothing knows nothing, and must not stand between two that did.
        if let Some(review) = record.review().filter(|review| !review.families.is_empty()) {
            self.index.remember(self.session, review);
            keys.push(&*self.index.key);
            keys.extend(review.complete.then_some(&*self.replay));
            keys.extend(
                (review.complete && review.baseline.is_none()).then_some(&*self.first_replay),
            );
        }
        self.session.keep_under(record, &keys, &self.text_hash);
    }
}
