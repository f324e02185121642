//! What is withheld, what is masked, and who is told. Every secret here is made up.

use crate::support::*;

const SECRET: &str = "made-up-0123456789";

fn login() -> String {
    format!("postgres://shop:{SECRET}@db")
}

/// With one harmless change on a branch.
fn changed(
    script: impl Fn(&Call) -> Reply + Send + Sync + 'static,
    base: &[(&str, &str)],
) -> Sandbox {
    let sandbox = sandbox(script);
    for (path, text) in base {
        sandbox.write(path, text);
    }
    sandbox.commit_and_branch();
    sandbox.write("plan.md", format!("{PLAN}5. Tell support.\n"));
    sandbox
}

fn withheld(run: &Run) -> Vec<String> {
    let files = run.json()["withheld"].as_array().unwrap().clone();
    let named = |file: &Value| format!("{} {}", file["path"], file["reason"]).replace('"', "");
    files.iter().map(named).collect()
}

fn all_saw(run: &Run, text: &str) -> bool {
    !run.calls.is_empty() && run.calls.iter().all(|call| call.mentions(text))
}

/// No call, no stream, no stored run and no file in `out` has the secret.
#[track_caller]
fn assert_no_leak(sandbox: &Sandbox, run: &Run) {
    assert!(!run.calls.is_empty(), "{}", run.stderr);
    assert!(!run.calls.iter().any(|call| call.mentions(SECRET)));
    assert!(!run.stdout.contains(SECRET) && !run.stderr.contains(SECRET));
    sandbox.sh(&format!("mkdir -p out; if grep -rl {SECRET} out \"$HOME\" >&2; then exit 1; fi"));
}

/// What the other modes make of it does not matter here.
fn in_any_mode(call: &Call) -> Reply {
    if call.wants("steelman") { clean(call) } else { Reply::text("An answer.") }
}

fn every_sink() -> String {
    let sinks = ["json", "markdown", "comment", "html", "sarif", "github", "gitlab"];
    sinks.map(|sink| format!(" --output {sink}=out/{sink}")).concat()
}

#[test]
fn every_kind_of_material_is_masked_and_counted() {
    let sandbox = sandbox(in_any_mode);
    sandbox.write("plan.md", format!("{PLAN}5. Use {}.\n", login()));
    for file in ["notes.md", ".challenge-plans/rules.md", "request.md"] {
        sandbox.write(file, format!("- Use {}.\n", login()));
    }
    let run = sandbox.review(&format!("--context notes.md --focus {}", login()));
    assert_no_leak(&sandbox, &run);
    assert!(all_saw(&run, "9|5. Use postgres://shop:[masked]@db."));
    assert_eq!((&*run.verdict(), &run.json()["masks"]), ("approve", &json!(4)));
    assert_says(
        &sandbox.cli("history show last --sink terminal").stdout,
        "Masked 4 likely secrets",
    );

    for command in [
        "run plan.md --against request.md",
        "validate false --against request.md",
        &format!("ask {} --file notes.md", login()),
        &format!("weigh {0} --option a --option {0} --context notes.md", login()),
        &format!("solve {}", login()),
    ] {
        assert_no_leak(&sandbox, &sandbox.cli(command));
    }
}

#[test]
fn the_output_of_a_check_is_masked_before_it_is_cut_stored_or_shown() {
    let sandbox = sandbox(in_any_mode);
    sandbox.write("out/.keep", "");
    sandbox.write("test.sh", "echo \"denied: $MY_API_TOKEN\"; exit 1");
    for words in [format!("run plan.md{} --verify", every_sink()), "validate".into()] {
        let mut command = sandbox.command(BINARY);
        command.env("MY_API_TOKEN", SECRET).args(words.split(' ')).arg("sh test.sh");
        let run = sandbox.run_command(&mut command, "");
        assert_no_leak(&sandbox, &run);
        assert_says(&run.stdout, "denied: [masked]");
    }
}

#[test]
fn utf_16_source_is_decoded_and_reviewed() {
    let wide = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let sandbox = sandbox(clean);
    sandbox.write("old.ps1", wide("one\r\ntwo\r\n"));
    sandbox.write("mended.js", "a\0");
    sandbox.commit_and_branch();
    sandbox.write("old.ps1", wide("one\r\nthree\r\n"));
    sandbox.write("新 a.sql", wide("-- 删除\r\nDROP TABLE customers;\r\n"));
    sandbox.write("mended.js", "b()\n");
    let run = sandbox.cli("run --base main --strict");
    assert_eq!((run.code, withheld(&run)), (0, vec![]), "{}", run.stderr);
    for line in ["-2|two", "+2|three", "删除", "+2|DROP TABLE customers;", "+1|b()"] {
        assert!(all_saw(&run, line), "{line}");
    }
}

#[test]
fn source_that_nobody_can_read_is_inconclusive_until_it_is_excluded() {
    for (path, text) in
        [("app.js", "// \0\nsteal()\n"), ("was-text", "\0steal\n"), ("tool", "#!/bin/sh\n#\0\n")]
    {
        let sandbox = changed(clean, &[("was-text", "echo\n")]);
        sandbox.write(path, text);
        let run = sandbox.cli("run --base main --strict");
        assert_eq!((&*run.verdict(), run.code), ("inconclusive", 3), "{path}");
        assert_eq!(run.json()["coverage"]["unread"], json!([path]));
        assert_eq!(
            sandbox.cli(&format!("run {path} --base main")).outcome(),
            "inconclusive, exit 0, 0 calls"
        );
        assert_eq!(sandbox.cli(&format!("run --base main --exclude {path}")).verdict(), "approve");
    }
}

#[test]
fn untracked_data_stays_and_other_untracked_files_are_named_first() {
    let sandbox = changed(clean, &[]);
    let private = [".idea/a.xml", "auth.json", "customers.csv", "dump.sql", "prod.tfvars"];
    for path in private {
        sandbox.write(path, SECRET);
    }
    sandbox.write(".github/ci.yml", "on: push\n");
    sandbox.write("migrate.sql", "SELECT 1;\n");
    let run = sandbox.cli("run --base main");
    assert_no_leak(&sandbox, &run);
    assert_says(
        run.stderr.lines().next().unwrap(),
        "Untracked, and sent with the change: .github/ci.yml and migrate.sql.",
    );
    assert!(private.iter().all(|path| all_saw(&run, &format!("{path} changed too"))));
    sandbox.sh("git add -N customers.csv");
    assert!(all_saw(&sandbox.cli("run --base main"), SECRET));
}

#[test]
fn every_sink_names_what_is_withheld() {
    let sandbox = changed(clean, &[(".gitignore", "out/\n")]);
    sandbox.write("out/.keep", "");
    sandbox.write("yarn.lock", "a\n");
    let run = sandbox.cli(&format!("run --base main --sink terminal{}", every_sink()));
    assert_says(&run.stdout, "yarn.lock (lock file)");
    sandbox.sh("test $(grep -l yarn.lock out/* | wc -l) = 7");
}

#[test]
fn a_finding_about_a_withheld_file_ends_when_that_file_changes() {
    const UPDATED: &str = "package-lock.json changed too";
    const DEPENDENCY: &str = "\"left-pad\": \"1.3.0\"";
    let script = |call: &Call| match (call.role, call.mentions(UPDATED)) {
        (Role::Review, true) => clean(call),
        (Role::Review, false) => {
            call.review([Objection::new(1, DEPENDENCY, "The lock file is stale")])
        }
        (_, true) => call.refute(0, UPDATED),
        (_, false) => call.confirm(1, DEPENDENCY),
    };
    let sandbox = changed(script, &[("package.json", "{}\n"), ("package-lock.json", "{}\n")]);
    sandbox.write("package.json", format!("{{{DEPENDENCY}}}\n"));
    assert_eq!(sandbox.cli("run --base main").verdict(), "request_changes");
    sandbox.write("package-lock.json", "{\"left-pad\": 1}\n");
    assert_eq!(sandbox.cli("run --base main").verdict(), "approve");
}

#[test]
fn a_folder_names_what_it_leaves_out() {
    let sandbox = changed(
        clean,
        &[(".gitignore", "private.md\n"), ("docs/a.md", PLAN), ("docs/old.md", "Old.")],
    );
    sandbox.write("docs/private.md", SECRET);
    for words in ["run docs", "run plan.md --context docs"] {
        let run = sandbox.cli(&format!("{words} --exclude old.md"));
        assert_no_leak(&sandbox, &run);
        assert_eq!(withheld(&run), ["docs/private.md ignored", "docs/old.md excluded"]);
        assert!(all_saw(&run, "docs/private.md (ignored by git)") && !all_saw(&run, "Old."));
    }
    for words in ["ask why --file docs", "weigh which -o a -o b --context docs"] {
        assert_says(
            &sandbox.cli(&format!("{words} --dry-run")).stderr,
            "not read: docs/private.md",
        );
    }
    sandbox.sh("ln -s ../plan.md docs/link.md");
    assert_eq!(sandbox.cli("run docs").verdict(), "inconclusive");
    assert_eq!(sandbox.cli("run docs --exclude link.md").verdict(), "approve");
}

#[test]
fn exclude_keeps_a_file_from_a_question_and_from_a_vote() {
    let sandbox = sandbox(|call| match call.role {
        Role::Vote => call.ballot(&[]),
        _ => Reply::text("It depends."),
    });
    sandbox.write(".challenge-plans/config.yaml", "exclude: [private.md]\n");
    sandbox.commit_and_branch();
    sandbox.write("docs/a.md", "For everyone.\n");
    sandbox.write("docs/private.md", "Our salaries.\n");
    sandbox.sh("git add docs; git diff --cached > change.diff");
    for files in ["docs", "change.diff"] {
        for words in ["ask why --no-mirror --file", "weigh which -o a -o b --context"] {
            let run = sandbox.cli(&format!("{words} {files}"));
            assert_says(&run.stdout, "Excluded, and not sent: docs/private.md");
            assert!(!run.calls.is_empty() && !run.stdout.contains("salaries"));
            assert!(
                run.calls.iter().all(|c| c.mentions("For everyone") && !c.mentions("salaries"))
            );
        }
    }
}

#[test]
fn the_only_file_of_a_folder_is_not_one_that_was_named_alone() {
    let sandbox = sandbox(clean);
    sandbox.write("docs/private.md", "Our salaries.\n");
    let is_sent = |words: &str| {
        let run = sandbox.cli(&format!("run {words} --exclude private.md"));
        run.calls.iter().any(|call| call.mentions("salaries"))
    };
    assert_eq!(
        ["docs", "plan.md --context docs", "docs/private.md"].map(is_sent),
        [false, false, true]
    );
}

#[test]
fn exclude_comes_from_the_base_and_adds_to_the_flag() {
    const SETTINGS: &str = ".challenge-plans/config.yaml";
    let sandbox = changed(clean, &[(SETTINGS, "exclude: [vendor/]\n")]);
    sandbox.write(SETTINGS, "exclude: [vendor/, '*.py']\n");
    for path in ["vendor/a.go", "a.snap", "pay.py"] {
        sandbox.write(path, format!("text of {path}\n"));
    }
    sandbox.write("vendor/huge.go", "line\n".repeat(2_200_000));
    let run = sandbox.cli("run --base main --exclude *.snap");
    assert_eq!(
        withheld(&run),
        ["a.snap excluded", "vendor/a.go excluded", "vendor/huge.go excluded"]
    );
    assert!(all_saw(&run, "text of pay.py") && !all_saw(&run, "text of a.snap"));
    assert_refused(&sandbox.cli("run --base main --exclude a["), "a[");
}

#[test]
fn the_user_hears_of_long_lines_large_files_and_other_encodings() {
    let line: String = (0..20_000).map(|n| format!("{n},")).collect();
    let sandbox = changed(clean, &[("data.js", &line)]);
    sandbox.write("data.js", line.replace(",9000,", ",steal(),"));
    sandbox.write("gbk.py", b"# \xC9\xBE\xB3\xFD\n");
    let run = sandbox.cli("run --base main");
    assert!(all_saw(&run, "steal()") && run.calls.iter().all(|call| call.prompt.len() < 20_000));
    assert_says(&run.stdout, "unchanged bytes of very long lines in data.js.");
    assert_says(&run.stdout, "for some characters: gbk.py.");
    sandbox.write("new.js", &line);
    let dry = sandbox.cli("run --base main --dry-run");
    for text in [dry.stdout, sandbox.cli("run --base main").stderr] {
        assert_says(&text, "new.js is 108 KB of the");
    }
}

#[test]
fn a_dry_run_says_when_the_context_leaves_no_room() {
    let sandbox = sandbox(clean);
    sandbox.write("big.md", "Some words of background.\n".repeat(150_000));
    assert_says(&sandbox.review("--context big.md --dry-run").stdout, "has room for the artifact");
}
