//! Which reviews are owed, and which arrived. Silence leaves a debt unpaid.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::Family;

/// Proof that every persona read every line, and enough families did. It cannot be deserialised.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Quorum(());

#[derive(Debug, Clone)]
pub struct Ledger {
    lines: usize,
    reviews: BTreeMap<String, Vec<(Range<usize>, Family)>>,
}

impl Ledger {
    /// For an artifact of this many lines.
    pub fn new(lines: usize) -> Self {
        Self { lines, reviews: BTreeMap::new() }
    }

    /// Records, before any call, that this persona must read the whole artifact.
    pub fn owe(&mut self, persona: &str) {
        self.reviews.entry(persona.into()).or_default();
    }

    /// Records a valid review of one part.
    pub fn settle(&mut self, persona: &str, part: Range<usize>, family: Family) {
        self.reviews.entry(persona.into()).or_default().push((part, family));
    }

    /// The personas that have not read everything.
    pub fn unpaid(&self) -> Vec<String> {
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

    /// Whether anyone read the artifact in one piece.
    pub fn was_read_whole(&self) -> bool {
        self.reviews.values().flatten().any(|(part, _)| part.len() == self.lines)
    }

    /// The parts that nobody read.
    pub fn unread(&self) -> Vec<Range<usize>> {
        let mut parts: Vec<_> =
            self.reviews.values().flatten().map(|(part, _)| part.clone()).collect();
        parts.sort_by_key(|part| part.start);
        parts.push(self.lines..self.lines);
        let mut read = 0;
        let gaps = parts.into_iter().map(|part| {
            let gap = read..part.start;
            read = read.max(part.end);
            gap
        });
        gaps.filter(|gap| !gap.is_empty()).collect()
    }

    pub fn quorum(&self, min_families: usize) -> Option<Quorum> {
        (self.unpaid().is_empty() && self.families() >= min_families.max(1)).then_some(Quorum(()))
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
