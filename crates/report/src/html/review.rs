//! A review, as a page.

use maud::{Markup, html};
use record::{Check, Record, Review};
use verdict::{CheckStatus, Mark, Severity, Verdict};

use super::card::{Card, Standing};
use super::layout::{Tone, banner, grid, labelled, list, notes, section};
use super::markup::{block, concat, prose, text, unless_empty};
use super::{document, steps};
use crate::review::{changes, gaps, tally};

pub fn tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::SchemaInvalid | Verdict::RequestChanges => Tone::Bad,
        Verdict::Inconclusive | Verdict::Discuss => Tone::Warn,
        Verdict::ApproveWithUnverifiedTimeouts | Verdict::Approve => Tone::Good,
    }
}

/// The style sheet hides the findings whose class is the value of an empty box.
fn filter(legend: &str, words: impl Iterator<Item = (&'static str, usize)>) -> Markup {
    html! {
        fieldset {
            legend { (legend) }
            @for (word, findings) in words.filter(|(_, findings)| *findings > 0) {
                label {
                    input type="checkbox" value=(word) checked;
                    " " (word) " " span.dim { (findings) }
                }
            }
        }
    }
}

fn findings(review: &Review, cards: &[Card]) -> Markup {
    let leads = || review.findings.iter().map(|finding| &finding.lead);
    let severities = Severity::ALL.iter().rev().map(|&severity| {
        (severity.as_str(), leads().filter(|lead| lead.severity == severity).count())
    });
    let standings = Standing::ALL.iter().map(|&standing| {
        (standing.as_str(), leads().filter(|lead| Standing::of(lead) == standing).count())
    });
    unless_empty(concat(cards.iter().map(Card::link)), |links| {
        html! {
            div.filters { (filter("Severity", severities)) (filter("Standing", standings)) }
            ul.rows { (links) }
        }
    })
}

fn check(check: &Check) -> Markup {
    let passed = check.status == CheckStatus::Passed;
    let content = html! {
        code { (text(&check.command)) }
        (block(&crate::check::output(check)))
    };
    labelled(if passed { Tone::Good } else { Tone::Bad }, check.status.as_str(), content)
}

fn edit(review: &Review) -> Markup {
    let lines = html! {
        @if let Some(baseline) = &review.baseline {
            (document::edit(&baseline.deleted, Mark::Removed))
            (document::edit(&baseline.added, Mark::Added))
        }
    };
    unless_empty(lines, |lines| {
        html! { details.sheet { summary { "The edit since the last review" } (lines) } }
    })
}

fn panel(review: &Review, record: &Record) -> Markup {
    let seats: Vec<_> = review.seats.iter().filter(|s| s.answered).map(|s| s.name()).collect();
    let seats = (!seats.is_empty()).then(|| text(&format!("Reviewed by {}.", seats.join(", "))));
    list(seats.into_iter().chain([text(&tally(review, record))]).chain(notes(record)))
}

pub fn write(review: &Review, record: &Record, run: usize) -> Markup {
    let cards: Vec<_> = (1..)
        .zip(&review.findings)
        .map(|(number, finding)| Card { finding, review, run, number })
        .collect();
    let document = document::write(review, &cards);
    let lead = html! {
        p { (prose(&review.reason)) " " b { (prose(&review.next_step)) } }
        @if let Some(changes) = changes(review) { p { "Since the last review: " (changes) "." } }
    };
    let gaps = gaps(review).into_iter();
    let gaps = gaps.map(|(label, sentence)| labelled(Tone::Warn, label, prose(&sentence)));
    let references = review.references.iter().map(|broken| prose(&broken.to_string()));
    html! {
        (banner(tone(review.verdict), review.verdict.as_str(), &review.name, lead))
        (list(gaps))
        (section("Checks", list(review.checks.iter().map(check))))
        (section("Findings", findings(review, &cards)))
        @if let Some(held) = &review.steps { (steps::write(held, review)) }
        (edit(review))
        (document.sheets)
        (section("Other findings", grid(document.elsewhere)))
        (section("Broken references", list(references)))
        (section("Panel", panel(review, record)))
    }
}
