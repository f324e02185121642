//! The few facts about a run that statistics need. They hold none of its text.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use verdict::{State, Verdict};

use crate::{Call, Checkout, Finding, Outcome, Purpose, Record, Review, Status};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunSummary {
    pub id: String,
    pub created_at: Timestamp,
    pub checkout: Option<Checkout>,
    pub replay_of: Option<String>,
    pub asked_at: Option<Timestamp>,
    /// It is a run of `run`, `reply` or `revise`, so its cost is that of finding and fixing problems.
    pub is_reviewing: bool,
    pub costs: Vec<Cost>,
    pub reviews: Vec<ReviewSummary>,
}

/// The paid calls of one family in one role.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost {
    /// None where only the total is known.
    pub family: Option<String>,
    /// None for calls that are no reviewer's.
    pub persona: Option<String>,
    pub calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReviewSummary {
    pub name: String,
    pub artifact_hash: String,
    pub verdict: Verdict,
    /// The run of the version before this one.
    pub baseline: Option<String>,
    pub findings: Vec<FindingSummary>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FindingSummary {
    pub key: String,
    /// The family and persona of each objection.
    pub authors: Vec<(String, String)>,
    /// Another family confirmed it.
    pub is_verified: bool,
    pub status: Status,
}

impl FindingSummary {
    fn of(finding: &Finding) -> Self {
        let authors = finding.objections().map(|o| (o.family.to_string(), o.persona.clone()));
        Self {
            key: finding.key.clone(),
            authors: authors.collect(),
            is_verified: finding.lead.state == State::Verified,
            status: finding.status(),
        }
    }
}

impl ReviewSummary {
    fn of(review: &Review) -> Self {
        Self {
            name: review.name.clone(),
            artifact_hash: review.artifact_hash.clone(),
            verdict: review.verdict,
            baseline: review.baseline.as_ref().map(|baseline| baseline.run_id.clone()),
            findings: review.findings.iter().map(FindingSummary::of).collect(),
        }
    }
}

fn costs(record: &Record, calls: &[Call]) -> Vec<Cost> {
    let mut costs: Vec<Cost> = Vec::new();
    for call in calls.iter().filter(|call| !call.cached) {
        let backend = record.backends.iter().find(|backend| backend.name == call.backend);
        let family = backend.map(|backend| backend.family.to_string());
        let persona = call.purpose.persona().map(String::from);
        let known = costs.iter().position(|c| c.family == family && c.persona == persona);
        let at = known.unwrap_or_else(|| {
            costs.push(Cost { family, persona, ..Cost::default() });
            costs.len() - 1
        });
        let cost = &mut costs[at];
        cost.calls += 1;
        cost.input_tokens = cost.input_tokens.saturating_add(call.input_tokens);
        cost.output_tokens = cost.output_tokens.saturating_add(call.output_tokens);
    }
    costs
}

impl RunSummary {
    /// `revise` stores its first review, and the one that it writes, as runs of their own, so
    /// its summary leaves out what theirs count.
    pub fn of(record: &Record) -> Self {
        let (mut reviews, mut calls) = (record.reviews(), &record.calls[..]);
        let is_reviewing = !reviews.is_empty();
        if let Outcome::Revise(revision) = &record.outcome {
            reviews.remove(0);
            reviews.truncate(reviews.len().saturating_sub(usize::from(revision.written)));
            let first_edit = calls.iter().position(|call| call.purpose == Purpose::Edit);
            calls = &calls[first_edit.unwrap_or(calls.len())..];
        }
        // A reply, or a review that nobody answered, cost calls and reviewed nothing.
        reviews.retain(|review| !review.families.is_empty() && review.thread.is_none());
        Self {
            id: record.id.clone(),
            created_at: record.created_at,
            checkout: record.checkout.clone(),
            replay_of: record.replay_of.clone(),
            asked_at: record.asked_at,
            is_reviewing,
            costs: costs(record, calls),
            reviews: reviews.into_iter().map(ReviewSummary::of).collect(),
        }
    }
}
