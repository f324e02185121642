//! How an artifact answers an earlier document.

use serde::{Deserialize, Serialize};

use crate::Passage;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Steps {
    /// What to call the earlier document, which may be several files.
    pub against: String,
    /// In the order of the document.
    pub steps: Vec<Step>,
    pub unrequested: Vec<Unrequested>,
    /// How many blocks the user did not ask to have judged.
    #[serde(default)]
    pub left_out: usize,
}

verdict::words! {
    /// Where parts of an artifact disagree about a step, the later in this list holds.
    StepStatus {
        /// The text asks for nothing.
        Background = "background",
        /// No artifact could show it, as with "try it by hand". It does not count.
        Manual = "manual",
        Missing = "missing",
        /// No valid judgement arrived.
        Unjudged = "unjudged",
        Partial = "partial",
        Done = "done",
        /// There is only a stub, a TODO, a comment, or a test that proves nothing.
        Phantom = "phantom",
        Contradicted = "contradicted",
    }
}

impl StepStatus {
    /// Whether it leaves no work owed.
    pub fn passes(self) -> bool {
        matches!(self, Self::Done | Self::Manual | Self::Background)
    }
}

/// One block of the earlier document.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// A task's position among the tasks. The other blocks follow them.
    pub number: usize,
    /// Where it starts.
    pub line: u32,
    /// Its title.
    pub text: String,
    /// Format 1 did not record it.
    #[serde(default)]
    pub block: Option<StepBlock>,
    pub status: StepStatus,
    pub reason: String,
    pub passages: Vec<Passage>,
    /// The verifier refuted the objection that this status raised.
    pub refuted: bool,
    /// All that is quoted for it was there before the change.
    #[serde(default)]
    pub preexisting: bool,
    /// The `--verify` commands that carry it out.
    #[serde(default)]
    pub checks: Vec<String>,
}

/// How code cut and named a step.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StepBlock {
    /// The document's own id for it, or else its position or its line.
    pub label: String,
    pub path: String,
    pub line_end: u32,
    /// It cannot be background.
    pub task: bool,
    /// The change under review took it out of the document, or reworded it.
    pub removed: bool,
}

impl Step {
    /// What the judge is given.
    pub fn id(&self) -> String {
        format!("s{}", self.number)
    }

    pub fn label(&self) -> String {
        self.block.as_ref().map_or_else(|| self.number.to_string(), |block| block.label.clone())
    }

    pub fn path<'a>(&'a self, steps: &'a Steps) -> &'a str {
        self.block.as_ref().map_or(&steps.against, |block| &block.path)
    }

    pub fn line_end(&self) -> u32 {
        self.block.as_ref().map_or(self.line, |block| block.line_end)
    }

    pub fn is_task(&self) -> bool {
        self.block.as_ref().map_or(self.status != StepStatus::Background, |block| block.task)
    }

    pub fn is_removed(&self) -> bool {
        self.block.as_ref().is_some_and(|block| block.removed)
    }
}

impl Steps {
    /// A manual step is done once every command that carries it out has passed.
    pub fn credit_checks(&mut self, passed: impl Fn(&str) -> bool) {
        for step in self.steps.iter_mut().filter(|step| step.status == StepStatus::Manual) {
            if !step.checks.is_empty() && step.checks.iter().all(|command| passed(command)) {
                step.status = StepStatus::Done;
                step.reason = format!("`{}` passed.", step.checks.join("` and `"));
            }
        }
    }
}

/// Work that nobody asked for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unrequested {
    pub what: String,
    pub passage: Passage,
}
