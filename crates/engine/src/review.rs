//! Reviews an artifact: replays a stored run if it can, and asks the panel if not.

mod prepare;
mod recall;
mod request;
mod series;

use futures_util::future::join;
use panel::review::{self, Job};
use panel::{Panel, Planned, Roster};
use record::{Outcome, Record};
use verdict::Invalid;

pub use prepare::references;
pub use request::{Request, Revision, read_background, read_beside};
pub(crate) use series::Series;

use crate::session::Sitting;
use crate::{Error, Session, Started, validate};
use prepare::prepare;
use recall::Recall;

async fn sit(
    session: &Session,
    request: &Request,
    job: &mut Job,
    recall: &Recall<'_>,
    started: Started,
) -> Result<Sitting, Error> {
    if !job.needs_models() {
        return Ok(Sitting { panel: session.panel(Roster::default(), started), replay_of: None });
    }
    let stored = recall.complete_run();
    job.same_text = recall.same_text(job, stored.as_ref());
    if let Some(record) = stored {
        job.baseline = record.review().and_then(|review| review.baseline.clone());
        // A new dismissal, for one, can call for a reply that the stored run never asked for.
        if let Some(sitting) = session.replay(record, request.gated, started).await?
            && review::run(&sitting.panel, job).await.is_complete()
        {
            sitting.panel.take_log();
            return Ok(sitting);
        }
    }
    job.baseline = recall.baseline(job);
    session.sit(request.gated, started).await
}

/// Reviews an artifact, and stores the run.
pub async fn run(session: &Session, request: &Request) -> Result<Record, Error> {
    Ok(sit_and_keep(session, request, Started::now()).await?.record)
}

/// A stored review, and what it takes to go on from it.
struct Sat {
    record: Record,
    job: Job,
    panel: Panel,
}

async fn sit_and_keep(
    session: &Session,
    request: &Request,
    started: Started,
) -> Result<Sat, Error> {
    let (mut job, invalid) = prepare(session, request).await?;
    let recall = Recall::new(session, request, &job)?;
    let Sitting { panel, replay_of } = sit(session, request, &mut job, &recall, started).await?;
    let review = match &invalid {
        Some(why) => review::invalid(&job, why),
        None => {
            if replay_of.is_none() {
                session.afford(review::fewest_calls(&panel, &job))?;
            }
            let checks = validate::run_checks(session, &request.checks, started);
            let (reviewed, checks) = join(review::run(&panel, &job), checks).await;
            reviewed.conclude(checks)
        }
    };
    let mut record =
        Record { replay_of, ..started.record(Outcome::Review(Box::new(review)), panel.take_log()) };
    recall.keep(&mut record);
    Ok(Sat { record, job, panel })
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
    let recall = Recall::new(session, request, &job)?;
    let sitting = sit(session, request, &mut job, &recall, started).await;
    let Sitting { panel, replay_of } = session.or_chosen(sitting, started)?;
    let calls = review::plan(&panel, &job);
    for step in job.against.iter().flat_map(|list| list.unjudged(false).steps) {
        session.notice(format!("Step {}, line {}: {}", step.number, step.line, step.text));
    }
    if let (Err(error), None) = (session.afford(calls.len()), &replay_of) {
        session.would_stop(&error);
    }
    Ok(Preview { families: panel.roster.leads().len(), job, invalid, replay_of, calls })
}
