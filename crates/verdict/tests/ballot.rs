//! The count, and what it may decide.

use challenge_plans_verdict::ballot::{
    Ballot, Count, Facts, Order, Ranking, Reason, Status, decide,
};
use challenge_plans_verdict::objection::{CheckedRuling, Raised};
use challenge_plans_verdict::{
    Answer, Family, Gate, Index, Objection, Quote, Role, Severity, Source, Standing,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn ballot(family: usize, order: Order, ranking: &[usize]) -> Option<Ballot> {
    let ranking = Ranking::new(ranking.into(), ranking.len()).unwrap();
    Some(Ballot { family: format!("f{family}").parse().unwrap(), order, ranking })
}

/// Each family gives its ranking in both orders.
fn steady(rankings: &[&[usize]]) -> Vec<Option<Ballot>> {
    let both = |(family, r): (usize, &&[usize])| {
        [ballot(family, Order::Shuffled, r), ballot(family, Order::Reversed, r)]
    };
    rankings.iter().enumerate().flat_map(both).collect()
}

fn facts<'a>(ballots: &'a [Option<Ballot>], blockers: &'a [(usize, Standing)]) -> Facts<'a> {
    let options = ballots.iter().flatten().next().map_or(2, |b| b.ranking.best_first().len());
    Facts { options, ballots, blockers, min_families: 2, ready_families: 2, past_deadline: false }
}

fn blocker() -> Objection {
    let raised = Raised {
        title: "It needs a server".into(),
        failure: String::new(),
        fix: String::new(),
        tag: String::new(),
        severity: Severity::Critical,
        anchors: Vec::new(),
        false_quotes: Vec::new(),
    };
    let mut blocker = Objection::new(raised, &Family::claude(), "voter");
    blocker.await_ruling(2);
    blocker
}

fn ruled(answer: Answer, severity: Severity) -> Standing {
    let text = Index::new(vec![Source::document("p", Role::Artifact, "No new servers")]);
    let evidence = vec![text.find(&Quote::new("No new servers")).unwrap()];
    let ruling =
        CheckedRuling { by: Family::gpt(), answer, severity, reason: String::new(), evidence };
    let mut blocker = blocker();
    blocker.receive(&ruling, 2, &Default::default());
    blocker.standing()
}

#[test]
fn a_ranking_names_every_option_once() {
    for wrong in [&[0, 1][..], &[0, 1, 1], &[0, 1, 3], &[0, 1, 2, 2]] {
        assert_eq!(Ranking::new(wrong.into(), 3), None);
    }
}

#[test]
fn a_family_weighs_one_however_often_it_votes_and_the_tie_is_exact() {
    // Ten tenths do not add up to 1 in floats.
    let mut ballots = vec![ballot(0, Order::Shuffled, &[0, 1]); 10];
    ballots.push(ballot(1, Order::Reversed, &[1, 0]));
    let (count, reason) = decide(&facts(&ballots, &[]));
    assert_eq!((reason, count.raw_leaders()), (Reason::Tie(vec![0, 1]), vec![0]));
    assert_eq!((count.score(0), count.rank(0), count.rank(1)), (1.0, Some(1), Some(1)));
}

#[test]
fn the_highest_score_must_also_beat_every_rival() {
    let ballots = steady(&[&[0, 1, 2, 3], &[0, 1, 2, 3], &[1, 2, 3, 0]]);
    let (count, reason) = decide(&facts(&ballots, &[]));
    assert_eq!((count.score(0), count.score(1), count.support(0, 1)), (6.0, 7.0, 2.0));
    assert_eq!(reason, Reason::Unbeaten(1, vec![0]));
}

#[test]
fn a_removed_option_does_not_tip_the_count_between_the_others() {
    let ballots = steady(&[&[0, 1, 2, 3], &[0, 1, 2, 3], &[1, 2, 3, 0]]);
    let blocker = ruled(Answer::Confirmed, Severity::High);
    let (count, reason) = decide(&facts(&ballots, &[(2, blocker), (3, blocker)]));
    assert_eq!((reason, count.score(2), count.rank(2)), (Reason::Won(0), 0.0, Some(3)));
}

#[test]
fn a_blocker_counts_as_its_ruling_says() {
    let ballots = steady(&[&[0, 1], &[0, 1]]);
    let reason = |blockers: &[_]| decide(&facts(&ballots, blockers)).1;
    let verified = ruled(Answer::Confirmed, Severity::High);
    let unanswered = blocker().standing();
    for (blocker, expected) in [
        ((0, verified), Reason::Won(1)),
        ((0, ruled(Answer::Confirmed, Severity::Low)), Reason::BlockerOpen(0)),
        ((0, ruled(Answer::Unsure, Severity::High)), Reason::BlockerOpen(0)),
        ((0, ruled(Answer::Refuted, Severity::High)), Reason::Won(0)),
        ((0, unanswered), Reason::BlockerUnanswered(0)),
        ((1, unanswered), Reason::Won(0)),
    ] {
        assert_eq!(reason(&[blocker]), expected);
    }
    assert_eq!(reason(&[(0, verified), (1, verified)]), Reason::AllRemoved);
}

#[test]
fn one_family_decides_only_where_one_is_enough() {
    let ballots = steady(&[&[1, 0]]);
    let reason = |min_families, ready_families| {
        decide(&Facts { min_families, ready_families, ..facts(&ballots, &[]) }).1
    };
    let expected = [Reason::TooFewReady(1), Reason::FamiliesFailed, Reason::Won(1)];
    assert_eq!([reason(2, 1), reason(2, 2), reason(1, 1)], expected);
}

#[test]
fn no_ballots_give_no_ranking() {
    let (count, reason) = decide(&facts(&[None, None], &[]));
    assert_eq!((reason, count.rank(0)), (Reason::NoBallots, None));
    assert!(count.leaders().is_empty() && count.raw_leaders().is_empty());
}

/// Any families, orders and rankings, as moved seats could leave them.
fn ballots() -> impl Strategy<Value = Vec<Option<Ballot>>> {
    (2..7usize).prop_flat_map(|options| {
        let ranking = Just((0..options).collect::<Vec<_>>()).prop_shuffle();
        let one = (0..3usize, prop::sample::select(Order::ALL), ranking);
        prop::collection::vec(one.prop_map(|(f, order, r)| ballot(f, order, &r)), 1..8)
    })
}

proptest! {
    #![proptest_config(Config {
        cases: 1000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn the_order_of_ballots_changes_nothing(
        (cast, mixed) in ballots().prop_flat_map(|b| (Just(b.clone()), Just(b).prop_shuffle()))
    ) {
        prop_assert_eq!(decide(&facts(&cast, &[])), decide(&facts(&mixed, &[])));
    }

    #[test]
    fn voters_who_put_first_whatever_comes_first_never_give_a_winner(mut cast in ballots()) {
        for Ballot { order, ranking, .. } in cast.iter_mut().flatten() {
            let mut places = ranking.best_first().to_vec();
            let options = places.len();
            let first = if *order == Order::Shuffled { 0 } else { options - 1 };
            places.sort_by_key(|&option| option != first);
            *ranking = Ranking::new(places, options).unwrap();
        }
        let (_, reason) = decide(&Facts { min_families: 1, ..facts(&cast, &[]) });
        prop_assert_ne!(reason.status(), Status::Decided);
    }

    #[test]
    fn no_missing_ballot_passes_a_gate(mut cast in ballots(), allow_discuss: bool) {
        cast.push(None);
        let (_, reason) = decide(&Facts { min_families: 1, ..facts(&cast, &[]) });
        let gate = Gate { enforce: true, strict: false, allow_discuss };
        prop_assert_eq!(reason.status(), Status::Inconclusive);
        prop_assert!(!gate.passes(reason.status().verdict()));
    }

    #[test]
    fn scores_are_the_weighted_sum_of_places(cast in ballots()) {
        let cast: Vec<_> = cast.iter().flatten().collect();
        let options = cast[0].ranking.best_first().len();
        let count = Count::new(&cast, &vec![false; options]);
        for option in 0..options {
            let points = |b: &&Ballot| {
                let below = b.ranking.best_first().iter().rev().position(|&o| o == option).unwrap();
                below as f64 / cast.iter().filter(|other| other.family == b.family).count() as f64
            };
            prop_assert!((count.score(option) - cast.iter().map(points).sum::<f64>()).abs() < 1e-9);
        }
    }
}
