//! Borda scores and the head-to-head table, in whole numbers so that a tie is always seen.

use std::collections::BTreeMap;

use crate::Family;

crate::words! {
    /// The order in which a voter is shown the options.
    Order {
        Shuffled = "shuffled",
        Reversed = "reversed",
    }
}

/// Every option once, the best first.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ranking(Vec<usize>);

impl Ranking {
    /// None unless it names each of that many options exactly once.
    pub fn new(best_first: Vec<usize>, options: usize) -> Option<Self> {
        let mut sorted = best_first.clone();
        sorted.sort_unstable();
        sorted.into_iter().eq(0..options).then_some(Self(best_first))
    }

    pub fn best_first(&self) -> &[usize] {
        &self.0
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ballot {
    pub family: Family,
    pub order: Order,
    pub ranking: Ranking,
}

/// Each family's ballots share a weight of 1. Floats are only for showing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Count {
    /// The whole number that stands for a weight of 1.
    unit: u128,
    cast: BTreeMap<Family, u128>,
    removed: Vec<bool>,
    /// The weight that ranks the row's option above the column's, removed or not.
    prefers: Vec<Vec<u128>>,
    first_choices: Vec<usize>,
    balanced: bool,
}

fn gcd(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Those with the greatest key.
fn best<K: Ord>(
    options: impl Iterator<Item = usize> + Clone,
    key: impl Fn(usize) -> K,
) -> Vec<usize> {
    let most = options.clone().map(&key).max();
    options.filter(|&option| Some(key(option)) == most).collect()
}

impl Count {
    /// `removed` has an entry for each option that the ballots rank.
    pub fn new(ballots: &[&Ballot], removed: &[bool]) -> Self {
        let mut cast = BTreeMap::new();
        for ballot in ballots {
            *cast.entry(ballot.family.clone()).or_default() += 1;
        }
        let unit = cast.values().fold(1, |unit, &n| unit / gcd(unit, n) * n);
        let weight = |ballot: &Ballot| unit / cast[&ballot.family];
        let mut prefers = vec![vec![0; removed.len()]; removed.len()];
        let mut first_choices = vec![0; removed.len()];
        for ballot in ballots {
            let ranking = ballot.ranking.best_first();
            for (place, &option) in ranking.iter().enumerate() {
                first_choices[option] += usize::from(place == 0);
                for &lower in &ranking[place + 1..] {
                    prefers[option][lower] += weight(ballot);
                }
            }
        }
        let saw = |order| -> u128 {
            ballots.iter().filter(|ballot| ballot.order == order).map(|b| weight(b)).sum()
        };
        let balanced = saw(Order::Shuffled) == saw(Order::Reversed);
        Self { unit, cast, removed: removed.into(), prefers, first_choices, balanced }
    }

    pub fn families(&self) -> usize {
        self.cast.len()
    }

    /// Of each ballot of a family that voted.
    pub fn weight(&self, family: &Family) -> f64 {
        self.cast.get(family).map_or(0.0, |&ballots| 1.0 / ballots as f64)
    }

    /// Both orders carry the same weight, so that a liking for one place cancels out.
    pub(super) fn is_balanced(&self) -> bool {
        self.balanced
    }

    pub fn is_removed(&self, option: usize) -> bool {
        self.removed[option]
    }

    fn remaining(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.removed.len()).filter(|&option| !self.removed[option])
    }

    /// A point for each option ranked below. A removed one is last on every ballot, so that it
    /// cannot tip the count between the others.
    fn points(&self, option: usize) -> Option<u128> {
        let all = self.unit * self.families() as u128;
        let over = |rival| if self.is_removed(rival) { all } else { self.prefers[option][rival] };
        (!self.is_removed(option)).then(|| (0..self.removed.len()).map(over).sum())
    }

    /// Its Borda score, from 0 to families × (options − 1).
    pub fn score(&self, option: usize) -> f64 {
        self.points(option).unwrap_or(0) as f64 / self.unit as f64
    }

    /// From 1, and shared in a tie. Without ballots there is none.
    pub fn rank(&self, option: usize) -> Option<usize> {
        let ahead = self.remaining().filter(|&rival| self.points(rival) > self.points(option));
        (self.families() > 0).then(|| ahead.count() + 1)
    }

    /// The remaining options with the highest score.
    pub fn leaders(&self) -> Vec<usize> {
        best(self.remaining().filter(|_| self.families() > 0), |option| self.points(option))
    }

    /// How many ballots put it first, with no weights and nothing removed.
    pub fn first_choices(&self, option: usize) -> usize {
        self.first_choices[option]
    }

    /// The options with the most first choices.
    pub fn raw_leaders(&self) -> Vec<usize> {
        let chosen = (0..self.removed.len()).filter(|&option| self.first_choices(option) > 0);
        best(chosen, |option| self.first_choices(option))
    }

    /// The weight that ranks `option` above `rival`.
    pub fn support(&self, option: usize, rival: usize) -> f64 {
        self.prefers[option][rival] as f64 / self.unit as f64
    }

    /// The remaining rivals that draw with it or beat it, head to head.
    pub fn unbeaten_by(&self, option: usize) -> Vec<usize> {
        let holds = |&rival: &usize| self.prefers[rival][option] >= self.prefers[option][rival];
        self.remaining().filter(|&rival| rival != option).filter(holds).collect()
    }
}
