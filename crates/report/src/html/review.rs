//! A review, as a page.

use record::{Check, Record, Review, StepStatus, Steps};
use verdict::diff::without_colour;
use verdict::{CheckStatus, Mark, Severity, Verdict};

use super::card::{Card, Standing};
use super::markup::{Html, html};
use super::{Tone, banner, document, labelled, list, notes, section};
use crate::review::{changes, gaps, place, tally};

pub fn tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::SchemaInvalid | Verdict::RequestChanges => Tone::Bad,
        Verdict::Inconclusive | Verdict::Discuss => Tone::Warn,
        Verdict::ApproveWithUnverifiedTimeouts | Verdict::Approve => Tone::Good,
    }
}

/// The style sheet hides the findings whose class is the value of an empty box.
fn filter(legend: &str, words: impl Iterator<Item = (&'static str, usize)>) -> Html {
    let boxes = words.filter(|(_, findings)| *findings > 0).map(|(word, findings)| {
        html!(
            r#"<label><input type="checkbox" value="{}" checked> {} <span class="dim">{}</span></label>"#,
            word,
            word,
            findings
        )
    });
    html!("<fieldset><legend>{}</legend>{}</fieldset>", legend, boxes.collect::<Html>())
}

fn findings(review: &Review, cards: &[Card]) -> Html {
    let leads = || review.findings.iter().map(|finding| &finding.lead);
    let severities = Severity::ALL.iter().rev().map(|&severity| {
        (severity.as_str(), leads().filter(|lead| lead.severity == severity).count())
    });
    let standings = Standing::ALL.iter().map(|&standing| {
        (standing.as_str(), leads().filter(|lead| Standing::of(lead) == standing).count())
    });
    cards.iter().map(Card::link).collect::<Html>().wrap(|links| {
        html!(
            r#"<div class="filters">{}{}</div><ul class="rows">{}</ul>"#,
            filter("Severity", severities),
            filter("Standing", standings),
            links
        )
    })
}

fn check(check: &Check) -> Html {
    let passed = check.status == CheckStatus::Passed;
    let output = Html::lines(&without_colour(check.output_tail.trim_end()));
    let output = (!passed).then(|| output.wrap(|output| html!("<pre>{}</pre>", output)));
    let tone = if passed { Tone::Good } else { Tone::Bad };
    labelled(tone, check.status.as_str(), html!("<code>{}</code>{}", check.command, output))
}

fn steps(steps: &Steps, review: &Review) -> Html {
    let judged = steps.steps.iter().map(|step| {
        let tone = match step.status {
            StepStatus::Done => Tone::Good,
            StepStatus::Background => Tone::Plain,
            StepStatus::Partial | StepStatus::Unjudged => Tone::Warn,
            StepStatus::Missing | StepStatus::Phantom | StepStatus::Contradicted => Tone::Bad,
        };
        let content = html!(
            r#"{}. {} <span class="dim">{} {} {}</span>"#,
            step.number,
            Html::prose(&step.text),
            Html::prose(&step.reason),
            step.passages.first().map(|passage| place(passage, review)),
            step.refuted.then_some("The verifier disagrees.")
        );
        labelled(tone, step.status.as_str(), content)
    });
    let unrequested = steps.unrequested.iter().map(|extra| {
        let (what, at) = (Html::prose(&extra.what), place(&extra.passage, review));
        labelled(Tone::Warn, "unrequested", html!(r#"{} <span class="dim">{}</span>"#, what, at))
    });
    section(&format!("Held to {}", steps.against), list(judged.chain(unrequested)))
}

fn edit(review: &Review) -> Option<Html> {
    let baseline = review.baseline.as_ref()?;
    let lines = html!(
        "{}{}",
        document::edit(&baseline.deleted, Mark::Removed),
        document::edit(&baseline.added, Mark::Added)
    );
    Some(lines.wrap(|lines| {
        html!(r#"<details class="sheet"><summary>The edit since the last review</summary>{}</details>"#, lines)
    }))
}

fn panel(review: &Review, record: &Record) -> Html {
    let seats: Vec<_> = review.seats.iter().filter(|s| s.answered).map(|s| s.name()).collect();
    let seats = (!seats.is_empty()).then(|| html!("Reviewed by {}.", seats.join(", ")));
    list(seats.into_iter().chain([html!("{}", tally(review, record))]).chain(notes(record)))
}

pub fn write(review: &Review, record: &Record, run: usize) -> Html {
    let cards: Vec<_> = (1..)
        .zip(&review.findings)
        .map(|(number, finding)| Card { finding, review, run, number })
        .collect();
    let document = document::write(review, &cards);
    let lead = html!(
        "<p>{} <b>{}</b></p>{}",
        Html::prose(&review.reason),
        Html::prose(&review.next_step),
        changes(review).map(|changes| html!("<p>Since the last review: {}.</p>", changes))
    );
    let gaps = gaps(review).into_iter();
    let gaps = gaps.map(|(label, text)| labelled(Tone::Warn, label, Html::prose(&text)));
    let references = review.references.iter().map(|broken| Html::prose(&broken.to_string()));
    let elsewhere = document.elsewhere.wrap(|cards| html!(r#"<div class="loose">{}</div>"#, cards));
    let parts = [
        banner(tone(review.verdict), review.verdict.as_str(), &review.name, lead),
        list(gaps),
        section("Checks", list(review.checks.iter().map(check))),
        section("Findings", findings(review, &cards)),
        review.steps.iter().map(|held| steps(held, review)).collect(),
        html!("{}{}", edit(review), document.sheets),
        section("Other findings", elsewhere),
        section("Broken references", list(references)),
        section("Panel", panel(review, record)),
    ];
    parts.into_iter().collect()
}
