//! Groups reworded duplicates, for display. Merging never changes a standing.

use std::ops::RangeInclusive;

/// Where an objection points. Either part may be unknown.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place<'a> {
    pub path: Option<&'a str>,
    pub lines: Option<RangeInclusive<u32>>,
}

/// What merging sees of one objection.
#[derive(Debug, Clone)]
pub struct Claim<'a> {
    /// Its title and what goes wrong.
    pub text: String,
    pub places: Vec<Place<'a>>,
    pub tag: Option<&'a str>,
}

/// Groups the claims, as indices in ascending order. Each of `together` starts as one group.
pub fn group(claims: &[Claim<'_>], together: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let alone = (0..claims.len()).filter(|i| !together.iter().any(|group| group.contains(i)));
    together.iter().cloned().chain(alone.map(|i| vec![i])).collect()
}

/// Whether two claims are beyond doubt about one problem. Stricter than [`group`].
pub fn same_problem(a: &Claim<'_>, b: &Claim<'_>) -> bool {
    a.text == b.text
}
