//! The public JSON of `solve`.

use record::solve::{Mode, Section, Solution, Status};
use record::{Cause, Failure, Objection, Passage, Record};
use schemars::JsonSchema;
use serde::Serialize;
use verdict::{Answer, Severity, State};

use super::tone::ToneCheck;
use crate::json::Common;

/// The report of `challenge-plans solve --sink json`.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "challenge-plans solve")]
pub struct Report<'a> {
    mode: Mode,
    status: Status,
    reason: &'a str,
    task: &'a str,
    dept: Option<&'a str>,
    /// The text that was last reviewed. Null if none was.
    #[serde(rename = "final")]
    text: Option<&'a str>,
    /// What was written after that, and got no review.
    unreviewed: Option<&'a str>,
    /// False if a failure cut it short. Running it again resumes it.
    complete: bool,
    /// Whether the last critic's family wrote none of the text.
    independent: bool,
    /// Of the final text. Null if no word is banned.
    tone_check: Option<ToneCheck<'a>>,
    outline: &'a [Section],
    total_rounds: usize,
    rounds: Vec<Round<'a>>,
    /// The backend that was asked to rule on the last round's objections.
    arbiter: Option<&'a str>,
    /// Also those that a fallback made good.
    failures: Vec<Failed<'a>>,
    #[serde(flatten)]
    common: Common<'a>,
}

#[derive(Serialize, JsonSchema)]
struct Round<'a> {
    round: usize,
    output: &'a str,
    /// The families that wrote it.
    generators: Vec<&'a str>,
    critic: &'a str,
    objections: Vec<Criticism<'a>>,
    tone_check: Option<ToneCheck<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Criticism<'a> {
    title: &'a str,
    severity: Severity,
    /// Whether it keeps the text from passing.
    stands: bool,
    state: State,
    tag: &'a str,
    failure: &'a str,
    fix: &'a str,
    evidence: Vec<Quoted<'a>>,
    /// What it offered as quotes, but code could not find.
    false_quotes: &'a [String],
    ruling: Option<Ruling<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Quoted<'a> {
    /// `draft`, `task`, `rules` or `checklist`.
    source: &'a str,
    line: Option<u32>,
    quote: String,
}

#[derive(Serialize, JsonSchema)]
struct Ruling<'a> {
    by: &'a str,
    ruling: Answer,
    reason: &'a str,
    evidence: Vec<Quoted<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Failed<'a> {
    backend: &'a str,
    reason: Cause,
    message: &'a str,
}

impl<'a> Failed<'a> {
    pub fn of(failure: &'a Failure) -> Self {
        Self { backend: &failure.backend, reason: failure.cause, message: &failure.message }
    }
}

fn quoted(passage: &Passage) -> Quoted<'_> {
    let line = passage.range().map(|lines| *lines.start());
    Quoted { source: &passage.path, line, quote: passage.text() }
}

fn criticism(objection: &Objection) -> Criticism<'_> {
    Criticism {
        title: &objection.title,
        severity: objection.severity,
        stands: objection.stands(),
        state: objection.state,
        tag: &objection.tag,
        failure: &objection.failure,
        fix: &objection.fix,
        evidence: objection.passages.iter().map(quoted).collect(),
        false_quotes: &objection.false_quotes,
        ruling: objection.ruling.as_ref().map(|ruling| Ruling {
            by: ruling.by.as_str(),
            ruling: ruling.answer,
            reason: &ruling.reason,
            evidence: ruling.passages.iter().map(quoted).collect(),
        }),
    }
}

impl<'a> Report<'a> {
    pub fn new(solution: &'a Solution, record: &'a Record) -> Self {
        let rounds = (1..).zip(&solution.rounds).map(|(number, round)| Round {
            round: number,
            output: &round.text,
            generators: round.generators.iter().map(|family| family.as_str()).collect(),
            critic: round.critic.as_str(),
            objections: round.objections.iter().map(criticism).collect(),
            tone_check: round.tone.as_ref().map(ToneCheck::of),
        });
        let last = solution.rounds.last();
        Self {
            mode: solution.mode,
            status: solution.status,
            reason: &solution.reason,
            task: &solution.task,
            dept: solution.department.as_deref(),
            text: solution.text(),
            unreviewed: solution.unreviewed.as_deref(),
            complete: solution.complete,
            independent: last.is_some_and(|round| round.is_independent()),
            tone_check: last.and_then(|round| round.tone.as_ref()).map(ToneCheck::of),
            outline: &solution.outline,
            total_rounds: solution.rounds.len(),
            rounds: rounds.collect(),
            arbiter: solution.arbiter.as_deref(),
            failures: solution.failures.iter().map(Failed::of).collect(),
            common: Common::of(record),
        }
    }
}
