//! The user's decisions that a finding is not a problem, kept in a file to commit.

mod file;
mod finding;

use std::path::Path;

use verdict::dismissal::{Dismissal, QuotedText, Wording, is_lasting};
use verdict::merge::{Claim, Place, same_problem_with};
use verdict::objection::claim_text;
use verdict::{ArtifactType, Role};

pub(crate) use file::from_root;
pub use file::{FILE, load, parse};

use crate::{Error, Session, Started};
use file::Edit;
use finding::{Objection, Quote, Report, Status};

impl Objection {
    fn claim(&self) -> Claim<'_> {
        let places =
            self.quotes.iter().filter(|quote| is_lasting(quote.source)).map(|quote| Place {
                path: Some(&quote.path),
                lines: Some(quote.line_start.unwrap_or(0)..=quote.line_end.unwrap_or(0)),
            });
        let text = claim_text(&self.title, &self.failure);
        Claim { text, places: places.collect(), tag: Some(&self.tag), reply: None }
    }

    fn is_same_problem_as(&self, other: &Self) -> bool {
        let quoted = self.quotes.first().map_or("", |quote| &quote.text);
        same_problem_with(quoted, &self.claim(), &other.claim())
    }

    fn wording(&self, session: &Session, report: &Report) -> Wording {
        let is_diff = report.artifact_type == ArtifactType::Diff;
        let quoted = |quote: &Quote| QuotedText {
            file: match quote.source {
                Role::Repository => quote.path.clone(),
                Role::Artifact if is_diff => quote.path.clone(),
                _ => from_root(session, &quote.path),
            },
            line: quote.line_start.unwrap_or(0),
            occurrence: quote.occurrence,
            text: quote.text.clone(),
            lines_hash: quote.lines_hash.clone(),
        };
        let quotes: Vec<_> =
            self.quotes.iter().filter(|q| is_lasting(q.source)).map(quoted).collect();
        let code = self.quotes.iter().filter(|quote| quote.source == Role::Repository);
        let changed = report.files.iter().find(|file| file.reviewed).map(|file| file.path.clone());
        Wording {
            title: self.title.clone(),
            failure: self.failure.clone(),
            tag: self.tag.clone(),
            severity: Some(self.severity),
            raised_severity: Some(self.raised_severity).filter(|&raised| raised > self.severity),
            file: quotes
                .is_empty()
                .then(|| changed.unwrap_or_else(|| from_root(session, &report.artifact))),
            quotes,
            code: code.map(quoted).collect(),
        }
    }
}

/// Which objections of a finding a dismissal is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The leading one, in each of its wordings.
    OneProblem,
    WholeFinding,
}

pub struct Added {
    pub dismissal: Dismissal,
    /// Titles of objections in the same finding that may be another problem, and still count.
    pub left: Vec<String>,
}

/// Each once, as reports show them or bare.
fn normalised(keys: &[String]) -> Vec<String> {
    let mut distinct = Vec::new();
    for key in keys.iter().map(|key| key.trim_matches(['[', ']', ',']).to_ascii_lowercase()) {
        if !distinct.contains(&key) {
            distinct.push(key);
        }
    }
    distinct
}

fn dismissal_of(
    session: &Session,
    report: &Report,
    key: String,
    scope: Scope,
    reason: &str,
    known: &[Dismissal],
) -> Result<Added, Error> {
    let is_new = |objection: &&Objection| {
        let wording = objection.wording(session, report);
        objection.status == Status::Open && known.iter().all(|d| !d.objections.contains(&wording))
    };
    let findings = report.findings.iter().filter(|finding| finding.key == key);
    let mut left: Vec<_> =
        findings.flat_map(|finding| &finding.objections).filter(is_new).collect();
    if left.is_empty() {
        return Err(Error::input(format!(
            "{key} is already dismissed, refuted or fixed, so there is nothing to do"
        )));
    }
    let mut covered = match scope {
        Scope::OneProblem => vec![left.remove(0)],
        Scope::WholeFinding => std::mem::take(&mut left),
    };
    while let Some(at) =
        left.iter().position(|other| covered.iter().any(|known| known.is_same_problem_as(other)))
    {
        covered.push(left.remove(at));
    }
    let mut objections: Vec<_> = covered.iter().map(|one| one.wording(session, report)).collect();
    objections.dedup();
    let date = Started::now().date().to_string();
    Ok(Added {
        dismissal: Dismissal { key, reason: reason.into(), date, objections },
        left: left.into_iter().map(|objection| objection.title.clone()).collect(),
    })
}

/// Dismisses all of these findings, or none. `from` names a JSON report to take them from.
pub fn add(
    session: &Session,
    keys: &[String],
    scope: Scope,
    reason: &str,
    from: Option<&Path>,
) -> Result<Vec<Added>, Error> {
    if reason.trim().is_empty() {
        return Err(Error::input("the reason is empty")
            .with_hint("Say why this is not a problem, for whoever reads it later."));
    }
    let keys = normalised(keys);
    let report_with = |key: &String| match from {
        Some(path) => Report::saved(&session.cwd.join(path), key),
        None => Report::stored(session, key),
    };
    let reports = keys.iter().map(report_with).collect::<Result<Vec<_>, _>>()?;
    let edit = Edit::begin(session)?;
    let added = keys.into_iter().zip(&reports).map(|(key, report)| {
        dismissal_of(session, report, key, scope, reason.trim(), &edit.dismissals)
    });
    let added = added.collect::<Result<Vec<_>, _>>()?;
    edit.append(&added.iter().map(|one| one.dismissal.clone()).collect::<Vec<_>>())?;
    Ok(added)
}

/// Removes all of these, or none. Returns the entries that it removed.
pub fn undo(session: &Session, keys: &[String]) -> Result<Vec<Dismissal>, Error> {
    let (keys, known) = (normalised(keys), load(session)?);
    if let Some(key) = keys.iter().find(|key| known.iter().all(|known| known.key != **key)) {
        return Err(Error::input(format!("`{key}` is not dismissed"))
            .with_hint("See `challenge-plans dismiss --list`."));
    }
    Edit::begin(session)?.remove(&keys)
}
