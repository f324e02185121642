//! Findings and notes follow their causes: rules, context, code and who ruled.

use super::*;

const RULES: &str = ".challenge-plans/rules.md";
const RULE: &str = "Every plan must name an owner";

/// Every reviewer raises this, and every verifier confirms it.
fn raising(objection: Objection) -> impl Fn(&Call) -> Reply + Send + Sync + 'static {
    reviewing(vec![objection], |call| call.confirm(7, DELETE))
}

#[test]
fn a_family_cannot_mark_its_own_finding_as_fixed() {
    let first = |call: &Call| match call.role {
        Role::Review => call.review(is_persona(call, "feasibility").then(no_rollback)),
        _ => call.confirm(7, DELETE),
    };
    let (sandbox, script) = Script::sandbox(first);
    let key = sandbox.review("").each("key");
    sandbox.set("codex", Login::Missing);
    sandbox.write("plan.md", format!("{PLAN}5. Tell support.\n"));
    script.set(silent(|call| call.refute(9, "Tell support")));
    assert_eq!(sandbox.review("").verdict(), "request_changes");

    sandbox.set("codex", Login::Ready);
    sandbox.write("plan.md", format!("{PLAN}5. Tell support.\n6. Go home.\n"));
    script.set(silent(|call| call.confirm(7, DELETE)));
    let run = sandbox.review("--strict");
    assert_eq!((run.verdict(), run.each("key")), ("request_changes".into(), key));
}

#[test]
fn what_other_terms_or_a_deletion_bring_up_is_no_note() {
    let longer = format!("{PLAN}5. Tell support.\n");
    let shorter = PLAN.replace("4. Watch the error rate over the weekend.\n", "");
    for (text, rules, flags, verdict) in [
        (&longer, "", "", "approve"),
        (&shorter, "", "", "discuss"),
        (&longer, RULE, "", "discuss"),
        (&longer, "", "--persona correctness", "discuss"),
        (&longer, "", "--focus cost", "discuss"),
        (&longer, "", "--context facts.md", "discuss"),
    ] {
        let (sandbox, script) = Script::sandbox(clean);
        sandbox.write("facts.md", "The shop never closes.\n");
        sandbox.review("");
        sandbox.write("plan.md", text);
        sandbox.write(RULES, rules);
        let confirm = |call: &Call| rule_each(call, |_| ("confirmed", "medium", DELETE.into()));
        script.set(reviewing(vec![no_rollback().severity("medium")], confirm));
        let run = sandbox.review(flags);
        assert_eq!(run.verdict(), verdict, "{rules} {flags}");
        let asks_for_less = run.calls.iter().any(|call| call.mentions("raise only high"));
        assert_eq!(asks_for_less, verdict == "approve");
    }
}

#[test]
fn a_block_ends_with_its_rule() {
    let (sandbox, script) = Script::sandbox(raising(no_rollback()));
    sandbox.write(RULES, RULE);
    assert_eq!(sandbox.review("").verdict(), "request_changes");
    sandbox.write(RULES, "");
    script.set(silent(|_| Reply::fail(Mode::Overloaded)));
    assert_eq!(sandbox.review("").verdict(), "request_changes");
    script.set(silent(|call| call.refute(1, RULE)));
    assert_eq!(sandbox.review("--strict").outcome(), "approve, exit 0, 2 calls");
    let again = sandbox.review("--strict");
    assert_eq!(
        (again.outcome(), again.each("status")),
        ("approve, exit 0, 0 calls".into(), json!(["fixed"]))
    );
}

#[test]
fn one_that_quotes_its_rule_ends_with_no_verifier_and_says_so() {
    let (sandbox, script) = Script::sandbox(raising(Objection::new(1, RULE, "No owner")));
    sandbox.write(RULES, RULE);
    let key = sandbox.review("").each("key");
    sandbox.write(RULES, "Every plan must have a date");
    script.set(clean);
    let run = sandbox.review("--strict");
    assert_eq!(run.outcome(), "approve, exit 0, 3 calls");
    assert_says(&run.stdout, &format!("Finding {} has ended", key[0].as_str().unwrap()));
}

#[test]
fn new_context_can_answer_a_finding() {
    const FACT: &str = "The host keeps hourly snapshots for a year";
    let (sandbox, script) = Script::sandbox(blocking);
    sandbox.write("facts.md", FACT);
    sandbox.review("");
    script.set(silent(|call| call.refute(1, FACT)));
    assert_eq!(sandbox.review("--context facts.md").verdict(), "approve");
    script.set(silent(|call| call.confirm(7, DELETE)));
    assert_eq!(sandbox.review("").verdict(), "request_changes");
}

#[test]
fn asking_again_does_not_fix_what_a_recheck_kept() {
    let (sandbox, script) = Script::sandbox(blocking);
    sandbox.review("");
    sandbox.write("plan.md", format!("{PLAN}5. Tell support.\n"));
    script.set(silent(|call| call.confirm(7, DELETE)));
    sandbox.review("");
    script.set(silent(|call| call.refute(9, "Tell support")));
    assert_eq!(sandbox.review("--fresh").verdict(), "request_changes");
}

#[test]
fn updating_a_withheld_file_can_fix_a_finding() {
    const DEPENDENCY: &str = r#""left-pad": "1.3.0""#;
    let stale = Objection::new(1, DEPENDENCY, "The lock file is not updated").path("package.json");
    let (sandbox, script) =
        Script::sandbox(reviewing(vec![stale], |call| call.confirm(1, DEPENDENCY)));
    sandbox.write("package-lock.json", "{}\n");
    sandbox.commit_and_branch();
    sandbox.write("package.json", format!("{{{DEPENDENCY}}}\n"));
    assert_eq!(sandbox.cli("run --base main").verdict(), "request_changes");
    sandbox.write("package-lock.json", format!("{{{DEPENDENCY}}}\n"));
    script.set(silent(|call| {
        let (_, rest) = call.prompt.split_once("== path: package-lock.json\n0|").unwrap();
        call.refute(0, rest.lines().next().unwrap())
    }));
    let run = sandbox.cli("run --base main");
    assert_eq!((run.verdict(), run.each("change")), ("approve".into(), json!(["fixed"])));
}

#[test]
fn a_verifier_starts_from_the_quoted_code_and_rechecks_when_that_changes() {
    const QUOTED: &str = "drop_database(old)";
    let code = |last: &str| {
        format!("{}def switch():\n    {QUOTED}\n    {last}\n", "import os\n".repeat(99))
    };
    let objection = Objection::new(101, QUOTED, "No rollback").path("db.py");
    let (sandbox, script) =
        Script::sandbox(reviewing(vec![objection], |call| call.confirm(7, DELETE)));
    sandbox.write("db.py", code("notify_team()"));
    sandbox.commit_and_branch();
    let first = sandbox.review("--repo");
    let asked = &first.calls.iter().find(|call| call.role == Role::Verify).unwrap().prompt;
    assert!(
        asked.contains("\n102|    notify_team()") && !asked.contains("\n50|import os"),
        "{asked}"
    );

    sandbox.write("db.py", code("restore_on_failure()"));
    script.set(silent(|call| {
        call.rule(testkit::Ruling::Refuted, Some("db.py"), 102, "restore_on_failure()")
    }));
    assert_eq!(sandbox.review("--repo --fresh").each("status"), json!(["fixed"]));
}

#[test]
fn the_last_call_goes_to_the_most_severe_objection_whoever_finishes_first() {
    let sandbox = sandbox(|call| match (call.role, call.family) {
        (Role::Review, Family::Claude) => call.review([long_outage().severity("medium")]),
        (Role::Review, _) => {
            call.review([no_rollback().severity("critical")]).after(Duration::from_millis(300))
        }
        _ => call.confirm(7, DELETE),
    });
    assert_eq!(sandbox.review("--max-calls 4").outcome(), "request_changes, exit 0, 4 calls");
}
