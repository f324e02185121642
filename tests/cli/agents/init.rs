//! What `init` adds to agents' files, and takes out again.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use super::*;

const ALL: &str = "init --agents --mcp --handoffs --hook";

/// Every file and folder under `root`.
fn tree(root: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(tree(&path));
        }
        found.insert(path.clone(), fs::read_to_string(path).unwrap_or_default());
    }
    found
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

#[track_caller]
fn init(sandbox: &Sandbox, words: &str) -> String {
    let run = sandbox.cli(words);
    assert_eq!((run.code, run.calls.len()), (0, 0), "{}", run.stderr);
    run.stdout
}

#[test]
fn each_scope_gets_only_its_own_files_once_and_undo_leaves_no_trace() {
    for (scope, files) in [
        (
            "--user",
            "~/.claude/settings.json ~/.claude.json ~/.codex/AGENTS.md ~/.codex/config.toml",
        ),
        ("--project", ".claude/settings.json .mcp.json AGENTS.md .codex/config.toml"),
    ] {
        let sandbox = installed(sandbox(clean));
        let both = || [tree(&sandbox.home()), tree(&sandbox.project())];
        let before = both();
        assert_says(&init(&sandbox, &format!("{ALL} {scope} --dry-run")), "Would add the hook");
        assert_eq!(both(), before);
        let said = init(&sandbox, &format!("{ALL} {scope}"));
        files.split(' ').for_each(|file| assert_says(&said, &format!("to {file}")));
        assert!(!said.contains("gemini") && !said.contains("Not on your PATH"), "{said}");
        let (after, other) = (both(), usize::from(scope == "--user"));
        assert_eq!(after[other], before[other]);
        let again = init(&sandbox, &format!("{ALL} {scope}"));
        assert_eq!((again.matches("Already there").count(), both()), (6, after));
        assert_eq!(init(&sandbox, &format!("init --undo {scope}")).matches("Removed").count(), 6);
        assert_eq!(both(), before);
        assert_says(&init(&sandbox, &format!("init --undo {scope}")), "Nothing to remove");
    }
}

const SETTINGS: &str = r#"{
    "zebra": 1.50,
    "hooks": {
        "PreToolUse": [
            {"matcher": "Bash", "hooks": [{"type": "command", "command": "guard"}]}
        ]
    },
    "apple": ["a", "b"]
}
"#;

#[test]
fn what_is_there_survives_byte_for_byte_however_it_was_saved() {
    let files = [
        (".claude/settings.json", SETTINGS),
        (".mcp.json", "{\n\t\"mcpServers\": {\n\t\t\"z\": {\"env\": {\"K\": \"SECRET\"}}\n\t}\n}"),
        (".gemini/settings.json", "// Mine\n{\n  // Dark\n  \"theme\": \"x\"\n}\n"),
        (
            ".codex/config.toml",
            "# Mine\nmodel  =  'x' # Why\n\n[mcp_servers.z]\ncommand = 'z'\n\n[tui]\n",
        ),
        ("AGENTS.md", "# Ours\n\nBe kind."),
    ];
    for (start, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let sandbox = installed(sandbox(clean));
        let paths = files.map(|(name, text)| {
            sandbox.write(name, start.to_owned() + &text.replace('\n', line_end))
        });
        let before = tree(&sandbox.project());
        assert!(!init(&sandbox, &format!("{ALL} --project")).contains("SECRET"));
        for (text, old) in paths.iter().map(|path| (read(path), &before[path])) {
            let mut rest = text.chars();
            assert!(old.chars().all(|c| rest.any(|kept| kept == c)), "{text}");
            assert!(text.contains("challenge-plans"), "{text}");
            assert_eq!(text.matches('\n').count(), text.matches(line_end).count(), "{text:?}");
        }
        init(&sandbox, "init --undo --project");
        assert_eq!(tree(&sandbox.project()), before);
    }
}

#[test]
fn links_and_permissions_stay() {
    let sandbox = installed(sandbox(clean));
    let real = sandbox.write_home("dotfiles/claude", SETTINGS);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    let link = sandbox.home().join(".claude/settings.json");
    symlink(&real, &link).unwrap();
    sandbox.sh("cd; mkdir -p .agents/skills; ln -s ../.agents/skills .claude/skills");
    init(&sandbox, ALL);
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert!(link.is_symlink() && read(&real).contains("ExitPlanMode"));
    assert_eq!((mode(&real), mode(&sandbox.home().join(".claude.json"))), (0o640, 0o600));
    init(&sandbox, "init --undo");
    assert!(link.is_symlink() && read(&real) == SETTINGS);
    assert!(sandbox.home().join(".claude/skills").is_dir());
}

#[test]
fn one_file_that_cannot_be_merged_stops_every_change() {
    for (name, content, cause) in [
        (".claude/settings.json", &b"{\"a\": 1,}"[..], "not valid JSON"),
        (".claude/settings.json", b"{\"hooks\": []}", "`hooks` is not an object"),
        (".claude/settings.json", b"{\"hooks\": {}, \"hooks\": {}}", "`hooks` twice"),
        (".mcp.json", b"[]", "not hold a JSON object"),
        (".gemini/settings.json", b"{a: 1}", "not valid JSON"),
        (".codex/config.toml", b"a = 1\nb =", "at line 2"),
        ("AGENTS.md", b"\xff\xfeA\0", "UTF-8"),
        ("AGENTS.md", b"<!-- challenge-plans: start -->\nMine", "end marker"),
    ] {
        let sandbox = sandbox(clean);
        sandbox.write(name, content);
        let before = tree(&sandbox.project());
        let run = sandbox.cli(&format!("{ALL} --project"));
        [name, cause].iter().for_each(|words| assert_refused(&run, words));
        assert_eq!(tree(&sandbox.project()), before);
    }
    let sandbox = sandbox(clean);
    symlink(sandbox.write_home(".bashrc", ""), sandbox.project().join("AGENTS.md")).unwrap();
    assert_refused(&sandbox.cli("init --handoffs --project"), "not such a file");
}

#[test]
fn what_a_person_wrote_or_edited_is_neither_replaced_nor_removed() {
    let sandbox = installed(sandbox(clean));
    init(&sandbox, &format!("{ALL} --project"));
    for (name, from, to) in [
        (".claude/settings.json", "plans hook", "plans hook --profile fast"),
        (".mcp.json", "\"mcp\"", "\"mcp\", \"--fresh\""),
        (".codex/config.toml", "600", "900"),
        ("AGENTS.md", "at most twice", "once"),
        (".claude/skills/challenge-plans/SKILL.md", "three such", "four such"),
    ] {
        sandbox.write(name, read(sandbox.project().join(name)).replace(from, to));
    }
    sandbox.write(".agents/skills/challenge-plans/SKILL.md", "Another tool's skill");
    let before = tree(&sandbox.project());
    for words in [ALL, "init --undo"] {
        let said = init(&sandbox, &format!("{words} --project"));
        assert_eq!(said.matches("Left alone").count(), 6, "{said}");
        assert_eq!(tree(&sandbox.project()), before);
    }
}

#[test]
fn codexs_entry_gains_the_variables_for_a_route_when_init_runs_again() {
    let sandbox = installed(sandbox(clean));
    init(&sandbox, "init --mcp");
    let file = sandbox.home().join(".codex/config.toml");
    let whole = read(file.clone());
    let (start, _) = whole.split_once(r#", "CLAUDE_SECURESTORAGE_CONFIG_DIR""#).unwrap();
    sandbox.write(&file, format!("{start}]\n"));
    assert_says(&init(&sandbox, "init --mcp"), "Updated");
    assert_eq!(read(file), whole);
}

#[test]
fn a_binary_off_the_path_is_named_in_full_but_only_in_the_users_files() {
    let sandbox = sandbox(clean);
    assert_says(&init(&sandbox, "init --hook --mcp"), "Not on your PATH");
    init(&sandbox, "init --hook --project");
    let has_path = |root: PathBuf| read(root.join(".claude/settings.json")).contains(BINARY);
    assert!(has_path(sandbox.home()) && !has_path(sandbox.project()));
    let sandbox = installed(sandbox);
    assert_eq!(init(&sandbox, "init --hook --mcp").matches("Updated").count(), 3);
    assert!(!has_path(sandbox.home()));
}

#[test]
fn off_a_terminal_agents_adds_only_the_skill_and_names_the_rest() {
    let sandbox = installed(sandbox(clean));
    let moved = sandbox.home().join("work");
    let mut command = sandbox.command(BINARY);
    command.args(["init", "--agents"]).env("CLAUDE_CONFIG_DIR", &moved);
    let said = sandbox.run_command(&mut command, "y\ny\ny\n").stdout;
    assert_eq!(said.matches("Added").count(), 2);
    assert_says(&said, "challenge-plans init --mcp --user");
    let skill = read(moved.join("skills/challenge-plans/SKILL.md"));
    assert!(skill.starts_with(&read(repository_file("SKILL.md"))));
    assert_refused(&sandbox.cli("init --project"), "say what to set up");
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_it_asks_where_and_offers_the_server_and_the_handoffs() {
    let sandbox = installed(sandbox(clean));
    let mut command = sandbox.command(which::which("script").expect("util-linux is installed"));
    command.args(["-qec", "challenge-plans init --agents", "/dev/null"]).env("SHELL", "/bin/sh");
    assert_eq!(sandbox.run_command(&mut command, "y\n\ny\n").code, 0);
    let exists = [".agents", ".mcp.json", "AGENTS.md"].map(|f| sandbox.project().join(f).exists());
    assert_eq!(exists, [true, false, true]);
}

#[test]
fn solve_templates_are_written_once() {
    let sandbox = sandbox(clean);
    let rules = sandbox.write(".challenge-plans/solve/rules.yaml", "# Mine");
    assert_eq!(init(&sandbox, "init --solve").matches("Created").count(), 2);
    assert_eq!(read(rules), "# Mine");
    assert_refused(&sandbox.cli("init --solve --undo"), "cannot be used with");
}
