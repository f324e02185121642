use std::fs;

use crate::support::*;

const FILE: &str = ".challenge-plans/dismissed.yaml";

fn dismiss_first(sandbox: &Sandbox, run: &Run) -> Run {
    sandbox.run(
        BINARY,
        &[
            "dismiss",
            run.each("key")[0].as_str().unwrap(),
            "--reason",
            "We keep a snapshot: \"nightly\" #1",
        ],
    )
}

fn raising(objections: Vec<Objection>) -> impl Fn(&Call) -> Reply + Send + Sync + 'static {
    move |call| {
        if call.role == Role::Review {
            call.review(objections.clone())
        } else {
            call.confirm(6, OUTAGE)
        }
    }
}

#[test]
fn a_dismissal_holds_when_reworded_and_moved_on_a_machine_with_no_history() {
    let (sandbox, script) = Script::sandbox(blocking);
    dismiss_first(&sandbox, &sandbox.review(""));
    let run = sandbox.review("--strict --sink markdown");
    assert_eq!((run.code, run.calls.len()), (0, 0));
    assert_says(&run.stdout, "We keep a snapshot");

    sandbox.write("plan.md", format!("Owner: platform team\n\n{PLAN}"));
    let reworded = Objection::new(9, DELETE, "Deleting the old database leaves no rollback")
        .failure("Nothing is left to restore after a later fault.");
    script.set(raising(vec![reworded]));
    let run = sandbox.review("--no-history");
    assert_eq!((run.verdict(), run.each("status")), ("approve".into(), json!(["dismissed"])));
}

#[test]
fn it_comes_back_when_the_quoted_text_changes() {
    let (sandbox, script) = Script::sandbox(blocking);
    dismiss_first(&sandbox, &sandbox.review(""));
    sandbox.review("");
    sandbox.write("plan.md", PLAN.replace("right after", "and its backups before"));
    script
        .set(raising(vec![Objection { quote: "Delete the old database".into(), ..no_rollback() }]));
    assert_eq!(sandbox.review("").verdict(), "request_changes");
    assert_eq!(sandbox.review("--no-history").verdict(), "request_changes");
}

#[test]
fn it_never_swallows_another_problem_on_the_same_line_or_in_the_same_finding() {
    let audit = Objection::new(7, DELETE, "Deleting the old database breaks the audit rule")
        .failure("Tax law requires seven years of invoices.");
    let sandbox = sandbox(move |call| {
        match call.role {
        Role::Review if is_persona(call, "goal-alignment") => call.review([audit.clone()]),
        Role::Review => call.review([no_rollback()]),
        _ => call.fit(json!({"rulings": [{"ids": call.allowed(&["rulings", "ids"]), "evidence": [{"line": 7, "quote": DELETE}], "reason": "", "ruling": "confirmed", "severity": "high"}]})),
    }
    });
    let first = sandbox.review("");
    assert_eq!(first.concerns().len(), 1);
    assert_says(
        &dismiss_first(&sandbox, &first).stdout,
        "Still counts: “Deleting the old database breaks the audit rule”",
    );
    let second = sandbox.review("");
    assert_eq!(
        (second.verdict(), second.each("title")),
        ("request_changes".into(), json!(["Deleting the old database breaks the audit rule"]))
    );
    dismiss_first(&sandbox, &second);
    assert_eq!(sandbox.review("").verdict(), "approve");
}

#[test]
fn all_dismisses_each_objection_of_a_finding_and_no_other_finding() {
    let audit = Objection::new(7, DELETE, "Deleting the old database breaks the audit rule")
        .failure("Tax law requires seven years of invoices.");
    let sandbox = sandbox(move |call| {
        match (call.role, call.family) {
        (Role::Review, Family::Gpt) => call.review([long_outage()]),
        (Role::Review, _) if is_persona(call, "feasibility") => call.review([no_rollback()]),
        (Role::Review, _) => call.review([audit.clone()]),
        _ => call.fit(json!({"rulings": [{"ids": call.allowed(&["rulings", "ids"]), "evidence": [{"line": 7, "quote": DELETE}], "reason": "", "ruling": "confirmed", "severity": "high"}]})),
    }
    });
    let keys = sandbox.review("").each("key");
    let run = sandbox.cli(&format!("dismiss {} --all --reason Fine", keys[1].as_str().unwrap()));
    assert!(run.code == 0 && !run.stdout.contains("Still counts"), "{}", run.stdout);
    assert_says(&fs::read_to_string(sandbox.project().join(FILE)).unwrap(), "audit rule");
    assert_eq!(sandbox.review("").verdict(), "request_changes");
    sandbox.cli(&format!("dismiss {} --reason Fine", keys[0].as_str().unwrap()));
    assert_eq!(sandbox.review("").verdict(), "approve");
}

#[test]
fn after_a_dismissal_a_fast_review_still_needs_its_second_family() {
    let sandbox = sandbox(|call| {
        if is_persona(call, "all-angles") && call.family == Family::Gpt {
            clean(call)
        } else {
            blocking(call)
        }
    });
    dismiss_first(&sandbox, &sandbox.review("--profile fast"));
    assert_eq!(sandbox.review("--profile fast").outcome(), "approve, exit 0, 1 calls");
}

#[test]
fn a_finding_from_ci_can_be_dismissed_listed_and_restored() {
    let sandbox = sandbox(raising(vec![no_rollback(), long_outage()]));
    let report = sandbox.review("--no-history");
    sandbox.write("report.json", &report.stdout);
    sandbox.write(FILE, "# Agreed with finance.\n");
    let keys: Vec<_> = report
        .concerns()
        .iter()
        .map(|concern| concern["key"].as_str().unwrap().to_owned())
        .collect();
    assert_refused(&sandbox.cli(&format!("dismiss {} --reason fine", keys[0])), "--from");
    assert_refused(&sandbox.cli("dismiss nokey --reason fine --from report.json"), &keys[1]);
    keys.iter().for_each(|key| {
        assert_eq!(sandbox.cli(&format!("dismiss {key} --reason fine --from report.json")).code, 0)
    });
    assert_refused(
        &sandbox.cli(&format!("dismiss {} --reason again --from report.json", keys[0])),
        "already",
    );
    assert_eq!(
        (
            sandbox.review("").verdict(),
            sandbox.cli("dismiss --list").stdout.matches("fine").count()
        ),
        ("approve".into(), 2)
    );

    sandbox.cli(&format!("dismiss --undo {}", keys[0]));
    sandbox.write("each.json", sandbox.review("--each").stdout);
    assert_eq!(sandbox.cli(&format!("dismiss {} --reason fine --from each.json", keys[0])).code, 0);
    sandbox.cli(&format!("dismiss --undo {}", keys[0]));
    assert_eq!(sandbox.review("").each("status"), json!(["open", "dismissed"]));
    assert!(
        fs::read_to_string(sandbox.project().join(FILE))
            .unwrap()
            .starts_with("# Agreed with finance.")
    );
}

#[test]
fn a_broken_file_is_named_with_its_line() {
    let sandbox = sandbox(clean);
    sandbox.write(FILE, "- key: a\n  raeson: typo\n");
    assert_refused(&sandbox.review(""), "dismissed.yaml:2");
}

#[test]
fn a_dismissed_finding_costs_no_call_in_a_re_review() {
    let (sandbox, script) = Script::sandbox(blocking);
    dismiss_first(&sandbox, &sandbox.review(""));
    sandbox.write("plan.md", format!("{PLAN}5. Tell support.\n"));
    script.set(clean);
    let run = sandbox.review("");
    assert_eq!(
        (run.outcome(), run.each("status")),
        ("approve, exit 0, 2 calls".into(), json!(["dismissed"]))
    );
}

#[test]
fn it_holds_for_its_own_document_from_any_folder_and_for_no_other() {
    for quote in [DELETE, "A quote that is nowhere"] {
        let sandbox = sandbox(raising(vec![Objection { quote: quote.into(), ..no_rollback() }]));
        sandbox.commit_and_branch();
        sandbox.write("staging/plan.md", PLAN);
        sandbox.write("prod/plan.md", PLAN);
        dismiss_first(&sandbox, &sandbox.cli("run staging/plan.md"));
        let inside = |folder| {
            let mut command = sandbox.command(BINARY);
            command.current_dir(sandbox.project().join(folder)).args(["run", "plan.md"]);
            sandbox.run_command(&mut command, "").verdict()
        };
        assert_eq!(
            ["staging", "prod", ""].map(inside),
            ["approve", "request_changes", "request_changes"],
            "{quote}"
        );
    }
}

#[test]
fn of_two_equal_lines_it_follows_the_one_that_was_dismissed() {
    let at = |line| raising(vec![Objection { line, ..no_rollback() }]);
    let text = format!("{PLAN}\n## Staging\n{DELETE}.\n");
    let (sandbox, script) = Script::sandbox(at(11));
    sandbox.write("plan.md", &text);
    dismiss_first(&sandbox, &sandbox.review(""));
    sandbox.write("plan.md", format!("a\nb\nc\nd\n{text}"));
    assert_eq!(
        sandbox.review("--no-history").verdict(),
        "request_changes",
        "line 11 is now the other"
    );
    script.set(at(15));
    assert_eq!(sandbox.review("--no-history").verdict(), "approve");
    script.set(clean);
    assert_eq!(sandbox.review("").each("line_start"), json!([15]));
    sandbox.write("plan.md", PLAN);
    script.set(at(7));
    assert_eq!(sandbox.review("--no-history").verdict(), "request_changes");
}

#[test]
fn several_keys_go_at_once_or_not_at_all_and_parallel_dismissals_are_all_kept() {
    let steps = ["tickets", "hotel", "insurance", "visas", "luggage", "camera"];
    let line = |thing: &str| format!("Arrange the {thing} somehow");
    let plan: String = steps.iter().map(|thing| line(thing) + "\n").collect();
    let objection = move |(n, thing): (u32, &str)| {
        Objection::new(n, &line(thing), thing).failure(thing).severity("low")
    };
    let sandbox = sandbox(move |call| call.review((1..).zip(steps).map(objection)));
    sandbox.write("plan.md", plan);
    let keys: Vec<String> = serde_json::from_value(sandbox.review("").each("key")).unwrap();
    let listed = || sandbox.cli("dismiss --list").stdout.matches("Because").count();

    assert_refused(&sandbox.cli(&format!("dismiss {} nokey --reason r", keys[0])), "nokey");
    assert_eq!(listed(), 0);
    sandbox.cli(&format!("dismiss {} --reason r", keys.join(" ")));
    assert_eq!(listed(), steps.len());
    sandbox.cli(&format!("dismiss {} --undo", keys.join(" ")));
    assert_eq!(listed(), 0);

    let start = |key: &String| {
        let mut command = sandbox.command(BINARY);
        command.args(["dismiss", key, "--reason=r"]).stdout(std::process::Stdio::null()).spawn()
    };
    let children: Vec<_> = keys.iter().map(start).collect();
    assert!(children.into_iter().all(|child| child.unwrap().wait().unwrap().success()));
    assert_eq!(listed(), steps.len());
}

#[test]
fn a_report_from_ci_carries_the_severity_and_the_whole_line() {
    let at = |severity| raising(vec![no_rollback().severity(severity)]);
    let (sandbox, script) = Script::sandbox(at("medium"));
    let report = sandbox.review("--no-history");
    sandbox.write("report.json", &report.stdout);
    let key = report.each("key")[0].as_str().unwrap().to_owned();
    sandbox.cli(&format!("dismiss {key} --reason fine --from report.json"));
    let verdict = || sandbox.review("--no-history").verdict();
    assert_eq!(verdict(), "approve");
    sandbox.write("plan.md", PLAN.replace(DELETE, &format!("{DELETE}, in production too")));
    assert_eq!(verdict(), "discuss");
    sandbox.write("plan.md", PLAN);
    script.set(at("high"));
    assert_eq!(verdict(), "request_changes");
}
