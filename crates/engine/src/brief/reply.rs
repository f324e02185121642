//! The answer to a reply, in brief.

use record::reply::Effect;
use record::{Record, Status};
use schemars::JsonSchema;
use serde::Serialize;
use verdict::Verdict;

use super::{LABEL, PARAGRAPH, SENTENCE, advice, clip, notes};

const MOST_QUOTES: usize = 6;

#[derive(Debug, Serialize, JsonSchema)]
pub struct ReplyBrief {
    /// One for each verifier.
    pub answers: Vec<String>,
    /// Each after its place. Code found them.
    pub quotes: Vec<String>,
    pub effect: Effect,
    /// What that means.
    pub outcome: String,
    /// The finding's, now. Only `live` counts.
    pub status: Status,
    pub verdict: Verdict,
    pub reason: String,
    pub notes: Vec<String>,
    /// The model calls that were paid for.
    pub calls: usize,
}

impl ReplyBrief {
    /// None for another kind of run.
    pub fn new(record: &Record) -> Option<Self> {
        let review = record.review()?;
        let exchange = review.thread.as_ref()?.exchanges.last()?;
        let answers = exchange.answers.iter();
        let quotes = answers.clone().flat_map(|answer| &answer.passages).map(|passage| {
            let place = clip(&report::review::place(passage, review), LABEL);
            format!("{place}: {}", clip(&passage.text(), SENTENCE))
        });
        Some(Self {
            answers: answers.map(|answer| clip(&answer.text, PARAGRAPH * 3)).collect(),
            quotes: quotes.take(MOST_QUOTES).collect(),
            effect: exchange.effect,
            outcome: advice(&report::review::thread::outcome(exchange.effect)),
            status: review.finding(&exchange.key)?.status(),
            verdict: review.verdict,
            reason: clip(&review.reason, SENTENCE),
            notes: notes(std::iter::empty(), record),
            calls: record.usage().calls,
        })
    }
}
