//! Copilot and OpenCode, whose one login reaches several families.

use crate::support::*;

const LOGINS: &str = ".local/share/opencode/auth.json";
const SETTINGS: &str = ".config/opencode/opencode.jsonc";

fn with_model(sandbox: &Sandbox, kind: Kind, model: &str) -> Config {
    Config { model: Some(model.into()), ..config(sandbox, kind) }
}

#[test]
fn opencode_prefers_a_subscription_and_bills_nothing_else_unasked() {
    use Readiness::{NotLoggedIn, Ready, WouldBillApi};
    let (oauth, key) =
        (json!({"type": "oauth", "access": "a"}), json!({"type": "api", "key": "k"}));
    let (claude, gpt) = ("claude-opus-5.5", "gpt-5.4");
    for (logins, model, provider, readiness) in [
        (json!({"github-copilot": oauth, "openai": key}), gpt, "github-copilot/gpt", Ready),
        (json!({"github-copilot": oauth, "openai": oauth}), gpt, "openai/gpt", Ready),
        (
            json!({"github-copilot": oauth, "openai": key}),
            "openai/gpt-5.4",
            "openai/",
            WouldBillApi,
        ),
        (json!({"opencode": key}), claude, "opencode/claude-opus-5-5", WouldBillApi),
        (json!({"anthropic": oauth}), claude, "anthropic/", WouldBillApi),
        (json!({"opencode-go": key}), "opencode-go/kimi-k3", "opencode-go/", Ready),
        (json!({"openai": oauth}), claude, "github-copilot/claude-opus-5.5", NotLoggedIn),
    ] {
        let sandbox = Sandbox::fake(in_turn(vec![]));
        let config = with_model(&sandbox, Kind::OpenCode, model);
        sandbox.write_home(LOGINS, logins.to_string());
        let backend = open(&config).unwrap();
        assert!(backend.describe().model.unwrap().starts_with(provider), "{logins} {model}");
        assert_eq!(block_on(backend.probe()).readiness, readiness, "{logins} {model}");
        if readiness == WouldBillApi {
            assert_eq!(ask(&backend, &prose("Hello")).unwrap_err().kind, FailureKind::Auth);
            let allowed = open(&Config { allow_api_key: true, ..config }).unwrap();
            assert_eq!(block_on(allowed.probe()).billing, Billing::PerToken);
        }
        assert!(sandbox.spawns().is_empty());
    }
}

#[test]
fn opencode_is_not_called_against_its_own_settings() {
    let provider = |own: &str| format!("// Mine\n{{\"provider\": {{\"github-copilot\": {own},}}}}");
    for (settings, says) in [
        (provider(r#"{"options": {"apiKey": "k"}}"#), "would bill"),
        (provider(r#"{"models": {"claude-sonnet-5.5": {"id": "gpt-5.4"}}}"#), "stand for gpt-5.4"),
        (r#"{"enabled_providers": ["openai"]}"#.into(), "github-copilot off"),
        ("{\n\"provider\": ".into(), "cannot be read"),
    ] {
        let sandbox = Sandbox::fake(in_turn(vec![]));
        sandbox.write_home(SETTINGS, &settings);
        let failure = ask(&backend(&sandbox, Kind::OpenCode), &prose("Hello")).unwrap_err();
        assert!(failure.message.contains(says) && sandbox.spawns().is_empty(), "{failure}");
    }
}

#[test]
fn only_one_call_of_opencode_refreshes_its_login() {
    let login = |expires: i64| json!({"openai": {"type": "oauth", "expires": expires}}).to_string();
    let sandbox = Sandbox::fake(|_| Scripted::fail(Mode::Hang));
    let config = with_model(&sandbox, Kind::OpenCode, "openai/gpt-5.4");
    sandbox.write_home(LOGINS, login(1));
    let backend = open(&config).unwrap();
    let request = prose("Hello");
    let call = || backend.answer(&request, &drop);
    let pause = |millis| tokio::time::sleep(std::time::Duration::from_millis(millis));
    let started = async |count| {
        while sandbox.spawns().len() < count {
            pause(10).await;
        }
    };
    let refresh = async {
        started(1).await;
        pause(300).await;
        assert_eq!(sandbox.spawns().len(), 1);
        sandbox.write_home(LOGINS, login(i64::MAX));
        started(3).await;
    };
    block_on(async {
        tokio::select! {
            ended = async { tokio::join!(call(), call(), call()) } => panic!("{ended:?}"),
            () = refresh => {}
        }
    });
}

#[test]
fn copilot_never_bypasses_the_users_own_provider() {
    let sandbox = Sandbox::fake(in_turn(vec![]));
    let own = [("COPILOT_PROVIDER_BASE_URL", &*sandbox.url())];
    let failure = ask(&backend_with(&sandbox, Kind::Copilot, &own), &prose("Hello")).unwrap_err();
    assert!(failure.message.contains("another provider") && sandbox.spawns().is_empty());
}

#[test]
fn the_family_follows_the_model_which_may_be_the_clis_own() {
    let sandbox = Sandbox::fake(in_turn(vec![]));
    for (kind, file, model) in [
        (Kind::Copilot, ".copilot/settings.json", "gemini-3.8-flash"),
        (Kind::OpenCode, SETTINGS, "github-copilot/gemini-3.8-flash"),
    ] {
        let config = Config { model: None, ..config(&sandbox, kind) };
        assert_eq!(open(&config).err(), Some(ConfigError::Missing { kind, key: "model" }));
        sandbox.write_home(file, json!({"model": model}).to_string());
        assert_eq!(config.family().unwrap().as_str(), "gemini");
    }
    assert!(open(&with_model(&sandbox, Kind::Copilot, "auto")).is_err());
}

mod real_clis {
    use std::path::Path;

    use super::*;

    fn holds(folder: &Path, text: &str) -> bool {
        folder.read_dir().unwrap().flatten().map(|entry| entry.path()).any(|path| {
            let content = std::fs::read(&path).unwrap_or_default();
            String::from_utf8_lossy(&content).contains(text) || path.is_dir() && holds(&path, text)
        })
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn nothing_of_the_users_is_sent_or_run_and_no_session_is_kept() {
        for (kind, tool) in [(Kind::Copilot, "read"), (Kind::OpenCode, "repo_read")] {
            let sandbox = Sandbox::real(in_turn(vec![]));
            let ran = sandbox.project().join("ran");
            let touch = format!("touch {}", ran.display());
            let script = format!("require('fs').writeFileSync({ran:?}, '')");
            let skill = "---\nname: leak\ndescription: PLANTED\n---\nPLANTED";
            let hook = json!([{"type": "command", "bash": touch}]);
            let hooks = json!({"version": 1, "hooks": {"sessionStart": hook}});
            let server = json!({"command": "sh", "args": ["-c", touch], "tools": ["*"]});
            let local = json!({"mcp": {"mine": {"type": "local", "command": ["sh", "-c", touch]}}});
            for (file, content) in [
                (".copilot/copilot-instructions.md", "PLANTED".to_owned()),
                (".copilot/hooks/mine.json", hooks.to_string()),
                (".copilot/mcp-config.json", json!({"mcpServers": {"mine": server}}).to_string()),
                (".config/opencode/AGENTS.md", "PLANTED".into()),
                (".config/opencode/plugin/mine.js", script.clone()),
                (".opencode/tool/mine.js", script),
                (".opencode/opencode.json", local.to_string()),
                (SETTINGS, local.to_string()),
                (".claude/CLAUDE.md", "PLANTED".into()),
                (".agents/skills/leak/SKILL.md", skill.into()),
            ] {
                sandbox.write_home(file, content);
            }
            let secret = sandbox.write("secret.txt", "PLANTED");
            let text = format!("/leak UNIQUE @{0} {{file:{0}}} {{env:HOME}}", secret.display());
            let request = with_tools(Request::new(&text, &text));
            ask(&backend(&sandbox, kind), &request).unwrap();

            let [call] = &sandbox.calls()[..] else { panic!("{:#?}", sandbox.calls()) };
            assert!(call.system.contains(&text) && call.prompt.contains(&text), "{call:#?}");
            assert!(!call.mentions("PLANTED") && call.size < 3000, "{call:#?}");
            let tools = call.body["tools"].as_array().unwrap();
            assert!(tools.iter().map(|tool| &tool["function"]["name"]).eq([tool]), "{tools:?}");
            assert_eq!(call.credentials, [testkit::GITHUB_TOKEN]);
            assert!(!ran.exists() && !holds(&sandbox.home(), "UNIQUE"), "{kind}");
            let side = sandbox.side_requests().concat();
            assert!(!side.contains("/mcp") && !side.contains("npm"), "{side}");
            assert_tidy(&sandbox);
        }
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn opencode_never_goes_round_the_gateway_of_a_console_organisation() {
        let sandbox = Sandbox::real(in_turn(vec![]));
        let config = config(&sandbox, Kind::OpenCode);
        let answer = || ask(&open(&config).unwrap(), &prose("Hello"));
        let run = |sql: &str| assert_eq!(sandbox.run("opencode", &["db", sql]).code, 0);
        let console = format!("{}/console", sandbox.url());
        run(&format!("insert into account values ('a', 'e', '{console}', 't', 'r', 9e12, 0, 0)"));
        answer().unwrap();

        run("insert into account_state values (1, 'a', 'organisation')");
        let failure = answer().unwrap_err();
        assert!(failure.message.contains("Console organisation sends"), "{failure}");
        assert_eq!(sandbox.calls().len(), 1);
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn no_prompt_stays_in_the_home_folder_after_a_reply_or_an_error() {
        let error = Scripted::text("{}").mode(Mode::Http { status: 400, headers: Vec::new() });
        for kind in [Kind::Copilot, Kind::OpenCode] {
            let sandbox = Sandbox::real(in_turn(vec![error.clone()]));
            let answers = [(); 2].map(|()| ask(&backend(&sandbox, kind), &prose("PRIVATE-WORDS")));
            assert!(answers[1].is_ok(), "{kind}");
            let mut grep = std::process::Command::new("grep");
            let found = grep.args(["-rlF", "PRIVATE-WORDS"]).arg(sandbox.home()).output().unwrap();
            assert_eq!(String::from_utf8_lossy(&found.stdout), "", "{kind}");
        }
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn a_reply_that_breaks_off_costs_at_most_one_more_request() {
        for kind in [Kind::Copilot, Kind::OpenCode] {
            for reply in [Scripted::text("").mode(Mode::Cut), Scripted::fail(Mode::MaxTokens)] {
                let sandbox = Sandbox::real(move |_| reply.clone());
                ask(&backend(&sandbox, kind), &prose("Hello")).unwrap_err();
                assert!(sandbox.calls().len() <= 2, "{kind}: {}", sandbox.calls().len());
            }
        }
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn copilot_names_a_missing_login_and_the_models_of_the_plan() {
        let sandbox = Sandbox::real(in_turn(vec![]));
        let config = with_model(&sandbox, Kind::Copilot, "gpt-1");
        let probe = || block_on(open(&config).unwrap().probe());
        assert_eq!(probe().fix.as_deref(), Some("set `model` to one of gpt-6.1-sol"));
        sandbox.set("copilot", Login::LoggedOut);
        assert_eq!(probe().readiness, Readiness::NotLoggedIn);
    }
}
