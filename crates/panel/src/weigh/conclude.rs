//! Has the ballots counted, and puts the result into words and into its record.

use std::cmp::Reverse;

use record::weigh::{Case, Duel, Proposer, Tally, Vote, Voter, Weighing};
use record::words::{count, list};
use verdict::ballot::{self, Ballot, Count, Facts, Reason};

use super::Job;
use super::ballot_paper::BallotPaper;
use super::blockers::Checked;
use super::vote::BallotResult;
use crate::Panel;

/// Thirds are shown and stored to three places.
fn rounded(weight: f64) -> f64 {
    (weight * 1000.0).round() / 1000.0
}

/// The reason in one sentence, and the next step.
fn wording(reason: &Reason, paper: &BallotPaper, job: &Job, tally: &Count) -> (String, String) {
    let name = |option: &usize| paper.name(*option);
    let names = |options: &[usize]| list(&options.iter().map(name).collect::<Vec<_>>());
    let again =
        "Fix the failure and run again. Replies that arrived are reused, unless history is off.";
    let sharpen = "Say what matters most under `criteria`, or choose by the reasons above.";
    let (families, needed) = (tally.families(), job.min_families);
    let (reason, next) = match reason {
        Reason::NoBallots => {
            ("No ballot arrived.".into(), "Run `challenge-plans doctor --live`, then try again.")
        }
        Reason::PastDeadline => {
            ("The deadline passed before every reply arrived.".into(), "Run again to resume.")
        }
        Reason::BallotsMissing(n) => (format!("{} did not arrive.", count(*n, "ballot")), again),
        Reason::FamiliesFailed => {
            (format!("After failures, only {families} of {needed} model families voted."), again)
        }
        Reason::Lopsided => {
            ("After failures, one order of the options outweighs the other.".into(), again)
        }
        Reason::BlockerUnanswered(leader) => {
            (format!("{} leads, but a blocker on it got no ruling.", name(leader)), again)
        }
        Reason::AllRemoved => (
            "Every option has a confirmed blocker.".into(),
            "Relax a constraint, or add an option. --collect asks the models for some.",
        ),
        Reason::Tie(tied) => (format!("{} are tied.", names(tied)), sharpen),
        Reason::Unbeaten(leader, rivals) => {
            let (leader, rivals) = (name(leader), names(rivals));
            (
                format!("{leader} has the most points, but does not beat {rivals} head to head."),
                sharpen,
            )
        }
        Reason::BlockerOpen(leader) => (
            format!("{} leads, but a blocker on it is not settled.", name(leader)),
            "Check that blocker, and put what you find under `context`.",
        ),
        Reason::TooFewReady(leader) => (
            format!(
                "{} leads, but only {families} of {needed} model families could vote.",
                name(leader)
            ),
            "Take it as advice, and decide by the reasons above.",
        ),
        Reason::Won(winner) => {
            let left = (0..paper.options.len()).filter(|&option| !tally.is_removed(option)).count();
            let how = match left {
                1 => "is the only option without a confirmed blocker",
                _ if left < paper.options.len() => "beats every remaining rival head to head",
                _ => "has the most points, and beats every rival head to head",
            };
            return (format!("{} {how}.", name(winner)), format!("Choose {}.", name(winner)));
        }
    };
    (reason, next.into())
}

/// Each family's case for `top`, and the strongest against it. Removed options are passed over.
fn cases(voted: &[BallotResult], tally: &Count, top: usize) -> (Vec<Case>, Option<Case>) {
    let mut support: Vec<(&BallotResult, Case)> = Vec::new();
    let mut dissent = Vec::new();
    for (voted, marked) in voted.iter().filter_map(|voted| Some((voted, voted.marked.as_ref()?))) {
        let ranking = marked.ranking.best_first();
        let Some(place) = ranking.iter().position(|&option| !tally.is_removed(option)) else {
            continue;
        };
        let favourite = &marked.assessments[place];
        let fits = place == 0 && !marked.reason.is_empty();
        let reason = if fits { &marked.reason } else { &favourite.strength }.clone();
        let case = Case { by: voted.name(), prefers: favourite.option.clone(), reason };
        let above = ranking.iter().take_while(|&&option| option != top);
        match above.filter(|&&option| !tally.is_removed(option)).count() {
            0 if support.iter().any(|known| known.0.member.family == voted.member.family) => {}
            0 => support.push((voted, case)),
            above => dissent.push(((Reverse(above), tally.rank(ranking[place])), case)),
        }
    }
    let strongest = dissent.into_iter().min_by_key(|(strength, _)| *strength);
    (support.into_iter().map(|known| known.1).collect(), strongest.map(|(_, case)| case))
}

fn voter(voted: BallotResult, paper: &BallotPaper, tally: &Count) -> Voter {
    let BallotResult { member, order, marked, failures } = voted;
    Voter {
        family: member.family.clone(),
        backend: member.name.clone(),
        order,
        shown: paper.shown(order).into_iter().map(|n| paper.options[n].id.clone()).collect(),
        vote: marked.map(|marked| Vote {
            weight: rounded(tally.weight(&member.family)),
            ranking: marked.assessments,
            reason: marked.reason,
            missing_option: marked.missing_option,
        }),
        failures,
    }
}

pub fn weighing(
    panel: &Panel,
    job: &Job,
    paper: &BallotPaper,
    voted: Vec<BallotResult>,
    blockers: Vec<Checked>,
    proposers: Vec<Proposer>,
) -> Weighing {
    let ballot = |voted: &BallotResult| {
        let ranking = voted.marked.as_ref()?.ranking.clone();
        Some(Ballot { family: voted.member.family.clone(), order: voted.order, ranking })
    };
    let (tally, reason) = ballot::decide(&Facts {
        options: paper.options.len(),
        ballots: &voted.iter().map(ballot).collect::<Vec<_>>(),
        blockers: &blockers.iter().map(|item| (item.option, item.standing)).collect::<Vec<_>>(),
        min_families: job.min_families,
        ready_families: panel.roster.first_of_each_family().len(),
        past_deadline: panel.hit_deadline(),
    });
    let mut ranked: Vec<_> = (0..paper.options.len()).collect();
    ranked.sort_by_key(|&option| tally.rank(option));
    let id = |option: usize| paper.options[option].id.clone();
    let row = |&option: &usize| {
        let rivals = ranked.iter().filter(|&&rival| rival != option && tally.families() > 0);
        let duel = |&rival: &usize| Duel {
            rival: id(rival),
            won: rounded(tally.support(option, rival)),
            lost: rounded(tally.support(rival, option)),
        };
        Tally {
            choice: paper.options[option].clone(),
            rank: tally.rank(option),
            score: rounded(tally.score(option)),
            first_choices: tally.first_choices(option),
            removed: tally.is_removed(option),
            head_to_head: rivals.map(duel).collect(),
        }
    };
    let only = |options: Vec<usize>| (options.len() == 1).then(|| id(options[0]));
    let (support, dissent) = cases(&voted, &tally, ranked[0]);
    let (sentence, next_step) = wording(&reason, paper, job, &tally);
    let complete = reason.status() != ballot::Status::Inconclusive
        && blockers.iter().all(|item| item.blocker.ruling.is_some())
        && proposers.iter().all(|proposer| proposer.answered);
    Weighing {
        brief: job.brief.clone(),
        profile: job.profile,
        status: reason.status(),
        reason: sentence,
        next_step,
        min_families: job.min_families,
        options: ranked.iter().map(row).collect(),
        leader: only(tally.leaders()),
        raw_leader: only(tally.raw_leaders()),
        top_score: (tally.families() * (ranked.len() - 1)) as f64,
        voters: voted.into_iter().map(|voted| voter(voted, paper, &tally)).collect(),
        blockers: blockers.into_iter().map(|item| item.blocker).collect(),
        support,
        dissent,
        proposers,
        complete,
    }
}
