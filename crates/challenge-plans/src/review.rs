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
pub use request::{Request, Revision, read_beside};
pub(crate) use series::Series;

use crate::{Error, Session, Started, validate};
use prepare::prepare;
use recall::Recall;

/// Who is to review, and the stored run whose replies they will give if there is one.
struct Sitting {
    panel: Panel,
    replay_of: Option<String>,
}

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
    let chosen = session.chosen()?;
    let mut stored = recall.complete_run();
    let mut ready = None;
    // A stored run that had fewer backends than are ready now is not the best that we can do.
    if let Some(record) = &stored {
        let had = |member: &panel::Member| {
            record.backends.iter().any(|backend| backend.name == member.name)
        };
        let had_quorum = Recall::roster(record, &chosen).leads().len() >= job.min_families;
        if !chosen.0.iter().all(|member| member.standby || had(member))
            || request.gated && !had_quorum
        {
            match session.ready(request.gated).await {
                Ok(roster) if roster.0.iter().all(had) => ready = Some(roster),
                Ok(roster) => (stored, ready) = (None, Some(roster)),
                Err(error) if request.gated && !had_quorum => return Err(error),
                Err(_) => {}
            }
        }
    }
    job.same_text = recall.same_text(stored.as_ref());
    if let Some(record) = stored {
        job.baseline = record.review().and_then(|review| review.baseline.clone());
        let panel =
            session.panel(Recall::roster(&record, &chosen), started).replaying(record.calls);
        // A new dismissal, for one, can call for a reply that the stored run never asked for.
        if review::run(&panel, job).await.is_complete() {
            panel.take_log();
            return Ok(Sitting { panel, replay_of: Some(record.replay_of.unwrap_or(record.id)) });
        }
    }
    job.baseline = recall.baseline(job);
    let roster = match ready {
        Some(roster) => roster,
        None => session.ready(request.gated).await?,
    };
    Ok(Sitting { panel: session.panel(roster, started), replay_of: None })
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
    let Sitting { panel, replay_of } = match sit(session, request, &mut job, &recall, started).await
    {
        Err(Error::NotReady(why)) => {
            session.notice(format!(
                "A real run would stop: {}",
                why.split_whitespace().collect::<Vec<_>>().join(" ")
            ));
            Sitting { panel: session.panel(session.chosen()?, started), replay_of: None }
        }
        other => other?,
    };
    let calls = review::plan(&panel, &job);
    for step in job.against.iter().flat_map(|list| list.unjudged(false).steps) {
        session.notice(format!("Step {}, line {}: {}", step.number, step.line, step.text));
    }
    if let (Err(error), None) = (session.afford(calls.len()), &replay_of) {
        session.notice(format!("A real run would stop: {error}."));
    }
    Ok(Preview { families: panel.roster.leads().len(), job, invalid, replay_of, calls })
}
