//! Reviewers that are defined in files, and a team's rules.

use crate::support::*;

const DBA: &str = "name: dba\ndescription: Locks and data loss\nprompt: Think of locks.\naliases: [db]\ntypes: [plan]\ntags: [table_lock]\nfamily: claude\n";

#[test]
fn a_custom_reviewer_is_seated_and_checked_like_any_other() {
    let sandbox = sandbox(|call| match call.role {
        Role::Review => {
            call.review(is_persona(call, "dba").then(|| no_rollback().tag("table_lock")))
        }
        _ => call.confirm(7, DELETE),
    });
    sandbox.write(".challenge-plans/reviewers/dba.yaml", DBA);
    sandbox.write(".challenge-plans/rules.md", "Every migration needs a rollback.");
    let run = sandbox.review("--persona DB");
    assert_eq!(run.outcome(), "request_changes, exit 0, 5 calls");
    assert_eq!(
        (run.each("raised_by"), run.each("verified_by"), run.each("failure_type")),
        (json!([["claude:dba"]]), json!(["gpt"]), json!(["table_lock"]))
    );
    assert!(run.calls.iter().all(|call| call.mentions("Every migration needs a rollback")));
    assert_refused(&sandbox.review("--persona dba --type spec"), "is for the types plan");
    assert_refused(&sandbox.review("--persona vc-skeptik"), "vc-skeptic");
    let gpt_only = sandbox.review("--persona dba --families gpt");
    assert!(
        gpt_only.calls.iter().all(|call| call.family == Family::Gpt),
        "a preference adds no family"
    );
}

#[test]
fn a_silent_custom_reviewer_prevents_approval() {
    let sandbox = sandbox(|call| {
        if is_persona(call, "regulator") { Reply::fail(Mode::Refusal) } else { clean(call) }
    });
    assert_eq!(sandbox.review("--persona regulator").verdict(), "inconclusive");
}

#[test]
fn all_are_listed_with_their_source_and_an_evaluator_loads_as_it_is() {
    let sandbox = sandbox(clean);
    sandbox.write_home(".config/challenge-plans/reviewers/dba.yaml", DBA);
    let evaluator = "name: athena\ndescription: d\nprompt: Be wise.\nmodel: gpt-4o\napi_key_env: OPENAI_API_KEY\noutput_suffix: X\n";
    sandbox.write(".adversarial/evaluators/athena.yml", evaluator);
    sandbox.write(".challenge-plans/reviewers/broken.yaml", "name: [");
    let listed = sandbox.cli("reviewers").stdout;
    for words in [
        "feasibility, risk",
        "athena .adversarial/evaluators/athena.yml",
        "proofreader built in",
        "reviewers/dba.yaml",
        "Unusable",
    ] {
        assert_says(&listed, words);
    }
    let run = sandbox.review("--persona athena");
    assert_eq!(
        (run.verdict(), &run.json()["voters"][3]["voter_id"]),
        ("approve".into(), &json!("gpt:athena"))
    );
    assert_says(&run.stdout, "api_key_env");
}
