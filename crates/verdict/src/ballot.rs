//! Counts ballots, and says whether they settle a question. Options are known by their index.

mod count;

pub use count::{Ballot, Count, Order, Ranking};

use crate::{Standing, State, Verdict};

crate::words! {
    /// Whether a vote settled its question.
    Status {
        Decided = "decided",
        Discuss = "discuss",
        Inconclusive = "inconclusive",
    }
}

impl Status {
    /// What it counts as under a gate.
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Decided => Verdict::Approve,
            Self::Discuss => Verdict::Discuss,
            Self::Inconclusive => Verdict::Inconclusive,
        }
    }
}

/// Everything that the result depends on.
#[derive(Debug, Clone)]
pub struct Facts<'a> {
    pub options: usize,
    /// One for each that was owed: `None` if it never arrived.
    pub ballots: &'a [Option<Ballot>],
    /// The option that each is against, and what its ruling made of it.
    pub blockers: &'a [(usize, Standing)],
    pub min_families: usize,
    pub ready_families: usize,
    pub past_deadline: bool,
}

/// Why the status is what it is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reason {
    NoBallots,
    PastDeadline,
    BallotsMissing(usize),
    /// Seats moved, and left fewer families than are needed.
    FamiliesFailed,
    /// Seats moved, and left more weight on one order than on the other.
    Lopsided,
    AllRemoved,
    Tie(Vec<usize>),
    BlockerUnanswered(usize),
    /// The leader fails to beat these rivals head to head.
    Unbeaten(usize, Vec<usize>),
    /// A blocker on the leader is open, or was confirmed as less than serious.
    BlockerOpen(usize),
    TooFewReady(usize),
    Won(usize),
}

impl Reason {
    pub fn status(&self) -> Status {
        use Reason::*;
        match self {
            NoBallots | PastDeadline | BallotsMissing(_) | FamiliesFailed | Lopsided
            | BlockerUnanswered(_) => Status::Inconclusive,
            AllRemoved | Tie(_) | Unbeaten(..) | BlockerOpen(_) | TooFewReady(_) => Status::Discuss,
            Won(_) => Status::Decided,
        }
    }
}

/// The count, without the options that a confirmed blocker removes, and what follows from it.
pub fn decide(facts: &Facts) -> (Count, Reason) {
    let against = |option: usize| {
        facts.blockers.iter().filter(move |blocker| blocker.0 == option).map(|blocker| blocker.1)
    };
    let removed: Vec<_> =
        (0..facts.options).map(|option| against(option).any(Standing::blocks)).collect();
    let ballots: Vec<_> = facts.ballots.iter().flatten().collect();
    let count = Count::new(&ballots, &removed);
    let missing = facts.ballots.len() - ballots.len();
    let has = |option, test: fn(State) -> bool| against(option).any(|s| test(s.weight().0));
    let reason = match count.leaders()[..] {
        _ if ballots.is_empty() => Reason::NoBallots,
        _ if facts.past_deadline => Reason::PastDeadline,
        _ if missing > 0 => Reason::BallotsMissing(missing),
        _ if count.families() < facts.min_families.min(facts.ready_families) => {
            Reason::FamiliesFailed
        }
        _ if !count.is_balanced() => Reason::Lopsided,
        [] => Reason::AllRemoved,
        [leader] => match count.unbeaten_by(leader) {
            _ if has(leader, |state| state == State::Unanswered) => {
                Reason::BlockerUnanswered(leader)
            }
            rivals if !rivals.is_empty() => Reason::Unbeaten(leader, rivals),
            _ if has(leader, |state| state != State::Refuted) => Reason::BlockerOpen(leader),
            _ if count.families() < facts.min_families => Reason::TooFewReady(leader),
            _ => Reason::Won(leader),
        },
        ref tied => Reason::Tie(tied.to_vec()),
    };
    (count, reason)
}
