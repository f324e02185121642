//! How the artifact answers the earlier document, on a terminal and in Markdown.

use record::{Review, StepStatus, Steps};

use super::{place, quoted};
use crate::markdown::prose;
use crate::page::{BAD, BOLD, DIM, GOOD, PLAIN, Page, WARN};
use crate::text::head;

pub(super) fn terminal(steps: &Steps, review: &Review, page: &mut Page) {
    page.blank();
    page.paragraph(0, &[(BOLD, "Held to "), (BOLD, &steps.against)]);
    for step in &steps.steps {
        let style = match step.status {
            StepStatus::Done => GOOD,
            StepStatus::Background => DIM,
            StepStatus::Partial | StepStatus::Unjudged => WARN,
            StepStatus::Missing | StepStatus::Phantom | StepStatus::Contradicted => BAD,
        };
        let place = step
            .passages
            .first()
            .map(|passage| format!("  {}", place(passage, review)))
            .unwrap_or_default();
        let refuted = if step.refuted { "  (the verifier disagrees)" } else { "" };
        let label =
            [(DIM, &*format!("{:>4} ", step.number)), (style, &*format!("{:13}", step.status))];
        page.hanging(&label, &[(PLAIN, &head(&step.text, 100)), (DIM, &place), (DIM, refuted)]);
    }
    for extra in &steps.unrequested {
        let place = format!("  {}", place(&extra.passage, review));
        page.hanging(&[(WARN, "     unrequested  ")], &[(PLAIN, &extra.what), (DIM, &place)]);
    }
}

pub(super) fn markdown(steps: &Steps, review: &Review) -> impl Iterator<Item = String> {
    let judged = steps.steps.iter().map(|step| {
        let place = step
            .passages
            .first()
            .map(|p| format!(" ({})", prose(&place(p, review))))
            .unwrap_or_default();
        let refuted = if step.refuted { ", but the verifier disagrees" } else { "" };
        format!(
            "- Step {} {}{refuted}: {}{place}\n",
            step.number,
            step.status,
            prose(&head(&step.text, 100))
        )
    });
    judged.chain(steps.unrequested.iter().map(|extra| {
        format!("- Unrequested: {} {}\n", prose(&extra.what), quoted(&extra.passage, review))
    }))
}
