//! The outcome of `weigh`. Options are named by their ids.

use serde::{Deserialize, Serialize};
use verdict::ballot::{Order, Status};
use verdict::{Family, Profile, State};

use crate::{Failure, Outcome, Passage, Record, Ruling};

/// What every voter is told, the options aside.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Brief {
    pub question: String,
    pub context: Vec<String>,
    pub criteria: Vec<String>,
    pub constraints: Vec<String>,
}

/// One option.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    pub id: String,
    pub text: String,
    /// The id may say what the text does not, as in `kafka: we know it well`.
    pub id_is_name: bool,
    /// None for the user's own.
    pub proposed_by: Option<Family>,
}

impl Choice {
    pub fn new(id: impl Into<String>, text: impl Into<String>) -> Self {
        Self { id: id.into(), text: text.into(), id_is_name: false, proposed_by: None }
    }

    /// An option whose text is its id too.
    pub fn plain(text: &str) -> Self {
        Self::new(text.trim(), text.trim())
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Weighing {
    pub brief: Brief,
    pub profile: Profile,
    pub status: Status,
    /// One sentence.
    pub reason: String,
    pub next_step: String,
    pub min_families: usize,
    /// The best first. Without ballots, as they were given.
    pub options: Vec<Tally>,
    /// The one remaining option with the highest score. It is recommended only if `decided`.
    pub leader: Option<String>,
    /// The one option with the most first choices.
    pub raw_leader: Option<String>,
    /// The score of an option that every ballot puts first.
    pub top_score: f64,
    pub voters: Vec<Voter>,
    pub blockers: Vec<Blocker>,
    /// For the first of `options`, from each family that prefers it.
    pub support: Vec<Case>,
    /// From the ballot that ranks the first of `options` lowest.
    pub dissent: Option<Case>,
    /// Empty unless options were collected.
    pub proposers: Vec<Proposer>,
    /// Every reply that was owed arrived.
    pub complete: bool,
}

/// How one option did.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub choice: Choice,
    /// From 1, and shared in a tie. Without ballots there is none.
    pub rank: Option<usize>,
    pub score: f64,
    pub first_choices: usize,
    /// A confirmed blocker took it out of the count.
    pub removed: bool,
    /// Its row of the head-to-head table, in the order of the options.
    pub head_to_head: Vec<Duel>,
}

/// The weight that ranks an option above a rival, and below it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Duel {
    pub rival: String,
    pub won: f64,
    pub lost: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Voter {
    /// Of the backend that answered or, if none did, of the one that was asked first.
    pub family: Family,
    pub backend: String,
    pub order: Order,
    /// The options that it saw as A, B and so on.
    pub shown: Vec<String>,
    pub vote: Option<Vote>,
    /// What went wrong on the way. If it voted all the same, it was moved.
    pub failures: Vec<Failure>,
}

impl Voter {
    /// Such as `gpt:reversed`.
    pub fn name(&self) -> String {
        format!("{}:{}", self.family, self.order)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Vote {
    pub weight: f64,
    /// Every option, the best first.
    pub ranking: Vec<Assessment>,
    pub reason: String,
    pub missing_option: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Assessment {
    pub option: String,
    pub strength: String,
    pub weakness: String,
}

/// A voter's claim that an option cannot be chosen.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blocker {
    pub option: String,
    /// The voter's name.
    pub by: String,
    pub family: Family,
    pub failure: String,
    /// As the voter wrote it.
    pub quote: String,
    /// Where code found that quote, if it did.
    pub passage: Option<Passage>,
    pub state: State,
    /// It was confirmed as serious, which removes the option.
    pub removes: bool,
    pub ruling: Option<Ruling>,
    /// Why it has no ruling.
    pub failures: Vec<Failure>,
}

/// A voter's argument for an option.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Case {
    pub by: String,
    pub prefers: String,
    pub reason: String,
}

/// A family that was asked for options of its own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposer {
    pub family: Family,
    pub answered: bool,
    /// Its proposals that repeated an option, or found the ballot full.
    pub left_out: Vec<String>,
    pub failures: Vec<Failure>,
}

impl Weighing {
    /// The winner, if the vote settled the question.
    pub fn recommendation(&self) -> Option<&Choice> {
        self.options.first().filter(|_| self.status == Status::Decided).map(|tally| &tally.choice)
    }

    pub fn votes(&self) -> impl Iterator<Item = (&Voter, &Vote)> + Clone {
        self.voters.iter().filter_map(|voter| Some((voter, voter.vote.as_ref()?)))
    }

    /// Those that voted, in seating order.
    pub fn families(&self) -> Vec<&Family> {
        let mut families = Vec::new();
        for (voter, _) in self.votes() {
            if !families.contains(&&voter.family) {
                families.push(&voter.family);
            }
        }
        families
    }

    /// The families whose first choice changed when the options were reversed.
    pub fn swayed_by_order(&self) -> Vec<&Family> {
        let mut families = self.families();
        families.retain(|&family| {
            let own = self.votes().filter(|(voter, _)| voter.family == *family);
            let mut firsts = own.filter_map(|(_, vote)| Some(&vote.ranking.first()?.option));
            firsts.next().is_some_and(|first| firsts.any(|other| other != first))
        });
        families
    }

    pub fn nobody_answered(&self) -> bool {
        self.votes().next().is_none()
    }
}

impl Record {
    pub fn weighing(&self) -> Option<&Weighing> {
        match &self.outcome {
            Outcome::Weigh(weighing) => Some(weighing),
            _ => None,
        }
    }
}
