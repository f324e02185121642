//! How the artifact answers the earlier document.

use maud::{Markup, html};
use record::{Review, Step, StepStatus, Steps};

use super::layout::{Tone, labelled, list, section};
use super::markup::{dim, prose, text};
use crate::review::place;
use crate::steps::{listed, preexisting, remarks, tally};

pub fn write(steps: &Steps, review: &Review) -> Markup {
    let row = |step: &Step| {
        let tone = match step.status {
            StepStatus::Done => Tone::Good,
            StepStatus::Background | StepStatus::Manual => Tone::Plain,
            StepStatus::Partial | StepStatus::Unjudged => Tone::Warn,
            StepStatus::Missing | StepStatus::Phantom | StepStatus::Contradicted => Tone::Bad,
        };
        let content = html! {
            b { (text(&step.label())) } " " (prose(&step.text)) " "
            span.dim { (prose(&step.reason)) " " (text(&remarks(step, steps, review).join("; "))) }
        };
        labelled(tone, step.status.as_str(), content)
    };
    let unrequested = steps.unrequested.iter().map(|extra| {
        let content = html! { (prose(&extra.what)) " " (dim(&place(&extra.passage, review))) };
        labelled(Tone::Warn, "unrequested", content)
    });
    let content = html! {
        (list(listed(steps).map(row).chain(unrequested)))
        @if let Some(note) = preexisting(steps) { p { (dim(&note)) } }
        details {
            summary { (text(&tally(steps))) }
            (list(steps.steps.iter().map(row)))
        }
    };
    section(&format!("Held to {}", steps.against), content)
}
