//! Reviews a case in one way, as far as the saved replies allow, and keeps what the user would see.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use record::revise::Ending;
use record::{Finding, Record, Review, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use verdict::{Profile, Severity, Verdict};

use super::case::{Case, Subject};
use super::exchange::{Exchange, Role};
use super::pipeline::Run;
use super::waiting;
use crate::files::{read_optional_json, write_json};
use crate::score::why_incomplete;

verdict::words! {
    /// A way to review a case.
    Way {
        Standard = "standard",
        Fast = "fast",
        Deep = "deep",
        /// The model is only asked to review it.
        Plain = "plain",
        /// `revise`, under the standard profile. Its rounds are counted, and nothing is judged.
        Revise = "revise",
    }
}

/// A finding as its reader sees it.
#[derive(Serialize, Deserialize)]
pub(super) struct Shown {
    pub title: String,
    pub what: String,
    pub severity: Option<Severity>,
    pub blocks: bool,
}

/// A whole review.
#[derive(Serialize, Deserialize)]
pub(super) struct Reviewed<F> {
    /// The plain agent gives none.
    pub verdict: Option<Verdict>,
    pub calls: usize,
    /// Replies that were given to another wording of their prompts.
    pub reworded: usize,
    pub findings: Vec<F>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Revised {
    pub ending: Ending,
    pub calls: usize,
    /// How many findings blocked at first, and after each round.
    pub blocking: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Outcome {
    Waiting,
    Incomplete(String),
    Reviewed(Reviewed<Shown>),
    Revised(Revised),
}

/// How far one stage got with one case.
pub struct Progress {
    pub is_done: bool,
    pub summary: String,
}

impl Progress {
    pub(super) fn waiting(prompts: usize) -> Self {
        Self {
            is_done: false,
            summary: format!("waits for {}", record::words::count(prompts, "prompt")),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
struct PlainReply {
    findings: Vec<PlainFinding>,
}

#[derive(Deserialize, JsonSchema)]
struct PlainFinding {
    title: String,
    /// What is wrong, in a few sentences.
    what: String,
    /// Whether it must be fixed before the work goes ahead.
    blocks: bool,
}

fn reviewed(review: &Review, calls: usize, reworded: usize) -> Outcome {
    if !review.complete {
        return Outcome::Incomplete(why_incomplete(review));
    }
    let shown = |finding: &Finding| Shown {
        title: finding.lead.title.clone(),
        what: finding.lead.failure.clone(),
        severity: Some(finding.lead.severity),
        blocks: finding.lead.blocks(),
    };
    let live = review.findings.iter().filter(|finding| finding.status() == Status::Live);
    let findings = live.map(shown).collect();
    Outcome::Reviewed(Reviewed { verdict: Some(review.verdict), calls, reworded, findings })
}

fn outcome(record: &Record, reworded: usize) -> anyhow::Result<Outcome> {
    let calls = record.calls.len();
    let Some(revision) = record.revision() else {
        return Ok(reviewed(record.review().context("the run holds no review")?, calls, reworded));
    };
    if let Some(review) = revision.reviews().find(|review| !review.complete) {
        return Ok(Outcome::Incomplete(why_incomplete(review)));
    }
    let blocking = |review: &Review| review.findings.iter().filter(|f| f.lead.blocks()).count();
    let blocking = revision.reviews().map(blocking).collect();
    Ok(Outcome::Revised(Revised { ending: revision.ending, calls, blocking }))
}

/// How a prompt names what is reviewed.
pub(super) fn subject(case: &Case) -> String {
    match &case.key.subject {
        Subject::Change { .. } => "the last commit (`git show HEAD`)".into(),
        Subject::Document { path } => path.display().to_string(),
    }
}

fn ask_plainly(case: &Case, exchange: &Exchange) -> anyhow::Result<Outcome> {
    let text = format!("Review {}, and tell me what should be fixed.", subject(case));
    let Some(PlainReply { findings }) = exchange.ask(Role::Plain, &text, |_| Ok(()))? else {
        return Ok(Outcome::Waiting);
    };
    let shown =
        |PlainFinding { title, what, blocks }| Shown { title, what, severity: None, blocks };
    let findings = findings.into_iter().map(shown).collect();
    Ok(Outcome::Reviewed(Reviewed { verdict: None, calls: 1, reworded: 0, findings }))
}

fn file(exchange: &Path, folder: &str, case: &Case, way: Way) -> PathBuf {
    exchange.join(folder).join(format!("{}.{way}.json", case.name))
}

/// What the last [`run`] came to, if there was one.
pub(super) fn last_outcome(
    exchange: &Path,
    case: &Case,
    way: Way,
) -> anyhow::Result<Option<Outcome>> {
    read_optional_json(&file(exchange, "outcomes", case, way))
}

/// Where the stages find their files.
pub struct Folders<'a> {
    pub checkouts: &'a Path,
    pub exchange: &'a Path,
}

/// With `accepts_reworded`, a seat's first review stands even if its prompt has changed since.
pub async fn run(
    case: &Case,
    way: Way,
    folders: &Folders<'_>,
    accepts_reworded: bool,
) -> anyhow::Result<Progress> {
    let checkout = case.checkout(folders.checkouts)?;
    let exchange = Arc::new(Exchange::new(folders.exchange, &case.name, checkout)?);
    let under = |profile| Run::new(exchange.clone(), profile, accepts_reworded);
    let keep = |record: Option<Record>| {
        let Some(record) = record else { return Ok(Outcome::Waiting) };
        write_json(&file(folders.exchange, "records", case, way), &record)?;
        outcome(&record, exchange.reworded())
    };
    let outcome = match way {
        Way::Standard => keep(under(Profile::Standard).review(case).await?)?,
        Way::Fast => keep(under(Profile::Fast).review(case).await?)?,
        Way::Deep => keep(under(Profile::Deep).review(case).await?)?,
        Way::Revise => keep(under(Profile::Standard).revise(case).await?)?,
        Way::Plain => ask_plainly(case, &exchange)?,
    };
    let prompts = exchange.waiting();
    waiting::save(folders.exchange, &case.name, way.as_str(), &prompts)?;
    write_json(&file(folders.exchange, "outcomes", case, way), &outcome)?;
    let (is_done, summary) = match outcome {
        Outcome::Waiting => return Ok(Progress::waiting(prompts.len())),
        Outcome::Incomplete(why) => (false, format!("incomplete: {why}")),
        Outcome::Reviewed(Reviewed { findings, .. }) => {
            let blocking = findings.iter().filter(|finding| finding.blocks).count();
            (
                true,
                format!("{}, {blocking} blocking", record::words::count(findings.len(), "finding")),
            )
        }
        Outcome::Revised(Revised { ending, blocking, .. }) => {
            (true, format!("{ending}; blocking findings by round: {blocking:?}"))
        }
    };
    Ok(Progress { is_done, summary })
}
