//! Replaces secret values with a mask. Every line stays, so line numbers stay true.
//!
//! A mask hides text from reviewers, so the rules take only what cannot be code: a literal value,
//! or a line of an encoded key.

mod addresses;
mod assignments;
mod keys;
mod sections;
mod tokens;
mod unnamed;

use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};

use assignments::{Assignments, Syntax};
use keys::Keys;
pub(crate) use keys::is_key_line;
use sections::Sections;

/// What stands in place of a secret value.
pub const MASK: &str = "[masked]";

/// Finds secrets by their form, and by their value where that is known.
#[derive(Clone, Default)]
pub struct Masker {
    known: Option<AhoCorasick>,
}

impl Masker {
    /// `known` are values to mask wherever they stand. None may hold a line break.
    pub fn new<'a>(known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().filter(|value| !value.is_empty()).collect();
        Self { known: (!known.is_empty()).then(|| searcher(known)) }
    }

    /// Where the secrets in a file's text are: in order, apart, and each within one line.
    pub fn find(&self, path: &str, text: &str) -> Vec<Range<usize>> {
        let mut found: Vec<_> =
            tokens::find(text).chain(addresses::find(text)).chain(unnamed::find(text)).collect();
        found.extend(self.known.iter().flat_map(|known| known.find_iter(text)).map(|m| m.range()));
        let (mut sections, mut keys) = (Sections::new(Syntax::of(path)), Keys::default());
        let mut assignments = Assignments::default();
        for bytes in crate::source::line_ranges(text) {
            let (skipped, syntax) = sections.enter(&text[bytes.clone()]);
            if skipped >= bytes.len() {
                continue;
            }
            let start = bytes.start + skipped;
            let line = &text[start..bytes.end];
            let mut add =
                |within: Range<usize>| found.push(start + within.start..start + within.end);
            keys.find(line, &mut add);
            assignments.find(line, syntax, &mut add);
        }
        found.retain(|range| !range.is_empty() && text[range.clone()] != *MASK);
        found.sort_unstable_by_key(|range| range.start);
        found.dedup_by(|next, last| {
            let overlaps = next.start <= last.end;
            if overlaps {
                last.end = last.end.max(next.end);
            }
            overlaps
        });
        found
    }
}

/// The text with a mask in each of these places, which are those of [`Masker::find`].
pub fn apply(text: &str, secrets: &[Range<usize>]) -> String {
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        masked.extend([&text[copied..secret.start], MASK]);
        copied = secret.end;
    }
    masked + &text[copied..]
}

/// How many masks a text holds.
pub fn count(text: &str) -> usize {
    text.matches(MASK).count()
}

fn searcher<'a>(texts: impl IntoIterator<Item = &'a str>) -> AhoCorasick {
    let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(texts);
    searcher.expect("our lists and an environment are far smaller than the searcher's limits")
}

/// The length of the start of `text` whose bytes all pass. Only ASCII bytes may pass.
fn run(text: &str, passes: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| passes(byte)).count()
}

fn has_digit_and_letter(text: &str) -> bool {
    text.bytes().any(|b| b.is_ascii_digit()) && text.bytes().any(|b| b.is_ascii_alphabetic())
}

/// Whether a value has a long run of letters and digits together, as names and words do not.
fn looks_random(value: &str) -> bool {
    const SHORTEST_RUN: usize = 12;
    let mut runs = value.split(|c: char| !c.is_ascii_alphanumeric());
    runs.any(|run| run.len() >= SHORTEST_RUN && has_digit_and_letter(run))
}

/// Whether a value only stands for one that is kept elsewhere, as `${TOKEN}` and `<password>` do.
fn is_placeholder(value: &str) -> bool {
    // A password's hash starts with `$` too, as in `$2b$12$…`.
    let is_hash_scheme =
        |id: &str| id.contains(|c: char| c.is_ascii_digit()) && value.len() > id.len() + 20;
    value.starts_with('$') && !value[1..].split('$').next().is_some_and(is_hash_scheme)
        || value.starts_with(['%', '<', '{', '[', '(', '*', '\\'])
        || ["${", "$(", "{{", "#{", "%(", "`", "...", "…"].iter().any(|mark| value.contains(mark))
        || value.contains('{') && value.contains('}')
        || !value.contains(char::is_alphanumeric)
}
