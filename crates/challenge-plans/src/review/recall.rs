//! What history has to say about an artifact.

use std::io::ErrorKind;

use panel::review::{self, Job};
use panel::{Member, Roster, digest};
use record::{Baseline, Finding, Record};

use super::Request;
use crate::store::{self, Indexed};
use crate::{Error, Session};

pub(super) struct Recall<'a> {
    session: &'a Session,
    text_hash: String,
    /// Indexes every run of this artifact, whatever its text and settings.
    subject: String,
    /// The latest run of each of its last few texts.
    runs: Vec<Indexed>,
    /// Indexes the complete run of this text with these settings.
    replay: String,
    /// The same under any name, for a first review, which owes nothing to its subject's past.
    first_replay: String,
}

impl<'a> Recall<'a> {
    pub fn new(session: &'a Session, request: &Request, job: &Job) -> Result<Self, Error> {
        let subject = {
            let against = request.against.as_ref().map(|document| session.cwd.join(&document.path));
            let against = against.map(|path| path.canonicalize().unwrap_or(path));
            digest([
                &request.subject,
                &format!("{:?}", (job.artifact.kind, against, &request.steps)),
            ])
        };
        let text_hash = job.text_hash();
        let backend = |member: &Member| {
            format!(
                "{:?}",
                (
                    &member.name,
                    &member.family,
                    &member.fallback,
                    member.standby,
                    member.backend.describe()
                )
            )
        };
        let settings = session.chosen()?.0.iter().map(backend).collect::<String>();
        let first_replay =
            digest([env!("CARGO_PKG_VERSION"), &text_hash, &job.fingerprint(), &settings]);
        Ok(Self {
            session,
            text_hash,
            runs: session.store().map(|store| store.indexed(&subject)).unwrap_or_default(),
            replay: digest([&first_replay, &subject]),
            subject,
            first_replay,
        })
    }

    /// A run that was pruned is no fault.
    fn load(&self, entry: &Indexed) -> Option<Record> {
        match self.session.store()?.load(&entry.run) {
            Err(store::Error::Read(_, error)) if error.kind() == ErrorKind::NotFound => None,
            result => self.session.warn(result),
        }
    }

    fn other_texts(&self) -> impl Iterator<Item = &Indexed> {
        self.runs.iter().filter(|entry| entry.text_hash != self.text_hash)
    }

    /// The last complete run of this text with these settings.
    pub fn complete_run(&self) -> Option<Record> {
        let store = self.session.store().filter(|_| !self.session.is_fresh())?;
        let first = self.other_texts().next().is_none().then_some(&self.first_replay);
        [&self.replay]
            .into_iter()
            .chain(first)
            .find_map(|key| self.load(store.indexed(key).first()?))
    }

    /// The members that a stored run had.
    pub fn roster(record: &Record, chosen: &Roster) -> Roster {
        let seated = |name: &str| {
            record.review().is_some_and(|review| {
                review.seats.iter().any(|seat| seat.backend == name && seat.failures.is_empty())
            })
        };
        let members = record.backends.iter().filter_map(|used| {
            let member = chosen.named(&used.name)?;
            Some(Member {
                per_token: used.per_token,
                standby: member.standby && !seated(&used.name),
                ..member.clone()
            })
        });
        Roster(members.collect())
    }

    /// The findings of the latest run of this same text, which may be at hand already.
    pub fn same_text(&self, at_hand: Option<&Record>) -> Vec<Finding> {
        let findings = |record: &Record| record.review().map(|review| review.findings.clone());
        let latest = self.runs.iter().find(|entry| entry.text_hash == self.text_hash);
        let found = latest.and_then(|entry| match at_hand {
            Some(record) if record.id == entry.run.id() => findings(record),
            _ => findings(&self.load(entry)?),
        });
        found.unwrap_or_default()
    }

    /// From the latest run of different text that was this same document.
    pub fn baseline(&self, job: &Job) -> Option<Baseline> {
        let mut records = self.other_texts().filter_map(|entry| self.load(entry)).peekable();
        records.peek()?;
        let baseline = records
            .find_map(|record| review::baseline(&record.id, record.review()?, &job.artifact));
        if baseline.is_none() && self.runs[0].text_hash != self.text_hash {
            self.session.notice(format!("{} is a different document from the one last reviewed, so this review starts anew.", job.name));
        }
        baseline
    }

    /// Stores a run, where the next one will look for it.
    pub fn keep(&self, record: &mut Record) {
        let (Some(run), Some(store)) = (self.session.keep(record), self.session.store()) else {
            return;
        };
        // A run that read nothing knows nothing, and must not stand between two that did.
        let Some(review) = record.review().filter(|review| !review.families.is_empty()) else {
            return;
        };
        let replay = review.complete.then_some(&self.replay);
        let first = (review.complete && review.baseline.is_none()).then_some(&self.first_replay);
        for key in [&self.subject].into_iter().chain(replay).chain(first) {
            self.session.warn(
                store.index(key, Indexed { text_hash: self.text_hash.clone(), run: run.clone() }),
            );
        }
        record.notices = self.session.notices();
    }
}
