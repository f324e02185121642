//! Groups reworded duplicates, for display. Merging never changes a standing.
//!
//! docs/internals/merging.md gives the method and what it scores.

mod linkage;
mod overlap;
mod sameness;
mod tokens;

use std::ops::RangeInclusive;

use linkage::Links;
use overlap::{Index, Overlap};
use tokens::Wording;

/// The weighted overlap at which two claims are about one problem, if their places say nothing.
const BAR: f32 = 0.19;
/// Claims on one line share that line's words whatever they object to, so they need more.
const BAR_ON_ONE_LINE: f32 = 0.26;
/// Claims about one problem tend to quote one line.
const BAR_ON_DIFFERENT_LINES: f32 = 0.32;
/// The plain overlap that is enough on one line with one tag, however few the claims are.
const PLAIN_BAR_WITH_ONE_TAG: f32 = 0.30;

/// Every pair within a batch is compared. Batches keep the cost linear past any real review.
const BATCH: usize = 4096;

/// Where an objection points. Either part may be unknown.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place<'a> {
    pub path: Option<&'a str>,
    pub lines: Option<RangeInclusive<u32>>,
}

/// What merging sees of one objection.
#[derive(Debug, Clone)]
pub struct Claim<'a> {
    /// Its title and what goes wrong. The first sentence or line is taken as the title.
    pub text: String,
    pub places: Vec<Place<'a>>,
    pub tag: Option<&'a str>,
    /// The reply that listed it, where that is known.
    pub reply: Option<ReplyId>,
}

/// Tells the replies of one review apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ReplyId {
    pub round: u32,
    pub seat: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Nearness {
    OneLineAndTag,
    OneLine,
    DifferentLines,
    Unknown,
}

impl Claim<'_> {
    /// A reviewer who lists two claims takes them for two problems, and knows better than their
    /// wording shows.
    pub fn is_listed_apart_from(&self, other: &Self) -> bool {
        self.reply.is_some() && self.reply == other.reply && !same_problem(self, other)
    }

    fn lines(&self) -> impl Iterator<Item = (Option<&str>, &RangeInclusive<u32>)> {
        self.places.iter().filter_map(|place| Some((place.path, place.lines.as_ref()?)))
    }

    fn nearness(&self, other: &Self) -> Nearness {
        let mut nearness = Nearness::Unknown;
        for (path, lines) in self.lines() {
            for (other_path, other_lines) in other.lines() {
                let one_file = path.zip(other_path).is_none_or(|(a, b)| a == b);
                if one_file
                    && lines.start() <= other_lines.end()
                    && other_lines.start() <= lines.end()
                {
                    let one_tag = self.tag.is_some() && self.tag == other.tag;
                    return if one_tag { Nearness::OneLineAndTag } else { Nearness::OneLine };
                }
                nearness = Nearness::DifferentLines;
            }
        }
        nearness
    }
}

/// Groups the claims, as indices in ascending order. Each of `together` starts as one group.
/// Otherwise no group has two claims that one reply lists apart.
pub fn group(claims: &[Claim<'_>], together: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut seeds = seeds(claims.len(), together);
    // By place and text, so that ties and batches do not depend on the order of the claims.
    seeds.sort_by_cached_key(|seed| {
        let claim = &claims[seed[0]];
        (claim.lines().map(|(path, lines)| (path, *lines.start())).min(), &claim.text, claim.tag)
    });
    let mut groups: Vec<_> = seeds.chunks(BATCH).flat_map(|batch| join(claims, batch)).collect();
    groups.iter_mut().for_each(|group| group.sort_unstable());
    groups.sort_unstable();
    groups
}

/// Whether two claims are beyond doubt about one problem. Stricter than [`group`].
///
/// Line numbers must refer to one version of the text: claims on different lines never agree.
pub fn same_problem(a: &Claim<'_>, b: &Claim<'_>) -> bool {
    same_problem_with("", a, b)
}

/// As [`same_problem`], where the text of the lines that both object to is known. Sharing its
/// words shows nothing.
pub fn same_problem_with(lines: &str, a: &Claim<'_>, b: &Claim<'_>) -> bool {
    a.nearness(b) != Nearness::DifferentLines
        && (a.text == b.text || sameness::is_same(&a.text, &b.text, lines))
}

/// Whether a claim's title has a word that `source` has and `known` lacks.
pub(crate) fn has_title_word_only_from(claim: &Claim<'_>, source: &str, known: &str) -> bool {
    let (title, _) = tokens::title_and_failure(&claim.text);
    let [title, source, known] = [&*title, source, known].map(tokens::Words::new);
    title.iter().any(|word| source.has(word) && !known.has(word))
}

/// The groups to start from, with each claim in exactly one. Lists that share a claim are joined.
fn seeds(count: usize, together: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut seeds: Vec<Vec<usize>> = (0..count).map(|claim| vec![claim]).collect();
    let mut seed_of: Vec<usize> = (0..count).collect();
    for list in together {
        let mut members = list.iter().copied().filter(|&claim| claim < count);
        let Some(into) = members.next().map(|first| seed_of[first]) else { continue };
        for member in members {
            if seed_of[member] != into {
                let moved = std::mem::take(&mut seeds[seed_of[member]]);
                moved.iter().for_each(|&claim| seed_of[claim] = into);
                seeds[into].extend(moved);
            }
        }
    }
    seeds.retain(|seed| !seed.is_empty());
    seeds
}

fn join(claims: &[Claim<'_>], seeds: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let members: Vec<(usize, &Claim<'_>)> = (seeds.iter().enumerate())
        .flat_map(|(seed, members)| members.iter().map(move |&claim| (seed, &claims[claim])))
        .collect();
    let wordings: Vec<_> = members.iter().map(|(_, claim)| Wording::new(&claim.text)).collect();
    let index = Index::new(&wordings);
    let mut links = Links::new(seeds.to_vec());
    for (a, &(seed, claim)) in members.iter().enumerate() {
        for (b, overlap) in index.with_earlier(a).into_iter().enumerate() {
            let (other_seed, other) = members[b];
            if seed == other_seed {
                continue;
            }
            if claim.is_listed_apart_from(other) {
                links.add(seed, other_seed, f32::NEG_INFINITY);
            } else if overlap.plain > 0.0 {
                let nearness = claim.nearness(other);
                links.add(
                    seed,
                    other_seed,
                    strength(overlap, nearness, &wordings[a], &wordings[b]),
                );
            }
        }
    }
    links.into_groups()
}

/// How alike two claims are, where 1 is just enough to merge them.
fn strength(overlap: Overlap, nearness: Nearness, a: &Wording, b: &Wording) -> f32 {
    match nearness {
        Nearness::Unknown => overlap.weighted / BAR,
        Nearness::DifferentLines => overlap.weighted / BAR_ON_DIFFERENT_LINES,
        _ if a.has_another_subject_than(b) => 0.0,
        Nearness::OneLineAndTag if a.echoes(b) => {
            (overlap.weighted / BAR_ON_ONE_LINE).max(overlap.plain / PLAIN_BAR_WITH_ONE_TAG)
        }
        Nearness::OneLineAndTag | Nearness::OneLine => overlap.weighted / BAR_ON_ONE_LINE,
    }
}
