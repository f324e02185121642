//! What an objection is worth, once a verifier has or has not ruled on it.

use crate::{Anchor, Family, Severity};

crate::words! {
    /// A verifier's answer, from the kindest to the artifact to the harshest.
    Answer {
        Refuted = "refuted",
        Unsure = "unsure",
        Confirmed = "confirmed",
    }
}

crate::words! {
    /// A standing as plain data, from weakest to strongest.
    State {
        Refuted = "refuted",
        Open = "open",
        Unanswered = "unanswered",
        /// Confirmed by its author's own family, under `min_families: 1`. Shown as `~`.
        SelfConfirmed = "self_confirmed",
        /// Confirmed by another family with a true quote. Shown as `✓`.
        Verified = "verified",
    }
}

impl State {
    pub fn is_confirmed(self) -> bool {
        self >= Self::SelfConfirmed
    }
}

#[derive(Debug, Clone)]
pub struct Ruling {
    pub by: Family,
    pub answer: Answer,
    pub severity: Severity,
    /// Its true quotes.
    pub evidence: Vec<Anchor>,
}

impl Ruling {
    /// Confirming and refuting have the same bar: a true quote.
    pub fn is_backed(&self) -> bool {
        self.answer == Answer::Unsure || !self.evidence.is_empty()
    }
}

/// It cannot be deserialised, and only [`Standing::ruled`] can confirm or refute.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Standing {
    state: State,
    severity: Severity,
    kept: bool,
}

impl Standing {
    /// Nobody is to rule on it: it is low, or there is no other family.
    pub fn open(severity: Severity) -> Self {
        Self { state: State::Open, severity, kept: false }
    }

    /// A ruling is owed. Every objection that is sent to a verifier starts here.
    pub fn unanswered(severity: Severity) -> Self {
        Self { state: State::Unanswered, severity, kept: false }
    }

    /// An earlier run's standing, which stays. It can hold a verdict back, but proves nothing.
    pub fn kept(state: State, severity: Severity) -> Self {
        Self { state: state.max(State::Open), severity, kept: true }
    }

    pub fn ruled(author: &Family, raised: Severity, ruling: &Ruling, min_families: usize) -> Self {
        let independent = ruling.by != *author;
        if !independent && min_families > 1 {
            return Self::open(raised);
        }
        if !ruling.is_backed() {
            return Self::unanswered(raised);
        }
        let floor = if raised.is_serious() { Severity::Medium } else { Severity::Low };
        let agreed = raised.min(ruling.severity).max(floor);
        let (state, severity) = match ruling.answer {
            Answer::Unsure => (State::Open, raised),
            Answer::Refuted => (State::Refuted, raised),
            Answer::Confirmed if independent => (State::Verified, agreed),
            Answer::Confirmed => (State::SelfConfirmed, agreed),
        };
        Self { state, severity, kept: false }
    }

    /// What this run established. A kept standing has only the earlier run's word.
    pub fn established(self) -> Option<(State, Severity)> {
        (!self.kept).then_some((self.state, self.severity))
    }

    /// Whether this alone requests changes.
    pub fn blocks(self) -> bool {
        self.state.is_confirmed() && self.severity.is_serious()
    }

    pub(crate) fn weight(self) -> (State, Severity) {
        (self.state, self.severity)
    }
}
