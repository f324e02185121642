//! Objections, with their evidence and rulings, and the findings that they form.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use verdict::dismissal::claim_text;
use verdict::merge::{Claim, Place};
use verdict::{Anchor, Answer, Family, Occurrence, Quote, Role, Severity, State};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuotedLine {
    /// 0 stands for the file as a whole.
    pub number: u32,
    pub before: String,
    pub quoted: String,
    pub after: String,
}

/// A quote that code found, in the words of its source.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    pub path: String,
    pub role: Role,
    /// It is on lines that a diff removes.
    pub removed: bool,
    pub lines: Vec<QuotedLine>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub occurrence: Option<Occurrence>,
}

impl From<&Anchor> for Passage {
    fn from(anchor: &Anchor) -> Self {
        let lines = anchor.spans().iter().cloned().map(|span| QuotedLine {
            number: span.line,
            before: span.before,
            quoted: span.quoted,
            after: span.after,
        });
        Self {
            path: anchor.path().into(),
            role: anchor.role(),
            removed: anchor.is_removed(),
            lines: lines.collect(),
            occurrence: anchor.occurrence(),
        }
    }
}

impl Passage {
    /// None if it is about a file as a whole.
    pub fn range(&self) -> Option<RangeInclusive<u32>> {
        let first = self.lines.iter().find(|line| line.number > 0)?;
        Some(first.number..=self.lines.last()?.number)
    }

    /// `src/pay.py:121`, or just `L4-6` where the artifact is one document.
    pub fn place(&self, one_document: bool) -> String {
        let lines = match self.range().map(RangeInclusive::into_inner) {
            None => return self.path.clone(),
            Some((start, end)) if start == end => start.to_string(),
            Some((start, end)) => format!("{start}-{end}"),
        };
        match self.role {
            Role::Artifact | Role::Deleted if one_document => format!("L{lines}"),
            _ => format!("{}:{lines}", self.path),
        }
    }

    pub fn text(&self) -> String {
        self.lines.iter().map(|line| &*line.quoted).collect::<Vec<_>>().join("\n")
    }

    /// To look for it again in another version of the text.
    pub fn quote(&self) -> Quote {
        Quote {
            text: self.text(),
            path: Some(self.path.clone()),
            line: self.range().map(|r| *r.start()),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    pub by: Family,
    pub answer: Answer,
    pub severity: Severity,
    pub reason: String,
    pub passages: Vec<Passage>,
}

/// Why an objection does not count, whatever its standing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aside {
    Dismissed {
        reason: String,
    },
    /// This ruling quotes the edit that fixed it.
    Fixed(Ruling),
    /// A small point about lines that an earlier review passed.
    Note,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Objection {
    pub family: Family,
    pub persona: String,
    pub title: String,
    pub failure: String,
    pub fix: String,
    pub tag: String,
    pub raised_severity: Severity,
    /// After its ruling.
    pub severity: Severity,
    pub state: State,
    pub passages: Vec<Passage>,
    /// What it offered as quotes, but code could not find.
    pub false_quotes: Vec<String>,
    pub ruling: Option<Ruling>,
    /// Why it has no ruling, though one was owed.
    pub unanswered_because: Option<String>,
    pub aside: Option<Aside>,
    /// It was raised against an earlier version of the text.
    pub from_baseline: bool,
}

verdict::words! {
    /// What became of an objection, from the least to the most in need of attention.
    Status {
        Refuted = "refuted",
        Fixed = "fixed",
        Dismissed = "dismissed",
        Note = "note",
        /// It counts towards the verdict.
        Live = "live",
    }
}

impl Objection {
    /// Its author, such as `gpt:risk`.
    pub fn seat(&self) -> String {
        format!("{}:{}", self.family, self.persona)
    }

    pub fn status(&self) -> Status {
        match (&self.aside, self.state) {
            (Some(Aside::Fixed(_)), _) => Status::Fixed,
            (_, State::Refuted) => Status::Refuted,
            (Some(Aside::Dismissed { .. }), _) => Status::Dismissed,
            (Some(Aside::Note), _) => Status::Note,
            (None, _) => Status::Live,
        }
    }

    /// Orders objections by how much they matter to the verdict.
    pub fn weight(&self) -> (Status, bool, Severity, State) {
        let blocks = self.state.is_confirmed() && self.severity.is_serious();
        (self.status(), blocks, self.severity, self.state)
    }

    /// Its first quote that stands in today's text. Without one it is unanchored.
    pub fn anchor(&self) -> Option<&Passage> {
        self.passages.iter().find(|passage| passage.role != Role::Deleted)
    }

    pub fn claim(&self) -> Claim<'_> {
        let current = self.passages.iter().filter(|passage| passage.role != Role::Deleted);
        let places =
            current.map(|p| Place { path: Some(&p.path), lines: p.range().or(Some(0..=0)) });
        Claim {
            text: claim_text(&self.title, &self.failure),
            places: places.collect(),
            tag: Some(&self.tag),
        }
    }
}

verdict::words! {
    /// How a finding compares with the baseline.
    Change {
        Fixed = "fixed",
        Persisting = "persisting",
        New = "new",
    }
}

/// Objections about one problem.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub key: String,
    /// None in a first review, and for a finding that never stood.
    pub change: Option<Change>,
    /// Its strongest objection.
    pub lead: Objection,
    pub others: Vec<Objection>,
}

impl Finding {
    pub fn objections(&self) -> impl Iterator<Item = &Objection> + Clone {
        std::iter::once(&self.lead).chain(&self.others)
    }

    pub fn status(&self) -> Status {
        self.lead.status()
    }

    /// Each seat once, the lead's first.
    pub fn raised_by(&self) -> Vec<String> {
        let mut seats = Vec::new();
        for seat in self.objections().map(Objection::seat) {
            if !seats.contains(&seat) {
                seats.push(seat);
            }
        }
        seats
    }
}
