//! `plans.jsonl` holds a model's objections to five plans, model-labelled by problem.

use challenge_plans_verdict::merge::{
    Claim, Place, ReplyId, group, same_problem, same_problem_with,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Deserialize;

fn at(line: u32, text: &str) -> Claim<'static> {
    let place = Place { path: Some("plan.md"), lines: Some(line..=line) };
    Claim { text: text.into(), places: vec![place], tag: Some("unaddressed_risk"), reply: None }
}

fn merges(a: &Claim<'_>, b: &Claim<'_>) -> bool {
    group(&[a.clone(), b.clone()], &[]).len() == 1
}

const REWORDED: &[[&str; 2]] = &[
    [
        "Flights are booked before leave is approved. If the leave is refused, the non-refundable flights are lost.",
        "Non-refundable flights booked ahead of leave approval. A refusal of leave means losing the price of the flights.",
    ],
    [
        "The retry loop never ends. A permanent error makes the worker retry forever and starve the queue.",
        "Unbounded retry loop in the worker. On permanent errors it keeps retrying, so the queue starves.",
    ],
    [
        "Die Flüge werden vor der Urlaubsgenehmigung gebucht. Wird der Urlaub abgelehnt, verfallen die Flüge.",
        "Flüge gebucht, bevor der Urlaub genehmigt ist. Ohne Genehmigung des Urlaubs verfallen die gebuchten Flüge.",
    ],
    [
        "Резервные копии удаляются слишком рано. После удаления копий восстановить базу невозможно.",
        "Раннее удаление резервных копий. Без резервной копии базу нельзя восстановить.",
    ],
    [
        "休暇の承認前に航空券を予約している。休暇が却下されると航空券の代金を失います。",
        "航空券の予約が休暇の承認より先です。休暇が却下された場合、航空券の代金は戻りません。",
    ],
];

const DIFFERENT: &[[&str; 2]] = &[
    ["Heat. The walking tour has no fallback.", "Typhoon. The walking tour has no fallback."],
    [
        "Heat makes the walking tour dangerous. August heat passes 36 degrees, and the afternoon walk has no fallback.",
        "A typhoon could cancel the walking tour. August is typhoon season, and the walk has no fallback.",
    ],
    [
        "No fallback for heat. In extreme heat the outdoor day fails.",
        "No fallback for a typhoon. In a typhoon the outdoor day fails.",
    ],
    [
        "Die Hitze ist nicht eingeplant. Bei Hitze wird der Rundgang für die Gruppe gefährlich.",
        "Ein Taifun ist nicht eingeplant. Bei einem Taifun wird der Rundgang für die Gruppe abgesagt.",
    ],
    ["高温导致中暑。八月高温下徒步容易中暑。", "台风导致停运。八月台风会让列车停运。"],
];

#[test]
fn rewordings_merge_in_any_language_even_when_alone() {
    for [a, b] in REWORDED {
        assert!(merges(&at(3, a), &at(3, b)), "{a}");
    }
}

#[test]
fn ordinary_rewordings_are_beyond_doubt() {
    for [a, b] in &REWORDED[..3] {
        assert!(same_problem(&at(3, a), &at(3, b)), "{a}");
    }
}

#[test]
fn a_shared_topic_is_not_beyond_doubt() {
    let injection = "SQL injection in the user query. The name is put into the SQL unescaped, \
        so an attacker can read any user.";
    let scan = "The user query has no index. Without an index on name, the query scans every user.";
    assert!(!same_problem(&at(3, injection), &at(3, scan)));
}

#[test]
fn different_problems_on_one_line_with_one_tag_stay_apart() {
    for [a, b] in DIFFERENT {
        assert!(!merges(&at(3, a), &at(3, b)), "{a}");
        assert!(!same_problem(&at(3, a), &at(3, b)), "{a}");
    }
}

#[test]
fn one_swapped_word_in_the_title_leaves_doubt() {
    let about = |what: &str| at(3, &format!("No plan for {what}. The outdoor day would be lost."));
    assert!(!same_problem(&about("heat"), &about("a typhoon")));
}

#[test]
fn the_same_words_about_another_line_are_another_problem() {
    let text = "This step has no owner. Nobody will do it.";
    assert!(same_problem(&at(3, text), &at(3, text)));
    assert!(!same_problem(&at(3, text), &at(9, text)));
}

#[test]
fn claims_ruled_on_together_stay_together_and_attract_their_duplicates() {
    let [[flights, again], [retry, _], ..] = REWORDED else { unreachable!() };
    let claims = [at(1, "Odd."), at(3, flights), at(7, retry), at(3, again), at(3, flights)];
    assert_eq!(group(&claims, &[vec![2, 0], vec![1, 4]]), [vec![0, 2], vec![1, 3, 4]]);
}

#[test]
fn what_one_reply_lists_apart_stays_apart_unless_it_repeats_itself() {
    let texts = [
        "SQL injection in the user query. The user query joins the name into its text.",
        "The user query has no index. The user query scans the whole table.",
    ];
    let from = |seat, text| Claim { reply: Some(ReplyId { round: 1, seat }), ..at(3, text) };
    assert!(merges(&from(0, texts[0]), &from(1, texts[1])), "their wording misleads");
    assert!(!merges(&from(0, texts[0]), &from(0, texts[1])));
    assert!(merges(&from(0, texts[0]), &from(0, texts[0])));

    let bridged = [from(0, texts[0]), from(0, texts[1]), from(1, texts[1])];
    assert_eq!(group(&bridged, &[]), [vec![0], vec![1, 2]]);
}

#[derive(Deserialize)]
struct Case {
    findings: Vec<Labelled>,
}

#[derive(Deserialize)]
struct Labelled {
    text: String,
    lines: Vec<u32>,
    tag: Option<String>,
    cluster: String,
}

impl Labelled {
    fn claim(&self) -> Claim<'_> {
        let places = self.lines.iter().map(|&n| Place { path: None, lines: Some(n..=n) });
        Claim {
            text: self.text.clone(),
            places: places.collect(),
            tag: self.tag.as_deref(),
            reply: None,
        }
    }
}

fn cases() -> impl Iterator<Item = Vec<Labelled>> {
    let lines = include_str!("plans.jsonl").lines();
    lines.map(|line| serde_json::from_str::<Case>(line).unwrap().findings)
}

#[test]
fn recorded_objections_group_as_labelled_in_either_order() {
    for mut findings in cases() {
        for _ in 0..2 {
            let claims: Vec<_> = findings.iter().map(Labelled::claim).collect();
            for found in group(&claims, &[]) {
                let label = &findings[found[0]].cluster;
                let labelled = (0..findings.len()).filter(|&i| &findings[i].cluster == label);
                assert_eq!(found, labelled.collect::<Vec<_>>(), "{}", claims[found[0]].text);
            }
            findings.reverse();
        }
    }
}

#[test]
fn most_recorded_rewordings_are_beyond_doubt_and_no_other_pair_is() {
    let (mut rewordings, mut accepted) = (0, 0);
    for findings in cases() {
        for (i, a) in findings.iter().enumerate() {
            for b in &findings[..i] {
                if a.cluster == b.cluster {
                    rewordings += 1;
                    accepted += usize::from(same_problem(&a.claim(), &b.claim()));
                } else {
                    // Even if they had quoted one line and chosen one tag.
                    assert!(!same_problem(&at(1, &a.text), &at(1, &b.text)), "{}", a.text);
                }
            }
        }
    }
    assert!(accepted * 100 >= rewordings * 85, "{accepted} of {rewordings}");
}

/// The pairs of `one-line.txt` with this sign: the line, a dismissed objection, and another.
fn terse_pairs(sign: &str) -> Vec<[&'static str; 3]> {
    let (mut line, mut dismissed, mut pairs) = ("", "", Vec::new());
    for (first, text) in include_str!("one-line.txt").lines().filter_map(|l| l.split_once(' ')) {
        match first {
            ">" => line = text,
            "=" => dismissed = text,
            _ if first == sign => pairs.push([line, dismissed, text]),
            _ => {}
        }
    }
    pairs
}

#[test]
fn no_terse_objection_is_taken_for_another_problem_on_its_line() {
    let pairs = terse_pairs("-");
    assert!(pairs.len() >= 40);
    for [line, a, b] in pairs {
        let (a, b) = (at(1, a), at(1, b));
        assert!(!same_problem_with(line, &a, &b) && !same_problem_with(line, &b, &a), "{}", b.text);
    }
}

#[test]
fn most_terse_rewordings_are_recognised() {
    let pairs = terse_pairs("+");
    let known = pairs.iter().filter(|[line, a, b]| same_problem_with(line, &at(1, a), &at(1, b)));
    let known = known.count();
    assert!(known * 100 >= pairs.len() * 85, "{known} of {}", pairs.len());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(128) })]

    #[test]
    fn every_claim_is_in_one_group_with_those_it_came_with(
        texts in prop::collection::vec((1..4u32, "(heat|rain|tour|4,000|台风|é|[., \n]){0,8}"), 0..12),
        together in prop::collection::vec(prop::collection::vec(0..14usize, 0..4), 0..4),
    ) {
        let claims: Vec<_> = texts.iter().map(|(line, text)| at(*line, text)).collect();
        let groups = group(&claims, &together);
        let mut all = groups.concat();
        all.sort_unstable();
        prop_assert_eq!(all, (0..claims.len()).collect::<Vec<_>>());
        for list in &together {
            let holding = groups.iter().filter(|group| list.iter().any(|i| group.contains(i)));
            prop_assert!(holding.count() <= 1);
        }
    }
}
