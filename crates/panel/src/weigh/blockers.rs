//! Sends each family's blockers to another, and gives each its standing.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use record::weigh::Blocker;
use verdict::{Answer, Family, Quote, Severity, Standing, State};

use super::Job;
use super::ballot_paper::BallotPaper;
use super::vote::{BallotResult, Claim};
use crate::Panel;
use crate::prompt::{self, template};
use crate::verification::{BlindObjection, Verification};

/// To say that an option cannot be chosen is as serious as an objection gets.
const RAISED: Severity = Severity::Critical;

pub struct Checked {
    pub option: usize,
    pub standing: Standing,
    pub blocker: Blocker,
}

impl Checked {
    fn new(paper: &BallotPaper, voted: &BallotResult, option: usize, claim: &Claim) -> Self {
        let blocker = Blocker {
            option: paper.options[option].id.clone(),
            by: voted.name(),
            family: voted.member.family.clone(),
            failure: claim.failure.clone(),
            quote: claim.quote.clone(),
            passage: paper.find(&claim.quote).as_ref().map(Into::into),
            state: State::Open,
            removes: false,
            ruling: None,
            failures: Vec::new(),
        };
        Self { option, standing: Standing::open(RAISED), blocker }
    }

    fn stand(&mut self, standing: Standing) {
        self.standing = standing;
        self.blocker.state = standing.established().map_or(State::Open, |(state, _)| state);
        self.blocker.removes = standing.blocks();
    }

    fn blind(&self, paper: &BallotPaper) -> BlindObjection {
        let Blocker { passage, quote, failure, .. } = &self.blocker;
        let quote = match passage {
            Some(passage) => Some(format!("{}: {}", passage.place(false), passage.text())),
            None if quote.is_empty() => None,
            None => Some(format!("(not found in the text) {quote}")),
        };
        BlindObjection {
            earlier: false,
            title: format!("This option cannot be chosen: {}", paper.lines[self.option]),
            failure: failure.clone(),
            quotes: quote.into_iter().collect(),
        }
    }
}

async fn hear(
    panel: &Panel,
    job: &Job,
    paper: &BallotPaper<'_>,
    author: &Family,
    items: &mut [Checked],
) {
    let verifiers = panel.roster.verifiers(author, job.min_families);
    if job.min_families <= 1 || verifiers.iter().any(|member| member.family != *author) {
        items.iter_mut().for_each(|item| item.stand(Standing::unanswered(RAISED)));
    }
    for member in verifiers {
        let open: Vec<_> = items.iter_mut().filter(|item| item.blocker.ruling.is_none()).collect();
        let label = match member.family == *author {
            true => format!("{author} takes a second look"),
            false => format!("{} checks {author}", member.family),
        };
        let text = prompt::listing(paper.index.sources(), true);
        let text = format!("The text, as numbered lines:\n{}", text.trim_end());
        let query = job.query(template!("weigh-verify.md"), label, text);
        let blind_objections: Vec<_> = open.iter().map(|item| item.blind(paper)).collect();
        let check = |_: usize, _: Answer, quote: &Quote| paper.index.find(quote);
        let results = Verification { query, blind_objections: &blind_objections, paths: true }
            .run(panel, member, check)
            .await;
        for (item, result) in open.into_iter().zip(results) {
            match result {
                Ok(ruled) => {
                    item.stand(Standing::ruled(author, RAISED, &ruled.ruling, job.min_families));
                    (item.blocker.ruling, item.blocker.failures) = (Some(ruled.record()), vec![]);
                }
                Err(failure) => item.blocker.failures.push(failure),
            }
        }
    }
}

/// Makes one call for each family that raised any.
pub async fn check(
    panel: &Panel,
    job: &Job,
    paper: &BallotPaper<'_>,
    voted: &[BallotResult<'_>],
) -> Vec<Checked> {
    let mut by_author: BTreeMap<Family, Vec<Checked>> = BTreeMap::new();
    for voted in voted {
        for (option, claim) in voted.marked.iter().flat_map(|marked| &marked.blockers) {
            let own = by_author.entry(voted.member.family.clone()).or_default();
            let item = Checked::new(paper, voted, *option, claim);
            let blind = |item: &Checked| {
                (item.option, item.blocker.quote.clone(), item.blocker.failure.clone())
            };
            if own.iter().all(|known| blind(known) != blind(&item)) {
                own.push(item);
            }
        }
    }
    let mut hearings = Vec::new();
    for (author, items) in &mut by_author {
        hearings.push(hear(panel, job, paper, author, items));
    }
    join_all(hearings).await;
    by_author.into_values().flatten().collect()
}
