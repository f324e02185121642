//! An objection while its review is under way.

use record::{Objection, Passage};
use verdict::dismissal::{Applicable, Dismissal};
use verdict::{Anchor, Family, Severity, Standing, State};

#[derive(Debug, Clone)]
pub(super) struct TrackedObjection {
    pub objection: Objection,
    pub standing: Standing,
    /// The key of the earlier finding that it comes from.
    pub key: Option<String>,
    /// Shared by the objections that were ruled on together.
    pub joint: Option<String>,
    /// The round and seat that raised it. Those from earlier runs are in round 0.
    pub order: (u32, usize),
    /// The step of the earlier document that it is about.
    pub step: Option<usize>,
    /// A verifier was asked about it, and gave no usable ruling.
    pub unheard: bool,
    /// In the baseline, no verifier ruled on whether the edit before it fixed this.
    pub missed_edit: bool,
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

impl Raised {
    pub fn objection(self, family: &Family, persona: &str) -> Objection {
        let Raised { title, failure, fix, tag, severity, anchors, false_quotes } = self;
        let mut passages: Vec<Passage> = anchors.iter().map(Into::into).collect();
        passages.dedup();
        Objection {
            family: family.clone(),
            persona: persona.into(),
            title,
            failure,
            fix,
            tag,
            raised_severity: severity,
            severity,
            state: State::Open,
            passages,
            false_quotes,
            ruling: None,
            unanswered_because: None,
            aside: None,
            from_baseline: false,
        }
    }
}

impl TrackedObjection {
    pub fn raised(raised: Raised, family: &Family, persona: &str, order: (u32, usize)) -> Self {
        Self {
            standing: Standing::open(raised.severity),
            objection: raised.objection(family, persona),
            key: None,
            joint: None,
            order,
            step: None,
            unheard: false,
            missed_edit: false,
        }
    }

    /// An objection of an earlier run, with the standing that it had there.
    pub fn kept(objection: Objection, key: &str) -> Self {
        let standing = Standing::kept(objection.state, objection.severity);
        Self {
            objection,
            standing,
            key: Some(key.into()),
            joint: None,
            order: (0, 0),
            step: None,
            unheard: false,
            missed_edit: false,
        }
    }

    pub fn set_standing(&mut self, standing: Standing) {
        self.standing = standing;
        if let Some((state, severity)) = standing.established() {
            (self.objection.state, self.objection.severity) = (state, severity);
        }
    }

    /// Whether it has had the ruling that is its due, or is due none.
    pub fn is_settled(&self, min_families: usize) -> bool {
        let Objection { family, raised_severity, ruling, aside, .. } = &self.objection;
        *raised_severity == Severity::Low
            || *aside == Some(record::Aside::Note)
            || ruling.as_ref().is_some_and(|ruling| {
                ruling.by != *family || min_families <= 1 && self.counted(ruling)
            })
    }

    /// A second look that was only advice left the objection open, whatever it said.
    fn counted(&self, ruling: &record::Ruling) -> bool {
        self.objection.state != State::Open || ruling.answer == verdict::Answer::Unsure
    }

    pub fn dismissed_by<'d>(&self, dismissals: &[Applicable<'d>]) -> Option<&'d Dismissal> {
        let claim = self.objection.claim();
        dismissals.iter().find(|known| known.covers(&claim)).map(|known| known.dismissal)
    }

    /// Whether both are one family's very same words about the same text.
    pub fn repeats(&self, other: &Self) -> bool {
        let (a, b) = (&self.objection, &other.objection);
        (&a.family, &a.persona, &a.title, &a.failure, a.raised_severity, &a.passages)
            == (&b.family, &b.persona, &b.title, &b.failure, b.raised_severity, &b.passages)
    }
}
