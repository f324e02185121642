//! The second review of a document.

mod causes;
mod edits;

use std::fs;
use std::time::Duration;

use crate::support::*;

const KEPT: &str = "Keep the old database for a month";

fn fixed_plan() -> String {
    PLAN.replace(DELETE, KEPT)
}

/// Reviewers raise these, and `verify` gives the rulings, in whichever call asks for them.
fn reviewing(
    objections: Vec<Objection>,
    verify: impl Fn(&Call) -> Reply + Send + Sync + 'static,
) -> impl Fn(&Call) -> Reply + Send + Sync + 'static {
    move |call| {
        if call.role != Role::Review {
            return verify(call);
        }
        let read = |reply: Reply| serde_json::from_str::<Value>(&reply.text).unwrap();
        let mut reply = read(call.review(objections.clone()));
        if call.wants("rulings") {
            reply["rulings"] = read(verify(call))["rulings"].take();
        }
        Reply::json(reply)
    }
}

/// Reviewers have nothing to add, and `verify` rules on what was raised before.
fn silent(
    verify: impl Fn(&Call) -> Reply + Send + Sync + 'static,
) -> impl Fn(&Call) -> Reply + Send + Sync + 'static {
    reviewing(Vec::new(), verify)
}

#[test]
fn a_ruling_that_quotes_the_edit_fixes_a_finding() {
    for quote in [KEPT, DELETE] {
        let (sandbox, script) = Script::sandbox(blocking);
        let first = sandbox.review("");
        sandbox.write("plan.md", fixed_plan());
        script.set(silent(move |call| call.refute(7, quote)));
        let run = sandbox.review("--strict");
        assert_eq!(run.outcome(), "approve, exit 0, 2 calls");
        assert_eq!(
            (run.each("change"), run.each("status"), run.each("key")),
            (json!(["fixed"]), json!(["fixed"]), first.each("key"))
        );
        assert!(
            run.calls
                .iter()
                .filter(|call| call.role == Role::Review)
                .all(|call| call.prompt.contains("Changed lines: 7\n"))
        );
        let replayed = sandbox.review("--sink terminal");
        assert_eq!(replayed.calls.len(), 0);
        assert_says(&replayed.stdout, "1 fixed, 0 still open, 0 new");
    }
}

#[test]
fn no_other_ruling_and_no_failure_fixes_anything() {
    let verifiers: [fn(&Call) -> Reply; 4] = [
        |call| call.refute(6, OUTAGE),
        |call| call.refute(7, "A quote that is nowhere"),
        |call| call.unsure(7, KEPT),
        |_| Reply::fail(Mode::Overloaded),
    ];
    for verify in verifiers {
        let (sandbox, script) = Script::sandbox(blocking);
        sandbox.review("");
        sandbox.write("plan.md", fixed_plan());
        script.set(silent(verify));
        let run = sandbox.review("");
        assert_eq!(
            (run.verdict(), run.each("change")),
            ("request_changes".into(), json!(["persisting"]))
        );
    }
}

#[test]
fn a_fix_whose_check_failed_is_recognised_later() {
    let (sandbox, script) = Script::sandbox(blocking);
    sandbox.review("");
    for later_text in [fixed_plan(), fixed_plan() + "5. Tell support.\n"] {
        sandbox.write("plan.md", PLAN);
        script.set(blocking);
        sandbox.review("--fresh");
        sandbox.write("plan.md", fixed_plan());
        script.set(silent(|_| Reply::fail(Mode::Overloaded)));
        assert_eq!(sandbox.review("--fresh").verdict(), "request_changes");
        sandbox.write("plan.md", later_text);
        script.set(silent(|call| call.refute(7, DELETE)));
        assert_eq!(sandbox.review("").verdict(), "approve");
        sandbox.cli("history prune --all");
    }
}

#[test]
fn neither_a_blank_line_nor_fresh_nor_another_profile_turns_a_block_into_approval() {
    let (sandbox, script) = Script::sandbox(blocking);
    let key = sandbox.review("").each("key");
    script.set(silent(|call| call.refute(7, DELETE)));
    for flags in ["--fresh", "--fresh", "", "--profile fast"] {
        let run = sandbox.review(flags);
        assert_eq!(
            (run.verdict(), run.each("key")),
            ("request_changes".into(), key.clone()),
            "{flags}"
        );
    }
    sandbox.write("plan.md", format!("\n{PLAN}"));
    let run = sandbox.review("");
    assert_eq!(
        (run.outcome(), run.each("key"), run.each("line_start")),
        ("request_changes, exit 0, 3 calls".into(), key, json!([8]))
    );
    // Nor does a run in between that read nothing.
    sandbox.write("plan.md", "");
    sandbox.review("");
    sandbox.write("plan.md", format!("\n\n{PLAN}"));
    assert_eq!(sandbox.review("").verdict(), "request_changes");
}

#[test]
fn a_key_survives_moved_lines_and_with_history_rewording() {
    let (sandbox, script) = Script::sandbox(blocking);
    let key = sandbox.review("").each("key");
    sandbox.write("plan.md", format!("Owner: platform team\n{PLAN}"));
    assert_eq!(sandbox.review("--no-history").each("key"), key);
    let reworded = Objection::new(8, DELETE, "Deleting the old database leaves no rollback")
        .failure("Nothing is left to restore after a later fault.");
    script.set(move |call| {
        if call.role == Role::Review { call.review([reworded.clone()]) } else { blocking(call) }
    });
    let run = sandbox.review("");
    assert_eq!(
        (run.each("key"), run.each("change"), run.calls.len()),
        (key, json!(["persisting"]), 4)
    );
}

/// The verdict and findings after the fix, when a reviewer raises this and a verifier rates it so.
fn after_the_fix(first_flags: &str, objection: Objection, rated: &'static str) -> Run {
    let (sandbox, script) = Script::sandbox(|call| {
        if call.role == Role::Review {
            call.review([no_rollback()])
        } else {
            call.confirm(7, DELETE)
        }
    });
    sandbox.review(first_flags);
    sandbox.write("plan.md", fixed_plan());
    script.set(move |call| match call.role {
        Role::Review => call.review([objection.clone()]),
        _ => rule_each(call, |charge| {
            if charge["earlier"] == true {
                ("refuted", "low", KEPT.into())
            } else {
                ("confirmed", rated, OUTAGE.into())
            }
        }),
    });
    sandbox.review("")
}

#[test]
fn one_more_small_thing_in_old_text_is_only_a_note() {
    let small = || long_outage().severity("medium");
    let run = after_the_fix("", small(), "medium");
    assert_eq!(
        (run.outcome(), run.each("note")),
        ("approve, exit 0, 4 calls".into(), json!([true, false]))
    );
    assert_eq!(after_the_fix("", long_outage(), "high").verdict(), "request_changes");
    assert_eq!(after_the_fix("", long_outage(), "medium").verdict(), "discuss");
    assert_eq!(after_the_fix("", small(), "high").verdict(), "discuss");
    assert_eq!(after_the_fix("--profile fast", small(), "medium").verdict(), "discuss");
    assert_eq!(
        after_the_fix("", Objection::new(7, KEPT, "A month of rent").severity("medium"), "medium")
            .verdict(),
        "discuss"
    );
}

#[test]
fn one_family_sees_a_fix_only_if_the_user_accepts_one() {
    for (flags, verdict, change) in
        [("", "discuss", "persisting"), ("--min-families 1", "approve", "fixed")]
    {
        let (sandbox, script) = Script::sandbox(blocking);
        let sandbox = sandbox.with("codex", Login::Missing);
        sandbox.review(flags);
        sandbox.write("plan.md", fixed_plan());
        script.set(silent(|call| call.refute(7, KEPT)));
        let run = sandbox.review(flags);
        assert_eq!((run.verdict(), run.each("change")), (verdict.into(), json!([change])));
    }
}

#[test]
fn another_document_under_the_same_name_starts_anew() {
    let (sandbox, script) = Script::sandbox(blocking);
    sandbox.review("");
    sandbox.write(
        "plan.md",
        "# Office party\n1. Book a room for forty people.\n2. Order lunch by Thursday.\n",
    );
    script.set(clean);
    let run = sandbox.review("");
    assert_eq!((run.outcome(), run.concerns().len()), ("approve, exit 0, 3 calls".into(), 0));
    assert_says(&run.stdout, "starts anew");
}

/// Review, fix all but one defect, review, dismiss that one, review: on a model's real replies.
#[test]
fn fixing_and_dismissing_leads_to_approval_on_every_sample_pair() {
    for case in
        ["agent-rate-limit", "db-migration", "office-move-zh", "product-launch", "webhook-spec"]
    {
        let read = |name: &str| {
            fs::read_to_string(repository_file(&format!("evals/plans/{case}/{name}"))).unwrap()
        };
        let [replies, key] = ["replies.json", "key.json"]
            .map(|name| serde_json::from_str::<Value>(&read(name)).unwrap());
        let reviews = replies["flawed"]["reviews"].as_object().unwrap().clone();
        let own_quote = |charge: &Value| {
            charge["quotes"][0].as_str().unwrap().split_once(": ").unwrap().1.to_owned()
        };
        let (sandbox, script) = Script::sandbox(move |call| {
            match reviews.iter().find(|(persona, _)| is_persona(call, persona)) {
                Some((_, review)) => Reply::json(review.clone()),
                None => rule_each(call, |charge| ("confirmed", "high", own_quote(charge))),
            }
        });
        let flags = format!("--type {} --enforce", key["type"].as_str().unwrap());
        sandbox.write("plan.md", read("flawed.md"));
        let first = sandbox.review(&flags);
        let found = first.concerns();
        assert_eq!(first.outcome(), "request_changes, exit 1, 5 calls", "{case}");
        assert_eq!(
            found.iter().filter(|concern| concern["severity"] != "medium").count(),
            4,
            "{case}"
        );

        let (flawed, fixed) = (read("flawed.md"), read("fixed.md"));
        let added = fixed
            .lines()
            .filter(|line| !flawed.contains(line))
            .max_by_key(|line| line.len())
            .unwrap()
            .to_owned();
        let disputed: Vec<_> =
            found[0]["objections"].as_array().unwrap().iter().map(|o| o["title"].clone()).collect();
        sandbox.write("plan.md", &fixed);
        let quote = added.clone();
        script.set(silent(move |call| {
            rule_each(call, |charge| {
                (
                    if disputed.contains(&charge["title"]) { "confirmed" } else { "refuted" },
                    "high",
                    quote.clone(),
                )
            })
        }));
        let second = sandbox.review(&flags);
        assert_eq!(second.outcome(), "request_changes, exit 1, 2 calls", "{case}");
        let counts = format!("{} fixed, 1 still open, 0 new", found.len() - 1);
        assert_says(&sandbox.cli("history show last --sink markdown").stdout, &counts);

        let dismissed = sandbox
            .cli(&format!("dismiss {} --reason accepted", found[0]["key"].as_str().unwrap()));
        assert!(
            dismissed.code == 0 && !dismissed.stdout.contains("Still counts"),
            "{case}: {dismissed:?}"
        );
        let third = sandbox.review(&flags);
        assert_eq!(
            (third.outcome(), &third.each("status")[0]),
            ("approve, exit 0, 0 calls".into(), &json!("dismissed")),
            "{case}"
        );
        assert_says(
            &sandbox.cli("history show last --sink markdown").stdout,
            &counts.replace("1 still", "0 still"),
        );
    }
}

#[test]
fn deleted_text_confirms_nothing() {
    let (sandbox, script) = Script::sandbox(|call| {
        if call.role == Role::Review { blocking(call) } else { Reply::fail(Mode::Overloaded) }
    });
    sandbox.review("");
    sandbox.write("plan.md", fixed_plan());
    script.set(silent(|call| call.confirm(7, DELETE)));
    assert_eq!(sandbox.review("").each("severity_verified"), json!([false]));
}

#[test]
fn taking_a_blank_line_out_again_does_not_replay_an_approval() {
    let (sandbox, script) = Script::sandbox(clean);
    sandbox.review("");
    sandbox.write("plan.md", format!("\n{PLAN}"));
    script.set(blocking);
    sandbox.review("");
    sandbox.write("plan.md", PLAN);
    for _ in 0..2 {
        assert_eq!(sandbox.review("").outcome(), "request_changes, exit 0, 0 calls");
    }
}

#[test]
fn an_added_fix_whose_check_failed_is_recognised_after_another_edit() {
    const BACKUP: &str = "Take a full backup before anything else";
    let (sandbox, script) = Script::sandbox(blocking);
    sandbox.review("");
    sandbox.write("plan.md", format!("{PLAN}{BACKUP}.\n"));
    script.set(silent(|_| Reply::fail(Mode::Overloaded)));
    sandbox.review("");
    sandbox.write("plan.md", format!("Owner: platform team\n{PLAN}{BACKUP}.\n"));
    script.set(silent(|call| call.refute(10, BACKUP)));
    assert_eq!(sandbox.review("").each("change"), json!(["fixed"]));
}

#[test]
fn an_objection_that_no_verifier_saw_is_no_note() {
    let (sandbox, script) = Script::sandbox(clean);
    sandbox.review("");
    sandbox.write("plan.md", fixed_plan());
    script.set(|call| {
        if call.role == Role::Review {
            call.review([long_outage().severity("medium")])
        } else {
            Reply::fail(Mode::Overloaded)
        }
    });
    assert_eq!(
        sandbox.review("--strict").outcome(),
        "approve_with_unverified_timeouts, exit 3, 4 calls"
    );
}
