//! What changed between two versions of an artifact.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use similar::{Algorithm, DiffTag};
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
        let (old_lines, new_lines) = (written_lines(old), written_lines(new));
        let hunks = hunks(&old_lines, &new_lines);
        let excerpts = |sources: &[Source], chosen: Vec<&Written>| -> Vec<Source> {
            let by_source = chosen.chunk_by(|a, b| a.source == b.source);
            by_source
                .map(|run| sources[run[0].source].excerpt(run.iter().map(|l| l.index)))
                .collect()
        };
        let deleted = hunks.iter().flat_map(|hunk| &old_lines[hunk.old.clone()]);
        let added = hunks.iter().flat_map(|hunk| &new_lines[hunk.new.clone()]);
        let mut deleted = excerpts(old, deleted.collect());
        deleted.iter_mut().for_each(|source| source.role = Role::Deleted);
        let gain = |lines: &[Written]| lines.iter().map(|line| line.gain).sum::<isize>();
        let removes_lines = hunks
            .iter()
            .any(|hunk| gain(&new_lines[hunk.new.clone()]) < gain(&old_lines[hunk.old.clone()]));
        Self { added: excerpts(new, added.collect()), deleted, removes_lines }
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
        let (old, new) = (exact_lines(old), exact_lines(new));
        let hunks = hunks(&old, &new);
        let bytes = |lines: &[Written]| lines.iter().map(|line| line.bytes).sum::<usize>();
        let larger = |hunk: &Hunk| bytes(&old[hunk.old.clone()]).max(bytes(&new[hunk.new.clone()]));
        Self {
            bytes: hunks.iter().map(larger).sum(),
            places: hunks.into_iter().map(|hunk| hunk.new).collect(),
        }
    }
}

struct Written {
    source: usize,
    index: usize,
    key: u64,
    bytes: usize,
    /// The lines that it gives the result. In a diff, a removed line takes one away.
    gain: isize,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The lines that have a key.
fn keyed_lines(sources: &[Source], key: impl Fn(&Source, Line) -> Option<u64>) -> Vec<Written> {
    let mut lines = Vec::new();
    for (source, text) in sources.iter().enumerate() {
        for (index, line) in text.lines().enumerate() {
            let gain = match line.mark {
                Mark::Added => 1,
                Mark::Removed => -1,
                Mark::Plain => isize::from(!text.is_change),
                Mark::Header | Mark::Gap => 0,
            };
            let bytes = line.text.len() + 1;
            lines.extend(key(text, line).map(|key| Written { source, index, key, bytes, gain }));
        }
    }
    lines
}

fn written_lines(sources: &[Source]) -> Vec<Written> {
    keyed_lines(sources, |source, Line { mark, text, .. }| {
        if mark == Mark::Gap || text.trim().is_empty() {
            None
        } else if source.is_change {
            Some(hash((&source.path, mark, text.trim_end())))
        } else {
            Some(hash(text.split_whitespace().collect::<Vec<_>>()))
        }
    })
}

fn exact_lines(sources: &[Source]) -> Vec<Written> {
    keyed_lines(sources, |source, Line { mark, text, .. }| {
        let path = (source.is_change || sources.len() > 1).then_some(&source.path);
        Some(hash((path, mark, text)))
    })
}

/// Lines of the old version, and those that took their place.
struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
}

fn hunks(old: &[Written], new: &[Written]) -> Vec<Hunk> {
    let keys = |lines: &[Written]| lines.iter().map(|line| line.key).collect::<Vec<_>>();
    let (old, new) = (keys(old), keys(new));
    let mut hunks = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    for (old_next, new_next) in common(&old, &new).into_iter().chain([(old.len(), new.len())]) {
        if (old_at, new_at) != (old_next, new_next) {
            hunks.push(Hunk { old: old_at..old_next, new: new_at..new_next });
        }
        (old_at, new_at) = (old_next + 1, new_next + 1);
    }
    hunks
}

/// The positions, in each, of the lines that both have in the same order.
fn common(old: &[u64], new: &[u64]) -> Vec<(usize, usize)> {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = ends.take_while(|(a, b)| a == b).count();
    let (old_end, new_end) = (old.len() - end, new.len() - end);
    let (old, new) = (&old[start..old_end], &new[start..new_end]);
    let middle = if old.len().saturating_mul(new.len()) > MOST_COMPARISONS {
        common_in_one_pass(old, new)
    } else {
        let ops = similar::capture_diff_slices(Algorithm::Patience, old, new);
        let equal = ops.iter().filter(|op| op.tag() == DiffTag::Equal);
        equal.flat_map(|op| op.old_range().zip(op.new_range())).collect()
    };
    let middle = middle.into_iter().map(|(old, new)| (start + old, start + new));
    (0..start).zip(0..).chain(middle).chain((old_end..old_end + end).zip(new_end..)).collect()
}

/// At each difference it skips the fewest lines of one version that bring both into step again.
fn common_in_one_pass(old: &[u64], new: &[u64]) -> Vec<(usize, usize)> {
    let positions = |keys: &[u64]| {
        let mut positions = HashMap::<u64, Vec<usize>>::new();
        keys.iter().enumerate().for_each(|(at, key)| positions.entry(*key).or_default().push(at));
        positions
    };
    let distance = |positions: &HashMap<u64, Vec<usize>>, key: u64, from: usize| {
        let all = positions.get(&key)?;
        Some(all.get(all.partition_point(|&at| at < from))? - from)
    };
    let (in_old, in_new) = (positions(old), positions(new));
    let (mut pairs, mut old_at, mut new_at) = (Vec::new(), 0, 0);
    while old_at < old.len() && new_at < new.len() {
        match (distance(&in_old, new[new_at], old_at), distance(&in_new, old[old_at], new_at)) {
            (Some(0), _) => {
                pairs.push((old_at, new_at));
                (old_at, new_at) = (old_at + 1, new_at + 1);
            }
            (_, None) => old_at += 1,
            (Some(in_old), Some(in_new)) if in_old <= in_new => old_at += 1,
            _ => new_at += 1,
        }
    }
    pairs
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
