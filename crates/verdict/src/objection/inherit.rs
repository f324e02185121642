//! Re-review: what a run takes over from an earlier one.

use std::collections::HashSet;

use super::{Aside, Disposition, Objection, Recheck, Status, Terms};
use crate::edit::Edit;
use crate::{Index, Line, Mark, Passage, Profile, Role, Source};

/// The path under which withdrawn rules are shown, and may be quoted.
const WITHDRAWN_RULES: &str = "(withdrawn rules)";

/// An earlier run of the same subject.
pub struct Earlier<'a> {
    /// Each with the key of its finding.
    pub objections: Vec<(&'a str, &'a Objection)>,
    /// Unknown for a run of an older release, whose terms then count as changed.
    pub terms: Option<&'a Terms>,
    /// From its text to today's.
    pub edit: Edit,
    /// Lines that edits before it added or deleted, which some objection was never rechecked
    /// against.
    pub unchecked: Vec<Source>,
    /// Its profile, if it was a complete review by enough families.
    pub complete_at: Option<Profile>,
}

/// The run that inherits.
pub struct Now<'a> {
    /// The artifact, and all that is shown beside it.
    pub text: &'a Index,
    /// The files of the tree that earlier objections and rulings quote. None without a tree.
    pub code: Option<&'a Index>,
    pub terms: &'a Terms,
    pub profile: Profile,
    pub min_families: usize,
}

/// An objection of an earlier run, with its quotes where they stand today.
#[derive(Debug, Clone)]
pub struct Carried {
    pub key: String,
    pub objection: Objection,
}

#[derive(Default)]
pub struct Inherited {
    /// Those that still stand, or must be ruled on again.
    pub open: Vec<Carried>,
    /// Those that were refuted or fixed, on evidence that still holds.
    pub closed: Vec<Carried>,
    /// Those that rested on a rule or step that is gone.
    pub ended: Vec<Carried>,
    pub changes: Changes,
}

/// A line by its path, its side of a diff and its number.
type LineId = (String, bool, u32);

/// What differs from an earlier run. The default is that there was none.
#[derive(Default)]
pub struct Changes {
    pub edit: Edit,
    /// Lines of earlier edits, which are new to an objection whose recheck is overdue.
    pub unchecked: Vec<Source>,
    pub withdrawn_rules: Vec<String>,
    pub equal_terms: bool,
    edited_lines: HashSet<LineId>,
    unchecked_lines: HashSet<LineId>,
    /// The paths of the rules, context and earlier documents whose text is new.
    new_background: HashSet<String>,
    /// The earlier run was complete, and at least as deep as this one.
    was_thorough: bool,
}

fn line_ids(sources: &[Source]) -> HashSet<LineId> {
    let ids = sources.iter().filter(|source| source.role == Role::Artifact).flat_map(|source| {
        let written = source.lines().filter(|line| line.mark != Mark::Gap);
        written.map(|line| (source.path.clone(), line.mark == Mark::Removed, line.number))
    });
    ids.collect()
}

fn is_among(lines: &HashSet<LineId>, passage: &Passage) -> bool {
    let mut ids = passage.lines.iter().map(|l| (passage.path.clone(), passage.removed, l.number));
    passage.role == Role::Artifact && ids.any(|id| lines.contains(&id))
}

impl Changes {
    fn new(earlier: &Earlier, now: &Now) -> Self {
        let was_shown = |hash: &String| {
            earlier.terms.is_some_and(|terms| terms.background.values().any(|known| known == hash))
        };
        let new_background = now.terms.background.iter().filter(|(_, hash)| !was_shown(hash));
        let withdrawn = earlier.terms.map(|terms| terms.rules_withdrawn_by(now.terms));
        Self {
            edit: earlier.edit.clone(),
            unchecked: earlier.unchecked.clone(),
            withdrawn_rules: withdrawn.unwrap_or_default(),
            equal_terms: earlier.terms.is_some_and(|terms| terms.hold_under(now.terms)),
            edited_lines: line_ids(&earlier.edit.added),
            unchecked_lines: line_ids(&earlier.unchecked),
            new_background: new_background.map(|(path, _)| path.clone()).collect(),
            was_thorough: earlier.complete_at.is_some_and(|profile| profile >= now.profile),
        }
    }

    /// Whether a lesser objection to unchanged lines is only a note. It is not when other terms
    /// or a missing line may have caused it.
    pub fn allows_notes(&self) -> bool {
        self.was_thorough && self.equal_terms && !self.edit.removes_lines
    }

    /// Whether the edit added or deleted any line of this passage.
    pub fn is_in_edit(&self, passage: &Passage) -> bool {
        passage.role == Role::Deleted || is_among(&self.edited_lines, passage)
    }

    pub(super) fn withdraws_rules(&self) -> bool {
        !self.withdrawn_rules.is_empty()
    }

    /// The withdrawn rules, as text that a ruling may quote.
    pub fn withdrawn_rules_source(&self) -> Option<Source> {
        let lines = (1..).zip(&self.withdrawn_rules);
        let lines = lines.map(|(number, text)| Line { number, mark: Mark::Plain, text });
        self.withdraws_rules().then(|| Source::from_lines(WITHDRAWN_RULES, Role::Deleted, lines))
    }

    /// Whether no verifier has yet held this objection against that passage.
    pub(super) fn is_new_to(&self, objection: &Objection, passage: &Passage) -> bool {
        let Some(recheck) = objection.recheck else { return false };
        let is_overdue = recheck == Recheck::Overdue;
        match passage.role {
            Role::Deleted => true,
            Role::Artifact => {
                self.is_in_edit(passage) || is_overdue && is_among(&self.unchecked_lines, passage)
            }
            Role::Against | Role::Context => {
                is_overdue || self.new_background.contains(&passage.path)
            }
            Role::Repository => !objection.all_passages().any(|known| passage.is_within(known)),
        }
    }

    /// Whether reviewers can be told not to raise this again. They cannot if it may have become
    /// worse than it stands, since nothing else would raise it.
    pub fn makes_known(&self, objection: &Objection) -> bool {
        let is_untouched = !objection.passages.iter().any(|passage| self.is_in_edit(passage));
        objection.standing().blocks()
            || self.equal_terms && is_untouched && !self.edit.removes_lines
    }
}

impl Now<'_> {
    /// Where a passage stands today.
    fn find(&self, passage: &Passage) -> Option<Passage> {
        let index = match (passage.role, self.code) {
            // Without the tree, nothing says that it changed.
            (Role::Repository, None) => return Some(passage.clone()),
            (Role::Repository, Some(code)) => code,
            _ => self.text,
        };
        let found = Passage::from(&index.find_again(&passage.quote(), passage.occurrence)?);
        // The same words in a text of another role are another passage.
        let role = if passage.role == Role::Deleted { Role::Artifact } else { passage.role };
        (found.role == role).then_some(found)
    }

    /// The objection with its quotes where they stand today. Those that the artifact has lost
    /// are marked as deleted.
    pub fn reanchored(&self, objection: &Objection) -> Objection {
        let relocate = |passage: &mut Passage| match self.find(passage) {
            Some(found) => *passage = found,
            None if passage.role == Role::Artifact => passage.role = Role::Deleted,
            None => {}
        };
        let mut objection = objection.clone();
        objection.passages.iter_mut().for_each(relocate);
        let ruling = objection.disposition.ruling.iter_mut();
        ruling.flat_map(|ruling| &mut ruling.passages).for_each(relocate);
        objection
    }

    /// Whether there are such passages, and none of them is left.
    fn lost<'p>(&self, passages: impl Iterator<Item = &'p Passage>) -> bool {
        let mut passages = passages.peekable();
        passages.peek().is_some() && passages.all(|passage| self.find(passage).is_none())
    }

    /// Whether the ruling that refuted or fixed it would still do so.
    fn is_still_closed(&self, objection: &Objection) -> bool {
        let ruling = match (&objection.aside, &objection.ruling) {
            (Some(Aside::Fixed(ruling)), _) | (_, Some(ruling)) => ruling,
            _ => return false,
        };
        // A ruling that quotes a deleted line rests on its absence.
        let holds = |passage: &Passage| match passage.role {
            Role::Deleted => self.text.find(&passage.quote()).is_none(),
            _ => self.find(passage).is_some(),
        };
        objection.can_be_ruled_by(&ruling.by, self.min_families)
            && ruling.passages.iter().all(holds)
    }
}

impl Objection {
    /// Its own quotes, and those of its rulings.
    pub fn all_passages(&self) -> impl Iterator<Item = &Passage> {
        let fix = match &self.aside {
            Some(Aside::Fixed(ruling)) => Some(ruling),
            _ => None,
        };
        // What a reply's refutation quotes is checked on its own, and is no part of the terms.
        let reviewed = self.before_reply.as_deref().unwrap_or(&self.disposition);
        let rulings = reviewed.ruling.iter().chain(fix);
        self.passages.iter().chain(rulings.flat_map(|ruling| &ruling.passages))
    }

    /// Whether it was to be rechecked, and no ruling that counts arrived.
    pub fn missed_recheck(&self) -> bool {
        // Records of format 1 say so only through the failure.
        let failed = self.from_baseline && self.unanswered_because.is_some();
        !self.status().is_closed() && (self.recheck.is_some() || failed)
    }

    fn rested_on_what_is_gone(&self, terms: Option<&Terms>, now: &Now) -> bool {
        let rules_path = terms.and_then(|terms| terms.rules_path.as_deref());
        let is_demand = |passage: &&Passage| {
            passage.role == Role::Against
                || passage.role == Role::Context && Some(&*passage.path) == rules_path
        };
        now.lost(self.passages.iter().filter(is_demand))
    }

    /// Whether its ruling quoted context or code, and all of that is gone.
    fn ruling_lost_its_ground(&self, now: &Now) -> bool {
        let passages = self.ruling.iter().flat_map(|ruling| &ruling.passages);
        now.lost(passages.filter(|p| !matches!(p.role, Role::Artifact | Role::Deleted)))
    }
}

/// Brings an earlier run's objections to today's text and terms. It gives no objection a better
/// standing: that takes a ruling.
pub fn inherit(earlier: &Earlier, now: &Now) -> Inherited {
    let mut inherited = Inherited { changes: Changes::new(earlier, now), ..Inherited::default() };
    let Inherited { open, closed, ended, changes } = &mut inherited;
    let has_changed = !changes.edit.is_empty() || !changes.equal_terms;
    for &(key, stored) in &earlier.objections {
        let stored = &stored.without_reply();
        let mut objection = now.reanchored(stored);
        // Dismissals are matched afresh, since the user or an edit may have lifted one.
        objection.set_dismissal(None);
        let is_gone = stored.rested_on_what_is_gone(earlier.terms, now);
        let list = match objection.status() {
            Status::Refuted | Status::Fixed => {
                let quote = objection.passages.first();
                let has_its_text = quote.is_some_and(|passage| passage.role != Role::Deleted);
                if !has_changed || is_gone || !has_its_text || now.is_still_closed(stored) {
                    &mut *closed
                } else {
                    objection.disposition = Disposition::open(objection.raised_severity);
                    &mut *open
                }
            }
            // A note holds only where it was made. Reviewers are free to raise it again.
            Status::Note
                if !changes.equal_terms
                    || objection.passages.iter().any(|passage| changes.is_in_edit(passage)) =>
            {
                continue;
            }
            _ if is_gone => &mut *ended,
            _ => {
                if stored.ruling_lost_its_ground(now) {
                    objection.reopen(Recheck::Afresh);
                } else if stored.missed_recheck() {
                    objection.reopen(Recheck::Overdue);
                } else if has_changed {
                    objection.reopen(Recheck::Due);
                }
                objection.disposition.unanswered_because = None;
                &mut *open
            }
        };
        list.push(Carried { key: key.into(), objection });
    }
    inherited
}
