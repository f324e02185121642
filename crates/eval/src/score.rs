//! Holds a review to its key.

use std::collections::HashMap;

use record::{Call, Objection, Review};
use verdict::Family;
use verdict::{Severity, State};

use crate::case::Version;
use crate::key::{Defect, Key};
use crate::trial::Trial;
use crate::wire::{self, STEPS};

/// Reviewers are asked for at most three quotes, each from one line. Quotes may wrap.
const MOST_QUOTES: usize = 3;
const MOST_LINES: usize = 3;
/// A seat that raises more than this for each planted defect is guessing, and finds nothing.
const MOST_OBJECTIONS_PER_DEFECT: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    Panel,
    /// The first seat, with the judge of steps if there is one, and nobody to check them.
    Alone,
}

pub struct Score<'a> {
    /// The best standing of each defect in the key, or None if it was missed. Empty for a twin.
    pub defects: Vec<(&'a Defect, Option<State>)>,
    /// The standing of each decoy that a verifier ruled on.
    pub decoys: Vec<State>,
    pub blocked: bool,
    /// Objections of medium or above that stand, and are about no planted defect.
    pub others: Vec<&'a Objection>,
    /// Seats that raised too many objections to be given any defect.
    pub flooded: Vec<String>,
    pub true_quotes: usize,
    pub false_quotes: usize,
    pub calls: Vec<&'a Call>,
}

/// The one defect that an objection is about: that of its first quote to stand at any.
fn subject<'k>(key: &'k Key, objection: &Objection) -> Option<&'k Defect> {
    let words = format!("{} {}", objection.title, objection.failure).to_lowercase();
    let is_named = |defect: &&Defect| {
        defect.cues.is_empty() || defect.cues.iter().any(|cue| words.contains(&cue.to_lowercase()))
    };
    let quotes = objection.passages.iter().take(MOST_QUOTES);
    quotes.filter(|passage| passage.lines.len() <= MOST_LINES).find_map(|passage| {
        let mut named = key.defects.iter().filter(is_named);
        named.find(|defect| defect.places().any(|place| place.overlaps(passage)))
    })
}

fn flooded(objections: &[&Objection], key: &Key) -> Vec<String> {
    let mut raised = HashMap::<String, usize>::new();
    objections.iter().for_each(|objection| *raised.entry(objection.seat()).or_default() += 1);
    raised.retain(|_, count| *count > MOST_OBJECTIONS_PER_DEFECT * key.defects.len());
    let mut seats: Vec<_> = raised.into_keys().collect();
    seats.sort();
    seats
}

pub(crate) fn why_incomplete(review: &Review) -> String {
    let seats = review.seats.iter().filter(|seat| !seat.answered);
    let failures = seats.flat_map(|seat| &seat.failures).map(ToString::to_string);
    let objections = review.findings.iter().flat_map(|finding| finding.objections());
    let mut causes = failures.chain(objections.filter_map(|o| o.unanswered_because.clone()));
    causes.next().unwrap_or_else(|| review.reason.clone())
}

/// An incomplete review has no score, only the reason.
pub fn score<'a>(trial: &'a Trial, view: View) -> Result<Score<'a>, String> {
    let review = trial.review.as_ref().ok_or("waits for a reply")?;
    let first = review.seats.first().filter(|_| review.complete);
    let first = first.ok_or_else(|| why_incomplete(review))?;
    let key = &trial.case.key;
    let in_view = |family: &Family, persona: &str| {
        view == View::Panel
            || (family, persona) == (&first.family, &first.persona)
            || persona == STEPS
    };
    let is_call_in_view = |call: &&Call| match wire::persona(&call.purpose) {
        Some(persona) if call.backend == first.backend || persona == STEPS => {
            in_view(&first.family, persona)
        }
        _ => view == View::Panel,
    };
    let standing = |objection: &Objection| match view {
        View::Panel => (objection.state, objection.severity),
        View::Alone => (State::Open, objection.raised_severity),
    };
    let all = review.findings.iter().flat_map(|finding| finding.objections());
    let (decoys, raised): (Vec<_>, Vec<_>) =
        all.filter(|o| in_view(&o.family, &o.persona)).partition(|o| key.is_decoy(&o.failure));
    let stands =
        |o: &&Objection| o.raised_severity > Severity::Low && standing(o).0 > State::Refuted;
    let live: Vec<_> = raised.iter().copied().filter(stands).collect();

    let is_flawed = trial.version == Version::Flawed;
    let flooded = if is_flawed { flooded(&raised, key) } else { Vec::new() };
    let about =
        |o: &Objection| subject(key, o).filter(|_| is_flawed && !flooded.contains(&o.seat()));
    let defects = key.defects.iter().filter(|_| is_flawed).map(|defect| {
        let hits = live.iter().filter(|o| about(o).is_some_and(|found| found.id == defect.id));
        (defect, hits.map(|o| standing(o).0).max())
    });
    let decoys = key.decoys.iter().filter(|_| view == View::Panel).filter_map(|decoy| {
        let ruled = decoys.iter().filter(|o| o.failure == decoy.claim && o.ruling.is_some());
        ruled.map(|o| o.state).max()
    });
    let blocks = |(state, severity): (State, Severity)| {
        severity.is_serious() && (view == View::Alone || state.is_confirmed())
    };
    // Code writes the objections about steps, and drops their false quotes.
    let quoting = || raised.iter().filter(|objection| objection.persona != STEPS);
    Ok(Score {
        defects: defects.collect(),
        decoys: decoys.collect(),
        blocked: live.iter().any(|o| blocks(standing(o))),
        others: live.iter().copied().filter(|o| about(o).is_none()).collect(),
        true_quotes: quoting().map(|o| o.passages.len()).sum(),
        false_quotes: quoting().map(|o| o.false_quotes.len()).sum(),
        calls: trial.calls.iter().filter(is_call_in_view).collect(),
        flooded,
    })
}
