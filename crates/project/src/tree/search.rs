//! The tool `search`.
//!
//! Masking every file would cost several times the search. So the plain text is searched, and a
//! match counts only if it lies wholly outside the secret values. Whether a line is shown then
//! never depends on such a value, which a model could otherwise guess a letter at a time.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder, Sink, SinkMatch};
use regex_automata::util::syntax;
use regex_automata::{Input, meta};
use verdict::diff::without_colour;

use super::{Found, Refusal, TreeReader, heading, shown};
use crate::git::Entry;

const MOST_MATCHES: usize = 200;
/// So that one file cannot crowd out all others.
const MOST_IN_ONE_OF_MANY_FILES: usize = 25;
/// Lines before and after a match.
const CONTEXT: usize = 2;
/// A longer result does without them.
const MOST_BYTES_WITH_CONTEXT: usize = 10_000;
const LONGEST_LINE: usize = 300;
/// Of the compiled pattern.
const MOST_PATTERN_BYTES: usize = 4 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(20);
const MOST_THREADS: usize = 8;
const FEWEST_FILES_A_THREAD: usize = 250;
/// Room for the lines that say what is left out.
const CLOSING: usize = 200;

/// The matches in one file.
pub(super) struct Hit {
    pub path: String,
    /// By number: whether it matches, and its masked text.
    pub lines: BTreeMap<usize, (bool, String)>,
    matches: usize,
    has_more: bool,
}

#[derive(Default)]
pub(super) struct Hits {
    pub files: Vec<Hit>,
    matches: usize,
    /// Files that are too large or cannot be read.
    unsearched: usize,
    is_late: bool,
}

#[derive(Clone, Copy)]
struct Limits {
    in_all: usize,
    in_one_file: usize,
    deadline: Instant,
}

#[derive(Clone)]
pub(super) struct Pattern {
    matcher: RegexMatcher,
    /// The same, for a part of a line. `^`, `$` and `\b` still see the whole line.
    within_line: meta::Regex,
}

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self, Refusal> {
        let mut builder = RegexMatcherBuilder::new();
        builder.multi_line(true).line_terminator(Some(b'\n'));
        builder.size_limit(MOST_PATTERN_BYTES).dfa_size_limit(MOST_PATTERN_BYTES);
        let matcher = builder.build(pattern).map_err(|error| refusal(&error.to_string()))?;
        let syntax = syntax::Config::new().multi_line(true).utf8(false);
        let within_line = meta::Builder::new().syntax(syntax).build(pattern);
        Ok(Self { matcher, within_line: within_line.map_err(|error| refusal(&error.to_string()))? })
    }
}

/// A syntax error repeats the pattern, and gives the cause last.
fn refusal(error: &str) -> Refusal {
    let cause = error.lines().rfind(|line| line.starts_with("error: ")).unwrap_or(error);
    Refusal::Pattern(cause.trim_start_matches("error: ").into())
}

impl TreeReader {
    pub(super) fn search(
        &self,
        pattern: &str,
        path: &str,
        most_bytes: usize,
    ) -> Result<Found, Refusal> {
        let pattern = Pattern::new(pattern)?;
        let entries = self.scope(path)?;
        if let [only] = entries[..] {
            self.text(only)?;
        }
        let hits = self.find(&pattern, &entries, MOST_MATCHES);
        if hits.is_late {
            return Err(Refusal::TooSlow);
        }
        let room = most_bytes.saturating_sub(CLOSING);
        let (mut text, paths, is_whole) =
            match render(&hits, true, room.min(MOST_BYTES_WITH_CONTEXT)) {
                (_, _, false) => render(&hits, false, room),
                whole => whole,
            };
        if !is_whole || hits.matches >= MOST_MATCHES {
            text += "More matches are left out; narrow the pattern or the path.\n";
        } else if hits.unsearched > 0 {
            text +=
                &format!("Files too large or unreadable, and not searched: {}.\n", hits.unsearched);
        }
        if hits.files.is_empty() {
            text.insert_str(0, "No line matches.\n");
        }
        Ok(Found { text, paths, essence: None })
    }

    /// The first files, in order, that together have `most` matches. The number of threads never
    /// changes the result.
    pub(super) fn find(&self, pattern: &Pattern, entries: &[&Entry], most: usize) -> Hits {
        let in_one_file = if entries.len() > 1 { MOST_IN_ONE_OF_MANY_FILES } else { most };
        let limits = Limits { in_all: most, in_one_file, deadline: Instant::now() + TIME_LIMIT };
        let threads = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let share = entries.len().div_ceil(threads.min(MOST_THREADS)).max(FEWEST_FILES_A_THREAD);
        let first_full = &AtomicUsize::new(usize::MAX);
        let parts: Vec<Hits> = std::thread::scope(|scope| {
            let spawn = |(n, part)| {
                scope.spawn(move || {
                    let is_needed = || first_full.load(Relaxed) > n;
                    let hits = self.find_in_part(&pattern.clone(), part, limits, is_needed);
                    if hits.matches >= most {
                        first_full.fetch_min(n, Relaxed);
                    }
                    hits
                })
            };
            let threads: Vec<_> = entries.chunks(share).enumerate().map(spawn).collect();
            let late = || Hits { is_late: true, ..Hits::default() };
            threads.into_iter().map(|thread| thread.join().unwrap_or_else(|_| late())).collect()
        });
        let mut all = Hits::default();
        for part in parts {
            all.unsearched += part.unsearched;
            all.is_late |= part.is_late;
            for hit in part.files {
                all.matches += hit.matches;
                all.files.push(hit);
                if all.matches >= most {
                    return all;
                }
            }
        }
        all
    }

    fn find_in_part(
        &self,
        pattern: &Pattern,
        entries: &[&Entry],
        limits: Limits,
        is_needed: impl Fn() -> bool,
    ) -> Hits {
        let mut searcher = SearcherBuilder::new().bom_sniffing(false).build();
        let admitted: Vec<_> = entries.iter().copied().filter(|e| self.admit(e).is_ok()).collect();
        let mut hits = Hits::default();
        self.contents.each(&admitted, |entry, bytes| {
            match bytes.map(|bytes| self.find_in_file(pattern, &mut searcher, entry, bytes, limits))
            {
                Ok(None) => {}
                Ok(Some(hit)) => {
                    hits.matches += hit.matches;
                    hits.files.push(hit);
                }
                Err(_) => hits.unsearched += 1,
            }
            hits.is_late = Instant::now() > limits.deadline;
            if hits.matches < limits.in_all && !hits.is_late && is_needed() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        hits
    }

    fn find_in_file(
        &self,
        pattern: &Pattern,
        searcher: &mut Searcher,
        entry: &Entry,
        bytes: &[u8],
        limits: Limits,
    ) -> Option<Hit> {
        let text = plain(bytes)?;
        let mut sink = OutsideSecrets {
            pattern,
            find_secrets: || self.admission.secrets(&entry.path, &text),
            secrets: None,
            numbers: Vec::new(),
            limits,
        };
        searcher.search_slice(&pattern.matcher, text.as_bytes(), &mut sink).ok()?;
        let mut numbers = Some(sink.numbers).filter(|numbers| !numbers.is_empty())?;
        let has_more = numbers.len() > limits.in_one_file;
        numbers.truncate(limits.in_one_file);

        let masked = self.admission.file(&entry.path, bytes).ok()?;
        let masked: Vec<_> = masked.lines().collect();
        let mut lines = BTreeMap::new();
        for &number in &numbers {
            for near in number.saturating_sub(CONTEXT).max(1)..=masked.len().min(number + CONTEXT) {
                let line = || (false, shown(masked[near - 1], LONGEST_LINE));
                lines.entry(near).or_insert_with(line).0 |= near == number;
            }
        }
        Some(Hit { path: entry.path.to_string(), lines, matches: numbers.len(), has_more })
    }
}

/// The text in which admission looks for secrets, with the file's own lines. None if it is binary.
fn plain(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    match memchr::memchr3(0, b'\r', 0x1b, text.as_bytes()) {
        None => Some(text),
        Some(_) if text.contains('\0') => None,
        Some(_) => Some(without_colour(&crate::text::decode_lossy(bytes)).into()),
    }
}

/// Collects the numbers of the lines with a match that takes in no part of a secret.
struct OutsideSecrets<'a, F> {
    pattern: &'a Pattern,
    /// Called only for a file that has a match.
    find_secrets: F,
    /// In order.
    secrets: Option<Vec<Range<usize>>>,
    numbers: Vec<usize>,
    limits: Limits,
}

impl<F: Fn() -> Vec<Range<usize>>> Sink for OutsideSecrets<'_, F> {
    type Error = std::io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch<'_>) -> std::io::Result<bool> {
        let secrets = self.secrets.get_or_insert_with(&self.find_secrets);
        let line = found.bytes().strip_suffix(b"\n").unwrap_or(found.bytes());
        let (start, end) = (found.absolute_byte_offset() as usize, line.len());
        let later = &secrets[secrets.partition_point(|secret| secret.end <= start)..];
        let on_line = &later[..later.partition_point(|secret| secret.start < start + end)];
        let starts = [0].into_iter().chain(on_line.iter().map(|secret| secret.end - start));
        let ends = on_line.iter().map(|secret| secret.start.saturating_sub(start)).chain([end]);
        let has_match = |(from, to)| {
            from < to && self.pattern.within_line.is_match(Input::new(line).range(from..to))
        };
        if on_line.is_empty() || starts.zip(ends).any(has_match) {
            self.numbers.extend(found.line_number().map(|number| number as usize));
        }
        Ok(self.numbers.len() <= self.limits.in_one_file && Instant::now() < self.limits.deadline)
    }
}

/// As much as fits, the files of which it shows lines, and whether that is all.
fn render(hits: &Hits, with_context: bool, room: usize) -> (String, Vec<String>, bool) {
    let (mut text, mut paths) = (String::new(), Vec::new());
    for hit in &hits.files {
        let mut previous = None;
        let lines = hit.lines.iter().filter(|(_, (is_match, _))| with_context || *is_match);
        for (&number, (_, line)) in lines {
            let opening = match previous.replace(number) {
                None => heading(&hit.path),
                Some(previous) if with_context && previous + 1 < number => "...\n".into(),
                Some(_) => String::new(),
            };
            let piece = format!("{opening}{number}|{line}\n");
            if text.len() + piece.len() > room {
                return (text, paths, false);
            }
            text += &piece;
            if paths.last() != Some(&hit.path) {
                paths.push(hit.path.clone());
            }
        }
        if hit.has_more {
            text += "... and more in this file\n";
        }
    }
    (text, paths, true)
}
