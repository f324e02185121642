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

impl SinceEarlier<'_> {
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

    /// What the edit deleted, and what these objections quote that an earlier edit did. Without
    /// the latter, a fix whose check failed could never be shown.
    fn deleted(&self, objections: &[&Objection]) -> Vec<Source> {
        let deleted = &self.changes.edit.deleted;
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
        deleted.iter().cloned().chain(gone.into_iter().map(source)).collect()
    }

    /// What changed since these objections were last ruled on, in words and as quotable lines.
    fn changed(&self, objections: &[&Objection], room: usize) -> (String, Vec<Source>) {
        if objections.iter().all(|objection| objection.recheck.is_none()) {
            return Default::default();
        }
        let mut added = self.changes.edit.added.clone();
        if objections.iter().any(|objection| objection.recheck == Some(Recheck::Overdue)) {
            added.extend(self.changes.unchecked.clone());
        }
        let withdrawn = Vec::from_iter(self.changes.withdrawn_rules_source());
        let sources = [added, self.deleted(objections), withdrawn];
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
    ) -> (String, Quotable<'_>) {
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
