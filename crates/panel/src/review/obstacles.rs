//! What stands between the user and an approval, as one sentence that names all of it.

use record::words::list;
use record::{Finding, Obstacle, Passage, Review};
use verdict::{CheckStatus, Role};

/// A sentence with more places than this is no help, so it gives their number.
const MOST_PLACES: usize = 20;

/// Such as `lines 24 and 32`, or `src/pay.py:121`. A finding with no place goes by its key.
fn places(findings: &[&Finding], review: &Review) -> String {
    if findings.len() > MOST_PLACES {
        return format!("{} findings", findings.len());
    }
    let mut anchors: Vec<_> = findings.iter().filter_map(|finding| finding.lead.anchor()).collect();
    anchors.sort_by_key(|anchor| (&anchor.path, anchor.range().map(|range| *range.start())));
    anchors.dedup_by(|a, b| (&a.path, a.range()) == (&b.path, b.range()));
    // It is the artifact that must change, and not the document that it is held to.
    let is_asked_for = |anchor: &mut &Passage| anchor.role == Role::Against;
    let asked_for: Vec<_> = anchors.extract_if(.., is_asked_for).map(|a| a.place(false)).collect();
    let own_lines = |anchor: &&Passage| {
        anchor.range().filter(|_| review.is_one_document() && anchor.role == Role::Artifact)
    };
    let mut names: Vec<_> = match anchors.iter().map(own_lines).collect::<Option<Vec<_>>>() {
        Some(ranges) => {
            let is_one_line = matches!(&ranges[..], [only] if only.start() == only.end());
            let word = if is_one_line { "line " } else { "lines " };
            let name = |(n, range): (usize, std::ops::RangeInclusive<u32>)| {
                let word = if n == 0 { word } else { "" };
                match range.into_inner() {
                    (first, last) if first == last => format!("{word}{first}"),
                    (first, last) => format!("{word}{first}-{last}"),
                }
            };
            ranges.into_iter().enumerate().map(name).collect()
        }
        None => anchors.iter().map(|anchor| anchor.place(false)).collect(),
    };
    names.extend((!asked_for.is_empty()).then(|| format!("the work for {}", list(&asked_for))));
    let unanchored = findings.iter().filter(|finding| finding.lead.anchor().is_none());
    names.extend(unanchored.map(|finding| format!("finding {}", finding.key)));
    list(&names)
}

/// Such as `Fix line 4; fix or dismiss lines 9 and 12; then run again.`
pub(super) fn next_step(review: &Review) -> String {
    let failed = review.checks.iter().filter(|check| check.status == CheckStatus::Failed);
    let mut clauses: Vec<_> =
        failed.map(|check| format!("make `{}` pass", check.command)).collect();
    for (obstacle, action) in [
        (Obstacle::SeriousConfirmed, "fix"),
        (Obstacle::SeriousOpen, "judge"),
        (Obstacle::MediumConfirmed, "fix or dismiss"),
    ] {
        let has_it = |finding: &&Finding| finding.obstacle() == Some(obstacle);
        let findings: Vec<_> = review.findings.iter().filter(has_it).collect();
        if !findings.is_empty() {
            clauses.push(format!("{action} {}", places(&findings, review)));
        }
    }
    let pause = if clauses.len() > 1 { ';' } else { ',' };
    let mut sentence = format!("{}{pause} then run again.", clauses.join("; "));
    sentence[..1].make_ascii_uppercase();
    sentence
}
