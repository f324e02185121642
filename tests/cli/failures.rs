//! Backends that fail, and limits that are reached.

use crate::support::*;

fn gpt_fails(mode: Mode) -> Sandbox {
    sandbox(
        move |call| {
            if call.family == Family::Gpt { Reply::fail(mode.clone()) } else { clean(call) }
        },
    )
}

#[test]
fn a_failed_seat_moves_and_one_family_is_not_enough() {
    use Mode::*;
    for (mode, asked) in [
        (Limit, 1),
        (Unauthorized, 1),
        (Overloaded, 1),
        (Refusal, 1),
        (TooLong, 1),
        (MaxTokens, 2),
        // A crash at start-up is also tried, unpaid, without our slimmed model list.
        (Crash, 3),
    ] {
        let run = gpt_fails(mode.clone()).review("--enforce --allow discuss");
        assert_eq!(run.outcome(), format!("inconclusive, exit 3, {} calls", 3 + asked), "{mode:?}");
        assert_eq!(run.json()["voters"][1]["voter_id"], "claude:risk");
    }
}

#[test]
fn the_report_gives_the_cause_and_says_that_the_seat_moved() {
    let report = gpt_fails(Mode::Limit).review("--sink terminal").stdout;
    assert_says(&report, "Moved risk went to claude. codex: usage limit reached, resets");
    assert_eq!(
        gpt_fails(Mode::Limit).review("--min-families 1 --strict").outcome(),
        "approve, exit 0, 4 calls"
    );
}

#[test]
fn with_no_answer_the_report_is_written_and_the_exit_is_3() {
    let run = sandbox(|_| Reply::fail(Mode::Unauthorized)).review("--jobs 1");
    assert_eq!(run.outcome(), "inconclusive, exit 3, 2 calls", "a rejected login is tried once");
    assert_eq!(run.json()["panel_integrity"]["missing"][0]["reason"], "auth");
}

#[test]
fn nothing_goes_outside_the_chosen_families() {
    let run = gpt_fails(Mode::Overloaded).review("--families codex");
    assert_eq!(run.code, 3);
    assert!(run.calls.iter().all(|call| call.family == Family::Gpt));
    assert_eq!(sandbox(clean).review("--families claude,codex --strict").verdict(), "approve");
    assert_refused(&sandbox(clean).review("--families claud"), "claude");
}

#[test]
fn a_fallback_answers_as_its_own_family() {
    let sandbox = sandbox(codex_is_limited).with("other", Login::Ready);
    sandbox.configure("backends:\n  codex: {fallback: spare}\n  spare: {kind: command, command: [other], family: mistral}\n");
    let run = sandbox.review("--strict");
    assert_eq!(
        (run.verdict(), &run.json()["voters"][1]["voter_id"]),
        ("approve".into(), &json!("mistral:risk"))
    );
    assert_says(
        &sandbox.cli("history show last --sink terminal").stdout,
        "The family of spare (mistral) is as you declared it",
    );
    // The limit is now remembered, so the fallback has the seat from the start.
    sandbox.write("plan.md", format!("{PLAN}5. Tell support.\n"));
    assert_eq!(sandbox.review("--strict").outcome(), "approve, exit 0, 2 calls");
    assert_eq!(sandbox.review("--strict").outcome(), "approve, exit 0, 0 calls");
}

#[test]
fn with_no_backend_it_points_to_doctor_and_demo() {
    let run =
        sandbox(clean).with("claude", Login::Missing).with("codex", Login::LoggedOut).review("");
    assert_eq!(run.code, 3);
    ["challenge-plans doctor", "challenge-plans demo", "codex login"]
        .iter()
        .for_each(|words| assert_says(&run.stderr, words));
}

#[test]
fn the_call_limit_is_never_passed() {
    assert_refused(&sandbox(blocking).review("--max-calls 2"), "at least 3 model calls");
    assert_eq!(
        sandbox(blocking).review("--max-calls 3 --enforce").outcome(),
        "inconclusive, exit 3, 3 calls"
    );
}

#[test]
fn no_more_calls_run_at_once_than_jobs() {
    let busy = std::sync::Mutex::new(());
    let sandbox = sandbox(move |call| {
        let _alone = busy.try_lock().expect("two calls at once");
        std::thread::sleep(std::time::Duration::from_millis(30));
        blocking(call)
    });
    assert_eq!(sandbox.review("--jobs 1").calls.len(), 5);
}
