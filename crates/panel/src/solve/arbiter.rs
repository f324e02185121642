//! What the arbiter is shown of a draft.

use record::Objection;
use verdict::split::{self, Layout};
use verdict::{Artifact, ArtifactType, Document, Family, Role, Source};

use super::judge::Judges;
use crate::Query;
use crate::prompt::template;
use crate::revise::parts::Part;
use crate::verification::{Extent, Material, Quotable, Section, Sections, View};

pub(super) struct Draft<'a> {
    judges: &'a Judges<'a>,
    whole: Source,
    /// None for a text that reads as a diff, which is no document to cut.
    cuts: Option<(Artifact, Layout, Sections)>,
}

impl<'a> Draft<'a> {
    pub fn new(judges: &'a Judges<'a>, text: &str, room: usize) -> Self {
        let document = Document::new("draft", text);
        let whole = document.source(Role::Artifact);
        let cuts = Artifact::new(ArtifactType::Plan, &[document], &[]).ok().map(|artifact| {
            let layout = Layout::new(&artifact);
            let sections = Sections::new(&artifact, &layout, room);
            (artifact, layout, sections)
        });
        Self { judges, whole, cuts }
    }
}

impl Material for Draft<'_> {
    fn size(&self) -> usize {
        self.cuts.as_ref().map_or(0, |(artifact, layout, _)| layout.size(&artifact.whole()))
    }

    fn sections_for(&self, objection: &Objection) -> Vec<Section> {
        self.cuts.as_ref().map(|(.., sections)| sections.bearing_on(objection)).unwrap_or_default()
    }

    fn label(&self, verifier: &Family, _: &Family) -> String {
        format!("{verifier}:arbiter")
    }

    fn show(&self, view: &View) -> (Query, Quotable<'_>) {
        let mut part = Part::default();
        (part.sources, part.outline) = match (view.extent, &self.cuts) {
            (Extent::Parts(parts), Some((artifact, ..))) => {
                (artifact.excerpt(parts), split::outline(artifact, view.room / 8))
            }
            _ => (vec![self.whole.clone()], String::new()),
        };
        let query = self.judges.query(template!("verify.md"), &part, &[]);
        (query, Quotable::only(self.judges.index(&part)))
    }
}
