use crate::support::terminal::Terminal;
use crate::support::*;

#[test]
fn doctor_spends_nothing_and_gives_the_fix() {
    let sandbox = sandbox(clean).with("codex", Login::LoggedOut);
    let run = sandbox.cli("doctor --sink json");
    let report = run.json();
    assert_eq!((run.code, run.calls.len(), &report["cross_family"]), (0, 0, &json!(false)));
    let [claude, codex] = [&report["backends"][0], &report["backends"][1]];
    assert_eq!(
        [&claude["state"], &claude["billing"], &claude["family"], &codex["state"]],
        ["ready", "subscription", "claude", "not_logged_in"]
    );
    assert!(claude["version"].as_str().unwrap().starts_with("2."));
    assert_says(&sandbox.cli("doctor").stdout, "codex login");
    assert_says(&sandbox.cli("doctor gemini").stdout, "no longer serves free");
    sandbox.set("codex", Login::Ready);
    assert_says(&sandbox.cli("doctor").stdout, "Cross-family verification is possible");
}

#[test]
fn with_nothing_ready_it_exits_1() {
    let run =
        sandbox(clean).with("claude", Login::ApiKey).with("codex", Login::Missing).cli("doctor");
    assert_eq!(run.code, 1);
    ["would bill an API", "backends.claude.allow_api_key", "not installed", "challenge-plans demo"]
        .iter()
        .for_each(|words| assert_says(&run.stdout, words));
}

/// Reads the file if it can, and gives the last word that it was shown.
fn reading_model(call: &Call) -> Reply {
    call.next_use(&[("read", json!({"path": "check.txt"}))])
        .unwrap_or_else(|| Reply::json(json!({"word": call.tool_results.concat()})))
}

#[test]
fn live_makes_one_call_to_each_and_finds_an_expired_login() {
    let sandbox = sandbox(|call| match call.family {
        Family::Gpt => Reply::fail(Mode::Unauthorized),
        _ => reading_model(call),
    });
    let run = sandbox.cli("doctor --live --sink json");
    let calls = run.calls.iter().filter(|call| call.tool_results.is_empty()).count();
    assert_eq!((calls, &run.json()["ready_families"]), (2, &json!(["claude"])));
    assert_eq!(run.json()["backends"][0]["read_live"], true);
    let one = sandbox.cli("doctor codex --live");
    assert_eq!((one.code, one.calls.len()), (1, 1));
    assert_refused(&sandbox.cli("doctor codx"), "codex");
}

#[test]
fn live_fails_on_a_reply_outside_the_schema_and_warns_of_an_unread_file() {
    let sandbox = sandbox(|call| match call.family {
        Family::Gpt => Reply::text("OK"),
        _ => Reply::json(json!({"word": "guess"})),
    });
    let [claude, codex] =
        ["claude", "codex"].map(|name| sandbox.cli(&format!("doctor {name} --live")));
    assert_eq!((claude.code, codex.code), (0, 1));
    assert_says(&claude.stdout, "It read no file");
    assert_says(&codex.stdout, "did not follow the schema");
}

#[test]
fn the_route_model_and_effort_are_named_and_a_bug_report_holds_no_secret() {
    let sandbox = sandbox(clean);
    let address = "https://me:HIDDEN@gateway.test/HIDDEN?key=HIDDEN";
    let settings =
        json!({"env": {"ANTHROPIC_BASE_URL": address, "ANTHROPIC_AUTH_TOKEN": "HIDDEN"}});
    sandbox.write_home(".claude/settings.json", settings.to_string());
    sandbox
        .write_home(".codex/config.toml", "model = 'gpt-6-sol'\nmodel_reasoning_effort = 'high'");
    sandbox.cli("config set checks HIDDEN");
    for words in [&["doctor", "--report"][..], &["doctor", "--sink=terminal"]] {
        let mut command = sandbox.command(BINARY);
        let run = sandbox.run_command(command.args(words).env("OPENAI_API_KEY", "HIDDEN"), "");
        for fact in ["https://gateway.test", "ANTHROPIC_AUTH_TOKEN", "gpt-6-sol", "high effort"] {
            assert_says(&run.stdout, fact);
        }
        assert!(!run.stdout.contains("HIDDEN") && run.calls.is_empty(), "{}", run.stdout);
        if words[1] == "--report" {
            assert_says(&run.stdout, "~/.claude/settings.json");
            assert_says(&run.stdout, "Variables that are set: OPENAI_API_KEY");
        }
    }
}

#[test]
fn a_report_names_each_model_and_effort_and_any_extra_usage() {
    let sandbox = sandbox(|call| match call.family {
        Family::Claude => {
            let review = json!({"steelman": "It is sound.", "objections": []});
            let lines = [
                json!({"type": "rate_limit_event", "rate_limit_info": {"isUsingOverage": true}}),
                json!({"type": "result", "is_error": false, "structured_output": review}),
            ];
            let output = lines.map(|line| format!("{line}\n")).concat();
            Reply::text(output).mode(Mode::Raw { code: 0, stderr: String::new() })
        }
        _ => clean(call),
    });
    sandbox.write_home(".claude/settings.json", r#"{"model": "fable", "effortLevel": "xhigh"}"#);
    let text = sandbox.review("--profile fast --sink markdown").stdout;
    assert_says(&text, "Models: fable at xhigh effort; mock at medium effort.");
    assert_says(&text, "claude billed 1 call to extra usage");
    let claude = &sandbox.review("--profile fast --fresh").json()["backends"][0];
    assert_eq!(
        [&claude["models"], &claude["effort"], &claude["billed_to_extra_usage"]],
        [&json!(["fable"]), &json!("xhigh"), &json!(true)]
    );
}

const QUESTION: &str = "Is one family enough?";

#[test]
fn someone_with_one_cli_is_asked_once_and_the_answer_applies_at_once() {
    for (answer, verdict) in [("y\r", "APPROVE"), ("\r", "DISCUSS")] {
        let sandbox = sandbox(clean).with("codex", Login::Missing);
        let first = Terminal::start(&sandbox, 200, &["run", "plan.md"]);
        first.wait_for(QUESTION);
        assert!(sandbox.calls().is_empty());
        first.press(answer);
        first.wait_for(verdict);
        assert_eq!(first.finish(&sandbox), Some(0));

        let second = Terminal::start(&sandbox, 200, &["run", "plan.md"]);
        let shown = second.wait_for("replayed");
        assert!(shown.contains(verdict) && !shown.contains(QUESTION), "{shown}");
        assert!(!shown.contains("codex"), "{shown}");
    }
}

#[test]
fn a_gate_an_agent_and_an_expired_login_get_no_question() {
    for (codex, flag, code) in [
        (Login::Missing, "--enforce", 3),
        (Login::Missing, "--sink=markdown", 0),
        (Login::LoggedOut, "--profile=fast", 0),
    ] {
        let sandbox = sandbox(clean).with("codex", codex);
        let terminal = Terminal::start(&sandbox, 200, &["run", "plan.md", flag]);
        assert_eq!(terminal.finish(&sandbox), Some(code));
    }
}

/// Runs the `config set` commands that `doctor` prints, and counts them.
fn follow_doctor(sandbox: &Sandbox) -> usize {
    let shown = sandbox.cli("doctor").stdout;
    let commands = shown.lines().filter_map(|line| line.strip_prefix("  challenge-plans "));
    commands.inspect(|command| assert_eq!(sandbox.cli(command).code, 0, "{command}")).count()
}

#[test]
fn a_login_with_several_families_is_offered_only_for_those_that_are_missing() {
    let usual = sandbox(clean);
    let shown = usual.cli("doctor").stdout;
    assert!(!shown.contains("copilot") && !shown.contains("opencode"), "{shown}");
    assert_says(&usual.cli("doctor copilot").stdout, "npm install -g @github/copilot");

    let (ready, missing) = (Login::Ready, Login::Missing);
    for (claude, codex, commands) in [(ready, ready, 0), (ready, missing, 1), (missing, missing, 2)]
    {
        let sandbox = sandbox(clean).with("claude", claude).with("codex", codex);
        sandbox.set("opencode", Login::Ready);
        assert_eq!(follow_doctor(&sandbox), commands);
        let report = sandbox.cli("doctor --sink json").json();
        assert_eq!(report["ready_families"], json!(["claude", "gpt"]));
    }
}

#[test]
fn init_seats_two_families_on_one_login() {
    let sandbox = sandbox(clean).with("claude", Login::Missing).with("codex", Login::Missing);
    sandbox.set("opencode", Login::Ready);
    let terminal = Terminal::start(&sandbox, 200, &["init"]);
    terminal.wait_for("Review with opencode-claude and opencode-gpt?");
    terminal.press("y\r");
    assert_says(&terminal.wait_for("A first review?"), "claude and gpt check each other");
    terminal.press("\r");
    assert_eq!(terminal.finish(&sandbox), Some(0));
}

mod real_clis {
    use super::*;

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn copilot_alone_gives_a_review_by_two_families() {
        let sandbox = Sandbox::real(blocking).with("copilot", Login::Ready);
        ["claude", "codex"].iter().for_each(|program| sandbox.set(program, Login::Missing));
        sandbox.write("plan.md", PLAN);
        let run = sandbox.review("--enforce --families copilot");
        assert_eq!(run.outcome(), "request_changes, exit 1, 5 calls");
        for model in ["claude-sonnet-5.5", "gpt-6.1-sol"] {
            assert!(run.calls.iter().any(|call| call.model.as_deref() == Some(model)));
        }
        assert_eq!((sandbox.survivors(), sandbox.leftovers()), (vec![], vec![]));
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn live_proves_the_schema_and_a_reading_tool_in_two_small_requests() {
        let sandbox = Sandbox::real(reading_model);
        let run = sandbox.cli("doctor --live --sink json");
        assert_eq!(run.calls.len(), 4);
        assert!(run.calls.iter().all(|call| call.size < 6000 && call.wants("word")));
        for backend in &run.json()["backends"].as_array().unwrap()[..2] {
            assert_eq!((&backend["state"], &backend["read_live"]), (&json!("ready"), &json!(true)));
            assert!(run.calls.iter().any(|call| backend["model"] == json!(call.model)));
            assert_eq!(backend["effort"], "medium");
        }
    }
}
