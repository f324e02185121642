//! The banned words in a text.

use record::words::count;
use schemars::JsonSchema;
use serde::Serialize;
use verdict::tone::{Hit, Tone};

use crate::page::{BAD, GOOD, PLAIN, Page, WARN};

#[derive(Serialize, JsonSchema)]
pub struct ToneCheck<'a> {
    passed: bool,
    /// The banned words that were found, in the order of the text.
    issues: &'a [Hit],
    /// Entries that match only inside longer words. They block nothing.
    hints: &'a [Hit],
}

impl<'a> ToneCheck<'a> {
    pub fn of(tone: &'a Tone) -> Self {
        Self { passed: tone.hits.is_empty(), issues: &tone.hits, hints: &tone.hints }
    }
}

fn hit(Hit { entry, category, found, .. }: &Hit) -> String {
    let rule = (entry.to_lowercase() != found.to_lowercase()).then(|| format!(" as `{entry}`"));
    let category = category.as_ref().map(|category| format!(" ({category})"));
    format!("“{found}” is banned{}{}", rule.unwrap_or_default(), category.unwrap_or_default())
}

fn hint(Hit { entry, found, .. }: &Hit) -> String {
    let stem = entry.trim_matches('*');
    let starts = found.to_lowercase().starts_with(&stem.to_lowercase());
    let wider = if starts { format!("`{stem}*`") } else { format!("`\"*{stem}*\"`") };
    format!(
        "`{entry}` matches only inside longer words, such as “{found}”; to ban those, write {wider}"
    )
}

pub(super) fn remarks(tone: &Tone) -> impl Iterator<Item = (&'static str, String)> {
    let at = |place: &Hit, text| format!("{}:{} {text}", place.line, place.column);
    let hits = tone.hits.iter().map(move |place| ("Banned", at(place, hit(place))));
    hits.chain(tone.hints.iter().map(move |place| ("Hint", at(place, hint(place)))))
}

/// A line for each place, in the form that editors jump to.
pub fn write(tone: &Tone, name: &str, page: &mut Page) {
    let hits = tone.hits.iter().map(|place| (place, BAD, "", hit(place)));
    let hints = tone.hints.iter().map(|place| (place, WARN, " hint:", hint(place)));
    for (Hit { line, column, .. }, style, kind, text) in hits.chain(hints) {
        let place = crate::text::plain(&format!("{name}:{line}:{column}:{kind} "));
        page.row(&[(style, &place), (PLAIN, &crate::text::plain(&text))]);
    }
    match tone.hits.len() {
        0 => page.row(&[(GOOD, "PASS"), (PLAIN, "  No banned word.")]),
        hits => page.row(&[(BAD, "FAIL"), (PLAIN, &format!("  {}.", count(hits, "banned word")))]),
    }
}
