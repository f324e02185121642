//! A review's report, and the words that its sinks share.

pub(crate) mod coverage;
pub mod json;
mod markdown;
pub(crate) mod proof;
pub(crate) mod rows;
mod snippet;
mod steps;
mod terminal;
pub mod thread;

use record::{Aside, Change, Finding, Objection, Passage, Record, Review, Status};
use verdict::{Answer, Role, State};

use crate::markdown::{code, prose};
use crate::page::Page;
use crate::{Summary, View};
pub(crate) use coverage::{gaps, tally, withheld};
pub(crate) use terminal::write_headline;

impl View for Review {
    fn summary(&self) -> Summary {
        let mode = if self.thread.is_some() { "reply" } else { "run" };
        Summary { mode, subject: self.name.clone(), result: self.verdict.to_string() }
    }

    fn terminal(&self, record: &Record, page: &mut Page) {
        match &self.thread {
            Some(thread) => thread::terminal(thread, self, record, page),
            None => terminal::write(self, record, page),
        }
    }

    fn markdown(&self, record: &Record) -> String {
        match &self.thread {
            Some(thread) => thread::markdown(thread, self, record),
            None => markdown::write(self, record),
        }
    }

    fn json(&self, record: &Record) -> String {
        match &self.thread {
            Some(thread) => thread::json(thread, self, record),
            None => crate::json::to_string(&json::Report::new(self, record)),
        }
    }
}

pub(crate) fn with_status(review: &Review, status: Status) -> impl Iterator<Item = &Finding> {
    review.findings.iter().filter(move |finding| finding.status() == status)
}

/// Whether it counts, but is only worth a mention. Reports give it one line.
pub(crate) fn is_minor(finding: &Finding) -> bool {
    finding.status() == Status::Live && finding.lead.severity == verdict::Severity::Low
}

/// Its own quotes and, if none is from the repository, the code that its verifier found.
pub(crate) fn evidence(objection: &Objection) -> Vec<&Passage> {
    let is_code = |passage: &&Passage| passage.role == Role::Repository;
    let mut passages: Vec<_> = objection.passages.iter().collect();
    if !passages.iter().any(is_code) {
        let confirmation = objection.ruling.iter().filter(|r| r.answer == Answer::Confirmed);
        passages.extend(confirmation.flat_map(|ruling| &ruling.passages).filter(is_code));
    }
    passages
}

/// `✓`, `~`, `?` or nothing.
pub(crate) fn mark(objection: &Objection) -> &'static str {
    match objection.state {
        _ if objection.status() < Status::Note => "",
        State::Verified => "✓",
        State::SelfConfirmed => "~",
        _ if objection.severity.is_serious() => "?",
        _ => "",
    }
}

/// Where a passage stands, and whether those lines are gone.
pub fn place(passage: &Passage, review: &Review) -> String {
    let gone = match passage.role {
        Role::Deleted => " (earlier version)",
        _ if passage.removed => " (removed)",
        _ => "",
    };
    format!("{}{gone}", passage.place(review.is_one_document()))
}

/// Who checked it and what they said, without their reason.
pub(crate) fn checked(objection: &Objection) -> String {
    let Some(ruling) = &objection.ruling else {
        return match &objection.unanswered_because {
            Some(why) => format!("no ruling ({why})"),
            None if objection.severity == verdict::Severity::Low => "low, so not checked".into(),
            None => "not checked".into(),
        };
    };
    let by = &ruling.by;
    match (ruling.answer, *by == objection.family) {
        (Answer::Unsure, false) => format!("{by} was unsure"),
        (Answer::Unsure, true) => format!("a second look by {by} was unsure"),
        (answer, false) => format!("{answer} by {by}"),
        (answer, true) if objection.state == State::Open => {
            format!("{answer} on a second look by {by}, which is only advice")
        }
        (answer, true) => format!("{answer} on a second look by {by}, the same family"),
    }
}

/// Why a finding that does not count does not, and the passage that shows it.
pub(crate) fn why_aside(objection: &Objection) -> (&str, Option<&Passage>) {
    match (&objection.aside, &objection.ruling) {
        (Some(Aside::Dismissed { reason }), _) => (reason, objection.anchor()),
        (Some(Aside::Note), _) => (&objection.failure, objection.anchor()),
        (Some(Aside::Fixed(ruling)), _) | (None, Some(ruling)) => {
            (&ruling.reason, ruling.passages.first())
        }
        (None, None) => ("", None),
    }
}

/// Why a finding stands although one of its objections was refuted or fixed.
pub(crate) fn disagreement(finding: &Finding) -> Option<String> {
    let closed = finding.others.iter().find(|other| other.status().is_closed());
    let closed = closed.filter(|_| !finding.status().is_closed())?;
    let (reason, _) = why_aside(closed);
    Some(format!(
        "{}'s wording was {} ({}). The finding stands, since that ruling does not answer {}'s: {}.",
        closed.seat(),
        closed.status(),
        reason.trim_end_matches('.'),
        finding.lead.seat(),
        checked(&finding.lead),
    ))
}

/// How much is shown of a finding.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    /// Among others, where the reader must not drown.
    Brief,
    /// Alone, as the user asked for it.
    Full,
}

/// The other objections of a finding, each wording once. Those that may be another problem come
/// with `true`, and every sink shows them, so that a wrong merge hides nothing.
pub(crate) fn also(finding: &Finding) -> Vec<(&Objection, bool)> {
    let mut shown = vec![(&finding.lead, false)];
    for other in &finding.others {
        let repeats = |(known, _): &(&Objection, bool)| {
            verdict::merge::same_problem(&known.claim(), &other.claim())
        };
        if !shown.iter().any(|entry| {
            entry.0.title == other.title && entry.0.status() == other.status() && repeats(entry)
        }) {
            let differs = !shown.iter().any(repeats);
            shown.push((other, differs));
        }
    }
    shown.split_off(1)
}

/// Such as `2 fixed, 1 still open, 0 new`.
pub(crate) fn changes(review: &Review) -> Option<String> {
    let live = |change| {
        with_status(review, Status::Live).filter(|finding| finding.change == Some(change)).count()
    };
    let fixed = with_status(review, Status::Fixed).count();
    review.baseline.as_ref().map(|_| {
        format!("{fixed} fixed, {} still open, {} new", live(Change::Persisting), live(Change::New))
    })
}

/// A passage in Markdown, after its place.
fn quoted(passage: &Passage, review: &Review) -> String {
    format!("({}: {})", prose(&place(passage, review)), code(&passage.text()))
}
