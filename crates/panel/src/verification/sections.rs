//! Finds the pieces of a large artifact that bear on an objection.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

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
        let section = |range: &Range<usize>| Section {
            start: range.start,
            end: range.end,
            bytes: layout.size(range),
        };
        Self { all: ranges.iter().map(section).collect(), by_line, by_word }
    }

    /// Those that have any of these lines.
    pub fn within(&self, lines: &Range<usize>) -> impl Iterator<Item = Section> + use<'_> {
        let first = self.all.partition_point(|section| section.end <= lines.start);
        let last = self.all.partition_point(|section| section.start < lines.end);
        self.all[first..last.max(first)].iter().copied()
    }

    pub fn quoted_by(&self, objection: &Objection) -> Vec<Section> {
        let quoted = objection.passages.iter().flat_map(|passage| {
            let lines = passage.lines.iter();
            lines.filter_map(|line| {
                self.by_line.get(&passage.path)?.get(&(passage.removed, line.number))
            })
        });
        quoted.map(|&section| self.all[section]).collect()
    }

    /// Those that share this text's rarest words, the most alike first.
    pub fn sharing_words(&self, text: &str) -> impl Iterator<Item = Section> + use<'_> {
        let words: BTreeSet<_> = text.unicode_words().map(str::to_lowercase).collect();
        let mut scores = HashMap::<usize, usize>::new();
        let holders = words.iter().filter_map(|word| self.by_word.get(word));
        for holders in holders.filter(|holders| holders.len() <= COMMON) {
            for &section in holders {
                *scores.entry(section).or_default() += 1000 / holders.len();
            }
        }
        let mut related: Vec<_> = scores.into_iter().collect();
        related.sort_unstable_by_key(|&(section, score)| (std::cmp::Reverse(score), section));
        related.into_iter().map(|(section, _)| self.all[section])
    }

    /// Those that it quotes, those that share its rarest words, where a line that answers it
    /// would stand, and the neighbours of the first. The most needed come first.
    pub fn bearing_on(&self, objection: &Objection) -> Vec<Section> {
        let quoted = self.quoted_by(objection);
        let quotes = objection.passages.iter().map(record::Passage::text);
        let mut words = vec![objection.title.clone(), objection.failure.clone()];
        words.extend(quotes.chain(objection.false_quotes.clone()));
        let related = self.sharing_words(&words.join(" ")).filter(|s| !quoted.contains(s));
        let beside = quoted.first().map(|first| first.start.saturating_sub(1)..first.end + 1);
        let beside = beside.iter().flat_map(|lines| self.within(lines));
        quoted.iter().copied().chain(related.take(RELATED)).chain(beside).collect()
    }
}
