//! The user's own panel: cost, consent, cache and failures.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use testkit::{Family, Login, Mode, Reply, Role};

use crate::support::*;

#[test]
fn a_panel_is_compared_with_its_first_reviewer() {
    let run = evaluate(&sandbox(sound), &["--yes"]);
    assert_eq!((run.code, run.calls.len()), (0, 8), "{}", run.stderr);
    assert_eq!(row(&run, "Planted defects found"), ["2 of 2", "1 of 2"]);
    assert_eq!(row(&run, "Found with ✓"), ["2 of 2", "-"]);
    assert_eq!(row(&run, "Decoys that survived"), ["0 of 1", "-"]);
    assert_eq!(row(&run, "Clean twins wrongly blocked"), ["0 of 1", "0 of 1"]);
    assert_eq!(row(&run, "Quotes that were true"), ["2 of 2", "1 of 1"]);
    assert_eq!(row(&run, "Calls"), ["8", "2"]);
    assert_eq!(row(&run, "Tokens paid for, in and out"), ["800, 160", "200, 40"]);
}

#[test]
fn nothing_is_spent_without_consent() {
    let sandbox = sandbox(sound);
    let (dry, unasked) = (evaluate(&sandbox, &["--dry-run"]), evaluate(&sandbox, &[]));
    assert_eq!((dry.code, unasked.code, sandbox.calls().len()), (0, 2, 0));
    for cost in [&dry.stdout, &unasked.stderr] {
        assert!(cost.contains("6 calls by reviewers") && cost.contains("up to 4"), "{cost}");
    }
    assert!(unasked.stderr.contains("--yes"));
}

#[test]
fn half_a_panel_is_refused_unless_one_family_is_asked_for() {
    let sandbox = sandbox(sound).with("codex", Login::LoggedOut);
    let refused = evaluate(&sandbox, &["--yes"]);
    assert_eq!((refused.code, refused.calls.len()), (3, 0));
    let run = evaluate(&sandbox, &["--yes", "--min-families", "1"]);
    assert_eq!([row(&run, "Found with ✓")[0], row(&run, "Found with ~")[0]], ["0 of 2", "2 of 2"]);
    assert!(run.stdout.contains("earns ~, and never ✓"));
}

#[test]
fn an_incomplete_review_is_in_no_figure_and_resumes_from_the_cache() {
    let down = Arc::new(AtomicBool::new(true));
    let is_down = down.clone();
    let sandbox = sandbox(move |call| match call.role {
        Role::Verify if is_down.load(Ordering::SeqCst) => Reply::fail(Mode::Refusal),
        _ => sound(call),
    });
    let first = evaluate(&sandbox, &["--yes"]);
    assert_eq!(first.code, 3);
    assert!(first.stdout.contains("orders (flawed): incomplete"), "{}", first.stdout);
    assert_eq!(row(&first, "Planted defects found"), ["-", "-"]);

    down.store(false, Ordering::SeqCst);
    let second = evaluate(&sandbox, &["--yes"]);
    assert_eq!((second.code, second.calls.len()), (0, 2));
    assert_eq!(row(&second, "Decoys that survived")[0], "0 of 1");
    assert_eq!(row(&second, "Calls from the cache")[0], "6");
}

#[test]
fn a_garbled_review_of_a_twin_is_not_a_clean_one() {
    let script = |call: &_| match testkit::Call::mentions(call, OUTAGE) {
        true => sound(call),
        false => Reply::text("Looks fine."),
    };
    let run = evaluate(&sandbox(script), &["--yes"]);
    assert_eq!((run.code, row(&run, "Clean twins wrongly blocked")), (3, ["-", "-"]));
}

#[test]
fn decoys_do_not_make_an_unusable_reply_valid() {
    let reply = r#"{"steelman": "", "objections": [], "error": "could not read it"}"#;
    let sandbox = sandbox(move |call| match is_persona(call, "feasibility") {
        true => Reply::text(reply),
        false => sound(call),
    });
    let run = evaluate(&sandbox, &["--yes"]);
    assert!(run.stdout.contains("orders (flawed): incomplete"), "{}", run.stdout);
}

#[test]
fn a_backend_out_of_quota_is_not_asked_about_later_cases() {
    let sandbox = sandbox(|call| match call.family {
        Family::Gpt => Reply::fail(Mode::Limit),
        _ => sound(call),
    });
    let run = evaluate(&sandbox, &["--yes"]);
    assert_eq!(run.code, 3);
    assert!(run.calls.iter().filter(|c| c.family == Family::Gpt).all(|c| c.mentions(OUTAGE)));
}

#[test]
fn a_twin_is_a_first_review_that_knows_nothing_of_its_flawed_version() {
    let run = evaluate(&sandbox(sound), &["--yes"]);
    let twin: Vec<_> = run.calls.iter().filter(|call| call.mentions("Keep checkout")).collect();
    assert_eq!(twin.len(), 3);
    for word in [OUTAGE, DECOY, "earlier version", "fixed.md"] {
        assert!(twin.iter().all(|call| !call.mentions(word)), "{word}");
    }
}
