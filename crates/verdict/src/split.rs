//! Cuts an artifact into parts at the most natural places: files, then headings, then paragraphs.

mod markdown;

use std::ops::Range;

use crate::{Artifact, Line, Mark, Source};
pub use markdown::events;

/// What a line starts. The earlier in this list, the better a place to cut before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Boundary {
    File,
    /// With its level, from 1.
    Heading(u8),
    /// A paragraph or a hunk.
    Block,
    Line,
    /// It goes on with a code fence or a table.
    Inside,
}

/// What each line of a source starts.
pub fn boundaries(source: &Source) -> Vec<Boundary> {
    if source.is_change {
        return source
            .lines()
            .map(|l| if l.mark == Mark::Gap { Boundary::Block } else { Boundary::Line })
            .collect();
    }
    markdown::boundaries(source)
}

/// The size and the boundary of every line of an artifact.
pub struct Layout {
    boundaries: Vec<Boundary>,
    /// The size of all lines before each position, and of all lines at the end.
    offsets: Vec<u32>,
}

impl Layout {
    /// Sizes are bytes as a prompt shows them, with numbers and file names.
    pub fn new(artifact: &Artifact) -> Self {
        let lines = artifact.whole().len();
        let mut layout =
            Self { boundaries: Vec::with_capacity(lines), offsets: Vec::with_capacity(lines + 1) };
        layout.offsets.push(0);
        let mut total = 0;
        for source in artifact.sources() {
            let first = layout.boundaries.len();
            layout.boundaries.extend(boundaries(source));
            if let Some(boundary) = layout.boundaries.get_mut(first) {
                *boundary = Boundary::File;
            }
            total += source.path.len() + 32;
            for Line { number, text, .. } in source.lines() {
                total += text.len() + number.max(1).ilog10() as usize + 4;
                layout.offsets.push(total as u32);
            }
        }
        layout
    }

    pub fn size(&self, part: &Range<usize>) -> usize {
        (self.offsets[part.end] - self.offsets[part.start]) as usize
    }

    /// Parts of at most `capacity`, unless one line is larger. Each but the last is at least
    /// two thirds full, since every part costs a call for each reviewer.
    pub fn split(&self, whole: Range<usize>, capacity: usize) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        let mut start = whole.start;
        while start < whole.end {
            let reach = |size: usize| {
                let limit = (self.offsets[start] as usize).saturating_add(size);
                (self.offsets.partition_point(|&offset| offset as usize <= limit) - 1)
                    .clamp(start + 1, whole.end)
            };
            let (least, most) = (reach(capacity / 3 * 2), reach(capacity));
            let best = (most < whole.end)
                .then(|| (least..=most).rev().min_by_key(|&at| self.boundaries[at]));
            let end = best.flatten().unwrap_or(most);
            parts.push(start..end);
            start = end;
        }
        parts
    }
}

/// The files and headings of an artifact, within `capacity` bytes. Deep headings go first.
pub fn outline(artifact: &Artifact, capacity: usize) -> String {
    let boundaries: Vec<_> = artifact.sources().iter().map(boundaries).collect();
    let upto = |depth: u8| {
        artifact.sources().iter().zip(&boundaries).flat_map(move |(source, boundaries)| {
            let is_shown = move |(_, boundary): &(Line, &Boundary)| {
                matches!(boundary, Boundary::Heading(level) if *level <= depth)
            };
            let headings = source.lines().zip(boundaries).filter(is_shown);
            let entry = |(line, _): (Line, _)| format!("  {}: {}", line.number, line.text.trim());
            std::iter::once(source.path.clone()).chain(headings.map(entry))
        })
    };
    let fits = |&depth: &u8| {
        upto(depth).try_fold(capacity, |left, entry| left.checked_sub(entry.len() + 1)).is_some()
    };
    let mut outline = String::new();
    for entry in upto((2..=6).rfind(fits).unwrap_or(2)) {
        if outline.len() + entry.len() >= capacity {
            outline.push_str("…\n");
            break;
        }
        outline.extend([&entry, "\n"]);
    }
    outline
}

crate::words! {
    /// Where a document is cut for a person.
    Strategy {
        Sections = "sections",
        Phases = "phases",
    }
}

/// Whether a heading begins with one of these words and a number, as `## Phase 2: Ship` does.
pub fn is_numbered(heading: &str, words: &[&str]) -> bool {
    let title = heading.trim_start_matches(['#', '*', ' ']).to_lowercase();
    let mut rests = words.iter().filter_map(|word| title.strip_prefix(word));
    rests.any(|rest| rest.trim_start().starts_with(|c: char| c.is_ascii_digit()))
}

pub const PHASE_WORDS: &[&str] = &["phase", "stage", "milestone", "阶段"];

/// A document's lines, counted from 0, in parts of at most `max_lines`. A code fence or a table
/// stays whole even if it is longer.
pub fn by_lines(text: &str, strategy: Strategy, max_lines: usize) -> Vec<Range<usize>> {
    let lines: Vec<_> = text.lines().collect();
    let unbroken = lines.iter().map(|text| Line { number: 0, mark: Mark::Plain, text });
    let boundaries = boundaries(&Source::from_lines("", crate::Role::Artifact, unbroken));
    let starts_phase = |at: &usize| {
        strategy == Strategy::Phases
            && matches!(boundaries[*at], Boundary::Heading(_))
            && is_numbered(lines[*at], PHASE_WORDS)
    };
    let mut parts = Vec::new();
    let mut start = 0;
    while start < lines.len() {
        let most = start.saturating_add(max_lines).min(lines.len());
        let cuttable = |at: &usize| boundaries[*at] != Boundary::Inside;
        // Any heading beats a paragraph; among headings, rank counts only in the later half.
        let rank = |at: &usize| match boundaries[*at] {
            heading @ Boundary::Heading(_) if at - start > max_lines / 2 => heading,
            Boundary::Heading(_)
                if lines[start + 1..*at].iter().any(|line| !line.trim().is_empty()) =>
            {
                Boundary::Heading(7)
            }
            Boundary::Heading(_) => Boundary::Line,
            other => other,
        };
        let end = (start + 1..most).find(starts_phase).or((most == lines.len()).then_some(most));
        let end = end.or_else(|| (start + 1..=most).rev().filter(cuttable).min_by_key(rank));
        let end = end.or_else(|| (most..lines.len()).find(cuttable)).unwrap_or(lines.len());
        parts.push(start..end);
        start = end;
    }
    parts
}
