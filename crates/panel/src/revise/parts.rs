//! One text in as few parts as fit a call.

use std::ops::RangeInclusive;

use record::Objection;
use verdict::split::{self, Layout};
use verdict::{Artifact, ArtifactType, Document, Role, Source};

#[derive(Default)]
pub struct Part {
    pub sources: Vec<Source>,
    /// Of the whole text. Empty if this part is all of it.
    pub outline: String,
    lines: Option<RangeInclusive<u32>>,
}

impl Part {
    pub fn whole(documents: &[Document]) -> Self {
        let sources = documents.iter().map(|document| document.source(Role::Artifact));
        Self { sources: sources.collect(), ..Self::default() }
    }

    /// What tells its call from those of the other parts.
    pub fn label(&self) -> String {
        let lines = self.lines.as_ref();
        lines.map(|lines| format!(" ({}-{})", lines.start(), lines.end())).unwrap_or_default()
    }
}

/// Parts that cover the text, each within `room` bytes with the outline. There is at least one.
pub fn of(name: &str, text: &str, room: usize) -> Vec<Part> {
    let document = Document::new(name, text);
    let whole = vec![Part::whole(std::slice::from_ref(&document))];
    // A text that reads as a diff is no document to split, and goes whole.
    let Ok(artifact) = Artifact::new(ArtifactType::Plan, &[document], &[]) else { return whole };
    let layout = Layout::new(&artifact);
    if layout.size(&artifact.whole()) <= room {
        return whole;
    }
    let outline = split::outline(&artifact, room / 8);
    let number = |index| artifact.sources()[0].line(index).number;
    // A quarter is left for the outline, and the words around it.
    let parts = layout.split(artifact.whole(), room / 4 * 3).into_iter().map(|range| Part {
        lines: Some(number(range.start)..=number(range.end - 1)),
        sources: artifact.excerpt(&[range]),
        outline: outline.clone(),
    });
    parts.collect()
}

/// The line of the text that an objection is about.
pub fn line_of(objection: &Objection) -> Option<u32> {
    let anchor = objection.anchor().filter(|passage| passage.role == Role::Artifact)?;
    Some(*anchor.range()?.start())
}

/// The parts that items are about, each with its items. Those with no line go to the first.
pub fn group_by_part<T>(
    parts: &[Part],
    items: impl IntoIterator<Item = T>,
    line: impl Fn(&T) -> Option<u32>,
) -> Vec<(&Part, Vec<T>)> {
    let mut groups: Vec<_> = parts.iter().map(|part| (part, Vec::new())).collect();
    for item in items {
        let holds =
            |part: &Part| part.lines.as_ref().zip(line(&item)).is_some_and(|(l, n)| l.contains(&n));
        groups[parts.iter().position(holds).unwrap_or(0)].1.push(item);
    }
    groups.retain(|(_, items)| !items.is_empty());
    groups
}
