//! Reviews an artifact: replays a stored run if it can, and asks the panel if not.

mod against;
mod dismissals;
mod each;
mod history;
mod origin;
mod prepare;
mod prove;
mod series;
mod unreviewed;

use futures_util::future::join;
use panel::review::{self, Job, Proofs, ReviewState, TestRunner};
use panel::{Panel, Planned};
use record::{Check, Outcome, Record};
use verdict::{Invalid, Verdict};

pub use crate::inputs::{read_background, read_beside};
pub use crate::target::{Instructions, Request};
pub(crate) use dismissals::dismissals_in_force;
pub use each::{Each, Folders, OpenEach, Unreviewed};
pub use prepare::references;
pub(crate) use series::Series;
pub use unreviewed::check_empty_change;

use crate::life_cycle::{self, Finished, Mode, Needs, Plan};
use crate::readiness::{Checked, Unready};
use crate::store_cache::Reuse;
use crate::target::Target;
use crate::{Error, Session, Started, validate};
use history::ReviewHistory;
use prepare::{Prepared, prepare};

/// One review, as the life cycle drives it.
struct ReviewTask<'a> {
    session: &'a Session,
    job: Job,
    /// Why there is nothing to send, if that is so.
    invalid: Option<Invalid>,
    checked: Option<Checked>,
    history: ReviewHistory<'a>,
    is_gated: bool,
    target: &'a Target,
    checks: &'a [String],
    /// Only if findings are to be reproduced.
    runner: Option<Box<dyn TestRunner + 'a>>,
    started: Started,
}

impl<'a> ReviewTask<'a> {
    async fn new(
        session: &'a Session,
        request: &'a Request,
        started: Started,
    ) -> Result<Self, Error> {
        let Prepared { mut job, text_hash, invalid, checked } = prepare(session, request).await?;
        let history = ReviewHistory::new(session, request, &job, text_hash)?;
        history.add_answers(request, &mut job).await?;
        let Instructions { gated, checks, .. } = &request.instructions;
        Ok(Self {
            session,
            job,
            invalid,
            checked,
            history,
            target: &request.target,
            is_gated: *gated,
            checks,
            runner: None,
            started,
        })
    }

    async fn prove(&self, reviewed: &mut ReviewState<'_>) -> Proofs {
        match &self.runner {
            Some(runner) => reviewed.prove(&**runner).await,
            None => Proofs::default(),
        }
    }

    async fn run_checks(&self) -> Vec<Check> {
        self.target.as_evidence(validate::run_checks(self.session, self.checks, self.started).await)
    }
}

impl Mode for ReviewTask<'_> {
    fn needs(&self) -> Needs {
        if self.job.needs_models() { Needs::gated(self.is_gated) } else { Needs::Nobody }
    }

    fn reuse(&self) -> Reuse {
        Reuse::for_artifact(self.job.artifact.kind)
    }

    fn stored_run(&mut self) -> Option<Record> {
        let stored = self.history.complete_run();
        self.job.same_text = self.history.same_text(&self.job, stored.as_ref());
        self.history.keep_prompts(&mut self.job, stored.as_ref());
        self.job.set_baseline(stored.as_ref().and_then(|record| record.review()?.baseline.clone()));
        stored
    }

    /// A finding holds for as long as its text does, unless it is dismissed or replied to.
    fn is_settled(&self, stored: &Record) -> bool {
        self.job.dismissals.is_empty()
            && self.job.replies.exchanges.is_empty()
            && stored.review().is_some_and(|review| {
                review.verdict == Verdict::RequestChanges && review.checks.is_empty()
            })
    }

    async fn replay(&mut self, panel: &Panel) -> Option<Outcome> {
        let mut reviewed = review::run(panel, &self.job).await;
        // A new dismissal, for one, can call for a reply that the stored run never asked for.
        if !reviewed.is_complete() {
            return None;
        }
        let proofs = Some(self.prove(&mut reviewed).await).filter(Proofs::is_complete)?;
        Some(Outcome::Review(Box::new(proofs.attach(reviewed.conclude(self.run_checks().await)))))
    }

    fn take_checked(&mut self) -> Option<Checked> {
        self.checked.take()
    }

    fn prepare(&mut self, _: &Panel) -> Result<(), Error> {
        if self.job.needs_models() {
            self.job.set_baseline(self.history.baseline(&self.job));
        }
        Ok(())
    }

    fn admit(&self, panel: &Panel, _: &[Unready]) -> Result<(), Error> {
        self.session.afford(review::fewest_calls(panel, &self.job))
    }

    fn plan(&self, panel: &Panel) -> Vec<Planned> {
        review::plan(panel, &self.job)
    }

    async fn ask(&mut self, panel: &Panel) -> Outcome {
        let review = match &self.invalid {
            Some(why) => review::invalid(&self.job, why),
            None => {
                let (mut reviewed, checks) =
                    join(review::run(panel, &self.job), self.run_checks()).await;
                self.prove(&mut reviewed).await.attach(reviewed.conclude(checks))
            }
        };
        Outcome::Review(Box::new(review))
    }

    fn keep(&self, record: &mut Record) {
        self.history.keep(record);
    }
}

/// Reviews an artifact, and stores the run.
pub async fn run(session: &Session, request: &Request) -> Result<Record, Error> {
    Ok(run_and_store(session, request, Started::now()).await?.record)
}

/// A stored review, and what it takes to go on from it.
struct StoredReview {
    record: Record,
    job: Job,
    panel: Panel,
}

async fn run_and_store(
    session: &Session,
    request: &Request,
    started: Started,
) -> Result<StoredReview, Error> {
    let mut task = ReviewTask::new(session, request, started).await?;
    if request.instructions.prove {
        task.runner = prove::open(session, task.target, &task.job, started).await?;
    }
    let Finished { record, panel } = life_cycle::run(session, &mut task, started).await?;
    Ok(StoredReview { record, job: task.job, panel })
}

/// What a review would do.
pub struct Preview {
    pub job: Job,
    pub invalid: Option<Invalid>,
    /// The stored run that would be replayed, with no call.
    pub replay_of: Option<String>,
    /// The reviewers' calls. Those of verifiers depend on the replies to these.
    pub calls: Vec<Planned>,
    pub families: usize,
}

/// Calls no model and stores nothing. With no backend ready, it shows those that are chosen.
pub async fn preview(session: &Session, request: &Request) -> Result<Preview, Error> {
    let mut task =
        ReviewTask { checks: &[], ..ReviewTask::new(session, request, Started::now()).await? };
    if request.instructions.prove {
        prove::preview(session, task.target, &task.job)?;
    }
    let Plan { replay_of, calls, families } = life_cycle::plan(session, &mut task).await?;
    let ReviewTask { job, invalid, .. } = task;
    if calls.is_empty() && replay_of.is_none() && job.needs_models() {
        session.notice(
            "No backend's context has room for the artifact. Pass less beside it, or raise context_tokens.".into(),
        );
    }
    Ok(Preview { families, job, invalid, replay_of, calls })
}
