//! Changes taken straight from git, and who judges them.

use crate::support::*;

const CHARGE: &str = "gateway.charge(card, total * 100)";

fn paths(run: &Run) -> Vec<String> {
    let files = run.json()["files"].as_array().unwrap().clone();
    files
        .iter()
        .map(|file| {
            format!(
                "{}{}",
                file["path"].as_str().unwrap(),
                if file["reviewed"] == true { "" } else { " (not)" }
            )
        })
        .collect()
}

fn objecting(call: &Call) -> Reply {
    match call.role {
        Role::Review => {
            call.review([
                Objection::new(1, CHARGE, "The card is charged a hundredfold").path("pay.py")
            ])
        }
        _ => call.rule(testkit::Ruling::Confirmed, Some("pay.py"), 1, CHARGE),
    }
}

#[test]
fn base_takes_committed_uncommitted_and_untracked_work_from_the_merge_base() {
    let sandbox = sandbox(objecting);
    sandbox.write(".gitattributes", "api.ts linguist-generated\n");
    sandbox.commit_and_branch();
    sandbox.sh("git checkout -q main; echo later > on-main; git add -A; git commit -qm later; git checkout -q work");
    sandbox.sh("git mv plan.md 'le plan.md'; git commit -qm rename; git config diff.external false; git config color.ui always");
    sandbox.write("支付/pay.py", format!("def pay():\n    {CHARGE}\n"));
    for (name, content) in [
        (".env", "KEY=hunter2"),
        ("Cargo.lock", "hunter2"),
        ("api.ts", "hunter2"),
        ("logo.png", "hunter2\0"),
    ] {
        sandbox.write(name, content);
    }
    let run = sandbox.cli("run --base main");
    assert_eq!(
        paths(&run),
        [
            ".env (not)",
            "Cargo.lock (not)",
            "api.ts (not)",
            "le plan.md",
            "logo.png (not)",
            "支付/pay.py"
        ]
    );
    assert_eq!(run.each("artifact_span"), json!(["支付/pay.py:2"]));
    assert!(
        run.calls.iter().all(|call| !call.mentions("hunter2"))
            && !sandbox.cli("history export").stdout.contains("hunter2")
    );
    sandbox.write("Cargo.lock", "another");
    let again = sandbox.cli("run --base main --sink terminal");
    assert_says(&again.stdout, ".env (may hold secrets, so never sent)");
    assert_eq!(again.calls.len(), 0, "nothing that a model sees has changed");
    assert_eq!(paths(&sandbox.cli("run --base main 支付")), ["支付/pay.py"]);
}

#[test]
fn staged_and_commit_take_only_their_own_change_also_in_a_worktree() {
    let sandbox = sandbox(clean);
    sandbox.commit_and_branch();
    sandbox.sh("git init -q sub; git -C sub commit -q --allow-empty -m s; git add sub 2>/dev/null; git commit -qm sub");
    sandbox.sh("git worktree add -q ../linked; cd ../linked; echo one > staged; git add staged; echo two > loose");
    let in_linked = |words: &[&str]| {
        sandbox.run_command(
            sandbox
                .command(BINARY)
                .current_dir(sandbox.project().join("../linked"))
                .arg("run")
                .args(words),
            "",
        )
    };
    assert_eq!(paths(&in_linked(&["--staged"])), ["staged"]);
    assert_eq!(paths(&in_linked(&["--commit", "HEAD"])), ["sub (not)"]);
}

#[test]
fn an_empty_change_is_nothing_to_review_and_a_bad_one_names_the_fix() {
    let sandbox = sandbox(clean);
    assert_refused(&sandbox.cli("run --staged"), "not in a git working tree");
    sandbox.sh("git init -q");
    assert_refused(&sandbox.cli("run --base main"), "no commit yet");
    sandbox.commit_and_branch();
    let run = sandbox.cli("run --base main --strict");
    assert_eq!((run.code, &*run.stdout, run.calls.len()), (0, "", 0));
    assert_says(&run.stderr, "nothing to review");
    assert_refused(&sandbox.cli("run --base mian"), "git branch --all");
    assert_refused(&sandbox.cli("run --base main srcc"), "no such file");
    assert_refused(&sandbox.cli("run --base main --staged"), "cannot be used with");
}

#[test]
fn five_thousand_files_are_split_or_refused_before_any_call() {
    let sandbox = sandbox(clean);
    sandbox.commit_and_branch();
    (0..5000).for_each(|n| {
        drop(sandbox.write(format!("src/f{n}.rs"), "let total = price * count;\n".repeat(8)))
    });
    assert_refused(&sandbox.cli("run --base main --max-calls 4"), "less at once");
    let run = sandbox.cli("run --base main");
    assert_eq!((run.verdict(), paths(&run).len()), ("approve".into(), 5000));
    assert!(run.calls.len() > 3);
}

#[test]
fn a_change_cannot_choose_its_own_judges() {
    let sandbox = sandbox(clean);
    let judges = |settings: &str, word: &str| {
        sandbox.write(".challenge-plans/config.yaml", settings);
        sandbox.write(".challenge-plans/rules.md", format!("Rule {word}."));
        sandbox.write(
            ".challenge-plans/reviewers/dba.yaml",
            format!("name: dba\ndescription: d\nprompt: Angle {word}.\n"),
        );
    };
    judges("personas: [dba]", "strict");
    sandbox.commit_and_branch();
    judges("profile: fast", "lax");
    sandbox.write("plan.md", format!("{PLAN}More.\n"));
    for flags in ["--base main plan.md", "plan.md --settings-from main"] {
        let run = sandbox.cli(&format!("run {flags}"));
        assert_eq!(run.calls.len(), 4, "{flags}");
        assert!(run.calls.iter().all(|call| call.mentions("Rule strict") && !call.mentions("lax")));
        assert!(run.calls.iter().any(|call| call.mentions("Angle strict")));
    }
}

#[test]
fn its_own_dismissals_are_listed_and_pass_a_gate_only_if_accepted() {
    let sandbox = sandbox(objecting);
    sandbox.commit_and_branch();
    sandbox.write("pay.py", format!("{CHARGE}\n"));
    let key = sandbox.cli("run --base main").each("key")[0].as_str().unwrap().to_owned();
    sandbox.cli(&format!("dismiss {key} --reason cents"));
    let gated = sandbox.cli("run --base main --enforce");
    assert_eq!(gated.outcome(), "request_changes, exit 1, 0 calls");
    assert_says(&gated.stdout, &format!("This change dismisses {key}"));
    assert_eq!(
        sandbox.cli("run --base main --enforce --accept-dismissals").outcome(),
        "approve, exit 0, 0 calls"
    );
    assert_eq!(sandbox.cli("run --base main").verdict(), "approve");
    sandbox.sh("git add .challenge-plans; git commit -qm dismiss; git branch -f main");
    assert_eq!(sandbox.cli("run --base main --enforce").outcome(), "approve, exit 0, 0 calls");
}

#[test]
fn a_push_that_fixes_a_finding_is_a_re_review() {
    let (sandbox, script) = Script::sandbox(objecting);
    sandbox.commit_and_branch();
    let code = format!(
        "def pay(card, total):\n    check_the_limit(card)\n    {CHARGE}\n    return receipt_for(total)\n"
    );
    sandbox.write("pay.py", &code);
    sandbox.cli("run --base main");
    sandbox.write("pay.py", code.replace(" * 100", ""));
    script.set(|call| {
        if call.role == Role::Review {
            clean(call)
        } else {
            rule_each(call, |_| ("refuted", "low", "gateway.charge(card, total)".into()))
        }
    });
    let run = sandbox.cli("run --base main");
    assert_eq!((run.verdict(), run.each("change")), ("approve".into(), json!(["fixed"])));
}

#[test]
fn another_branch_fixes_nothing_on_this_one() {
    let (sandbox, script) = Script::sandbox(objecting);
    sandbox.commit_and_branch();
    let code = format!("def pay(card, total):\n    check_the_limit(card)\n    {CHARGE}\n");
    sandbox.write("pay.py", &code);
    sandbox.cli("run --base main");
    sandbox.sh("git checkout -q -b sibling");
    sandbox.write("pay.py", code.replace(" * 100", ""));
    script.set(|call| {
        if call.role == Role::Review {
            clean(call)
        } else {
            rule_each(call, |_| ("refuted", "low", CHARGE.into()))
        }
    });
    assert!(sandbox.cli("run --base main").concerns().is_empty());
    sandbox.sh("git checkout -q work");
    sandbox.write("pay.py", format!("{code}# A remark about nothing.\n"));
    assert_eq!(sandbox.cli("run --base main").verdict(), "request_changes");
}
