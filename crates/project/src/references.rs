//! Finds what a plan names that neither exists in the repository nor is created by the plan.
//!
//! Whatever is in doubt raises no alarm, and is listed as unchecked.

mod blocks;
mod code;
mod language;
mod mention;
mod plan;
mod sentence;
mod tree;

use std::path::Path;

use indexmap::IndexMap;
use record::Reference;

use crate::documents::Document;
use mention::Mention;
use plan::{Plan, Status};
use tree::Tree;

/// A plan with more is about another repository, and a longer list would help nobody.
const MOST: usize = 50;

/// What became of each thing that a plan names.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct References {
    /// Each is reported once, where the plan first relies on it. Only the first 50 are here.
    pub broken: Vec<Reference>,
    /// How many are broken in all.
    pub missing: usize,
    pub found: usize,
    /// They are not there yet, and the plan creates them.
    pub created: usize,
    /// They are not there, but may be new, built, or outside the repository.
    pub unchecked: Vec<String>,
}

impl References {
    pub fn checked(&self) -> usize {
        self.missing + self.found + self.created
    }

    pub fn named(&self) -> usize {
        self.checked() + self.unchecked.len()
    }
}

/// Checks `documents`, as one plan, against the repository at `root`, whose files are `paths`.
pub fn check(documents: &[Document], root: &Path, paths: &[String]) -> References {
    let mentions: Vec<(&Document, Mention)> = (documents.iter())
        .flat_map(|document| {
            blocks::mentions(&document.text).into_iter().map(move |m| (document, m))
        })
        .collect();
    let mut references = References::default();
    if mentions.is_empty() {
        return references;
    }
    let mut plan = Plan::new(documents, &mentions, Tree::new(root, paths));
    let mut statuses = IndexMap::new();
    for (document, mention) in &mentions {
        let known = statuses.entry((mention.kind, &*mention.name)).or_insert(None);
        if *known != Some(Status::Missing) {
            let status = plan.status(document, mention);
            if status == Some(Status::Missing) && references.broken.len() < MOST {
                let line = line_at(&document.text, mention.at);
                let (path, message) = (document.path.clone(), plan.message(document, mention));
                references.broken.push(Reference { path, line, message });
            }
            *known = status.max(*known);
        }
        plan.note(mention);
    }
    for ((_, name), status) in statuses {
        match status {
            Some(Status::Missing) => references.missing += 1,
            Some(Status::Found) => references.found += 1,
            Some(Status::Created) => references.created += 1,
            Some(Status::Unchecked) => references.unchecked.push(name.into()),
            None => {}
        }
    }
    references
}

fn line_at(text: &str, byte: usize) -> u32 {
    text[..byte].matches('\n').count() as u32 + 1
}
