//! From objections and rulings to a verdict and an exit code.

use crate::support::*;

#[test]
fn a_clean_plan_is_approved_in_three_calls() {
    let run = sandbox(clean).review("--strict");
    assert_eq!(run.outcome(), "approve, exit 0, 3 calls");
    let report = run.json();
    assert_eq!(
        report["panel_integrity"],
        json!({"expected_voters": 3, "collected_voters": 3, "missing": [], "complete": true})
    );
    assert_eq!(
        (&report["source_diversity"]["families"], &report["usage"]["calls"]),
        (&json!(2), &json!(3))
    );
}

#[test]
fn each_family_is_checked_by_the_other_in_one_batch() {
    let sandbox = sandbox(blocking);
    let run = sandbox.review("--enforce");
    assert_eq!(run.outcome(), "request_changes, exit 1, 5 calls");
    let [finding] = &run.concerns()[..] else { panic!("three reviewers saw one problem") };
    assert_eq!(
        finding["raised_by"],
        json!(["claude:feasibility", "gpt:risk", "claude:goal-alignment"])
    );
    assert_eq!(
        (&finding["artifact_span"], &finding["severity_verified"]),
        (&json!("L7"), &json!(true))
    );
    let verifiers: Vec<_> =
        finding["objections"].as_array().unwrap().iter().map(|o| &o["verified_by"]).collect();
    assert_eq!(verifiers, ["gpt", "claude", "gpt"]);
    for call in run.calls.iter().filter(|call| call.role == Role::Verify) {
        assert!(
            ["feasibility", "goal-alignment", "\"severity\""]
                .iter()
                .all(|word| !call.prompt.contains(word))
        );
    }
    assert_eq!(sandbox.review("").code, 0, "without a gate the verdict is advice");
}

#[test]
fn verification_starts_before_the_other_family_has_reviewed() {
    let (verified, wait) = std::sync::mpsc::channel();
    let wait = std::sync::Mutex::new(wait);
    let sandbox = sandbox(move |call| {
        match (call.role, call.family) {
            (Role::Verify, Family::Gpt) => verified.send(()).unwrap(),
            (Role::Review, Family::Gpt) => {
                wait.lock().unwrap().recv_timeout(std::time::Duration::from_secs(60)).unwrap()
            }
            _ => {}
        }
        blocking(call)
    });
    assert_eq!(sandbox.review("").outcome(), "request_changes, exit 0, 5 calls");
}

#[test]
fn one_verified_objection_outweighs_two_clean_reviews() {
    let run = one_objection(no_rollback(), |call| call.confirm(7, DELETE))
        .review("--enforce --allow discuss");
    assert_eq!(run.outcome(), "request_changes, exit 1, 4 calls");
}

#[test]
fn agreement_without_a_true_quote_earns_nothing() {
    for quote in ["We will swim to Osaka", "L1", ""] {
        let run = sandbox(move |call| {
            if call.role == Role::Review { blocking(call) } else { call.confirm(1, quote) }
        })
        .review("--enforce");
        assert_eq!(run.outcome(), "inconclusive, exit 3, 7 calls");
        assert_eq!(
            (run.each("severity_verified"), run.each("status")),
            (json!([false]), json!(["open_unverified"]))
        );
    }
}

#[test]
fn only_a_true_quote_refutes_and_the_objection_stays_in_the_report() {
    let run =
        one_objection(no_rollback(), |call| call.refute(1, "There is a backup")).review("--strict");
    assert_eq!(run.outcome(), "inconclusive, exit 3, 5 calls");
    let run = one_objection(no_rollback(), |call| call.refute(8, "Watch the error rate"))
        .review("--strict");
    assert_eq!(run.outcome(), "approve, exit 0, 4 calls");
    assert_eq!(run.each("status"), json!(["rebutted"]));
    assert_eq!(run.concerns()[0]["objections"][0]["ruling"]["quotes"][0]["line_start"], 8);
}

#[test]
fn a_title_or_the_objections_own_words_do_not_refute() {
    for quote in ["Move the orders", DELETE] {
        let run =
            one_objection(no_rollback(), move |call| call.refute(1, quote)).review("--strict");
        assert_eq!(run.outcome(), "discuss, exit 4, 4 calls");
        assert_says(&run.stdout, "cannot settle that");
    }
}

#[test]
fn a_removed_line_or_the_commit_message_does_not_refute() {
    for quote in ["require_admin(user)", "The gateway checks the role now"] {
        let objection = Objection::new(2, "wipe_account(user)", "The admin check is gone");
        let sandbox = Sandbox::fake(move |call| match call.role {
            Role::Review => call.review([objection.clone().path("a.py")]),
            _ => call.refute(2, quote),
        });
        sandbox
            .write("a.py", "def delete(user):\n    require_admin(user)\n    wipe_account(user)\n");
        sandbox.commit_and_branch();
        sandbox.sh("sed -i.old 2d a.py && git commit -qam 'The gateway checks the role now'");
        assert_eq!(sandbox.cli("run --commit HEAD --strict").outcome(), "discuss, exit 4, 5 calls");
    }
}

#[test]
fn a_finding_that_one_family_confirms_and_another_refutes_says_which_holds() {
    let sandbox = sandbox(|call| match (call.role, call.family) {
        (Role::Verify, Family::Claude) => call.refute(8, "Watch the error rate"),
        _ => blocking(call),
    });
    for sink in ["json", "terminal", "markdown", "html"] {
        let report = sandbox.review(&format!("--sink {sink}")).stdout;
        assert_says(&report, "The finding stands, since that ruling does not answer");
    }
}

#[test]
fn an_objection_with_an_invented_quote_is_unanchored_but_still_verified() {
    let run = one_objection(Objection::new(3, "We will swim to Osaka", "Too far"), |call| {
        call.unsure(3, "")
    })
    .review("--enforce");
    assert_eq!(run.outcome(), "discuss, exit 4, 4 calls");
    assert_eq!((run.each("line_start"), run.each("evidence")), (json!([null]), json!([""])));
}

#[test]
fn lesser_objections_follow_the_table() {
    let medium = || no_rollback().severity("medium");
    let confirmed = one_objection(medium(), |call| call.confirm(7, DELETE));
    assert_eq!(confirmed.review("--enforce").outcome(), "discuss, exit 4, 4 calls");
    assert_eq!(confirmed.review("--enforce --allow discuss").code, 0);
    let unanswered = one_objection(medium(), |_| Reply::fail(Mode::Overloaded));
    assert_eq!(
        unanswered.review("--enforce").outcome(),
        "approve_with_unverified_timeouts, exit 0, 4 calls"
    );
    assert_eq!(unanswered.review("--strict").code, 3);
    let low =
        one_objection(no_rollback().severity("low"), |_| panic!("a low objection is never sent"));
    assert_eq!(low.review("--strict").outcome(), "approve, exit 0, 3 calls");
}

#[test]
fn one_family_is_told_what_it_found_and_not_what_to_install() {
    let lesser = one_objection(no_rollback().severity("low"), |_| unreachable!());
    for (sandbox, reason) in [
        (sandbox(clean), "Only claude reviewed it. It found nothing."),
        (sandbox(blocking), "It raised 1 serious objection, unconfirmed."),
        (lesser, "It raised 1 lesser objection, unconfirmed."),
    ] {
        let report = sandbox.with("codex", Login::Missing).review("--sink markdown").stdout;
        assert_says(&report, reason);
        assert!(!report.contains("codex") && !report.contains("min-families"), "{report}");
    }
}

#[test]
fn one_family_only_advises_unless_the_user_accepts_one() {
    let run = |script: fn(&Call) -> Reply, flags| {
        sandbox(script).with("codex", Login::Missing).review(flags)
    };
    let refuting: fn(&Call) -> Reply =
        |call| if call.role == Role::Review { blocking(call) } else { call.refute(6, OUTAGE) };
    assert_eq!(run(clean, "").outcome(), "discuss, exit 0, 3 calls");
    assert_eq!(run(blocking, "").outcome(), "discuss, exit 0, 4 calls");
    assert_eq!(run(refuting, "").each("status"), json!(["open_unverified"]));
    assert_eq!(run(clean, "--min-families 1 --strict").outcome(), "approve, exit 0, 3 calls");
    assert_eq!(run(refuting, "--min-families 1 --strict").outcome(), "approve, exit 0, 4 calls");
    let alone = run(blocking, "--min-families 1 --enforce");
    assert_eq!(alone.outcome(), "request_changes, exit 1, 4 calls");
    assert_eq!(alone.each("severity_verified"), json!([false]));
    let markdown = run(blocking, "--min-families 1 --sink markdown").stdout;
    assert!(markdown.contains("[high~]") && !markdown.contains('✓'), "{markdown}");
}

#[test]
fn an_expired_login_does_not_weaken_a_gate() {
    let run = sandbox(clean).with("codex", Login::LoggedOut).review("--enforce --allow discuss");
    assert_eq!((run.code, run.calls.len()), (3, 0));
    assert_says(&run.stderr, "codex login");
    assert_says(&run.stderr, "--min-families 1");
}

#[test]
fn ten_serious_problems_are_ten_findings() {
    let sandbox = sandbox(move |call| match call.role {
        Role::Review => call.review(
            TOPICS.map(|topic| Objection::new(7, DELETE, topic).failure("Step three fails.")),
        ),
        _ => call.confirm(7, DELETE),
    });
    assert_eq!(sandbox.review("").concerns().len(), 10);
}

#[test]
fn reviewers_share_a_prefix_and_never_see_each_other() {
    let run = sandbox(blocking).review("--focus rollback");
    let reviews: Vec<_> = run.calls.iter().filter(|call| call.role == Role::Review).collect();
    let prefix = |call: &Call| {
        (call.system.clone(), call.prompt.split("Your angle (").next().unwrap().to_owned())
    };
    for call in &reviews {
        assert_eq!(prefix(call), prefix(reviews[0]));
        assert!(
            call.system.contains("Today is") && call.prompt.contains("especially at: rollback")
        );
        assert!(!call.prompt.contains("No rollback once"));
    }
}
