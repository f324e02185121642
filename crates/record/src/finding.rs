//! Findings: the objections about one problem, under a key that lasts.

use serde::{Deserialize, Serialize};
pub use verdict::objection::{Aside, Objection, Ruling, Status};
pub use verdict::{Passage, QuotedLine};
use verdict::{Severity, State};

verdict::words! {
    /// How a finding compares with the baseline.
    Change {
        Fixed = "fixed",
        Persisting = "persisting",
        New = "new",
    }
}

/// Why a finding prevents an approval, the weightiest reason first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    SeriousConfirmed,
    SeriousOpen,
    MediumConfirmed,
}

impl Obstacle {
    fn of(objection: &Objection) -> Option<Self> {
        let (state, severity) = (objection.state, objection.severity);
        match state {
            _ if objection.status() != Status::Live => None,
            _ if objection.blocks() => Some(Self::SeriousConfirmed),
            State::Open | State::Unanswered if severity.is_serious() => Some(Self::SeriousOpen),
            _ if state.is_confirmed() && severity == Severity::Medium => {
                Some(Self::MediumConfirmed)
            }
            _ => None,
        }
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
    /// Only if the run tried to reproduce it with a test.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<crate::proof::Proof>,
}

impl Finding {
    pub fn objections(&self) -> impl Iterator<Item = &Objection> + Clone {
        std::iter::once(&self.lead).chain(&self.others)
    }

    pub fn status(&self) -> Status {
        self.lead.status()
    }

    pub fn obstacle(&self) -> Option<Obstacle> {
        self.objections().filter_map(Obstacle::of).min()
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
