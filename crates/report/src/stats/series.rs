//! Follows an artifact through its reviews, so that no finding or approval counts twice.

use std::collections::{HashMap, HashSet};

use record::summary::{FindingSummary, ReviewSummary, RunSummary};
use record::{Checkout, Status};
use verdict::Verdict;

use super::Findings;

/// What makes two reviews of different texts versions of one artifact.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Linking {
    /// Only that one names the other as its baseline.
    ByBaseline,
    /// Also the same repository, branch and name, since CI keeps no history to give a baseline.
    ByName,
}

/// What a run added to what was known.
#[derive(Default)]
pub(super) struct News<'a> {
    pub findings: Vec<(&'a FindingSummary, Findings)>,
    pub approvals: u64,
    /// The versions that those approvals took.
    pub rounds: u64,
}

/// The reviews of one artifact so far.
#[derive(Default)]
struct Series<'a> {
    /// By key, with a 1 for each thing that has happened.
    findings: HashMap<&'a str, Findings>,
    /// The hashes of the texts that were reviewed since the last approval.
    versions: HashSet<&'a str>,
    approved: Option<&'a str>,
}

impl<'a> Series<'a> {
    fn add(&mut self, review: &'a ReviewSummary, news: &mut News<'a>) {
        for finding in &review.findings {
            let is = |status| u64::from(finding.status == status);
            let now = Findings {
                raised: 1,
                confirmed: finding.is_verified.into(),
                refuted: is(Status::Refuted),
                fixed: is(Status::Fixed),
                dismissed: is(Status::Dismissed),
            };
            let known = self.findings.entry(&finding.key).or_default();
            news.findings.push((finding, now.combine(*known, u64::saturating_sub)));
            *known = now.combine(*known, u64::max);
        }
        let text = &*review.artifact_hash;
        if self.approved == Some(text) && self.versions.is_empty() {
            return;
        }
        self.versions.insert(text);
        if matches!(review.verdict, Verdict::Approve | Verdict::ApproveWithUnverifiedTimeouts) {
            news.approvals += 1;
            news.rounds += std::mem::take(&mut self.versions).len() as u64;
            self.approved = Some(text);
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Link<'a> {
    Run(&'a str),
    Text { checkout: &'a Option<Checkout>, hash: &'a str },
    Name { checkout: &'a Option<Checkout>, name: &'a str },
}

pub(super) struct AllSeries<'a> {
    linking: Linking,
    series: Vec<Series<'a>>,
    /// Places in `series`.
    links: HashMap<Link<'a>, usize>,
}

impl<'a> AllSeries<'a> {
    pub fn new(linking: Linking) -> Self {
        Self { linking, series: Vec::new(), links: HashMap::new() }
    }

    pub fn follow(&mut self, run: &'a RunSummary) -> News<'a> {
        let (checkout, mut news) = (&run.checkout, News::default());
        for review in &run.reviews {
            let earlier = review.baseline.iter().chain(&run.replay_of).chain([&run.id]);
            let mut links: Vec<_> = earlier.map(|id| Link::Run(id)).collect();
            links.push(Link::Text { checkout, hash: &review.artifact_hash });
            if self.linking == Linking::ByName {
                links.push(Link::Name { checkout, name: &review.name });
            }
            let known = links.iter().find_map(|link| self.links.get(link).copied());
            let at = known.unwrap_or_else(|| {
                self.series.push(Series::default());
                self.series.len() - 1
            });
            self.links.extend(links.into_iter().map(|link| (link, at)));
            self.series[at].add(review, &mut news);
        }
        news
    }
}
