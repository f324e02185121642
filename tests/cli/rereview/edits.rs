//! After an edit, each family makes one call.

use super::*;

const SAFEGUARD: &str = "A zanzibar snapshot is restored if the switch fails";

/// About 60 KB, with [`SAFEGUARD`] at its start and [`DELETE`] at its end.
fn long_plan() -> String {
    let step = |batch, n| {
        format!("- Compare the row counts of table {n} in batch {batch}, and note them.\n")
    };
    let section = |batch| {
        format!("## Batch {batch}\n{}\n", (0..20).map(|n| step(batch, n)).collect::<String>())
    };
    format!("{SAFEGUARD}.\n\n{}{DELETE}.\n", (0..44).map(section).collect::<String>())
}

fn reviewed_long_plan(script: fn(&Call) -> Reply) -> (Sandbox, Script) {
    let (sandbox, script) = Script::sandbox(script);
    sandbox.write("plan.md", long_plan());
    sandbox.review("");
    (sandbox, script)
}

#[test]
fn each_family_reads_the_edit_and_rules_on_the_others_findings_in_one_call() {
    let (sandbox, script) = reviewed_long_plan(blocking);
    sandbox.write("plan.md", long_plan().replace(DELETE, KEPT));
    script.set(silent(|call| call.refute(1, KEPT)));
    assert_eq!(sandbox.review("--dry-run").json()["calls"].as_array().unwrap().len(), 2);
    let run = sandbox.review("--strict --max-calls 2");
    assert_eq!(
        (run.outcome(), run.each("change")),
        ("approve, exit 0, 2 calls".into(), json!(["fixed"]))
    );
    assert_ne!(run.calls[0].family, run.calls[1].family);
    for call in &run.calls {
        assert!(call.wants("objections") && call.wants("rulings"));
        assert!(call.prompt.contains(SAFEGUARD) && call.prompt.contains("Changed lines"));
        assert_eq!(charges(call).len(), if call.family == Family::Gpt { 2 } else { 1 });
    }
    for angle in ["feasibility", "risk", "goal-alignment"] {
        assert!(run.calls.iter().any(|call| call.prompt.contains(angle)));
    }
    let coverage = &run.json()["coverage"];
    assert!(coverage["edit_only"] == true && coverage["lines_read"] == coverage["lines"]);
    assert_eq!(sandbox.review("").calls.len(), 0);
}

#[test]
fn something_new_costs_a_verifier_and_a_repeat_does_not() {
    for (objection, calls) in [(no_rollback(), 2), (long_outage(), 4)] {
        let (sandbox, script) = Script::sandbox(blocking);
        sandbox.review("");
        sandbox.write("plan.md", format!("{PLAN}5. Tell support.\n"));
        script.set(reviewing(vec![objection], |call| call.confirm(7, DELETE)));
        assert_eq!(sandbox.review("").outcome(), format!("request_changes, exit 0, {calls} calls"));
    }
}

#[test]
fn rulings_that_were_left_out_go_to_a_verifier() {
    let (sandbox, script) = Script::sandbox(blocking);
    sandbox.review("");
    sandbox.write("plan.md", fixed_plan());
    script.set(|call| if call.role == Role::Review { clean(call) } else { call.refute(7, KEPT) });
    assert_eq!(sandbox.review("").outcome(), "approve, exit 0, 4 calls");
}

#[test]
fn an_edit_that_one_family_did_not_read_is_not_approved_and_earns_no_credit() {
    let (sandbox, script) = Script::sandbox(clean);
    sandbox.review("");
    sandbox.write("plan.md", fixed_plan());
    script.set(|call| {
        if call.family == Family::Gpt { Reply::json(json!({"rulings": []})) } else { clean(call) }
    });
    assert_eq!(sandbox.review("").verdict(), "inconclusive");
    sandbox.write("plan.md", fixed_plan() + "5. Tell support.\n");
    script.set(clean);
    assert_eq!(sandbox.review("").outcome(), "approve, exit 0, 3 calls");
}

#[test]
fn the_whole_is_read_again_on_other_terms_at_more_depth_or_when_asked() {
    for (flags, calls) in
        [("", 2), ("--profile fast", 2), ("--focus cost", 3), ("--fresh", 3), ("--profile deep", 6)]
    {
        let sandbox = sandbox(clean);
        sandbox.review("");
        sandbox.write("plan.md", fixed_plan());
        assert_eq!(
            sandbox.review(flags).outcome(),
            format!("approve, exit 0, {calls} calls"),
            "{flags}"
        );
    }
}

#[test]
fn small_edits_pile_up_until_the_whole_is_read_again() {
    let sandbox = sandbox(clean);
    let calls = |edited: usize| {
        let line = |n| {
            format!("{n}. {} the rows of table {n}.\n", if n < edited { "Count" } else { "Check" })
        };
        sandbox.write("plan.md", (0..10).map(line).collect::<String>());
        sandbox.review("").calls.len()
    };
    assert_eq!([0, 2, 4, 5, 6].map(calls), [3, 2, 2, 3, 2]);
}

#[test]
fn an_edit_that_breaks_a_distant_line_is_caught() {
    for replacement in ["", "We hope for the best.\n"] {
        let (sandbox, _) = reviewed_long_plan(|call| match call.role {
            Role::Review => {
                let is_unsafe = !call.prompt.contains(&format!("lines:\n1|{SAFEGUARD}"));
                call.review((is_unsafe && call.prompt.contains(DELETE)).then(no_rollback))
            }
            _ => call.confirm(7, DELETE),
        });
        assert_eq!(sandbox.review("").verdict(), "approve");
        sandbox.write("plan.md", long_plan().replace(&format!("{SAFEGUARD}.\n"), replacement));
        assert_eq!(sandbox.review("").outcome(), "request_changes, exit 0, 4 calls");
    }
}

#[test]
fn a_family_with_a_small_context_gets_what_fits_and_the_other_gets_the_whole() {
    let sandbox = sandbox(clean);
    sandbox.configure("backends: {codex: {context_tokens: 16000}}");
    sandbox.write("plan.md", long_plan());
    sandbox.review("");
    sandbox.write("plan.md", long_plan().replace(DELETE, KEPT));
    let run = sandbox.review("--sink terminal --strict");
    assert_eq!((run.code, run.calls.len()), (0, 2));
    for call in &run.calls {
        let sees_far = call.prompt.contains("table 5 in batch 15");
        assert_eq!(sees_far, call.family == Family::Claude);
        assert!(call.prompt.contains("table 0 in batch 36"));
    }
    assert_says(&run.stdout, "lines were read again");
}

#[test]
fn a_text_that_has_outgrown_one_call_is_not_approved_on_credit() {
    let sandbox = sandbox(clean);
    sandbox
        .configure("backends: {claude: {context_tokens: 32000}, codex: {context_tokens: 32000}}");
    sandbox.write("plan.md", long_plan());
    assert_eq!(sandbox.review("").verdict(), "approve");
    sandbox.write("plan.md", long_plan() + &"- Tell the support team about it.\n".repeat(500));
    assert_eq!(sandbox.review("").verdict(), "discuss");
}

#[test]
fn a_refuted_objection_returns_when_a_later_edit_replaces_its_distant_answer() {
    let (sandbox, script) = reviewed_long_plan(|call| match call.role {
        Role::Review => call.review([no_rollback()]),
        _ => call.refute(1, SAFEGUARD),
    });
    script.set(silent(|call| call.confirm(1, DELETE)));
    let edited = long_plan().replace("## Batch 20", "## The middle batch");
    sandbox.write("plan.md", &edited);
    assert_eq!(sandbox.review("").outcome(), "approve, exit 0, 2 calls");
    sandbox.write("plan.md", edited.replace(SAFEGUARD, "We hope for the best"));
    assert_eq!(sandbox.review("").outcome(), "request_changes, exit 0, 2 calls");
}

#[test]
fn one_more_line_in_a_diff_of_several_parts_costs_two_calls() {
    let sandbox = sandbox(clean);
    sandbox
        .configure("backends: {claude: {context_tokens: 12000}, codex: {context_tokens: 12000}}");
    let diff = |extra: usize| {
        let file = |n: usize| {
            let lines = 50 + if n == 7 { extra } else { 0 };
            let body: String =
                (0..lines).map(|line| format!("+let total_{n} = price * {line};\n")).collect();
            format!("--- /dev/null\n+++ b/f{n}.rs\n@@ -0,0 +1,{lines} @@\n{body}")
        };
        sandbox.write("c.diff", (0..45).map(file).collect::<String>());
        sandbox.cli("run c.diff")
    };
    assert!(diff(0).calls.len() >= 12);
    assert_eq!(diff(1).outcome(), "approve, exit 0, 2 calls");
}

#[test]
fn an_edit_that_a_backend_finds_too_long_is_read_in_parts() {
    let (sandbox, script) = reviewed_long_plan(clean);
    sandbox.write("plan.md", long_plan().replace(&format!("{SAFEGUARD}.\n"), ""));
    script.set(|call| if call.size > 55_000 { Reply::fail(Mode::TooLong) } else { clean(call) });
    let coverage = &sandbox.review("").json()["coverage"];
    assert_eq!((&coverage["edit_only"], &coverage["unread"]), (&json!(false), &json!([])));
}
