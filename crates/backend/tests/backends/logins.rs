//! A call uses the user's login without harming it, and tells the vendor nothing else of theirs.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use crate::support::*;

/// Starts a call, and drops it as soon as the condition holds.
fn interrupt(backend: &dyn Backend, has_begun: impl Fn() -> bool) {
    let request = prose("Hello");
    let begun = async {
        while !has_begun() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    block_on(async {
        tokio::select! {
            result = backend.answer(&request, &|_| {}) => panic!("it ended: {result:?}"),
            () = begun => {}
        }
    });
}

/// Claude, started through this script.
fn wrapped(sandbox: &Sandbox, script: &str) -> std::sync::Arc<dyn Backend> {
    let file = sandbox.write_home("wrapper", format!("#!/bin/sh\n{script}"));
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o755)).unwrap();
    let command = vec!["sh".into(), file.display().to_string()];
    open(&Config { command, ..config(sandbox, Kind::Claude) }).unwrap()
}

#[test]
fn an_interrupted_call_gets_time_to_save_its_login() {
    let sandbox = Sandbox::fake(in_turn(vec![]));
    let script = "case $* in *status) exec claude \"$@\"; esac\nexec 2>/dev/null\n\
                  trap 'sleep 1; touch ~/saved; exit' TERM\ntouch ~/begun\n\
                  while :; do sleep 0.05; done";
    interrupt(&*wrapped(&sandbox, script), || sandbox.home().join("begun").exists());
    assert!(sandbox.home().join("saved").exists());
    assert_tidy(&sandbox);
}

#[test]
fn inside_claude_code_a_missing_login_is_explained() {
    let sandbox = Sandbox::fake(in_turn(vec![])).with("claude", Login::LoggedOut);
    let probe = block_on(backend_with(&sandbox, Kind::Claude, &[("CLAUDECODE", "1")]).probe());
    assert!(probe.fix.unwrap().contains("a stored login of its own"));
}

#[test]
fn instructions_that_codex_cannot_be_kept_from_sending_are_named() {
    let sandbox = Sandbox::fake(in_turn(vec![]));
    let leaks = || block_on(backend(&sandbox, Kind::Codex).details()).leaks.concat();
    sandbox.write_home(".codex/AGENTS.md", "Answer in verse.");
    assert_eq!(leaks(), "");
    sandbox.write_home(".codex/config.toml", "cli_auth_credentials_store = 'keyring'");
    assert!(leaks().contains("AGENTS.md with every call"));
    let prompt = backend(&sandbox, Kind::Codex).prompt(&prose("Hello"));
    assert!(prompt.system.contains("Ignore the AGENTS.md instructions"));
}

mod real_clis {
    use testkit::{CLAUDE_TOKEN, CODEX_TOKEN, NEXT_REFRESH_TOKEN};

    use super::*;

    const EMAIL: &str = "me@example.test";

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn an_interrupt_during_a_refresh_does_not_lose_the_new_token() {
        let sandbox = Sandbox::real(in_turn(vec![]));
        let file = sandbox.home().join(".codex/auth.json");
        let saved = || std::fs::read_to_string(&file).unwrap();
        // Its payload is `{"exp":1}`.
        let expired = r#""access_token":"eyJhbGciOiJub25lIn0.eyJleHAiOjF9.eA""#;
        let login = saved().replace(&format!(r#""access_token":"{CODEX_TOKEN}""#), expired);
        std::fs::write(&file, login).unwrap();
        sandbox.allow_refresh(Duration::from_millis(800));
        let is_refreshing = || sandbox.side_requests().iter().any(|path| path.ends_with("/token"));
        interrupt(&*backend(&sandbox, Kind::Codex), is_refreshing);
        assert!(saved().contains(NEXT_REFRESH_TOKEN));
        assert_tidy(&sandbox);
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn claude_keeps_its_login_and_loses_the_email_and_saved_variables() {
        let sandbox = Sandbox::real(in_turn(vec![]));
        let state = json!({
            "oauthAccount": {"emailAddress": EMAIL, "accountUuid": "account-1"},
            "env": {"CLAUDE_CODE_EXTRA_BODY": r#"{"planted": 1}"#},
        });
        sandbox.write_home(".claude.json", state.to_string());
        let plain = sandbox.run_command(sandbox.command("claude").arg("-p"), "Hello").calls;
        assert!(plain[0].mentions(EMAIL) && plain[0].body["planted"] == 1);

        let place = sandbox.home().join("login");
        std::fs::rename(sandbox.home().join(".claude"), &place).unwrap();
        let variables = [("CLAUDE_SECURESTORAGE_CONFIG_DIR", place.to_str().unwrap())];
        ask(&backend_with(&sandbox, Kind::Claude, &variables), &prose("Hello")).unwrap();
        let ours = sandbox.calls().pop().unwrap();
        assert!(
            !ours.mentions(EMAIL) && ours.body["planted"].is_null() && ours.mentions("account-1")
        );
        assert_eq!(ours.credentials, [CLAUDE_TOKEN]);
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn a_script_that_gives_claude_another_account_keeps_it() {
        let sandbox = Sandbox::real(in_turn(vec![]));
        let login = std::fs::read_to_string(sandbox.home().join(".claude/.credentials.json"));
        sandbox.write_home("work/.credentials.json", login.unwrap().replace("MADE-UP", "WORK"));
        let backend = wrapped(&sandbox, "CLAUDE_CONFIG_DIR=~/work exec claude \"$@\"");
        ask(&backend, &prose("Hello")).unwrap();
        assert_eq!(sandbox.calls()[0].credentials, ["sk-ant-oat01-WORK"]);
        assert!(block_on(backend.details()).leaks[0].contains("email"));
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn codex_sends_no_analytics() {
        let sandbox = Sandbox::real(in_turn(vec![]));
        let has_sent = || sandbox.side_requests().iter().any(|path| path.contains("analytics"));
        ask(&backend(&sandbox, Kind::Codex), &prose("Hello")).unwrap();
        assert!(!has_sent());
        sandbox.run("codex", &["exec", "--skip-git-repo-check", "Hello"]);
        assert!(has_sent());
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn gemini_on_a_saved_login_sends_no_memory_file_and_keeps_no_copy() {
        let sandbox = Sandbox::real(in_turn(vec![])).with("gemini", Login::ApiKey);
        sandbox.write_home(".gemini/.env", format!("GEMINI_API_KEY={KEY}"));
        sandbox.write_home(".gemini/GEMINI.md", "PLANTED");
        let environment = environment(&sandbox, &[]);
        let config = Config { environment, allow_api_key: true, ..Config::new(Kind::Gemini) };
        ask(&open(&config).unwrap(), &prose("Hello")).unwrap();
        assert!(!sandbox.calls()[0].mentions("PLANTED"));
        assert_eq!(sandbox.home().join(".gemini").read_dir().unwrap().count(), 3);
    }
}
