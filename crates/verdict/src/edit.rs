//! What changed between two versions of an artifact.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use similar::{Algorithm, DiffTag};
use unicode_segmentation::UnicodeSegmentation;

use crate::{Line, Mark, Role, Source};

/// Two versions share at least this much of the shorter one's word pairs.
const SAME_DOCUMENT: f64 = 0.35;
/// Past this many comparisons the order of lines is ignored, which keeps the cost linear.
const MOST_COMPARISONS: usize = 25_000_000;

#[derive(Debug, Clone, Default)]
pub struct Edit {
    /// Lines of the new version.
    pub added: Vec<Source>,
    /// Lines of the old version.
    pub deleted: Vec<Source>,
}

impl Edit {
    /// Blank lines and a document's spacing are no edit. A moved line is one.
    pub fn between(old: &[Source], new: &[Source]) -> Self {
        let (old_lines, new_lines) = (written_lines(old), written_lines(new));
        let keys = |lines: &[Written]| lines.iter().map(|line| line.key).collect::<Vec<_>>();
        let (deleted, added) = differences(&keys(&old_lines), &keys(&new_lines));
        let excerpts = |sources: &[Source], lines: &[Written], chosen: Vec<usize>| -> Vec<Source> {
            let chosen: Vec<_> = chosen.into_iter().map(|at| &lines[at]).collect();
            let by_source = chosen.chunk_by(|a, b| a.source == b.source);
            by_source
                .map(|run| sources[run[0].source].excerpt(run.iter().map(|l| l.index)))
                .collect()
        };
        let mut deleted = excerpts(old, &old_lines, deleted);
        deleted.iter_mut().for_each(|source| source.role = Role::Deleted);
        Self { added: excerpts(new, &new_lines, added), deleted }
    }
}

struct Written {
    source: usize,
    index: usize,
    key: u64,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn written_lines(sources: &[Source]) -> Vec<Written> {
    let mut lines = Vec::new();
    for (source, text) in sources.iter().enumerate() {
        for (index, Line { mark, text: line, .. }) in text.lines().enumerate() {
            if mark != Mark::Gap && !line.trim().is_empty() {
                let key = match text.is_change {
                    true => hash((&text.path, mark, line.trim_end())),
                    false => hash(line.split_whitespace().collect::<Vec<_>>()),
                };
                lines.push(Written { source, index, key });
            }
        }
    }
    lines
}

/// The positions that only the old has, and those that only the new has.
fn differences(old: &[u64], new: &[u64]) -> (Vec<usize>, Vec<usize>) {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old[start..]
        .iter()
        .rev()
        .zip(new[start..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    let (old, new) = (&old[start..old.len() - end], &new[start..new.len() - end]);
    if old.len().saturating_mul(new.len()) > MOST_COMPARISONS {
        let surplus = |these: &[u64], those: &[u64]| {
            let mut counts = HashMap::<u64, isize>::new();
            those.iter().for_each(|key| *counts.entry(*key).or_default() += 1);
            let unmatched =
                |&at: &usize| *counts.entry(these[at]).and_modify(|n| *n -= 1).or_insert(-1) < 0;
            (0..these.len()).filter(unmatched).map(|at| start + at).collect()
        };
        return (surplus(old, new), surplus(new, old));
    }
    let (mut deleted, mut added) = (Vec::new(), Vec::new());
    for op in similar::capture_diff_slices(Algorithm::Patience, old, new) {
        if op.tag() != DiffTag::Equal {
            deleted.extend(op.old_range().map(|at| start + at));
            added.extend(op.new_range().map(|at| start + at));
        }
    }
    (deleted, added)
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
