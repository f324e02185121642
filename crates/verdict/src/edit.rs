//! What changed between two versions of an artifact.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::iter::Sum;
use std::ops::Range;

use similar::algorithms::{Capture, Compact, Replace, patience};
use similar::{DiffOp, DiffTag};
use unicode_segmentation::UnicodeSegmentation;

use crate::{Line, Mark, Role, Source};

/// Two versions share at least this much of the shorter one's word pairs.
const SAME_DOCUMENT: f64 = 0.35;
/// Past this many comparisons a rougher method keeps the cost linear.
const MOST_COMPARISONS: usize = 25_000_000;

#[derive(Debug, Clone, Default)]
pub struct Edit {
    /// Lines of the new version.
    pub added: Vec<Source>,
    /// Lines of the old version.
    pub deleted: Vec<Source>,
    /// Somewhere it takes out more lines than it puts in their place.
    pub removes_lines: bool,
}

impl Edit {
    /// Blank lines and a document's spacing are no edit. A moved line is one.
    pub fn between(old: &[Source], new: &[Source]) -> Self {
        let hunks = hunks(written_lines(old), written_lines(new));
        let gains = |sources, side: Side| {
            totals(written_lines(sources).map(Written::gain), hunks.iter().map(side))
        };
        let removes_lines = gains(old, Hunk::old_lines)
            .zip(gains(new, Hunk::new_lines))
            .any(|(old, new)| new < old);
        let mut deleted = excerpts(old, hunks.iter().map(Hunk::old_lines));
        deleted.iter_mut().for_each(|source| source.role = Role::Deleted);
        Self { added: excerpts(new, hunks.iter().map(Hunk::new_lines)), deleted, removes_lines }
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.deleted.is_empty()
    }
}

/// Where a new version differs from the old in any way, spacing included.
#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Touched {
    /// Ascending positions in the new version. A range is empty where lines were only deleted.
    pub places: Vec<Range<usize>>,
    /// The bytes of each place, in whichever version has more.
    pub bytes: usize,
}

impl Touched {
    pub fn between(old: &[Source], new: &[Source]) -> Self {
        let hunks = hunks(exact_lines(old), exact_lines(new));
        let bytes = |sources, side: Side| {
            totals(exact_lines(sources).map(|at| at.line().text.len() + 1), hunks.iter().map(side))
        };
        let larger = bytes(old, Hunk::old_lines)
            .zip(bytes(new, Hunk::new_lines))
            .map(|(old, new)| old.max(new));
        Self { bytes: larger.sum(), places: hunks.iter().map(Hunk::new_lines).collect() }
    }
}

/// A line that takes part in a comparison. These are made as they are needed, and never kept.
#[derive(Clone, Copy)]
struct Written<'a> {
    source: &'a Source,
    index: usize,
    compared: Compared,
}

#[derive(Clone, Copy)]
enum Compared {
    ByWords,
    Exactly { with_path: bool },
}

impl<'a> Written<'a> {
    fn line(self) -> Line<'a> {
        self.source.line(self.index)
    }

    fn key(self) -> u64 {
        let (Source { path, is_change, .. }, Line { mark, text, .. }) = (self.source, self.line());
        match self.compared {
            Compared::ByWords if *is_change => hash((path, mark, text.trim_end())),
            Compared::ByWords => hash(text.split_whitespace().collect::<Vec<_>>()),
            Compared::Exactly { with_path } => hash((with_path.then_some(path), mark, text)),
        }
    }

    /// The lines that it gives the result. In a diff, a removed line takes one away.
    fn gain(self) -> isize {
        match self.line().mark {
            Mark::Added => 1,
            Mark::Removed => -1,
            Mark::Plain => isize::from(!self.source.is_change),
            Mark::Header | Mark::Gap => 0,
        }
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn lines_of(source: &Source, compared: Compared) -> impl Iterator<Item = Written<'_>> + Clone {
    (0..source.len()).map(move |index| Written { source, index, compared })
}

fn written_lines(sources: &[Source]) -> impl Iterator<Item = Written<'_>> + Clone {
    let lines = sources.iter().flat_map(|source| lines_of(source, Compared::ByWords));
    lines.filter(|at| at.line().mark != Mark::Gap && !at.line().text.trim().is_empty())
}

fn exact_lines(sources: &[Source]) -> impl Iterator<Item = Written<'_>> + Clone {
    sources.iter().flat_map(|source| {
        lines_of(source, Compared::Exactly { with_path: source.is_change || sources.len() > 1 })
    })
}

/// The sum of the values in each of these ascending ranges.
fn totals<T: Sum>(
    mut values: impl Iterator<Item = T>,
    ranges: impl Iterator<Item = Range<usize>>,
) -> impl Iterator<Item = T> {
    let mut end = 0;
    ranges.map(move |range| {
        values.by_ref().take(range.start - std::mem::replace(&mut end, range.end)).for_each(drop);
        values.by_ref().take(range.len()).sum()
    })
}

/// The written lines in these ascending ranges.
fn excerpts(sources: &[Source], ranges: impl Iterator<Item = Range<usize>>) -> Vec<Source> {
    let mut lines = written_lines(sources).enumerate();
    let chosen = ranges.flatten().filter_map(|wanted| Some(lines.find(|(n, _)| *n == wanted)?.1));
    let (mut chosen, mut excerpts) = (chosen.peekable(), Vec::new());
    while let Some(&Written { source, .. }) = chosen.peek() {
        let own = std::iter::from_fn(|| chosen.next_if(|at| std::ptr::eq(at.source, source)));
        excerpts.push(source.excerpt(own.map(|at| at.index)));
    }
    excerpts
}

/// Lines of the old version, and those that took their place.
struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
}

type Side = fn(&Hunk) -> Range<usize>;

impl Hunk {
    fn old_lines(&self) -> Range<usize> {
        self.old.clone()
    }

    fn new_lines(&self) -> Range<usize> {
        self.new.clone()
    }
}

fn hunks<'a, I: Iterator<Item = Written<'a>> + Clone>(old: I, new: I) -> Vec<Hunk> {
    let start = old.clone().zip(new.clone()).take_while(|(a, b)| a.key() == b.key()).count();
    let [old, new] = [old, new].map(|lines| Vec::from_iter(lines.skip(start).map(Written::key)));
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[..old.len() - end], &new[..new.len() - end]);

    let (mut hunks, mut old_at, mut new_at) = (Vec::new(), start, start);
    let mut on_common = |old: usize, new: usize| {
        let (old_next, new_next) = (start + old, start + new);
        if (old_at, new_at) != (old_next, new_next) {
            hunks.push(Hunk { old: old_at..old_next, new: new_at..new_next });
        }
        (old_at, new_at) = (old_next + 1, new_next + 1);
    };
    if old.len().saturating_mul(new.len()) > MOST_COMPARISONS {
        common_in_one_pass(old, new, &mut on_common);
    } else {
        let equal = operations(old, new).into_iter().filter(|op| op.tag() == DiffTag::Equal);
        let pairs = equal.flat_map(|op| op.old_range().zip(op.new_range()));
        pairs.for_each(|(old, new)| on_common(old, new));
    }
    on_common(old.len(), new.len());
    hunks
}

/// A patience diff. `similar::capture_diff_slices` would compile each of its other methods too.
pub fn operations<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = patience::diff(&mut hook, old, 0..old.len(), new, 0..new.len());
    hook.into_inner().into_inner().into_ops()
}

/// Gives the positions, in each, of the lines that both have in the same order. At each difference
/// it skips the fewest lines of one version that bring both into step again.
fn common_in_one_pass(old: &[u64], new: &[u64], mut on_common: impl FnMut(usize, usize)) {
    let by_key = |keys: &[u64]| {
        let mut positions: Vec<u32> = (0..keys.len() as u32).collect();
        positions.sort_unstable_by_key(|&at| (keys[at as usize], at));
        positions
    };
    let distance = |keys: &[u64], by_key: &[u32], key: u64, from: usize| {
        let first = by_key.partition_point(|&at| (keys[at as usize], at as usize) < (key, from));
        let at = *by_key.get(first)? as usize;
        (keys[at] == key).then(|| at - from)
    };
    let (in_old, in_new) = (by_key(old), by_key(new));
    let (mut old_at, mut new_at) = (0, 0);
    while old_at < old.len() && new_at < new.len() {
        if old[old_at] == new[new_at] {
            on_common(old_at, new_at);
            (old_at, new_at) = (old_at + 1, new_at + 1);
            continue;
        }
        match (
            distance(old, &in_old, new[new_at], old_at),
            distance(new, &in_new, old[old_at], new_at),
        ) {
            (_, None) => old_at += 1,
            (Some(in_old), Some(in_new)) if in_old <= in_new => old_at += 1,
            _ => new_at += 1,
        }
    }
}

/// Whether the new text is a version of the old, and not another document under its name.
pub fn is_same_document(old: &[Source], new: &[Source]) -> bool {
    let pairs = |sources: &[Source]| {
        let mut pairs = HashSet::new();
        for source in sources {
            // Unrelated changes to one file share their unchanged lines.
            let lines = source.lines().filter(|line| !source.is_change || line.mark != Mark::Plain);
            let mut last = 0;
            for word in lines.flat_map(|line| line.text.unicode_words()).map(hash) {
                pairs.insert(hash((std::mem::replace(&mut last, word), word)));
            }
        }
        pairs
    };
    let (old, new) = (pairs(old), pairs(new));
    old.intersection(&new).count() as f64 >= SAME_DOCUMENT * old.len().min(new.len()).max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(text: &str) -> [Source; 1] {
        [Source::document("p", Role::Artifact, text)]
    }

    fn changed(old: &str, new: &str) -> [Vec<u32>; 2] {
        let edit = Edit::between(&text(old), &text(new));
        [edit.deleted, edit.added].map(|sources| {
            let lines = sources.iter().flat_map(Source::lines);
            lines.filter(|line| line.mark != Mark::Gap).map(|line| line.number).collect()
        })
    }

    #[test]
    fn blank_lines_and_spacing_are_no_edit_but_a_move_is() {
        assert_eq!(changed("a b\nc\n", "\n a  b \n\nc"), [Vec::<u32>::new(), Vec::new()]);
        assert_eq!(changed("a\nb\nc\n", "\na\nB\nc\nd"), [vec![2], vec![3, 5]]);
        assert_eq!(changed("a\nb\nc\nd", "b\nc\nd\na"), [vec![1], vec![4]]);
    }

    #[test]
    fn a_huge_document_edited_at_both_ends_has_two_changed_lines() {
        let middle: String = (0..6000).map(|n| format!("step {n}\n")).collect();
        let lines = changed(&format!("a\n{middle}b"), &format!("c\n{middle}d"));
        assert_eq!(lines, [vec![1, 6002], vec![1, 6002]]);
    }

    #[test]
    fn only_a_line_that_nothing_replaces_is_removed() {
        for (new, removes) in [
            ("a\nB\nc", false),
            ("a\nb\nc\nd", false),
            ("a\nB1\nB2\nc", false),
            ("a\nc", true),
            ("a\nB", true),
            ("a\nc\nd", true),
            ("b\nc\na", true),
        ] {
            assert_eq!(Edit::between(&text("a\nb\nc"), &text(new)).removes_lines, removes, "{new}");
        }
    }

    #[test]
    fn a_diff_removes_a_line_by_dropping_an_addition_or_gaining_a_removal() {
        let diff = |lines: &str| {
            let mark = |line: &str| match &line[..1] {
                "+" => Mark::Added,
                "-" => Mark::Removed,
                _ => Mark::Plain,
            };
            let lines = lines.split(',').map(|l| Line { number: 1, mark: mark(l), text: &l[1..] });
            let mut source = Source::from_lines("a.py", Role::Artifact, lines);
            source.is_change = true;
            [source]
        };
        for (new, removes) in [
            (" a,+b,-c,+C, d", false),
            (" a,+B, c, d", false),
            (" a,+b,-c, d, e", true),
            (" a, c, d", true),
        ] {
            assert_eq!(
                Edit::between(&diff(" a,+b, c, d"), &diff(new)).removes_lines,
                removes,
                "{new}"
            );
        }
    }

    #[test]
    fn any_difference_is_touched_and_a_deletion_has_its_place() {
        let touched = |new| Touched::between(&text("a\nbbb\nc\nd"), &text(new));
        assert_eq!(touched(" a\nc\nD"), Touched { places: vec![0..1, 2..3], bytes: 8 });
        assert_eq!(touched("a\nc\nd\n\n"), Touched { places: vec![1..1, 3..4], bytes: 5 });
    }

    #[test]
    fn another_plan_under_the_same_headings_is_another_document() {
        let old = text("# Plan\n## Steps\n1. Drop the users table, then migrate the orders.");
        assert!(is_same_document(
            &old,
            &text("# Plan\n## Steps\n1. Back up the users table, then migrate.")
        ));
        assert!(!is_same_document(
            &old,
            &text("# Plan\n## Steps\n1. Book a van and pack every kitchen box on Monday.")
        ));
    }
}
