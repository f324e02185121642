//! The pinned real CLIs as hosts: they load what we install, and call us.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;

use super::*;

const REQUEST: &str = "Plan the move.";

/// How many tool results the host's model has been sent. None for any other call.
fn turn(call: &Call) -> Option<usize> {
    let is_host = call.body["tools"].as_array()?.iter().any(|tool| tool["name"] == "Write");
    is_host.then(|| call.body["messages"].to_string().matches("\"tool_use_id\"").count())
}

fn tool(name: &str, input: Value) -> Reply {
    Reply::json(input).mode(Mode::Tool(name.into()))
}

/// Whether this file has the text, or any file in this folder.
fn has_text(path: &Path, text: &str) -> bool {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| has_text(&entry.path(), text)),
        Err(_) => std::fs::read_to_string(path).is_ok_and(|content| content.contains(text)),
    }
}

/// The agent writes each of these plans in turn, and tries to leave plan mode after each.
fn planner(plans: Vec<String>) -> Sandbox {
    installed(Sandbox::real(move |call| match turn(call) {
        Some(turn) if turn / 2 >= plans.len() => Reply::text("Done."),
        Some(turn) if turn % 2 == 1 => tool("ExitPlanMode", json!({})),
        Some(turn) => {
            let mut words = call.prompt.split([' ', '\n', '`']).chain(call.system.split(' '));
            let file = words.find(|word| word.contains("/plans/")).unwrap().trim_end_matches('.');
            // Claude writes its transcript a moment later, and no real model answers that soon.
            let transcripts = Path::new(file).parent().unwrap().with_file_name("projects");
            assert!(testkit::eventually(|| has_text(&transcripts, REQUEST)));
            tool("Write", json!({"file_path": file, "content": plans[turn / 2]}))
        }
        None if matches!(call.role, Role::Prose | Role::Other) => Reply::text("OK"),
        None => until_fixed(call),
    }))
}

/// Runs `claude` in plan mode. Returns what it printed up to asking the person, and the file
/// that its dialog shows them.
fn until_the_person_is_asked(sandbox: &Sandbox, flags: &[&str]) -> (String, String) {
    let mut command = sandbox.command("claude");
    command.args("-p --verbose --permission-mode plan --permission-prompt-tool stdio".split(' '));
    command.args(["--input-format=stream-json", "--output-format=stream-json"]).args(flags);
    let mut claude = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let request = json!({"type": "user", "message": {"role": "user", "content": REQUEST}});
    writeln!(claude.stdin.as_mut().unwrap(), "{request}").unwrap();
    let mut printed = String::new();
    let mut lines = BufReader::new(claude.stdout.take().unwrap()).lines().map(Result::unwrap);
    let last = lines.find_map(|line| {
        printed += &line;
        let event: Value = serde_json::from_str(&line).unwrap();
        matches!(event["type"].as_str(), Some("control_request" | "result")).then_some(event)
    });
    claude.kill().and_then(|()| claude.wait()).unwrap();
    let last = last.unwrap_or_default();
    assert_eq!(last["request"]["tool_name"], "ExitPlanMode", "{printed}");
    let file = last["request"]["input"]["planFilePath"].as_str().unwrap();
    (printed, std::fs::read_to_string(file).unwrap())
}

fn paid(sandbox: &Sandbox) -> usize {
    sandbox.calls().iter().filter(|call| matches!(call.role, Role::Review | Role::Verify)).count()
}

#[test]
#[ignore = "needs the pinned CLIs"]
fn claude_is_denied_revises_and_only_then_asks_the_person() {
    let sandbox = planner(vec![PLAN.into(), fixed_plan()]);
    sandbox.cli("init --hook");
    assert_eq!(until_the_person_is_asked(&sandbox, &[]).1, fixed_plan());
    let mut reviews = sandbox.calls().into_iter().filter(|call| call.role == Role::Review);
    assert_says(&reviews.next().unwrap().prompt, REQUEST);
    let after_denial = sandbox.calls().into_iter().find(|call| turn(call) == Some(2)).unwrap();
    assert_says(&after_denial.prompt, "[high✓] No rollback once the old database is deleted");
    let report = sandbox.cli("history show last --sink json");
    assert_eq!((report.verdict(), report.each("change")), ("approve".into(), json!(["fixed"])));
}

#[test]
#[ignore = "needs the pinned CLIs"]
fn a_stubborn_claude_reaches_the_person_and_two_registrations_pay_once() {
    let sandbox = planner(vec![PLAN.into(); 4]);
    sandbox.cli("init --hook --project");
    let plugin = format!("--plugin-dir={}", plugin(&sandbox));
    let (_, plan) = until_the_person_is_asked(&sandbox, &[&plugin]);
    assert_eq!((plan.matches("[high✓] No rollback").count(), paid(&sandbox)), (1, 5));
    assert_eq!(sandbox.calls().iter().filter_map(turn).max(), Some(5));
    assert_says(&plan, "It went back to Claude twice");
}

/// A copy of the files that make this repository a plugin.
fn plugin(sandbox: &Sandbox) -> String {
    for name in [".claude-plugin/plugin.json", ".claude-plugin/marketplace.json", "SKILL.md"] {
        sandbox.write_home(format!("plugin/{name}"), std::fs::read(repository_file(name)).unwrap());
    }
    sandbox.home().join("plugin").display().to_string()
}

#[track_caller]
fn succeeds(sandbox: &Sandbox, program: &str, words: &[&str]) -> String {
    let run = sandbox.run(program, words);
    assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
    run.stdout + &run.stderr
}

const DESCRIPTION: &str = "Has other model families attack a plan, spec, decision or diff, checks";

#[test]
#[ignore = "needs the pinned CLIs"]
fn the_repository_is_a_valid_plugin_whose_skill_hook_and_server_load() {
    let sandbox = planner(vec![PLAN.into(), fixed_plan()]);
    for path in ["", ".claude-plugin/plugin.json"].map(repository_file) {
        succeeds(&sandbox, "claude", &["plugin", "validate", "--strict", path.to_str().unwrap()]);
    }
    succeeds(&sandbox, "claude", &["plugin", "marketplace", "add", &plugin(&sandbox)]);
    succeeds(&sandbox, "claude", &["plugin", "install", "challenge-plans@challenge-plans"]);
    let (printed, plan) = until_the_person_is_asked(&sandbox, &[]);
    assert_eq!(plan, fixed_plan());
    assert_says(&printed, r#":challenge-plans","status":"connected""#);
    assert!(sandbox.calls().iter().any(|call| call.mentions(DESCRIPTION)));
}

#[test]
#[ignore = "needs the pinned CLIs"]
fn claude_calls_the_server_that_init_registered() {
    const REVIEW: &str = "mcp__challenge-plans__review";
    for scope in ["--user", "--project"] {
        let sandbox = installed(Sandbox::real(|call| match turn(call) {
            Some(0) => tool(REVIEW, json!({"files": ["plan.md"]})),
            _ if call.role == Role::Prose => Reply::text("OK"),
            _ => blocking(call),
        }));
        sandbox.write("plan.md", PLAN);
        sandbox.cli(&format!("init --agents --mcp {scope}"));
        succeeds(&sandbox, "claude", &["-p", "Review it.", "--allowedTools", REVIEW]);
        let last = sandbox.calls().into_iter().find(|call| turn(call) == Some(1)).unwrap();
        assert_says(&last.prompt, r#""verdict":"request_changes""#);
        assert!(last.mentions(DESCRIPTION));
        assert_eq!((paid(&sandbox), sandbox.survivors()), (5, vec![]));
    }
}

#[test]
#[ignore = "needs the pinned CLIs"]
fn codex_and_gemini_load_what_init_wrote() {
    for scope in ["--user", "--project"] {
        let sandbox = installed(Sandbox::real(|_| Reply::text("OK")).with("gemini", Login::ApiKey));
        sandbox.commit_and_branch();
        let project = json!(sandbox.project());
        let trust = format!("[projects.{project}]\ntrust_level = 'trusted'\n");
        sandbox.write_home(".codex/config.toml", trust);
        sandbox
            .write_home(".gemini/trustedFolders.json", format!("{{{project}: \"TRUST_FOLDER\"}}"));
        sandbox.cli(&format!("init --agents --mcp --handoffs {scope}"));

        let server = succeeds(&sandbox, "codex", &["mcp", "get", "challenge-plans"]);
        assert_says(&server, "tool_timeout_sec: 600");
        succeeds(&sandbox, "codex", &["exec", "Hello"]);
        for words in ["challenge-plans/SKILL.md", "## Review hand-offs"] {
            assert!(sandbox.calls().iter().any(|call| call.mentions(words)), "{scope}: {words}");
        }
        assert_says(&succeeds(&sandbox, "gemini", &["mcp", "list"]), "mcp (stdio) - Connected");
        assert_says(&succeeds(&sandbox, "gemini", &["skills", "list"]), DESCRIPTION);
    }
}

#[test]
#[ignore = "needs the pinned CLIs"]
fn under_codex_a_review_is_refused_inside_the_sandbox_and_runs_once_it_is_allowed() {
    let sandbox = installed(Sandbox::real(|call| match call.role {
        Role::Prose if call.tool_results.is_empty() => {
            let cmd = "challenge-plans run plan.md --profile fast --sink markdown";
            tool("exec_command", json!({"cmd": cmd, "login": false, "yield_time_ms": 30_000}))
        }
        Role::Prose => Reply::text("Done."),
        _ => clean(call),
    }));
    sandbox.write("plan.md", PLAN);
    let shown_to_codex = || {
        let words = ["exec", "--skip-git-repo-check", "--sandbox=workspace-write", "Review it."];
        succeeds(&sandbox, "codex", &words);
        sandbox.calls().pop().unwrap().tool_results.concat()
    };
    assert_says(&shown_to_codex(), "the agent's sandbox blocks the network");
    assert_eq!(paid(&sandbox), 0);
    let rule = r#"prefix_rule(pattern = ["challenge-plans"], decision = "allow")"#;
    sandbox.write_home(".codex/rules/default.rules", rule);
    assert_says(&shown_to_codex().to_lowercase(), "approve");
    assert_eq!(paid(&sandbox), 2);
}
