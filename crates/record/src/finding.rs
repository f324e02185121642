//! Findings: the objections about one problem, under a key that lasts.

use serde::{Deserialize, Serialize};
pub use verdict::objection::{Aside, Objection, Ruling, Status};
pub use verdict::{Passage, QuotedLine};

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
