//! Packs objections, and the text that they need, into as few calls as fit.

use std::collections::BTreeSet;
use std::ops::Range;

/// A run of lines that can be shown without the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Section {
    pub start: usize,
    pub end: usize,
    pub bytes: usize,
}

/// How much of the text a call shows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// In ascending order.
    Parts(Vec<Range<usize>>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Batch {
    /// Indices into the sizes that were given.
    pub objections: Vec<usize>,
    pub extent: Extent,
}

/// One batch with the whole text if that fits in `room` bytes. Otherwise each objection gets the
/// `sections` that it needs, most needed first, and joins the first batch with room for them. So
/// the objections that come first are in the batches that come first.
pub fn pack(
    sizes: &[usize],
    text_size: usize,
    room: usize,
    sections: impl Fn(usize) -> Vec<Section>,
) -> Vec<Batch> {
    // Where there is no text to cut and no room either, more calls would not help.
    if text_size + sizes.iter().sum::<usize>() <= room || (text_size, room) == (0, 0) {
        let objections: Vec<_> = (0..sizes.len()).collect();
        let batch = Batch { objections, extent: Extent::Whole };
        return if sizes.is_empty() { Vec::new() } else { vec![batch] };
    }
    #[derive(Default)]
    struct Filling {
        objections: Vec<usize>,
        shown: BTreeSet<Section>,
        bytes: usize,
    }
    let mut batches: Vec<Filling> = Vec::new();
    for (objection, &size) in sizes.iter().enumerate() {
        let (mut needed, mut bytes) = (BTreeSet::new(), size);
        for section in sections(objection) {
            if (needed.is_empty() || bytes + section.bytes <= room) && needed.insert(section) {
                bytes += section.bytes;
            }
        }
        let extra = |batch: &Filling| {
            size + needed.difference(&batch.shown).map(|section| section.bytes).sum::<usize>()
        };
        let fitting = batches.iter().position(|batch| batch.bytes + extra(batch) <= room);
        let at = fitting.unwrap_or_else(|| {
            batches.push(Filling::default());
            batches.len() - 1
        });
        let batch = &mut batches[at];
        batch.bytes += extra(batch);
        batch.objections.push(objection);
        batch.shown.extend(needed);
    }
    let finish = |Filling { objections, shown, .. }: Filling| {
        let parts = shown.into_iter().map(|section| section.start..section.end);
        Batch { objections, extent: Extent::Parts(parts.collect()) }
    };
    batches.into_iter().map(finish).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each objection takes 10 bytes, and each of the ten sections of the text 100.
    fn packed(needs: &[&[usize]], room: usize) -> String {
        let section = |&start: &usize| Section { start, end: start + 1, bytes: 100 };
        let sections = |n: usize| needs[n].iter().map(section).collect();
        let describe = |batch: Batch| match batch.extent {
            Extent::Whole => format!("{:?} whole", batch.objections),
            Extent::Parts(parts) => {
                let starts: Vec<_> = parts.iter().map(|part| part.start).collect();
                format!("{:?} {starts:?}", batch.objections)
            }
        };
        let batches = pack(&vec![10; needs.len()], 1000, room, sections);
        batches.into_iter().map(describe).collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn objections_share_a_call_for_as_long_as_their_sections_fit() {
        let needs: &[&[usize]] = &[&[4, 2], &[7], &[2]];
        for (room, batches) in [
            (1030, "[0, 1, 2] whole"),
            (1029, "[0, 1, 2] [2, 4, 7]"),
            (250, "[0, 2] [2, 4]; [1] [7]"),
            (150, "[0] [4]; [1] [7]; [2] [2]"),
            (0, "[0] [4]; [1] [7]; [2] [2]"),
        ] {
            assert_eq!(packed(needs, room), batches, "{room}");
        }
        assert_eq!(packed(&[], 2000), "");
    }
}
