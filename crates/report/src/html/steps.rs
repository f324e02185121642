//! How the artifact answers the earlier document.

use maud::{Markup, html};
use record::{Review, StepStatus, Steps};

use super::layout::{Tone, labelled, list, section};
use super::markup::{dim, prose, text};
use crate::review::place;

pub fn write(steps: &Steps, review: &Review) -> Markup {
    let judged = steps.steps.iter().map(|step| {
        let tone = match step.status {
            StepStatus::Done => Tone::Good,
            StepStatus::Background => Tone::Plain,
            StepStatus::Partial | StepStatus::Unjudged => Tone::Warn,
            StepStatus::Missing | StepStatus::Phantom | StepStatus::Contradicted => Tone::Bad,
        };
        let content = html! {
            (step.number) ". " (prose(&step.text)) " "
            span.dim {
                (prose(&step.reason))
                @if let Some(passage) = step.passages.first() { " " (text(&place(passage, review))) }
                @if step.refuted { " The verifier disagrees." }
            }
        };
        labelled(tone, step.status.as_str(), content)
    });
    let unrequested = steps.unrequested.iter().map(|extra| {
        let content = html! { (prose(&extra.what)) " " (dim(&place(&extra.passage, review))) };
        labelled(Tone::Warn, "unrequested", content)
    });
    section(&format!("Held to {}", steps.against), list(judged.chain(unrequested)))
}
