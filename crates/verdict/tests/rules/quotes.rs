use challenge_plans_verdict::{Anchor, Index, Quote, Role, Source};
use proptest::prelude::*;

const PLAN: &str = "---
title: Move
---
## Steps
1. Rent the **new cluster** for 1,900 euros a month, then “switch” it on — slowly.
2. We can't keep the `old_db` for more than 15
   minutes, so we are unable to roll back.
> Mail ops@example.test about $HOME and see [the runbook](docs/run.md) first.
搬迁期间不得中断客户服务，预算为八万元。
Check the logs and the plan. Check the logs and the plan.
Café opens at 14:00 on weekdays.
Check the logs and the plan.
";

fn find(text: &str, line: Option<u32>) -> Option<Anchor> {
    let index = Index::new(vec![Source::document("plan.md", Role::Artifact, PLAN)]);
    index.find(&Quote { text: text.into(), path: None, line })
}

#[test]
fn a_true_quote_is_found_however_it_was_copied() {
    for (quote, lines) in [
        ("Rent the new cluster for 1,900 euros", 5..=5),
        ("rent  the NEW cluster", 5..=5),
        ("then \"switch\" it on - slowly", 5..=5),
        ("5| 1. Rent the **new cluster**", 5..=5),
        ("L5: Rent the new cluster", 5..=5),
        ("\"…for 1,900 euros a month.\"", 5..=5),
        ("We can’t keep the old\\_db for more than 15 minutes", 6..=7),
        ("6|2. We can't keep the `old_db` for more than 15\n7|   minutes, so we", 6..=7),
        ("Mail ops\\u0040example.test about \\u0024HOME", 8..=8),
        ("and see the runbook first", 8..=8),
        ("不得中断客户服务,预算", 9..=9),
        ("Cafe\u{301} opens at 14:00", 11..=11),
        ("## Steps", 4..=4),
    ] {
        assert_eq!(find(quote, Some(999)).map(|anchor| anchor.lines()), Some(lines), "{quote}");
    }
}

#[test]
fn a_sign_between_digits_keeps_them_apart() {
    let text = "The job takes 2*3 hours, or 1~5 days.";
    let index = Index::new(vec![Source::document("p", Role::Artifact, text)]);
    let is_found = |quote| index.find(&Quote::new(quote)).is_some();
    assert!(is_found("job takes 2*3 hours") && is_found("job takes 2 * 3 hours"));
    assert!(!is_found("job takes 23 hours") && !is_found("hours, or 15 days"));
}

#[test]
fn inventions_scraps_and_altered_facts_are_no_quotes() {
    for quote in [
        "We will swim to Osaka",
        "",
        "the",
        "L1",
        "...",
        "the plan",
        "Rent the new cluster for 1,800 euros",
        "900 euros a month",
        "Rent the new cluster for 1",
        "for more than 1 5 minutes",
        "We can keep the old_db",
        "able to roll back",
        "it on — slowly. 2. We can",
        "搬迁期间得中断客户服务",
        "Café opens at 14",
    ] {
        assert_eq!(find(quote, Some(5)), None, "{quote}");
    }
}

#[test]
fn the_named_line_only_chooses_among_matches() {
    let line = |hint| *find("Check the logs and the plan", hint).unwrap().lines().start();
    assert_eq!([line(None), line(Some(9)), line(Some(12)), line(Some(400))], [10, 10, 12, 12]);
}

#[test]
fn an_anchor_holds_the_real_text_around_the_quote() {
    let anchor = find("the new cluster for 1,900", None).unwrap();
    let span = &anchor.spans()[0];
    assert_eq!((&*span.before, &*span.quoted), ("1. Rent ", "the **new cluster** for 1,900"));
    for whole in ["**new cluster** for 1,900", "We can't keep the `old_db`"] {
        assert_eq!(find(&whole.replace(['*', '`'], ""), None).unwrap().spans()[0].quoted, whole);
    }
}

#[test]
fn no_quote_runs_across_text_that_was_left_out() {
    let source =
        Source::document("p", Role::Artifact, "Always delete\nnothing but\nthe old backups\n");
    let index = Index::new(vec![source.excerpt([0, 2])]);
    assert_eq!(index.find(&Quote::new("Always delete the old backups")), None);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_whole_line_is_found_on_its_line(noise in "[\\PC\n]{0,60}", line in "[a-z]{4} \\PC{0,40} [a-z]{4}") {
        let text = format!("{noise}\n{line}\n{noise}");
        let number = noise.matches('\n').count() as u32 + 2;
        let index = Index::new(vec![Source::document("p", Role::Artifact, &text)]);
        let found = index.find(&Quote { text: line, path: None, line: Some(number) });
        prop_assert_eq!(found.map(|anchor| anchor.lines()), Some(number..=number));
    }

    #[test]
    fn an_anchor_only_holds_text_of_its_line(text in "[ab1 .\n*\\[\\]()é…ﬁ-]{0,80}", quote in "[ab1 .*é…f-]{0,12}") {
        let index = Index::new(vec![Source::document("p", Role::Artifact, &text)]);
        for span in index.find(&Quote::new(quote)).iter().flat_map(Anchor::spans) {
            let line = text.lines().nth(span.line as usize - 1).unwrap();
            prop_assert_eq!(format!("{}{}{}", span.before, span.quoted, span.after), line);
        }
    }
}
