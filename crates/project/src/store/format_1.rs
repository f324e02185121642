//! Brings a record of format 1 up to date as it is read. The file stays as it is.

use record::{Outcome, Purpose, Record};

/// Format 1 says what a call was for only in its label, such as `gpt:risk (round 2)`.
fn purpose(label: &str, outcome: &Outcome) -> Purpose {
    let role = label.split_once(':').map(|(_, role)| role.split(" (").next().unwrap_or(role));
    match (outcome, role) {
        (Outcome::Validate(_), _) => Purpose::Explain,
        (Outcome::Weigh(_), None) if label.ends_with(" proposes") => Purpose::Propose,
        (_, None) => Purpose::Verify,
        (Outcome::Weigh(_), _) => Purpose::Vote,
        (Outcome::Ask(_), Some(role)) => role.parse().map_or(Purpose::Other, Purpose::Ask),
        (Outcome::Solve(_), Some(role)) if role.starts_with("critic") => Purpose::Criticise,
        (Outcome::Solve(_), Some(role)) if role.starts_with("arbiter") => Purpose::Verify,
        (Outcome::Solve(_), _) => Purpose::Write,
        (Outcome::Revise(_), Some("editor")) => Purpose::Edit,
        (_, Some(Purpose::STEPS_PERSONA)) => Purpose::JudgeSteps,
        (_, Some(persona)) => Purpose::Review(persona.into()),
    }
}

pub(super) fn migrate(record: &mut Record) {
    for call in &mut record.calls {
        call.purpose = purpose(&call.label, &record.outcome);
    }
}
