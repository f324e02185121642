//! What `open` makes of the settings.

use crate::support::*;

/// With no home folder, in which a CLI could have settings of its own.
fn bare(kind: Kind) -> Config {
    Config { environment: Environment::from_iter([("LANG", "C")]), ..Config::new(kind) }
}

fn with_model(kind: Kind, model: &str) -> Config {
    Config { model: Some(model.into()), ..bare(kind) }
}

#[test]
fn settings_that_could_never_work_are_refused_by_name() {
    let url = |url: &str| Config { base_url: Some(url.into()), ..with_model(Kind::OpenAi, "m") };
    let command = |word: &str| Config {
        command: vec!["a".into(), word.into()],
        ..Config::new(Kind::Command)
    };
    for (config, words) in [
        (Config::new(Kind::OpenAi), "needs `model`"),
        (Config::new(Kind::Command), "needs `command`"),
        (command("--model={model}"), "needs `model`"),
        (command("{prompt}"), "cannot take the prompt as an argument"),
        (url("localhost:11434"), "`base_url` must be a URL"),
        (url("https://me:secret@a.test"), "`base_url` cannot hold a login"),
        (url("https://a.test/v1?key=secret"), "`base_url` cannot hold a login"),
        (Config { kind: Kind::Claude, ..url("https://a.test") }, "`base_url` has no effect"),
        (Config { effort: Some("high".into()), ..command("-p") }, "`effort` has no effect"),
    ] {
        let message = open(&config).err().expect(words).to_string();
        assert!(message.contains(words) && !message.contains("secret"), "{message}");
    }
}

#[test]
fn the_context_size_comes_from_the_settings_or_the_model_or_the_kind() {
    for (config, tokens) in [
        (bare(Kind::Claude), 1_000_000),
        (with_model(Kind::Claude, "sonnet"), 1_000_000),
        (with_model(Kind::Claude, "claude-sonnet-4-6"), 200_000),
        (with_model(Kind::Claude, "opus[1m]"), 1_000_000),
        (bare(Kind::Codex), 272_000),
        (with_model(Kind::OpenAi, "google/Gemini-3-pro"), 1_000_000),
        (with_model(Kind::OpenAi, "gpt-5.2-chat-latest"), 128_000),
        (with_model(Kind::Codex, "gpt-5.3-codex-spark"), 128_000),
        (with_model(Kind::OpenAi, "qwen3"), 128_000),
        (Config { context_tokens: Some(8000), ..with_model(Kind::OpenAi, "gpt-5") }, 8000),
    ] {
        assert_eq!(open(&config).unwrap().describe().context_tokens, tokens);
    }
}

#[test]
fn the_fingerprint_follows_what_could_change_a_reply() {
    let fingerprint = |config: &Config| open(config).unwrap().describe().fingerprint;
    let base = with_model(Kind::OpenAi, "m");
    for other in [
        with_model(Kind::OpenAi, "n"),
        with_model(Kind::Anthropic, "m"),
        Config { effort: Some("low".into()), ..base.clone() },
        Config { base_url: Some("http://a.test".into()), ..base.clone() },
    ] {
        assert_ne!(fingerprint(&other), fingerprint(&base));
    }
    assert_eq!(
        fingerprint(&Config { key: Some(Secret::new(KEY)), ..base.clone() }),
        fingerprint(&base)
    );
}

#[test]
fn a_key_in_a_reply_is_hidden_and_a_plain_word_is_not() {
    let variables = [("SORT_KEY", "created_at"), ("CI_TOKEN", "made-up-token-0123456789")];
    for kind in [Kind::Command, Kind::OpenAi, Kind::Anthropic] {
        let sandbox = Sandbox::fake(|_| {
            Scripted::text(format!("{KEY} made-up-token-0123456789 created_at sk-"))
        });
        let (reply, events) = watch(&backend_with(&sandbox, kind, &variables), &prose("Hello"));
        let piece = |event| match event {
            Event::Text(piece) => piece,
            Event::Restart => panic!("what was shown had to be taken back"),
        };
        let shown: String = events.into_iter().map(piece).collect();
        assert_eq!([reply.unwrap().text, shown], ["[hidden] [hidden] created_at sk-"; 2]);
    }
}

#[test]
fn openai_itself_is_asked_to_reason_and_another_server_is_not() {
    let effort = |config: &Config| open(config).unwrap().describe().effort;
    let vendors = with_model(Kind::OpenAi, "gpt-5.4");
    assert_eq!(effort(&vendors).as_deref(), Some("medium"));
    assert_eq!(effort(&Config { base_url: Some("http://a.test".into()), ..vendors }), None);
}

#[test]
fn a_model_that_the_cli_picks_is_traced_to_its_release_and_saved_default() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::fake(in_turn(vec![]));
    let install = |path: &str, content: &str| {
        let file = sandbox.write_home(path, content);
        std::fs::set_permissions(&file, PermissionsExt::from_mode(0o755)).unwrap();
        vec![file.display().to_string()]
    };
    let sources = |kind, command: &Vec<String>, model: Option<&str>| {
        let (command, model) = (command.clone(), model.map(String::from));
        open(&Config { command, model, ..config(&sandbox, kind) }).unwrap().model_sources()
    };
    for (model, holds) in [(None, false), (Some("opus[1m]"), false), (Some("claude-opus-5"), true)]
    {
        let release = |content| sources(Kind::Claude, &install("claude", content), model);
        assert_eq!(release("old"), release("old"));
        assert_eq!(release("old") == release("newer"), holds, "{model:?}");
    }

    let launcher = install("node_modules/codex/bin/codex.js", "the same in each release");
    let codex = |version: &str, default: &str| {
        sandbox
            .write_home("node_modules/codex/package.json", json!({"version": version}).to_string());
        let list = json!({"fetched_at": version, "models": [{"slug": default}]});
        sandbox.write_home(".codex/models_cache.json", list.to_string());
        sources(Kind::Codex, &launcher, None)
    };
    assert_eq!(codex("1", "gpt-a"), codex("1", "gpt-a"));
    assert_ne!(codex("1", "gpt-a"), codex("2", "gpt-a"));
    assert_ne!(codex("1", "gpt-a"), codex("1", "gpt-b"));
    assert!(sandbox.spawns().is_empty());
}
