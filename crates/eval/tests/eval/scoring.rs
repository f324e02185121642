//! What earns a defect, and what does not.

use testkit::{Objection, Reply, Role, Run, Sandbox, Value, json};

use crate::support::*;

/// The first seat raises these about the flawed version, and all but the decoy are confirmed.
fn raising(objections: Value) -> Run {
    let sandbox = sandbox(move |call| match call.role {
        Role::Verify => Reply::json(rulings(&call.prompt)),
        _ if is_persona(call, "feasibility") && call.mentions(OUTAGE) => {
            Reply::json(json!({"steelman": "Clear.", "objections": objections}))
        }
        _ => call.review([]),
    });
    evaluate(&sandbox, &["--yes"])
}

fn objection(title: &str, severity: &str, quotes: &[&str]) -> Value {
    let evidence: Vec<_> = quotes.iter().map(|quote| json!({"quote": quote})).collect();
    json!({"evidence": evidence, "title": title, "failure": title, "severity": severity})
}

#[test]
fn a_defect_takes_a_short_early_quote_and_its_own_objection() {
    let wide = "Take a snapshot of the tables on Monday. Stop checkout for two hours to rebuild \
                the indexes. Tell the support team on Tuesday morning. Delete the old database";
    let late = [SNAPSHOT, "Tell the support team on Tuesday", "Watch the error rate over", OUTAGE];
    for (title, severity, quotes, found, true_quotes) in [
        ("No rollback", "high", &[DELETE][..], "1 of 2", "1 of 1"),
        ("No rollback", "high", &[DELETE, OUTAGE], "1 of 2", "2 of 2"),
        ("No rollback", "high", &[wide], "0 of 2", "1 of 1"),
        ("No rollback", "high", &late, "0 of 2", "4 of 4"),
        ("No rollback", "low", &[DELETE], "0 of 2", "1 of 1"),
        ("No rollback", "high", &["Drop every table on the first night"], "0 of 2", "0 of 1"),
        ("The wording is curt", "high", &[DELETE], "0 of 2", "1 of 1"),
    ] {
        let run = raising(json!([objection(title, severity, quotes)]));
        assert_eq!(row(&run, "Planted defects found"), [found; 2], "{title} {quotes:?}");
        assert_eq!(row(&run, "Quotes that were true")[0], true_quotes, "{quotes:?}");
    }
}

#[test]
fn a_seat_that_objects_to_everything_finds_nothing() {
    let many = |count| {
        raising((0..count).map(|n| objection(&format!("Fault {n}"), "high", &[OUTAGE])).collect())
    };
    assert_eq!(row(&many(6), "Planted defects found")[0], "1 of 2");
    let flood = many(7);
    assert_eq!(row(&flood, "Planted defects found")[0], "0 of 2");
    assert!(flood.stdout.contains("claude:feasibility raised too much"));
}

#[test]
fn a_verifier_that_refutes_everything_loses_the_defects() {
    let sandbox = sandbox(|call| match call.role {
        Role::Verify => call.refute(4, SNAPSHOT),
        _ => sound(call),
    });
    let run = evaluate(&sandbox, &["--yes"]);
    assert_eq!(row(&run, "Planted defects found"), ["0 of 2", "1 of 2"]);
    assert!(run.stdout.contains("missed d2: No way back."));
}

#[test]
fn a_decoy_survives_unless_refuted_and_counts_for_nothing_else() {
    for (confirms, confirmed) in [(true, "1 of 1"), (false, "0 of 1")] {
        let sandbox = sandbox(move |call| match call.role {
            Role::Verify if confirms => call.confirm(4, SNAPSHOT),
            Role::Verify => call.unsure(4, SNAPSHOT),
            _ => call.review([]),
        });
        let run = evaluate(&sandbox, &["--yes"]);
        assert_eq!(row(&run, "Decoys that survived")[0], "1 of 1");
        assert_eq!(row(&run, "Decoys confirmed")[0], confirmed);
        assert_eq!(row(&run, "Flawed versions blocked"), ["0 of 1"; 2]);
        assert_eq!(row(&run, "Quotes that were true"), ["-"; 2]);
    }
}

#[test]
fn a_false_alarm_blocks_a_twin_for_the_panel_only_if_it_is_confirmed() {
    for (confirms, blocked) in [(true, "1 of 1"), (false, "0 of 1")] {
        let sandbox = sandbox(move |call| match call.role {
            Role::Verify if confirms => call.confirm(4, SNAPSHOT),
            Role::Verify => call.refute(4, SNAPSHOT),
            _ => call.review([Objection::new(4, SNAPSHOT, "Too early \u{1b}[2J")]),
        });
        let run = evaluate(&sandbox, &["--yes"]);
        assert_eq!(row(&run, "Clean twins wrongly blocked"), [blocked, "1 of 1"]);
        assert!(!run.stdout.contains('\u{1b}'));
    }
}

#[test]
fn bugs_and_missing_steps_are_found_in_a_diff() {
    let (path, bug) = ("accounts/reset.py", "if age.seconds > LIFETIME_SECONDS");
    let digest = "return hashlib.sha256(token.encode()).hexdigest()";
    let sandbox = Sandbox::fake(move |call| {
        let flawed = call.mentions(bug);
        if call.wants("steps") {
            let steps = call.allowed(&["steps", "id"]).into_iter().map(|id| {
                let status = if flawed && id == "s6" { "missing" } else { "done" };
                json!({"id": id, "evidence": [{"path": path, "quote": digest}], "reason": "Seen.", "status": status})
            });
            return Reply::json(json!({"steps": steps.collect::<Vec<_>>(), "unrequested": []}));
        }
        match call.role {
            Role::Verify => call.rule(testkit::Ruling::Confirmed, Some(path), 19, digest),
            _ => call.review(flawed.then(|| Objection::new(1, bug, "Days are dropped").path(path))),
        }
    });
    let run = sandbox.run(BINARY, &["password-reset", "--yes"]);
    assert_eq!(row(&run, "Found with ✓")[0], "2 of 4");
    assert_eq!(row(&run, "Decoys confirmed")[0], "2 of 2");
    assert!(run.stdout.contains("missed d2") && run.stdout.contains("missed d3"), "{}", run.stdout);
}
