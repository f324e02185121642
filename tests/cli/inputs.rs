//! Files as people give them.

use crate::support::*;

const DIFF: &str = "diff --git a/src/pay.py b/src/pay.py
--- a/src/pay.py
+++ b/src/pay.py
@@ -100,2 +120,2 @@
     total = basket.total()
-    ensure_not_charged_before(card)
+    gateway.charge(card, total * 100)
";
const LOCK: &str = "diff --git a/Cargo.lock b/Cargo.lock\n--- a/Cargo.lock\n+++ b/Cargo.lock\n@@ -1 +1 @@\n-pinned one\n+pinned two\n";

/// Everyone objects to this quote, at a wrong line, and confirms it.
fn quoting(quote: &'static str) -> Sandbox {
    Sandbox::fake(move |call| match call.role {
        Role::Review => call.review([Objection::new(1, quote, "A problem").path("?")]),
        _ => call.rule(testkit::Ruling::Confirmed, Some("?"), 1, quote),
    })
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let sandbox = sandbox(blocking);
    let facts = |run: Run| {
        (run.json()["artifact_hash"].clone(), run.each("artifact_span"), run.each("key"))
    };
    let expected = facts(sandbox.review("--no-history"));
    let crlf = format!("\u{feff}{}", PLAN.replace('\n', "\r\n"));
    for bytes in
        [crlf.encode_utf16().flat_map(u16::to_le_bytes).collect(), crlf.clone().into_bytes()]
    {
        sandbox.write("plan.md", bytes);
        assert_eq!(facts(sandbox.review("--no-history")), expected);
    }
}

#[test]
fn unreadable_input_is_refused_with_its_cause() {
    let sandbox = sandbox(clean);
    let big = vec![b'a'; 11 << 20];
    for (bytes, words) in [
        (&b"caf\xe9"[..], "not UTF-8"),
        (b"a\0b", "NUL"),
        (b"%PDF-1.7", "convert"),
        (&big, "10 MB"),
        (b"---\nartifact_type: [spec]\n---\n", "--type"),
    ] {
        sandbox.write("plan.md", bytes);
        assert_refused(&sandbox.review(""), words);
    }
    assert_refused(&sandbox.cli("run nowhere.md"), "no such file");
}

#[test]
fn front_matter_is_sent_and_counted_and_no_section_is_demanded() {
    let sandbox = quoting("Drop the production table first");
    sandbox.write(
        "plan.md",
        "---\ntitle: a: b\u{c}\u{2028}c\nDrop the production table first.\n---\n验收标准\n====\n",
    );
    let run = sandbox.review("--type spec");
    assert_eq!(
        (run.each("artifact_span"), &run.json()["artifact_type"]),
        (json!(["L3"]), &json!("spec"))
    );
    assert!(run.calls.iter().any(|call| is_persona(call, "scope-boundary")));
}

#[test]
fn each_type_has_its_own_personas_and_tags() {
    for (kind, file, persona, tag) in [
        ("decision", PLAN, "alternatives", "weak_evidence"),
        ("diff", DIFF, "regression", "missing_test"),
    ] {
        let sandbox = sandbox(clean);
        sandbox.write("plan.md", file);
        let run = sandbox.review(&format!("--type {kind}"));
        let call = run.calls.iter().find(|call| is_persona(call, persona)).unwrap();
        assert!(call.allowed(&["objections", "tag"]).contains(&tag.into()));
    }
}

#[test]
fn several_files_a_folder_and_stdin_are_each_one_artifact() {
    let sandbox = quoting(DELETE);
    sandbox.write("specs/a.md", "# Spec\nKeep every order.\n");
    sandbox.write("specs/b.MD", PLAN);
    sandbox.write("specs/notes.txt", "not Markdown");
    for inputs in ["specs/a.md specs/b.MD", "specs"] {
        let run = sandbox.cli(&format!("run {inputs} --no-history"));
        assert_eq!((run.each("artifact_span"), run.calls.len()), (json!(["specs/b.MD:7"]), 5));
        assert!(
            run.calls[0].mentions("Keep every order") && !run.calls[0].mentions("not Markdown")
        );
    }
    assert_eq!(
        sandbox.run_command(sandbox.command(BINARY).args(["run", "-"]), PLAN).each("artifact_span"),
        json!(["L7"])
    );
}

#[test]
fn a_diff_is_detected_and_anchored_in_the_changed_file() {
    let sandbox = quoting("gateway.charge(card, total * 100)");
    sandbox.write("change", format!("{DIFF}{LOCK}"));
    let run = sandbox.cli("run change");
    assert_eq!(run.each("artifact_span"), json!(["src/pay.py:121"]));
    assert_eq!(
        run.json()["files"][1],
        json!({"path": "Cargo.lock", "added": 1, "deleted": 1, "reviewed": false, "excluded": "lock_file"})
    );
    assert!(run.calls.iter().all(|call| !call.mentions("pinned two")));
}

#[test]
fn a_finding_on_removed_lines_says_so() {
    let sandbox = quoting("ensure_not_charged_before(card)");
    sandbox.write("c.diff", DIFF);
    assert_eq!(sandbox.cli("run c.diff").each("on_removed_lines"), json!([true]));
    assert_says(
        &sandbox.cli("run c.diff --sink terminal").stdout,
        "src/pay.py:101 (removed lines)",
    );
    assert_says(&sandbox.cli("run c.diff --sink markdown").stdout, "@src/pay.py:101 (removed)");
}

#[test]
fn nothing_is_sent_for_an_empty_mistyped_or_wholly_excluded_artifact() {
    let sandbox = sandbox(clean).with("claude", Login::Missing).with("codex", Login::Missing);
    for (text, kind, outcome, words) in [
        ("\n", "plan", "schema_invalid, exit 2", "empty"),
        ("", "diff", "schema_invalid, exit 2", "--staged"),
        (PLAN, "diff", "schema_invalid, exit 2", "no unified diff"),
        (DIFF, "plan", "schema_invalid, exit 2", "--type diff"),
        (LOCK, "diff", "discuss, exit 4", "excluded"),
    ] {
        sandbox.write("plan.md", text);
        let run = sandbox.review(&format!("--type {kind} --enforce"));
        assert_eq!(run.outcome(), format!("{outcome}, 0 calls"));
        assert_says(&run.stdout, words);
    }
}

#[test]
fn the_language_comes_from_the_flag_or_else_the_variable() {
    let sandbox = sandbox(blocking);
    for (flags, language) in [(&[][..], "zh"), (&["--lang", "German"], "German")] {
        let run = sandbox.run_command(
            sandbox
                .command(BINARY)
                .args(["run", "plan.md"])
                .args(flags)
                .env("CHALLENGE_PLANS_LANG", "zh"),
            "",
        );
        assert_eq!(
            run.calls
                .iter()
                .filter(|call| call.system.contains(&format!("language: {language}")))
                .count(),
            5
        );
    }
}

#[test]
fn no_command_sends_a_secret_file_under_any_name() {
    let sandbox = sandbox(clean);
    sandbox.write(".env", "KEY=hunter2\n");
    sandbox.write("deploy", "-----BEGIN OPENSSH PRIVATE KEY-----\nhunter2\n");
    sandbox.write("c.diff", "--- /dev/null\n+++ b/.env\n@@ -0,0 +1 @@\n+KEY=hunter2\n");
    sandbox.sh("ln -s .env notes.md");
    for command in ["run plan.md --context", "ask Why --file", "weigh Which -o a -o b --context"] {
        for file in [".env", "deploy", "c.diff", "notes.md"] {
            assert_refused(&sandbox.cli(&format!("{command} {file}")), "secrets");
        }
    }
}
