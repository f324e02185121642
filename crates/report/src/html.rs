//! One self-contained page. It has no script, and its policy forbids every request.

mod card;
mod document;
pub(crate) mod layout;
pub(crate) mod markup;
mod review;
mod steps;
mod weigh;

use anstream::adapter::strip_str;
use maud::{Markup, html};
use record::{Outcome, Record};

use crate::{Batch, NOTHING, Sink, footer, summary};
use layout::{Tone, banner, labelled, list};
use markup::{prose, text};

/// For the modes that are shown as on a terminal.
const COLUMNS: usize = 100;

fn run(number: usize, record: &Record) -> Markup {
    let body = match &record.outcome {
        Outcome::Review(outcome) => review::write(outcome, record, number),
        Outcome::Weigh(weighing) => weigh::write(weighing, record),
        _ => {
            let run = summary(record);
            // The terminal sink has made its text harmless, and its ticks are true ones.
            let report = strip_str(&crate::render(record, Sink::Terminal, COLUMNS)).to_string();
            html! { (banner(Tone::Plain, run.mode, &run.subject, html! {})) pre { (report) } }
        }
    };
    html! {
        div.run id={ "run-" (number) } {
            @if record.canned { p.canned { (footer::CANNED) } }
            (body)
            footer {
                "challenge-plans " (text(&record.tool_version))
                " · run " (text(&record.id))
                " · " (record.created_at.strftime("%F %H:%M")) " UTC"
            }
        }
        "\n"
    }
}

fn index(overview: &str, records: &[&Record]) -> Markup {
    let reviews = records.iter().enumerate().filter_map(|(n, record)| Some((n, record.review()?)));
    let links = reviews.map(|(number, one)| {
        let link = html! {
            a href={ "#run-" (number) } { (text(&one.name)) } " " span.dim { (prose(&one.reason)) }
        };
        labelled(review::tone(one.verdict), one.verdict.as_str(), link)
    });
    html! { nav.run { h1 { (text(&overview.replace('_', " "))) } (list(links)) } }
}

pub fn write(batch: Batch) -> String {
    let records = batch.strictest_first();
    let (title, top) = match (batch.overview(), records.first()) {
        (Some(overview), _) => (overview.replace('_', " "), index(&overview, &records)),
        (None, Some(only)) => {
            let run = summary(only);
            (format!("{}: {}", run.result.replace('_', " "), run.subject), html! {})
        }
        (None, None) => ("nothing to review".into(), html! { h1 { (NOTHING) } }),
    };
    let body = html! { (top) @for (n, record) in records.iter().enumerate() { (run(n, record)) } };
    layout::page(&title, body)
}
