//! A review in compact Markdown, for agents and for comments.

use std::fmt::Write;

use record::{Change, Finding, Objection, Passage, Record, Review, Status};

use super::{
    Detail, also, changes, checked, disagreement, evidence, gaps, is_minor, mark, place, quoted,
    tally, why_aside, with_status,
};
use crate::markdown::{code, prose};
use crate::{check, footer};

pub(super) fn write(review: &Review, record: &Record) -> String {
    let mut out = format!("# challenge-plans · challenge · verdict: {}\n\n", review.verdict);
    let _ = writeln!(out, "{}: {}", code(&review.name), prose(&review.reason));
    if let Some(changes) = changes(review) {
        let _ = writeln!(out, "Since the last review: {changes}.");
    }
    section(
        &mut out,
        None,
        with_status(review, Status::Live)
            .map(|finding| write_finding(finding, review, Detail::Brief)),
    );
    section(&mut out, Some("Checks"), review.checks.iter().map(check::markdown));
    if let Some(steps) = &review.steps {
        section(
            &mut out,
            Some(&format!("Held to {}", code(&steps.against))),
            super::steps::markdown(steps, review),
        );
    }
    section(
        &mut out,
        Some("References"),
        review.references.iter().map(|r| {
            format!("- {} {}\n", code(&format!("{}:{}", r.path, r.line)), prose(&r.message))
        }),
    );
    for (status, title) in [
        (Status::Fixed, "Fixed"),
        (Status::Note, "Notes"),
        (Status::Dismissed, "Dismissed"),
        (Status::Refuted, "Refuted"),
    ] {
        let brief = |Finding { lead, key, .. }: &Finding| {
            let (reason, passage) = why_aside(lead);
            let quote =
                passage.map(|passage| format!(" {}", quoted(passage, review))).unwrap_or_default();
            format!(
                "- {} {}: {}{quote}\n",
                code(key),
                prose(lead.title.trim_end_matches('.')),
                prose(reason)
            )
        };
        section(&mut out, Some(title), with_status(review, status).map(brief));
    }
    let gaps =
        gaps(review).into_iter().map(|(label, text)| format!("- {label}: {}\n", prose(&text)));
    let notes = footer::notes(record).into_iter().map(|note| format!("- Note: {}\n", prose(&note)));
    section(
        &mut out,
        Some("Panel"),
        gaps.chain(notes).chain([format!("- {}\n", prose(&tally(review, record)))]),
    );
    let _ = writeln!(out, "\n**Next:** {}", prose(&review.next_step));
    out
}

/// Nothing at all, if it has no entries.
fn section(out: &mut String, title: Option<&str>, entries: impl Iterator<Item = String>) {
    let entries: String = entries.collect();
    if !entries.is_empty() {
        let _ = write!(
            out,
            "\n{}{entries}",
            title.map(|title| format!("## {title}\n")).unwrap_or_default()
        );
    }
}

/// `@L10` or `@src/pay.py:121`. A file that is named like a person is `@./bob:3`.
fn at(anchor: &Passage, review: &Review) -> String {
    let place = place(anchor, review);
    let rest = place.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '-');
    let has_ending = rest.strip_prefix('.').is_some_and(|r| r.starts_with(char::is_alphanumeric));
    let is_name = rest.len() < place.len() && !has_ending && !rest.starts_with('/');
    let is_path = place.starts_with(&anchor.path);
    format!("@{}{}", if is_path && is_name { "./" } else { "" }, prose(&place))
}

fn badge(objection: &Objection) -> String {
    match objection.status() {
        Status::Live => format!("[{}{}]", objection.severity, mark(objection)),
        status => format!("[{status}]"),
    }
}

fn headline(finding: &Finding, review: &Review) -> String {
    let lead = &finding.lead;
    let at = lead.anchor().map_or("(unanchored)".into(), |anchor| at(anchor, review));
    let by = prose(&finding.raised_by().join(", "));
    let tag = super::proof::tag(finding).map(|tag| format!(" **{tag}**")).unwrap_or_default();
    format!("- {} {}  {at}  ({}, by {by}){tag}", badge(lead), prose(&lead.title), prose(&lead.tag))
}

pub(super) fn write_finding(finding: &Finding, review: &Review, detail: Detail) -> String {
    if detail == Detail::Brief && is_minor(finding) {
        return write_minor(finding, review);
    }
    let lead = &finding.lead;
    let mut out = headline(finding, review) + "\n";
    for passage in evidence(lead) {
        let _ = writeln!(
            out,
            "  - Quote, {}: {}",
            prose(&place(passage, review)),
            code(&passage.text())
        );
    }
    for quote in lead.false_quotes.iter().filter(|_| lead.passages.is_empty()) {
        let _ = writeln!(out, "  - Quote not found: {}", code(quote));
    }
    let _ = writeln!(out, "  - Fails: {}\n  - Fix: {}", prose(&lead.failure), prose(&lead.fix));
    let reason = lead
        .ruling
        .as_ref()
        .map(|ruling| format!(". {}", prose(&ruling.reason)))
        .unwrap_or_default();
    let _ = writeln!(out, "  - Ruling: {}{reason}", prose(&checked(lead)));
    out.extend(finding.proof.iter().map(super::proof::markdown));
    for (other, differs) in also(finding) {
        let quote = other.anchor().map(|anchor| quoted(anchor, review)).unwrap_or_default();
        let more =
            if differs { format!(": {} {quote}", prose(&other.failure)) } else { String::new() };
        let _ =
            writeln!(out, "  - Also {} {}{}", badge(other), prose(&other.title), more.trim_end());
    }
    if let Some(why) = disagreement(finding) {
        let _ = writeln!(out, "  - Disputed: {}", prose(&why));
    }
    let change = match finding.change {
        Some(Change::Persisting) => ", still open",
        Some(Change::New) => ", new",
        _ => "",
    };
    out + &format!("  - Key: {}{change}\n", code(&finding.key))
}

/// One line, with the fix, since an agent may mend it in passing.
fn write_minor(finding: &Finding, review: &Review) -> String {
    let lead = &finding.lead;
    format!("{} Fix: {} Key: {}\n", headline(finding, review), prose(&lead.fix), code(&finding.key))
}
