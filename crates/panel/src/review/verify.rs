//! Sends one family's objections to another, and gives each its standing.

use std::collections::BTreeSet;
use std::ops::Range;

use futures_util::future::join_all;
use minijinja::context;
use record::{Aside, Cause, Failure, Passage};
use verdict::{Answer, Family, Index, Line, Mark, Quote, Role, Severity, Source, Standing};

use super::material::ReviewMaterial;
use super::tracked::TrackedObjection;
use crate::prompt::{self, template};
use crate::verification::{BlindObjection, CheckedRuling, Verification};
use crate::{Member, evidence};

/// Bytes kept free for the schema and the words around the objections.
const SLACK: usize = 1200;
/// How often a verifier's room is halved when it finds a batch too long.
const MOST_HALVINGS: u32 = 3;

/// Objections, by index, and the parts of the artifact that are shown with them.
type Batch = (Vec<usize>, Vec<Range<usize>>);

impl ReviewMaterial<'_> {
    /// Whether some ready member's ruling on this family would count.
    pub fn can_rule_on(&self, author: &Family) -> bool {
        let min_families = self.job.min_families;
        self.panel
            .roster
            .verifiers(author, min_families)
            .iter()
            .any(|m| m.family != *author || min_families <= 1)
    }

    fn may_be_fixed(&self, item: &TrackedObjection) -> bool {
        item.objection.from_baseline && (self.is_edited() || item.missed_edit)
    }

    /// `items` are all by `author`.
    pub async fn verify(&self, author: &Family, items: &mut [TrackedObjection]) {
        let min_families = self.job.min_families;
        let can_rule = self.can_rule_on(author);
        let owed = |item: &TrackedObjection| {
            !item.is_settled(min_families) && (can_rule || item.objection.ruling.is_none())
        };
        let dismissals = self.dismissals();
        let counts = |item: &TrackedObjection| {
            item.objection.severity > Severity::Low
                && item.objection.aside.is_none()
                && item.dismissed_by(&dismissals).is_none()
        };
        // What does not count rides along to be marked fixed, but never costs a call.
        if !items.iter().any(|item| owed(item) || self.may_be_fixed(item) && counts(item)) {
            return;
        }
        let mut open: Vec<_> =
            (0..items.len()).filter(|&n| owed(&items[n]) || self.may_be_fixed(&items[n])).collect();
        for item in items.iter_mut().filter(|item| can_rule && item.key.is_none() && owed(item)) {
            item.set_standing(Standing::unanswered(item.objection.raised_severity));
        }
        for member in self.panel.roster.verifiers(author, min_families) {
            let mut waiting = std::mem::take(&mut open);
            let mut room = member.room();
            for halvings in 0..=MOST_HALVINGS {
                let batches = self.batches(member, items, &std::mem::take(&mut waiting), room);
                let results =
                    join_all(batches.iter().map(|batch| self.hear(member, author, items, batch)))
                        .await;
                for (n, result) in
                    batches.iter().flat_map(|batch| &batch.0).zip(results.into_iter().flatten())
                {
                    match result {
                        Ok(ruled) => self.apply(&mut items[*n], &ruled),
                        Err(failure)
                            if failure.cause == Cause::TooLong && halvings < MOST_HALVINGS =>
                        {
                            waiting.push(*n)
                        }
                        Err(failure) => {
                            items[*n].unheard = true;
                            items[*n].objection.unanswered_because = Some(failure.to_string());
                            open.push(*n);
                        }
                    }
                }
                room = room.min(
                    self.layout.size(&self.job.artifact.whole()) + self.overhead(member, items),
                ) / 2;
                if waiting.is_empty() {
                    break;
                }
            }
            open.sort_unstable();
        }
    }

    fn apply(&self, item: &mut TrackedObjection, ruled: &CheckedRuling) {
        let min_families = self.job.min_families;
        let ruling = ruled.record();
        (item.unheard, item.objection.unanswered_because) = (false, None);
        let was_missed =
            |passage: &Passage| item.missed_edit && self.unchecked.find(&passage.quote()).is_some();
        let quotes_edit =
            ruling.passages.iter().any(|passage| self.is_in_edit(passage) || was_missed(passage));
        if self.may_be_fixed(item) && ruling.answer == Answer::Refuted && quotes_edit {
            item.objection.aside = Some(Aside::Fixed(ruling));
            return;
        }
        if ruling.answer != Answer::Refuted || item.key.is_none() {
            item.joint = Some(ruled.joint.clone());
        }
        // Short of a fix, an earlier ruling stands, and only another family can improve on a `~`.
        let confirmed_before =
            item.objection.state.is_confirmed() && ruling.by == item.objection.family;
        // Text that is gone confirms nothing about the text that is there.
        let is_stale = ruling.answer == Answer::Confirmed
            && ruling.passages.iter().all(|p| p.role == Role::Deleted);
        if !item.is_settled(min_families) && !confirmed_before && !is_stale {
            let objection = &item.objection;
            item.set_standing(Standing::ruled(
                &objection.family,
                objection.raised_severity,
                &ruled.ruling,
                min_families,
            ));
            item.objection.ruling = Some(ruling);
        }
    }

    fn blind(&self, item: &TrackedObjection) -> BlindObjection {
        let objection = &item.objection;
        let found = objection.passages.iter().map(|passage| match passage.role {
            Role::Deleted => format!("(no longer there) {}", passage.text()),
            _ => format!("{}: {}", passage.place(!self.paths()), passage.text()),
        });
        let missing =
            objection.false_quotes.iter().map(|quote| format!("(not found in the text) {quote}"));
        let quotes = found.chain(missing).collect();
        BlindObjection {
            earlier: self.may_be_fixed(item),
            title: objection.title.clone(),
            failure: objection.failure.clone(),
            quotes,
        }
    }

    /// The size of a call with no objection and none of the artifact.
    fn overhead(&self, member: &Member, items: &[TrackedObjection]) -> usize {
        let edit = if items.iter().any(|item| self.may_be_fixed(item)) {
            self.edit(member, &self.deleted).len()
        } else {
            0
        };
        self.query(template!("verify.md"), member, String::new()).size()
            + self.material(&[], true).text.len()
            + edit
            + SLACK
    }

    /// One batch with the whole artifact if that fits. Otherwise each gets the sections it needs.
    fn batches(
        &self,
        member: &Member,
        items: &[TrackedObjection],
        open: &[usize],
        room: usize,
    ) -> Vec<Batch> {
        if open.is_empty() {
            return Vec::new();
        }
        let room = room.saturating_sub(self.overhead(member, items));
        let size = |n: usize| {
            serde_json::to_string(&self.blind(&items[n])).map_or(0, |json| json.len() + 12)
        };
        let whole = self.job.artifact.whole();
        if self.layout.size(&whole) + open.iter().map(|&n| size(n)).sum::<usize>() <= room {
            return vec![(open.to_vec(), vec![whole])];
        }
        let sections = self.sections();
        let bytes = |section: &usize| self.layout.size(&sections.ranges[*section]);
        let mut batches: Vec<(Vec<usize>, BTreeSet<usize>, usize)> = Vec::new();
        for &n in open {
            let (mut needed, mut used) = (BTreeSet::new(), size(n));
            for section in sections.bearing_on(&items[n].objection) {
                if (needed.is_empty() || used + bytes(&section) <= room) && needed.insert(section) {
                    used += bytes(&section);
                }
            }
            let extra = |shown: &BTreeSet<usize>| {
                size(n) + needed.difference(shown).map(bytes).sum::<usize>()
            };
            match batches.iter_mut().find(|(_, shown, used)| used + extra(shown) <= room) {
                Some((members, shown, used)) => {
                    *used += extra(shown);
                    members.push(n);
                    shown.extend(needed);
                }
                None => batches.push((vec![n], needed, used)),
            }
        }
        let ranges = |shown: BTreeSet<usize>| {
            shown.into_iter().map(|section| sections.ranges[section].clone()).collect()
        };
        batches.into_iter().map(|(members, shown, _)| (members, ranges(shown))).collect()
    }

    fn edit(&self, member: &Member, deleted: &[Source]) -> String {
        let added = [&self.added, self.unchecked.sources()].concat();
        let shown =
            |sources| prompt::clipped(prompt::listing(sources, self.paths()), member.room() / 8);
        prompt::render(
            template!("verify-edit.md"),
            context! { added => shown(&added), deleted => shown(deleted) },
        )
    }

    /// What the edit deleted, and what these objections quote that an earlier edit did. Without
    /// the latter, a fix whose check failed could never be recognised.
    fn deleted_for<'i>(&self, items: impl Iterator<Item = &'i TrackedObjection>) -> Vec<Source> {
        let latest = Index::new(self.deleted.clone());
        let mut gone: Vec<&Passage> = items.flat_map(|item| &item.objection.passages).collect();
        gone.retain(|passage| {
            passage.role == Role::Deleted && latest.find(&passage.quote()).is_none()
        });
        gone.dedup();
        let source = |passage: &Passage| {
            let lines = passage.lines.iter().map(|line| Line {
                number: line.number,
                mark: Mark::Plain,
                text: &line.quoted,
            });
            Source::from_lines(&passage.path, Role::Deleted, lines)
        };
        self.deleted.iter().cloned().chain(gone.into_iter().map(source)).collect()
    }

    async fn hear(
        &self,
        member: &Member,
        author: &Family,
        items: &[TrackedObjection],
        batch: &Batch,
    ) -> Vec<Result<CheckedRuling, Failure>> {
        let items: Vec<_> = batch.0.iter().map(|&n| &items[n]).collect();
        let quotes_against = |item: &&TrackedObjection| {
            item.objection.passages.iter().any(|p| p.role == Role::Against)
        };
        let material = self.material(&batch.1, items.iter().any(quotes_against));
        let label = match member.family == *author {
            true => format!("{author} takes a second look"),
            false => format!("{} checks {author}", member.family),
        };
        let mut query = self.query(template!("verify.md"), member, label);
        query.text = material.text;
        let mut edit = Vec::new();
        if items.iter().any(|item| self.may_be_fixed(item)) {
            let deleted = self.deleted_for(items.iter().copied());
            query.text += &format!("\n\n{}", self.edit(member, &deleted));
            edit = [self.added.clone(), deleted].concat();
        }
        let (shown, edit) = (Index::new(material.sources), Index::new(edit));
        let check = |blind: usize, answer: Answer, quote: &Quote| {
            let item = items[blind];
            let in_edit = self.may_be_fixed(item).then(|| edit.find(quote)).flatten();
            let anchor =
                in_edit.or_else(|| evidence::find(quote, &shown, self.job.repository.as_ref()))?;
            // That a step is done after all must show in the artifact, not in the step.
            let is_step = item.objection.persona == crate::persona::STEPS;
            (!is_step
                || answer != Answer::Refuted
                || !matches!(anchor.role(), Role::Against | Role::Context))
            .then_some(anchor)
        };
        let blind_objections: Vec<_> = items.iter().map(|item| self.blind(item)).collect();
        Verification { query, blind_objections: &blind_objections, paths: self.paths() }
            .run(self.panel, member, check)
            .await
    }
}
