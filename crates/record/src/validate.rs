//! The outcome of `validate`.

use serde::{Deserialize, Serialize};
use verdict::{CheckStatus, Family};

use crate::Check;

/// As the `timeout` program exits.
const TIMED_OUT: u8 = 124;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validation {
    pub checks: Vec<Check>,
    pub explanation: Option<Explanation>,
}

/// One model's reading of a failure. Nothing checks it, and it changes no result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Explanation {
    pub by: Family,
    pub text: String,
}

impl Validation {
    pub fn failed(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| check.status != CheckStatus::Passed)
    }

    /// That of the first command that did not pass.
    pub fn exit_code(&self) -> u8 {
        match self.failed().next() {
            None => 0,
            Some(check) if check.status == CheckStatus::TimedOut => TIMED_OUT,
            Some(check) => {
                check.exit_code.and_then(|code| u8::try_from(code).ok()).unwrap_or(1).max(1)
            }
        }
    }
}
