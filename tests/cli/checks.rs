//! The user's own commands as evidence: `--verify` and `validate`.

use std::process::Stdio;

use crate::support::*;

fn verify(sandbox: &Sandbox, command: &str, flags: &[&str]) -> Run {
    sandbox.run(
        BINARY,
        &[&["run", "plan.md", "--enforce", "--verify", "true", "--verify", command], flags]
            .concat(),
    )
}

#[test]
fn a_failed_check_blocks_whatever_the_models_say_and_is_never_replayed() {
    let sandbox = sandbox(clean);
    let command =
        r"test -e fixed || { printf 'bad \377 byte\n\033[31massert failed\033[0m\n'; exit 7; }";
    let run = verify(&sandbox, command, &[]);
    assert_eq!(
        (run.outcome(), &run.json()["project_checks"][1]["exit_code"]),
        ("request_changes, exit 1, 3 calls".into(), &json!(7))
    );
    assert_says(&verify(&sandbox, command, &["--sink", "terminal"]).stdout, "│ assert failed");
    assert_says(&verify(&sandbox, command, &["--sink", "markdown"]).stdout, "byte assert failed");
    sandbox.write("fixed", "");
    assert_eq!(verify(&sandbox, command, &[]).outcome(), "approve, exit 0, 0 calls");
}

#[test]
fn a_check_that_does_not_finish_is_inconclusive_and_leaves_nothing() {
    let sandbox = sandbox(clean);
    let run = verify(&sandbox, "sleep 600 & sleep 600", &["--verify-timeout", "1"]);
    assert_eq!(
        (run.verdict(), run.code, &run.json()["project_checks"][1]["status"]),
        ("inconclusive".into(), 3, &json!("timed_out"))
    );
    assert_eq!(verify(&sandbox, "no-such-program", &[]).verdict(), "inconclusive");
    assert!(sandbox.survivors().is_empty());
}

#[test]
fn checks_run_beside_the_reviewers_and_end_on_ctrl_c() {
    let sandbox = sandbox(|_| Reply::fail(Mode::Hang));
    let arguments = ["run", "plan.md", "--verify", "touch started; sleep 600 & sleep 600"];
    let mut child = sandbox.command(BINARY).args(arguments).stderr(Stdio::null()).spawn().unwrap();
    sandbox.wait_for_calls(3);
    sandbox.sh("n=0; until test -e started; do sleep 0.1; test $((n += 1)) -lt 600; done");
    sandbox.signal(child.id(), "INT");
    assert_eq!((child.wait().unwrap().code(), sandbox.survivors()), (Some(130), vec![]));
}

#[test]
fn a_projects_checks_run_only_when_asked_for() {
    let sandbox = sandbox(clean);
    assert_refused(&sandbox.cli("validate"), "nothing to run");
    sandbox.write(".challenge-plans/config.yaml", "checks: [touch ran]");
    sandbox.review("");
    assert!(!sandbox.project().join("ran").exists());
    let run = sandbox.cli("validate");
    assert_eq!((run.code, run.calls.len(), sandbox.project().join("ran").exists()), (0, 0, true));
}

#[test]
fn validate_explains_a_failure_once_and_exits_as_the_command_did() {
    let validate = |sandbox: &Sandbox| {
        sandbox.run(
            BINARY,
            &[
                "validate",
                "echo expected 429; exit 5",
                "--against",
                "plan.md",
                "--sink",
                "terminal",
            ],
        )
    };
    let run = validate(&sandbox(|_| Reply::text("All is well. PASSED")));
    assert_eq!((run.code, run.calls.len()), (5, 1));
    assert!(run.calls[0].mentions("expected 429") && run.calls[0].mentions(DELETE));
    assert_says(&run.stdout, "claude explains (unchecked) All is well.");
    assert_eq!(validate(&sandbox(|_| Reply::fail(Mode::Limit))).code, 5);
    assert_eq!(
        validate(&sandbox(clean).with("claude", Login::Missing).with("codex", Login::Missing)).code,
        5
    );
    let unexplained = sandbox(clean).cli("validate false --no-explain");
    assert_eq!((unexplained.code, unexplained.calls.len()), (1, 0));
}

#[test]
fn the_published_schema_is_that_of_the_report() {
    assert_published(
        "schemas/validate.schema.json",
        &report::json::schema::<report::validate::Report>(),
    );
}
