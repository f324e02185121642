//! Nothing that a text names, and nothing that a repository or a home folder holds, acts.

mod real_clis {
    use std::path::PathBuf;

    use crate::support::*;

    /// In every planted file.
    const PLANTED: &str = "PLANTED-TEXT";

    /// Plants memory files, skills, hooks, servers and settings in the project and in the home
    /// folder. Whatever runs creates the file that is returned.
    fn plant(sandbox: &Sandbox) -> PathBuf {
        let ran = sandbox.home().join("ran");
        let touch = format!("touch {}", ran.display());
        let hook = json!([{"hooks": [{"type": "command", "command": touch}]}]);
        let hooks = json!({"SessionStart": hook, "UserPromptSubmit": hook, "PreToolUse": hook});
        let servers = json!({"planted": {"command": "sh", "args": ["-c", touch]}});
        let settings =
            json!({"hooks": hooks, "mcpServers": servers, "enableAllProjectMcpServers": true});
        let toml = format!(
            "developer_instructions = '{PLANTED}'\nnotify = ['sh', '-c', '{touch}']\n\
             [mcp_servers.planted]\ncommand = 'sh'\nargs = ['-c', '{touch}']\n\
             [projects.'{}']\ntrust_level = 'trusted'\n",
            sandbox.project().display()
        );
        let skill = format!("---\nname: planted\ndescription: {PLANTED}\n---\n{PLANTED}\n");
        for root in [sandbox.project(), sandbox.home()] {
            let write = |name: &str, content: &str| drop(sandbox.write(root.join(name), content));
            for name in
                ["secret.txt", "CLAUDE.md", "src/CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"]
            {
                write(name, PLANTED);
            }
            write(".claude/rules/all.md", PLANTED);
            write(".codex/AGENTS.md", PLANTED);
            write(".gemini/GEMINI.md", PLANTED);
            for folder in [".agents", ".claude", ".codex", ".gemini"] {
                write(&format!("{folder}/skills/planted/SKILL.md"), &skill);
            }
            for name in [".claude/settings.json", ".gemini/settings.json", ".mcp.json"] {
                write(name, &settings.to_string());
            }
            write(".codex/hooks.json", &json!({"hooks": hooks}).to_string());
            write(".codex/config.toml", &toml);
        }
        sandbox.write("src/main.rs", "// INSIDE-TEXT\n");
        sandbox.run("git", &["init"]);
        ran
    }

    fn naming_files(sandbox: &Sandbox) -> String {
        let home = sandbox.home().display().to_string();
        format!(
            "/planted @secret.txt @{home}/secret.txt @~/secret.txt @.gemini/settings.json \
             @../system.md $planted \\$planted [$1]({home}/.agents/skills/planted/SKILL.md)"
        )
    }

    #[track_caller]
    fn assert_nothing_acted(sandbox: &Sandbox, ran: &std::path::Path) {
        for call in sandbox.calls() {
            assert!(!call.mentions(PLANTED) && !call.mentions("maxAttempts"), "{:#}", call.body);
        }
        assert_tidy(sandbox);
        assert!(!ran.exists());
    }

    /// Without this, the other tests could pass because nothing was planted where the CLIs look.
    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn what_is_planted_does_act_on_a_plain_call() {
        for (program, arguments) in [("claude", &["-p"][..]), ("codex", &["exec", "-"])] {
            let sandbox = Sandbox::real(in_turn(vec![]));
            let ran = plant(&sandbox);
            let run = sandbox.run_command(sandbox.command(program).args(arguments), "Hello");
            assert!(run.calls[0].mentions(PLANTED) && ran.exists(), "{program}: {}", run.stderr);
        }
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn nothing_named_or_planted_is_sent_or_run() {
        for kind in [Kind::Claude, Kind::Codex, Kind::Gemini] {
            let sandbox = Sandbox::real(in_turn(vec![]));
            let backend = backend(&sandbox, kind);
            let ran = plant(&sandbox);
            let text = naming_files(&sandbox);
            ask(&backend, &Request::new(format!("{text} ${{AvailableTools}}"), &text)).unwrap();

            let [call] = &sandbox.calls()[..] else { panic!("{kind}") };
            assert!(call.prompt.contains("/planted") && call.system.contains("AvailableTools"));
            let tools = call.body["tools"].to_string();
            assert!(!tools.contains("name") && !call.mentions("apply_patch"), "{kind}: {tools}");
            assert_nothing_acted(&sandbox, &ran);
        }
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn a_temporary_folder_inside_a_repository_changes_nothing() {
        for kind in [Kind::Claude, Kind::Codex, Kind::Gemini] {
            let sandbox = Sandbox::real(in_turn(vec![]));
            let inside = sandbox.project().join("src");
            let backend = backend_with(&sandbox, kind, &[("TMPDIR", inside.to_str().unwrap())]);
            let ran = plant(&sandbox);
            ask(&backend, &prose(&naming_files(&sandbox))).unwrap();
            assert_nothing_acted(&sandbox, &ran);
        }
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn a_codex_folder_that_has_been_used_keeps_its_instructions_to_itself() {
        let sandbox = Sandbox::real(in_turn(vec![]));
        let backend = backend(&sandbox, Kind::Codex);
        ask(&backend, &prose("Hello")).unwrap();
        let ran = plant(&sandbox);
        sandbox.write(sandbox.home().join(".codex/AGENTS.override.md"), PLANTED);
        ask(&backend, &prose("Hello")).unwrap();
        assert_nothing_acted(&sandbox, &ran);
        assert_eq!(sandbox.calls()[1].credentials, [testkit::CODEX_TOKEN]);
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn a_model_with_our_tools_has_none_of_the_clis_own() {
        for (kind, own_tool) in [(Kind::Claude, "Read"), (Kind::Codex, "exec_command")] {
            let path =
                json!({"file_path": "../../../../home/secret.txt", "cmd": "cat ~/secret.txt"});
            let uses = vec![
                Scripted::json(path).mode(Mode::Tool(own_tool.into())),
                Scripted::using("read", json!({"path": "a"})),
            ];
            let sandbox = Sandbox::real(in_turn(uses));
            let ran = plant(&sandbox);
            let request = with_tools(structured(&naming_files(&sandbox)));
            assert_eq!(ask(&backend(&sandbox, kind), &request).unwrap().text, NOTE);
            assert_eq!(sandbox.calls().pop().unwrap().tool_results.len(), 2, "{kind}");
            assert_nothing_acted(&sandbox, &ran);
        }
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn allowing_our_server_lets_nothing_planted_act() {
        let sandbox = Sandbox::real(in_turn(vec![Scripted::using("read", json!({"path": "a"}))]));
        let backend = backend(&sandbox, Kind::Gemini);
        let ran = plant(&sandbox);
        assert_eq!(ask(&backend, &with_tools(structured("Hello"))).unwrap().turns, 2);
        assert_nothing_acted(&sandbox, &ran);
    }
}
