//! Starting programs, and reading what they print.

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

const CLIS: [Kind; 4] = [Kind::Claude, Kind::Codex, Kind::Gemini, Kind::Command];

fn raw(code: i32, stdout: &str, stderr: &str) -> Scripted {
    Scripted::text(stdout).mode(Mode::Raw { code, stderr: stderr.into() })
}

fn outcome(kind: Kind, reply: Scripted) -> Result<Reply, Failure> {
    let sandbox = Sandbox::fake(move |_| reply.clone());
    let result = ask(&backend(&sandbox, kind), &structured("Hello"));
    assert_tidy(&sandbox);
    result
}

fn replay(kind: Kind, code: i32, name: &str) -> Result<Reply, Failure> {
    outcome(kind, raw(code, &Sandbox::recording(kind.name(), &format!("{name}.jsonl")), ""))
}

#[test]
fn recorded_replies_are_read() {
    let review = r#"{"objections":[{"title":"No rollback step","severity":"high"}]}"#;
    for (kind, code, name, text) in [
        (Kind::Claude, 0, "ok", review),
        (Kind::Claude, 0, "stream", review),
        (Kind::Claude, 0, "reroute", review),
        (Kind::Claude, 0, "prose", "Looks fine to me."),
        (Kind::Claude, 1, "badschema", r#"{"wrong":1}"#),
        (Kind::Codex, 0, "ok", review),
        (Kind::Codex, 0, "reroute", review),
        (Kind::Codex, 0, "prose", "Looks fine to me."),
        (Kind::Codex, 0, "badschema", r#"{"wrong":1}"#),
        (Kind::Gemini, 0, "ok", review),
        (Kind::Gemini, 0, "reroute", review),
    ] {
        let reply = replay(kind, code, name).unwrap();
        assert_eq!(reply.text, text, "{kind} {name}");
        assert_eq!(reply.model.as_deref() == Some("mock-other-model"), name == "reroute");
    }
    let window = replay(Kind::Claude, 0, "ok").unwrap().window.unwrap();
    assert_eq!((window.name.as_str(), window.used), ("5-hour", 0.42));
}

#[test]
fn recorded_failures_give_the_cause_and_the_next_step() {
    for (kind, name, message) in [
        (Kind::Claude, "nologin", "not logged in; run `claude auth login`"),
        (Kind::Claude, "529", "the service is busy (529 Overloaded); try again in a minute"),
        (Kind::Claude, "leading-slash", "the reply was empty; try again"),
        (Kind::Codex, "nologin", "the login is missing or has expired; run `codex login`"),
        (Kind::Codex, "limit", "usage limit reached, resets 09:18"),
    ] {
        assert_eq!(replay(kind, 1, name).unwrap_err().message, message);
    }
    let resets_at = jiff::Timestamp::from_second(1_798_708_704).ok();
    assert_eq!(
        replay(Kind::Claude, 1, "limit").unwrap_err().kind,
        FailureKind::Quota { resets_at }
    );

    let no_login = Sandbox::recording("gemini", "nologin.stderr");
    for (code, stderr) in [(41, no_login.as_str()), (1, "IneligibleTierError: not eligible")] {
        let failure = outcome(Kind::Gemini, raw(code, "", stderr)).unwrap_err();
        assert!(failure.kind == FailureKind::Auth && failure.message.contains("no longer serves"));
    }
}

#[test]
fn output_that_stops_before_its_last_line_is_no_reply() {
    for kind in [Kind::Claude, Kind::Codex, Kind::Gemini] {
        let whole = Sandbox::recording(kind.name(), "ok.jsonl");
        let failure = outcome(kind, raw(0, &whole[..whole.len() - 20], "")).unwrap_err();
        assert_eq!(failure.kind, FailureKind::Malformed, "{kind}");
    }
}

#[test]
fn claudes_events_may_come_as_one_array_or_among_noise() {
    let whole = Sandbox::recording("claude", "ok.jsonl");
    let array = format!("[{}]", whole.lines().collect::<Vec<_>>().join(","));
    let noisy = format!("Update available\n{{\"type\":\"new\"}}\n{}", whole.replace('\n', "\r\n"));
    for output in [array, noisy] {
        assert!(outcome(Kind::Claude, raw(0, &output, "")).unwrap().text.contains("No rollback"));
    }
}

/// Runs `work` on a thread that something else keeps blocking.
async fn while_busy<T>(work: impl Future<Output = T>) -> T {
    let hog = async {
        loop {
            std::thread::sleep(std::time::Duration::from_millis(150));
            tokio::task::yield_now().await;
        }
    };
    tokio::select! {
        result = work => result,
        never = hog => never,
    }
}

#[test]
fn what_is_still_in_the_pipe_when_a_program_ends_is_read() {
    let text = "word ".repeat(40_000) + "end";
    let sandbox = Sandbox::fake(in_turn(vec![Scripted::text(&text)]));
    let backend = backend(&sandbox, Kind::Command);
    assert!(block_on(while_busy(backend.answer(&prose("Hello"), &|_| {}))).unwrap().text == text);
}

#[test]
fn a_crash_shows_its_cause_as_plain_text() {
    for kind in CLIS {
        let crash = Scripted::text("Error: disk \x1b[2Jfull\n  at main\n").mode(Mode::Crash);
        let failure = outcome(kind, crash).unwrap_err();
        assert_eq!(failure.kind, FailureKind::Crashed);
        assert!(failure.message.contains("exit code 3: Error: disk [2Jfull"), "{failure}");
    }
}

#[test]
fn a_flood_fails_and_a_grandchild_does_not_outlive_the_call() {
    for kind in CLIS {
        assert!(outcome(kind, Scripted::fail(Mode::Flood)).unwrap_err().message.contains("16 MB"));
        assert_eq!(outcome(kind, Scripted::text(NOTE).mode(Mode::Grandchild)).unwrap().text, NOTE);
    }
}

#[test]
fn a_child_is_marked_and_sees_only_what_it_needs() {
    let sandbox = Sandbox::fake(|call| {
        let private = call.spawn.folder.parent().unwrap().metadata().unwrap();
        assert_eq!(private.permissions().mode() & 0o777, 0o700);
        Scripted::text(NOTE)
    });
    let path = format!(".:{}", sandbox.home().with_file_name("bin").display());
    let passed = [("https_proxy", "http://proxy.test"), ("SSL_CERT_FILE", "/ca.pem")];
    let kept_back = ["GITHUB_TOKEN", "CLAUDECODE", "LD_PRELOAD", "ANTHROPIC_AUTH_TOKEN"];
    let variables = [&passed[..], &kept_back.map(|name| (name, "x")), &[("PATH", &path)]].concat();
    for kind in CLIS {
        ask(&backend_with(&sandbox, kind, &variables), &prose("Hello")).unwrap();
    }
    for spawn in sandbox.spawns() {
        let seen = &spawn.variables;
        assert!(seen.contains_key(CHILD_MARKER) && seen["PATH"] == path[2..], "{seen:?}");
        assert!(passed.iter().all(|(name, value)| seen[*name] == *value));
        assert!(!kept_back.iter().any(|name| seen.contains_key(*name)));
        assert!(spawn.folder.starts_with(sandbox.tmp()));
        // A Windows shim would cut the command line there.
        assert!(!spawn.argv.concat().contains('\n'));
    }
}

fn assert_missing_logins_are_found(sandbox: &Sandbox) {
    for (kind, version) in [(Kind::Claude, "2.1.358"), (Kind::Codex, "0.177.4")] {
        assert_eq!(block_on(backend(sandbox, kind).details()).version.as_deref(), Some(version));
        for (login, readiness, fix) in [
            (Login::LoggedOut, Readiness::NotLoggedIn, " login`"),
            (Login::Missing, Readiness::NotInstalled, "npm install"),
        ] {
            sandbox.set(kind.name(), login);
            let probe = block_on(backend(sandbox, kind).probe());
            assert!(
                probe.readiness == readiness && probe.fix.as_ref().unwrap().contains(fix),
                "{probe:?}"
            );
            assert!(
                ask(&backend(sandbox, kind), &prose("Hello")).unwrap_err().message.contains(fix)
            );
        }
    }
    assert!(sandbox.calls().is_empty());
}

#[test]
fn a_missing_program_or_login_comes_with_its_fix() {
    assert_missing_logins_are_found(&Sandbox::fake(in_turn(vec![])));
}

#[test]
fn codexs_network_policy_stops_no_command_that_is_outside_its_sandbox() {
    let sandbox = Sandbox::fake(in_turn(vec![]));
    // Copilot and OpenCode have no fakes.
    for kind in Kind::ALL.into_iter().filter(|kind| !kind.has_several_families()) {
        let backend = backend_with(&sandbox, kind, &[("CODEX_SANDBOX_NETWORK_DISABLED", "1")]);
        assert_eq!(ask(&backend, &prose("Hello")).unwrap().text, NOTE);
    }
}

#[test]
fn claude_codes_sandbox_is_named_when_it_may_have_caused_a_failure() {
    for (mode, is_named) in [(Mode::Cut, true), (Mode::Limit, false)] {
        let sandbox = Sandbox::fake(in_turn(vec![Scripted::fail(mode)]));
        let backend = backend_with(&sandbox, Kind::Codex, &[("SANDBOX_RUNTIME", "1")]);
        let failure = ask(&backend, &prose("Hello")).unwrap_err();
        assert_eq!(failure.message.contains("Claude Code's sandbox"), is_named, "{failure}");
    }
}

#[test]
fn a_program_is_found_off_the_path_and_by_a_path_in_the_home_folder() {
    for (kind, place, command) in [
        (Kind::Claude, ".claude/local/claude", None),
        (Kind::Codex, ".nvm/versions/node/v22.10.0/bin/codex", None),
        (Kind::Codex, "../brew/bin/codex", None),
        (Kind::Claude, "tools/claude", Some("~/tools/claude")),
    ] {
        let sandbox = Sandbox::fake(in_turn(vec![]));
        let older = sandbox.write_home(".nvm/versions/node/v22.9.0/bin/codex", "");
        if place.contains("nvm") {
            std::fs::set_permissions(older, PermissionsExt::from_mode(0o755)).unwrap();
        }
        let moved = sandbox.write_home(place, "");
        std::fs::rename(sandbox.home().join("../bin").join(kind.name()), &moved).unwrap();
        let command = Vec::from_iter(command.map(String::from));
        ask(&open(&Config { command, ..config(&sandbox, kind) }).unwrap(), &prose("Hi")).unwrap();
        let path = &sandbox.calls()[0].spawn.variables["PATH"];
        assert_eq!(path.ends_with("v22.10.0/bin"), place.contains("nvm"), "{path}");
    }
}

#[test]
fn extra_usage_is_reported_and_its_refusal_is_a_spent_limit() {
    let whole = Sandbox::recording("claude", "ok.jsonl");
    let on_extra = whole.replace(r#""isUsingOverage":false"#, r#""isUsingOverage":true"#);
    let is_extra = |output| outcome(Kind::Claude, raw(0, output, "")).unwrap().is_extra_usage;
    assert_eq!([is_extra(&whole), is_extra(&on_extra)], [false, true]);
    let said = "API Error: 400 Third-party apps now draw from your extra usage";
    let end = json!({"type": "result", "is_error": true, "api_error_status": 400, "result": said});
    let failure = outcome(Kind::Claude, raw(1, &end.to_string(), "")).unwrap_err();
    assert_eq!(failure.kind, FailureKind::Quota { resets_at: None });
}

#[test]
fn gemini_says_why_a_reply_has_no_text() {
    for (message, kind) in [
        ("The model response was blocked due to safety settings.", FailureKind::Refused),
        ("Model response was truncated because it exceeded the token limit.", FailureKind::CutOff),
    ] {
        let lines = [
            json!({"type": "error", "message": message}),
            json!({"type": "result", "status": "error"}),
        ];
        let output = lines.map(|line| format!("{line}\n")).concat();
        assert_eq!(outcome(Kind::Gemini, raw(0, &output, "")).unwrap_err().kind, kind);
    }
}

#[test]
fn a_rejected_flag_that_only_saves_tokens_is_dropped_for_good() {
    for (kind, flags) in [
        (Kind::Claude, &["--max-turns", "--include-partial-messages"][..]),
        (
            Kind::Codex,
            &["sleep_tool", "agents.enabled", "model_catalog_json", "model_providers.review"],
        ),
    ] {
        let sandbox = Sandbox::fake(in_turn(vec![]));
        flags.iter().for_each(|flag| sandbox.forget_flag(flag));
        let backend = backend(&sandbox, kind);
        ask(&backend, &prose("Hello")).unwrap();
        let spawns = sandbox.spawns().len();
        ask(&backend, &prose("Hello")).unwrap();
        assert_eq!((sandbox.spawns().len(), sandbox.calls().len()), (spawns + 1, 2));
        assert_eq!(sandbox.calls()[1].spawn.flag("model_provider"), None);
    }
}

#[test]
fn a_rejected_flag_that_safety_needs_stops_the_call() {
    for (kind, flag, version) in [
        (Kind::Claude, "--restricted", "2.1.358"),
        (Kind::Claude, "--tools", "2.1.358"),
        (Kind::Codex, "--ignore-user-config", "0.177.4"),
        (Kind::Codex, "shell_tool", "0.177.4"),
        (Kind::Codex, "web_search", "0.177.4"),
        (Kind::Gemini, "--extensions", "0.72.0"),
    ] {
        let sandbox = Sandbox::fake(in_turn(vec![]));
        sandbox.forget_flag(flag);
        let failure = ask(&backend(&sandbox, kind), &prose("Hello")).unwrap_err();
        assert_eq!(failure.kind, FailureKind::Unusable);
        assert!(
            failure.message.contains(&flag[2..]) && failure.message.contains(version),
            "{failure}"
        );
        assert!(sandbox.calls().is_empty());
    }
}

#[test]
fn codex_looks_in_the_keychain_when_its_login_is_in_no_file() {
    let sandbox = Sandbox::fake(in_turn(vec![]));
    let store = || {
        ask(&backend(&sandbox, Kind::Codex), &prose("Hello")).unwrap();
        sandbox.calls().pop().unwrap().spawn.flag("cli_auth_credentials_store").map(String::from)
    };
    assert_eq!(store(), None);
    std::fs::remove_file(sandbox.home().join(".codex/auth.json")).unwrap();
    assert_eq!(store().as_deref(), Some(r#""auto""#));
}

#[test]
fn codex_is_stopped_when_it_never_finishes_reading() {
    let command = json!({"type": "item.completed", "item": {"type": "mcp_tool_call"}});
    let output = format!("{command}\n").repeat(100) + &Sandbox::recording("codex", "ok.jsonl");
    assert_eq!(outcome(Kind::Codex, raw(0, &output, "")).unwrap_err().kind, FailureKind::CutOff);
}

#[test]
fn a_command_gets_its_model_file_and_key() {
    let sandbox = Sandbox::fake(in_turn(vec![]));
    let command =
        ["my-agent", "--model={model}", "--file", "{prompt_file}"].map(String::from).into();
    let config = Config { command, model: Some("small".into()), ..config(&sandbox, Kind::Command) };
    ask(&open(&config).unwrap(), &structured("Hello")).unwrap();
    let call = &sandbox.calls()[0];
    assert!(call.prompt.ends_with("Hello") && call.wants("note"));
    assert_eq!((call.model.as_deref(), &*call.spawn.variables["MY_KEY"]), (Some("small"), KEY));
    assert_tidy(&sandbox);
}

#[test]
fn escapes_are_undone_in_the_reply_and_in_its_stream() {
    let text = "Ask @ann about $name and @/etc/hosts.";
    for kind in [Kind::Codex, Kind::Gemini, Kind::Command] {
        let echo = |call: &Call| {
            call.prompt.lines().find(|line| line.starts_with("Ask")).map(Scripted::text)
        };
        let sandbox = Sandbox::fake(move |call| echo(call).unwrap());
        let (reply, events) = watch(&backend(&sandbox, kind), &prose(text));
        assert!(!sandbox.calls()[0].prompt.contains(text));
        assert_eq!(reply.unwrap().text, text);
        assert!(
            events.iter().all(|event| matches!(event, Event::Text(piece) if !piece.contains('\\')))
        );
    }
}

mod real_clis {
    use super::*;

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn a_missing_program_or_login_comes_with_its_fix() {
        assert_missing_logins_are_found(&Sandbox::real(in_turn(vec![])));
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn a_request_carries_little_but_ours_and_no_flag_is_rejected() {
        for (kind, spawns) in [(Kind::Claude, 3), (Kind::Codex, 5), (Kind::Gemini, 2)] {
            let sandbox = Sandbox::real(in_turn(vec![]));
            let backend = backend(&sandbox, kind);
            ask(&backend, &structured("Hello")).unwrap();
            ask(&backend, &prose("Hello")).unwrap();
            let sizes: Vec<_> = sandbox.calls().iter().map(|call| call.size).collect();
            assert!(sizes.iter().all(|&size| size < 3500), "{kind}: {sizes:?}");
            assert_eq!(sandbox.spawns().len(), spawns, "{kind}");
            assert_eq!(sandbox.calls()[0].body.to_string().matches("Be brief.").count(), 1);
        }
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn a_reply_is_not_lost_when_we_are_slow_to_read_it() {
        let text = "A line of a long plan.\n".repeat(20_000);
        for kind in [Kind::Claude, Kind::Codex, Kind::Gemini] {
            let sandbox = Sandbox::real(in_turn(vec![]));
            let reply =
                block_on(while_busy(backend(&sandbox, kind).answer(&prose(&text), &|_| {})));
            assert_eq!(reply.unwrap().text, NOTE);
        }
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn our_effort_and_output_cap_beat_the_clis_own() {
        let sandbox = Sandbox::real(in_turn(vec![]));
        let own = json!({"CLAUDE_CODE_EFFORT_LEVEL": "low", "CLAUDE_CODE_MAX_OUTPUT_TOKENS": "99"});
        sandbox.write_home(".claude/settings.json", json!({"env": own}).to_string());
        sandbox.write_home(".codex/config.toml", "model_reasoning_effort = 'low'");
        for (kind, max_output_tokens) in [(Kind::Claude, Some(9000)), (Kind::Codex, None)] {
            let config =
                Config { effort: Some("high".into()), max_output_tokens, ..config(&sandbox, kind) };
            ask(&open(&config).unwrap(), &prose("Hello")).unwrap();
        }
        let [claude, codex] = &sandbox.calls()[..] else { panic!() };
        assert_eq!(claude.body["max_tokens"], 9000);
        assert_eq!(claude.body["output_config"]["effort"], "high");
        assert_eq!(codex.body["reasoning"]["effort"], "high");
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn claude_recovers_from_a_false_refusal_and_names_the_model_that_answered() {
        let refusal = Scripted::text("I cannot help.").mode(Mode::Refusal);
        let sandbox = Sandbox::real(in_turn(vec![refusal; 2]));
        let reply = ask(&backend(&sandbox, Kind::Claude), &prose("Hello")).unwrap();
        let [first, _, last] = &sandbox.calls()[..] else { panic!() };
        assert_eq!((&*reply.text, &reply.model), (NOTE, &last.model));
        assert_ne!(first.model, last.model);
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn codex_goes_without_our_catalog_and_provider_if_the_service_rejects_them() {
        let rejection = Scripted::json(json!({"error": {"message": "tools are required"}}));
        let rejection = rejection.mode(Mode::Http { status: 400, headers: vec![] });
        let sandbox = Sandbox::real(in_turn(vec![rejection]));
        ask(&backend(&sandbox, Kind::Codex), &prose("Hello")).unwrap();
        let has = |call: &Call| {
            ["model_catalog_json", "model_provider"].map(|key| call.spawn.flag(key).is_some())
        };
        assert_eq!(sandbox.calls().iter().map(has).collect::<Vec<_>>(), [[true; 2], [false; 2]]);
    }
}

#[test]
fn codex_gets_a_folder_without_instructions_only_when_its_login_can_move() {
    let sandbox = Sandbox::fake(in_turn(vec![]));
    let is_moved = || {
        ask(&backend(&sandbox, Kind::Codex), &prose("Hello")).unwrap();
        sandbox.calls().pop().unwrap().spawn.variables.contains_key("CODEX_HOME")
    };
    assert!(!is_moved());
    sandbox.write(sandbox.home().join(".codex/AGENTS.md"), "Answer in verse.");
    assert!(is_moved());
    std::fs::remove_file(sandbox.home().join(".codex/auth.json")).unwrap();
    assert!(!is_moved());
}

#[test]
fn a_plan_without_codex_is_not_worth_a_second_call() {
    let message = "To use Codex with your ChatGPT plan, upgrade to Plus.";
    let failed = json!({"type": "turn.failed", "error": {"message": message}}).to_string();
    assert_eq!(outcome(Kind::Codex, raw(1, &failed, "")).unwrap_err().kind, FailureKind::Auth);
}

#[test]
fn a_reply_that_gemini_stopped_as_a_loop_is_cut_off() {
    let lines = [
        json!({"type": "message", "role": "assistant", "content": "First, first, first"}),
        json!({"type": "error", "message": "Loop detected, stopping execution"}),
        json!({"type": "result", "status": "success"}),
    ];
    let output = lines.map(|line| format!("{line}\n")).concat();
    assert_eq!(outcome(Kind::Gemini, raw(0, &output, "")).unwrap_err().kind, FailureKind::CutOff);
}

#[test]
fn a_filtered_reply_is_a_refusal_and_no_fault_of_claudes_settings() {
    let said = "API Error: 400 Output blocked by content filtering policy";
    let end = json!({"type": "result", "is_error": true, "api_error_status": 400, "result": said});
    let failure = outcome(Kind::Claude, raw(1, &end.to_string(), "")).unwrap_err();
    assert_eq!(failure.kind, FailureKind::Refused);
}
