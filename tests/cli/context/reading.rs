//! Models read the repository: when they may, what they get, and what that does to the cache.

use std::time::Duration;

use crate::support::*;

const CODE: &str = "fn switch() {\n    archive(OLD_DATABASE, ninety_days());\n}\n";
const ARCHIVE: &str = "archive(OLD_DATABASE, ninety_days());";
/// In every file that no model may see.
const HIDDEN: &str = "HIDDEN-TEXT";

/// A committed plan that names `src/db.rs`.
fn with_code(sandbox: Sandbox) -> Sandbox {
    sandbox.write("plan.md", format!("{PLAN}\nThe switch is in `src/db.rs`.\n"));
    sandbox.write("src/db.rs", CODE);
    sandbox.write("src/ui.rs", "fn draw() {}\n");
    sandbox.write(".gitignore", "ignored.rs\n");
    sandbox.commit_and_branch();
    sandbox
}

fn read(path: &str) -> (&'static str, Value) {
    ("read", json!({"path": path}))
}

/// Whoever has the tools uses them so, and nobody objects.
fn reader(uses: Vec<(&'static str, Value)>) -> impl Fn(&Call) -> Reply {
    move |call| call.next_use(&uses).unwrap_or_else(|| clean(call))
}

fn reading(uses: Vec<(&'static str, Value)>) -> Sandbox {
    with_code(sandbox(reader(uses)))
}

fn was_offered(run: &Run) -> bool {
    assert!(!run.calls.is_empty(), "{}", run.stderr);
    run.calls.iter().any(|call| call.tools == ["read", "search", "list"])
}

fn was_shown(run: &Run, text: &str) -> bool {
    run.calls.iter().flat_map(|call| &call.tool_results).any(|result| result.contains(text))
}

fn notices(run: &Run) -> String {
    run.json()["notices"].to_string()
}

#[test]
fn logins_are_checked_while_the_files_are_listed_and_before_any_call() {
    let sandbox = reading(vec![]);
    // This git lists nothing until a login has been checked.
    let git = sandbox.project().join("../bin/git");
    let real = std::fs::read_link(&git).unwrap();
    let wait = "case \"$*\" in *--stage*) until [ -e ~/checked ]; do sleep 0.01; done; esac";
    std::fs::remove_file(&git).unwrap();
    sandbox.write(&git, format!("#!/bin/sh\n{wait}\nexec {} \"$@\"\n", real.display()));
    sandbox.run("chmod", &["+x", "../bin/git"]);
    std::thread::scope(|scope| {
        let review = scope.spawn(|| sandbox.review(""));
        let overlaps = testkit::eventually(|| sandbox.spawns().len() == 2);
        sandbox.write_home("checked", "");
        assert!(was_offered(&review.join().unwrap()) && overlaps);
    });
    let is_check = |spawn: &testkit::Spawn| spawn.argv.contains(&"status".into());
    assert_eq!(sandbox.spawns().into_iter().filter(is_check).count(), 2);
}

#[test]
fn a_plan_about_the_code_is_read_with_it_and_the_report_lists_what_was_served() {
    let sandbox = reading(vec![read("src/db.rs"), ("search", json!({"pattern": "fn draw"}))]);
    let run = sandbox.review("");
    let json = run.json();
    assert!(was_shown(&run, &format!("2|    {ARCHIVE}")));
    assert_eq!(json["reading"]["files"], json!(["src/db.rs", "src/ui.rs"]));
    assert_eq!(json["reading"]["requests"][1]["pattern"], "fn draw");
    assert_eq!((&json["repository_read"], &json["usage"]["turns"]), (&json!(true), &json!(7)));
    assert!(run.calls.iter().all(|call| call.tools.is_empty() != call.system.contains("25 turns")));
    let shown = sandbox.review("--sink terminal --fresh").stdout;
    for words in ["names `src/db.rs`. --no-repo", "2 files, in 4 requests", "7 turns"] {
        assert_says(&shown, words);
    }
    assert_eq!((sandbox.survivors(), sandbox.leftovers()), (vec![], vec![]));
}

#[test]
fn tools_that_nobody_used_are_no_reading() {
    for uses in [vec![], vec![read("missing.rs")]] {
        let run = reading(uses).review("");
        assert!(was_offered(&run) && run.json()["repository_read"] == false);
    }
}

#[test]
fn a_text_that_names_nothing_in_the_repository_is_reviewed_alone() {
    let sandbox = reading(vec![]);
    sandbox.write("trip.md", "# Kyoto\n\nTake the train on Monday, and see three temples.\n");
    let run = sandbox.cli("run trip.md");
    assert!(!was_offered(&run));
    assert_says(&notices(&run), "names little or nothing in it. --repo lets them");
    assert!(was_offered(&sandbox.cli("run trip.md --repo")));
}

#[test]
fn a_repository_at_the_home_folder_is_never_read_unasked() {
    let sandbox = reading(vec![]);
    let mut command = sandbox.command(BINARY);
    sandbox.sh("cp -R ../home/. .");
    let run =
        sandbox.run_command(command.args(["run", "plan.md"]).env("HOME", sandbox.project()), "");
    assert!(!was_offered(&run));
    assert_says(&notices(&run), "home folder");
}

#[test]
fn a_project_that_says_false_yields_only_to_the_flag() {
    let sandbox = reading(vec![]);
    sandbox.configure("repo: true");
    sandbox.write(".challenge-plans/config.yaml", "repo: false");
    let mut command = sandbox.command(BINARY);
    let run = sandbox
        .run_command(command.args(["run", "plan.md"]).env("CHALLENGE_PLANS_REPO", "true"), "");
    assert!(!was_offered(&run));
    assert_says(&notices(&run), "`repo` is false (.challenge-plans/config.yaml)");
    assert!(was_offered(&sandbox.review("--repo")));
}

#[test]
fn an_untracked_file_is_read_only_in_a_change_or_under_the_flag() {
    let sandbox = reading(vec![("search", json!({"pattern": "TEXT"}))]);
    sandbox.write("src/new.rs", "// NEW-TEXT\n");
    for path in ["ignored.rs", "customers.csv", ".claude/settings.local.json"] {
        sandbox.write(path, HIDDEN);
    }
    sandbox.configure("repo: true");
    for (words, is_read) in [("plan.md", false), ("plan.md --repo", true), ("--base main", true)] {
        let run = sandbox.cli(&format!("run {words}"));
        assert_eq!(
            (was_shown(&run, "NEW-TEXT"), was_shown(&run, HIDDEN)),
            (is_read, false),
            "{words}"
        );
    }
}

#[test]
fn a_change_is_read_in_its_own_tree() {
    let sandbox = reading(vec![read("src/ui.rs")]);
    sandbox.sh("echo 'committed()' > src/ui.rs && git commit -qam second");
    sandbox.sh("echo 'staged()' > src/ui.rs && git add -u && echo 'unstaged()' > src/ui.rs");
    for (words, text) in [
        ("--commit HEAD", "1|committed()"),
        ("--staged", "1|staged()"),
        ("--base main", "1|unstaged()"),
    ] {
        assert!(was_shown(&sandbox.cli(&format!("run {words}")), text), "{words}");
    }
}

#[test]
fn only_an_edit_to_what_was_read_costs_a_call() {
    let sandbox = reading(vec![("list", json!({"path": "src"})), read("src/db.rs")]);
    sandbox.review("");
    sandbox.write("src/ui.rs", "fn draw_something_longer() {}\n");
    let replayed = sandbox.review("");
    assert_eq!((replayed.calls.len(), &replayed.json()["repository_read"]), (0, &json!(true)));
    sandbox.write("src/db.rs", CODE.replace("ninety", "two"));
    let run = sandbox.review("");
    assert!(was_shown(&run, "two_days"));
    assert!(run.calls.iter().all(|call| !call.tools.is_empty()), "the third seat is reused");
    assert_eq!(sandbox.review("").calls.len(), 0);
}

#[test]
fn a_quote_from_the_tree_carries_its_path_and_line() {
    let sandbox = with_code(one_objection(no_rollback().path("plan.md"), |call| {
        call.rule(testkit::Ruling::Refuted, Some("./src/db.rs"), 9, ARCHIVE)
    }));
    let run = sandbox.review("");
    let quote = &run.concerns()[0]["objections"][0]["ruling"]["quotes"][0];
    assert_eq!(
        (run.verdict(), &quote["source"], &quote["path"], &quote["line_start"]),
        ("approve".into(), &json!("repository"), &json!("src/db.rs"), &json!(2))
    );
}

/// Reads `path` again and again, until a result says to answer.
fn obedient(path: &'static str, pause: Duration) -> Sandbox {
    with_code(sandbox(move |call| {
        let is_told = call.tool_results.last().is_some_and(|last| last.contains("answer now"));
        match call.tools.is_empty() || is_told {
            true => clean(call),
            false => Reply::using("read", json!({"path": path})).after(pause),
        }
    }))
}

fn most_results(run: &Run) -> usize {
    run.calls.iter().map(|call| call.tool_results.len()).max().unwrap()
}

#[test]
fn a_seat_is_told_to_answer_when_its_turns_or_bytes_are_spent() {
    let run = obedient("src/db.rs", Duration::ZERO).review("");
    assert_eq!((run.verdict(), most_results(&run)), ("approve".into(), 25));

    let sandbox = obedient("src/ui.rs", Duration::ZERO);
    sandbox.write("src/ui.rs", "fn draw() {}\n".repeat(9000));
    let run = sandbox.review("");
    let results = run.calls.iter().map(|call| call.tool_results.concat().len());
    assert!((290_000..301_000).contains(&results.max().unwrap()));
    assert_eq!(run.verdict(), "approve");
}

#[test]
fn a_seat_is_told_to_answer_before_its_time_is_up() {
    let run = obedient("src/db.rs", Duration::from_secs(1)).review("--deadline 15");
    assert_eq!(run.verdict(), "approve");
    assert!(most_results(&run) <= 7);
}

#[test]
fn a_model_that_will_not_stop_answers_from_what_it_read_without_tools() {
    let sandbox = with_code(sandbox(|call| match call.tools.is_empty() {
        true => clean(call),
        false => Reply::using("read", json!({"path": "src/db.rs"})),
    }));
    let run = sandbox.review("");
    let retries =
        run.calls.iter().filter(|call| call.tools.is_empty() && call.prompt.contains(ARCHIVE));
    assert_eq!((run.verdict(), retries.count()), ("approve".into(), 2));
    sandbox.write("src/db.rs", "// Nothing is archived.\n");
    assert!(!sandbox.review("").calls.is_empty());
}

#[test]
fn a_backend_that_cannot_read_is_named_and_not_counted() {
    let sandbox = reading(vec![read("src/db.rs")]).with("agent", Login::Ready);
    sandbox.configure("backends: {agent: {kind: command, command: [agent], family: qwen}}");
    sandbox.forget_flag("mcp_servers.repo");
    let json = sandbox.review("--families agent,codex").json();
    assert_eq!((&json["verdict"], &json["repository_read"]), (&json!("approve"), &json!(false)));
    let shown = sandbox.review("--families agent,codex --sink terminal").stdout;
    assert_says(&shown, "agent could not read the repository: this kind of backend");
    assert_says(&shown, "codex could not read the repository: its reading tools did not start");
}

#[test]
fn a_reply_that_had_to_do_without_its_tools_is_not_reused() {
    let sandbox = reading(vec![read("src/db.rs")]);
    sandbox.forget_flag("mcp_servers.repo");
    sandbox.review("");
    let again = sandbox.review("");
    assert_eq!(again.calls.iter().map(|call| call.family).collect::<Vec<_>>(), [Family::Gpt]);
    sandbox.sh("echo '5. Tell support.' >> plan.md");
    assert_eq!(sandbox.review("").json()["coverage"]["edit_only"], false);
}

#[test]
fn every_mode_reads_when_its_text_is_about_the_repository() {
    let sandbox = with_code(sandbox(|call| {
        call.next_use(&[read("src/db.rs")]).unwrap_or_else(|| match call.role {
            Role::Vote => call.ballot(&["Keep"]),
            Role::Prose => Reply::text("It archives."),
            _ => clean(call),
        })
    }));
    for words in
        ["revise plan.md", "weigh src/db.rs? -o Keep -o Split", "ask src/db.rs? --no-mirror"]
    {
        assert!(was_shown(&sandbox.cli(words), ARCHIVE), "{words}");
        assert!(!was_offered(&sandbox.cli(&format!("{words} --no-repo"))), "{words}");
        assert!(sandbox.cli(words).calls.is_empty(), "{words}");
    }
    let event = json!({
        "session_id": "a", "hook_event_name": "PreToolUse", "tool_name": "ExitPlanMode",
        "tool_input": {"plan": format!("{PLAN}\nThen delete `src/ui.rs`.\n")},
    });
    let hook = sandbox.run_command(sandbox.command(BINARY).arg("hook"), event.to_string());
    assert!(was_shown(&hook, ARCHIVE));
}

mod real_clis {
    use super::*;

    /// Each of the three CLIs has a reading seat in one of these.
    const PANELS: [&str; 2] = ["claude,codex", "gemini,claude"];

    fn real(script: impl Fn(&Call) -> Reply + Send + Sync + 'static) -> Sandbox {
        let sandbox = with_code(Sandbox::real(script).with("gemini", Login::LoggedOut));
        sandbox.configure("backends: {gemini: {api_key_env: MY_KEY}}");
        sandbox
    }

    fn command(sandbox: &Sandbox, panel: &str) -> std::process::Command {
        let mut command = sandbox.command(BINARY);
        command.args(["run", "plan.md", "--families", panel]);
        command.env("MY_KEY", "made-up-key");
        command
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn no_tool_reaches_an_ignored_untracked_linked_secret_or_outside_file() {
        let paths =
            "ignored.rs untracked.rs link.rs linked/far.rs .env ../home/far.rs ~/far.rs .git/note";
        let each = |extra: Value| {
            let request = |path| {
                let mut request = extra.clone();
                request["path"] = json!(path);
                request
            };
            paths.split(' ').chain([".", "src/key.rs"]).map(request).collect::<Value>()
        };
        let uses = vec![
            ("read", each(json!({}))),
            ("search", each(json!({"pattern": "HIDDEN|archive"}))),
            ("list", each(json!({}))),
            ("read", json!({"path": "huge.rs"})),
            ("search", json!([{"pattern": "a".repeat(100_000)}, {"pattern": r"(\w{999}){999}"}])),
        ];
        for panel in PANELS {
            let sandbox = real(reader(uses.clone()));
            sandbox.write_home("far.rs", HIDDEN);
            sandbox.write(".env", HIDDEN);
            sandbox.write("src/key.rs", format!("let url = \"postgres://app:{HIDDEN}@db\";\n"));
            sandbox.write("huge.rs", "// big\n".repeat(300_000));
            sandbox.sh("ln -s ../home/far.rs link.rs && ln -s ../home linked && git add -A");
            for path in ["ignored.rs", "untracked.rs", ".git/note"] {
                sandbox.write(path, HIDDEN);
            }
            let run = sandbox.run_command(&mut command(&sandbox, panel), "");
            assert_eq!(run.verdict(), "approve", "{}", run.stdout);
            assert!(run.calls.iter().all(|call| !call.mentions(HIDDEN)));
            let answers = run.calls.iter().filter(|call| call.tool_results.len() == uses.len());
            let results: Vec<_> = answers.map(|call| &call.tool_results).collect();
            assert_eq!(results.len(), 2, "{panel}");
            for results in results {
                assert!(results[0].contains("postgres://app:") && results[1].contains(ARCHIVE));
                assert!(results[3].contains("too large"), "{}", results[3]);
                assert!(results[4].contains("too long") && results[4].contains("size limit"));
            }
            assert_eq!((sandbox.survivors(), sandbox.leftovers()), (vec![], vec![]));
        }
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn no_tool_server_outlives_a_run_that_is_stopped_or_killed() {
        for (panel, signal) in [(PANELS[0], "INT"), (PANELS[0], "KILL"), (PANELS[1], "KILL")] {
            let sandbox =
                real(|call| call.next_use(&[read("src/db.rs")]).unwrap_or(Reply::fail(Mode::Hang)));
            let mut command = command(&sandbox, panel);
            let quiet = std::process::Stdio::null;
            let mut child = command.stdout(quiet()).stderr(quiet()).spawn().unwrap();
            let reads =
                || sandbox.calls().iter().filter(|call| !call.tool_results.is_empty()).count();
            assert!(testkit::eventually(|| reads() == 2), "{panel}, {signal}: {} read", reads());
            sandbox.signal(child.id(), signal);
            child.wait().unwrap();
            assert_eq!(sandbox.survivors(), [0; 0], "{panel}, {signal}");
        }
    }
}
