//! A change held to its plan, and a plan to its request.

use crate::support::*;

const STEPS: &str = "- [ ] Count requests for each key\n- [ ] Return 429 over the limit\n- [ ] Document the limits\n";
const CODE: &str = "def count(key):\n    return redis.incr(key)\n\ndef reject():\n    pass  # TODO return 429\n\ndef dark_mode():\n    theme.toggle_colours()\n";
const DONE: (&str, &str, &str) = ("s1", "done", "return redis.incr(key)");

type Judgements = &'static [(&'static str, &'static str, &'static str)];

/// A branch with [`CODE`] and an untracked plan. Verifiers confirm by quoting the plan.
fn judging(judgements: Judgements, ruling: &'static str) -> Sandbox {
    let sandbox = Sandbox::fake(move |call| match call.role {
        Role::Review => clean(call),
        Role::Verify => rule_each(call, |_| (ruling, "high", "Document the limits".into())),
        _ => {
            let evidence = |quote: &str| json!([{"path": "limit.py", "line": 1, "quote": quote}]);
            let asked = call.allowed(&["steps", "id"]);
            let steps = judgements.iter().filter(|(id, ..)| asked.contains(&id.to_string()));
            let steps: Vec<_> = steps.map(|(id, status, quote)| json!({"id": id, "evidence": evidence(quote), "reason": "So it is.", "status": status})).collect();
            call.fit(json!({"steps": steps, "unrequested": [{"evidence": evidence("theme.toggle_colours()"), "what": "A dark mode"}, {"evidence": evidence("an invented line"), "what": "Nothing"}]}))
        }
    });
    sandbox.commit_and_branch();
    sandbox.write("plan.md", STEPS);
    sandbox.write("limit.py", CODE);
    sandbox
}

fn statuses(run: &Run) -> Vec<String> {
    run.json()["against"]["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| step["status"].as_str().unwrap().into())
        .collect()
}

#[test]
fn done_stubbed_missing_and_exceeded_are_told_apart() {
    let sandbox = judging(
        &[DONE, ("s2", "phantom", "pass  # TODO return 429"), ("s3", "missing", "")],
        "confirmed",
    );
    let run = sandbox.cli("run --base main --against plan.md --enforce");
    assert_eq!(
        (run.outcome(), statuses(&run).join(" ")),
        ("request_changes, exit 1, 5 calls".into(), "done phantom missing".into())
    );
    assert_eq!(
        (run.each("artifact_span"), run.each("severity_verified")),
        (json!(["plan.md:2", "plan.md:3"]), json!([true, true]))
    );
    assert_eq!(run.json()["against"]["unrequested"].as_array().unwrap().len(), 1);
    assert!(
        run.calls.iter().any(|call| call.wants("steps") && call.prompt.contains("- limit.py:5"))
    );
    let report = sandbox.cli("run --base main --against plan.md --sink terminal");
    assert_eq!(report.calls.len(), 0);
    [
        "Held to plan.md: 1 phantom, 1 missing, 1 done phantom 2 Return 429",
        "missing 3 Document the limits",
        "unrequested A dark mode limit.py:8",
    ]
    .iter()
    .for_each(|words| assert_says(&report.stdout, words));
}

#[test]
fn a_step_is_never_done_without_real_work_to_quote() {
    let run = |judgements| {
        judging(judgements, "confirmed")
            .cli("run --base main --against plan.md --steps 1-2 --enforce --allow discuss")
    };
    let unbacked: [Judgements; 4] = [
        &[DONE],
        &[DONE, ("s2", "done", "respond(429)")],
        &[DONE, ("s2", "done", "Return 429 over the limit")],
        &[DONE, ("s2", "background", "")],
    ];
    for judgements in unbacked {
        let run = run(judgements);
        assert_eq!(
            (run.outcome(), statuses(&run).join(" ")),
            ("inconclusive, exit 3, 5 calls".into(), "done unjudged".into()),
            "{judgements:?}"
        );
    }
    let stub = run(&[DONE, ("s2", "done", "TODO return 429")]);
    assert_eq!(
        (stub.verdict(), statuses(&stub).join(" ")),
        ("request_changes".into(), "done phantom".into())
    );
}

#[test]
fn quoting_the_plan_does_not_refute_that_a_step_is_missing() {
    let run = judging(&[("s3", "missing", "")], "refuted")
        .cli("run --base main --against plan.md --steps 3");
    assert_eq!(run.verdict(), "inconclusive");
}

#[test]
fn steps_narrows_it_to_the_first_change_of_a_stack() {
    let sandbox = judging(&[DONE], "confirmed");
    assert_eq!(
        sandbox.cli("run --base main --against plan.md --steps 1 --strict").outcome(),
        "approve, exit 0, 4 calls"
    );
    assert_refused(&sandbox.cli("run --base main --against plan.md --steps 2-4"), "has 3 steps");
    assert_refused(&sandbox.cli("run --base main --against plan.md --steps 0"), "counted from 1");
    assert_says(
        &sandbox.cli("run --base main --against plan.md --dry-run").stdout,
        "Step 2, line 2: Return 429",
    );
}

#[test]
fn an_empty_change_against_a_plan_requests_changes_with_no_call() {
    let sandbox = judging(&[], "confirmed").with("claude", Login::Missing);
    sandbox.sh("rm limit.py");
    let run = sandbox.cli("run --base main --against plan.md --enforce");
    assert_eq!(
        (run.outcome(), statuses(&run).join(" ")),
        ("request_changes, exit 1, 0 calls".into(), "missing missing missing".into())
    );
}

#[test]
fn a_plan_is_held_to_every_paragraph_of_its_request() {
    let sandbox = judging(
        &[
            ("s1", "background", ""),
            ("s2", "done", "Count requests for each key"),
            ("s3", "missing", ""),
        ],
        "confirmed",
    );
    sandbox.write(
        "issue.md",
        "We were flooded in May.\n\nLimit each key.\n\nExempt our own health checks.\n",
    );
    let run = sandbox.review("--against issue.md");
    assert_eq!(
        (statuses(&run).join(" "), run.each("artifact_span")),
        ("background done missing".into(), json!(["issue.md:5"]))
    );
    assert_eq!(run.verdict(), "request_changes");
}

#[test]
fn a_step_that_leaves_the_plan_is_no_longer_owed() {
    let sandbox = judging(&[DONE, ("s2", "missing", "")], "confirmed");
    sandbox.write("plan.md", STEPS.replace("- [ ] Return 429 over the limit\n", ""));
    assert_eq!(sandbox.cli("run --base main --against plan.md").verdict(), "request_changes");
    sandbox.write("plan.md", "- [ ] Count requests for each key\n");
    assert_eq!(sandbox.cli("run --base main --against plan.md").verdict(), "approve");
}

#[test]
fn a_comment_does_only_a_step_that_asks_for_one() {
    const REMARK: &str = "# Requests over the limit get a 429";
    let sandbox = judging(&[DONE, ("s2", "done", REMARK), ("s3", "done", REMARK)], "confirmed");
    sandbox.write("limit.py", format!("{CODE}{REMARK}\n"));
    assert_eq!(
        statuses(&sandbox.cli("run --base main --against plan.md")),
        ["done", "phantom", "done"]
    );
}
