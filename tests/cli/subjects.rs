//! Which earlier reviews a target inherits from.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;

use crate::support::*;

const CHARGE: &str = "gateway.charge(card, total * 100)";
const PAY: &str = "def pay(card, total):\n    check_the_limit(card)\n    gateway.charge(card, total * 100)\n    return receipt_for(total)\n";
const LICENCE: &str = "# Copyright 2026 The Shop. All rights reserved.\n# Licensed under the Apache License, Version 2.0.\n";

fn objecting(call: &Call) -> Reply {
    match call.role {
        _ if !call.mentions(CHARGE) => blocking(call),
        _ if call.wants("steps") => silent(call),
        Role::Review => {
            call.review([Objection::new(3, CHARGE, "The card is charged a hundredfold")])
        }
        _ => call.confirm(3, CHARGE),
    }
}

/// No reviewer objects, and no verifier can tell.
fn silent(call: &Call) -> Reply {
    let ids = |path: [&str; 2]| if call.wants(path[0]) { call.allowed(&path) } else { Vec::new() };
    let rulings = [
        json!({"ids": ids(["rulings", "ids"]), "evidence": [], "reason": "Unclear.", "ruling": "unsure", "severity": "high"}),
    ];
    let done = |id| json!({"id": id, "evidence": [{"path": "pay.py", "line": 3, "quote": CHARGE}], "reason": "There.", "status": "done"});
    let steps: Vec<_> = ids(["steps", "id"]).into_iter().map(done).collect();
    call.fit(json!({"steelman": "Fine.", "objections": [], "rulings": rulings, "steps": steps, "unrequested": []}))
}

/// `before` leads to a blocking finding of `first`, and `between` to the run of `second`.
fn twice(before: &str, first: &str, between: &str, second: &str) -> (Value, Run) {
    let (sandbox, script) = Script::sandbox(objecting);
    sandbox.commit_and_branch();
    sandbox.write("pay.py", format!("{LICENCE}{PAY}"));
    sandbox.sh(before);
    let run =
        |line: &str| sandbox.run("sh", &["-c", &line.replace("run ", &format!("{BINARY} run "))]);
    let blocked = run(first);
    assert_eq!(blocked.verdict(), "request_changes", "{first}");
    script.set(silent);
    sandbox.sh(between);
    (blocked.each("key"), run(second))
}

const COMMIT: &str = "git add -A; git commit -qm work";
const TASK: &str = "echo '1. Charge the card.' > ../task.md";
const REMARK: &str = "echo '# A remark.' >> pay.py";

#[test]
fn the_next_change_inherits_nothing() {
    let elsewhere = "head -2 pay.py > add.py; echo 'total = a + b' >> add.py";
    for next in [REMARK, elsewhere] {
        let (commit, stage) =
            (format!("{next}; {COMMIT}"), format!("{COMMIT}; {next}; git add -A"));
        for (before, review, between) in [
            (COMMIT, "run --commit HEAD", &commit),
            (COMMIT, "git show | run -", &commit),
            ("git add -A", "run --staged", &stage),
            ("true", "run --base HEAD", &stage),
        ] {
            let (_, run) = twice(before, review, between, review);
            assert_eq!((&*run.verdict(), run.concerns()), ("approve", vec![]), "{review}: {next}");
        }
    }
}

#[test]
fn a_sibling_commit_inherits_nothing() {
    let sibling = "git checkout -qb other main; git show work:pay.py | head -2 > add.py";
    let (_, run) =
        twice(COMMIT, "run --commit HEAD", &format!("{sibling}; {COMMIT}"), "run --commit HEAD");
    assert_eq!((&*run.verdict(), run.concerns()), ("approve", vec![]));
}

#[test]
fn an_open_finding_follows_amends_rebases_and_new_names() {
    let amend = "git commit -qa --amend -m work";
    let rebase = "git commit -qa --amend -m work; git checkout -q main; echo x > other; git add -A; git commit -qm other; git rebase -q main work";
    let more = "echo '5. Tell support.' >> plan.md";
    for (before, first, between, second) in [
        (COMMIT, "run --commit HEAD", amend, "run --commit HEAD"),
        (COMMIT, "run --commit HEAD", rebase, "run --commit HEAD"),
        (COMMIT, "git show | run -", amend, "git show | run -"),
        ("git add -A", "run --staged", COMMIT, "run --commit HEAD"),
        (COMMIT, "run --base main", "git branch -m renamed", "run --base main"),
        (COMMIT, "run --base main", "git checkout -q --detach", "run --base main"),
        (COMMIT, "run --base main", "true", "run --base main ."),
        (COMMIT, "run --base main", "git mv pay.py charge.py", "run --base main"),
        (COMMIT, "run --base main pay.py", "true", "run --base main"),
        ("true", "run plan.md", &format!("{more}; mv plan.md plan2.md"), "run plan2.md"),
        ("true", "run plan.md", "mkdir docs; mv plan.md docs", "run docs/plan.md"),
        ("true", "run plan.md", more, "run ."),
        ("true", "run plan.md", "true", "run plan.md --type spec"),
        ("true", "run plan.md", &format!("{more}; mv plan.md b.md"), "run b.md --type spec"),
        (COMMIT, "run --base main", TASK, "run --base main --against ../task.md"),
        (TASK, "run --base main --against ../task.md", "true", "run --base main"),
        (
            TASK,
            "run --base main --against ../task.md",
            "true",
            "run --base main --against ../task.md --steps 1",
        ),
    ] {
        let (keys, run) = twice(before, first, &format!("{REMARK}; {between}"), second);
        assert_eq!(
            (&*run.verdict(), run.each("key")),
            ("request_changes", keys),
            "{between}: {second}"
        );
    }
}

#[test]
fn findings_that_cannot_follow_are_said_to_be_left_behind() {
    let between = "git branch -m renamed; sed 's/100/1000/' pay.py > new; mv new pay.py";
    let (_, run) = twice(COMMIT, "run --base main", between, "run --base main");
    assert_says(&run.stdout, "Left behind: 1 open finding of run");
}

#[test]
fn a_rebased_commit_whose_quotes_are_gone_says_what_it_left_behind() {
    let rebase = "sed -i.old 's/100/1000/' pay.py; rm pay.py.old; git commit -qa --amend -m work; git checkout -q main; echo x > other; git add -A; git commit -qm other; git rebase -q main work";
    let (_, run) = twice(COMMIT, "run --commit HEAD", rebase, "run --commit HEAD");
    assert_says(&run.stdout, "Left behind: 1 open finding of run");
    let (_, next) =
        twice(COMMIT, "run --commit HEAD", &format!("{REMARK}; {COMMIT}"), "run --commit HEAD");
    assert!(!next.stdout.contains("Left behind"));
}

#[test]
fn a_review_with_a_history_of_its_own_names_what_other_flags_found_since() {
    let (sandbox, script) = Script::sandbox(clean);
    sandbox.review("");
    script.set(blocking);
    assert_eq!(sandbox.review("--type spec").verdict(), "request_changes");
    assert_says(
        &sandbox.review("").stdout,
        "since this review has another --against, --steps or --type",
    );
}

#[test]
fn a_new_document_from_the_same_template_gets_none_of_a_deleted_ones_findings() {
    let between = "grep -v 'old database' plan.md > other.md; rm plan.md";
    let (_, run) = twice("true", "run plan.md", between, "run other.md");
    assert_eq!((&*run.verdict(), run.concerns()), ("approve", vec![]));
    assert_says(&run.stdout, "Left behind");
}

/// Where the stores in `format-1-subjects` were written, by the release that had format 1.
const OLD_ROOT: &str = "/tmp/shop/project";

/// Gives the sandbox one of those stores. Its subject's key holds the project's path, so that
/// index is renamed. Returns the key of the stored finding.
fn install(sandbox: &Sandbox, case: &str, subject: [&str; 2]) -> String {
    let key =
        |root: &str| challenge_plans::panel::digest(subject.map(|part| part.replace("ROOT", root)));
    let from = repository_file("tests/cli/format-1-subjects").join(case);
    let store = Path::new(".local/share/challenge-plans");
    let index = fs::read(from.join("index").join(key(OLD_ROOT))).expect("the key is format 1's");
    sandbox.write_home(store.join("index").join(key(sandbox.project().to_str().unwrap())), index);
    let run = fs::read_dir(from.join("runs")).unwrap().next().unwrap().unwrap();
    let record = fs::read_to_string(run.path()).unwrap();
    sandbox.write_home(store.join("runs").join(run.file_name()), &record);
    let findings = record.split_once(r#""findings":[{"key":""#).unwrap().1;
    findings.split('"').next().unwrap().into()
}

fn mcp_review(sandbox: &Sandbox, text: &str) -> String {
    let mut command = sandbox.command(BINARY);
    let mut server =
        command.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let call = json!({"name": "review", "arguments": {"text": text, "name": "orders"}});
    for message in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call}),
    ] {
        writeln!(server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let result = replies.find(|line| line.contains("structuredContent")).unwrap();
    server.wait().unwrap();
    result
}

const DIFF: &str = "(Diff, None, [])";
const COMMIT_SUBJECT: [&str; 2] = [r#"("ROOT", Some("refs/heads/work"), "commit", [])"#, DIFF];

#[test]
fn findings_that_format_1_stored_stay_open_with_their_keys() {
    let plan = "(Plan, None, [])";
    let against = [
        r#"("ROOT", Some("refs/heads/work"), "base", ["."])"#,
        r#"(Diff, Some("ROOT/task.md"), [1..=2])"#,
    ];
    for (case, subject, words) in [
        ("document", ["ROOT/plan.md", plan], "plan.md"),
        ("staged", [r#"("ROOT", Some("refs/heads/work"), "staged", [])"#, DIFF], "--staged"),
        ("base", [r#"("ROOT", Some("refs/heads/work"), "base", [])"#, DIFF], "--base main"),
        ("against", against, "--base main . --against task.md --steps 1-2"),
        ("commit", COMMIT_SUBJECT, "--commit HEAD"),
        ("hook", [r#"("a", None, Some("/plans/calm-otter.md"))"#, plan], ""),
        ("mcp", [r#"("ROOT", "orders")"#, plan], ""),
    ] {
        for edit in ["", "# A remark.\n"] {
            let sandbox = sandbox(silent);
            let text = format!("{PLAN}{edit}");
            sandbox.write("plan.md", &text);
            sandbox.write("task.md", "1. Charge the card.\n2. Send a receipt.\n");
            sandbox.commit_and_branch();
            sandbox.write("pay.py", format!("{PAY}{edit}"));
            sandbox.sh(if case == "staged" { "git add -A" } else { COMMIT });
            let key = install(&sandbox, case, subject);
            let report = match case {
                "hook" => {
                    let input = json!({"plan": text, "planFilePath": "/plans/calm-otter.md"});
                    let event = json!({"session_id": "a", "hook_event_name": "PreToolUse", "tool_name": "ExitPlanMode", "tool_input": input});
                    sandbox
                        .run_command(sandbox.command(BINARY).arg("hook"), event.to_string())
                        .stdout
                }
                "mcp" => mcp_review(&sandbox, &text),
                _ => sandbox.cli(&format!("run {words}")).stdout,
            };
            assert!(
                report.contains("request_changes") && report.contains(&key),
                "{case}: {report}"
            );
        }
    }
}

#[test]
fn the_child_of_a_commit_that_format_1_stored_inherits_nothing() {
    let sandbox = sandbox(silent);
    sandbox.commit_and_branch();
    sandbox.write("pay.py", PAY);
    sandbox.sh(&format!("{COMMIT}; {REMARK}; {COMMIT}"));
    install(&sandbox, "commit", COMMIT_SUBJECT);
    assert_eq!(sandbox.cli("run --commit HEAD").verdict(), "approve");
}
