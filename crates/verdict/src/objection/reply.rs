//! What a ruling does that the user asked for, in reply to a finding.
//!
//! The user chooses when to ask and what to say, so this ruling has a higher bar than a review's.

use super::inherit::Changes;
use super::{CheckedRuling, Objection, Ruling, Status, evidence};
use crate::{Anchor, Answer, Passage, State};

/// Only so many replies to one finding can refute it.
pub const MOST_REPLIES: usize = 3;

crate::words! {
    /// What came of a reply. Where it differs between objections, the last of these is reported.
    Effect {
        /// No verifier answered.
        Unanswered = "unanswered",
        /// It was answered, with no ruling.
        Answered = "answered",
        /// Only the author's own family could be asked.
        Advice = "advice",
        Refuted = "refuted",
        /// Another objection in the same finding still stands.
        PartlyRefuted = "partly_refuted",
        Unsure = "unsure",
        /// Nothing but the user's word supports it.
        WordAlone = "word_alone",
        /// It was refuted from what an earlier verifier had seen, and had confirmed it on.
        NothingNew = "nothing_new",
        /// It was refuted, but only after too many replies.
        TooManyReplies = "too_many_replies",
        /// It was refuted, but a test has reproduced it.
        Reproduced = "reproduced",
        Confirmed = "confirmed",
    }
}

/// What a ruling on a reply is held to.
pub struct Conditions<'a> {
    pub min_families: usize,
    /// To the same finding.
    pub earlier_replies: usize,
    /// A test has shown the failure, which no quote outweighs.
    pub is_reproduced: bool,
    /// The verifier says that it took the user's word for a fact.
    pub rests_on_word: bool,
    /// False for what was shown to a verifier who confirmed the finding after an earlier reply.
    pub is_new: &'a dyn Fn(&Anchor) -> bool,
}

fn is_same_text(one: &Passage, other: &Passage) -> bool {
    (one.role, &one.lines_hash, one.text()) == (other.role, &other.lines_hash, other.text())
}

impl Objection {
    /// As it stands without the reply that refuted it, if one did.
    pub fn without_reply(&self) -> Self {
        match &self.before_reply {
            Some(before) => Self { disposition: (**before).clone(), ..self.clone() },
            None => self.clone(),
        }
    }

    /// No quote is new here for being in an edit, since a reply comes with none.
    fn assess_reply(&self, ruling: &CheckedRuling) -> Ruling {
        let mut unchanged = self.clone();
        unchanged.disposition.recheck = None;
        evidence::assess(&unchanged, ruling, &Changes::default()).ruling
    }

    /// What this ruling is worth. Only [`Effect::Refuted`] and [`Effect::Confirmed`] can move it.
    pub fn weigh_reply(&self, given: &CheckedRuling, conditions: &Conditions) -> (Effect, Ruling) {
        let ruling = self.assess_reply(given);
        let refutes_by_what_is_new = || {
            let mut new = given.clone();
            new.evidence.retain(|quote| (conditions.is_new)(quote));
            self.assess_reply(&new).answer == Answer::Refuted
        };
        let effect = match ruling.answer {
            _ if self.status() == Status::Fixed => Effect::Answered,
            _ if !self.can_be_ruled_by(&given.by, conditions.min_families) => Effect::Advice,
            Answer::Confirmed => Effect::Confirmed,
            _ if conditions.rests_on_word => Effect::WordAlone,
            Answer::Unsure => Effect::Unsure,
            Answer::Refuted if conditions.is_reproduced => Effect::Reproduced,
            Answer::Refuted if conditions.earlier_replies >= MOST_REPLIES => Effect::TooManyReplies,
            Answer::Refuted if !refutes_by_what_is_new() => Effect::NothingNew,
            Answer::Refuted => Effect::Refuted,
        };
        (effect, ruling)
    }

    /// Whether this is the objection that was replied to, on lines that are unchanged.
    pub fn is_the_one_in(&self, replied_to: &Self) -> bool {
        let words = |o: &Self| (o.family.clone(), o.raised_severity, o.claim().text);
        words(self) == words(replied_to)
            && self.passages.len() == replied_to.passages.len()
            && self.passages.iter().zip(&replied_to.passages).all(|(a, b)| is_same_text(a, b))
    }

    /// Whether a review has confirmed it on lines that it did not quote when it was replied to.
    pub fn has_evidence_beyond(&self, replied_to: &Self) -> bool {
        let is_known = |passage: &Passage| {
            replied_to.all_passages().any(|known| known.lines_hash == passage.lines_hash)
        };
        self.state.is_confirmed() && !self.all_passages().all(is_known)
    }

    /// Applies a ruling that [`Self::weigh_reply`] let count. A refutation is lifted by
    /// [`Self::without_reply`], so that each run must find its quotes again. A confirmation lasts,
    /// and never lowers what was confirmed before.
    pub fn receive_reply(&mut self, given: &CheckedRuling, min_families: usize) {
        if self.status() == Status::Fixed || !self.can_be_ruled_by(&given.by, min_families) {
            return;
        }
        *self = self.without_reply();
        let (ruling, before) = (self.assess_reply(given), self.disposition.clone());
        match ruling.answer {
            Answer::Unsure => return,
            Answer::Refuted if before.state == State::Refuted => return,
            Answer::Refuted => {
                self.settle(ruling);
                self.disposition.before_reply = Some(Box::new(before));
                self.disposition.recheck = None;
            }
            Answer::Confirmed => {
                self.settle(ruling);
                let is_no_gain = self.state < before.state || self.severity <= before.severity;
                if before.state.is_confirmed() && is_no_gain {
                    self.disposition = before;
                    return;
                }
            }
        }
        self.disposition.unanswered_because = None;
    }
}
