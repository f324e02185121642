//! What every report says of the steps. What is not done leads, and the rest is counted.

use record::words::count;
use record::{Review, Step, StepStatus, Steps};

use crate::review::place;

/// Past this many, steps that nobody judged are only counted.
const MOST_UNJUDGED: usize = 10;

/// The steps that a reader must see: those that are owed, then those left to a person.
pub fn listed(steps: &Steps) -> impl Iterator<Item = &Step> {
    let with = |status| steps.steps.iter().filter(move |step| step.status == status);
    let owed = |step: &&Step| !step.status.passes() && step.status != StepStatus::Unjudged;
    let owed = steps.steps.iter().filter(owed);
    owed.chain(with(StepStatus::Unjudged).take(MOST_UNJUDGED)).chain(with(StepStatus::Manual))
}

/// Such as `1 missing, 12 done, 4 background`.
pub fn tally(steps: &Steps) -> String {
    use StepStatus::*;
    let counts = [Contradicted, Phantom, Missing, Partial, Unjudged, Done, Manual, Background]
        .into_iter()
        .map(|status| (steps.steps.iter().filter(|step| step.status == status).count(), status));
    let mut parts: Vec<_> =
        counts.filter(|(n, _)| *n > 0).map(|(n, status)| format!("{n} {status}")).collect();
    if steps.left_out > 0 {
        parts.push(format!("{} left out by --steps", count(steps.left_out, "block")));
    }
    parts.join(", ")
}

/// Says which steps were done before the change, if any were.
pub fn preexisting(steps: &Steps) -> Option<String> {
    let earlier = steps.steps.iter().filter(|step| step.preexisting);
    let labels: Vec<_> = earlier.map(Step::label).collect();
    (!labels.is_empty()).then(|| format!("Already there before the change: {}", labels.join(", ")))
}

/// What else a reader must know of a step.
pub fn remarks(step: &Step, steps: &Steps, review: &Review) -> Vec<String> {
    let file = (step.path(steps) != steps.against && !step.is_removed())
        .then(|| format!("{}:{}", step.path(steps), step.line));
    let remarks = [
        file,
        step.is_removed().then(|| "the change took it out of the document".into()),
        step.passages.first().map(|passage| place(passage, review)),
        step.refuted.then(|| "the verifier disagrees".into()),
    ];
    remarks.into_iter().flatten().collect()
}
