//! Finds the pieces of a large artifact that bear on an objection.

use std::collections::{BTreeSet, HashMap};

use record::Objection;
use unicode_segmentation::UnicodeSegmentation;
use verdict::split::Layout;
use verdict::{Artifact, Mark};

use super::Section;

const SECTION_BYTES: usize = 3000;
/// Sections shown for an objection beside those that it quotes.
const RELATED: usize = 4;
/// A word in more sections than this points at none of them.
const COMMON: usize = 32;

pub struct Sections {
    all: Vec<Section>,
    /// By path, then by side and line number.
    by_line: HashMap<String, HashMap<(bool, u32), usize>>,
    by_word: HashMap<String, Vec<usize>>,
}

impl Sections {
    pub fn new(artifact: &Artifact, layout: &Layout, room: usize) -> Self {
        let ranges = layout.split(artifact.whole(), SECTION_BYTES.min(room / 24));
        let mut by_line = HashMap::<String, HashMap<_, _>>::new();
        let mut by_word = HashMap::<String, Vec<usize>>::new();
        for (section, range) in ranges.iter().enumerate() {
            for (source, indices) in artifact.spans(range.clone()) {
                let lines = by_line.entry(source.path.clone()).or_default();
                for line in indices.map(|index| source.line(index)) {
                    lines.entry((line.mark == Mark::Removed, line.number)).or_insert(section);
                    for word in line.text.unicode_words() {
                        let sections = by_word.entry(word.to_lowercase()).or_default();
                        if sections.last() != Some(&section) && sections.len() <= COMMON {
                            sections.push(section);
                        }
                    }
                }
            }
        }
        let section = |range: &std::ops::Range<usize>| Section {
            start: range.start,
            end: range.end,
            bytes: layout.size(range),
        };
        Self { all: ranges.iter().map(section).collect(), by_line, by_word }
    }

    /// Those that it quotes, the neighbours of the first, and those that share its rarest words,
    /// where a line that answers it would stand. The most needed come first.
    pub fn bearing_on(&self, objection: &Objection) -> Vec<Section> {
        let quoted = objection.passages.iter().flat_map(|passage| {
            passage.lines.iter().filter_map(|line| {
                self.by_line.get(&passage.path)?.get(&(passage.removed, line.number))
            })
        });
        let mut sections: Vec<usize> = quoted.copied().collect();
        let beside = sections
            .first()
            .map(|&first| [first.saturating_sub(1), (first + 1).min(self.all.len() - 1)]);

        let quotes = objection
            .passages
            .iter()
            .map(record::Passage::text)
            .chain(objection.false_quotes.clone());
        let text = format!(
            "{} {} {}",
            objection.title,
            objection.failure,
            quotes.collect::<Vec<_>>().join(" ")
        );
        let words: BTreeSet<_> = text.unicode_words().map(str::to_lowercase).collect();
        let mut scores = HashMap::<usize, usize>::new();
        for holders in
            words.iter().filter_map(|word| self.by_word.get(word)).filter(|h| h.len() <= COMMON)
        {
            holders
                .iter()
                .for_each(|&section| *scores.entry(section).or_default() += 1000 / holders.len());
        }
        let mut related: Vec<_> =
            scores.into_iter().filter(|(section, _)| !sections.contains(section)).collect();
        related.sort_unstable_by_key(|&(section, score)| (std::cmp::Reverse(score), section));
        sections.extend(related.into_iter().take(RELATED).map(|(section, _)| section));
        sections.extend(beside.into_iter().flatten());
        sections.into_iter().map(|section| self.all[section]).collect()
    }
}
