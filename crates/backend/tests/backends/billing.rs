//! Nothing bills an API unless the settings say so.

use testkit::{API_KEY, CLAUDE_TOKEN, CODEX_TOKEN};

use crate::support::*;

const STRAY: &str = "sk-MADE-UP-STRAY-KEY";
const STRAYS: [(&str, &str); 5] = [
    ("ANTHROPIC_API_KEY", STRAY),
    ("ANTHROPIC_AUTH_TOKEN", STRAY),
    ("CODEX_API_KEY", STRAY),
    ("OPENAI_API_KEY", STRAY),
    ("GEMINI_API_KEY", STRAY),
];

/// How the probe says it is billed, and what then paid for a call.
fn payer(sandbox: &Sandbox, config: &Config) -> (Billing, String) {
    let backend = open(config).unwrap();
    let billing = block_on(backend.probe()).billing;
    ask(&backend, &prose("Hello")).unwrap();
    (billing, sandbox.calls().pop().unwrap().credentials.join(" "))
}

fn stray_keys_are_unused(sandbox: &Sandbox) {
    for (kind, token) in [(Kind::Claude, CLAUDE_TOKEN), (Kind::Codex, CODEX_TOKEN)] {
        let config = Config { environment: environment(sandbox, &STRAYS), ..Config::new(kind) };
        assert_eq!(payer(sandbox, &config), (Billing::Subscription, token.into()));
    }
}

fn allowed_keys_are_used(sandbox: &Sandbox) {
    for (kind, variable) in [(Kind::Claude, "ANTHROPIC_API_KEY"), (Kind::Codex, "CODEX_API_KEY")] {
        let environment = environment(sandbox, &[(variable, STRAY)]);
        let allowed = Config { environment, allow_api_key: true, ..Config::new(kind) };
        assert_eq!(payer(sandbox, &allowed), (Billing::PerToken, STRAY.into()));
        let (api_key_env, key) = (Some("MY_KEY".into()), Some(Secret::new(KEY)));
        let named = Config { api_key_env, key, ..config(sandbox, kind) };
        assert_eq!(payer(sandbox, &named), (Billing::PerToken, KEY.into()));
    }
}

fn saved_keys_need_permission(sandbox: &Sandbox) {
    for kind in [Kind::Claude, Kind::Codex] {
        sandbox.set(kind.name(), Login::ApiKey);
        assert_would_bill(sandbox, &config(sandbox, kind));
        let allowed = Config { allow_api_key: true, ..config(sandbox, kind) };
        assert_eq!(payer(sandbox, &allowed), (Billing::PerToken, API_KEY.into()));
    }
}

/// A call is refused even by a backend that nobody probed.
fn assert_would_bill(sandbox: &Sandbox, config: &Config) {
    let calls = sandbox.calls().len();
    let probe = block_on(open(config).unwrap().probe());
    assert_eq!(probe.readiness, Readiness::WouldBillApi, "{probe:?}");
    let failure = ask(&open(config).unwrap(), &prose("Hello")).unwrap_err();
    assert!(failure.kind == FailureKind::Auth && failure.message.contains("allow_api_key"));
    assert_eq!(sandbox.calls().len(), calls);
}

#[test]
fn a_stray_key_is_not_used() {
    stray_keys_are_unused(&Sandbox::fake(in_turn(vec![])));
}

#[test]
fn a_key_is_used_once_the_settings_allow_or_name_it() {
    allowed_keys_are_used(&Sandbox::fake(in_turn(vec![])));
}

#[test]
fn a_saved_key_is_refused_before_any_request() {
    saved_keys_need_permission(&Sandbox::fake(in_turn(vec![])));
}

#[test]
fn claude_is_stopped_if_it_starts_on_a_key_after_all() {
    let output = Sandbox::recording("claude", "ok.jsonl")
        .replace(r#""apiKeySource":"none""#, r#""apiKeySource":"apiKeyHelper""#);
    let reply = Scripted::text(output).mode(Mode::Raw { code: 0, stderr: String::new() });
    let sandbox = Sandbox::fake(in_turn(vec![reply]));
    let failure = ask(&backend(&sandbox, Kind::Claude), &structured("Hello")).unwrap_err();
    assert!(failure.message.contains("would bill apiKeyHelper"), "{failure}");
}

#[test]
fn gemini_keeps_its_login_over_a_stray_key_and_says_who_is_served() {
    let sandbox = Sandbox::fake(in_turn(vec![])).with("gemini", Login::Ready);
    let config =
        Config { environment: environment(&sandbox, &STRAYS), ..Config::new(Kind::Gemini) };
    assert_eq!(payer(&sandbox, &config), (Billing::Subscription, String::new()));
    assert!(block_on(open(&config).unwrap().probe()).fix.unwrap().contains("no longer serves"));
    for login in [Login::LoggedOut, Login::ApiKey] {
        sandbox.set("gemini", login);
        assert_would_bill(&sandbox, &config);
    }
}

mod real_clis {
    use super::*;

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn a_stray_key_is_not_used() {
        stray_keys_are_unused(&Sandbox::real(in_turn(vec![])));
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn a_key_is_used_once_the_settings_allow_or_name_it() {
        allowed_keys_are_used(&Sandbox::real(in_turn(vec![])));
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn a_saved_key_is_refused_before_any_request() {
        saved_keys_need_permission(&Sandbox::real(in_turn(vec![])));
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn whatever_claude_json_sets_beside_a_subscription_is_noticed() {
        let sandbox = Sandbox::real(in_turn(vec![]));
        for (name, value) in [STRAYS[0], STRAYS[1], ("CLAUDE_CODE_USE_BEDROCK", "1")] {
            sandbox.write_home(".claude.json", json!({"env": {name: value}}).to_string());
            assert_would_bill(&sandbox, &config(&sandbox, Kind::Claude));
        }
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn the_subscription_token_for_ci_works() {
        let sandbox = Sandbox::real(in_turn(vec![])).with("claude", Login::LoggedOut);
        let token = "sk-ant-oat01-MADE-UP-FOR-CI";
        let environment = environment(&sandbox, &[("CLAUDE_CODE_OAUTH_TOKEN", token)]);
        let config = Config { environment, ..Config::new(Kind::Claude) };
        assert_eq!(payer(&sandbox, &config), (Billing::Subscription, token.into()));
    }
}
