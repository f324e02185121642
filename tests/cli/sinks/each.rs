//! `run --each`.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{CI_FILES, alerts, pick, read, read_json};
use crate::support::*;

/// `plans/a.md` is fine, and `plans/b.md` is not.
fn plans() -> Sandbox {
    let sandbox = sandbox(|call| if call.mentions(DELETE) { blocking(call) } else { clean(call) });
    sandbox.write("plans/a.md", "# Paint the shed\n\n1. Buy green paint.\n2. Paint it.\n");
    sandbox.write("plans/b.md", PLAN);
    sandbox
}

#[test]
fn each_file_has_its_own_verdict_and_call_limit_and_the_strictest_sets_the_exit_code() {
    let sandbox = plans();
    let run = sandbox.cli("run --each plans ./plans/a.md --enforce --max-calls 5");
    assert_eq!(pick(&run.json(), "/artifact"), ["plans/a.md", "plans/b.md"]);
    assert_eq!(pick(&run.json(), "/verdict"), ["approve", "request_changes"]);
    assert_eq!((run.code, run.calls.len()), (1, 8));
    assert_says(&run.stderr, "plans/b.md gpt:");

    let alone = sandbox.cli("run plans/b.md");
    assert_eq!(alone.outcome(), "request_changes, exit 0, 0 calls");
    assert_eq!(pick(&sandbox.cli("run --each plans/a.md").json(), "/verdict"), ["approve"]);
}

#[test]
fn every_sink_is_one_document_in_which_equal_findings_stay_apart() {
    let sandbox = plans();
    let others = "--output html=r.html --output markdown=r.md --output terminal=r.txt";
    let run = sandbox.cli(&format!("run --each plans plan.md {CI_FILES} {others}"));
    assert_eq!(alerts(&sandbox, &run), ["error plans/b.md:7", "error plan.md:7"]);
    let fingerprints = pick(&read_json(&sandbox, "../r.json"), "/fingerprint");
    sandbox.review(CI_FILES);
    assert_eq!(pick(&read_json(&sandbox, "../r.json"), "/fingerprint"), fingerprints[1..]);
    assert_ne!(fingerprints[0], fingerprints[1]);

    let page = read(&sandbox, "r.html");
    assert_eq!([page.matches("<html").count(), page.matches("<header").count()], [1, 3]);
    let overview = "3 artifacts · strictest verdict: request_changes\n";
    assert!(read(&sandbox, "r.md").starts_with(&format!("# challenge-plans · {overview}")));
    assert!(read(&sandbox, "r.txt").ends_with(overview));
}

#[test]
fn a_bad_file_is_reported_and_fails_the_run_but_costs_no_other_result() {
    let sandbox = plans();
    let run = sandbox.cli(&format!("run --each plans/a.md gone.md {CI_FILES} --output json=r"));
    assert_eq!(pick(&read_json(&sandbox, "r"), "/verdict"), ["approve", "schema_invalid"]);
    assert_eq!((run.code, alerts(&sandbox, &run)), (2, vec!["error gone.md:1".into()]));
    assert_says(&run.stderr, "gone.md");

    sandbox.set("codex", Login::LoggedOut);
    let run = sandbox.cli("run --each plans --enforce");
    assert_eq!(pick(&run.json(), "/verdict"), ["approve", "inconclusive"]);
    assert_eq!((run.code, run.calls.len()), (3, 0));
}

#[test]
fn an_unreadable_file_costs_its_folder_no_other_review() {
    let sandbox = plans();
    sandbox.write("plans/aa.md", b"caf\xE9");
    let run = sandbox.cli("run --each plans");
    assert_eq!(pick(&run.json(), "/artifact"), ["plans/a.md", "plans/aa.md", "plans/b.md"]);
    assert_eq!(pick(&run.json(), "/verdict"), ["approve", "schema_invalid", "request_changes"]);
}

#[test]
fn a_whole_folder_can_be_one_of_the_artifacts() {
    let run = plans().cli("run --each --whole-folders plans plan.md");
    assert_eq!(pick(&run.json(), "/artifact"), ["plans", "plan.md"]);
}

#[test]
fn files_are_reviewed_side_by_side_after_one_probe() {
    let probes = |sandbox: &Sandbox| sandbox.spawns().len() - sandbox.calls().len();
    let alone = plans();
    alone.cli("run plans/a.md");

    // No call about the first file is answered until one about the second has arrived.
    let second_began = AtomicBool::new(false);
    let sandbox = sandbox(move |call| {
        second_began.fetch_or(call.mentions(DELETE), Ordering::SeqCst);
        assert!(testkit::eventually(|| second_began.load(Ordering::SeqCst)));
        clean(call)
    });
    sandbox.write("first.md", "# Paint the shed\n\n1. Buy green paint.\n");
    assert_eq!(sandbox.cli("run --each first.md plan.md --enforce").code, 0);
    assert_eq!(probes(&sandbox), probes(&alone));
}

#[test]
fn a_dry_run_shows_every_file_and_keeps_every_prompt() {
    let sandbox = plans();
    let run = sandbox.cli("run --each plans --prompts out");
    assert_eq!((pick(&run.json(), "/dry_run"), run.calls.len()), (vec![json!(true); 2], 0));
    assert_eq!(std::fs::read_dir(sandbox.project().join("out")).unwrap().count(), 6);
    assert_refused(&sandbox.cli("run --each --staged"), "cannot be used with");
}
