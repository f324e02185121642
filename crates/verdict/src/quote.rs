//! Finds a model's quote in the text that it was shown.

mod fold;
mod lines_hash;

use std::collections::BinaryHeap;
use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use fold::Links;

pub use lines_hash::LinesHash;

use crate::split::{self, Boundary};
use crate::{Line, Mark, Role, Source};

/// A shorter quote, in folded bytes, must be a whole line.
const SHORTEST: usize = 8;
/// A shorter quote must be a whole line, or stand in one place only.
const DISTINCTIVE: usize = 16;
/// A longer one is no quote, and folding it would only cost time.
const LONGEST: usize = 16 * 1024;
/// Matches tried, nearest to the hint first. It bounds the cost on text that repeats itself.
const MOST_TRIED: usize = 64;
/// Characters kept on each side of a quote, to show it in its line.
const SURROUNDINGS: usize = 160;

/// What a model says it read. The place is only a hint for choosing among matches.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Quote {
    pub text: String,
    pub path: Option<String>,
    pub line: Option<u32>,
}

impl Quote {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// Which one it is, where a text stands several times in one file. Unlike a line number, this
/// stays the same when lines move.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
pub struct Occurrence {
    /// From 1.
    pub number: usize,
    pub of: usize,
}

/// The quoted part of one line, with the text around it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Span {
    pub line: u32,
    pub before: String,
    pub quoted: String,
    pub after: String,
}

/// The kind of text that a quote is from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ground {
    Text,
    /// It names a subject, and states nothing.
    Heading,
    /// It says what the author meant, which need not be what the change does.
    CommitMessage,
}

/// Where a true quote stands. Only [`Index::find`] can make one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Anchor {
    path: String,
    role: Role,
    removed: bool,
    ground: Ground,
    spans: Vec<Span>,
    lines_hash: LinesHash,
    occurrence: Option<Occurrence>,
}

impl Anchor {
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn role(&self) -> Role {
        self.role
    }

    /// It is on lines that a diff removes, which are numbered as in the old file.
    pub fn is_removed(&self) -> bool {
        self.removed
    }

    pub fn ground(&self) -> Ground {
        self.ground
    }

    /// None if the text stands only once.
    pub fn occurrence(&self) -> Option<Occurrence> {
        self.occurrence
    }

    pub fn lines_hash(&self) -> &LinesHash {
        &self.lines_hash
    }

    /// One for each line, and never none.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// Line 0 is the file as a whole.
    pub fn lines(&self) -> RangeInclusive<u32> {
        self.spans[0].line..=self.spans[self.spans.len() - 1].line
    }
}

/// The ways to read sources as running text, in the order in which they are tried.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    AsShown,
    AfterChange,
    BeforeChange,
    Rendered,
}

impl Reading {
    const ALL: [Self; 4] = [Self::AsShown, Self::AfterChange, Self::BeforeChange, Self::Rendered];

    fn links(self) -> Links {
        if self == Self::Rendered { Links::Drop } else { Links::Keep }
    }
}

/// Folded text, and where each line of it starts.
#[derive(Default)]
struct Haystack {
    text: String,
    rows: Vec<Row>,
}

/// Kept small, since there is one for each line.
struct Row {
    start: u32,
    /// Among the lines of all sources.
    position: u32,
}

/// Sources, ready to be searched. Nothing is folded until a quote is looked for.
pub struct Index {
    sources: Vec<Source>,
    /// The position of each source's first line.
    starts: Vec<usize>,
    haystacks: [OnceLock<Haystack>; 4],
    /// For each source, what each of its lines starts.
    boundaries: OnceLock<Vec<OnceLock<Vec<Boundary>>>>,
}

impl Index {
    pub fn new(sources: Vec<Source>) -> Self {
        let start =
            |end: &mut usize, source: &Source| Some(std::mem::replace(end, *end + source.len()));
        let starts = sources.iter().scan(0, start).collect();
        Self { sources, starts, haystacks: Default::default(), boundaries: OnceLock::new() }
    }

    /// The indices of a row's source, and of its line there.
    fn place(&self, row: &Row) -> (usize, usize) {
        let source = self.starts.partition_point(|&start| start <= row.position as usize) - 1;
        (source, row.position as usize - self.starts[source])
    }

    fn line(&self, row: &Row) -> (&Source, Line<'_>) {
        let (source, index) = self.place(row);
        (&self.sources[source], self.sources[source].line(index))
    }

    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    pub fn find(&self, quote: &Quote) -> Option<Anchor> {
        self.find_again(quote, None)
    }

    /// Finds a quote from another version of the text, at the same occurrence if their number
    /// is unchanged.
    pub fn find_again(&self, quote: &Quote, was: Option<Occurrence>) -> Option<Anchor> {
        if quote.text.len() > LONGEST {
            return None;
        }
        let as_written: Vec<_> = quote.text.lines().collect();
        let unnumbered: Vec<_> = as_written.iter().map(|line| without_number(line)).collect();
        let mut wordings = vec![as_written, unnumbered.clone()];
        if self.sources.iter().any(|source| source.is_change) {
            wordings
                .push(unnumbered.iter().map(|l| l.strip_prefix(['+', '-']).unwrap_or(l)).collect());
        }
        wordings.dedup();
        Reading::ALL.into_iter().find_map(|reading| {
            wordings.iter().find_map(|lines| {
                let mut folded = String::new();
                for line in lines {
                    fold::append(&mut folded, line, reading.links());
                }
                // Models wrap a quote in marks, and close it with a full stop or an ellipsis.
                let trimmed = folded.trim_start_matches('\'').trim_start_matches("...");
                let trimmed = trimmed.trim_end_matches(['\'', '.', ',', ';', '。']);
                let search = |needle| self.search(reading, needle, quote, was);
                search(&folded).or_else(|| (trimmed != folded).then(|| search(trimmed))?)
            })
        })
    }

    fn haystack(&self, reading: Reading) -> &Haystack {
        self.haystacks[reading as usize].get_or_init(|| {
            let mut haystack = Haystack::default();
            for (text, &first) in self.sources.iter().zip(&self.starts) {
                let hidden = match (reading, text.is_change) {
                    (Reading::AsShown, _) | (Reading::Rendered, false) => None,
                    (Reading::AfterChange | Reading::Rendered, true) => Some(Mark::Removed),
                    (Reading::BeforeChange, true) => Some(Mark::Added),
                    (Reading::AfterChange | Reading::BeforeChange, false) => continue,
                };
                for (position, line) in (first as u32..).zip(text.lines()) {
                    if line.mark == Mark::Gap {
                        haystack.text.push('\0');
                    } else if Some(line.mark) != hidden {
                        let start = fold::append(&mut haystack.text, line.text, reading.links());
                        if start < haystack.text.len() {
                            haystack.rows.push(Row { start: start as u32, position });
                        }
                    }
                }
                haystack.text.push('\0');
            }
            haystack
        })
    }

    fn search(
        &self,
        reading: Reading,
        needle: &str,
        quote: &Quote,
        was: Option<Occurrence>,
    ) -> Option<Anchor> {
        if needle.chars().filter(|c| c.is_alphanumeric()).take(2).count() < 2 {
            return None;
        }
        let haystack = self.haystack(reading);
        let row_at = |at: usize| {
            haystack.rows.partition_point(|row| row.start as usize <= at).saturating_sub(1)
        };
        let wants_removed = quote.text.starts_with('-') && !quote.text.starts_with("- ");
        let mut nearest = BinaryHeap::new();
        for at in memchr::memmem::find_iter(haystack.text.as_bytes(), needle) {
            let (source, line) = self.line(&haystack.rows[row_at(at)]);
            let elsewhere = quote.path.as_ref().is_some_and(|path| !names(path, &source.path));
            let distance = quote.line.map_or(0, |hint| hint.abs_diff(line.number));
            let other_side = (line.mark == Mark::Removed) != wants_removed;
            let rank = (elsewhere, source.role, distance, other_side, at);
            if nearest.len() < MOST_TRIED {
                nearest.push(rank);
            } else if let Some(mut worst) = nearest.peek_mut().filter(|worst| rank < **worst) {
                *worst = rank;
            }
        }
        let found = nearest.into_sorted_vec().into_iter().filter_map(|(.., at)| {
            let rows = row_at(at)..=row_at(at + needle.len() - 1);
            self.anchor(&haystack.rows[rows], at..at + needle.len(), reading.links())
        });
        let found: Vec<_> = found.collect();
        // A changed line stands on both sides of a diff, and that is still one place.
        let on_side = |removed| found.iter().filter(|(a, _)| a.removed == removed).count();
        let only = needle.len() >= SHORTEST && on_side(true) <= 1 && on_side(false) <= 1;
        let is_quote = |whole_lines| needle.len() >= DISTINCTIVE || only || whole_lines;
        let found: Vec<_> =
            found.into_iter().filter(|found| is_quote(found.1)).map(|found| found.0).collect();
        let best = found.first()?;
        let mut copies: Vec<_> = found
            .iter()
            .filter(|a| (&a.path, a.role, a.removed) == (&best.path, best.role, best.removed))
            .collect();
        copies.sort_by_key(|copy| *copy.lines().start());
        copies.dedup_by_key(|copy| *copy.lines().start());
        let number =
            match was.filter(|was| was.of == copies.len() && (1..=was.of).contains(&was.number)) {
                Some(was) => was.number,
                None => {
                    copies.iter().position(|copy| copy.lines().start() == best.lines().start())? + 1
                }
            };
        let occurrence = (copies.len() > 1).then_some(Occurrence { number, of: copies.len() });
        let chosen = if copies[number - 1].lines().start() == best.lines().start() {
            best
        } else {
            copies[number - 1]
        };
        Some(Anchor { occurrence, lines_hash: self.hash_lines(chosen), ..chosen.clone() })
    }

    fn hash_lines(&self, anchor: &Anchor) -> LinesHash {
        let is_named = |source: &&Source| source.path == anchor.path && source.role == anchor.role;
        let lines = self.sources.iter().filter(is_named).flat_map(Source::lines);
        LinesHash::of(lines.filter(|line| {
            anchor.lines().contains(&line.number)
                && line.mark != Mark::Gap
                && (line.mark == Mark::Removed) == anchor.removed
        }))
    }

    fn is_heading(&self, row: &Row) -> bool {
        let (source, Line { text, .. }) = self.line(row);
        let is_markdown = [".md", ".markdown", ".mdx"]
            .iter()
            .any(|ending| source.path.to_ascii_lowercase().ends_with(ending));
        match source.role {
            // The lines of a diff and of an edit come without the lines around them.
            _ if source.is_change => is_markdown && is_marked_as_heading(text),
            Role::Deleted => is_marked_as_heading(text),
            // In code, a `#` starts a comment.
            Role::Context | Role::Repository if !is_markdown => false,
            _ => {
                let (number, index) = self.place(row);
                let all = self.boundaries.get_or_init(|| vec![OnceLock::new(); self.sources.len()]);
                let own = all[number].get_or_init(|| split::boundaries(source));
                matches!(own[index], Boundary::Heading(_))
            }
        }
    }

    fn ground(&self, rows: &[Row]) -> Ground {
        if self.line(&rows[0]).0.path == crate::diff::MESSAGE {
            Ground::CommitMessage
        } else if rows.iter().all(|row| self.is_heading(row)) {
            Ground::Heading
        } else {
            Ground::Text
        }
    }

    /// Maps a match back to the real text, and says whether it covers whole lines.
    fn anchor(&self, rows: &[Row], matched: Range<usize>, links: Links) -> Option<(Anchor, bool)> {
        let (source, _) = self.line(&rows[0]);
        let mut whole_lines = true;
        let mut spans = Vec::new();
        for row in rows {
            let (_, line) = self.line(row);
            let (mut at, mut bytes) = (row.start as usize, None::<Range<usize>>);
            fold::each(line.text, links, |c, from| {
                if matched.contains(&at) {
                    bytes.get_or_insert(from.clone()).end = from.end;
                } else {
                    whole_lines &= !c.is_alphanumeric();
                }
                at += c.len_utf8();
            });
            let Range { start, end } = fold::with_marks(line.text, bytes?);
            let (before, quoted, after) =
                (&line.text[..start], &line.text[start..end], &line.text[end..]);
            if fold::cuts_token(before, quoted) || fold::cuts_token(quoted, after) {
                return None;
            }
            let skip = before.chars().count().saturating_sub(SURROUNDINGS);
            let before =
                (skip > 0).then_some('…').into_iter().chain(before.chars().skip(skip)).collect();
            let more = after.chars().nth(SURROUNDINGS).map(|_| '…');
            let after = after.chars().take(SURROUNDINGS).chain(more).collect();
            spans.push((
                line.mark,
                Span { line: line.number, before, quoted: quoted.into(), after },
            ));
        }
        // The two sides of a diff are numbered apart, so an anchor keeps to one.
        let has = |mark| spans.iter().any(|span| span.0 == mark);
        let removed = has(Mark::Removed) && !has(Mark::Added);
        let spans = spans.into_iter().filter(|span| (span.0 == Mark::Removed) == removed);
        let mut spans: Vec<_> = spans.map(|span| span.1).collect();
        // So are the parents of a merge.
        spans.dedup_by(|next, last| next.line < last.line);
        Some((
            Anchor {
                path: source.path.clone(),
                role: source.role,
                removed,
                ground: self.ground(rows),
                spans,
                // Only the match that is chosen is worth hashing.
                lines_hash: LinesHash::default(),
                occurrence: None,
            },
            whole_lines,
        ))
    }
}

fn is_marked_as_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
}

/// Whether a path as a model wrote it means this one.
fn names(written: &str, path: &str) -> bool {
    let ends =
        |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with('/'));
    written == path || ends(written, path) || ends(path, written)
}

/// Drops a copied `12|`, `+12|` or `L12: `.
fn without_number(line: &str) -> &str {
    let rest = line.trim_start().trim_start_matches(['+', '-', '*', 'L']);
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let text = after.trim_start_matches(['*', ' ']).strip_prefix('|').or(after.strip_prefix(": "));
    text.filter(|_| after.len() < rest.len()).unwrap_or(line)
}
