//! What blocks are called, and which of them a user asks for.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use super::Block;

/// A step's own id such as `T004`, its position among the tasks, or a range such as `1-3`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Selector(String);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NoSuchStep {
    #[error("give a step's id, its position counted from 1, or a range, such as T004, 2 or 1-3")]
    Malformed,
    #[error(
        "has {count} steps, and --steps names none of them with `{wanted}`. Give ids, or positions counted from 1; --dry-run lists them"
    )]
    Unknown { count: usize, wanted: String },
}

impl std::str::FromStr for Selector {
    type Err = NoSuchStep;

    fn from_str(text: &str) -> Result<Self, NoSuchStep> {
        let text = text.trim();
        if text.is_empty() { Err(NoSuchStep::Malformed) } else { Ok(Self(text.into())) }
    }
}

impl Selector {
    /// The numbers that it gives, if it gives nothing else.
    pub fn numbers(&self) -> Option<RangeInclusive<usize>> {
        let (first, last) = self.0.split_once('-').unwrap_or((&self.0, &self.0));
        Some(first.trim().parse().ok()?..=last.trim().parse().ok()?)
    }
}

/// One spelling for `2` and `2-2`.
impl std::fmt::Display for Selector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.numbers() {
            Some(numbers) => write!(f, "{}-{}", numbers.start(), numbers.end()),
            None => f.write_str(&folded(&self.0)),
        }
    }
}

impl From<RangeInclusive<usize>> for Selector {
    fn from(positions: RangeInclusive<usize>) -> Self {
        Self(format!("{}-{}", positions.start(), positions.end()))
    }
}

fn is_number(id: &str) -> bool {
    id.chars().all(|c| c.is_ascii_digit())
}

/// The indices of the blocks that positions count: the tasks, or all where there is none.
fn counted(blocks: &[Block]) -> Vec<usize> {
    let has_tasks = blocks.iter().any(|block| block.task);
    (0..blocks.len()).filter(|&n| blocks[n].task || !has_tasks).collect()
}

/// What each block is called: its own id, or else its position, or else its line.
pub fn labels(blocks: &[Block]) -> Vec<String> {
    let counted = counted(blocks);
    let numbers: Vec<_> = counted
        .iter()
        .map(|&n| blocks[n].id.as_deref())
        .filter(|id| id.is_none_or(is_number))
        .collect();
    // Lists that each start at 1, or stand beside unnumbered tasks, give one number two meanings.
    let numbers_are_ids = numbers.iter().flatten().collect::<HashSet<_>>().len() == numbers.len();
    let label = |(n, block): (usize, &Block)| match (&block.id, counted.binary_search(&n)) {
        (Some(id), position) if !is_number(id) || numbers_are_ids && position.is_ok() => id.clone(),
        (_, Ok(position)) => (position + 1).to_string(),
        (_, Err(_)) => format!("line {}", block.lines.start()),
    };
    blocks.iter().enumerate().map(label).collect()
}

struct Names<'a> {
    blocks: &'a [Block],
    labels: Vec<String>,
    counted: Vec<usize>,
}

fn folded(id: &str) -> String {
    id.to_lowercase().replace(' ', "")
}

impl Names<'_> {
    /// Every block with this label or, for a number, the one task such as `Task 3` that has it.
    fn by_id(&self, wanted: &str) -> Vec<usize> {
        let key = folded(wanted);
        let exact: Vec<_> =
            (0..self.blocks.len()).filter(|&n| folded(&self.labels[n]) == key).collect();
        if !exact.is_empty() {
            return exact;
        }
        let ends_so = |n: &usize| self.labels[*n].rsplit(' ').next() == Some(wanted);
        let numbered: Vec<_> = self.counted.iter().copied().filter(ends_so).collect();
        if numbered.len() == 1 { numbered } else { Vec::new() }
    }

    fn by_position(&self, wanted: &str) -> Option<usize> {
        self.counted.get(wanted.parse::<usize>().ok()?.checked_sub(1)?).copied()
    }

    /// The last of the blocks such as `2.1` that follow the block `2`, or that block itself.
    fn last_part(&self, index: usize) -> usize {
        let prefix = format!("{}.", self.labels[index]);
        index + self.labels[index + 1..].iter().take_while(|l| l.starts_with(&prefix)).count()
    }

    fn range(&self, first: &str, last: &str) -> Option<Vec<usize>> {
        let by_id = self.by_id(first).first().copied().zip(self.by_id(last).last().copied());
        let (first, last) =
            by_id.or_else(|| self.by_position(first).zip(self.by_position(last)))?;
        let ends_are_tasks = self.blocks[first].task && self.blocks[last].task;
        let between = first..=self.last_part(last);
        (first <= last)
            .then(|| between.filter(|&n| self.blocks[n].task || !ends_are_tasks).collect())
    }

    fn find(&self, wanted: &str) -> Option<Vec<usize>> {
        let named = self.by_id(wanted);
        if !named.is_empty() {
            return Some(named.into_iter().flat_map(|n| n..=self.last_part(n)).collect());
        }
        // An id such as `FR-008` has a hyphen of its own.
        let mut ranges =
            wanted.match_indices('-').map(|(at, _)| (&wanted[..at], &wanted[at + 1..]));
        let position = self.by_position(wanted).map(|n| vec![n]);
        position.or_else(|| ranges.find_map(|(first, last)| self.range(first.trim(), last.trim())))
    }
}

/// The indices of the blocks that these ask for. With no selector, that is all.
pub fn select(blocks: &[Block], selectors: &[Selector]) -> Result<BTreeSet<usize>, NoSuchStep> {
    if selectors.is_empty() {
        return Ok((0..blocks.len()).collect());
    }
    let names = Names { blocks, labels: labels(blocks), counted: counted(blocks) };
    let mut chosen = BTreeSet::new();
    for Selector(wanted) in selectors {
        let unknown = || NoSuchStep::Unknown { count: names.counted.len(), wanted: wanted.clone() };
        chosen.extend(names.find(wanted).ok_or_else(unknown)?);
    }
    Ok(chosen)
}
