//! The outcome of `solve`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use verdict::Family;
use verdict::tone::Tone;

use crate::{Failure, Objection};

verdict::words! {
    /// Whether the text may be used as it is.
    Status {
        Pass = "PASS",
        PendingReview = "PENDING_REVIEW",
    }
}

verdict::words! {
    /// Whether a text is written in one piece, or as an outline and sections.
    Mode {
        Standard = "standard",
        Segmented = "segmented",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Solution {
    pub task: String,
    pub department: Option<String>,
    pub mode: Mode,
    pub status: Status,
    /// One sentence.
    pub reason: String,
    /// No failure cut it short, so there is nothing to resume.
    pub complete: bool,
    /// Empty in the standard mode.
    pub outline: Vec<Section>,
    pub rounds: Vec<Round>,
    /// What was written after the last round, and got no review.
    pub unreviewed: Option<String>,
    /// The backend that ruled on the last round's objections.
    pub arbiter: Option<String>,
    /// Also those that a fallback made good.
    pub failures: Vec<Failure>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Section {
    pub heading: String,
    /// What it is to cover.
    pub brief: String,
}

/// A text, and the review of all of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub text: String,
    /// Every family that has had a hand in it.
    pub generators: Vec<Family>,
    pub critic: Family,
    /// Weightiest first.
    pub objections: Vec<Objection>,
    /// None if no word is banned.
    pub tone: Option<Tone>,
    /// The critic had no room for it in one piece, so its parts may contradict each other.
    #[serde(default)]
    pub read_in_parts: bool,
}

impl Solution {
    /// The text that was last reviewed.
    pub fn text(&self) -> Option<&str> {
        self.rounds.last().map(|round| &*round.text)
    }
}

impl Round {
    pub fn standing(&self) -> impl Iterator<Item = &Objection> {
        self.objections.iter().filter(|objection| objection.stands())
    }

    pub fn hits(&self) -> &[verdict::tone::Hit] {
        self.tone.as_ref().map_or(&[], |tone| &tone.hits)
    }

    pub fn has_faults(&self) -> bool {
        self.standing().next().is_some() || !self.hits().is_empty()
    }

    pub fn passes(&self) -> bool {
        !self.has_faults() && !self.read_in_parts
    }

    /// Whether its critic's family wrote none of it.
    pub fn is_independent(&self) -> bool {
        !self.generators.contains(&self.critic)
    }
}

impl crate::Record {
    pub fn solution(&self) -> Option<&Solution> {
        match &self.outcome {
            crate::Outcome::Solve(solution) => Some(solution),
            _ => None,
        }
    }
}
