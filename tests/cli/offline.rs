//! What a plan names, checked with no model.

use crate::support::*;

#[test]
fn it_says_how_much_it_checked_and_fails_only_a_gate() {
    let sandbox = sandbox(clean);
    sandbox.write("src/app.py", "import os\n");
    sandbox.commit_and_branch();
    sandbox.write("plan.md", "1. Wire `src/app.py` to `src/gone.py`, which reads `state.json`.\n");
    let report = sandbox.review("--offline --sink terminal");
    assert_says(&report.stdout, "1 broken reference. Checked 2 of the 3 things that it names.");
    assert_says(&report.stdout, "not checked: state.json.");
    let gated = sandbox.review("--offline --enforce");
    assert_eq!((report.code, gated.code, sandbox.spawns().len()), (0, 1, 0));
    assert_eq!((&gated.json()["checked"], &gated.json()["named"]), (&json!(2), &json!(3)));
    sandbox.write("src/gone.py", "");
    assert_eq!(sandbox.review("--offline --enforce").code, 0);
}
