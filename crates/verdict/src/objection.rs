//! An objection, its one state, and every change to that state.
//!
//! docs/internals/objections.md explains the rules.

mod evidence;
pub mod inherit;
pub mod reply;
mod terms;

use std::ops::Deref;

use serde::{Deserialize, Serialize};

pub use terms::Terms;

use crate::merge::{Claim, Place};
use crate::{Anchor, Answer, Family, Passage, Role, Severity, Standing, State};
use inherit::Changes;

/// The persona of the seat that holds the artifact to an earlier document.
pub const STEP_JUDGE: &str = "steps";

/// The text that merging compares.
pub fn claim_text(title: &str, failure: &str) -> String {
    format!("{}. {failure}", title.trim_end_matches('.'))
}

/// What a reviewer says, before anyone has ruled on it.
pub struct Raised {
    pub title: String,
    pub failure: String,
    pub fix: String,
    pub tag: String,
    pub severity: Severity,
    pub anchors: Vec<Anchor>,
    pub false_quotes: Vec<String>,
}

/// A verifier's ruling, with the quotes that code found. Only this can confirm, refute or fix.
#[derive(Debug, Clone)]
pub struct CheckedRuling {
    pub by: Family,
    pub answer: Answer,
    pub severity: Severity,
    pub reason: String,
    pub evidence: Vec<Anchor>,
}

impl CheckedRuling {
    /// Confirming and refuting have the same bar: a true quote.
    pub fn is_backed(&self) -> bool {
        self.answer == Answer::Unsure || !self.evidence.is_empty()
    }
}

/// A ruling as it is stored and shown.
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
    /// This ruling shows the change that ended it.
    Fixed(Ruling),
    /// A small point about lines that an earlier review passed.
    Note,
}

crate::words! {
    /// Why an objection goes to a verifier again.
    Recheck {
        /// The text or the terms changed. A ruling that quotes something new moves it.
        Due = "due",
        /// It was due in an earlier run too, where no ruling that counts arrived.
        Overdue = "overdue",
        /// Its ruling is in doubt, so any ruling that counts replaces it.
        Afresh = "afresh",
    }
}

crate::words! {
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

impl Status {
    /// Whether a ruling has put an end to it.
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Refuted | Self::Fixed)
    }
}

/// The state of an objection. Anyone can read it, and only this module can change it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Disposition {
    /// After its ruling.
    pub severity: Severity,
    pub state: State,
    /// The ruling that gave it its state, or a second look that was only advice.
    pub ruling: Option<Ruling>,
    /// Why it has no ruling, though one was asked for.
    pub unanswered_because: Option<String>,
    pub aside: Option<Aside>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recheck: Option<Recheck>,
    /// The state that a reply's refutation replaced.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    before_reply: Option<Box<Disposition>>,
}

impl Disposition {
    fn open(severity: Severity) -> Self {
        Self {
            severity,
            state: State::Open,
            ruling: None,
            unanswered_because: None,
            aside: None,
            recheck: None,
            before_reply: None,
        }
    }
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
    pub passages: Vec<Passage>,
    /// What it offered as quotes, but code could not find.
    pub false_quotes: Vec<String>,
    /// It was raised against an earlier version of the text.
    pub from_baseline: bool,
    #[serde(flatten)]
    disposition: Disposition,
}

/// There is no `DerefMut`, which makes the fields of the state read-only.
impl Deref for Objection {
    type Target = Disposition;

    fn deref(&self) -> &Disposition {
        &self.disposition
    }
}

impl Objection {
    pub fn new(raised: Raised, family: &Family, persona: &str) -> Self {
        let Raised { title, failure, fix, tag, severity, anchors, false_quotes } = raised;
        let mut passages: Vec<Passage> = anchors.iter().map(Into::into).collect();
        passages.dedup();
        Self {
            family: family.clone(),
            persona: persona.into(),
            title,
            failure,
            fix,
            tag,
            raised_severity: severity,
            passages,
            false_quotes,
            from_baseline: false,
            disposition: Disposition::open(severity),
        }
    }

    /// Its author, such as `gpt:risk`.
    pub fn seat(&self) -> String {
        format!("{}:{}", self.family, self.persona)
    }

    /// Whether it says that a step of the earlier document is not done.
    pub fn is_about_step(&self) -> bool {
        self.persona == STEP_JUDGE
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

    pub fn standing(&self) -> Standing {
        Standing::new(self.state, self.severity)
    }

    /// Whether this alone requests changes.
    pub fn blocks(&self) -> bool {
        self.status() == Status::Live && self.standing().blocks()
    }

    /// Whether it still calls for a change to the text.
    pub fn stands(&self) -> bool {
        self.status() == Status::Live && self.severity > Severity::Low
    }

    /// Orders objections by how much they matter to the verdict.
    pub fn weight(&self) -> (Status, bool, Severity, State) {
        (self.status(), self.standing().blocks(), self.severity, self.state)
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
            reply: None,
        }
    }

    /// Whether both are one seat's very same words about the same text.
    pub fn repeats(&self, other: &Self) -> bool {
        (&self.family, &self.persona, self.raised_severity)
            == (&other.family, &other.persona, other.raised_severity)
            && self.has_the_words_of(other)
    }

    /// Whether both say the very same about the same text, whoever says it.
    pub fn has_the_words_of(&self, other: &Self) -> bool {
        (&self.title, &self.failure, &self.passages)
            == (&other.title, &other.failure, &other.passages)
    }

    /// Whether this family's ruling on it counts. Any other is only advice.
    pub fn can_be_ruled_by(&self, family: &Family, min_families: usize) -> bool {
        *family != self.family || min_families <= 1
    }

    fn has_ruling_that_counts(&self, min_families: usize) -> bool {
        self.ruling.as_ref().is_some_and(|ruling| {
            // A second look that was only advice when it was given left the objection open.
            let took_effect = match ruling.answer {
                Answer::Refuted => self.state == State::Refuted,
                Answer::Unsure => self.state == State::Open,
                Answer::Confirmed => self.state.is_confirmed(),
            };
            took_effect && self.can_be_ruled_by(&ruling.by, min_families)
        })
    }

    /// Whether it still waits for its first ruling that counts.
    pub fn is_owed(&self, min_families: usize) -> bool {
        self.raised_severity > Severity::Low
            && matches!(self.status(), Status::Live | Status::Dismissed)
            && !self.has_ruling_that_counts(min_families)
    }

    /// Whether a ruling on it is worth a call of its own. One that cannot change the verdict is
    /// only rechecked along with others.
    pub fn needs_ruling(&self, min_families: usize) -> bool {
        self.is_owed(min_families) || self.recheck.is_some() && self.stands()
    }

    /// Whether all that it quoted is gone, and it holds no verdict back.
    pub fn is_obsolete(&self) -> bool {
        let is_harmless = match self.status() {
            Status::Live => {
                self.severity == Severity::Low
                    || self.severity == Severity::Medium && self.state == State::Open
            }
            Status::Note => true,
            Status::Refuted | Status::Fixed | Status::Dismissed => false,
        };
        is_harmless && !self.passages.is_empty() && self.anchor().is_none()
    }

    /// A verifier whose ruling would count is about to be asked. If none answers, it stays so.
    pub fn await_ruling(&mut self, min_families: usize) {
        if self.is_owed(min_families) && self.state == State::Open {
            self.disposition.state = State::Unanswered;
        }
    }

    /// A verifier was asked, and gave no usable ruling.
    pub fn miss_ruling(&mut self, why: String) {
        self.disposition.unanswered_because = Some(why);
    }

    /// Puts it to a verifier again. Until a ruling arrives it keeps its standing.
    pub fn reopen(&mut self, recheck: Recheck) {
        self.disposition.recheck = self.recheck.max(Some(recheck));
    }

    /// Applies a ruling. `changes` are those since the run that it was inherited from.
    pub fn receive(&mut self, ruling: &CheckedRuling, min_families: usize, changes: &Changes) {
        if !ruling.is_backed() || self.status() == Status::Fixed {
            return;
        }
        let evidence::Assessed { ruling, quotes_change } = evidence::assess(self, ruling, changes);
        let is_owed = self.is_owed(min_families);
        self.disposition.unanswered_because = None;
        if !self.can_be_ruled_by(&ruling.by, min_families) {
            if is_owed && !self.state.is_confirmed() {
                (self.disposition.state, self.disposition.ruling) = (State::Open, Some(ruling));
            }
            return;
        }
        let is_afresh = self.disposition.recheck.take() == Some(Recheck::Afresh);
        // A second look never takes the place of another family's confirmation.
        let adds_evidence = quotes_change
            && ruling.answer == Answer::Confirmed
            && self.raised_severity > Severity::Low
            && (ruling.by != self.family || self.state != State::Verified);
        if ruling.answer == Answer::Refuted && quotes_change {
            self.disposition.aside = Some(Aside::Fixed(ruling));
        } else if is_owed || is_afresh || adds_evidence {
            self.settle(ruling);
        }
    }

    /// Applies a ruling on a test that reproduced it. Only a confirmation that counts moves it,
    /// and never one that is verified already.
    pub fn receive_reproduction(&mut self, ruling: &CheckedRuling, min_families: usize) {
        let is_stronger = match self.state {
            State::Open | State::Unanswered => true,
            State::SelfConfirmed => ruling.by != self.family,
            State::Verified | State::Refuted => false,
        };
        let mut ruling = evidence::assess(self, ruling, &Changes::default()).ruling;
        if is_stronger
            && self.status() == Status::Live
            && ruling.answer == Answer::Confirmed
            && !ruling.passages.is_empty()
            && self.can_be_ruled_by(&ruling.by, min_families)
        {
            if self.state.is_confirmed() {
                ruling.severity = ruling.severity.max(self.severity);
            }
            (self.disposition.recheck, self.disposition.unanswered_because) = (None, None);
            self.settle(ruling);
        }
    }

    /// A copy as its author raised it, before any ruling.
    pub fn as_raised(&self) -> Self {
        Self { disposition: Disposition::open(self.raised_severity), ..self.clone() }
    }

    fn settle(&mut self, ruling: Ruling) {
        let raised = self.raised_severity;
        let floor = if raised.is_serious() { Severity::Medium } else { Severity::Low };
        let agreed = raised.min(ruling.severity).max(floor);
        (self.disposition.state, self.disposition.severity) = match ruling.answer {
            Answer::Unsure => (State::Open, raised),
            Answer::Refuted => (State::Refuted, raised),
            Answer::Confirmed if ruling.by != self.family => (State::Verified, agreed),
            Answer::Confirmed => (State::SelfConfirmed, agreed),
        };
        self.disposition.ruling = Some(ruling);
    }

    /// Sets the reason of the user's dismissal that covers it, or lifts one that no longer does.
    pub fn set_dismissal(&mut self, reason: Option<&str>) {
        self.disposition.aside.take_if(|aside| matches!(aside, Aside::Dismissed { .. }));
        if let Some(reason) = reason.filter(|_| !self.status().is_closed()) {
            self.disposition.aside = Some(Aside::Dismissed { reason: reason.into() });
        }
    }

    /// Makes a newly raised objection a note, if it is a small point about lines that the
    /// baseline passed.
    pub fn note_if_minor(&mut self, since_baseline: &Changes) {
        let is_lesser = !self.raised_severity.is_serious()
            && !self.ruling.as_ref().is_some_and(|ruling| ruling.severity.is_serious());
        if since_baseline.allows_notes()
            && self.status() == Status::Live
            && self.state != State::Unanswered
            && is_lesser
            && self.passages.iter().any(|passage| passage.role == Role::Artifact)
            && !self.passages.iter().any(|passage| since_baseline.is_in_edit(passage))
        {
            self.disposition.aside = Some(Aside::Note);
        }
    }
}
