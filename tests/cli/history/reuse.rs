//! What is stored once, what is shared, and for how long it is used again.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use jiff::Timestamp;

use super::{files, store};
use crate::support::*;

fn stored_bytes(sandbox: &Sandbox) -> usize {
    let all = [files(sandbox, "runs"), files(sandbox, "sources")].concat();
    all.iter().map(|file| fs::read(file).unwrap().len()).sum()
}

/// Makes every stored run and reply this much older.
fn age(sandbox: &Sandbox, days: u64) {
    for file in [files(sandbox, "runs"), files(sandbox, "cache")].concat() {
        let mut stored: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        for key in ["created_at", "asked_at"] {
            if let Some(time) = stored[key].as_str().map(|time| time.parse::<Timestamp>().unwrap())
            {
                stored[key] = json!(time - Duration::from_secs(days * 86_400));
            }
        }
        fs::write(file, stored.to_string()).unwrap();
    }
}

#[test]
fn a_record_holds_its_text_once_and_a_replay_is_a_pointer_that_outlasts_pruning() {
    let sandbox = sandbox(blocking);
    let filler =
        (0..900).map(|n| format!("Step {n}: {}\n", "check the order totals again. ".repeat(3)));
    let plan = format!("{PLAN}{}", filler.collect::<String>());
    sandbox.write("plan.md", &plan);
    sandbox.write("copy.md", &plan);
    let exports_as_saved = |words: &str| {
        let run = sandbox.cli(&format!("run {words} --save saved"));
        let saved = fs::read_dir(sandbox.project().join("saved")).unwrap().next().unwrap().unwrap();
        let saved: Value = serde_json::from_slice(&fs::read(saved.path()).unwrap()).unwrap();
        assert!(saved["calls"][0]["prompt"].as_str().unwrap().contains("Step 899"));
        fs::remove_dir_all(sandbox.project().join("saved")).unwrap();
        assert!(sandbox.cli("history export last").json() == saved, "{words}");
        (run, saved)
    };
    exports_as_saved("plan.md");
    let first = stored_bytes(&sandbox);
    assert!(first < plan.len() * 3 / 2, "{first} bytes for {}", plan.len());
    exports_as_saved("plan.md");
    let (replay, saved) = exports_as_saved("copy.md --verify true");
    assert_eq!(replay.calls.len(), 0);
    assert!(stored_bytes(&sandbox) - first < plan.len() / 5);

    assert_says(&sandbox.cli("history prune --keep 1").stdout, "Deleted 2 runs");
    assert!(sandbox.cli("history export last").json() == saved);
    assert_eq!(sandbox.cli("history list --sink json").json().as_array().unwrap().len(), 1);
    sandbox.cli("history prune --all");
    assert_eq!(stored_bytes(&sandbox), 0);
    assert_eq!(fs::read(store(&sandbox).join("journal.jsonl")).unwrap(), b"");
}

#[test]
fn an_approval_is_replayed_with_its_age_and_asked_for_anew_after_a_week() {
    let (sandbox, script) = Script::sandbox(clean);
    sandbox.review("");
    script.set(blocking);
    age(&sandbox, 4);
    assert_says(&sandbox.review("--sink terminal").stdout, "from 4 days ago, was replayed");
    // The replay does not make its replies any younger.
    age(&sandbox, 4);
    let run = sandbox.review("");
    assert_eq!(run.outcome(), "request_changes, exit 0, 5 calls");
    assert_says(&run.stdout, "was not replayed");
    age(&sandbox, 60);
    assert_eq!(sandbox.review("").outcome(), "request_changes, exit 0, 0 calls");
}

#[test]
fn an_old_approval_gives_no_credit_for_the_lines_that_an_edit_left() {
    let filler = (0..200).map(|n| format!("\n## Batch {n}\n\nCompare the rows of table {n}.\n"));
    let plan = format!("{PLAN}{}", filler.collect::<String>());
    for (days, is_credited) in [(1, true), (8, false)] {
        let sandbox = sandbox(clean);
        sandbox.write("plan.md", &plan);
        sandbox.review("");
        age(&sandbox, days);
        sandbox.write("plan.md", plan.replace("Monday", "Tuesday"));
        let coverage = &sandbox.review("").json()["coverage"];
        assert_eq!(coverage["edit_only"], is_credited, "{coverage}");
    }
}

#[test]
fn a_diffs_review_does_not_age() {
    let sandbox = sandbox(clean);
    sandbox.write("a.diff", "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-limit = 1\n+limit = 2\n");
    sandbox.cli("run a.diff");
    age(&sandbox, 60);
    assert_eq!(sandbox.cli("run a.diff").outcome(), "approve, exit 0, 0 calls");
}

#[test]
fn solve_works_its_result_out_again_from_the_stored_replies() {
    let sandbox = sandbox(|call| match call.role {
        Role::Review => call.review([Objection::new(1, "It works on every device", "No proof")]),
        _ => Reply::text("It works on every device ever made."),
    });
    let solve = || sandbox.cli("solve -t Announce --sink json");
    assert_eq!(solve().json()["status"], "PENDING_REVIEW");
    let file = &files(&sandbox, "runs")[0];
    fs::write(file, fs::read_to_string(file).unwrap().replace("PENDING_REVIEW", "PASS")).unwrap();
    let again = solve();
    assert!(again.json()["replay_of"].is_string());
    assert_eq!(
        (&again.json()["status"], again.code, again.calls.len()),
        (&json!("PENDING_REVIEW"), 1, 0)
    );
}

#[test]
fn runs_of_one_text_at_once_share_their_calls() {
    let sandbox = sandbox(|call| blocking(call).after(Duration::from_millis(500)));
    let start = |_| {
        let mut command = sandbox.command(BINARY);
        command.args(["run", "plan.md", "--enforce", "-q"]).stdout(Stdio::null()).spawn().unwrap()
    };
    for mut child in [(); 3].map(start) {
        assert_eq!(child.wait().unwrap().code(), Some(1));
    }
    assert_eq!((sandbox.calls().len(), files(&sandbox, "claims")), (5, vec![]));
}
