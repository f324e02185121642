//! Sends each family's blockers to another, and gives each its standing.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use record::weigh::Blocker;
use verdict::{Answer, Family, Quote, Severity, Standing, State};

use super::Job;
use super::paper::Paper;
use super::vote::{Cast, Claim};
use crate::Panel;
use crate::hearing::{Charge, Hearing};
use crate::prompt::{self, template};

/// To say that an option cannot be chosen is as serious as an objection gets.
const RAISED: Severity = Severity::Critical;

pub struct Checked {
    pub option: usize,
    pub standing: Standing,
    pub blocker: Blocker,
}

impl Checked {
    fn new(paper: &Paper, cast: &Cast, option: usize, claim: &Claim) -> Self {
        let blocker = Blocker {
            option: paper.options[option].id.clone(),
            by: cast.name(),
            family: cast.member.family.clone(),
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

    fn charge(&self, paper: &Paper) -> Charge {
        let Blocker { passage, quote, failure, .. } = &self.blocker;
        let quote = match passage {
            Some(passage) => Some(format!("{}: {}", passage.place(false), passage.text())),
            None if quote.is_empty() => None,
            None => Some(format!("(not found in the text) {quote}")),
        };
        Charge {
            earlier: false,
            title: format!("This option cannot be chosen: {}", paper.lines[self.option]),
            failure: failure.clone(),
            quotes: quote.into_iter().collect(),
        }
    }
}

async fn hear(panel: &Panel, job: &Job, paper: &Paper<'_>, author: &Family, items: &mut [Checked]) {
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
        let charges: Vec<_> = open.iter().map(|item| item.charge(paper)).collect();
        let check = |_: usize, _: Answer, quote: &Quote| paper.index.find(quote);
        let results =
            Hearing { query, charges: &charges, paths: true }.hold(panel, member, check).await;
        for (item, result) in open.into_iter().zip(results) {
            match result {
                Ok(heard) => {
                    item.stand(Standing::ruled(author, RAISED, &heard.ruling, job.min_families));
                    (item.blocker.ruling, item.blocker.failures) = (Some(heard.record()), vec![]);
                }
                Err(failure) => item.blocker.failures.push(failure),
            }
        }
    }
}

/// Makes one call for each family that raised any.
pub async fn check(panel: &Panel, job: &Job, paper: &Paper<'_>, cast: &[Cast<'_>]) -> Vec<Checked> {
    let mut by_author: BTreeMap<Family, Vec<Checked>> = BTreeMap::new();
    for cast in cast {
        for (option, claim) in cast.marked.iter().flat_map(|marked| &marked.blockers) {
            let own = by_author.entry(cast.member.family.clone()).or_default();
            let item = Checked::new(paper, cast, *option, claim);
            let charge = |item: &Checked| {
                (item.option, item.blocker.quote.clone(), item.blocker.failure.clone())
            };
            if own.iter().all(|known| charge(known) != charge(&item)) {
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
