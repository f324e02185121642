//! A review in brief.

use std::fmt;

use record::{Change, Finding, Record, Review, Status};
use schemars::JsonSchema;
use serde::Serialize;
use verdict::{Severity, State, Verdict};

use super::{LABEL, PARAGRAPH, SENTENCE, clip, cut, fitting, missing, notes, size};
use crate::Session;

const MOST_QUOTES: usize = 3;
const MOST_OTHERS: usize = 3;

#[derive(Debug, Serialize, JsonSchema)]
pub struct ReviewBrief {
    pub verdict: Verdict,
    pub reason: String,
    pub next_step: String,
    /// Those that count, the weightiest first. A text that ends in … was shortened.
    pub findings: Vec<Point>,
    /// What was left out, and where to find it.
    pub cut: Option<String>,
    pub set_aside: SetAside,
    pub notes: Vec<String>,
    pub run_id: String,
    /// The model calls that were paid for.
    pub calls: usize,
}

/// How many findings do not count, and why.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SetAside {
    pub fixed: usize,
    pub refuted: usize,
    pub dismissed: usize,
    pub notes: usize,
}

/// One finding.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Point {
    pub key: String,
    pub severity: Severity,
    /// Only `verified` means that another model family confirmed it with a true quote.
    pub standing: State,
    pub change: Option<Change>,
    pub title: String,
    /// Each after its place. Code found them in the text.
    pub quotes: Vec<String>,
    pub failure: String,
    pub fix: String,
    /// The titles of objections that were merged into it.
    pub also: Vec<String>,
}

impl Point {
    fn new(finding: &Finding, review: &Review) -> Self {
        let lead = &finding.lead;
        let quotes = lead.passages.iter().take(MOST_QUOTES).map(|passage| {
            let place = clip(&report::review::place(passage, review), LABEL);
            format!("{place}: {}", clip(&passage.text(), SENTENCE))
        });
        let title = clip(&lead.title, LABEL);
        let mut also = Vec::new();
        for other in finding.others.iter().filter(|other| other.status() == Status::Live) {
            let other = clip(&other.title, LABEL);
            if other != title && !also.contains(&other) && also.len() <= MOST_OTHERS {
                also.push(if also.len() < MOST_OTHERS { other } else { "…".into() });
            }
        }
        Self {
            key: finding.key.clone(),
            severity: lead.severity,
            standing: lead.state,
            change: finding.change,
            title,
            quotes: quotes.collect(),
            failure: clip(&lead.failure, PARAGRAPH),
            fix: clip(&lead.fix, PARAGRAPH),
            also,
        }
    }
}

/// Lines of plain text, which are shorter than its JSON.
impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = match self.standing {
            State::Verified => "✓",
            State::SelfConfirmed => "~",
            _ if self.severity.is_serious() => "?",
            _ => "",
        };
        let change = if self.change == Some(Change::Persisting) { ", still open" } else { "" };
        write!(f, "- [{}{mark}] {} (key {}{change})", self.severity, self.title, self.key)?;
        self.quotes.iter().try_for_each(|quote| write!(f, "\n  Quote, {quote}"))?;
        write!(f, "\n  Fails: {}\n  Fix: {}", self.failure, self.fix)?;
        self.also.iter().try_for_each(|title| write!(f, "\n  Also: {title}"))
    }
}

impl ReviewBrief {
    /// With as many findings as keep its JSON within `bytes`. None for another kind of run.
    pub fn new(record: &Record, session: &Session, bytes: usize) -> Option<Self> {
        let review = record.review()?;
        let with = |status| review.findings.iter().filter(move |f| f.status() == status);
        let silent = review.seats.iter().filter(|seat| !seat.answered);
        let skipped: Vec<_> = review.withheld().map(|file| file.path).collect();
        let gaps = (silent.map(|seat| missing(&seat.name(), &seat.failures)))
            .chain((!skipped.is_empty()).then(|| format!("Not reviewed: {}", skipped.join(", "))))
            .chain(review.references.iter().map(|broken| format!("Broken reference: {broken}")));
        let live = with(Status::Live).count();
        let mut brief = Self {
            verdict: review.verdict,
            reason: clip(&review.reason, SENTENCE),
            next_step: super::advice(&review.next_step),
            findings: Vec::new(),
            cut: cut(live, "more finding", record, session),
            set_aside: SetAside {
                fixed: with(Status::Fixed).count(),
                refuted: with(Status::Refuted).count(),
                dismissed: with(Status::Dismissed).count(),
                notes: with(Status::Note).count(),
            },
            notes: notes(gaps, record),
            run_id: record.id.clone(),
            calls: record.usage().calls,
        };
        let points = with(Status::Live).map(|finding| Point::new(finding, review));
        brief.findings = fitting(points, bytes.saturating_sub(size(&brief)));
        brief.cut = cut(live - brief.findings.len(), "more finding", record, session);
        Some(brief)
    }
}
