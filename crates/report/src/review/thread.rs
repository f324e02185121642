//! One finding with the user's replies to it, and the verdict as it now stands.

use std::fmt::Write;

use record::reply::{Effect, Exchange, MOST_REPLIES, Thread};
use record::{Finding, Record, Review, Status};
use serde::Serialize;

use super::{Detail, checked, is_minor, json, markdown, place, quoted, snippet, terminal};
use crate::footer;
use crate::markdown::{code, prose};
use crate::page::{BOLD, DIM, GOOD, PLAIN, Page, WARN};

const WAYS_ON: &str = "Write it into the text and review again, or dismiss the finding, which is for a person to decide.";

/// What came of a reply, in a sentence or two.
pub fn outcome(effect: Effect) -> String {
    match effect {
        Effect::Unanswered => "No verifier answered.".into(),
        Effect::Answered => "Answered, with no new ruling.".into(),
        Effect::Advice => {
            "Only the family that raised it could be asked, so this is advice.".into()
        }
        Effect::Refuted => "Refuted, for as long as the quoted lines are unchanged.".into(),
        Effect::PartlyRefuted => "Only some of its objections were refuted.".into(),
        Effect::Confirmed => "Confirmed, with a true quote.".into(),
        Effect::Unsure => "No quote settles it, so nothing moved.".into(),
        Effect::WordAlone => {
            format!("The point rests on your word alone, so nothing moved. {WAYS_ON}")
        }
        Effect::NothingNew => format!(
            "This refutation does not count: after an earlier reply, a verifier saw the same \
             text and confirmed the finding. {WAYS_ON}"
        ),
        Effect::Reproduced => {
            "This refutation does not count, since a test has reproduced the failure.".into()
        }
        Effect::TooManyReplies => format!(
            "This refutation does not count: only the first {MOST_REPLIES} replies to a finding \
             can refute it. {WAYS_ON}"
        ),
    }
}

/// Such as `k3f9ab counts: high, confirmed by gpt.`
fn standing(finding: &Finding) -> String {
    let Finding { key, lead, .. } = finding;
    match lead.status() {
        _ if is_minor(finding) => format!("{key} is low, and does not affect the verdict."),
        Status::Live => format!("{key} counts: {}, {}.", lead.severity, checked(lead)),
        Status::Note => format!("{key} is a note, and does not count."),
        status => format!("{key} is {status}, and does not count."),
    }
}

/// Who spoke, and when if the exchange is not this run's.
fn speaker(exchange: &Exchange, thread: &Thread) -> String {
    let time = exchange.created_at.to_zoned_datetime(jiff::tz::TimeZone::system());
    if thread.is_history { format!("You, {}", time.strftime("%F %H:%M")) } else { "You".into() }
}

fn footer(thread: &Thread, record: &Record) -> Vec<String> {
    match (thread.is_history, thread.exchanges.is_empty()) {
        (true, true) => vec!["Nobody has replied to it.".into()],
        (true, false) => Vec::new(),
        (false, _) => [footer::notes(record), vec![footer::cost(record).join(" · ")]].concat(),
    }
}

pub(super) fn terminal(thread: &Thread, review: &Review, record: &Record, page: &mut Page) {
    let Some(finding) = review.finding(&thread.key) else { return };
    if thread.is_history {
        terminal::write_finding(finding, review, Detail::Full, page);
    } else {
        page.paragraph(0, &[(BOLD, &finding.lead.title), (DIM, &format!("  [{}]", finding.key))]);
    }
    for exchange in &thread.exchanges {
        page.blank();
        let you = format!("{}: ", speaker(exchange, thread));
        page.paragraph(2, &[(BOLD, &you), (DIM, &exchange.words)]);
        for answer in &exchange.answers {
            page.paragraph(2, &[(BOLD, &format!("{}: ", answer.by)), (PLAIN, &answer.text)]);
            snippet::write(page, &answer.passages.iter().collect::<Vec<_>>(), BOLD);
        }
        let style = match exchange.effect {
            Effect::Refuted => GOOD,
            Effect::Answered => DIM,
            _ => WARN,
        };
        page.paragraph(2, &[(style, &outcome(exchange.effect))]);
    }
    page.blank();
    footer(thread, record).iter().for_each(|note| page.paragraph(0, &[(DIM, note)]));
    page.paragraph(0, &[(PLAIN, &standing(finding))]);
    terminal::write_headline(review, page);
    page.paragraph(0, &[(PLAIN, &review.next_step)]);
}

pub(super) fn markdown(thread: &Thread, review: &Review, record: &Record) -> String {
    let mut out = format!("# challenge-plans · reply · verdict: {}\n\n", review.verdict);
    let _ = writeln!(out, "{}: {}\n", code(&review.name), prose(&review.reason));
    let Some(finding) = review.finding(&thread.key) else { return out };
    if thread.is_history {
        out += &(markdown::write_finding(finding, review, Detail::Full) + "\n");
    }
    for exchange in &thread.exchanges {
        let _ = writeln!(out, "- {}: {}", speaker(exchange, thread), prose(&exchange.words));
        for answer in &exchange.answers {
            let quotes = answer.passages.iter().map(|p| format!(" {}", quoted(p, review)));
            let (by, quotes) = (prose(answer.by.as_str()), quotes.collect::<String>());
            let _ = writeln!(out, "  - {by}: {}{quotes}", prose(&answer.text));
        }
        let _ = writeln!(out, "  - {}", outcome(exchange.effect));
    }
    for note in footer(thread, record) {
        let _ = writeln!(out, "- Note: {}", prose(&note));
    }
    out + &format!("\n{}\n", prose(&standing(finding)))
}

/// The report of `run`, with one more key.
#[derive(Serialize)]
struct Report<'a> {
    exchanges: Vec<JsonExchange<'a>>,
    #[serde(flatten)]
    review: json::Report<'a>,
}

#[derive(Serialize)]
struct JsonExchange<'a> {
    key: &'a str,
    created_at: jiff::Timestamp,
    text: &'a str,
    answers: Vec<JsonAnswer<'a>>,
    effect: Effect,
    outcome: String,
}

#[derive(Serialize)]
struct JsonAnswer<'a> {
    model_family: &'a str,
    text: &'a str,
    quotes: Vec<JsonQuote>,
}

#[derive(Serialize)]
struct JsonQuote {
    place: String,
    text: String,
}

pub(super) fn json(thread: &Thread, review: &Review, record: &Record) -> String {
    let quote = |passage: &record::Passage| JsonQuote {
        place: place(passage, review),
        text: passage.text(),
    };
    let exchanges = thread.exchanges.iter().map(|exchange| {
        let answers = exchange.answers.iter().map(|answer| JsonAnswer {
            model_family: answer.by.as_str(),
            text: &answer.text,
            quotes: answer.passages.iter().map(quote).collect(),
        });
        JsonExchange {
            key: &exchange.key,
            created_at: exchange.created_at,
            text: &exchange.words,
            answers: answers.collect(),
            effect: exchange.effect,
            outcome: outcome(exchange.effect),
        }
    });
    let report = json::Report::new(review, record);
    crate::json::to_string(&Report { exchanges: exchanges.collect(), review: report })
}
