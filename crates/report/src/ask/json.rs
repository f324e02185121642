//! An exchange for scripts. The comments here are the schema's descriptions.

use record::ask::{Exchange, Intensity, Intent, Judgement, Part, Role, Route};
use record::{Cause, Record};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Cost, Status, independence, status};
use crate::json::Common;

/// A question, its answer, the challenge and the judgement.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "challenge-plans ask")]
pub struct Report<'a> {
    /// Always `ask`, also for a turn of `chat`.
    mode: &'static str,
    status: Status,
    question: &'a str,
    files: Vec<&'a str>,
    /// The `run_id` of the turn before this one.
    previous: Option<&'a str>,
    route: Route,
    intensity: Intensity,
    persona: Option<&'a str>,
    /// The challenger read the original answer.
    rebuttal: bool,
    /// Set when one family played two of original, challenger and judge.
    shared_family: Option<String>,
    /// Null if it was not asked, as for `challenger` and `judge`.
    classifier: Option<Played<'a, Intent>>,
    original: Played<'a, String>,
    challenger: Option<Played<'a, String>>,
    judge: Option<Played<'a, Judgement>>,
    #[serde(flatten)]
    common: Common<'a>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Played{T}")]
struct Played<'a, T> {
    /// Who replied or, if nobody did, who was asked first.
    backend: &'a str,
    model_family: &'a str,
    /// Null unless a whole reply came.
    reply: Option<&'a T>,
    failures: Vec<Failed<'a>>,
    #[serde(flatten)]
    cost: Cost,
}

#[derive(Serialize, JsonSchema)]
struct Failed<'a> {
    backend: &'a str,
    reason: Cause,
    message: &'a str,
}

fn played<'a, T>(role: Role, part: &'a Part<T>, record: &Record) -> Played<'a, T> {
    let failures = part.failures.iter().map(|failure| Failed {
        backend: &failure.backend,
        reason: failure.cause,
        message: &failure.message,
    });
    Played {
        backend: &part.backend,
        model_family: part.family.as_str(),
        reply: part.reply.as_ref(),
        failures: failures.collect(),
        cost: Cost::of(role, record),
    }
}

impl<'a> Report<'a> {
    pub fn new(exchange: &'a Exchange, record: &'a Record) -> Self {
        let Exchange { classifier, original, challenger, judge, .. } = exchange;
        Self {
            mode: "ask",
            status: status(exchange),
            question: &exchange.question,
            files: exchange.attachments.iter().map(|file| &*file.path).collect(),
            previous: exchange.previous.as_deref(),
            route: exchange.route,
            intensity: exchange.intensity,
            persona: exchange.persona.as_deref(),
            rebuttal: exchange.rebuttal,
            shared_family: independence(exchange),
            classifier: classifier.as_ref().map(|part| played(Role::Classifier, part, record)),
            original: played(Role::Original, original, record),
            challenger: challenger.as_ref().map(|part| played(Role::Challenger, part, record)),
            judge: judge.as_ref().map(|part| played(Role::Judge, part, record)),
            common: Common::of(record),
        }
    }
}
