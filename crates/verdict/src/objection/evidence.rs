//! What a ruling's true quotes are worth. It is the one policy for every mode.

use super::inherit::Changes;
use super::{CheckedRuling, Objection, Ruling};
use crate::{Anchor, Answer, Ground, Passage, Role};

/// Why a true quote settles nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Weakness {
    Heading,
    RemovedLine,
    CommitMessage,
    DeletedLine,
    OwnQuote,
}

impl Weakness {
    fn describe(self) -> &'static str {
        match self {
            Self::Heading => "a heading",
            Self::RemovedLine => "a line that the change removes",
            Self::CommitMessage => "a commit message",
            Self::DeletedLine => "a line that is gone",
            Self::OwnQuote => "the words that were objected to",
        }
    }
}

pub(super) struct Assessed {
    /// `unsure`, if none of its quotes settles anything.
    pub ruling: Ruling,
    /// It rests on something that changed since the objection was last ruled on.
    pub quotes_change: bool,
}

impl Objection {
    /// Whether this quote may back that answer at all. That a step is done must show in the
    /// work, and not in the document that asks for it.
    pub fn admits(&self, answer: Answer, quote: &Anchor) -> bool {
        let is_asking = |own: &Passage| own.role == Role::Against && own.path == quote.path();
        let is_background = matches!(quote.role(), Role::Against | Role::Context)
            || self.passages.iter().any(is_asking);
        !(self.is_about_step() && answer == Answer::Refuted && is_background)
    }

    fn quoted_a_deleted_heading(&self) -> bool {
        let deleted = self.passages.iter().filter(|passage| passage.role == Role::Deleted);
        let mut lines = deleted.flat_map(|passage| &passage.lines);
        lines.any(|line| line.before.starts_with('#') || line.quoted.starts_with('#'))
    }
}

/// Why this quote cannot refute the objection.
fn weak_as_refutation(objection: &Objection, quote: &Anchor, is_new: bool) -> Option<Weakness> {
    let passage = Passage::from(quote);
    match quote.ground() {
        Ground::CommitMessage => Some(Weakness::CommitMessage),
        // Only another heading can mend a fault in a heading.
        Ground::Heading if is_new && objection.quoted_a_deleted_heading() => None,
        Ground::Heading => Some(Weakness::Heading),
        // An edit may fix a problem by taking a line out.
        Ground::Text if is_new => None,
        Ground::Text if quote.role() == Role::Deleted => Some(Weakness::DeletedLine),
        Ground::Text if quote.is_removed() => Some(Weakness::RemovedLine),
        Ground::Text => {
            let is_own = objection.passages.iter().any(|own| passage.is_within(own));
            is_own.then_some(Weakness::OwnQuote)
        }
    }
}

/// Why this quote cannot confirm the objection. One that quotes nothing in today's text depends
/// on its ruling to show that the problem is there.
fn weak_as_confirmation(objection: &Objection, quote: &Anchor) -> Option<Weakness> {
    match quote.ground() {
        _ if objection.anchor().is_some() => None,
        Ground::CommitMessage => Some(Weakness::CommitMessage),
        Ground::Heading => Some(Weakness::Heading),
        Ground::Text => (quote.role() == Role::Deleted).then_some(Weakness::DeletedLine),
    }
}

pub(super) fn assess(objection: &Objection, given: &CheckedRuling, changes: &Changes) -> Assessed {
    let mut ruling = Ruling {
        by: given.by.clone(),
        answer: given.answer,
        severity: given.severity,
        reason: given.reason.clone(),
        passages: given.evidence.iter().map(Into::into).collect(),
    };
    let (mut is_sound, mut quotes_change, mut first_weakness) = (false, false, None);
    for quote in given.evidence.iter().filter(|quote| objection.admits(given.answer, quote)) {
        let is_new = changes.is_new_to(objection, &quote.into());
        let weakness = match given.answer {
            Answer::Refuted => {
                // What a withdrawn rule asked for is absent, so no new line could show it.
                let is_free = objection.recheck.is_some() && changes.withdraws_rules();
                let weakness = weak_as_refutation(objection, quote, is_new)
                    .filter(|&weakness| !is_free || weakness != Weakness::OwnQuote);
                quotes_change |= is_free && weakness.is_none();
                weakness
            }
            Answer::Confirmed => weak_as_confirmation(objection, quote),
            Answer::Unsure => None,
        };
        is_sound |= weakness.is_none();
        quotes_change |= is_new && weakness.is_none();
        first_weakness = first_weakness.or(weakness);
    }
    if !is_sound {
        ruling.answer = Answer::Unsure;
        if let Some(weakness) = first_weakness {
            let (answer, quoted) = (given.answer, weakness.describe());
            let remark = format!("(It ruled {answer}, but {quoted} cannot settle that.)");
            ruling.reason = format!("{} {remark}", ruling.reason).trim_start().into();
        }
    }
    Assessed { ruling, quotes_change }
}
