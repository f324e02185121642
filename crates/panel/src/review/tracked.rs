//! An objection while its review is under way.

use record::{Objection, Status};
use verdict::merge::{Claim, ReplyId};
pub use verdict::objection::Raised;
use verdict::objection::inherit::Carried;
use verdict::{Answer, Family, State};

use crate::verification::{Outcome, Ruled};

#[derive(Debug, Clone)]
pub(super) struct TrackedObjection {
    pub objection: Objection,
    /// The key of the earlier finding that it comes from.
    pub key: Option<String>,
    /// The round and seat that raised it. Those from earlier runs are in round 0.
    pub order: (u32, usize),
    /// The step of the earlier document that it is about.
    pub step: Option<usize>,
    /// Of this run's verification.
    pub outcome: Outcome,
}

impl TrackedObjection {
    pub fn raised(raised: Raised, family: &Family, persona: &str, order: (u32, usize)) -> Self {
        let objection = Objection::new(raised, family, persona);
        Self { objection, key: None, order, step: None, outcome: Outcome::default() }
    }

    pub fn carried(carried: &Carried) -> Self {
        let Carried { key, objection } = carried.clone();
        Self { objection, key: Some(key), order: (0, 0), step: None, outcome: Outcome::default() }
    }

    pub fn claim(&self) -> Claim<'_> {
        let (round, seat) = self.order;
        let reply = self.key.is_none().then_some(ReplyId { round, seat });
        Claim { reply, ..self.objection.claim() }
    }

    /// Whether `other` says the very same as this confirmed objection, and no ruling on it could
    /// change the verdict.
    pub fn outweighs_copy(&self, other: &Self) -> bool {
        let (known, copy) = (&self.objection, &other.objection);
        matches!(known.status(), Status::Live | Status::Dismissed)
            && known.state.is_confirmed()
            && known.severity >= copy.raised_severity
            && known.has_the_words_of(copy)
    }

    /// Whether `other` gives a step the status that this earlier objection did, and a verifier has
    /// just said the same of today's text as before. The judge words its reason anew each time.
    pub fn settles_step_of(&self, other: &Self) -> bool {
        let (known, copy) = (&self.objection, &other.objection);
        let is_upheld = |ruled: &Ruled| match ruled.ruling.answer {
            Answer::Confirmed => {
                known.state.is_confirmed()
                    && known.severity >= ruled.ruling.severity.min(copy.raised_severity)
            }
            Answer::Unsure => known.state == State::Open || known.blocks(),
            Answer::Refuted => false,
        };
        known.is_about_step()
            && (&known.title, known.anchor()) == (&copy.title, copy.anchor())
            && known.status() == Status::Live
            && self.outcome.ruled.as_ref().is_some_and(is_upheld)
    }

    /// Shared by the objections that a verifier took for one problem. That one edit fixed two
    /// earlier findings does not make them one.
    pub fn joint(&self) -> Option<&String> {
        let ruled = self.outcome.ruled.as_ref()?;
        (ruled.ruling.answer != Answer::Refuted || self.key.is_none()).then_some(&ruled.joint)
    }
}
