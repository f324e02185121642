//! A vote in brief.

use record::Record;
use record::weigh::{Blocker, Case, Tally};
use schemars::JsonSchema;
use serde::Serialize;
use verdict::State;
use verdict::ballot::Status;

use super::{LABEL, PARAGRAPH, SENTENCE, clip, cut, fitting, missing, notes, size};
use crate::Session;

#[derive(Debug, Serialize, JsonSchema)]
pub struct WeighBrief {
    pub status: Status,
    /// Only when the status is `decided`.
    pub recommendation: Option<String>,
    pub reason: String,
    pub next_step: String,
    /// The best first. A text that ends in … was shortened.
    pub options: Vec<Placed>,
    /// For the first option.
    pub support: Option<Case>,
    pub strongest_dissent: Option<Case>,
    /// Claims that an option cannot be chosen, other than those that were refuted.
    pub blockers: Vec<Claim>,
    /// What was left out, and where to find it.
    pub cut: Option<String>,
    pub notes: Vec<String>,
    pub run_id: String,
    /// The model calls that were paid for.
    pub calls: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Placed {
    pub option: String,
    pub rank: Option<usize>,
    pub score: f64,
    /// A confirmed blocker took it out of the count.
    pub removed: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Claim {
    pub option: String,
    pub standing: State,
    pub failure: String,
}

fn placed(tally: &Tally) -> Placed {
    let Tally { choice, rank, score, removed, .. } = tally;
    Placed { option: clip(&choice.id, LABEL), rank: *rank, score: *score, removed: *removed }
}

fn claim(Blocker { option, state, failure, .. }: &Blocker) -> Claim {
    Claim { option: clip(option, LABEL), standing: *state, failure: clip(failure, SENTENCE) }
}

fn case(Case { by, prefers, reason }: &Case) -> Case {
    Case { by: clip(by, LABEL), prefers: clip(prefers, LABEL), reason: clip(reason, PARAGRAPH) }
}

impl WeighBrief {
    /// With as many blockers as keep its JSON within `bytes`. None for another kind of run.
    pub fn new(record: &Record, session: &Session, bytes: usize) -> Option<Self> {
        let weighing = record.weighing()?;
        let mut blockers: Vec<_> =
            weighing.blockers.iter().filter(|blocker| blocker.state != State::Refuted).collect();
        blockers.sort_by_key(|blocker| !blocker.removes);
        let silent = weighing.voters.iter().filter(|voter| voter.vote.is_none());
        let swayed = weighing.swayed_by_order().into_iter();
        let lacking = weighing.votes().filter_map(|(_, vote)| vote.missing_option.as_ref());
        let gaps = (silent.map(|voter| missing(&voter.name(), &voter.failures)))
            .chain(swayed.map(|family| format!("The order of the options swayed {family}.")))
            .chain(lacking.map(|option| format!("A voter missed this option: {option}")));
        let mut brief = Self {
            status: weighing.status,
            recommendation: weighing.recommendation().map(|choice| clip(&choice.id, LABEL)),
            reason: clip(&weighing.reason, SENTENCE),
            next_step: super::advice(&weighing.next_step),
            options: weighing.options.iter().map(placed).collect(),
            support: weighing.support.first().map(case),
            strongest_dissent: weighing.dissent.as_ref().map(case),
            blockers: Vec::new(),
            cut: cut(blockers.len(), "more blocker", record, session),
            notes: notes(gaps, record),
            run_id: record.id.clone(),
            calls: record.usage().calls,
        };
        let claims = blockers.iter().map(|blocker| claim(blocker));
        brief.blockers = fitting(claims, bytes.saturating_sub(size(&brief)));
        brief.cut = cut(blockers.len() - brief.blockers.len(), "more blocker", record, session);
        Some(brief)
    }
}
