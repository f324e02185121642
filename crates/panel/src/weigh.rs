//! Weighs options: collects more if asked to, takes blind votes, and has blockers checked.

mod ballot_paper;
mod blockers;
mod collect;
mod conclude;
mod seating;
mod vote;

use futures_util::future::join_all;
use minijinja::context;
use record::weigh::{Brief, Choice, Weighing};
use verdict::Profile;

use crate::{Panel, Planned, Query, Repository, prompt};
use ballot_paper::BallotPaper;

/// Each is shown under a letter.
pub const MOST_OPTIONS: usize = 26;

#[derive(Debug, Clone, serde::Serialize)]
pub struct Job {
    pub brief: Brief,
    /// From 2 to [`MOST_OPTIONS`], with no id or text twice.
    pub options: Vec<Choice>,
    /// Each family first proposes options of its own.
    pub collect: bool,
    pub profile: Profile,
    pub min_families: usize,
    pub language: Option<String>,
    pub repository: Option<Repository>,
}

impl Job {
    fn query(&self, template: &str, label: String, text: String) -> Query {
        let language = prompt::language(self.language.as_deref());
        let system =
            prompt::render(template, context! { language, most => collect::MOST_PROPOSALS });
        Query {
            label,
            system,
            text: text.into(),
            repository: self.repository.clone(),
            ..Query::default()
        }
    }
}

/// The calls that are sure to be made. Proposals would add options to the ballots shown here.
pub fn plan(panel: &Panel, job: &Job) -> Vec<Planned> {
    let paper = BallotPaper::new(&job.brief, job.options.clone());
    let proposers = collect::proposers(&panel.roster, job).into_iter();
    let proposals = proposers.map(|member| panel.plan(member, &collect::query(job, member)));
    let ballots = seating::seats(&panel.roster, job).into_iter().map(|seat| {
        let member = seat.line_up[0];
        panel.plan(member, &vote::query(job, &paper, member, seat.order))
    });
    proposals.chain(ballots).collect()
}

pub async fn run(panel: &Panel, job: &Job) -> Weighing {
    let (options, proposers) = collect::run(panel, job).await;
    let paper = BallotPaper::new(&job.brief, options);
    let seats = seating::seats(&panel.roster, job);
    let voted =
        join_all(seats.iter().map(|seat| vote::collect_ballot(panel, job, &paper, seat))).await;
    let blockers = blockers::check(panel, job, &paper, &voted).await;
    conclude::weighing(panel, job, &paper, voted, blockers, proposers)
}
