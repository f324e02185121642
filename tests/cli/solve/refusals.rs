//! What is refused before the first call.

use super::*;

#[track_caller]
fn assert_unready(run: &Run, words: &str) {
    assert_eq!((run.code, run.calls.len(), &*run.stdout), (3, 0, ""), "{}", run.stderr);
    assert_says(&run.stderr, words);
}

#[test]
fn a_remembered_limit_never_leaves_a_family_to_pass_its_own_text() {
    let sandbox = Sandbox::fake(|call| match call.family {
        Family::Gpt => codex_is_limited(call),
        _ => converging(call),
    });
    assert_eq!(solve(&sandbox, "").code, 1);
    assert_unready(&solve(&sandbox, ""), "usage limit reached");
    assert_says(&solve(&sandbox, "--dry-run").stdout, "A real run would stop");
}

#[test]
fn an_expired_login_stops_the_run_unless_the_user_chose_one_family() {
    let sandbox = writing(DRAFT).with("codex", Login::LoggedOut);
    assert_unready(&solve(&sandbox, ""), "--min-families 1");
    for words in ["--min-families 1", "--families claude", "--generator claude --critic claude"] {
        let run = solve(&sandbox, words);
        assert_eq!(run.code, 0, "{}", run.stderr);
        assert_says(&run.stderr, "claude both wrote and reviewed it");
    }
    sandbox.set("gemini", Login::Ready);
    sandbox.configure(THIRD);
    assert_says(&solve(&sandbox, "").stderr, "PASS gemini found nothing");
}

#[test]
fn a_named_role_must_be_ready() {
    for login in [Login::LoggedOut, Login::Missing] {
        let sandbox = writing(DRAFT).with("codex", login);
        for role in ["generator", "critic", "arbiter", "fallback"] {
            let run = solve(&sandbox, &format!("--{role} gpt --min-families 1"));
            assert_unready(&run, &format!("the {role} `gpt` is not ready. codex:"));
        }
    }
}

#[test]
fn a_limit_that_leaves_no_call_for_the_review_is_refused() {
    let sandbox = writing(DRAFT);
    assert_refused(&solve(&sandbox, "--max-calls 1"), "at least 2 model calls");
    assert_refused(&solve(&sandbox, "--max-calls 2 -m segmented"), "at least 3 model calls");
    assert_eq!(solve(&sandbox, "--max-calls 2").code, 0);
}

#[test]
fn a_files_name_is_no_task_and_stdin_is_read_only_for_a_dash() {
    let sandbox = writing(DRAFT);
    sandbox.write("brief.md", "Announce the sale\n");
    for words in ["solve brief.md", "solve -t brief.md"] {
        assert_refused(&sandbox.cli(words), "solve - < brief.md");
    }
    let sh = |script: String| sandbox.run("sh", &["-c", &script]);
    assert!(sh(format!("{BINARY} solve - < brief.md")).calls[0].mentions("Announce the sale"));
    let looped = sh(format!("{{ {BINARY} solve Hi; read line; echo $line; }} < brief.md"));
    assert_eq!(looped.stdout, format!("{DRAFT}Announce the sale\n"));
}
