//! A review for scripts. Keys are only ever added.

use record::{Aside, Change, Finding, Record, Review, Status};
use schemars::JsonSchema;
use serde::Serialize;
use verdict::{Answer, ArtifactType, Exclusion, Profile, Role, Severity, State, Verdict};

use crate::check::Check;
use crate::json::{Common, Missing, PanelIntegrity};

/// The report of `challenge-plans run`.
#[derive(Serialize, JsonSchema)]
pub struct Report<'a> {
    /// Always `challenge`.
    mode: &'static str,
    verdict: Verdict,
    reason: &'a str,
    next_step: &'a str,
    artifact: &'a str,
    artifact_type: ArtifactType,
    /// The first 16 hex digits of the SHA-256 of its text.
    artifact_hash: &'a str,
    profile: Profile,
    rounds: u32,
    convergence: Convergence,
    source_diversity: Diversity<'a>,
    panel_integrity: PanelIntegrity,
    voters: Vec<Voter<'a>>,
    project_checks: Vec<Check<'a>>,
    /// The findings, weightiest first.
    concerns: Vec<Concern<'a>>,
    /// Only for a diff.
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<Vec<File<'a>>>,
    /// Each file whose text no reviewer was shown.
    withheld: Vec<verdict::Withheld>,
    /// How many likely secrets reviewers saw as `[masked]`.
    masks: usize,
    coverage: &'a record::Coverage,
    /// What the plan names, and the repository lacks.
    references: &'a [record::Reference],
    /// Only with `--against`.
    against: Option<Against<'a>>,
    repository_read: bool,
    /// The run that `change` compares with.
    baseline_run_id: Option<&'a str>,
    #[serde(flatten)]
    common: Common<'a>,
}

#[derive(Serialize, JsonSchema)]
struct Convergence {
    converged: bool,
    reason: record::Convergence,
}

#[derive(Serialize, JsonSchema)]
struct Diversity<'a> {
    /// How many returned a valid review.
    families: usize,
    voters: usize,
    user_declared_families: Vec<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct Voter<'a> {
    voter_id: String,
    backend: &'a str,
    model_family: &'a str,
    round: u32,
    answered: bool,
    /// If it answered despite these, its seat was moved.
    failures: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct File<'a> {
    path: &'a str,
    /// Null for a binary file.
    added: Option<u32>,
    deleted: Option<u32>,
    reviewed: bool,
    excluded: Option<Exclusion>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ConcernStatus {
    Open,
    /// Serious, and neither confirmed nor refuted.
    OpenUnverified,
    Rebutted,
    Dismissed,
    Fixed,
}

/// A finding. Its fields are those of its strongest objection.
#[derive(Serialize, JsonSchema)]
struct Concern<'a> {
    key: &'a str,
    change: Option<Change>,
    #[serde(flatten)]
    lead: Point<'a>,
    raised_by: Vec<String>,
    /// Why it stands, if one of its objections was refuted or fixed.
    disputed: Option<String>,
    /// A test fails on the change and passes with a fix, and no other family disputes the test.
    reproduced: bool,
    /// Only with `--prove`, for a serious finding.
    proof: Option<&'a record::proof::Proof>,
    objections: Vec<Objection<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Objection<'a> {
    by: String,
    #[serde(flatten)]
    point: Point<'a>,
    raised_severity: Severity,
    standing: State,
    /// Those that code found.
    quotes: Vec<Quote<'a>>,
    false_quotes: &'a [String],
    ruling: Option<Ruling<'a>>,
    unanswered_because: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct Point<'a> {
    title: &'a str,
    status: ConcernStatus,
    severity: Severity,
    /// Another family confirmed it with a true quote.
    severity_verified: bool,
    verified_by: Option<&'a str>,
    /// A small point about unchanged lines, which does not affect the verdict.
    note: bool,
    dismissed_because: Option<&'a str>,
    failure_type: &'a str,
    /// `L10`, `L4-6` or `src/pay.py:121`. Null if unanchored, as are the path and lines.
    artifact_span: Option<String>,
    path: Option<&'a str>,
    line_start: Option<u32>,
    line_end: Option<u32>,
    /// It is on lines that a diff removes, numbered as in the old file.
    on_removed_lines: bool,
    /// Its first true quote.
    evidence: String,
    concrete_failure_step: &'a str,
    fix: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct Quote<'a> {
    path: &'a str,
    source: Role,
    line_start: Option<u32>,
    line_end: Option<u32>,
    removed: bool,
    /// Null if the text stands only once in its file.
    occurrence: Option<verdict::Occurrence>,
    /// Changes when any of the quoted lines does. Null in a run that version 0.1 stored.
    lines_hash: Option<&'a verdict::LinesHash>,
    text: String,
}

#[derive(Serialize, JsonSchema)]
struct Ruling<'a> {
    by: &'a str,
    ruling: Answer,
    severity: Severity,
    reason: &'a str,
    quotes: Vec<Quote<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Against<'a> {
    path: &'a str,
    steps: Vec<Step<'a>>,
    unrequested: Vec<Unrequested<'a>>,
    /// How many blocks `--steps` left out.
    left_out: usize,
}

#[derive(Serialize, JsonSchema)]
struct Step<'a> {
    /// What the judge was given.
    id: String,
    /// The document's own id for it, or else its position or its line.
    label: String,
    /// A task's position among the tasks. The other blocks follow them.
    number: usize,
    path: &'a str,
    line: u32,
    line_end: u32,
    /// Code knows it to be a task, so it cannot be background.
    task: bool,
    /// All that is quoted for it was there before the change.
    preexisting: bool,
    text: &'a str,
    status: record::StepStatus,
    reason: &'a str,
    quotes: Vec<Quote<'a>>,
    /// The verifier refuted the objection that this status raised.
    refuted: bool,
}

#[derive(Serialize, JsonSchema)]
struct Unrequested<'a> {
    what: &'a str,
    quote: Quote<'a>,
}

impl<'a> From<&'a record::Passage> for Quote<'a> {
    fn from(passage: &'a record::Passage) -> Self {
        let (line_start, line_end) = passage.range().map(|range| range.into_inner()).unzip();
        Self {
            path: &passage.path,
            source: passage.role,
            line_start,
            line_end,
            removed: passage.removed,
            occurrence: passage.occurrence,
            lines_hash: passage.lines_hash.as_ref(),
            text: passage.text(),
        }
    }
}

fn quotes(passages: &[record::Passage]) -> Vec<Quote<'_>> {
    passages.iter().map(Into::into).collect()
}

fn point<'a>(objection: &'a record::Objection, review: &Review) -> Point<'a> {
    let anchor = objection.anchor();
    let (line_start, line_end) =
        anchor.and_then(record::Passage::range).map(|range| range.into_inner()).unzip();
    let verified = objection.state == State::Verified;
    Point {
        title: &objection.title,
        status: match objection.status() {
            Status::Refuted => ConcernStatus::Rebutted,
            Status::Fixed => ConcernStatus::Fixed,
            Status::Dismissed => ConcernStatus::Dismissed,
            _ if objection.severity.is_serious() && !objection.state.is_confirmed() => {
                ConcernStatus::OpenUnverified
            }
            Status::Note | Status::Live => ConcernStatus::Open,
        },
        severity: objection.severity,
        severity_verified: verified,
        verified_by: objection
            .ruling
            .as_ref()
            .filter(|_| verified)
            .map(|ruling| ruling.by.as_str()),
        note: objection.status() == Status::Note,
        dismissed_because: match &objection.aside {
            Some(Aside::Dismissed { reason }) => Some(reason),
            _ => None,
        },
        failure_type: &objection.tag,
        artifact_span: anchor.map(|anchor| anchor.place(review.is_one_document())),
        path: anchor.map(|anchor| &*anchor.path),
        line_start,
        line_end,
        on_removed_lines: anchor.is_some_and(|anchor| anchor.removed),
        evidence: anchor
            .or(objection.passages.first())
            .map(record::Passage::text)
            .unwrap_or_default(),
        concrete_failure_step: &objection.failure,
        fix: &objection.fix,
    }
}

fn concern<'a>(finding: &'a Finding, review: &Review) -> Concern<'a> {
    let objections = finding.objections().map(|objection| {
        let ruling = match &objection.aside {
            Some(Aside::Fixed(ruling)) => Some(ruling),
            _ => objection.ruling.as_ref(),
        };
        Objection {
            by: objection.seat(),
            point: point(objection, review),
            raised_severity: objection.raised_severity,
            standing: objection.state,
            quotes: quotes(&objection.passages),
            false_quotes: &objection.false_quotes,
            ruling: ruling.map(|ruling| Ruling {
                by: ruling.by.as_str(),
                ruling: ruling.answer,
                severity: ruling.severity,
                reason: &ruling.reason,
                quotes: quotes(&ruling.passages),
            }),
            unanswered_because: objection.unanswered_because.as_deref(),
        }
    });
    Concern {
        key: &finding.key,
        change: finding.change,
        lead: point(&finding.lead, review),
        raised_by: finding.raised_by(),
        disputed: super::disagreement(finding),
        reproduced: super::proof::tag(finding).is_some(),
        proof: finding.proof.as_ref(),
        objections: objections.collect(),
    }
}

fn against(steps: &record::Steps) -> Against<'_> {
    let judged = steps.steps.iter().map(|step| Step {
        id: step.id(),
        label: step.label(),
        number: step.number,
        path: step.path(steps),
        line: step.line,
        line_end: step.line_end(),
        task: step.is_task(),
        preexisting: step.preexisting,
        text: &step.text,
        status: step.status,
        reason: &step.reason,
        quotes: quotes(&step.passages),
        refuted: step.refuted,
    });
    let unrequested = steps
        .unrequested
        .iter()
        .map(|extra| Unrequested { what: &extra.what, quote: (&extra.passage).into() });
    Against {
        path: &steps.against,
        steps: judged.collect(),
        unrequested: unrequested.collect(),
        left_out: steps.left_out,
    }
}

impl<'a> Report<'a> {
    pub fn new(review: &'a Review, record: &'a Record) -> Self {
        let missing = review
            .seats
            .iter()
            .filter(|seat| !seat.answered)
            .map(|seat| Missing::new(seat.name(), &seat.failures));
        let declared = |family: &&verdict::Family| {
            record.backends.iter().any(|b| b.declared && b.family == **family)
        };
        let voters = review.seats.iter().map(|seat| Voter {
            voter_id: seat.name(),
            backend: &seat.backend,
            model_family: seat.family.as_str(),
            round: seat.round,
            answered: seat.answered,
            failures: seat.failures.iter().map(ToString::to_string).collect(),
        });
        let unread: std::collections::HashSet<_> =
            review.coverage.unread.iter().map(|unread| &*unread.path).collect();
        let files = review.files.iter().map(|file| File {
            path: &file.path,
            added: file.added,
            deleted: file.deleted,
            reviewed: file.exclusion.is_none() && !unread.contains(&*file.path),
            excluded: file.exclusion,
        });
        Self {
            mode: "challenge",
            verdict: review.verdict,
            reason: &review.reason,
            next_step: &review.next_step,
            artifact: &review.name,
            artifact_type: review.artifact_type,
            artifact_hash: &review.artifact_hash,
            profile: review.profile,
            rounds: review.rounds,
            convergence: Convergence {
                converged: review.convergence == record::Convergence::NoNewObjections,
                reason: review.convergence,
            },
            source_diversity: Diversity {
                families: review.families.len(),
                voters: review.seats.iter().filter(|seat| seat.answered).count(),
                user_declared_families: review
                    .families
                    .iter()
                    .filter(declared)
                    .map(|family| family.as_str())
                    .collect(),
            },
            panel_integrity: PanelIntegrity::new(review.seats.len(), missing.collect()),
            voters: voters.collect(),
            project_checks: review.checks.iter().map(Into::into).collect(),
            concerns: review.findings.iter().map(|finding| concern(finding, review)).collect(),
            files: (review.artifact_type == ArtifactType::Diff).then(|| files.collect()),
            withheld: review.withheld().collect(),
            masks: review.masks,
            coverage: &review.coverage,
            references: &review.references,
            against: review.steps.as_ref().map(against),
            repository_read: review.repository_read,
            baseline_run_id: review.baseline.as_ref().map(|baseline| &*baseline.run_id),
            common: Common::of(record),
        }
    }
}
