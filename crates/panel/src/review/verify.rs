//! What a review shows its verifiers.

use minijinja::context;
use record::{Objection, Passage};
use verdict::objection::Recheck;
use verdict::objection::inherit::Changes;
use verdict::{Index, Line, Mark, Role, Source};

use super::material::ReviewMaterial;
use super::tracked::TrackedObjection;
use crate::Query;
use crate::prompt::{self, template};
use crate::verification::{Extent, Material, Quotable, Section, Verifier, View};

/// The most bytes of quoted code that a call starts with. A verifier can read more itself.
const MOST_CODE: usize = 24_000;

/// A review, as it differs from the run that its objections were inherited from.
pub(super) struct SinceEarlier<'m> {
    pub material: &'m ReviewMaterial<'m>,
    pub changes: &'m Changes,
}

impl<'m> SinceEarlier<'m> {
    pub fn verifier(&self) -> Verifier<'_> {
        let ReviewMaterial { panel, job, .. } = self.material;
        Verifier::new(panel, job.min_families, self, self.changes)
    }

    /// Has those ruled on that are due a ruling.
    pub async fn verify(&self, items: Vec<&mut TrackedObjection>) {
        let (mut objections, slots): (Vec<_>, Vec<_>) =
            items.into_iter().map(|item| (&mut item.objection, &mut item.outcome)).unzip();
        let outcomes = self.verifier().verify(&mut objections).await;
        for (slot, outcome) in slots.into_iter().zip(outcomes) {
            if outcome.was_asked() {
                *slot = outcome;
            }
        }
    }

    /// The `deleted` lines, and what these objections quote that a still earlier edit deleted.
    fn with_lost_quotes(deleted: Vec<Source>, objections: &[&Objection]) -> Vec<Source> {
        let latest = Index::new(deleted.clone());
        let mut gone: Vec<&Passage> = objections.iter().flat_map(|o| &o.passages).collect();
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
        deleted.into_iter().chain(gone.into_iter().map(source)).collect()
    }

    /// What changed since these objections were last ruled on, in words and as quotable lines.
    fn changed(&self, objections: &[&Objection], room: usize) -> (String, Vec<Source>) {
        if objections.iter().all(|objection| objection.recheck.is_none()) {
            return Default::default();
        }
        let Changes { edit, unchecked, .. } = self.changes;
        let is_overdue = objections.iter().any(|o| o.recheck >= Some(Recheck::Overdue));
        let lines =
            edit.added.iter().chain(&edit.deleted).chain(unchecked.iter().filter(|_| is_overdue));
        let (deleted, added) = lines.cloned().partition(|source| source.role == Role::Deleted);
        let withdrawn = Vec::from_iter(self.changes.withdrawn_rules_source());
        let sources = [added, Self::with_lost_quotes(deleted, objections), withdrawn];
        let [added, deleted, withdrawn] = sources
            .each_ref()
            .map(|sources| prompt::clipped(prompt::listing(sources, self.names_paths()), room / 8));
        let text =
            prompt::render(template!("verify-edit.md"), context! { added, deleted, withdrawn });
        (format!("\n\n{text}"), sources.concat())
    }

    /// What ruling on these objections takes beside the `shown` text: the code that they quote,
    /// and what changed.
    pub fn supplement(
        &self,
        objections: &[&Objection],
        mut shown: Vec<Source>,
        room: usize,
    ) -> (String, Quotable<'m>) {
        let ReviewMaterial { job, everything, .. } = self.material;
        let code = job.quoted_code(objections, MOST_CODE.min(room / 6));
        let mut text = String::new();
        if !code.is_empty() {
            text += "\n\nThe repository's code around what the objections quote:\n";
            text += prompt::listing(&code, true).trim_end();
        }
        shown.extend(code);
        let (changed, edit) = self.changed(objections, room);
        let repository = job.repository.as_ref().map(|repository| (repository, everything));
        (text + &changed, Quotable { shown: Index::new(shown), edit: Index::new(edit), repository })
    }
}

impl Material for SinceEarlier<'_> {
    fn names_paths(&self) -> bool {
        self.material.paths()
    }

    fn size(&self) -> usize {
        self.material.layout.size(&self.material.job.artifact.whole())
    }

    fn sections_for(&self, objection: &Objection) -> Vec<Section> {
        self.material.sections().bearing_on(objection)
    }

    fn show(&self, view: &View) -> (Query, Quotable<'_>) {
        let whole = [self.material.job.artifact.whole()];
        let shown = self.material.material(match view.extent {
            Extent::Whole => &whole,
            Extent::Parts(parts) => parts,
        });
        let (supplement, quotable) = self.supplement(view.objections, shown.sources, view.room);
        let query = self.material.query(template!("verify.md"), view.verifier, String::new());
        (Query { text: shown.text + &supplement, ..query }, quotable)
    }
}
