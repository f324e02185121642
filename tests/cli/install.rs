//! A binary away from its source. `.ci/crates` names an installed one.

use crate::support::*;

#[test]
fn the_binary_alone_runs_the_demo_and_a_review_in_any_folder() {
    let binary = std::env::var_os("CHALLENGE_PLANS_TEST_BINARY").unwrap_or(BINARY.into());
    let sandbox = Sandbox::fake(blocking);
    let plan = sandbox.write_home("some other 目录/plan.md", PLAN);
    let run = |words: &[&str]| {
        let mut command = sandbox.command(&binary);
        sandbox.run_command(command.current_dir(plan.parent().unwrap()).args(words), "")
    };
    assert_eq!(run(&["demo", "--sink", "json"]).outcome(), "request_changes, exit 0, 0 calls");
    assert_eq!(run(&["run", "plan.md", "--enforce"]).outcome(), "request_changes, exit 1, 5 calls");
    assert_says(&run(&["init", "--agents"]).stdout, "Added the skill");
}
