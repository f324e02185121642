//! What a CI service should flag, and where. SARIF, annotations and Code Quality all show these.

mod location;

use std::collections::HashMap;

use record::words::count;
use record::{Check, Finding, Outcome, Record, Review, Status};
use verdict::{CheckStatus, Severity, Verdict};

use crate::review::{also, checked, gaps, mark, place, withheld};
use crate::text::{head, plain};
use crate::{Batch, footer, summary};
pub use location::Location;
use location::Map;

/// The end of a failed check's output is where its cause is.
const OUTPUT_LINES: usize = 15;

/// From least to most urgent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Note,
    Warning,
    /// It alone fails a gate.
    Error,
}

impl Level {
    pub fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::SchemaInvalid | Verdict::RequestChanges | Verdict::Inconclusive => Self::Error,
            Verdict::Discuss | Verdict::ApproveWithUnverifiedTimeouts => Self::Warning,
            Verdict::Approve => Self::Note,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    /// Findings with this tag, which comes from a closed list and is never a model's own word.
    Tag(String),
    Check,
    Reference,
    /// Files that no reviewer was shown.
    Withheld,
    /// The result of a run, where no other alert explains it.
    Result,
}

impl Rule {
    pub fn id(&self) -> String {
        match self {
            Self::Tag(tag) => {
                let tag = tag.chars().map(|c| if c.is_alphanumeric() { c } else { '_' });
                Some(tag.take(100).collect::<String>())
                    .filter(|id| !id.is_empty())
                    .unwrap_or("other".into())
            }
            Self::Check => "check-failed".into(),
            Self::Reference => "broken-reference".into(),
            Self::Withheld => "not-reviewed".into(),
            Self::Result => "result".into(),
        }
    }
}

pub struct Alert {
    pub rule: Rule,
    pub level: Level,
    pub severity: Severity,
    /// One harmless line.
    pub title: String,
    /// Harmless lines, each of which starts with a label of ours.
    pub details: Vec<String>,
    pub location: Location,
    /// The same from run to run while the problem stands, and unique in a batch.
    pub fingerprint: String,
}

impl Alert {
    fn new(rule: Rule, level: Level, title: &str, location: Location, identity: &str) -> Self {
        let severity = match level {
            Level::Note => Severity::Low,
            Level::Warning => Severity::Medium,
            Level::Error => Severity::High,
        };
        // FNV-1a, since the standard hasher may change between releases.
        let hash = identity.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        });
        let (title, fingerprint) = (head(&plain(title), 240), format!("{hash:016x}"));
        Self { rule, level, severity, title, details: Vec::new(), location, fingerprint }
    }

    fn add(&mut self, label: &str, text: &str) {
        if !text.trim().is_empty() {
            self.details.push(head(&plain(&format!("{label}: {text}")), 700));
        }
    }
}

/// The most urgent first.
pub fn all(batch: Batch) -> Vec<Alert> {
    let mut alerts = Vec::new();
    for record in batch.records {
        let mut own = of(record, batch);
        if record.canned {
            own.iter_mut().for_each(|alert| alert.add("Note", footer::CANNED));
        }
        alerts.append(&mut own);
    }
    let mut seen = HashMap::<String, usize>::new();
    for alert in &mut alerts {
        let times = seen.entry(alert.fingerprint.clone()).and_modify(|n| *n += 1).or_insert(1);
        alert.fingerprint += &format!(":{times}");
    }
    alerts.sort_by_key(|alert| std::cmp::Reverse(alert.level));
    alerts
}

/// How urgent a run's result is.
pub fn level(record: &Record) -> Level {
    match &record.outcome {
        Outcome::Review(review) => Level::of(review.verdict),
        Outcome::Validate(validation) if validation.exit_code() == 0 => Level::Note,
        Outcome::Validate(_) => Level::Error,
        Outcome::Weigh(weighing) if weighing.recommendation().is_some() => Level::Note,
        Outcome::Weigh(_) => Level::Warning,
        Outcome::Revise(revision) => Level::of(revision.last().verdict),
        Outcome::Solve(solution) if solution.status == record::solve::Status::Pass => Level::Note,
        Outcome::Solve(_) => Level::Warning,
        Outcome::Ask(_) if record.calls.iter().all(|call| call.failure.is_none()) => Level::Note,
        Outcome::Ask(_) => Level::Warning,
    }
}

fn of(record: &Record, batch: Batch) -> Vec<Alert> {
    match &record.outcome {
        Outcome::Review(review) => {
            of_review(review, &Map::new(review, &|path| (batch.from_root)(review, path)))
        }
        Outcome::Validate(validation) => {
            validation.failed().map(|check| of_check(check, Location::nowhere(), "")).collect()
        }
        _ => {
            let run = summary(record);
            let title = format!("Result of {}: {}", run.mode, run.result);
            let identity = format!("{}\n{}", run.mode, run.subject);
            let mut alert =
                Alert::new(Rule::Result, level(record), &title, Location::nowhere(), &identity);
            alert.add("Subject", &run.subject);
            vec![alert]
        }
    }
}

fn of_review(review: &Review, map: &Map) -> Vec<Alert> {
    let standing = review.findings.iter().filter(|finding| finding.status() >= Status::Note);
    let mut alerts: Vec<_> = standing.map(|finding| of_finding(finding, review, map)).collect();
    let failed = review.checks.iter().filter(|check| check.status != CheckStatus::Passed);
    alerts.extend(failed.map(|check| of_check(check, map.start(), &map.subject())));
    alerts.extend(review.references.iter().map(|reference| {
        let location = map.line(&reference.path, reference.line);
        let identity = format!("{}\n{}", location.path, reference.message);
        let title = format!("Broken reference: {}", reference.message);
        Alert::new(Rule::Reference, Level::Note, &title, location, &identity)
    }));
    if let Some(files) = withheld(review) {
        let identity = format!("withheld\n{}", map.subject());
        let title = format!("{} not reviewed", count(review.withheld().count(), "file"));
        let mut alert = Alert::new(Rule::Withheld, Level::Note, &title, map.start(), &identity);
        alert.add("Skipped", &files);
        alerts.push(alert);
    }

    // A list without it could look like a pass, or like all that there is to find.
    let level = Level::of(review.verdict);
    let is_explained = review.complete
        && review.verdict != Verdict::Inconclusive
        && alerts.iter().any(|alert| alert.level >= level);
    if review.verdict != Verdict::Approve && !is_explained {
        let title = format!("Verdict {}: {}", review.verdict, review.reason);
        let identity = format!("result\n{}", map.subject());
        let mut alert = Alert::new(Rule::Result, level, &title, map.start(), &identity);
        alert.add("Artifact", &review.name);
        gaps(review).iter().for_each(|(label, text)| alert.add(label, text));
        alert.add("Next", &review.next_step);
        alerts.insert(0, alert);
    }
    alerts
}

fn of_finding(finding: &Finding, review: &Review, map: &Map) -> Alert {
    let lead = &finding.lead;
    let level = match lead.severity {
        _ if lead.status() == Status::Note => Level::Note,
        Severity::Low => Level::Note,
        severity if severity.is_serious() && lead.state.is_confirmed() => Level::Error,
        _ => Level::Warning,
    };
    let (rule, identity) =
        (Rule::Tag(lead.tag.clone()), format!("{}\n{}", map.subject(), finding.key));
    let mut alert = Alert::new(rule, level, &lead.title, map.objection(lead), &identity);
    if lead.status() == Status::Note {
        alert.title = format!("[note] {}", alert.title);
    } else {
        alert.title = format!("[{}{}] {}", lead.severity, mark(lead), alert.title);
        alert.severity = lead.severity;
    }
    if lead.anchor().is_none() {
        alert.add("Unanchored", "it has no true quote, so this is not its place.");
    }
    alert.add("Fails", &lead.failure);
    alert.add("Fix", &lead.fix);
    for passage in &lead.passages {
        alert.add(&format!("Quote, {}", place(passage, review)), &passage.text());
    }
    for (other, differs) in also(finding) {
        if differs && other.status() >= Status::Note {
            alert.add("Also", &format!("{}: {}", other.title.trim_end_matches('.'), other.failure));
        }
    }
    alert.add("Raised by", &format!("{}; {}", finding.raised_by().join(", "), checked(lead)));
    alert.add("Key", &finding.key);
    alert
}

fn of_check(check: &Check, location: Location, subject: &str) -> Alert {
    let title = format!("Check {}: {}", check.status.as_str().replace('_', " "), check.command);
    let identity = format!("check\n{subject}\n{}", check.command);
    let mut alert = Alert::new(Rule::Check, Level::Error, &title, location, &identity);
    let output = crate::check::output(check);
    let lines: Vec<_> = output.lines().collect();
    let last = &lines[lines.len().saturating_sub(OUTPUT_LINES)..];
    alert.details.extend(last.iter().map(|line| format!("│ {}", head(&plain(line), 200))));
    alert
}
