//! Reviews of one document and of its edited copies, under one limit on calls.

use panel::review::{self, Job};
use panel::{Log, Panel};
use record::{Call, Outcome, Review};
use verdict::{Artifact, Document};

use super::history::ReviewHistory;
use super::{Request, StoredReview, run_and_store};
use crate::{Error, Session, Started};

/// Only the first review is stored as one, since only its text is the file's.
pub(crate) struct Series<'a> {
    session: &'a Session,
    request: &'a Request,
    started: Started,
    panel: Panel,
    /// The panel only gives the replies of a stored run.
    is_replaying: bool,
    /// Of the latest review.
    job: Job,
    first_id: String,
    log: Log,
    /// Where the calls of the latest review start in the log.
    latest: usize,
}

impl<'a> Series<'a> {
    /// Reviews the document as `run` would.
    pub async fn start(
        session: &'a Session,
        request: &'a Request,
        started: Started,
    ) -> Result<(Self, Review), Error> {
        let StoredReview { record, job, panel } = run_and_store(session, request, started).await?;
        let Outcome::Review(review) = record.outcome else {
            unreachable!("a review was just made")
        };
        let series = Self {
            session,
            request,
            started,
            panel,
            is_replaying: record.replay_of.is_some(),
            job,
            first_id: record.id,
            log: Log { backends: record.backends, calls: record.calls },
            latest: 0,
        };
        Ok((series, *review))
    }

    /// A panel that can be asked, and the job of the latest review.
    pub async fn seated(&mut self) -> Result<(&Panel, &Job), Error> {
        if std::mem::take(&mut self.is_replaying) {
            self.panel = self.session.panel(self.session.ready(false).await?, self.started);
        }
        Ok((&self.panel, &self.job))
    }

    fn take_log(&mut self) {
        let Log { backends, calls } = self.panel.take_log();
        self.log.backends = backends;
        self.log.calls.extend(calls);
    }

    /// Reviews an edited copy. However much changed, what `earlier` found must be ruled fixed.
    pub async fn again(&mut self, documents: &[Document], earlier: &Review) -> Review {
        self.take_log();
        self.latest = self.log.calls.len();
        self.job.artifact_hash = review::artifact_hash(documents);
        self.job.artifact = match Artifact::new(self.job.artifact.kind, documents, &[]) {
            Ok(artifact) => artifact,
            Err(why) => return review::invalid(&self.job, &why),
        };
        self.job.references =
            super::prepare::broken_references(self.session, &self.job, documents).await;
        self.job.baseline = Some(review::carry_over(&self.first_id, earlier, &self.job.artifact));
        self.job.same_text = None;
        review::run(&self.panel, &self.job).await.conclude(Vec::new())
    }

    /// Stores the latest review as a run, now that the file holds its text.
    pub fn adopt(&mut self, review: &Review) {
        self.take_log();
        // They are paid for in the record of the whole series.
        let calls =
            self.log.calls[self.latest..].iter().map(|call| Call { cached: true, ..call.clone() });
        let log = Log { backends: self.log.backends.clone(), calls: calls.collect() };
        let mut record = Started::now().record(Outcome::Review(Box::new(review.clone())), log);
        let text_hash = self.job.text_hash();
        if let Ok(history) = ReviewHistory::new(self.session, self.request, &self.job, text_hash) {
            history.keep(&mut record);
        }
    }

    /// Every call, from the first review on.
    pub fn into_log(mut self) -> Log {
        self.take_log();
        self.log
    }
}
