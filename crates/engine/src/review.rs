//! Reviews an artifact: replays a stored run if it can, and asks the panel if not.

mod history;
mod prepare;
mod request;
mod series;

use futures_util::future::join;
use panel::review::{self, Job};
use panel::{Panel, Planned, Roster};
use record::{Outcome, Record};
use verdict::Invalid;

pub use prepare::references;
pub(crate) use request::read_documents;
pub use request::{Instructions, Request, read_background, read_beside};
pub(crate) use series::Series;

use crate::session::PanelSource;
use crate::{Error, Session, Started, validate};
use history::ReviewHistory;
use prepare::prepare;

async fn replay_or_connect(
    session: &Session,
    request: &Request,
    job: &mut Job,
    history: &ReviewHistory<'_>,
    started: Started,
) -> Result<PanelSource, Error> {
    if !job.needs_models() {
        return Ok(PanelSource {
            panel: session.panel(Roster::default(), started),
            replay_of: None,
        });
    }
    let stored = history.complete_run();
    job.same_text = history.same_text(job, stored.as_ref());
    if let Some(record) = stored {
        job.baseline = record.review().and_then(|review| review.baseline.clone());
        // A new dismissal, for one, can call for a reply that the stored run never asked for.
        if let Some(source) = session.replay(record, request.instructions.gated, started).await?
            && review::run(&source.panel, job).await.is_complete()
        {
            source.panel.take_log();
            return Ok(source);
        }
    }
    job.baseline = history.baseline(job);
    session.connect(request.instructions.gated, started).await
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
    let (mut job, invalid) = prepare(session, request).await?;
    let history = ReviewHistory::new(session, request, &job)?;
    let PanelSource { panel, replay_of } =
        replay_or_connect(session, request, &mut job, &history, started).await?;
    let review = match &invalid {
        Some(why) => review::invalid(&job, why),
        None => {
            if replay_of.is_none() {
                session.afford(review::fewest_calls(&panel, &job))?;
            }
            let checks = validate::run_checks(session, &request.instructions.checks, started);
            let (reviewed, checks) = join(review::run(&panel, &job), checks).await;
            reviewed.conclude(checks)
        }
    };
    let mut record =
        Record { replay_of, ..started.record(Outcome::Review(Box::new(review)), panel.take_log()) };
    history.keep(&mut record);
    Ok(StoredReview { record, job, panel })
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
    let started = Started::now();
    let (mut job, invalid) = prepare(session, request).await?;
    let history = ReviewHistory::new(session, request, &job)?;
    let source = replay_or_connect(session, request, &mut job, &history, started).await;
    let PanelSource { panel, replay_of } = session.or_unprobed(source, started)?;
    let calls = review::plan(&panel, &job);
    for step in job.against.iter().flat_map(|list| list.unjudged(false).steps) {
        session.notice(format!("Step {}, line {}: {}", step.number, step.line, step.text));
    }
    if let (Err(error), None) = (session.afford(calls.len()), &replay_of) {
        session.would_stop(&error);
    }
    Ok(Preview {
        families: panel.roster.first_of_each_family().len(),
        job,
        invalid,
        replay_of,
        calls,
    })
}
