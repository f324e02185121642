//! Finds the pieces of a large artifact that bear on an objection.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use record::Objection;
use unicode_segmentation::UnicodeSegmentation;
use verdict::split::Layout;
use verdict::{Artifact, Line, Mark};

use super::Section;

const SECTION_BYTES: usize = 3000;
/// Sections shown for an objection beside those that it quotes.
const RELATED: usize = 4;
/// A word in more sections than this points at none of them.
const COMMON: usize = 32;

pub struct Sections {
    all: Vec<Section>,
    /// Ascending, and so by path.
    runs: Vec<Run>,
    /// The hash of each word, with each section that has it. Ascending.
    words: Vec<(u32, u32)>,
}

/// Lines of one section that have consecutive numbers.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    path_hash: u64,
    section: u32,
    removed: bool,
    first: u32,
    last: u32,
}

fn hash(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(text)
}

/// Two words with one hash only make a section look more related than it is.
fn word_hashes(text: &str) -> impl Iterator<Item = u32> {
    text.unicode_words().map(|word| hash(&word.to_lowercase()) as u32)
}

/// The items with this key, of some that are sorted by it.
fn equal_range<T, K: Ord>(items: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    let rest = &items[items.partition_point(|item| key(item) < wanted)..];
    &rest[..rest.partition_point(|item| key(item) == wanted)]
}

impl Sections {
    pub fn new(artifact: &Artifact, layout: &Layout, room: usize) -> Self {
        let ranges = layout.split(artifact.whole(), SECTION_BYTES.min(room / 24));
        let (mut runs, mut words) = (Vec::<Run>::new(), Vec::new());
        for (section, range) in (0..).zip(&ranges) {
            let mut own = BTreeSet::new();
            for (source, indices) in artifact.spans(range.clone()) {
                let (path_hash, earlier) = (hash(&source.path), runs.len());
                for Line { number, mark, text } in indices.map(|index| source.line(index)) {
                    let removed = mark == Mark::Removed;
                    match runs[earlier..].iter_mut().rfind(|run| run.removed == removed) {
                        Some(run) if number.wrapping_sub(run.last) <= 1 => run.last = number,
                        _ => runs.push(Run {
                            path_hash,
                            section,
                            removed,
                            first: number,
                            last: number,
                        }),
                    }
                    own.extend(word_hashes(text));
                }
            }
            words.extend(own.into_iter().map(|word| (word, section)));
        }
        runs.sort_unstable();
        words.sort_unstable();
        let section = |range: &Range<usize>| Section {
            start: range.start,
            end: range.end,
            bytes: layout.size(range),
        };
        Self { all: ranges.iter().map(section).collect(), runs, words }
    }

    /// Those that have any of these lines.
    pub fn within(&self, lines: &Range<usize>) -> impl Iterator<Item = Section> + use<'_> {
        let first = self.all.partition_point(|section| section.end <= lines.start);
        let last = self.all.partition_point(|section| section.start < lines.end);
        self.all[first..last.max(first)].iter().copied()
    }

    pub fn quoted_by(&self, objection: &Objection) -> Vec<Section> {
        let quoted = objection.passages.iter().flat_map(|passage| {
            let runs = equal_range(&self.runs, hash(&passage.path), |run| run.path_hash);
            passage.lines.iter().filter_map(|line| {
                let has_it = |run: &&Run| (run.first..=run.last).contains(&line.number);
                runs.iter().filter(|run| run.removed == passage.removed).find(has_it)
            })
        });
        quoted.map(|run| self.all[run.section as usize]).collect()
    }

    /// Those that share this text's rarest words, the most alike first.
    pub fn sharing_words(&self, text: &str) -> impl Iterator<Item = Section> + use<'_> {
        let words: BTreeSet<_> = word_hashes(text).collect();
        let mut scores = HashMap::<usize, usize>::new();
        let holders = words.into_iter().map(|word| equal_range(&self.words, word, |entry| entry.0));
        for holders in holders.filter(|holders| holders.len() <= COMMON) {
            for &(_, section) in holders {
                *scores.entry(section as usize).or_default() += 1000 / holders.len();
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
