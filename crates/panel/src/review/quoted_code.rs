//! The code that objections quote or are about, which a verifier starts from.

use std::collections::{BTreeMap, BTreeSet};

use record::{Objection, Passage};
use verdict::{ArtifactType, Role, Source};

use super::Job;

/// Lines shown on each side of a quote.
const AROUND: u32 = 15;

impl Job {
    pub(super) fn file(&self, path: &str) -> Option<Source> {
        let text = self.repository.as_ref()?.text(path)?;
        Some(Source::document(path, Role::Repository, &text))
    }

    /// Whether its lines are numbered as those of a file in the tree.
    fn is_in_tree(&self, passage: &Passage) -> bool {
        let is_changed_file = self.artifact.kind == ArtifactType::Diff
            && passage.role == Role::Artifact
            && !passage.removed;
        passage.role == Role::Repository || is_changed_file
    }

    /// The quoted lines of the tree with those around them, within about `room` bytes. Where that
    /// is too little, the objections that come first get theirs.
    pub(super) fn quoted_code(&self, objections: &[&Objection], room: usize) -> Vec<Source> {
        let mut files = BTreeMap::<&str, Option<(Source, BTreeSet<usize>)>>::new();
        let mut used = 0;
        let passages = objections.iter().flat_map(|objection| objection.all_passages());
        for passage in passages.filter(|passage| self.is_in_tree(passage)) {
            let Some(quoted) = passage.range() else { continue };
            let load = || Some((self.file(&passage.path)?, BTreeSet::new()));
            let Some((file, shown)) = files.entry(&passage.path).or_insert_with(load) else {
                continue;
            };
            let wanted =
                quoted.start().saturating_sub(AROUND)..=quoted.end().saturating_add(AROUND);
            let in_diff = self.lines_in_diff(&passage.path);
            let is_needed = |&index: &usize| {
                let number = file.line(index).number;
                wanted.contains(&number) && !shown.contains(&index) && !in_diff.contains(&number)
            };
            let needed: Vec<_> = (0..file.len()).filter(is_needed).collect();
            let bytes: usize = needed.iter().map(|&index| file.line(index).text.len() + 8).sum();
            if used + bytes <= room {
                used += bytes;
                shown.extend(needed);
            }
        }
        let files = files.into_values().flatten().filter(|(_, shown)| !shown.is_empty());
        files.map(|(file, shown)| file.excerpt(shown)).collect()
    }

    /// The numbers of a file's lines that the diff under review shows already.
    fn lines_in_diff(&self, path: &str) -> BTreeSet<u32> {
        let changed = self.artifact.sources().iter().filter(|s| s.is_change && s.path == path);
        let lines = changed.flat_map(Source::lines);
        lines.filter(|line| line.mark != verdict::Mark::Removed).map(|line| line.number).collect()
    }
}
