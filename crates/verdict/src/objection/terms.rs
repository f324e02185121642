//! All that a review depends on, beside the artifact's text.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// The terms of one review. The hashes are the caller's, and are only compared here.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    /// A hash of the personas, the focus, the chosen steps and the texts of `background`.
    pub hash: String,
    /// A hash of the text of the rules, of each context file and of each earlier document.
    pub background: BTreeMap<String, String>,
    /// The path of the team's rules, if there are any.
    pub rules_path: Option<String>,
    /// Their lines.
    pub rules: Vec<String>,
    /// Rules that were withdrawn earlier, while some finding still waits to be rechecked.
    pub withdrawn_rules: Vec<String>,
    /// A hash of each file of the tree that models read, the artifact's own files aside.
    pub files_read: BTreeMap<String, String>,
}

impl Terms {
    /// Whether these terms still hold. `now` must list each of their files that still exists.
    pub fn hold_under(&self, now: &Self) -> bool {
        self.hash == now.hash
            && self.files_read.iter().all(|(path, hash)| now.files_read.get(path) == Some(hash))
    }

    pub(super) fn rules_withdrawn_by(&self, now: &Self) -> Vec<String> {
        let mut known: BTreeSet<_> = now.rules.iter().collect();
        let earlier = self.withdrawn_rules.iter().chain(&self.rules);
        earlier.filter(|&rule| known.insert(rule)).cloned().collect()
    }
}
