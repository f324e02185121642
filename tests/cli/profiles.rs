//! The fast and deep profiles, and the dry run.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::*;

fn is_later_round(call: &Call) -> bool {
    call.prompt.contains("This is a later round")
}

#[test]
fn fast_stops_once_blocked_and_otherwise_asks_a_second_family() {
    assert_eq!(
        sandbox(blocking).review("--profile fast --enforce").outcome(),
        "request_changes, exit 1, 2 calls"
    );
    let run = sandbox(clean).review("--profile fast --strict");
    assert_eq!(run.outcome(), "approve, exit 0, 2 calls");
    assert_eq!(
        run.calls.iter().map(|call| call.family).collect::<Vec<_>>(),
        [Family::Claude, Family::Gpt]
    );
    assert!(
        ["feasibility", "risk", "goal-alignment"]
            .iter()
            .all(|angle| run.calls[0].prompt.contains(angle))
    );
    assert_eq!(
        sandbox(clean).review("--profile fast --strict --min-families 1").outcome(),
        "approve, exit 0, 1 calls"
    );
}

#[test]
fn fast_does_not_count_one_family_twice() {
    let sandbox = sandbox(|call| {
        if call.family == Family::Claude { Reply::fail(Mode::Overloaded) } else { clean(call) }
    });
    assert_eq!(
        sandbox.review("--profile fast --enforce").outcome(),
        "inconclusive, exit 3, 2 calls"
    );
}

#[test]
fn a_clean_deep_round_is_not_repeated() {
    let run = sandbox(clean).review("--profile deep --strict");
    assert_eq!(run.outcome(), "approve, exit 0, 6 calls");
    assert_eq!(
        (&run.json()["rounds"], &run.json()["convergence"]["converged"]),
        (&json!(1), &json!(true))
    );
}

#[test]
fn a_later_round_finds_what_the_first_missed() {
    let sandbox = sandbox(|call| match call.role {
        Role::Review if is_later_round(call) => call.review([long_outage()]),
        Role::Review => call.review([no_rollback().severity("medium")]),
        _ => call.confirm(7, DELETE),
    });
    let run = sandbox.review("--profile deep");
    assert_eq!(
        (run.outcome(), run.concerns().len()),
        ("request_changes, exit 0, 14 calls".into(), 2)
    );
    assert_eq!(
        run.json()["convergence"],
        json!({"converged": true, "reason": "no_new_objections"})
    );
    assert!(
        run.calls
            .iter()
            .filter(|call| is_later_round(call))
            .all(|call| call.prompt.contains("No rollback once"))
    );
}

#[test]
fn a_later_round_that_finds_nothing_serious_is_the_last() {
    let sandbox = sandbox(|call| match call.role {
        Role::Review if is_later_round(call) => call.review([long_outage().severity("medium")]),
        Role::Review => call.review([no_rollback().severity("medium")]),
        _ => call.confirm(7, DELETE),
    });
    let run = sandbox.review("--profile deep");
    assert_eq!((run.outcome(), run.concerns().len()), ("discuss, exit 0, 12 calls".into(), 2));
    assert_eq!(run.json()["rounds"], 2);
}

#[test]
fn a_failed_round_is_not_convergence() {
    let sandbox = sandbox(|call| match call.role {
        Role::Review if is_later_round(call) => Reply::fail(Mode::Overloaded),
        Role::Review => call.review([no_rollback().severity("medium")]),
        _ => call.unsure(7, DELETE),
    });
    let run = sandbox.review("--profile deep --enforce");
    assert_eq!(run.outcome(), "discuss, exit 4, 10 calls");
    assert_eq!(run.json()["convergence"], json!({"converged": false, "reason": "round_failed"}));
}

#[test]
fn a_reviewer_who_always_finds_more_is_stopped_at_three_rounds() {
    let raised = AtomicUsize::new(0);
    let sandbox = sandbox(move |call| match call.role {
        Role::Review => {
            let topic = TOPICS[raised.fetch_add(1, Ordering::SeqCst)];
            call.review([Objection::new(7, DELETE, topic).severity("high")])
        }
        _ => call.unsure(7, DELETE),
    });
    let run = sandbox.review("--profile deep");
    assert_eq!(
        (run.outcome(), &run.json()["convergence"]["reason"]),
        ("discuss, exit 0, 16 calls".into(), &json!("round_cap_reached"))
    );
}

#[test]
fn a_dry_run_calls_nothing_and_writes_the_exact_prompts() {
    let sandbox = sandbox(clean);
    let dry = sandbox.review("--dry-run --prompts out");
    assert_eq!(
        (dry.code, dry.calls.len(), sandbox.cli("history list --sink json").json()),
        (0, 0, json!([]))
    );
    let planned = dry.json()["calls"].as_array().unwrap().clone();
    let written: Vec<_> = planned
        .iter()
        .map(|call| {
            std::fs::read_to_string(sandbox.project().join(call["file"].as_str().unwrap())).unwrap()
        })
        .collect();
    let sent = sandbox.review("").calls;
    assert_eq!(sent.len(), written.len());
    assert!(sent.iter().all(|call| {
        written.iter().any(|text| text.contains(&call.prompt) && text.contains(&call.system))
    }));
    assert_says(&sandbox.review("--dry-run --sink terminal").stdout, "would be replayed");
}

#[test]
fn a_dry_run_needs_no_login() {
    let run = sandbox(clean)
        .with("claude", Login::Missing)
        .with("codex", Login::Missing)
        .review("--dry-run --sink terminal");
    assert_eq!(run.code, 0);
    assert_says(&run.stdout, "gpt:risk");
    assert_says(&run.stdout, "A real run would stop: no backend is ready");
}
