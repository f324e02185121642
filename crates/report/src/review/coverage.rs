//! What a review covered and cost, and what it left out.

use record::words::{count, list};
use record::{Record, Review};

use crate::footer;

/// Of a longer list of files, the rest are counted.
const MOST_LISTED: usize = 12;

pub(crate) fn some_of(mut items: Vec<String>) -> String {
    if items.len() > MOST_LISTED {
        let rest = items.split_off(MOST_LISTED).len();
        items.push(format!("{rest} more"));
    }
    list(&items)
}

/// Names the withheld files, those that should have been read first.
pub(crate) fn withheld(review: &Review) -> Option<String> {
    let mut files: Vec<_> = review.withheld().collect();
    files.sort_by_key(|file| !file.reason.is_unread());
    let files: Vec<_> = files.iter().map(ToString::to_string).collect();
    (!files.is_empty()).then(|| format!("Not reviewed: {}", some_of(files)))
}

/// What was not reviewed, and who was missing or moved, each after a one-word label.
pub(crate) fn gaps(review: &Review) -> Vec<(&'static str, String)> {
    let mut gaps = Vec::new();
    for seat in review.seats.iter().filter(|seat| !seat.answered || !seat.failures.is_empty()) {
        let causes = footer::causes(&seat.failures);
        gaps.push(match seat.answered {
            true => ("Moved", format!("{} went to {}. {causes}", seat.persona, seat.backend)),
            false => ("Missing", format!("{}. {causes}", seat.name())),
        });
    }
    gaps.extend(withheld(review).map(|files| ("Skipped", files)));
    if review.masks > 0 {
        gaps.push((
            "Masked",
            format!("{}, which no model saw", count(review.masks, "likely secret")),
        ));
    }
    let coverage = &review.coverage;
    if !coverage.unread.is_empty() && !review.families.is_empty() {
        gaps.push(("Unread", some_of(coverage.unread.iter().map(ToString::to_string).collect())));
    }
    if let Some(baseline) = review.baseline.as_ref().filter(|_| coverage.lines_read_earlier > 0) {
        let read = coverage.lines_read - coverage.lines_read_earlier;
        gaps.push((
            "Edit",
            format!(
                "{read} of {} lines were read again. The rest are as run {} had them",
                coverage.lines, baseline.run_id
            ),
        ));
    }
    if coverage.parts > 1 {
        gaps.push((
            "Split",
            format!(
                "{} of {} lines were read, in {} parts",
                coverage.lines_read, coverage.lines, coverage.parts
            ),
        ));
    }
    gaps
}

/// Such as `3 of 3 reviewers · claude, gpt · 5 calls · 14k tokens · 48 s`.
pub(crate) fn tally(review: &Review, record: &Record) -> String {
    let answered = review.seats.iter().filter(|seat| seat.answered).count();
    let mut tally = Vec::new();
    if !review.seats.is_empty() {
        tally.push(format!("{answered} of {}", count(review.seats.len(), "reviewer")));
    }
    if !review.families.is_empty() {
        tally.push(
            review.families.iter().map(|family| family.as_str()).collect::<Vec<_>>().join(", "),
        );
    }
    if review.rounds > 1 {
        tally.push(count(review.rounds as usize, "round"));
    }
    tally.extend(footer::cost(record));
    if !review.families.is_empty() && !record.canned {
        tally.push(
            if review.repository_read { "repository read" } else { "repository not read" }.into(),
        );
    }
    tally.join(" · ")
}
