//! Records for what no model was asked about.

use panel::review::{self, Job};
use panel::{Log, Roster};
use record::{Outcome, Record, Review};
use verdict::{Artifact, ArtifactType, CheckStatus, Invalid, Verdict};

use super::Request;
use crate::{Error, Session, Started, validate};

fn empty_job(name: &str, kind: ArtifactType) -> Job {
    Job::new(name, Artifact::nothing(kind), String::new())
}

/// It is not stored.
pub(super) fn of_error(name: &str, kind: ArtifactType, verdict: Verdict, error: &Error) -> Record {
    let cause = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    let review = Review {
        verdict,
        reason: format!("Not reviewed: {}.", cause.trim_end_matches('.')),
        next_step: "Fix that, then run again.".into(),
        ..review::invalid(&empty_job(name, kind), &Invalid::Empty(kind))
    };
    let log = Log { backends: Vec::new(), calls: Vec::new() };
    Started::now().record(Outcome::Review(Box::new(review)), log)
}

/// Runs the checks of a request that has nothing to review. None if they all pass.
pub async fn check_empty_change(session: &Session, request: &Request) -> Option<Record> {
    let started = Started::now();
    let checks = validate::run_checks(session, &request.instructions.checks, started).await;
    let checks = request.target.as_evidence(checks);
    if checks.iter().all(|check| check.status == CheckStatus::Passed) {
        return None;
    }
    let mut job = empty_job(&request.target.name, ArtifactType::Diff);
    job.profile = session.settings.profile;
    let panel = session.panel(Roster::default(), started);
    let review = review::run(&panel, &job).await.conclude(checks);
    let mut record = started.record(Outcome::Review(Box::new(review)), panel.take_log());
    session.keep(&mut record);
    Some(record)
}
