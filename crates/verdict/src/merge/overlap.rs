//! How much of their wording claims share, as cosines from 0 to 1.

use std::collections::HashMap;

use super::tokens::{Gram, Wording};

#[derive(Debug, Clone, Copy, Default)]
pub struct Overlap {
    /// Of the two texts alone.
    pub plain: f32,
    /// With grams counting for less the more claims use them (TF-IDF).
    pub weighted: f32,
}

/// For each gram, the claims that use it, in order, and its share of each one's unit vector.
pub struct Index<'a> {
    wordings: &'a [Wording],
    users: HashMap<Gram, Vec<(usize, Overlap)>>,
}

impl<'a> Index<'a> {
    pub fn new(wordings: &'a [Wording]) -> Self {
        let mut uses: HashMap<Gram, f32> = HashMap::new();
        for (gram, _) in wordings.iter().flat_map(Wording::grams) {
            *uses.entry(gram).or_default() += 1.0;
        }
        let rarity = |gram| 0.5 + ((wordings.len() as f32 + 1.0) / (uses[&gram] + 1.0)).ln();
        let mut users: HashMap<Gram, Vec<_>> = HashMap::new();
        for (claim, wording) in wordings.iter().enumerate() {
            let weights = wording.grams().map(|(gram, count)| {
                let plain = 1.0 + (count as f32).ln();
                (gram, Overlap { plain, weighted: plain * rarity(gram) })
            });
            let weights: Vec<_> = weights.collect();
            let length = |part: fn(&Overlap) -> f32| {
                weights.iter().map(|(_, weight)| part(weight).powi(2)).sum::<f32>().sqrt()
            };
            let (plain, weighted) = (length(|w| w.plain), length(|w| w.weighted));
            for (gram, weight) in weights {
                let share =
                    Overlap { plain: weight.plain / plain, weighted: weight.weighted / weighted };
                users.entry(gram).or_default().push((claim, share));
            }
        }
        Self { wordings, users }
    }

    /// The overlap of `claim` with each claim before it.
    pub fn with_earlier(&self, claim: usize) -> Vec<Overlap> {
        let mut overlaps = vec![Overlap::default(); claim];
        for (gram, _) in self.wordings[claim].grams() {
            let users = &self.users[&gram];
            let at = users.partition_point(|&(user, _)| user < claim);
            let own = users[at].1;
            for &(user, share) in &users[..at] {
                overlaps[user].plain += own.plain * share.plain;
                overlaps[user].weighted += own.weighted * share.weighted;
            }
        }
        overlaps
    }
}
