//! Reads what statistics need from a report that `--sink json` wrote.

use jiff::Timestamp;
use record::summary::{Cost, FindingSummary, ReviewSummary, RunSummary};
use record::{Checkout, Status};
use serde::Deserialize;
use verdict::Verdict;

/// The keys of every mode's report, and then those of a review's.
#[derive(Deserialize)]
struct Report {
    run_id: String,
    created_at: Option<Timestamp>,
    repository: Option<String>,
    branch: Option<String>,
    canned: bool,
    replay_of: Option<String>,
    usage: Usage,
    /// In the report of `revise`.
    review: Option<Box<Report>>,
    artifact: Option<String>,
    artifact_hash: Option<String>,
    verdict: Option<Verdict>,
    baseline_run_id: Option<String>,
    source_diversity: Option<Diversity>,
    #[serde(default)]
    concerns: Vec<Concern>,
}

#[derive(Deserialize)]
struct Usage {
    calls: u64,
    input_tokens: u64,
    output_tokens: u64,
}

#[derive(Deserialize)]
struct Diversity {
    families: usize,
}

#[derive(Deserialize)]
struct Concern {
    key: String,
    status: ConcernStatus,
    severity_verified: bool,
    /// Such as `gpt:risk`.
    raised_by: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ConcernStatus {
    Rebutted,
    Dismissed,
    Fixed,
    #[serde(other)]
    Open,
}

impl Concern {
    fn summary(self) -> FindingSummary {
        let authors = self.raised_by.iter().filter_map(|seat| seat.split_once(':'));
        FindingSummary {
            key: self.key,
            authors: authors.map(|(family, persona)| (family.into(), persona.into())).collect(),
            is_verified: self.severity_verified,
            status: match self.status {
                ConcernStatus::Rebutted => Status::Refuted,
                ConcernStatus::Dismissed => Status::Dismissed,
                ConcernStatus::Fixed => Status::Fixed,
                ConcernStatus::Open => Status::Live,
            },
        }
    }
}

impl Report {
    /// None for another mode, and for a review that nobody answered.
    fn into_review(self) -> Option<ReviewSummary> {
        if let Some(review) = self.review {
            return review.into_review();
        }
        self.source_diversity.filter(|diversity| diversity.families > 0)?;
        Some(ReviewSummary {
            name: self.artifact?,
            artifact_hash: self.artifact_hash?,
            verdict: self.verdict?,
            baseline: self.baseline_run_id,
            findings: self.concerns.into_iter().map(Concern::summary).collect(),
        })
    }

    fn summary(self, saved_at: Timestamp) -> RunSummary {
        let Usage { calls, input_tokens, output_tokens } = self.usage;
        let checkout = |repository| Checkout { repository, branch: self.branch.clone() };
        RunSummary {
            id: self.run_id.clone(),
            created_at: self.created_at.unwrap_or(saved_at),
            checkout: self.repository.clone().map(checkout),
            replay_of: self.replay_of.clone(),
            asked_at: None,
            is_reviewing: self.artifact.is_some() || self.review.is_some(),
            costs: vec![Cost { calls, input_tokens, output_tokens, ..Cost::default() }],
            reviews: self.into_review().into_iter().collect(),
        }
    }
}

/// Of one report or a list of them, without demos. One with no `created_at` goes by `saved_at`.
pub fn summaries_of_report(json: &str, saved_at: Timestamp) -> serde_json::Result<Vec<RunSummary>> {
    let reports: Vec<Report> = if json.trim_start().starts_with('[') {
        serde_json::from_str(json)?
    } else {
        vec![serde_json::from_str(json)?]
    };
    let real = reports.into_iter().filter(|report| !report.canned);
    Ok(real.map(|report| report.summary(saved_at)).collect())
}
