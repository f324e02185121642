//! Exit statuses, and the errors and results that lead to them.

use record::{Outcome, Record};
use report::page::BAD;
use report::text::plain_lines;
use verdict::{Gate, Verdict};

use crate::output;

/// What a command ends with.
pub type Exit = anyhow::Result<ExitStatus>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExitStatus {
    Success,
    /// The work was done, and its result is negative: changes are requested, or a task did not pass.
    Failed,
    BadInput,
    /// No model answered, or too few did.
    Unreviewed,
    /// A gate stopped a result that needs a person.
    Discuss,
    Interrupted,
    /// The code of the user's own check, which `validate` passes on.
    Check(u8),
}

impl ExitStatus {
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failed => 1,
            Self::BadInput => 2,
            Self::Unreviewed => 3,
            Self::Discuss => 4,
            Self::Interrupted => 130,
            Self::Check(code) => code,
        }
    }

    pub fn of_verdict(verdict: Verdict, gate: Gate) -> Self {
        match verdict {
            _ if gate.passes(verdict) => Self::Success,
            Verdict::SchemaInvalid => Self::BadInput,
            Verdict::RequestChanges => Self::Failed,
            Verdict::Discuss => Self::Discuss,
            Verdict::Inconclusive | Verdict::ApproveWithUnverifiedTimeouts | Verdict::Approve => {
                Self::Unreviewed
            }
        }
    }

    /// Of a finished run. One that no model answered fails even with no gate.
    pub fn of_run(record: &Record, gate: Gate) -> Self {
        use record::revise::Ending;
        match &record.outcome {
            Outcome::Review(review) if review.nobody_answered() => Self::Unreviewed,
            Outcome::Review(review) => Self::of_verdict(review.verdict, gate),
            Outcome::Weigh(weighing) if weighing.nobody_answered() => Self::Unreviewed,
            Outcome::Weigh(weighing) => Self::of_verdict(weighing.status.verdict(), gate),
            Outcome::Ask(exchange) if exchange.nobody_answered() => Self::Unreviewed,
            Outcome::Ask(_) => Self::Success,
            Outcome::Validate(validation) => Self::Check(validation.exit_code()),
            Outcome::Solve(solution) if solution.status == record::solve::Status::Pass => {
                Self::Success
            }
            Outcome::Solve(_) => Self::Failed,
            Outcome::Revise(revision) => match revision.ending {
                Ending::ReviewFailed => Self::Unreviewed,
                _ if revision.not_written.is_some() => Self::BadInput,
                Ending::Approved => Self::Success,
                _ => Self::Failed,
            },
        }
    }

    /// For a command that has no gate.
    pub fn of_ungated(record: &Record) -> Self {
        Self::of_run(record, Gate::default())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

/// Ends the process at once, from any thread.
pub fn as_interrupted() -> ! {
    std::process::exit(report(&Interrupted.into()).code().into())
}

/// Prints an error, and returns its exit status.
pub fn report(error: &anyhow::Error) -> ExitStatus {
    output::eprint_line(&format!("{BAD}error:{BAD:#} {}", plain_lines(&format!("{error:#}"))));
    match error.downcast_ref::<engine::Error>() {
        Some(error) if error.kind().is_unavailable() => ExitStatus::Unreviewed,
        _ if error.is::<Interrupted>() => ExitStatus::Interrupted,
        _ => ExitStatus::BadInput,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gates_give_the_documented_exit_codes() {
        let codes = |enforce, strict, allow_discuss| {
            let gate = Gate { enforce, strict, allow_discuss };
            Verdict::ALL.iter().map(|&v| ExitStatus::of_verdict(v, gate).code()).collect::<Vec<_>>()
        };
        assert_eq!(codes(false, false, false), [0; 6]);
        assert_eq!(codes(true, false, false), [2, 1, 3, 4, 0, 0]);
        assert_eq!(codes(false, true, false), [2, 1, 3, 4, 3, 0]);
        assert_eq!(codes(true, false, true), [2, 1, 3, 0, 0, 0]);
    }
}
