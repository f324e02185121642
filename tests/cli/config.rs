//! `config` and `init`.

use crate::support::*;

const FILE: &str = ".config/challenge-plans/config.yaml";

fn file(sandbox: &Sandbox) -> String {
    std::fs::read_to_string(sandbox.home().join(FILE)).unwrap()
}

/// A setting's value and origin.
fn shown(sandbox: &Sandbox, key: &str) -> (Value, String) {
    let json = sandbox.cli("config show --sink json").json();
    let setting = json["settings"].as_array().unwrap().iter().find(|s| s["key"] == key).unwrap();
    (setting["value"].clone(), setting["origin"].as_str().unwrap().into())
}

#[test]
fn show_gives_each_origin_and_no_secret_and_starts_nothing() {
    let sandbox = sandbox(clean);
    sandbox.configure("jobs: 2\nbackends: {x: {kind: command, family: qwen, command: [x, --key, SECRET], api_key_env: KEY}}");
    sandbox.write(".challenge-plans/config.yaml", "profile: deep");
    let mut command = sandbox.command(BINARY);
    command.args(["config", "show"]).env("KEY", "SECRET").env("CHALLENGE_PLANS_LANG", "zh");
    let run = sandbox.run_command(&mut command, "");
    assert_says(&run.stdout, &format!("Your file: {}", sandbox.home().join(FILE).display()));
    for words in [
        "jobs 2 your file",
        "profile deep .challenge-plans/config.yaml",
        "lang zh CHALLENGE_PLANS_LANG",
        "max_calls 40 default",
        "claude, codex (family gpt) and x (family qwen)",
    ] {
        assert_says(&run.stdout, words);
    }
    assert!(!run.stdout.contains("SECRET") && sandbox.spawns().is_empty());
}

#[test]
fn set_keeps_comments_and_writes_nothing_that_is_invalid() {
    let sandbox = sandbox(clean);
    sandbox.configure("# Mine\nprofile: fast # cheap\n");
    assert_eq!(sandbox.cli("config set profile deep").code, 0);
    for (words, why) in [
        ("set profil fast", "did you mean `profile`?"),
        ("set jobs -1", "not negative"),
        ("set jobs 2 --project", "a project cannot set `jobs`"),
        ("families claude,codx", "did you mean `codex`?"),
    ] {
        assert_refused(&sandbox.cli(&format!("config {words}")), why);
    }
    assert_eq!(file(&sandbox), "# Mine\nprofile: deep # cheap\n");
}

#[test]
fn set_mends_a_bad_value_and_says_when_another_source_wins() {
    let sandbox = sandbox(clean);
    sandbox.configure("profile: deeep\n");
    assert_refused(&sandbox.cli("config show"), "config.yaml:1:");
    assert_eq!(sandbox.cli("config set profile deep").stderr, "");
    assert_eq!(sandbox.cli("config set profile fast --project").stderr, "");
    assert_says(&sandbox.cli("config set profile standard").stderr, "It has no effect here");
    assert_eq!(shown(&sandbox, "profile"), (json!("fast"), ".challenge-plans/config.yaml".into()));
}

#[test]
fn codex_names_the_gpt_family_and_an_empty_string_restores_the_default() {
    let sandbox = sandbox(clean);
    let families = || sandbox.review("--fresh").json()["source_diversity"]["families"].clone();
    assert_eq!((sandbox.cli("config families claude,codex").code, families()), (0, json!(2)));
    assert_says(&sandbox.cli("config families codex").stderr, "config set panel.min_families 1");
    assert_eq!(families(), 1);
    assert_eq!((sandbox.run(BINARY, &["config", "families", ""]).code, families()), (0, json!(2)));
}

#[test]
fn init_off_a_terminal_asks_nothing_spends_nothing_and_weakens_no_gate() {
    let sandbox = sandbox(clean).with("codex", Login::LoggedOut);
    let run = sandbox.run_command(sandbox.command(BINARY).arg("init"), "y\ny\ny\n");
    assert_eq!((run.code, run.calls.len()), (0, 0));
    for words in ["codex login", "config set panel.min_families 1", "challenge-plans run plan.md"] {
        assert_says(&run.stdout, words);
    }
    assert_eq!(shown(&sandbox, "panel.min_families"), (json!(2), "default".into()));
    let starter = file(&sandbox);
    assert_eq!(sandbox.cli("config set panel.min_families 1").code, 0);
    assert!(file(&sandbox).starts_with(&starter), "{}", file(&sandbox));
}

#[test]
fn init_never_overwrites_and_its_examples_are_valid_settings() {
    let sandbox = sandbox(clean);
    assert_says(&sandbox.cli("init").stdout, "claude and gpt check each other");
    let uncommented = file(&sandbox).split_once("#\n").unwrap().1.replace("# ", "");
    sandbox.configure(&uncommented);
    assert_says(&sandbox.cli("init").stdout, "Keeping");
    assert_eq!(
        (file(&sandbox), shown(&sandbox, "backends.claude.model").0),
        (uncommented, json!("opus"))
    );
}

/// Runs `init` on a terminal, which util-linux's `script` provides, and types these lines.
#[cfg(target_os = "linux")]
fn init_typing(sandbox: &Sandbox, lines: &str) -> Run {
    let mut command = sandbox.command(which::which("script").expect("util-linux is installed"));
    command.args(["-qec", &format!("'{BINARY}' init"), "/dev/null"]).env("SHELL", "/bin/sh");
    sandbox.run_command(&mut command, lines)
}

#[test]
#[cfg(target_os = "linux")]
fn init_on_a_terminal_accepts_one_family_and_runs_a_first_review() {
    let sandbox = sandbox(clean).with("codex", Login::Missing);
    let run = init_typing(&sandbox, "\ny\nnope.md\nplan.md\n");
    assert_says(&run.stdout, "There is no file nope.md.");
    assert_says(&run.stdout, "APPROVE");
    assert_eq!((run.calls.len(), shown(&sandbox, "panel.min_families").0), (3, json!(1)));
}

#[test]
#[cfg(target_os = "linux")]
fn init_on_a_terminal_adds_a_server_or_a_command_and_keeps_what_was_there() {
    for is_server in [true, false] {
        let sandbox = sandbox(clean).with("codex", Login::Missing).with("other", Login::Ready);
        sandbox.configure("profile: fast # mine\n");
        let backend =
            if is_server { format!("{}/v1\nqwen3\n", sandbox.url()) } else { "other".into() };
        let run = init_typing(&sandbox, &format!("no-such-program\n{backend}\nqwen\n\n"));
        assert_says(&run.stdout, "Not added: `no-such-program` is not on the PATH");
        assert_says(&run.stdout, "claude and qwen check each other");
        assert!(file(&sandbox).starts_with("profile: fast # mine\n") && run.calls.is_empty());
        assert_eq!(sandbox.review("--enforce").outcome(), "approve, exit 0, 2 calls");
    }
}
