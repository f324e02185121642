//! How the artifact answers the earlier document, on a terminal and in Markdown.

use record::{Review, StepStatus, Steps};

use super::{place, quoted};
use crate::markdown::prose;
use crate::page::{BAD, BOLD, DIM, PLAIN, Page, WARN};
use crate::steps::{listed, preexisting, remarks, tally};
use crate::text::head;

const TITLE: usize = 100;

fn in_brackets(remarks: &[String]) -> String {
    if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join("; ")) }
}

pub(super) fn terminal(steps: &Steps, review: &Review, page: &mut Page) {
    page.blank();
    page.paragraph(
        0,
        &[(BOLD, "Held to "), (BOLD, &steps.against), (PLAIN, ": "), (PLAIN, &tally(steps))],
    );
    for step in listed(steps) {
        let style = match step.status {
            StepStatus::Partial | StepStatus::Unjudged => WARN,
            status if status.passes() => DIM,
            _ => BAD,
        };
        let remarks = in_brackets(&remarks(step, steps, review));
        page.hanging(
            &[(style, &format!("  {:13}", step.status))],
            &[
                (BOLD, &step.label()),
                (PLAIN, "  "),
                (PLAIN, &head(&step.text, TITLE)),
                (DIM, &remarks),
            ],
        );
    }
    for extra in &steps.unrequested {
        let place = format!("  {}", place(&extra.passage, review));
        page.hanging(&[(WARN, "  unrequested  ")], &[(PLAIN, &extra.what), (DIM, &place)]);
    }
    preexisting(steps).iter().for_each(|note| page.paragraph(2, &[(DIM, note)]));
}

pub(super) fn markdown(steps: &Steps, review: &Review) -> impl Iterator<Item = String> {
    let judged = listed(steps).map(|step| {
        let (label, title) = (prose(&step.label()), prose(&head(&step.text, TITLE)));
        let remarks: Vec<_> = remarks(step, steps, review).iter().map(|r| prose(r)).collect();
        format!("- Step {label} {}: {title}{}\n", step.status, in_brackets(&remarks))
    });
    let unrequested = steps.unrequested.iter().map(|extra| {
        format!("- Unrequested: {} {}\n", prose(&extra.what), quoted(&extra.passage, review))
    });
    let counts = [format!("In all: {}", tally(steps))].into_iter().chain(preexisting(steps));
    judged.chain(unrequested).chain(counts.map(|line| format!("- {}\n", prose(&line))))
}
