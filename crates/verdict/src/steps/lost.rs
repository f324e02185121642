//! Finds what an edit took out of an earlier document.

use std::collections::HashSet;

use unicode_segmentation::UnicodeSegmentation;

use super::opening::Opening;
use super::{Block, cut};

/// The words of a line, which ticking it off or renumbering it leaves as they are.
fn wording(line: &str) -> String {
    let Opening { title, struck_out, .. } = Opening::of(line);
    let mark = if struck_out { "~ " } else { "" };
    mark.to_owned() + &title.to_lowercase().unicode_words().collect::<Vec<_>>().join(" ")
}

/// The blocks of `before` that have a line which is in none of the texts `after`, or that were
/// tasks and are so no longer. One that seems only reworded is no task, since its new wording is.
pub fn lost(before: &str, after: &[&str]) -> Vec<Block> {
    let lines: Vec<_> = before.lines().collect();
    let old: HashSet<_> = lines.iter().map(|line| wording(line)).collect();
    let (mut kept, mut in_tasks) = (HashSet::new(), HashSet::new());
    for text in after {
        let lines: Vec<_> = text.lines().collect();
        for block in cut(text) {
            let words = block.text(&lines).iter().map(|line| wording(line));
            in_tasks.extend(words.clone().filter(|_| block.task));
            kept.extend(words);
        }
    }
    let new_words: HashSet<_> =
        in_tasks.difference(&old).flat_map(|line| line.split(' ')).collect();
    let lose = |block: Block| {
        let remaining = if block.task { &in_tasks } else { &kept };
        let is_kept = |line: &String| line.is_empty() || remaining.contains(line);
        if block.text(&lines).iter().all(|line| is_kept(&wording(line))) {
            return None;
        }
        let title = wording(lines[block.title_line as usize - 1]);
        let shared = title.split(' ').filter(|word| new_words.contains(word)).count();
        let is_reworded = is_kept(&title) || shared * 2 > title.split(' ').count();
        Some(Block { task: block.task && !is_reworded, ..block })
    };
    cut(before).into_iter().filter_map(lose).collect()
}
