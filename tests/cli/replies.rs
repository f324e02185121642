//! Replies that are garbled, or merely untidy.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::*;

/// gpt's reviewer answers with this text, and the rest behave.
fn gpt_says(text: String) -> Sandbox {
    sandbox(move |call| match (call.role, call.family) {
        (Role::Review, Family::Gpt) => Reply::text(&text),
        (Role::Review, _) => clean(call),
        _ => call.confirm(7, DELETE),
    })
}

fn critical() -> Value {
    json!({"evidence": [{"line": 7, "quote": DELETE}], "failure": "Data is lost.", "title": "No rollback", "tag": "no_fallback", "severity": "critical", "fix": "Wait."})
}

#[test]
fn only_an_explicit_empty_list_is_a_clean_review() {
    let critical = critical();
    for text in [
        "{}".to_owned(),
        r#"{"objections": null}"#.into(),
        r#"{"objections": "none"}"#.into(),
        r#"{"objections": ["a string"]}"#.into(),
        r#"{"objections": [{}]}"#.into(),
        r#"{"error": "rate limited"}"#.into(),
        r#"{"objections": [], "error": "the file was unreadable"}"#.into(),
        r#"I could not read the file. {"objections": []}"#.into(),
        "Not logged in. Please run /login".into(),
        format!(r#"{{"findings": [{critical}]}}"#),
        format!("[{critical}]"),
        format!(r#"{{"steelman": "It says "go"", "objections": [{critical}]}}"#),
    ] {
        let run = gpt_says(text.clone()).review("--enforce --allow discuss");
        // gpt is asked twice, and then its seat moves.
        assert_eq!(run.outcome(), "inconclusive, exit 3, 5 calls", "{text}");
    }
}

#[test]
fn slips_cost_neither_the_objection_nor_a_call() {
    let with = |key: &str, value: Value| {
        let mut objection = critical();
        objection[key] = value;
        json!({"steelman": "Fine.", "objections": [objection]}).to_string()
    };
    let at = |line: Value| with("evidence", json!([{"line": line, "quote": DELETE}]));
    for text in [
        format!("Here is {{}} my review:\n```json\n{}\n```", with("fix", json!(null))),
        format!(r#"{{"Objections": [{},],}}"#, critical()),
        with("tag", json!("Unaddressed_Risk")),
        with("tag", json!(["no_fallback", "other"])),
        with("failure", json!(5)),
        with("evidence", json!(DELETE)),
        with("severity", json!("HIGH")),
        with("severity", json!("blocker")),
        with("severity", json!("whatever")),
        at(json!("L5–6")),
        at(json!("src/pay.py:121")),
        at(json!(9999)),
        at(json!(-1)),
    ] {
        let run = gpt_says(text.clone()).review("--enforce");
        assert_eq!(run.outcome(), "request_changes, exit 1, 4 calls", "{text}");
        assert_eq!(run.each("artifact_span"), json!(["L7"]), "{text}");
    }
    assert_eq!(
        gpt_says(with("severity", json!("nit"))).review("").each("severity"),
        json!(["low"])
    );
}

#[test]
fn a_garbled_reply_is_asked_for_once_more_with_the_reason() {
    let asked = AtomicUsize::new(0);
    let sandbox = sandbox(move |call| match call.family {
        Family::Gpt if asked.fetch_add(1, Ordering::SeqCst) == 0 => {
            Reply::text("Looks fine to me.")
        }
        _ => clean(call),
    });
    let run = sandbox.review("--strict");
    assert_eq!(run.outcome(), "approve, exit 0, 4 calls");
    assert_eq!(
        run.calls.iter().filter(|call| call.prompt.contains("could not be used")).count(),
        1
    );
}

#[test]
fn a_verifier_is_asked_again_only_about_what_it_left_out() {
    let sandbox = sandbox(|call| match call.role {
        Role::Review if is_persona(call, "feasibility") => {
            call.review([no_rollback(), long_outage()])
        }
        Role::Review => clean(call),
        _ => Reply::json(
            json!({"rulings": [{"ids": charges(call)[0].0.to_uppercase(), "evidence": DELETE, "reason": null, "ruling": "Real"}]}),
        ),
    });
    let run = sandbox.review("");
    let asked: Vec<_> = run
        .calls
        .iter()
        .filter(|call| call.role == Role::Verify)
        .map(|call| call.allowed(&["rulings", "ids"]))
        .collect();
    assert_eq!(asked, [vec!["o1", "o2"], vec!["o2"]]);
    assert_eq!(run.each("severity_verified"), json!([true, true]));
}

#[test]
fn of_two_rulings_on_one_objection_the_harsher_holds() {
    let ruling = |answer| json!({"ids": ["o1"], "evidence": [{"line": 7, "quote": DELETE}], "reason": "", "ruling": answer, "severity": "high"});
    for answers in [["refuted", "confirmed"], ["confirmed", "refuted"]] {
        let run = one_objection(no_rollback(), move |_| {
            Reply::json(json!({"rulings": answers.map(ruling)}))
        })
        .review("");
        assert_eq!(run.verdict(), "request_changes");
    }
}

#[test]
fn the_schemas_are_strict_and_put_reasons_before_labels() {
    let run = sandbox(blocking).review("");
    let schema =
        |role| run.calls.iter().find(|call| call.role == role).unwrap().schema.clone().unwrap();
    let objection = &schema(Role::Review)["properties"]["objections"]["items"];
    assert_eq!(
        objection["required"],
        json!(["evidence", "failure", "title", "tag", "severity", "fix"])
    );
    assert_eq!(objection["properties"]["evidence"]["items"]["required"], json!(["line", "quote"]));
    let ruling = &schema(Role::Verify)["properties"]["rulings"]["items"];
    assert_eq!(ruling["required"], json!(["ids", "evidence", "reason", "ruling", "severity"]));
    for role in [Role::Review, Role::Verify] {
        let text = schema(role).to_string();
        assert_eq!(
            text.matches("\"properties\"").count(),
            text.matches("\"additionalProperties\":false").count()
        );
        assert!(!text.contains('$'), "{text}");
    }
}

#[test]
fn an_endless_title_is_cut_before_a_verifier_is_paid_to_read_it() {
    let endless = Objection::new(7, DELETE, &"No rollback. ".repeat(20_000));
    let run = one_objection(endless, |call| call.confirm(7, DELETE)).review("");
    assert_eq!(run.outcome(), "request_changes, exit 0, 4 calls");
    assert!(run.calls.iter().all(|call| call.size < 12_000) && run.stdout.len() < 30_000);
}

#[test]
fn a_draft_in_a_models_thinking_is_not_its_review() {
    let draft =
        format!("A clean answer would be {}.", json!({"steelman": "Fine.", "objections": []}));
    let real = json!({"steelman": "Fine.", "objections": [critical()]});
    for (text, outcome) in [
        (format!("<think>{draft} But step 3 deletes the"), "inconclusive, exit 3, 5 calls"),
        (format!("{draft} But step 3 deletes the"), "inconclusive, exit 3, 5 calls"),
        (
            format!("<think>{draft}</think>\nStep 3 loses every order."),
            "inconclusive, exit 3, 5 calls",
        ),
        (format!("{draft}</think>\nStep 3 loses every order."), "inconclusive, exit 3, 5 calls"),
        (format!("<think>{draft} No.</think>\n{real}"), "request_changes, exit 1, 4 calls"),
        (format!("{draft} No.</think>\n{real}"), "request_changes, exit 1, 4 calls"),
    ] {
        assert_eq!(gpt_says(text.clone()).review("--enforce").outcome(), outcome, "{text}");
    }
}

#[test]
fn thinking_is_no_part_of_a_draft_that_solve_delivers() {
    let sandbox = sandbox(|call| match call.role {
        Role::Review => clean(call),
        _ => Reply::text("<think>Keep it short.</think>\n\nOffline mode is here.\n"),
    });
    assert_eq!(sandbox.cli("solve -t Announce").stdout, "Offline mode is here.\n");
}

#[test]
fn a_list_that_the_real_claude_wrote_inside_a_string_is_not_paid_for_again() {
    let sandbox = Sandbox::real(|call| match (call.role, call.family) {
        (Role::Review, Family::Claude) => {
            let stray =
                format!("Fine.</steelman>\n<parameter name=\"objections\">[{}]", critical());
            Reply::json(json!({"steelman": stray}))
        }
        _ => blocking(call),
    });
    sandbox.write("plan.md", PLAN);
    assert_eq!(sandbox.review("--profile fast").outcome(), "request_changes, exit 0, 2 calls");
}
