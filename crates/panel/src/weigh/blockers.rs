//! Sends each family's blockers to another, and gives each its standing.

use record::Objection;
use record::weigh::Blocker;
use verdict::objection::Raised;
use verdict::objection::inherit::Changes;
use verdict::{Index, Severity, Standing};

use super::Job;
use super::ballot_paper::BallotPaper;
use super::vote::{BallotResult, Claim};
use crate::prompt::{self, template};
use crate::verification::{Material, Outcome, Quotable, Verifier, View};
use crate::{Panel, Query};

/// To say that an option cannot be chosen is as serious as an objection gets.
const RAISED: Severity = Severity::Critical;

pub struct Checked {
    pub option: usize,
    pub standing: Standing,
    pub blocker: Blocker,
}

/// One voter's claim that an option cannot be chosen.
struct Claimed<'a> {
    voter: &'a BallotResult<'a>,
    option: usize,
    claim: &'a Claim,
}

impl Claimed<'_> {
    fn repeats(&self, other: &Self) -> bool {
        (&self.voter.member.family, self.option, &self.claim.quote, &self.claim.failure)
            == (&other.voter.member.family, other.option, &other.claim.quote, &other.claim.failure)
    }

    fn objection(&self, paper: &BallotPaper) -> Objection {
        let Claim { quote, failure, .. } = self.claim;
        let anchor = paper.find(quote);
        let is_false = anchor.is_none() && !quote.is_empty();
        let raised = Raised {
            title: format!("This option cannot be chosen: {}", paper.lines[self.option]),
            failure: failure.clone(),
            fix: String::new(),
            tag: String::new(),
            severity: RAISED,
            anchors: Vec::from_iter(anchor),
            false_quotes: Vec::from_iter(is_false.then(|| quote.clone())),
        };
        Objection::new(raised, &self.voter.member.family, "voter")
    }

    fn checked(&self, paper: &BallotPaper, objection: &Objection, outcome: Outcome) -> Checked {
        let blocker = Blocker {
            option: paper.options[self.option].id.clone(),
            by: self.voter.name(),
            family: objection.family.clone(),
            failure: objection.failure.clone(),
            quote: self.claim.quote.clone(),
            passage: objection.anchor().cloned(),
            state: objection.state,
            removes: objection.blocks(),
            ruling: objection.ruling.clone(),
            failures: if outcome.ruled.is_some() { Vec::new() } else { outcome.failures },
        };
        Checked { option: self.option, standing: objection.standing(), blocker }
    }
}

struct Question<'a> {
    job: &'a Job,
    paper: &'a BallotPaper<'a>,
}

impl Material for Question<'_> {
    fn show(&self, _: &View) -> (Query, Quotable<'_>) {
        let sources = self.paper.index.sources();
        let text = prompt::listing(sources, true);
        let text = format!("The text, as numbered lines:\n{}", text.trim_end());
        let query = self.job.query(template!("weigh-verify.md"), String::new(), text);
        let repository = self.job.repository.as_ref().map(|tree| (tree, &self.paper.index));
        (query, Quotable { repository, ..Quotable::only(Index::new(sources.to_vec())) })
    }
}

/// Makes one call for each family that raised any.
pub async fn check(
    panel: &Panel,
    job: &Job,
    paper: &BallotPaper<'_>,
    voted: &[BallotResult<'_>],
) -> Vec<Checked> {
    let mut claims: Vec<Claimed> = Vec::new();
    for voter in voted {
        for (option, claim) in voter.marked.iter().flat_map(|marked| &marked.blockers) {
            let claimed = Claimed { voter, option: *option, claim };
            if !claims.iter().any(|known| known.repeats(&claimed)) {
                claims.push(claimed);
            }
        }
    }
    claims.sort_by_key(|claimed| &claimed.voter.member.family);
    let mut objections: Vec<_> = claims.iter().map(|claimed| claimed.objection(paper)).collect();
    let (question, changes) = (Question { job, paper }, Changes::default());
    let verifier = Verifier::new(panel, job.min_families, &question, &changes);
    let outcomes = verifier.verify(&mut Vec::from_iter(&mut objections)).await;
    let results = claims.iter().zip(&objections).zip(outcomes);
    results
        .map(|((claimed, objection), outcome)| claimed.checked(paper, objection, outcome))
        .collect()
}
