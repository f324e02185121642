//! Config folders, ours and those that were written for adversarial-solver.

use challenge_plans::solve::{FOLDER, write_templates};

use super::*;

#[test]
fn an_existing_folder_loads_and_both_sides_get_its_rules_whole() {
    let sandbox = writing(DRAFT);
    let departments = "departments:\n  marketing:\n    name: Growth\n    scope: Launch posts\n    \
        primary_model: deepseek/deepseek-chat\n    reviewer_model: claude-sonnet-4\n    \
        arbiter_model: null\n    tone_checker: yes\n    reviewer_role: Brand guardian\n    \
        colour: blue\n  legal: {}\n";
    sandbox.write("old/departments.yaml", departments);
    sandbox.write(
        "old/rules.yaml",
        "banned_words:\n  medical: [cure, 1.10]\n  none:\nchecklist:\n  - Names the price\n",
    );
    let constitution = format!("{}The very last rule.", "Be kind to the reader.\n".repeat(400));
    sandbox.write("old/constitution.md", constitution);
    sandbox.write("old/.env", "DEEPSEEK_API_KEY=sk-not-for-us");
    let run = solve(&sandbox, "-c old -d Marketing");
    assert_eq!(
        cast(&run),
        [(Family::Gpt, Role::Prose), (Family::Claude, Role::Review)],
        "{}",
        run.stderr
    );
    for call in &run.calls {
        assert!(call.mentions("The very last rule.") && call.mentions("Names the price"));
        assert!(call.model.is_none() && !call.spawn.variables.contains_key("DEEPSEEK_API_KEY"));
    }
    assert!(run.calls[0].mentions("Growth. Launch posts") && run.calls[0].mentions("\n1.10"));
    assert!(run.calls[1].mentions("Brand guardian"));
    assert_says(
        &run.stderr,
        "The generator `deepseek/deepseek-chat` matches none of your ready backends, so it is codex.",
    );
    assert_says(&run.stderr, "the key `colour` is not used");
    assert_refused(&solve(&sandbox, "-c old -d marketng"), "did you mean `marketing`");
}

#[test]
fn a_folder_cannot_reach_a_backend_that_the_user_did_not_seat() {
    let sandbox = writing(DRAFT).with("gemini", Login::Ready);
    sandbox
        .write("config/departments.yaml", "departments: {a: {generator: gemini, critic: gpt-4o}}");
    let run = solve(&sandbox, "--families claude");
    assert_eq!(cast(&run), [(Family::Claude, Role::Prose), (Family::Claude, Role::Review)]);
}

#[test]
fn a_folder_cannot_link_to_a_private_file() {
    let sandbox = writing(DRAFT);
    let folder =
        sandbox.write(format!("{FOLDER}/rules.yaml"), "").with_file_name("constitution.md");
    std::os::unix::fs::symlink(sandbox.write_home("diary", "Private"), folder).unwrap();
    assert_refused(&solve(&sandbox, ""), "this link leads out of the project");
}

#[test]
fn a_misspelt_key_or_rules_that_do_not_fit_are_refused() {
    let sandbox = writing(DRAFT);
    sandbox.write("a/rules.yaml", "baned_words: [cure]");
    assert_refused(&solve(&sandbox, "-c a"), "did you mean `banned_words`");
    sandbox.write("b/constitution.md", "Be kind to the reader.\n".repeat(1000));
    sandbox.configure("backends: {codex: {context_tokens: 8000}}");
    assert_refused(&solve(&sandbox, "-c b"), "leave no room in the context of codex");
}

#[test]
fn a_banned_word_blocks_a_pass_whatever_the_models_say() {
    let (sandbox, script) = Script::sandbox(|call| match call.role {
        Role::Review => clean(call),
        _ => Reply::text("Our tea.\n[INTERNAL] miracle cure"),
    });
    sandbox.write("c/rules.yaml", "banned_words: [miracle]");
    let run = solve(&sandbox, "-c c --sink json");
    assert_eq!(ending(&run), "PENDING_REVIEW, exit 1, 3 calls");
    assert_eq!(run.json()["tone_check"]["issues"][0]["column"], 12);
    assert!(run.calls[2].mentions("“miracle” is banned"));

    script.set(|call| {
        if call.role == Role::Review {
            clean(call)
        } else {
            Reply::text(if is_revision(call) { "Our tea." } else { "A miracle." })
        }
    });
    assert_eq!(solve(&sandbox, "-c c --fresh").stdout, "Our tea.\n");
    sandbox.write("c/departments.yaml", "departments: {a: {tone_checker: false}}");
    assert_eq!(solve(&sandbox, "-c c --fresh").stdout, "A miracle.\n");
}

#[test]
fn the_templates_work_and_never_overwrite() {
    let sandbox = writing("A game-changing app.");
    let own = sandbox.write(format!("{FOLDER}/constitution.md"), "Our own rule.");
    let files = write_templates(own.parent().unwrap()).unwrap();
    assert_eq!(files.iter().map(|file| file.written).collect::<Vec<_>>(), [true, true, false]);
    let run = solve(&sandbox, "-d marketing --sink json");
    assert_eq!((run.code, &run.json()["notices"]), (1, &json!([])));
    assert!(run.calls[0].mentions("Our own rule."));
}
