//! A vote for scripts. Keys are only ever added.

use record::Record;
use record::weigh::{Assessment, Blocker, Case, Duel, Weighing};
use schemars::JsonSchema;
use serde::Serialize;
use verdict::ballot::Status;
use verdict::{Answer, Profile, State};

use crate::json::{Common, Missing, PanelIntegrity};

/// The report of `challenge-plans weigh`.
#[derive(Serialize, JsonSchema)]
pub struct Report<'a> {
    /// Always `deliberation`.
    mode: &'static str,
    status: Status,
    question: &'a str,
    /// The winner's id if `status` is `decided`, and otherwise the status.
    recommendation: &'a str,
    reason: &'a str,
    next_step: &'a str,
    profile: Profile,
    /// The one remaining option with the highest score, whether or not it is recommended.
    weighted_winner: Option<&'a str>,
    /// The one option with the most first choices.
    raw_winner: Option<&'a str>,
    raw_weighted_conflict: bool,
    /// The blockers on the weighted winner that were not refuted.
    winner_unverified_blocker: Vec<Note<'a>>,
    /// The best first.
    options: Vec<Entry<'a>>,
    votes: Vec<Vote<'a>>,
    /// The case for the first of `options`, from each family that prefers it.
    reasons: &'a [Case],
    /// Null if no ballot prefers another remaining option.
    strongest_dissent: Option<&'a Case>,
    /// Options that voters thought were missing.
    missing_options: Vec<Suggested<'a>>,
    /// The families whose first choice changed when the options were reversed.
    order_sensitive_families: Vec<&'a str>,
    /// The families that were asked for options of their own.
    proposers: Vec<Proposer<'a>>,
    source_diversity: Diversity<'a>,
    panel_integrity: PanelIntegrity,
    voters: Vec<Voter<'a>>,
    #[serde(flatten)]
    common: Common<'a>,
}

#[derive(Serialize, JsonSchema)]
struct Entry<'a> {
    id: &'a str,
    text: &'a str,
    /// The family that proposed it. Null for your own.
    proposed_by: Option<&'a str>,
    /// From 1, and shared in a tie. Null if no ballot arrived.
    rank: Option<usize>,
    raw_first_choice: usize,
    weighted_score: f64,
    /// A confirmed blocker removed it.
    blocked: bool,
    blocker_notes: Vec<Note<'a>>,
    head_to_head: &'a [Duel],
}

#[derive(Serialize, JsonSchema)]
struct Note<'a> {
    by: &'a str,
    blocker: &'a str,
    /// The voter's quote.
    anchor: &'a str,
    /// Whether code found that quote.
    anchored: bool,
    standing: State,
    ruling: Option<Ruling<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Ruling<'a> {
    by: &'a str,
    ruling: Answer,
    reason: &'a str,
    quotes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Vote<'a> {
    voter_id: String,
    model_family: &'a str,
    weight: f64,
    first_choice: Option<&'a str>,
    ranking: Vec<&'a str>,
    /// The options that it saw as A, B and so on.
    shown: &'a [String],
    reason: &'a str,
    assessments: &'a [Assessment],
}

#[derive(Serialize, JsonSchema)]
struct Suggested<'a> {
    by: String,
    text: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct Proposer<'a> {
    model_family: &'a str,
    answered: bool,
    /// Its proposals that repeated an option, or found the ballot full.
    left_out: &'a [String],
    failures: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Diversity<'a> {
    /// How many returned a valid ballot.
    families: usize,
    voters: usize,
    user_declared_families: Vec<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct Voter<'a> {
    voter_id: String,
    backend: &'a str,
    model_family: &'a str,
    answered: bool,
    /// If it answered despite these, its seat was moved.
    failures: Vec<String>,
}

fn texts(failures: &[record::Failure]) -> Vec<String> {
    failures.iter().map(ToString::to_string).collect()
}

fn notes<'a>(weighing: &'a Weighing, id: &str) -> Vec<Note<'a>> {
    let note = |blocker: &'a Blocker| Note {
        by: &blocker.by,
        blocker: &blocker.failure,
        anchor: &blocker.quote,
        anchored: blocker.passage.is_some(),
        standing: blocker.state,
        ruling: blocker.ruling.as_ref().map(|ruling| Ruling {
            by: ruling.by.as_str(),
            ruling: ruling.answer,
            reason: &ruling.reason,
            quotes: ruling.passages.iter().map(record::Passage::text).collect(),
        }),
    };
    weighing.blockers.iter().filter(|blocker| blocker.option == id).map(note).collect()
}

impl<'a> Report<'a> {
    pub fn new(weighing: &'a Weighing, record: &'a Record) -> Self {
        let options = weighing.options.iter().map(|tally| Entry {
            id: &tally.choice.id,
            text: &tally.choice.text,
            proposed_by: tally.choice.proposed_by.as_ref().map(|family| family.as_str()),
            rank: tally.rank,
            raw_first_choice: tally.first_choices,
            weighted_score: tally.score,
            blocked: tally.removed,
            blocker_notes: notes(weighing, &tally.choice.id),
            head_to_head: &tally.head_to_head,
        });
        let votes = weighing.votes().map(|(voter, vote)| Vote {
            voter_id: voter.name(),
            model_family: voter.family.as_str(),
            weight: vote.weight,
            first_choice: vote.ranking.first().map(|assessment| &*assessment.option),
            ranking: vote.ranking.iter().map(|assessment| &*assessment.option).collect(),
            shown: &voter.shown,
            reason: &vote.reason,
            assessments: &vote.ranking,
        });
        let voters = weighing.voters.iter().map(|voter| Voter {
            voter_id: voter.name(),
            backend: &voter.backend,
            model_family: voter.family.as_str(),
            answered: voter.vote.is_some(),
            failures: texts(&voter.failures),
        });
        let proposers = weighing.proposers.iter().map(|proposer| Proposer {
            model_family: proposer.family.as_str(),
            answered: proposer.answered,
            left_out: &proposer.left_out,
            failures: texts(&proposer.failures),
        });
        let silent = weighing.voters.iter().filter(|voter| voter.vote.is_none());
        let missing = silent.map(|voter| Missing::new(voter.name(), &voter.failures)).collect();
        let declared = record.backends.iter().filter(|backend| {
            backend.declared && weighing.votes().any(|(voter, _)| voter.backend == backend.name)
        });
        let (leader, raw) = (weighing.leader.as_deref(), weighing.raw_leader.as_deref());
        let on_leader = leader.into_iter().flat_map(|id| notes(weighing, id));
        let suggested = super::missing_options(weighing).into_iter();
        Self {
            mode: "deliberation",
            status: weighing.status,
            question: &weighing.brief.question,
            recommendation: weighing.recommendation().map_or(weighing.status.as_str(), |c| &c.id),
            reason: &weighing.reason,
            next_step: &weighing.next_step,
            profile: weighing.profile,
            weighted_winner: leader,
            raw_winner: raw,
            raw_weighted_conflict: leader.zip(raw).is_some_and(|(leader, raw)| leader != raw),
            winner_unverified_blocker: on_leader.filter(|n| n.standing != State::Refuted).collect(),
            options: options.collect(),
            votes: votes.collect(),
            reasons: &weighing.support,
            strongest_dissent: weighing.dissent.as_ref(),
            missing_options: suggested.map(|(by, text)| Suggested { by, text }).collect(),
            order_sensitive_families: weighing
                .swayed_by_order()
                .iter()
                .map(|f| f.as_str())
                .collect(),
            proposers: proposers.collect(),
            source_diversity: Diversity {
                families: weighing.families().len(),
                voters: weighing.votes().count(),
                user_declared_families: declared.map(|backend| backend.family.as_str()).collect(),
            },
            panel_integrity: PanelIntegrity::new(weighing.voters.len(), missing),
            voters: voters.collect(),
            common: Common::of(record),
        }
    }
}
