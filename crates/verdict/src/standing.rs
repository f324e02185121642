//! What an objection is worth, once a verifier has or has not ruled on it.

use crate::Severity;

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

/// What an objection weighs in a verdict. It comes only from [`crate::Objection::standing`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Standing {
    state: State,
    severity: Severity,
}

impl Standing {
    pub(crate) fn new(state: State, severity: Severity) -> Self {
        Self { state, severity }
    }

    /// Whether this alone requests changes.
    pub fn blocks(self) -> bool {
        self.state.is_confirmed() && self.severity.is_serious()
    }

    pub(crate) fn weight(self) -> (State, Severity) {
        (self.state, self.severity)
    }
}
