//! A review for a person at a terminal.

use anstyle::Style;
use record::{Change, Finding, Objection, Record, Review, Status};
use verdict::{Severity, Verdict};

use super::{
    Detail, also, changes, checked, disagreement, evidence, gaps, is_minor, mark, place, snippet,
    steps, tally, why_aside, with_status,
};
use crate::page::{BAD, BOLD, DIM, GOOD, PLAIN, Page, WARN};
use crate::text::{head, plain};
use crate::{check, footer};

/// With more findings than this, the first have left the screen when the report ends.
const MOST_ON_A_SCREEN: usize = 3;

fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::SchemaInvalid | Verdict::RequestChanges => BAD,
        Verdict::Inconclusive | Verdict::Discuss => WARN,
        Verdict::ApproveWithUnverifiedTimeouts | Verdict::Approve => GOOD,
    }
}

fn severity_style(severity: Severity) -> Style {
    match severity {
        Severity::Critical | Severity::High => BAD,
        Severity::Medium => WARN,
        Severity::Low => BOLD,
    }
}

fn badge(objection: &Objection) -> String {
    format!("{} {}", objection.severity, mark(objection)).trim_end().into()
}

fn shouted(verdict: Verdict) -> String {
    verdict.as_str().replace('_', " ").to_uppercase()
}

pub(crate) fn write_headline(review: &Review, page: &mut Page) {
    let (verdict, style) = (shouted(review.verdict), verdict_style(review.verdict));
    page.paragraph(
        0,
        &[
            (style, &verdict),
            (PLAIN, "  "),
            (BOLD, &review.name),
            (PLAIN, ": "),
            (PLAIN, &review.reason),
        ],
    );
}

pub(super) fn write(review: &Review, record: &Record, page: &mut Page) {
    write_headline(review, page);
    if let Some(changes) = changes(review) {
        page.paragraph(0, &[(PLAIN, "Since the last review: "), (BOLD, &changes)]);
    }
    review.checks.iter().for_each(|one| check::terminal(one, page));
    review.steps.iter().for_each(|held| steps::terminal(held, review, page));
    let (minor, major): (Vec<_>, Vec<_>) =
        with_status(review, Status::Live).partition(|finding| is_minor(finding));
    major.iter().for_each(|finding| write_finding(finding, review, Detail::Brief, page));

    page.blank();
    minor.into_iter().for_each(|finding| write_line(finding, review, page));
    for reference in &review.references {
        page.hanging(&[(WARN, "Reference  ")], &[(PLAIN, &reference.to_string())]);
    }
    let asides = [
        (Status::Fixed, GOOD, "Fixed"),
        (Status::Note, BOLD, "Note"),
        (Status::Dismissed, BOLD, "Dismissed"),
        (Status::Refuted, BOLD, "Refuted"),
    ];
    for (status, style, label) in asides {
        for Finding { lead, key, .. } in with_status(review, status) {
            let (reason, passage) = why_aside(lead);
            let quote = passage
                .filter(|_| status <= Status::Fixed)
                .map(|p| format!(" “{}”", head(&plain(&p.text()), 80)));
            let place = passage.map(|passage| {
                format!(" ({}{})", place(passage, review), quote.unwrap_or_default())
            });
            let rest = format!(": {reason}{} [{key}]", place.unwrap_or_default());
            page.hanging(
                &[(style, &format!("{label:11}"))],
                &[(PLAIN, lead.title.trim_end_matches('.')), (DIM, &rest)],
            );
        }
    }
    for (label, text) in gaps(review) {
        page.hanging(&[(WARN, &format!("{label:11}"))], &[(PLAIN, &text)]);
    }
    page.blank();
    footer::notes(record).iter().for_each(|note| page.paragraph(0, &[(DIM, note)]));
    page.paragraph(0, &[(DIM, &tally(review, record))]);
    if major.len() > MOST_ON_A_SCREEN {
        write_obstacles(review, page);
    }
    let (verdict, style) = (shouted(review.verdict), verdict_style(review.verdict));
    page.paragraph(0, &[(style, &verdict), (PLAIN, "  "), (PLAIN, &review.next_step)]);
}

fn write_obstacles(review: &Review, page: &mut Page) {
    let obstacles: Vec<_> = review.findings.iter().filter(|f| f.obstacle().is_some()).collect();
    if !obstacles.is_empty() {
        page.blank();
        page.paragraph(0, &[(BOLD, "In the way of an approval:")]);
        obstacles.into_iter().for_each(|finding| write_line(finding, review, page));
        page.blank();
    }
}

pub(super) fn write_finding(finding: &Finding, review: &Review, detail: Detail, page: &mut Page) {
    let lead = &finding.lead;
    let style = severity_style(lead.severity);
    let change = match finding.change {
        Some(Change::Persisting) => " still open",
        Some(Change::New) => " new",
        _ => "",
    };
    let tag = super::proof::tag(finding).map(|tag| format!(" {tag}")).unwrap_or_default();
    page.blank();
    page.hanging(
        &[(style, &badge(lead)), (PLAIN, "  ")],
        &[
            (BOLD, &lead.title),
            (DIM, &format!("  [{}]", finding.key)),
            (style, &tag),
            (WARN, change),
        ],
    );
    snippet::write(page, &evidence(lead), style);
    if lead.passages.is_empty() {
        let claimed = lead
            .false_quotes
            .first()
            .map(|quote| format!("its quote “{quote}” is not in the text"));
        page.paragraph(
            2,
            &[(WARN, "Unanchored: "), (PLAIN, claimed.as_deref().unwrap_or("it quotes nothing"))],
        );
    }
    for (label, text) in [("  Fails  ", &lead.failure), ("  Fix    ", &lead.fix)] {
        if !text.is_empty() {
            page.hanging(&[(BOLD, label)], &[(PLAIN, text)]);
        }
    }
    finding.proof.iter().for_each(|proof| super::proof::terminal(proof, page));
    write_others(finding, review, detail, page);
    if let Some(why) = disagreement(finding) {
        page.paragraph(2, &[(DIM, &why)]);
    }
    let more = match finding.raised_by().len() - 1 {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    // A confirmation only repeats what goes wrong. Any other ruling has something to add.
    let doubt = lead
        .ruling
        .as_ref()
        .filter(|ruling| ruling.answer != verdict::Answer::Confirmed && !ruling.reason.is_empty());
    let doubt = doubt.map(|ruling| format!(": {}", ruling.reason)).unwrap_or_default();
    page.paragraph(
        2,
        &[(DIM, &format!("Raised by {}{more} · {}{doubt}", lead.seat(), checked(lead)))],
    );
}

/// In brief, only those that may be another problem or stand otherwise, and only by their titles.
fn write_others(finding: &Finding, review: &Review, detail: Detail, page: &mut Page) {
    let lead = &finding.lead;
    let place_of = |objection: &Objection| objection.anchor().map(|anchor| place(anchor, review));
    let mut label = "  Also   ";
    for (other, differs) in also(finding) {
        let at = place_of(other).filter(|at| place_of(lead).as_ref() != Some(at));
        let is_like_lead = other.status() == lead.status();
        let adds_nothing = !differs || other.title == lead.title && at.is_none();
        if detail == Detail::Brief && is_like_lead && adds_nothing {
            continue;
        }
        let standing = match other.status() {
            _ if is_like_lead && badge(other) == badge(lead) => None,
            // In words, since a tick among a model's words is not shown.
            Status::Live if other.state.is_confirmed() => Some(other.severity.to_string()),
            Status::Live => Some(format!("{}, unconfirmed", other.severity)),
            status => Some(status.to_string()),
        };
        let remarks = at.into_iter().chain(standing).collect::<Vec<_>>().join(", ");
        let title = other.title.trim_end_matches('.');
        let mut line = match &*remarks {
            "" => title.to_owned(),
            _ if other.title == lead.title => format!("The same ({remarks})"),
            _ => format!("{title} ({remarks})"),
        };
        if detail == Detail::Full {
            line += &format!(": {}", other.failure);
        }
        page.hanging(&[(DIM, label)], &[(DIM, &line)]);
        label = "         ";
    }
}

fn write_line(finding: &Finding, review: &Review, page: &mut Page) {
    let lead = &finding.lead;
    let place = lead.anchor().map_or("unanchored".into(), |passage| place(passage, review));
    let more = match also(finding).iter().filter(|(_, differs)| *differs).count() {
        more if more > 0 && is_minor(finding) => format!(", and {more} more"),
        _ => String::new(),
    };
    let rest = format!(" ({place}{more}) [{}]", finding.key);
    page.hanging(
        &[(severity_style(lead.severity), &format!("{:11}", badge(lead)))],
        &[(PLAIN, lead.title.trim_end_matches('.')), (DIM, &rest)],
    );
}
