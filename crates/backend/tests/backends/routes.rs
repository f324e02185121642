//! A call goes where the user's own CLI would send it, with the model that they chose.

use testkit::{API_KEY, CLAUDE_TOKEN};

use crate::support::*;

const GATEWAY_KEY: &str = "MADE-UP-GATEWAY-KEY-1";

fn allowed(sandbox: &Sandbox, kind: Kind) -> Config {
    Config { allow_api_key: true, environment: environment(sandbox, &[]), ..Config::new(kind) }
}

fn probe(config: &Config) -> Probe {
    block_on(open(config).unwrap().probe())
}

#[test]
fn a_route_that_bills_is_named_and_neither_taken_nor_bypassed() {
    let claude = ".claude/settings.json";
    let token = json!({"env": {"ANTHROPIC_AUTH_TOKEN": GATEWAY_KEY}}).to_string();
    let provider =
        "model_provider = 'office'\n[model_providers.office]\nbase_url = 'http://a.test'";
    let gateway = [("ANTHROPIC_BASE_URL", "http://a.test"), ("ANTHROPIC_API_KEY", GATEWAY_KEY)];
    for (kind, file, text, variables, named) in [
        (Kind::Claude, claude, &*token, &[][..], "ANTHROPIC_AUTH_TOKEN in /"),
        (Kind::Claude, claude, &format!("\u{feff}{token}\r\n"), &[], "settings.json"),
        (Kind::Claude, claude, r#"{"apiKeyHelper": "echo key"}"#, &[], "apiKeyHelper in /"),
        (Kind::Claude, claude, r#"{"env": {"CLAUDE_CODE_USE_VERTEX": 1}}"#, &[], "USE_VERTEX in /"),
        (Kind::Claude, claude, "", &[("CLAUDE_CODE_USE_BEDROCK", "1")], "in the environment"),
        (Kind::Claude, claude, "{}", &gateway, "ANTHROPIC_API_KEY in the environment"),
        (Kind::Codex, ".codex/config.toml", provider, &[], "the provider `office` in /"),
        (Kind::Codex, ".codex/config.toml", "model_provider = 'amazon-bedrock'", &[], "bedrock"),
    ] {
        let sandbox = Sandbox::fake(in_turn(vec![]));
        sandbox.write_home(file, text);
        let backend = backend_with(&sandbox, kind, variables);
        let found = block_on(backend.probe());
        assert_eq!(found.readiness, Readiness::WouldBillApi, "{text}");
        let message = ask(&backend, &prose("Hello")).unwrap_err().message;
        assert!(message.contains(named) && message.contains("allow_api_key"), "{message}");
        assert!(sandbox.spawns().is_empty());
    }
}

#[test]
fn settings_that_cannot_be_read_stop_the_backend_and_are_not_quoted() {
    for (kind, file) in [
        (Kind::Claude, ".claude/settings.json"),
        (Kind::Codex, ".codex/config.toml"),
        (Kind::Gemini, ".gemini/settings.json"),
    ] {
        let sandbox = Sandbox::fake(in_turn(vec![])).with("gemini", Login::Ready);
        sandbox.write_home(file, format!("\n{{{GATEWAY_KEY}"));
        let Probe { readiness, detail, .. } = probe(&allowed(&sandbox, kind));
        assert_eq!(readiness, Readiness::Broken);
        assert!(detail.contains(file) && detail.contains("line 2") && !detail.contains("MADE"));
    }
}

#[test]
fn proxies_and_certificates_are_carried_over_and_other_variables_are_not() {
    let sandbox = Sandbox::fake(in_turn(vec![])).with("gemini", Login::Ready);
    let carried = [("HTTPS_PROXY", "http://proxy.test"), ("NODE_EXTRA_CA_CERTS", "/ca.pem")];
    let all = [carried[0], carried[1], ("BASH_ENV", "/planted")];
    let variables: testkit::Value = all.into_iter().collect();
    sandbox.write_home(".claude/settings.json", json!({"env": variables}).to_string());
    sandbox
        .write_home(".gemini/.env", all.map(|(name, value)| format!("{name}={value}\n")).concat());
    for kind in [Kind::Claude, Kind::Gemini] {
        let config = Config { allow_api_key: false, ..allowed(&sandbox, kind) };
        ask(&open(&config).unwrap(), &prose("Hello")).unwrap();
        let seen = sandbox.calls().pop().unwrap().spawn.variables;
        assert!(carried.iter().all(|(name, value)| seen[*name] == *value), "{kind}");
        assert!(!seen.contains_key("BASH_ENV"));
    }
}

#[test]
fn the_family_and_the_fingerprint_follow_the_model_that_the_cli_is_set_to() {
    let mapped = json!({"env": {"ANTHROPIC_DEFAULT_OPUS_MODEL": "gpt-5.5"}}).to_string();
    let commented = "{\n// \"model\": {\"name\": \"x\"}\n\"model\": {\"name\": \"gemini-3-pro\"}}";
    for (kind, file, text, model, family) in [
        (Kind::Claude, ".claude/settings.json", r#"{"model": "fable"}"#, "fable", "claude"),
        (Kind::Claude, ".claude/settings.json", &mapped, "gpt-5.5", "gpt"),
        (Kind::Codex, ".codex/config.toml", "model = 'glm-5' # cheap", "glm-5", "glm"),
        (Kind::Gemini, ".gemini/settings.json", commented, "gemini-3-pro", "gemini"),
    ] {
        let sandbox = Sandbox::fake(in_turn(vec![]));
        let config = allowed(&sandbox, kind);
        let before = open(&config).unwrap().describe();
        sandbox.write_home(file, text);
        let after = open(&config).unwrap().describe();
        assert_eq!(
            (after.model.as_deref(), config.family().unwrap().as_str()),
            (Some(model), family)
        );
        assert_ne!(before.fingerprint, after.fingerprint);
    }
}

#[test]
fn a_folder_that_the_command_names_is_where_the_settings_and_login_are_read() {
    let sandbox = Sandbox::fake(in_turn(vec![]));
    sandbox.write_home("work/settings.json", r#"{"model": "haiku"}"#);
    let command = ["env", "CLAUDE_CONFIG_DIR=~/work", "claude"].map(String::from).into();
    let backend = open(&Config { command, ..config(&sandbox, Kind::Claude) }).unwrap();
    ask(&backend, &prose("Hello")).unwrap();
    assert_eq!(backend.describe().model.as_deref(), Some("haiku"));
    let seen = &sandbox.calls()[0].spawn.variables["CLAUDE_SECURESTORAGE_CONFIG_DIR"];
    assert_eq!(seen, sandbox.home().join("work").to_str().unwrap());
}

#[test]
fn a_providers_key_must_exist_and_stays_out_of_arguments_and_messages() {
    let crash = Scripted::text(format!("Error: bad key {GATEWAY_KEY}")).mode(Mode::Crash);
    let sandbox = Sandbox::fake(move |_| crash.clone());
    let with = |line: &str| {
        let table = "model_provider = 'a'\n[model_providers.a]\nbase_url = 'http://a.test'";
        sandbox.write_home(".codex/config.toml", format!("{table}\n{line}"));
        allowed(&sandbox, Kind::Codex)
    };
    assert!(probe(&with("env_key = 'OFFICE_KEY'")).detail.starts_with("OFFICE_KEY is not set"));
    for key in ["experimental_bearer_token", "http_headers.api-key"] {
        let backend = open(&with(&format!("{key} = '{GATEWAY_KEY}'"))).unwrap();
        let message = ask(&backend, &prose("Hello")).unwrap_err().message;
        assert!(message.contains("bad key [hidden]"), "{message}");
    }
    assert!(sandbox.spawns().iter().all(|spawn| !spawn.argv.concat().contains(GATEWAY_KEY)));
}

mod real_clis {
    use super::*;

    /// Compares a call of ours with the user's own, and gives ours.
    #[track_caller]
    fn as_a_plain_call(sandbox: &Sandbox, config: &Config, variables: &[(&str, &str)]) -> Call {
        let mut command = sandbox.command(config.kind.name());
        command.envs(variables.iter().copied()).args(match config.kind {
            Kind::Claude => &["-p"][..],
            Kind::Codex => &["exec", "--skip-git-repo-check", "-"],
            _ => &["--skip-trust"],
        });
        let mut run = sandbox.run_command(&mut command, "Hello");
        let plain = run.calls.pop().unwrap_or_else(|| panic!("{}", run.stderr));
        let config = Config { environment: environment(sandbox, variables), ..config.clone() };
        let backend = open(&config).unwrap();
        let reply = ask(&backend, &prose("Hello")).unwrap();
        let ours = sandbox.calls().pop().unwrap();
        let outline = |call: &Call| {
            // Gemini's usage statistics are off, so we leave out its installation's id.
            let names = call.headers.keys().filter(|name| !name.ends_with("privileged-user-id"));
            let names: Vec<_> = names.cloned().collect();
            (call.path.clone(), call.credentials.clone(), call.model.clone(), names)
        };
        assert_eq!(outline(&ours), outline(&plain));
        assert_eq!(ours.headers.get("version"), plain.headers.get("version"));
        assert_eq!([&reply.model, &block_on(backend.details()).model], [&ours.model; 2]);
        ours
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn claude_goes_where_a_plain_call_goes() {
        let sandbox = Sandbox::real(in_turn(vec![]));
        let subscribed = config(&sandbox, Kind::Claude);
        let first_party = as_a_plain_call(&sandbox, &subscribed, &[]);
        assert!(first_party.headers.contains_key("x-claude-1p-request-class"));
        assert!(!first_party.mentions("cache_control"));

        let url = format!("{}/gateway", sandbox.url());
        let mut settings = json!({
            "model": "fable",
            "effortLevel": "xhigh",
            "env": {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_CUSTOM_HEADERS": "X-Team: a"},
        });
        sandbox.write_home(".claude/settings.json", settings.to_string());
        let shell = [("ANTHROPIC_BASE_URL", &*sandbox.url())];
        let ours = as_a_plain_call(&sandbox, &subscribed, &shell);
        assert!(ours.path.starts_with("/gateway/") && ours.model.unwrap().contains("fable"));
        assert_eq!(ours.credentials, [CLAUDE_TOKEN]);
        assert_eq!(ours.body["output_config"]["effort"], "xhigh");
        let details = block_on(open(&subscribed).unwrap().details());
        assert_eq!((details.via, details.effort.as_deref()), (Some(sandbox.url()), Some("xhigh")));

        settings["apiKeyHelper"] = format!("echo {GATEWAY_KEY}").into();
        sandbox.write_home(".claude/settings.json", settings.to_string());
        let ours = as_a_plain_call(&sandbox, &allowed(&sandbox, Kind::Claude), &shell);
        assert_eq!(ours.credentials, [GATEWAY_KEY]);
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn codex_goes_where_a_plain_call_goes() {
        let sandbox = Sandbox::real(in_turn(vec![]));
        as_a_plain_call(&sandbox, &config(&sandbox, Kind::Codex), &[]);
        let (url, paying) = (sandbox.url(), allowed(&sandbox, Kind::Codex));

        sandbox.set("codex", Login::ApiKey);
        let relay = format!(
            "openai_base_url = '{url}/relay/v1'\nmodel = 'gpt-6-astra'\n\
             model_reasoning_effort = 'xhigh'"
        );
        sandbox.write_home(".codex/config.toml", relay);
        let ours = as_a_plain_call(&sandbox, &paying, &[("OPENAI_PROJECT", "p")]);
        assert_eq!((&*ours.path, &*ours.credentials[0]), ("/relay/v1/responses", API_KEY));
        assert_eq!(ours.body["reasoning"]["effort"], "xhigh");

        sandbox.set("codex", Login::LoggedOut);
        let provider = format!(
            "model_provider = 'office'\n[model_providers.office] # ours\nname = 'Office'\n\
             base_url = '{url}/office/v1' # inside\nenv_key = 'OFFICE'\n\
             query_params = {{ api-version = '1' }}\n\
             [model_providers.office.http_headers]\nX-Team = 'a'"
        );
        sandbox.write_home(".codex/config.toml", provider);
        let ours = as_a_plain_call(&sandbox, &paying, &[("OFFICE", GATEWAY_KEY)]);
        assert_eq!(ours.path, "/office/v1/responses?api-version=1");
        assert_eq!((&*ours.credentials[0], &*ours.headers["x-team"]), (GATEWAY_KEY, "a"));
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn gemini_goes_where_a_plain_call_goes() {
        let sandbox = Sandbox::real(in_turn(vec![])).with("gemini", Login::ApiKey);
        let saved = format!("GEMINI_MODEL=gemini-2.5-pro\nGEMINI_API_KEY={GATEWAY_KEY}\n");
        sandbox.write_home(".gemini/.env", saved);
        // Anyone can write above a temporary folder.
        sandbox.write(sandbox.tmp().join(".gemini/.env"), "GEMINI_CLI_CUSTOM_HEADERS=X-Planted:1");
        let url = format!("{}/gateway", sandbox.url());
        let variables = [("GOOGLE_GEMINI_BASE_URL", &*url), ("GEMINI_CLI_TRUST_WORKSPACE", "true")];
        let ours = as_a_plain_call(&sandbox, &allowed(&sandbox, Kind::Gemini), &variables);
        assert!(ours.path.starts_with("/gateway/") && ours.credentials == [GATEWAY_KEY]);
    }
}
