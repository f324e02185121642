//! Prompts and replies as files.

use std::fs;

use testkit::{Run, Sandbox, json};

use crate::support::*;

const ONE: &[&str] = &["--exchange", "out", "--families", "claude", "--min-families", "1"];

/// The prompts that a run lists as waiting.
fn waiting(run: &Run) -> Vec<&str> {
    run.stdout.lines().filter_map(|line| line.strip_prefix("  ")).collect()
}

fn answer(sandbox: &Sandbox, prompts: &[&str]) {
    for path in prompts {
        let prompt = fs::read_to_string(sandbox.project().join(path)).unwrap();
        let found = json!({"evidence": [{"line": 5, "quote": OUTAGE}], "failure": "Nobody can pay.",
                           "title": "Too long", "severity": "high"});
        let objections = Vec::from_iter(prompt.contains(OUTAGE).then_some(found));
        let reply = match prompt.contains("\"rulings\"") {
            true => rulings(&prompt),
            false => json!({"steelman": "Clear.", "objections": objections}),
        };
        // As an editor on Windows would save it.
        let reply = format!("\u{feff}```json\r\n{reply}\r\n```\r\n");
        sandbox.write(path.replace(".prompt.txt", ".reply.json"), reply);
    }
}

/// The run after both passes.
fn finished(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    for _ in 0..2 {
        answer(sandbox, &waiting(&evaluate(sandbox, arguments)));
    }
    evaluate(sandbox, arguments)
}

#[test]
fn verifiers_prompts_come_once_all_their_reviewers_have_answered() {
    let sandbox = sandbox(sound);
    let first = evaluate(&sandbox, ONE);
    assert_eq!((first.code, waiting(&first).len()), (3, 6));
    assert!(first.stdout.contains("Reviews scored: 0 of 2"));
    let is_flawed =
        |path: &&str| fs::read_to_string(sandbox.project().join(path)).unwrap().contains(OUTAGE);
    let (late, early): (Vec<_>, Vec<_>) = {
        let late = waiting(&first).into_iter().find(is_flawed);
        waiting(&first).into_iter().partition(|path| Some(*path) == late)
    };
    answer(&sandbox, &early);
    assert_eq!(waiting(&evaluate(&sandbox, ONE)), late);

    answer(&sandbox, &late);
    let second = evaluate(&sandbox, ONE);
    assert_eq!(waiting(&second).len(), 1);
    answer(&sandbox, &waiting(&second));
    let run = evaluate(&sandbox, ONE);
    assert_eq!((run.code, sandbox.spawns().len()), (0, 0));
    assert_eq!([row(&run, "Found with ✓")[0], row(&run, "Found with ~")[0]], ["0 of 2", "1 of 2"]);
    assert_eq!(row(&run, "Decoys that survived")[0], "0 of 1");
    assert!(run.stdout.contains("never ✓") && run.stdout.contains("source not stated"));
}

#[test]
fn two_families_earn_a_tick() {
    let run = finished(&sandbox(sound), &["--exchange", "out", "--families", "claude,gpt"]);
    assert_eq!((run.code, row(&run, "Found with ✓")[0]), (0, "1 of 2"));
}

#[test]
fn a_prompt_keeps_its_name_on_another_day() {
    let sandbox = sandbox(sound);
    // These two zones are never on the same date.
    let [east, west] = ["<+14>-14", "<-12>12"].map(|zone| {
        let mut command = sandbox.command(BINARY);
        let run =
            sandbox.run_command(command.args(["--cases", "cases"]).args(ONE).env("TZ", zone), "");
        let path = waiting(&run)[0].to_owned();
        (fs::read_to_string(sandbox.project().join(&path)).unwrap(), path)
    });
    assert_ne!(east.0, west.0);
    assert_eq!(east.1, west.1);
}

#[test]
fn replies_to_other_prompts_are_said_not_to_apply() {
    let sandbox = sandbox(sound);
    finished(&sandbox, ONE);
    let run = evaluate(&sandbox, &[ONE, &["--profile", "fast"]].concat());
    assert_eq!((run.code, waiting(&run).len()), (3, 2));
    assert!(run.stdout.contains("are not scored: 7."), "{}", run.stdout);
}

#[test]
fn kept_replies_score_the_same_until_their_case_changes() {
    let sandbox = sandbox(sound);
    let fast = [ONE, &["--profile", "fast"]].concat();
    let keep = [&fast[..], &["--keep"]].concat();
    let exchanged = finished(&sandbox, &fast);
    assert_eq!(evaluate(&sandbox, &keep).code, 2);
    sandbox.write("out/claude/source.txt", "A script.\n");
    assert!(evaluate(&sandbox, &keep).stdout.contains("Kept: orders."));
    assert!(evaluate(&sandbox, &keep).stdout.contains("exists; delete it first"));

    let recorded = evaluate(&sandbox, &["--recorded"]);
    let table = |run: &Run| run.stdout.split("\n\n").nth(1).unwrap().to_owned();
    assert_eq!((recorded.code, table(&recorded)), (0, table(&exchanged)));
    assert!(recorded.stdout.contains("A script."));
    let kept = fs::read_to_string(sandbox.project().join("cases/set/orders/replies.json")).unwrap();
    let kept: testkit::Value = serde_json::from_str(&kept).unwrap();
    assert!(!kept["flawed"]["reviews"].to_string().contains(DECOY));

    sandbox.write("cases/set/orders/fixed.md", "# Move the orders\n\nMove them with care.\n");
    let changed = evaluate(&sandbox, &["--recorded"]);
    assert_eq!(changed.code, 3);
    assert!(changed.stdout.contains("no longer apply"), "{}", changed.stdout);
}
