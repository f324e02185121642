//! What a review takes over from earlier runs, and from the user's dismissals.

use std::collections::HashSet;

use record::{Aside, Baseline, Finding, Objection, Passage, Review, Status, Text};
use verdict::dismissal::Applicable;
use verdict::edit::{self, Edit};
use verdict::{Artifact, Index, Line, Mark, Role};

use super::material::ReviewMaterial;
use super::tracked::TrackedObjection;

const MOST_KNOWN: usize = 60;

/// The baseline that an earlier review gives, unless the artifact is now a different document.
pub fn baseline(run_id: &str, earlier: &Review, artifact: &Artifact) -> Option<Baseline> {
    let old: Vec<_> = earlier.texts.iter().map(Text::source).collect();
    let new = artifact.sources();
    // However much was rewritten, a problem whose text is still there is not forgotten.
    let still_quoted = || {
        let index = Index::new(new.to_vec());
        let live = earlier.findings.iter().filter(|finding| finding.status() == Status::Live);
        let mut leading =
            live.filter_map(|finding| finding.lead.anchor()).filter(|p| p.role == Role::Artifact);
        leading.any(|passage| {
            passage.text().split_whitespace().count() > 3 && index.find(&passage.quote()).is_some()
        })
    };
    (edit::is_same_document(&old, new) || still_quoted())
        .then(|| carry_over(run_id, earlier, artifact))
}

/// The baseline that an earlier review gives to what is known to be a version of its artifact.
pub fn carry_over(run_id: &str, earlier: &Review, artifact: &Artifact) -> Baseline {
    let old: Vec<_> = earlier.texts.iter().map(Text::source).collect();
    let Edit { added, deleted } = Edit::between(&old, artifact.sources());
    let had_quorum = earlier.complete && earlier.families.len() >= earlier.min_families;
    Baseline {
        run_id: run_id.into(),
        complete_at: had_quorum.then_some(earlier.profile),
        added: added.iter().map(Into::into).collect(),
        deleted: deleted.iter().map(Into::into).collect(),
        unchecked: unchecked(earlier, artifact),
        findings: earlier.findings.clone(),
    }
}

/// Whether a verifier was asked if an edit fixed it, and gave no ruling.
fn missed_edit(objection: &Objection) -> bool {
    objection.from_baseline && objection.unanswered_because.is_some()
}

/// What the edits before `earlier` added, where it stands today, if their check failed. Without
/// it, a fix that only added lines could never be recognised.
fn unchecked(earlier: &Review, artifact: &Artifact) -> Vec<Text> {
    let failed = earlier.findings.iter().flat_map(Finding::objections).any(missed_edit);
    let edits =
        earlier.baseline.iter().filter(|_| failed).flat_map(|b| b.added.iter().chain(&b.unchecked));
    let lines: HashSet<_> =
        edits.flat_map(|text| &text.lines).map(|(_, mark, text)| (*mark, &**text)).collect();
    let was_added = |line: Line| line.mark != Mark::Gap && lines.contains(&(line.mark, line.text));
    let excerpts = artifact
        .sources()
        .iter()
        .map(|source| source.excerpt((0..source.len()).filter(|&n| was_added(source.line(n)))));
    excerpts.filter(|excerpt| !excerpt.is_empty()).map(|excerpt| Text::from(&excerpt)).collect()
}

/// One title for each problem, to tell reviewers what not to repeat.
pub(super) fn known_titles(items: &[TrackedObjection]) -> Vec<String> {
    let claims: Vec<_> = items.iter().map(|item| item.objection.claim()).collect();
    let groups = verdict::merge::group(&claims, &[]);
    let title = |group: &Vec<usize>| {
        crate::prompt::one_line(&items[group[0]].objection.title).chars().take(200).collect()
    };
    groups.iter().take(MOST_KNOWN).map(title).collect()
}

impl ReviewMaterial<'_> {
    /// The objection with its quotes where they stand today, or marked as deleted.
    pub fn reanchored(&self, objection: &Objection) -> Objection {
        let relocate = |passage: &mut Passage| match self
            .everything
            .find_again(&passage.quote(), passage.occurrence)
        {
            Some(anchor) => *passage = (&anchor).into(),
            None if passage.role == Role::Artifact => passage.role = Role::Deleted,
            None => {}
        };
        let mut objection = objection.clone();
        objection.passages.iter_mut().for_each(relocate);
        objection.ruling.iter_mut().flat_map(|ruling| &mut ruling.passages).for_each(relocate);
        objection
    }

    /// The objections of these findings that were neither refuted nor fixed.
    fn surviving(&self, findings: &[Finding]) -> impl Iterator<Item = TrackedObjection> {
        let all = findings
            .iter()
            .flat_map(|finding| finding.objections().map(move |objection| (finding, objection)));
        // A step that was taken out of the earlier document is no longer owed.
        let is_withdrawn = |objection: &Objection| {
            let step = objection.passages.first().filter(|passage| passage.role == Role::Against);
            step.is_some_and(|step| self.everything.find(&step.quote()).is_none())
        };
        all.filter(move |(_, objection)| {
            objection.status() > Status::Fixed && !is_withdrawn(objection)
        })
        .map(|(finding, objection)| {
            let mut objection = self.reanchored(objection);
            // Dismissals are matched afresh, since the user or an edit may have lifted one.
            objection.aside.take_if(|aside| matches!(aside, Aside::Dismissed { .. }));
            TrackedObjection::kept(objection, &finding.key)
        })
    }

    /// What still stood in the baseline.
    pub fn carried(&self) -> Vec<TrackedObjection> {
        let mut items: Vec<_> =
            self.surviving(self.job.baseline.as_ref().map_or(&[], |b| &b.findings)).collect();
        for item in &mut items {
            item.missed_edit = missed_edit(&item.objection);
            item.objection.from_baseline = true;
        }
        // A note about text that is gone has nothing left to say.
        items.retain(|item| item.objection.aside.is_none() || item.objection.anchor().is_some());
        items
    }

    /// What an earlier run raised against this same text, and `present` does not account for.
    pub fn not_raised_again(&self, present: &[TrackedObjection]) -> Vec<TrackedObjection> {
        let min_families = self.job.min_families;
        let accounted_for = |item: &TrackedObjection| {
            let mut repeats = present.iter().filter(|other| other.repeats(item));
            // A carried objection was just judged against the edit, so it is as it is now.
            repeats.any(|other| {
                other.objection.from_baseline && item.objection.from_baseline
                    || !item.is_settled(min_families)
                    || other.objection.weight() >= item.objection.weight()
            })
        };
        let mut items: Vec<_> =
            self.surviving(&self.job.same_text).filter(|item| !accounted_for(item)).collect();
        items.iter_mut().for_each(|item| item.objection.from_baseline = false);
        items
    }

    pub fn dismissals(&self) -> Vec<Applicable<'_>> {
        self.job.dismissals.iter().flat_map(|d| d.applicable(&self.everything)).collect()
    }

    /// Sets aside the notes, and the objections that the user dismissed.
    pub fn set_aside(&self, items: &mut [TrackedObjection]) {
        let dismissals = self.dismissals();
        for item in items.iter_mut().filter(|item| item.objection.status() > Status::Dismissed) {
            if let Some(found) = item.dismissed_by(&dismissals) {
                item.objection.aside = Some(Aside::Dismissed { reason: found.reason.clone() });
            } else if item.key.is_none() && self.is_note(&item.objection) {
                item.objection.aside = Some(Aside::Note);
            }
        }
    }

    /// A small point about lines that a review of at least this depth has passed already.
    fn is_note(&self, objection: &Objection) -> bool {
        let Objection { raised_severity, ruling, passages, .. } = objection;
        self.job
            .baseline
            .as_ref()
            .is_some_and(|baseline| baseline.complete_at >= Some(self.job.profile))
            && !raised_severity.is_serious()
            && objection.state != verdict::State::Unanswered
            && !ruling.as_ref().is_some_and(|ruling| ruling.severity.is_serious())
            && passages.iter().any(|passage| passage.role == Role::Artifact)
            && !passages.iter().any(|passage| self.is_in_edit(passage))
    }
}
