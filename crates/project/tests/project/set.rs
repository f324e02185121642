use std::fs;

use challenge_plans_project::settings::{Scope, Variables, set};

use crate::folder::{Folder, assert_says};

fn after(before: &str, changes: &[(&str, &str)]) -> String {
    let folder = Folder::new();
    let file = folder.write("config.yaml", before);
    for (key, value) in changes {
        set(&file, Scope::User, key, value, &Variables::default()).unwrap();
    }
    fs::read_to_string(file).unwrap()
}

#[test]
fn comments_and_layout_survive() {
    let before =
        "# Mine\nprofile: fast # cheap\n\npanel:\n  # Two logins\n  min_families: 2\n# End\n";
    assert_eq!(
        after(before, &[("profile", "deep"), ("panel.min_families", "1")]),
        before.replace("fast", "deep").replace('2', "1")
    );
}

#[test]
fn a_value_can_be_added_to_any_layout() {
    for (before, expected) in [
        ("", "panel:\n  families: [claude, codex]\n"),
        ("# Mine\n", "# Mine\npanel:\n  families: [claude, codex]\n"),
        ("# Mine", "# Mine\npanel:\n  families: [claude, codex]\n"),
        ("jobs: 2", "jobs: 2\npanel:\n  families: [claude, codex]\n"),
        ("panel:\njobs: 2\n", "panel:\n  families: [claude, codex]\njobs: 2\n"),
        ("panel: {min_families: 1}\n", "panel: {min_families: 1, families: [claude, codex]}\n"),
        (
            "panel:\n  families:\n  - gpt\njobs: 2\n",
            "panel:\n  families: [claude, codex]\njobs: 2\n",
        ),
    ] {
        assert_eq!(after(before, &[("panel.families", "claude,codex")]), expected, "{before:?}");
    }
}

#[test]
fn values_are_read_as_their_key_needs() {
    let changes = [
        ("checks", "cargo test --features a,b"),
        ("panel.families", ""),
        ("repo", "yes"),
        ("timeout", "5m"),
        ("backends.claude", "{effort: high, timeout: 60}"),
        ("backends.claude.model", "4.10"),
        ("backends.claude.command", "npx 'my claude'"),
    ];
    let expected = r#"checks: ["cargo test --features a,b"]
panel:
  families: []
repo: true
timeout: 5m
backends:
  claude:
    effort: high
    timeout: 60
    model: "4.10"
    command: [npx, "my claude"]
"#;
    assert_eq!(after("", &changes), expected);
}

#[test]
fn a_bad_value_changes_nothing() {
    let folder = Folder::new();
    let file = folder.write("config.yaml", "jobs: 2\n");
    for (scope, key, value, says) in [
        (Scope::User, "families", "claude", "did you mean `panel.families`?"),
        (Scope::User, "backends.claude.modle", "opus", "did you mean `backends.claude.model`?"),
        (Scope::User, "backends.cluade.model", "opus", "did you mean `claude`?"),
        (Scope::User, "backends.codex.base_url", "http://localhost:1", "`base_url` has no effect"),
        (Scope::User, "panel.families", "claude,gtp", "did you mean `gpt`?"),
        (Scope::User, "jobs", "-1", "jobs: expected a whole number"),
        (Scope::Project, "jobs", "3", "a project cannot set `jobs`"),
    ] {
        assert_says(set(&file, scope, key, value, &Variables::default()).unwrap_err(), &[says]);
        assert_eq!(fs::read_to_string(&file).unwrap(), "jobs: 2\n");
    }
}

#[test]
fn a_bad_value_in_the_file_can_be_replaced() {
    assert_eq!(after("jobs: many\n", &[("jobs", "3")]), "jobs: 3\n");
}

#[test]
fn a_backend_can_be_added_one_key_at_a_time() {
    let folder = Folder::new();
    let file = folder.path().join("new/config.yaml");
    let written = set(&file, Scope::User, "backends.mine.kind", "command", &Variables::default());
    assert_says(written.unwrap().unfinished.unwrap(), &["`mine`", "needs"]);
    assert_eq!(fs::read_to_string(file).unwrap(), "backends:\n  mine:\n    kind: command\n");
}

#[cfg(unix)]
#[test]
fn a_linked_file_stays_a_link() {
    let folder = Folder::new();
    let real = folder.write("dotfiles/config.yaml", "");
    folder.link("config.yaml", &real);
    set(&folder.path().join("config.yaml"), Scope::User, "jobs", "3", &Variables::default())
        .unwrap();
    assert_eq!(fs::read_to_string(real).unwrap(), "jobs: 3\n");
}

#[test]
fn parallel_edits_are_all_kept() {
    let folder = Folder::new();
    let file = folder.write("config.yaml", "");
    let keys = ["jobs", "max_calls", "timeout", "deadline", "verify_timeout", "panel.min_families"];
    std::thread::scope(|scope| {
        for key in keys {
            let file = &file;
            scope.spawn(move || set(file, Scope::User, key, "7", &Variables::default()).unwrap());
        }
    });
    assert_eq!(fs::read_to_string(&file).unwrap().matches(": 7").count(), keys.len());
    assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
}
