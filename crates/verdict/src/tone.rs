//! Finds banned words, in any script and letter case.

use std::collections::HashSet;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// In characters. It bounds how many entries can match at one place.
const LONGEST_ENTRY: usize = 200;
/// How many characters of a longer word are shown on each side of a match.
const REACH: usize = 40;

/// A word or phrase. A `*` at either end lets the word go on there.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Banned {
    pub entry: String,
    pub category: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BadEntry {
    #[error("the banned word {0:?} has nothing to match; remove it")]
    Empty(String),
    #[error("the banned word that starts with {0:?} has over {LONGEST_ENTRY} characters; split it")]
    Long(String),
    #[error("there are too many banned words; remove some")]
    TooMany,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Hit {
    /// As the rules write it.
    pub entry: String,
    pub category: Option<String>,
    /// The words of the text that it matched in.
    pub found: String,
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tone {
    /// In the order of the text.
    pub hits: Vec<Hit>,
    /// The first place of each entry that matches only inside longer words, and may be a stem.
    pub hints: Vec<Hit>,
}

#[derive(Debug, Clone)]
pub struct Lexicon {
    entries: Vec<Banned>,
    automaton: AhoCorasick,
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{fe0f}' | '\u{feff}')
}

/// Whether a word goes on with this character. In scripts that put no space after a word (Thai,
/// Lao, Burmese, Khmer, Chinese, Japanese, and Korean with its particles), one may end anywhere.
fn joins(c: char) -> bool {
    let unspaced = matches!(c as u32, 0xe00..=0x11ff | 0x1780..=0x17ff | 0x2e80..=0x9fff
        | 0xac00..=0xd7ff | 0xf900..=0xfaff | 0xff66..=0xffdc | 0x20000..=0x3ffff);
    !unspaced && (c.is_alphabetic() || c.is_ascii_digit() || is_combining_mark(c))
}

/// The text without case, width, emphasis or runs of space, and where each byte of that is from.
fn fold(text: &str) -> (String, Vec<usize>) {
    let (mut folded, mut origins) = (String::new(), Vec::new());
    for (at, c) in text.char_indices() {
        match c {
            '*' | '`' => {}
            _ if is_invisible(c) => {}
            _ if c.is_whitespace() || c == '_' => {
                folded.extend((!folded.ends_with(' ')).then_some(' '))
            }
            _ if c.is_ascii() => folded.push(c.to_ascii_lowercase()),
            '‘' | '’' => folded.push('\''),
            '\u{2010}'..='\u{2013}' => folded.push('-'),
            _ => decompose_compatible(c, |c| {
                // By way of capitals, so that ß meets SS, and ς meets σ.
                for c in c.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase)
                {
                    // What is left of the Turkish İ.
                    folded.extend((c != '\u{307}' || !folded.ends_with('i')).then_some(c));
                }
            }),
        }
        origins.resize(folded.len(), at);
    }
    (folded, origins)
}

/// How many bytes the word goes on for, where `edge` is the character that it would end with.
fn overhang(edge: Option<char>, beyond: impl Iterator<Item = char>) -> usize {
    if !edge.is_some_and(joins) {
        return 0;
    }
    let (mut passed, mut length) = (0, 0);
    for c in beyond.take(REACH).take_while(|&c| joins(c) || is_invisible(c)) {
        passed += c.len_utf8();
        if joins(c) {
            length = passed;
        }
    }
    length
}

impl Lexicon {
    pub fn new(mut entries: Vec<Banned>) -> Result<Self, BadEntry> {
        let mut seen = HashSet::new();
        entries.iter_mut().for_each(|banned| banned.entry = banned.entry.trim().into());
        entries.retain(|banned| seen.insert(banned.entry.to_lowercase()));
        let pattern = |Banned { entry, .. }: &Banned| match fold(entry).0.trim() {
            "" => Err(BadEntry::Empty(entry.clone())),
            _ if entry.chars().count() > LONGEST_ENTRY => {
                Err(BadEntry::Long(entry.chars().take(REACH).collect()))
            }
            pattern => Ok(pattern.to_owned()),
        };
        let patterns = entries.iter().map(pattern).collect::<Result<Vec<_>, _>>()?;
        Ok(Self { entries, automaton: AhoCorasick::new(patterns).map_err(|_| BadEntry::TooMany)? })
    }

    pub fn entries(&self) -> &[Banned] {
        &self.entries
    }

    /// Checks all of the text: no marker in it turns the check off.
    pub fn check(&self, text: &str) -> Tone {
        let (folded, origins) = fold(text);
        let is_edge = |at: usize| at == 0 || origins.get(at) != origins.get(at - 1);
        let mut hits = Vec::new();
        let mut inside = vec![None; self.entries.len()];
        for found in self.automaton.find_overlapping_iter(&folded) {
            if !is_edge(found.start()) || !is_edge(found.end()) {
                continue;
            }
            let (start, last) = (origins[found.start()], origins[found.end() - 1]);
            let (first_char, last_char) =
                (text[start..].chars().next(), text[last..].chars().next());
            let end = last + last_char.map_or(0, char::len_utf8);
            let before = overhang(first_char, text[..start].chars().rev());
            let after = overhang(last_char, text[end..].chars());
            let n = found.pattern().as_usize();
            let (entry, words) = (&self.entries[n].entry, start - before..end + after);
            if (before == 0 || entry.starts_with('*')) && (after == 0 || entry.ends_with('*')) {
                hits.push((words, n));
            } else {
                inside[n].get_or_insert((words, n));
            }
        }
        hits.iter().for_each(|(_, n)| inside[*n] = None);
        let hints = inside.into_iter().flatten().collect();
        Tone { hits: self.locate(text, hits), hints: self.locate(text, hints) }
    }

    /// One pass over the text, however many places there are.
    fn locate(&self, text: &str, mut places: Vec<(Range<usize>, usize)>) -> Vec<Hit> {
        places.sort_by_key(|(words, n)| (words.start, *n));
        places.dedup();
        let (mut passed, mut line, mut column) = (0, 1, 1);
        let hit = |(words, n): (Range<usize>, usize)| {
            for c in text[passed..words.start].chars() {
                (line, column) = if c == '\n' { (line + 1, 1) } else { (line, column + 1) };
            }
            passed = words.start;
            let Banned { entry, category } = self.entries[n].clone();
            Hit { entry, category, found: text[words].into(), line, column }
        };
        places.into_iter().map(hit).collect()
    }
}
