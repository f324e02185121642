//! The part of a call that asks for rulings: the list of objections, and the check of the reply.

use record::{Objection, Passage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use verdict::objection::CheckedRuling;
use verdict::{Anchor, Answer, Family, Index, Quote, Role, Severity};

use crate::evidence::{self, Evidence};
use crate::reply::{self, lenient};
use crate::schema::{self, Shape};
use crate::{Repository, digest};

/// An objection as a verifier sees it: no author and no severity.
#[derive(Serialize)]
struct BlindObjection<'a> {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    earlier: bool,
    title: &'a str,
    failure: &'a str,
    quotes: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct RawRulings {
    rulings: Vec<RawRuling>,
}

#[derive(Deserialize, JsonSchema)]
struct RawRuling {
    #[serde(default, alias = "id", deserialize_with = "lenient::texts")]
    ids: Vec<String>,
    #[serde(default, deserialize_with = "lenient::quotes")]
    evidence: Vec<Evidence>,
    #[serde(default, deserialize_with = "lenient::text")]
    reason: String,
    #[serde(default, deserialize_with = "lenient::answer")]
    ruling: Option<Answer>,
    #[serde(default = "lenient::unknown_severity", deserialize_with = "lenient::severity")]
    severity: Severity,
}

/// A ruling that is backed as its answer requires.
#[derive(Debug, Clone)]
pub struct Ruled {
    pub ruling: CheckedRuling,
    /// Shared by the objections that got this one ruling.
    pub joint: String,
}

/// All that a ruling may quote.
pub struct Quotable<'a> {
    pub shown: Index,
    /// The lines that changed since an earlier run, if the call shows them.
    pub edit: Index,
    /// The tree, and all of the text that a file of the tree may be a copy of.
    pub repository: Option<(&'a Repository, &'a Index)>,
}

impl Quotable<'_> {
    pub fn only(shown: Index) -> Self {
        Self { shown, edit: Index::new(Vec::new()), repository: None }
    }

    fn find(&self, quote: &Quote, prefers_edit: bool) -> Option<Anchor> {
        let in_text = || {
            let found = evidence::find(quote, &self.shown, self.repository.map(|(tree, _)| tree))?;
            // A line of the artifact is no new code for having been read from the tree.
            let original = self.repository.filter(|_| found.role() == Role::Repository);
            let original = original.and_then(|(_, text)| text.find(quote));
            let is_same_file = |original: &Anchor| {
                !original.is_removed() && is_same_path(original.path(), found.path())
            };
            Some(original.filter(is_same_file).unwrap_or(found))
        };
        if prefers_edit {
            self.edit.find(quote).or_else(in_text)
        } else {
            in_text().or_else(|| self.edit.find(quote))
        }
    }
}

/// A document's path starts at the current folder, and a file's in the tree at its root.
fn is_same_path(document: &str, file: &str) -> bool {
    let document = std::path::Path::new(document.trim_start_matches(['.', '/']));
    let file = std::path::Path::new(file.trim_start_matches(['.', '/']));
    document.ends_with(file) || file.ends_with(document)
}

/// The objections of one call.
pub struct Asked<'a> {
    pub objections: Vec<&'a Objection>,
    /// Whether evidence names its source.
    pub paths: bool,
}

fn id(objection: usize) -> String {
    format!("o{}", objection + 1)
}

impl Asked<'_> {
    pub fn all(&self) -> Vec<usize> {
        (0..self.objections.len()).collect()
    }

    pub fn line(&self, n: usize) -> String {
        let objection = self.objections[n];
        let found = objection.passages.iter().map(|passage: &Passage| match passage.role {
            Role::Deleted => format!("(no longer there) {}", passage.text()),
            _ => format!("{}: {}", passage.place(!self.paths), passage.text()),
        });
        let missing =
            objection.false_quotes.iter().map(|quote| format!("(not found in the text) {quote}"));
        let blind = BlindObjection {
            earlier: objection.recheck.is_some(),
            title: &objection.title,
            failure: &objection.failure,
            quotes: found.chain(missing).collect(),
        };
        format!("\n{} {}", id(n), serde_json::to_string(&blind).unwrap_or_default())
    }

    /// The end of the call's text.
    pub fn listing(&self, open: &[usize]) -> String {
        format!("\n\nThe objections:{}", open.iter().map(|&n| self.line(n)).collect::<String>())
    }

    /// Limits a shape that has `rulings` to these objections.
    pub fn narrow(&self, shape: Shape, open: &[usize]) -> Shape {
        shape
            .with_paths(self.paths)
            .allow("ids", open.iter().copied().map(id))
            .allow("ruling", ["confirmed", "refuted", "unsure"])
            .allow("severity", schema::severities())
    }

    /// The backed rulings in a reply, each with the index of its objection.
    pub fn read(
        &self,
        reply: &str,
        open: &[usize],
        by: &Family,
        quotable: &Quotable,
    ) -> Result<Vec<(usize, Ruled)>, String> {
        let RawRulings { rulings } = reply::parse(reply, "rulings")?;
        let call = digest([by.as_str(), &self.listing(open), reply]);
        let check = |n: usize| {
            let objection = self.objections[n];
            let names = |id: &String| id.trim_start_matches(['o', 'O']).parse() == Ok(n + 1);
            let about = rulings.iter().enumerate().filter(|(_, raw)| raw.ids.iter().any(names));
            let checked = about.filter_map(|(position, raw)| {
                let answer = raw.ruling?;
                let may_be_fix = objection.recheck.is_some() && answer == Answer::Refuted;
                let quotes = evidence::quotes(&raw.evidence);
                let found = quotes.iter().filter_map(|quote| quotable.find(quote, may_be_fix));
                let ruling = CheckedRuling {
                    by: by.clone(),
                    answer,
                    severity: raw.severity,
                    reason: raw.reason.clone(),
                    evidence: found.filter(|anchor| objection.admits(answer, anchor)).collect(),
                };
                Some(Ruled { ruling, joint: format!("{call}{position}") })
            });
            // Of two rulings on one objection the harsher holds, whichever came first.
            let harshest = checked.max_by_key(|Ruled { ruling, .. }| {
                (ruling.answer, ruling.is_backed(), ruling.severity)
            });
            Some((n, harshest.filter(|ruled| ruled.ruling.is_backed())?))
        };
        Ok(open.iter().copied().filter_map(check).collect())
    }
}
