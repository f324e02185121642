//! The user's replies to a finding, and what a review keeps so that it can be replied to.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use verdict::{Family, Ledger};

pub use verdict::objection::reply::{Effect, MOST_REPLIES};

use crate::{Key, Objection, Passage, Ruling, Served, Text};

/// One reply, and what came of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    /// The finding's.
    pub key: String,
    pub created_at: Timestamp,
    /// The user's, masked.
    pub words: String,
    pub context: Vec<ContextFile>,
    /// A hash of the words, their context and the reviewed text.
    pub question: Key,
    pub artifact_hash: String,
    pub answers: Vec<VerifierAnswer>,
    pub effect: Effect,
    /// Those that count.
    pub rulings: Vec<ReplyRuling>,
    /// A hash of each text that a verifier was shown lines of.
    pub shown: BTreeSet<Key>,
    pub served: Vec<Served>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContextFile {
    /// As quotes name it.
    pub path: String,
    pub real_path: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct VerifierAnswer {
    pub by: Family,
    pub text: String,
    /// Its quotes that code found.
    pub passages: Vec<Passage>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReplyRuling {
    /// As the review left it.
    pub objection: Objection,
    pub ruling: Ruling,
}

/// Exchanges about one finding, which a report shows in place of the whole review.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Thread {
    pub key: String,
    /// Oldest first.
    pub exchanges: Vec<Exchange>,
    /// They are all that the finding has. Otherwise this run made the only one.
    pub is_history: bool,
}

/// What a verdict depends on, beside the findings and checks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub ledger: Ledger,
    pub ready_families: usize,
    pub unjudged_steps: usize,
    pub past_deadline: bool,
}

/// Where a review was made, and what its models could see beside the artifact.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// Paths of documents start here.
    pub folder: String,
    /// Indexes every run of this artifact.
    pub subject: Key,
    pub text_hash: String,
    /// The artifact is files that can be read again.
    pub is_on_disk: bool,
    pub background: Vec<Text>,
    pub language: Option<String>,
    pub exclude: Vec<String>,
    pub access: TreeAccess,
    pub tree: ReviewedTree,
}

/// Whether models could read the repository.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TreeAccess {
    Forbidden,
    /// The artifact was not about it.
    Unused,
    Given,
    /// With its untracked files, by `--repo`.
    AskedFor,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewedTree {
    Working { untracked: Vec<String> },
    Index,
    Commit(String),
}
