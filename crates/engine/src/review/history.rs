//! What history has to say about an artifact.

use panel::review::{self, Job};
use record::reply::Origin;
use record::{Baseline, Key, Outcome, Record};

use super::Request;
use super::origin::origin_of;
use crate::store::Indexed;
use crate::store_cache::Reuse;
use crate::target::{Subject, SubjectIndex};
use crate::{Error, Session, exchanges};

/// Indexes the latest complete run of a text, whatever its name and settings.
fn text_key(text_hash: &str) -> Key {
    Key::of(&("text", text_hash))
}

/// Whether a stored run may serve a job with this text. It reads no record.
pub(super) fn may_replay(session: &Session, text_hash: &str) -> bool {
    let store = session.store().filter(|_| !session.is_fresh());
    store.is_some_and(|store| !store.indexed(&text_key(text_hash)).is_empty())
}

pub(super) struct ReviewHistory<'a> {
    session: &'a Session,
    text_hash: String,
    index: SubjectIndex,
    origin: Origin,
    /// Indexes the complete run of this text with these settings.
    replay: Key,
    /// The same under any name, for a first review, which owes nothing to its subject's past.
    first_replay: Key,
}

impl<'a> ReviewHistory<'a> {
    pub fn new(
        session: &'a Session,
        request: &Request,
        job: &Job,
        text_hash: String,
    ) -> Result<Self, Error> {
        let index = SubjectIndex::open(session, request, job, &text_hash);
        let first_replay = session.replay_key(&[&text_hash, &job.fingerprint()])?;
        Ok(Self {
            session,
            origin: origin_of(session, &request.target, job, &index.key, &text_hash),
            text_hash,
            replay: Key::of(&(&first_replay, &index.key)),
            index,
            first_replay,
        })
    }

    /// Gives the job what the user has said about its findings: replies, and reasons to dismiss.
    pub async fn add_answers(&self, request: &Request, job: &mut Job) -> Result<(), Error> {
        let Request { target, instructions } = request;
        // The hook holds a plan back, and so is a gate too.
        let is_gated = instructions.gated || matches!(target.subject(), Subject::AgentPlan { .. });
        let subject = self.index.followed.as_ref().unwrap_or(&self.index.key);
        job.replies = exchanges::remembered(self.session, subject, target, job, is_gated).await?;
        job.tell_dismissals(|text| self.session.masking().mask("", text));
        Ok(())
    }

    /// Keeps the prompts those of the earlier review of this text, so that its replies still serve.
    pub fn keep_prompts(&self, job: &mut Job, stored: Option<&Record>) {
        let told = match (stored.and_then(Record::review), &job.same_text) {
            (Some(review), _) => Some((review.dismissals_told.clone(), review.terms.clone())),
            (None, Some(run)) => Some((run.dismissals_told.clone(), run.terms.clone())),
            (None, None) => None,
        };
        if let Some((keys, terms)) = told.filter(|_| !self.session.is_fresh()) {
            job.tell_only(&keys, terms.as_ref());
        }
    }

    fn other_texts(&self) -> impl Iterator<Item = &Indexed> {
        self.index.runs.iter().filter(|entry| entry.text_hash != self.text_hash)
    }

    /// The last complete run of this text with these settings.
    pub fn complete_run(&self) -> Option<Record> {
        let first = self.other_texts().next().is_none().then_some(&self.first_replay);
        [&self.replay].into_iter().chain(first).find_map(|key| self.session.finished_run(key))
    }

    /// From the latest run of this same text, which may be at hand already.
    pub fn same_text(&self, job: &Job, at_hand: Option<&Record>) -> Option<Baseline> {
        // Only that run's own findings are shown again.
        let carry_over = |record: &Record| {
            let run = review::carry_over(&record.id, record.review()?, &job.artifact);
            Some(Baseline { closed: Vec::new(), ..run })
        };
        let load = |entry: &Indexed| match at_hand {
            Some(record) if record.id == entry.run.id() => carry_over(record),
            _ => carry_over(&self.session.indexed_run(entry)?),
        };
        let runs = &self.index.runs;
        let same = load(runs.iter().find(|entry| entry.text_hash == self.text_hash)?)?;
        // A later text that differs only in its blank lines is this text too.
        let later = runs.first().filter(|entry| entry.text_hash != self.text_hash).and_then(load);
        let Some(mut later) = later.filter(|run| run.added.is_empty() && run.deleted.is_empty())
        else {
            return Some(same);
        };
        for finding in same.findings {
            if later.findings.iter().all(|known| known.key != finding.key) {
                later.findings.push(finding);
            }
        }
        Some(later)
    }

    /// From the latest run of different text that was this same document. A run whose replies
    /// may not be reused gives no credit either.
    pub fn baseline(&self, job: &Job) -> Option<Baseline> {
        let mut records =
            self.other_texts().filter_map(|entry| self.session.indexed_run(entry)).peekable();
        records.peek()?;
        let reuse = Reuse::for_artifact(job.artifact.kind);
        let baseline = records.find_map(|record| {
            let mut baseline = review::baseline(&record.id, record.review()?, &job.artifact)?;
            baseline
                .credit
                .take_if(|_| self.session.is_fresh() || !reuse.allows(record.asked_at()));
            Some(baseline)
        });
        if baseline.is_none() && self.index.runs[0].text_hash != self.text_hash {
            self.session.notice(format!("{} is a different document from the one last reviewed, so this review starts anew.", job.name));
        }
        baseline
    }

    /// Stores a run, where the next one will look for it.
    pub fn keep(&self, record: &mut Record) {
        if let Outcome::Review(review) = &mut record.outcome {
            review.origin = (!review.findings.is_empty()).then(|| self.origin.clone());
            review.place = Some(project::dirs::place(&self.session.cwd));
        }
        let text_key = text_key(&self.text_hash);
        let (mut keys, mut documents) = (Vec::new(), Vec::new());
        for key in record.review().iter().flat_map(|review| &review.ended) {
            self.session.notice(format!(
                "Finding {key} has ended, since the rule or step that it rested on is gone from this review."
            ));
        }
        // A run that nobody answered is not indexed, so the one before it stays the baseline.
        if let Some(review) = record.review().filter(|review| !review.families.is_empty()) {
            self.index.remember(self.session, review);
            if let Some(former) = &self.index.followed {
                exchanges::copy(self.session, former, &self.index.key);
            }
            documents = self.index.document_keys(self.session, review);
            keys.push(&self.index.key);
            keys.extend([&self.replay, &text_key].into_iter().filter(|_| review.complete));
            keys.extend(
                (review.complete && review.baseline.is_none()).then_some(&self.first_replay),
            );
        }
        keys.extend(&documents);
        self.session.keep_under(record, &keys, &self.text_hash);
    }
}
