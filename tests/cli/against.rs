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
        "Fix the work for plan.md:2 and plan.md:3, then run again.",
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
        &sandbox.cli("run --base main --against plan.md --dry-run --sink terminal").stdout,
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

/// Calls each listed step what `status` says of its line in the list, with this quote.
fn deciding(status: fn(&str) -> &'static str, path: &'static str, quote: &'static str) -> Sandbox {
    Sandbox::fake(move |call| match call.role {
        Role::Review => clean(call),
        Role::Verify => rule_each(call, |_| ("confirmed", "high", "def count(key):".into())),
        _ => {
            let judge = |id: String| {
                let line = call.prompt.lines().find(|line| line.starts_with(&format!("{id} line")));
                let evidence = json!([{"path": path, "line": 1, "quote": quote}]);
                json!({"id": id, "evidence": evidence, "reason": "So it is.", "status": status(line.unwrap())})
            };
            let steps: Vec<_> = call.allowed(&["steps", "id"]).into_iter().map(judge).collect();
            call.fit(json!({"steps": steps, "unrequested": []}))
        }
    })
}

/// A branch that does only what is about counting.
fn counting() -> Sandbox {
    let status = |line: &str| match line {
        _ if line.contains("Count") => "done",
        _ if line.contains("task]") || line.contains("audit") => "missing",
        _ => "background",
    };
    deciding(status, "limit.py", "return redis.incr(key)")
}

fn branch_with(sandbox: &Sandbox, plan: &str) {
    sandbox.commit_and_branch();
    sandbox.write("plan.md", plan);
    sandbox.write("limit.py", CODE);
}

#[test]
fn a_dry_run_lists_every_block_under_the_documents_own_id() {
    let sandbox = counting();
    branch_with(&sandbox, "# Limits\n\n### U1. Count\nEach key.\n\n### U2. Log\n");
    let run = sandbox.cli("run --base main --against plan.md --dry-run --sink json");
    let step = |id, label, lines: [u32; 2], task| json!({"id": id, "label": label, "path": "plan.md", "line_start": lines[0], "line_end": lines[1], "task": task});
    assert_eq!(
        run.json()["steps"],
        json!([
            step("s3", "line 1", [1, 1], false),
            step("s1", "U1", [3, 4], true),
            step("s2", "U2", [6, 6], true)
        ])
    );
    assert_eq!(sandbox.cli("run --base main --against plan.md --steps u1").verdict(), "approve");
    let whole = sandbox.cli("run --base main --against plan.md");
    assert_eq!(whole.each("title"), json!(["U2 is missing: Log"]));
    assert!(whole.calls.iter().all(|call| call.prompt.contains("### U2. Log")));
}

#[test]
fn work_in_no_known_form_is_owed_all_the_same() {
    let sandbox = counting();
    branch_with(&sandbox, "## Background\n- Write an audit log\n## Checks\n- [ ] Count requests\n");
    assert_eq!(sandbox.cli("run --base main --against plan.md").verdict(), "request_changes");
}

#[test]
fn a_manual_step_does_not_count_and_is_done_once_its_command_passes() {
    let sandbox = deciding(|_| "manual", "", "test -f limit.py");
    branch_with(&sandbox, "- [ ] Run the tests\n");
    let outcome = |flags: &str| {
        let run = sandbox.run(
            BINARY,
            &["run", "--base", "main", "--against", "plan.md", "--verify", flags, "--sink", "json"],
        );
        format!("{} {}", run.verdict(), statuses(&run).join(" "))
    };
    assert_eq!(outcome("true"), "approve manual");
    assert_eq!(outcome("test -f limit.py"), "approve done");
    sandbox.sh("mv limit.py other.py");
    assert_eq!(outcome("test -f limit.py"), "request_changes manual");
}

#[test]
fn work_that_was_there_before_is_done_and_said_to_be_so_but_the_plan_is_no_such_work() {
    let run = |path, quote| {
        let sandbox = deciding(|_| "done", path, quote);
        sandbox.write("old.py", "def refuse():\n    return Response(429)\n");
        sandbox.write("plan.md", "- [ ] T007 Return 429 over the limit\n");
        sandbox.commit_and_branch();
        sandbox.write("limit.py", CODE);
        sandbox.cli("run --base main --against plan.md --strict --sink terminal")
    };
    let earlier = run("old.py", "return Response(429)");
    assert_eq!(earlier.code, 0);
    assert_says(&earlier.stdout, "Already there before the change: T007");
    assert_eq!(run("plan.md", "Return 429 over the limit").code, 3);
}

#[test]
fn a_long_plan_is_judged_in_batches() {
    let sandbox = counting();
    branch_with(&sandbox, &(1..=300).map(|n| format!("- [ ] T{n} Count\n")).collect::<String>());
    let run = sandbox.cli("run --base main --against plan.md --strict");
    let batches = run.calls.iter().filter(|call| call.wants("steps"));
    let sizes: Vec<_> = batches.map(|call| call.allowed(&["steps", "id"]).len()).collect();
    assert_eq!((run.verdict(), sizes), ("approve".into(), vec![60; 5]));
    assert_eq!(statuses(&run), ["done"; 300]);
}

#[test]
fn a_change_cannot_drop_a_step_from_the_plan_of_its_base() {
    let edits = [
        ("sed -i.bak 2d specs/a.md && rm specs/a.md.bak", "specs/a.md"),
        ("mkdir done && sed 2d specs/a.md > done/a.md && rm specs/a.md", "done/a.md"),
        ("rm specs/a.md", "specs"),
    ];
    for (edit, against) in edits {
        let sandbox = counting();
        sandbox.write("specs/a.md", "1. Count the requests of each key in one table\n2. Purge\n");
        sandbox.write("specs/b.md", "Notes.\n");
        sandbox.commit_and_branch();
        sandbox.write("limit.py", CODE);
        sandbox.sh(edit);
        let run = sandbox.cli(&format!("run --base main --against {against}"));
        assert_eq!(run.each("title"), json!(["Step 2 is missing: Purge"]), "{edit}");
        assert_eq!(run.verdict(), "request_changes");
        assert_says(&run.stdout, "from its own plan");
    }
}

const COUNT: &str = "1. Count the requests of each key in one table\n";

#[test]
fn a_deleted_task_is_owed_whichever_steps_are_chosen() {
    let sandbox = counting();
    sandbox.write("plan.md", format!("{COUNT}2. Purge\n3. Archive\n"));
    branch_with(&sandbox, &format!("{COUNT}2. Archive\n"));
    let run = sandbox.cli("run --base main --against plan.md --steps 1");
    assert_eq!(run.each("title"), json!(["Step 2 is missing: Purge"]));
}

#[test]
fn a_plan_that_the_branch_adds_holds_as_it_stood_when_the_work_began() {
    let commit = "git add -A; git commit -qm more";
    for last in [commit, "true"] {
        let sandbox = counting();
        sandbox.commit_and_branch();
        for steps in ["2. Purge\n3. A mere draft\n", "2. Purge\n"] {
            sandbox.write("plan.md", format!("{COUNT}{steps}"));
            sandbox.sh(commit);
        }
        sandbox.write("limit.py", CODE);
        sandbox.write("plan.md", COUNT);
        sandbox.sh(last);
        let run = sandbox.cli("run --base main --against plan.md");
        assert_eq!(run.each("title"), json!(["Step 2 is missing: Purge"]), "{last}");
    }
}

#[test]
fn a_plan_that_git_lacks_holds_as_it_was_last_approved() {
    let sandbox = counting();
    branch_with(&sandbox, &format!("{COUNT}2. Purge\n"));
    assert_eq!(sandbox.review("").verdict(), "approve");
    sandbox.write("plan.md", COUNT);
    let change = || sandbox.cli("run --base main --against plan.md");
    assert_eq!(change().each("title"), json!(["Step 2 is missing: Purge"]));
    sandbox.review("");
    assert_eq!(change().verdict(), "approve");
}

#[test]
fn the_finding_of_a_step_that_is_no_longer_chosen_ends_and_is_there_again_with_the_step() {
    let sandbox = counting();
    branch_with(&sandbox, &format!("{COUNT}2. Purge\n"));
    let review = |words: &str| sandbox.cli(&format!("run --base main --against plan.md {words}"));
    let key = review("").each("key");
    let narrowed = review("--steps 1");
    assert_eq!(narrowed.verdict(), "approve");
    assert_says(&narrowed.stdout, &format!("Finding {} has ended", key[0].as_str().unwrap()));
    assert_eq!(review("").each("key"), key);
}

#[test]
fn the_earlier_document_may_be_several_files_a_folder_or_stdin() {
    let sandbox = counting();
    sandbox.write("specs/a.md", "- [ ] T1 Count\n");
    sandbox.write("specs/b.md", "- [ ] T2 Purge\n");
    branch_with(&sandbox, "A plan.\n");
    for against in ["specs", "specs/a.md --against specs/b.md", "specs/a.md specs/b.md"] {
        let run = sandbox.cli(&format!("run --base main --against {against}"));
        assert_eq!(run.each("artifact_span"), json!(["specs/b.md:1"]), "{against}");
    }
    let narrowed = sandbox.cli("run --base main --against specs/a.md limit.py");
    assert_eq!(narrowed.json()["files"].as_array().unwrap().len(), 1);
    let piped = |words: &str| {
        let plan = "- [ ] Count\n- [ ] Purge\n";
        sandbox.run_command(sandbox.command(BINARY).args(words.split(' ')), plan)
    };
    assert_eq!(statuses(&piped("run --base main --against -")), ["done", "missing"]);
    assert_refused(&piped("run - --against -"), "cannot both come from stdin");
    let document = sandbox.cli("run --against specs/a.md plan.md --dry-run --sink terminal");
    assert_says(&document.stdout, "plan.md (plan");
}

#[test]
fn a_finding_left_open_on_the_plan_is_put_to_the_reviewers_of_the_change() {
    let sandbox = sandbox(blocking);
    sandbox.commit_and_branch();
    let key = sandbox.review("").each("key")[0].as_str().unwrap().to_owned();
    let title = sandbox.review("").each("title")[0].as_str().unwrap().to_owned();
    sandbox.write("limit.py", CODE);
    let is_told = || {
        sandbox.cli("run --base main --against plan.md --prompts ../prompts");
        let first = std::fs::read_dir(sandbox.project().join("../prompts")).unwrap().flatten();
        let first = first.map(|file| file.path()).min().unwrap();
        std::fs::read_to_string(first).unwrap().contains(&format!("plan.md:7: {title}"))
    };
    assert!(is_told());
    sandbox.write("plan.md", PLAN.replace(DELETE, "Keep the old database"));
    assert!(!is_told());
    sandbox.write("plan.md", PLAN);
    sandbox.cli(&format!("dismiss {key} --reason accepted"));
    sandbox.sh("git add .challenge-plans && git commit -qm dismissed && git branch -f main");
    assert!(!is_told());
}

/// Answers whatever a call asks. The second step has these statuses, before and after an edit, for
/// reasons that are worded differently. With `is_careless`, a reviewer leaves the steps out.
fn reviewed_twice([before, after]: [&'static str; 2], is_careless: bool) -> Run {
    let sandbox = Sandbox::fake(move |call| {
        let evidence = json!([{"path": "limit.py", "line": 2, "quote": DONE.2}]);
        let status = if call.prompt.contains("ttl = 60") { after } else { before };
        let reason = format!("So it is, after {} bytes.", call.size);
        let step = |id, status| json!({"id": id, "evidence": evidence, "reason": reason, "status": status});
        let mut reply = json!({"steelman": "Fine.", "objections": []});
        if !(is_careless && call.wants("objections")) {
            reply["steps"] = json!([step("s1", "done"), step("s2", status)]);
        }
        if call.wants("rulings") {
            let ids = call.allowed(&["rulings", "ids"]);
            reply["rulings"] = json!([{"ids": ids, "evidence": evidence, "reason": reason, "ruling": "confirmed", "severity": "high"}]);
        }
        call.fit(reply)
    });
    branch_with(&sandbox, "- [ ] Count requests\n- [ ] Purge old keys\n");
    let review = || sandbox.cli("run --base main --against plan.md");
    review();
    sandbox.write("limit.py", format!("{CODE}ttl = 60\n"));
    let run = review();
    assert_eq!(statuses(&run), ["done", after]);
    let replay = review();
    assert_eq!((replay.calls.len(), replay.verdict()), (0, run.verdict()));
    run
}

#[test]
fn after_an_edit_the_steps_are_judged_within_the_two_calls() {
    assert_eq!(reviewed_twice(["done"; 2], false).outcome(), "approve, exit 0, 2 calls");
    let run = reviewed_twice(["missing"; 2], false);
    assert_eq!(run.outcome(), "request_changes, exit 0, 2 calls");
    assert_eq!(run.each("change"), json!(["persisting"]));
}

#[test]
fn a_step_that_an_edit_undoes_goes_to_a_verifier_and_blocks() {
    let run = reviewed_twice(["done", "contradicted"], false);
    assert_eq!(run.outcome(), "request_changes, exit 0, 3 calls");
}

#[test]
fn steps_that_a_review_of_an_edit_left_out_get_a_call_of_their_own() {
    assert_eq!(reviewed_twice(["done"; 2], true).outcome(), "approve, exit 0, 3 calls");
}
