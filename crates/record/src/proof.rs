//! What came of the attempt to reproduce a finding with a test.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use verdict::{Answer, Family};

verdict::words! {
    ProofStatus {
        /// The test fails on the change and passes with the fix.
        Reproduced = "reproduced",
        /// It does, but the family that checked it found that it does not show this failure.
        Disputed = "disputed",
        NotReproduced = "not_reproduced",
        /// The model found that no test can show it.
        NotTestable = "not_testable",
        /// A call or the sandbox failed.
        NotTried = "not_tried",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Proof {
    pub status: ProofStatus,
    /// Why it has this status, or why the family that checked the test answered as it did.
    pub reason: String,
    /// Null unless it is reproduced or disputed.
    pub reproduction: Option<Reproduction>,
    /// Whether the test shows the stated failure. Null if nobody checked that.
    pub check: Option<TestCheck>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Reproduction {
    /// From the repository's root.
    pub test_path: String,
    pub test: String,
    /// A unified diff. It is evidence, and may break other tests.
    pub fix: String,
    pub witness_on_change: String,
    pub witness_with_fix: String,
    /// The test passes on the code before the change.
    pub regression: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TestCheck {
    #[schemars(with = "String")]
    pub by: Family,
    pub answer: Answer,
}

impl Proof {
    pub fn without_test(status: ProofStatus, reason: impl ToString) -> Self {
        Self { status, reason: reason.to_string(), reproduction: None, check: None }
    }
}

impl Reproduction {
    /// The test and the fix, for `git apply`.
    pub fn patch(&self) -> String {
        let Self { test_path, test, fix, .. } = self;
        let lines: Vec<_> = test.split_terminator('\n').map(|line| format!("+{line}\n")).collect();
        let (count, lines) = (lines.len(), lines.concat());
        format!("--- /dev/null\n+++ b/{test_path}\n@@ -0,0 +1,{count} @@\n{lines}{fix}")
    }
}
