//! Which reviews are owed, and which arrived. A review that never arrives stays owed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Family, Profile};

/// What a complete review passes on to the review of its next version.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Credit {
    /// Those that read every line.
    families: Vec<Family>,
    profile: Profile,
    /// Someone read it in one piece.
    read_whole: bool,
    /// Bytes that were edited since every line was last read.
    pub edited: usize,
}

impl Credit {
    /// Past this share of edited bytes, in percent, the whole text is read again.
    const MOST_EDITED: usize = 40;

    pub fn was_read_whole(&self) -> bool {
        self.read_whole
    }

    /// The credit for a version of `size` bytes, after an edit of `edited` more. None if too much
    /// has piled up, or if the new review is to be deeper.
    pub fn after_edit(&self, edited: usize, size: usize, profile: Profile) -> Option<Self> {
        let edited = self.edited.saturating_add(edited);
        let holds = profile <= self.profile && edited <= size * Self::MOST_EDITED / 100;
        holds.then(|| Self { edited, ..self.clone() })
    }
}

/// Proof that every persona read every line, and enough families did. Only a ledger gives it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Quorum(());

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ledger {
    lines: usize,
    reviews: BTreeMap<String, Vec<(Range<usize>, Family)>>,
    /// An earlier review's, for these parts.
    credit: Option<(Credit, Vec<Range<usize>>)>,
}

impl Ledger {
    /// For an artifact of this many lines.
    pub fn new(lines: usize) -> Self {
        Self { lines, reviews: BTreeMap::new(), credit: None }
    }

    /// For a new version, of which only these ascending parts are owed. An earlier review on
    /// equal terms has read the rest.
    pub fn with_credit(lines: usize, credit: Credit, owed: &[Range<usize>]) -> Self {
        Self { credit: Some((credit, gaps(owed.to_vec(), lines))), ..Self::new(lines) }
    }

    /// Records, before any call, that this persona must read all that is owed.
    pub fn owe(&mut self, persona: &str) {
        let credited = self.credit.iter().flat_map(|(credit, parts)| {
            let readers = |part: &Range<usize>| {
                credit
                    .families
                    .iter()
                    .map(|family| (part.clone(), family.clone()))
                    .collect::<Vec<_>>()
            };
            parts.iter().flat_map(readers)
        });
        self.reviews.entry(persona.into()).or_insert_with(|| credited.collect());
    }

    /// The lines that only an earlier review read.
    pub fn credited_lines(&self) -> usize {
        self.credit.iter().flat_map(|(_, parts)| parts).map(|part| part.len()).sum()
    }

    /// What this review passes on, if every persona and enough families read every line.
    pub fn credit(&self, min_families: usize, profile: Profile) -> Option<Credit> {
        self.quorum(min_families)?;
        let readers: BTreeSet<_> = self.reviews.values().flatten().map(|read| &read.1).collect();
        let has_read_all = |family: &&Family| {
            self.fewest_families(self.reviews.values().flatten().filter(|r| r.1 == **family)) > 0
        };
        let families: Vec<_> = readers.into_iter().filter(has_read_all).cloned().collect();
        (families.len() >= min_families.max(1)).then(|| Credit {
            families,
            profile,
            read_whole: self.was_read_whole(),
            edited: self.credit.as_ref().map_or(0, |(credit, _)| credit.edited),
        })
    }

    /// Records a valid review of one part.
    pub fn settle(&mut self, persona: &str, part: Range<usize>, family: Family) {
        self.reviews.entry(persona.into()).or_default().push((part, family));
    }

    /// The personas that have not read everything.
    pub fn unfinished(&self) -> Vec<String> {
        let short = |parts: &[_]| self.fewest_families(parts.iter()) == 0;
        self.reviews
            .iter()
            .filter(|(_, parts)| short(parts))
            .map(|(name, _)| name.clone())
            .collect()
    }

    /// How many families read the line that the fewest did.
    pub fn families(&self) -> usize {
        self.fewest_families(self.reviews.values().flatten())
    }

    /// Whether as many families read every line as are needed or, failing that, as were ready.
    pub fn has_families(&self, needed: usize, ready: usize) -> bool {
        self.families() >= needed.min(ready).max(1)
    }

    /// Whether anyone read the artifact in one piece, or the version that it has credit for.
    pub fn was_read_whole(&self) -> bool {
        self.credit.as_ref().is_some_and(|(credit, _)| credit.read_whole)
            || self.reviews.values().flatten().any(|(part, _)| part.len() == self.lines)
    }

    /// The parts that nobody read.
    pub fn unread(&self) -> Vec<Range<usize>> {
        gaps(self.reviews.values().flatten().map(|(part, _)| part.clone()).collect(), self.lines)
    }

    pub fn quorum(&self, min_families: usize) -> Option<Quorum> {
        (self.unfinished().is_empty() && self.families() >= min_families.max(1))
            .then_some(Quorum(()))
    }

    fn fewest_families<'a>(
        &self,
        parts: impl Iterator<Item = &'a (Range<usize>, Family)> + Clone,
    ) -> usize {
        // The count can only fall where a part ends.
        let starts: BTreeSet<_> = parts.clone().map(|(part, _)| part.end).chain([0]).collect();
        let readers = |line: &usize| {
            let reading = parts.clone().filter(|(part, _)| part.contains(line));
            reading.map(|(_, family)| family).collect::<BTreeSet<_>>().len()
        };
        starts.range(..self.lines).map(readers).min().unwrap_or(0)
    }
}

/// The parts of so many lines that none of these covers.
fn gaps(mut parts: Vec<Range<usize>>, lines: usize) -> Vec<Range<usize>> {
    parts.sort_by_key(|part| part.start);
    parts.push(lines..lines);
    let mut covered = 0;
    let gaps = parts.into_iter().map(|part| {
        let gap = covered..part.start;
        covered = covered.max(part.end);
        gap
    });
    gaps.filter(|gap| !gap.is_empty()).collect()
}
