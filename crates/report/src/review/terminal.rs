//! A review for a person at a terminal.

use anstyle::Style;
use record::{Change, Finding, Objection, Record, Review, Status};
use verdict::{Severity, Verdict};

use super::{
    also, changes, checked, disagreement, evidence, gaps, is_minor, mark, place, snippet, steps,
    tally, why_aside, with_status,
};
use crate::page::{BAD, BOLD, DIM, GOOD, PLAIN, Page, WARN};
use crate::text::{head, plain};
use crate::{check, footer};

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
    let (verdict, style) = (shouted(review.verdict), verdict_style(review.verdict));
    write_headline(review, page);
    if let Some(changes) = changes(review) {
        page.paragraph(0, &[(PLAIN, "Since the last review: "), (BOLD, &changes)]);
    }
    review.checks.iter().for_each(|one| check::terminal(one, page));
    review.steps.iter().for_each(|held| steps::terminal(held, review, page));
    let (minor, major): (Vec<_>, Vec<_>) =
        with_status(review, Status::Live).partition(|finding| is_minor(finding));
    major.into_iter().for_each(|finding| write_finding(finding, review, page));

    page.blank();
    minor.into_iter().for_each(|finding| write_minor(finding, review, page));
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
    page.paragraph(0, &[(style, &verdict), (PLAIN, "  "), (PLAIN, &review.next_step)]);
}

pub(super) fn write_finding(finding: &Finding, review: &Review, page: &mut Page) {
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
    for (other, differs) in also(finding) {
        let standing = if other.status() == Status::Live {
            format!("{} ", badge(other))
        } else {
            format!("({}) ", other.status())
        };
        let label = if (other.status(), other.severity, other.state)
            == (lead.status(), lead.severity, lead.state)
        {
            ""
        } else {
            &standing
        };
        let place = other
            .anchor()
            .filter(|_| differs)
            .map(|anchor| format!(" ({})", place(anchor, review)));
        let more = if differs {
            format!(": {}{}", other.failure, place.unwrap_or_default())
        } else {
            String::new()
        };
        page.hanging(
            &[(DIM, "  Also   "), (DIM, label)],
            &[(DIM, other.title.trim_end_matches('.')), (DIM, &more)],
        );
    }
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

fn write_minor(finding: &Finding, review: &Review, page: &mut Page) {
    let lead = &finding.lead;
    let place = lead.anchor().map_or("unanchored".into(), |passage| place(passage, review));
    let more = match also(finding).iter().filter(|(_, differs)| *differs).count() {
        0 => String::new(),
        more => format!(", and {more} more"),
    };
    let rest = format!(" ({place}{more}) [{}]", finding.key);
    page.hanging(
        &[(BOLD, &format!("{:11}", badge(lead)))],
        &[(PLAIN, lead.title.trim_end_matches('.')), (DIM, &rest)],
    );
}
