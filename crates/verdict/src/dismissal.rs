//! A user's decision that a problem is not one, and whether it covers an objection.

use serde::{Deserialize, Serialize};

use crate::merge::{Claim, Place, same_problem};
use crate::{Anchor, Index, Occurrence, Quote};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dismissal {
    /// The finding's key when it was dismissed. It names the entry, and is never matched.
    pub key: String,
    pub reason: String,
    pub date: String,
    /// Each way in which the problem was worded.
    pub objections: Vec<Wording>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    pub title: String,
    pub failure: String,
    pub tag: String,
    pub quotes: Vec<QuotedText>,
    /// The file that it is about, if it has no quote to say so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct QuotedText {
    /// From the project's root.
    pub file: String,
    pub line: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub occurrence: Option<Occurrence>,
    pub text: String,
}

/// The text that merging compares.
pub fn claim_text(title: &str, failure: &str) -> String {
    format!("{}. {failure}", title.trim_end_matches('.'))
}

/// A wording whose quotes all still stand.
pub struct Applicable<'a> {
    pub dismissal: &'a Dismissal,
    wording: &'a Wording,
    anchors: Vec<Anchor>,
}

impl Dismissal {
    /// Its wordings that apply to this text. One lapses when anything that it quotes changes.
    pub fn applicable<'a>(&'a self, index: &'a Index) -> impl Iterator<Item = Applicable<'a>> {
        self.objections.iter().filter_map(move |wording| {
            let anchors =
                wording.quotes.iter().map(|QuotedText { file, line, occurrence, text }| {
                    let quote =
                        Quote { text: text.clone(), path: Some(file.clone()), line: Some(*line) };
                    // With a copy more or fewer, nothing says which of them was meant.
                    let is_sure = |anchor: &Anchor| {
                        anchor.path() == file && anchor.occurrence() == *occurrence
                    };
                    index.find_again(&quote, *occurrence).filter(is_sure)
                });
            Some(Applicable { dismissal: self, wording, anchors: anchors.collect::<Option<_>>()? })
        })
    }
}

impl Applicable<'_> {
    pub fn covers(&self, objection: &Claim) -> bool {
        let places =
            self.anchors.iter().map(|a| Place { path: Some(a.path()), lines: Some(a.lines()) });
        let Wording { title, failure, tag, .. } = self.wording;
        let dismissed =
            Claim { text: claim_text(title, failure), places: places.collect(), tag: Some(tag) };
        // The same words about another place are another problem.
        let shares = |place: &Place| dismissed.places.iter().any(|other| overlap(place, other));
        let unanchored = dismissed.places.is_empty() && objection.places.is_empty();
        (unanchored || objection.places.iter().any(shares)) && same_problem(&dismissed, objection)
    }
}

fn overlap(a: &Place, b: &Place) -> bool {
    let lines = a.lines.as_ref().zip(b.lines.as_ref());
    a.path == b.path && lines.is_some_and(|(a, b)| a.start() <= b.end() && b.start() <= a.end())
}
