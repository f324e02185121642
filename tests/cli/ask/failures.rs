//! Bad input, and models that fail.

use std::sync::atomic::{AtomicBool, Ordering};

use super::Job::*;
use super::*;

#[test]
fn a_mistake_is_refused_before_any_call() {
    let sandbox = sandbox(usual);
    sandbox.write("huge.md", PLAN.repeat(10_000));
    for (flags, words) in [
        ("--persona vc-sceptic", "did you mean `vc-skeptic`?"),
        ("--intensity agressive", "aggressive"),
        ("--original claud", "`claud` as original; did you mean `claude`?"),
        ("--challenger gtp", "unknown family or backend `gtp` as challenger"),
        ("--judge nobody --no-judge", "unknown family or backend `nobody` as judge"),
        ("--families claude --judge gpt", "only claude may be used"),
        ("--threshold 75", "from 0 to 1"),
        ("--file nowhere.md", "nowhere.md: no such file"),
        ("--file huge.md", "that codex can read"),
        ("--max-calls 2 --no-classify", "at least 3 model calls"),
    ] {
        assert_refused(&ask(&sandbox, flags), words);
    }
    assert_refused(&ask_this(&sandbox, " ", ""), "there is no question");
    sandbox.configure("ask: {intensity: wild}");
    assert_refused(&ask(&sandbox, ""), "wild");
}

#[test]
fn a_named_backend_that_is_not_ready_is_not_silently_replaced() {
    let run = ask(&sandbox(usual).with("codex", Login::LoggedOut), "--challenger gpt");
    assert_says(&run.stderr, "codex cannot be the challenger");
    assert_eq!((run.code, run.calls.len()), (3, 0));
}

#[test]
fn if_one_side_fails_the_other_is_kept_and_no_judge_is_paid() {
    for (failing, kept) in [(Original, CHALLENGE), (Challenger, ANSWER)] {
        let run = ask(&except(failing, Reply::fail(Mode::Limit)), "--no-classify --sink terminal");
        assert_eq!((run.code, jobs(&run)), (0, vec![Original, Challenger]));
        for words in [kept, "No whole reply", "Only one side answered"] {
            assert_says(&run.stdout, words);
        }
    }
}

#[test]
fn with_no_answer_to_rebut_the_challenger_gives_its_own() {
    let report = ask(&except(Original, Reply::fail(Mode::Refusal)), "--rebut").json();
    assert_eq!(report["challenger"]["reply"], CHALLENGE);
    assert_eq!(report["rebuttal"], false);
}

#[test]
fn another_family_takes_over_an_answer_that_has_no_challenge() {
    let sandbox = sandbox(|call| match call.family {
        Family::Claude => Reply::fail(Mode::Refusal),
        _ => usual(call),
    });
    let run = ask(&sandbox, "--no-mirror --sink terminal");
    assert_says(&run.stdout, ANSWER);
    assert_says(&run.stdout, "codex took over as original");
    assert_eq!(ask(&sandbox, "--no-mirror --original claude").code, 3);
}

#[test]
fn it_exits_3_with_a_report_when_nobody_answered() {
    let run = ask(&sandbox(|_| Reply::fail(Mode::Unauthorized)), "");
    assert_eq!((run.code, &run.json()["status"]), (3, &json!("unanswered")));
    assert_eq!(run.json()["original"]["failures"][0]["reason"], "auth");
}

#[test]
fn a_cut_off_answer_is_never_shown_as_whole() {
    let cut = Reply::text("Half of it. ".repeat(9)).mode(Mode::MaxTokens);
    let run = ask(&except(Original, cut), "");
    assert_eq!(run.json()["original"]["failures"][0]["reason"], "cut_off");
    assert!(!run.stdout.contains("Half of it") && !jobs(&run).contains(&Judge));
}

#[test]
fn an_answer_that_starts_again_is_not_doubled() {
    let is_first = AtomicBool::new(true);
    let sandbox = sandbox(move |call| {
        let cut = is_first.swap(false, Ordering::Relaxed);
        usual(call).mode(if cut { Mode::MaxTokens } else { Mode::Ok })
    });
    let original = &ask(&sandbox, "--no-mirror").json()["original"];
    assert_eq!((&original["reply"], &original["calls"]), (&json!(ANSWER), &json!(2)));
}
