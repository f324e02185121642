//! Nothing is paid for twice.

use super::*;

#[test]
fn an_unchanged_rerun_starts_no_cli_and_needs_no_login() {
    let sandbox = voting(|call| match call.role {
        Role::Vote => blockers::blocking_kafka(call),
        _ => call.confirm(1, blockers::RULE),
    });
    let first = vote(&sandbox, "--enforce");
    assert_eq!(result(&vote(&sandbox, "--no-history")), "s2, exit 0, 5 calls");
    let spawns = sandbox.spawns().len();
    ["claude", "codex"].iter().for_each(|cli| sandbox.set(cli, Login::LoggedOut));
    for _ in 0..2 {
        let again = vote(&sandbox, "--enforce");
        assert_eq!(
            (result(&again), sandbox.spawns().len()),
            ("s2, exit 0, 0 calls".into(), spawns)
        );
        assert_eq!(again.json()["replay_of"], first.json()["run_id"]);
        assert_eq!(again.json()["options"], first.json()["options"]);
    }
    assert_eq!(vote(&sandbox, "--fresh").code, 3);
    assert_eq!(vote(&sandbox, "--constraint Cheap").code, 3);
}

#[test]
fn a_vote_by_one_family_passes_no_gate_and_is_completed_when_a_second_arrives() {
    let sandbox = voting(for_sqs).with("codex", Login::LoggedOut);
    assert_eq!(result(&vote(&sandbox, "")), "discuss, exit 0, 2 calls");
    assert_eq!(result(&vote(&sandbox, "")), "discuss, exit 0, 0 calls");
    assert_eq!(vote(&sandbox, "").json()["notices"].as_array().unwrap().len(), 1);
    assert_eq!(vote(&sandbox, "--enforce --allow discuss").code, 3);
    sandbox.set("codex", Login::Ready);
    assert_eq!(result(&vote(&sandbox, "")), "s2, exit 0, 2 calls");
}

#[test]
fn a_vote_is_in_history_and_can_be_saved() {
    let sandbox = voting(for_sqs);
    let run = vote(&sandbox, "--save kept");
    let listed = &sandbox.cli("history list --sink json").json()[0];
    assert_eq!(
        [&listed["mode"], &listed["subject"], &listed["result"]],
        ["weigh", "Which queue?", "decided: s2"]
    );
    assert_eq!(sandbox.cli("history show").json(), run.json());
    assert_eq!(std::fs::read_dir(sandbox.project().join("kept")).unwrap().count(), 1);
}
