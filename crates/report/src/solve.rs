//! The reports of `solve`, of its batches and of `check-tone`.

pub mod batch;
pub mod json;
pub mod tone;

use anstyle::Style;
use record::solve::{Solution, Status};
use record::words::{count, list};
use record::{Objection, Record};

use crate::markdown::{block, code, prose};
use crate::page::{BAD, BOLD, DIM, GOOD, PLAIN, Page, WARN};
use crate::review::{checked, mark};
use crate::text::{head, plain, plain_lines};
use crate::{Summary, View, footer};

const UNREVIEWED: &str = "This draft got no review, and is kept for you to judge:";

fn style(status: Status) -> Style {
    if status == Status::Pass { GOOD } else { WARN }
}

/// Such as `high ✓`. Without a ruling there is no mark, since none was owed.
fn badge(objection: &Objection) -> String {
    let mark = if objection.ruling.is_some() { mark(objection) } else { "" };
    format!("{} {mark}", objection.severity).trim_end().into()
}

/// What is known of an objection beside its title, each after a one-word label.
fn details(objection: &Objection) -> Vec<(&'static str, String)> {
    let quotes =
        objection.passages.iter().map(|p| ("Quote", format!("{} “{}”", p.place(true), p.text())));
    let missing =
        objection.false_quotes.iter().map(|q| ("Quote", format!("“{q}” is not in the text")));
    let ruling = objection.ruling.as_ref().map(|r| format!("{}: {}", checked(objection), r.reason));
    let rest = [("Why", objection.failure.clone()), ("Fix", objection.fix.clone())];
    let all = quotes.chain(missing).chain(rest).chain(ruling.map(|ruling| ("Ruling", ruling)));
    all.filter(|(_, text)| !text.is_empty()).collect()
}

pub(crate) fn write_objection(page: &mut Page, badge: &str, key: &str, objection: &Objection) {
    let style = if objection.severity.is_serious() { BAD } else { WARN };
    page.blank();
    page.hanging(&[(style, badge), (PLAIN, "  ")], &[(BOLD, &objection.title), (DIM, key)]);
    for (label, text) in details(objection) {
        page.hanging(&[(DIM, &format!("  {label:8}"))], &[(PLAIN, &text)]);
    }
}

pub(crate) fn objection_item(badge: &str, key: &str, objection: &Objection) -> String {
    let details = details(objection)
        .into_iter()
        .map(|(label, text)| format!("  - {label}: {}\n", prose(&text)));
    format!(
        "- [{}] {}{key}\n{}",
        badge.replace(' ', ""),
        prose(&objection.title),
        details.collect::<String>()
    )
}

/// The lines of a text, unwrapped so that they can be copied.
fn write_text(page: &mut Page, text: &str) {
    page.blank();
    plain_lines(text).lines().for_each(|line| page.row(&[(PLAIN, line)]));
    page.blank();
}

/// All but the objections that stand, each after a one-word label.
fn remarks(solution: &Solution) -> Vec<(&'static str, String)> {
    let mut remarks = Vec::new();
    if let Some(round) = solution.rounds.last() {
        remarks.extend(round.tone.iter().flat_map(tone::remarks));
        for objection in round.objections.iter().filter(|objection| !objection.stands()) {
            let title = objection.title.trim_end_matches('.');
            remarks.push(match &objection.ruling {
                Some(ruling) => {
                    ("Ruled", format!("{title}: {}. {}", checked(objection), ruling.reason))
                }
                None => ("Note", format!("{title}: {}", objection.failure)),
            });
        }
        if !round.is_independent() {
            let each =
                "so this is no second opinion: each role was a fresh call of the same family";
            remarks
                .push(("Family", format!("{} both wrote and reviewed it, {each}.", round.critic)));
        }
    }
    for failure in solution.failures.iter().map(|failure| ("Failed", failure.to_string())) {
        if !remarks.contains(&failure) {
            remarks.push(failure);
        }
    }
    remarks
}

/// Such as `claude wrote · gpt reviewed · 2 rounds · 4 calls`.
fn tally(solution: &Solution, record: &Record) -> String {
    let mut tally = Vec::new();
    if let Some(round) = solution.rounds.last() {
        tally.push(format!("{} wrote", list(&round.generators)));
        tally.push(format!("{} reviewed", round.critic));
        tally.push(count(solution.rounds.len(), "round"));
    }
    tally.extend((!solution.outline.is_empty()).then(|| count(solution.outline.len(), "section")));
    tally.extend(footer::cost(record));
    tally.join(" · ")
}

fn write_faults(solution: &Solution, page: &mut Page) {
    if let Some(draft) = &solution.unreviewed {
        page.paragraph(0, &[(WARN, UNREVIEWED)]);
        write_text(page, draft);
    }
    for objection in solution.rounds.last().iter().flat_map(|round| round.standing()) {
        write_objection(page, &badge(objection), "", objection);
    }
    page.blank();
    for (label, text) in remarks(solution) {
        page.hanging(&[(WARN, &format!("{label:8}"))], &[(PLAIN, &text)]);
    }
    page.blank();
}

/// All of the terminal report but the text, to go beside it on stderr.
pub fn write_status(solution: &Solution, record: &Record, page: &mut Page) {
    write_faults(solution, page);
    footer::notes(record).iter().for_each(|note| page.paragraph(0, &[(DIM, note)]));
    page.paragraph(0, &[(DIM, &tally(solution, record))]);
    let status = solution.status;
    page.paragraph(
        0,
        &[(style(status), status.as_str()), (PLAIN, "  "), (PLAIN, &solution.reason)],
    );
}

fn markdown_body(solution: &Solution) -> String {
    let mut blocks = vec![format!("Task: {}\n", code(&head(&plain(&solution.task), 200)))];
    blocks.push(prose(&solution.reason) + "\n");
    blocks.extend(solution.text().map(|text| block(text, "")));
    blocks.extend(
        solution.unreviewed.iter().map(|draft| format!("{UNREVIEWED}\n\n{}", block(draft, ""))),
    );
    let standing = solution.rounds.last().into_iter().flat_map(|round| round.standing());
    let objections = standing.map(|objection| objection_item(&badge(objection), "", objection));
    let remarks =
        remarks(solution).into_iter().map(|(label, text)| format!("- {label}: {}\n", prose(&text)));
    blocks.push(objections.chain(remarks).collect());
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

/// The notes and the tally, a paragraph each.
pub(crate) fn markdown_footer(notes: Vec<String>, tally: String) -> String {
    notes.iter().chain([&tally]).map(|line| format!("\n_{}_\n", prose(line))).collect()
}

impl View for Solution {
    fn summary(&self) -> Summary {
        Summary { mode: "solve", subject: self.task.clone(), result: self.status.to_string() }
    }

    fn terminal(&self, record: &Record, page: &mut Page) {
        self.text().into_iter().for_each(|text| write_text(page, text));
        write_status(self, record, page);
    }

    fn markdown(&self, record: &Record) -> String {
        let footer = markdown_footer(footer::notes(record), tally(self, record));
        format!(
            "# challenge-plans · solve · status: {}\n\n{}{footer}",
            self.status,
            markdown_body(self)
        )
    }

    fn json(&self, record: &Record) -> String {
        crate::json::to_string(&json::Report::new(self, record))
    }
}
