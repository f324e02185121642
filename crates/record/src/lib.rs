//! The stored form of a run: plain, versioned data that every report is rendered from.
//!
//! Stored runs must open in every later version. A new field needs a default; anything else
//! needs a new [`FORMAT`] and a migration.

pub mod ask;
mod call;
mod finding;
mod key;
pub mod proof;
mod reading;
pub mod reply;
mod review;
pub mod revise;
mod shared_text;
pub mod solve;
mod steps;
pub mod summary;
mod text;
pub mod validate;
pub mod weigh;
pub mod words;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use call::{BackendUse, Call, Cause, Failure, Purpose, Usage, Window};
pub use finding::{
    Aside, Change, Finding, Objection, Obstacle, Passage, QuotedLine, Ruling, Status,
};
pub use key::Key;
pub use reading::{Lookup, Served, UnableToRead};
pub use review::{Baseline, Check, Convergence, Coverage, Place, Reference, Review, Seat, Unread};
pub use shared_text::{SharedText, TextPool};
pub use steps::{Step, StepBlock, StepStatus, Steps, Unrequested};
pub use text::Text;

/// Format 2 gives each call a purpose, and lets a store leave out what it holds already.
pub const FORMAT: u32 = 2;

/// `O` is another type only in a store, which may leave an outcome out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record<O = Outcome> {
    pub format: u32,
    pub id: String,
    pub created_at: Timestamp,
    pub tool_version: String,
    pub elapsed_ms: u64,
    /// The replies were bundled samples, and no model was asked.
    pub canned: bool,
    /// The run whose replies this one used again.
    pub replay_of: Option<String>,
    /// When that run was made.
    #[serde(default)]
    pub asked_at: Option<Timestamp>,
    /// None outside a git repository, and in format 1.
    #[serde(default)]
    pub checkout: Option<Checkout>,
    /// The backends that were ready.
    pub backends: Vec<BackendUse>,
    /// What the user should know beside the result, a sentence each.
    pub notices: Vec<String>,
    pub outcome: O,
    pub calls: Vec<Call>,
}

/// Where a run was made.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Checkout {
    /// The path of the main working tree, which linked worktrees share.
    pub repository: String,
    pub branch: Option<String>,
}

impl Checkout {
    /// The repository's folder, without its path.
    pub fn name(&self) -> &str {
        self.repository.rsplit('/').next().unwrap_or_default()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Review(Box<Review>),
    Validate(Box<validate::Validation>),
    Revise(Box<revise::Revision>),
    Solve(Box<solve::Solution>),
    Ask(Box<ask::Exchange>),
    Weigh(Box<weigh::Weighing>),
}

impl<O> Record<O> {
    pub fn map_outcome<N>(self, change: impl FnOnce(O) -> N) -> Record<N> {
        Record {
            format: self.format,
            id: self.id,
            created_at: self.created_at,
            tool_version: self.tool_version,
            elapsed_ms: self.elapsed_ms,
            canned: self.canned,
            replay_of: self.replay_of,
            asked_at: self.asked_at,
            checkout: self.checkout,
            backends: self.backends,
            notices: self.notices,
            outcome: change(self.outcome),
            calls: self.calls,
        }
    }
}

impl Record {
    pub fn usage(&self) -> Usage {
        let paid = self.calls.iter().filter(|call| !call.cached);
        Usage {
            calls: paid.clone().count(),
            cached_calls: self.calls.iter().filter(|call| call.cached).count(),
            turns: paid.clone().map(|call| u64::from(call.turns.max(1))).sum(),
            input_tokens: paid.clone().fold(0, |sum, call| call.input_tokens.saturating_add(sum)),
            output_tokens: paid.fold(0, |sum, call| call.output_tokens.saturating_add(sum)),
        }
    }

    /// The calls that this backend answered, from the cache or not.
    pub fn answers_of<'a>(&'a self, backend: &'a str) -> impl Iterator<Item = &'a Call> {
        self.calls.iter().filter(move |call| call.backend == backend && call.reply.is_some())
    }

    /// The models that gave those answers, each once.
    pub fn models_of<'a>(&'a self, backend: &'a str) -> Vec<&'a str> {
        let models = self.answers_of(backend).filter_map(|call| call.model.as_deref());
        models.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// When the run that got its replies was made.
    pub fn asked_at(&self) -> Timestamp {
        self.asked_at.unwrap_or(self.created_at)
    }

    /// Those of `run` and `revise`, oldest first.
    pub fn reviews(&self) -> Vec<&Review> {
        match &self.outcome {
            Outcome::Review(review) => vec![review],
            Outcome::Revise(revision) => revision.reviews().collect(),
            _ => Vec::new(),
        }
    }

    pub fn review(&self) -> Option<&Review> {
        match &self.outcome {
            Outcome::Review(review) => Some(review),
            _ => None,
        }
    }
}
