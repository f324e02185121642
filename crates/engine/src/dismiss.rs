//! The user's decisions that a finding is not a problem, kept in a file to commit.

use std::path::Path;

use project::dirs::slashed;
use project::text::{self, Limit};
use project::{ProjectFiles, Readers, Replacement, yaml};
use serde::Deserialize;
use verdict::dismissal::{Dismissal, QuotedText, Wording, claim_text};
use verdict::merge::{Claim, Place, same_problem};
use verdict::{Artifact, ArtifactType, Occurrence, Role};

use crate::review::Request;
use crate::{Error, Session, Started};

pub const FILE: &str = ".challenge-plans/dismissed.yaml";
const HEADER: &str = "# Findings that were dismissed with `challenge-plans dismiss`. Commit this file.\n\
                      # An entry lapses when the text that it quotes changes.\n";
/// How many stored runs are searched for a key.
const RECENT_RUNS: usize = 200;

/// What a dismissal needs of a JSON report, which is all that a CI run leaves.
#[derive(Deserialize)]
struct Report {
    artifact: String,
    artifact_type: ArtifactType,
    #[serde(default)]
    files: Vec<ChangedFile>,
    concerns: Vec<Concern>,
}

#[derive(Deserialize)]
struct ChangedFile {
    path: String,
    reviewed: bool,
}

#[derive(Deserialize)]
struct Concern {
    key: String,
    objections: Vec<Objection>,
}

#[derive(Deserialize)]
struct Objection {
    title: String,
    concrete_failure_step: String,
    failure_type: String,
    status: String,
    quotes: Vec<Quote>,
}

#[derive(Deserialize)]
struct Quote {
    path: String,
    source: Role,
    line_start: Option<u32>,
    line_end: Option<u32>,
    occurrence: Option<Occurrence>,
    text: String,
}

impl Objection {
    /// Those in text that every later review of it will have.
    fn lasting_quotes(&self) -> impl Iterator<Item = &Quote> {
        self.quotes.iter().filter(|quote| matches!(quote.source, Role::Artifact | Role::Against))
    }

    fn claim(&self) -> Claim<'_> {
        let places = self.lasting_quotes().map(|quote| Place {
            path: Some(&quote.path),
            lines: Some(quote.line_start.unwrap_or(0)..=quote.line_end.unwrap_or(0)),
        });
        let text = claim_text(&self.title, &self.concrete_failure_step);
        Claim { text, places: places.collect(), tag: Some(&self.failure_type) }
    }

    fn wording(&self, session: &Session, report: &Report) -> Wording {
        let is_diff = report.artifact_type == ArtifactType::Diff;
        let quotes = self.lasting_quotes().map(|quote| QuotedText {
            file: if is_diff && quote.source == Role::Artifact {
                quote.path.clone()
            } else {
                from_root(session, &quote.path)
            },
            line: quote.line_start.unwrap_or(0),
            occurrence: quote.occurrence,
            text: quote.text.clone(),
        });
        let quotes: Vec<_> = quotes.collect();
        let changed = report.files.iter().find(|file| file.reviewed).map(|file| file.path.clone());
        Wording {
            title: self.title.clone(),
            failure: self.concrete_failure_step.clone(),
            tag: self.failure_type.clone(),
            file: quotes
                .is_empty()
                .then(|| changed.unwrap_or_else(|| from_root(session, &report.artifact))),
            quotes,
        }
    }
}

/// A document's path from the project's root, or as it was given if there is no such file here.
fn from_root(session: &Session, path: &str) -> String {
    let real = |path: &Path| path.canonicalize().ok();
    let inside = real(&session.cwd.join(path)).zip(real(session.files.root()));
    inside
        .and_then(|(file, root)| Some(slashed(file.strip_prefix(root).ok()?)))
        .unwrap_or(path.into())
}

/// Names each file of these dismissals as this review does, and drops what is about another.
fn localise(
    session: &Session,
    request: &Request,
    artifact: &Artifact,
    dismissals: &mut [Dismissal],
) {
    let is_diff = artifact.kind == ArtifactType::Diff;
    let documents = request
        .target
        .documents
        .iter()
        .map(|d| &d.path)
        .chain([&request.target.name])
        .filter(|_| !is_diff);
    let documents =
        documents.chain(request.instructions.against.as_ref().map(|document| &document.path));
    let mut known: Vec<_> = documents.map(|shown| (from_root(session, shown), shown)).collect();
    known.extend(artifact.files.iter().map(|file| (file.path.clone(), &file.path)));
    let rename = |file: &mut String| {
        // One that was dismissed from another folder than it was reviewed in has only a path's end.
        let is_partial = !is_diff && !session.files.root().join(&*file).exists();
        let found = known
            .iter()
            .find(|(path, _)| path == file || is_partial && path.ends_with(&format!("/{file}")));
        found.map(|(_, shown)| *file = (*shown).clone()).is_some()
    };
    for dismissal in dismissals {
        dismissal.objections.retain_mut(|Wording { quotes, file, .. }| {
            let files = quotes.iter_mut().map(|quote| &mut quote.file).chain(file);
            files.map(rename).reduce(|a, b| a && b).unwrap_or(false)
        });
    }
}

pub fn parse(text: &str) -> Result<Vec<Dismissal>, Error> {
    yaml::parse(text, FILE).map(Option::unwrap_or_default).map_err(Error::input)
}

fn read(session: &Session) -> Result<Option<String>, Error> {
    ProjectFiles::working(session.files.root()).read(FILE).map_err(Error::input)
}

/// Those in the working tree.
pub fn load(session: &Session) -> Result<Vec<Dismissal>, Error> {
    parse(&read(session)?.unwrap_or_default())
}

/// Those that count in a review. Any that the change under review adds are listed, and count
/// only without a gate, or if the user accepts them.
pub(crate) fn in_force(
    session: &Session,
    request: &Request,
    artifact: &Artifact,
) -> Result<Vec<Dismissal>, Error> {
    let accept_added = !request.instructions.gated || request.instructions.accept_dismissals;
    let mut dismissals =
        parse(&session.files.read(FILE).map_err(Error::input)?.unwrap_or_default())?;
    let in_change = request.target.change.as_ref().and_then(|change| change.dismissals.as_ref());
    for added in parse(in_change.map_or("", |text| text))?.into_iter().chain(load(session)?) {
        if !dismissals.contains(&added) {
            let title = added.objections.first().map_or("", |wording| &wording.title);
            let counts = if accept_added {
                ""
            } else {
                " Under a gate that counts only with --accept-dismissals."
            };
            session.notice(format!(
                "This change dismisses {} ({title}): {}.{counts}",
                added.key,
                added.reason.trim_end_matches('.')
            ));
            dismissals.extend(accept_added.then_some(added));
        }
    }
    localise(session, request, artifact, &mut dismissals);
    Ok(dismissals)
}

fn to_yaml(dismissals: &[Dismissal]) -> Result<String, Error> {
    if dismissals.is_empty() {
        Ok(String::new())
    } else {
        serde_saphyr::to_string(&dismissals).map_err(Error::input)
    }
}

/// Writes `edited`, which keeps the user's comments, unless it would not read back as `wanted`.
fn write(session: &Session, edited: String, wanted: &[Dismissal]) -> Result<(), Error> {
    let text = if parse(&edited).is_ok_and(|read| read == wanted) {
        edited
    } else {
        format!("{HEADER}{}", to_yaml(wanted)?)
    };
    let path = session.files.root().join(FILE);
    Replacement::prepare(&path, text.as_bytes(), Readers::Usual)
        .and_then(Replacement::commit)
        .map_err(|error| Error::system(format!("{} cannot be written: {error}", path.display())))
}

/// The report in a file of one, or of the several that `--each` writes, that has this key.
fn saved_report(path: &Path, key: &str) -> Result<Report, Error> {
    let json = text::read_file(path, Limit::ARTIFACT).map_err(Error::input)?;
    let list = if json.trim_start().starts_with('[') { json } else { format!("[{json}]") };
    let mut reports: Vec<Report> = serde_json::from_str(&list).map_err(|error| {
        Error::input(format!("{} is not the output of `run --sink json`: {error}", path.display()))
    })?;
    match reports.iter().position(|report| report.concerns.iter().any(|c| c.key == key)) {
        Some(at) => Ok(reports.swap_remove(at)),
        None => {
            let known: Vec<_> = reports.iter().flat_map(|r| &r.concerns).map(|c| &*c.key).collect();
            Err(Error::input(format!(
                "the report has no finding with the key `{key}`; it has: {}",
                known.join(", ")
            )))
        }
    }
}

/// The report of the latest stored review that has this key.
fn stored_report(session: &Session, key: &str) -> Result<Report, Error> {
    let store = crate::store::Store::new(&session.dirs.data);
    let runs = store.runs().map_err(Error::input)?;
    let mut records = runs.iter().take(RECENT_RUNS).filter_map(|run| store.load(run).ok());
    let found = records.find(|record| {
        record.review().is_some_and(|review| review.findings.iter().any(|f| f.key == key))
    });
    let record = found.ok_or_else(|| {
        Error::input(format!(
            "no recent review has a finding with the key `{key}`. For one seen only in CI, add \
             --from REPORT.json"
        ))
    })?;
    serde_json::from_str(&report::render(&record, report::Sink::Json, 0)).map_err(Error::input)
}

pub struct Added {
    pub dismissal: Dismissal,
    /// Titles of objections in the same finding that may be another problem, and still count.
    pub left: Vec<String>,
}

/// Dismisses the leading problem of a finding, in each of its wordings.
pub fn add(
    session: &Session,
    key: &str,
    reason: &str,
    from: Option<&Path>,
) -> Result<Added, Error> {
    let key = key.trim_matches(['[', ']']).to_ascii_lowercase();
    if reason.trim().is_empty() {
        return Err(Error::input(
            "--reason is empty. Say why this is not a problem, for whoever reads it later",
        ));
    }
    let report = match from {
        Some(path) => saved_report(&session.cwd.join(path), &key)?,
        None => stored_report(session, &key)?,
    };
    let raised =
        report.concerns.iter().filter(|concern| concern.key == key).flat_map(|c| &c.objections);

    let mut dismissals = load(session)?;
    let is_new = |objection: &&Objection| {
        dismissals
            .iter()
            .all(|known| !known.objections.contains(&objection.wording(session, &report)))
    };
    let mut left: Vec<_> = raised.filter(|o| o.status.starts_with("open")).filter(is_new).collect();
    if left.is_empty() {
        return Err(Error::input(format!(
            "{key} is already dismissed, refuted or fixed, so there is nothing to do"
        )));
    }
    let mut covered = vec![left.remove(0)];
    while let Some(at) = left
        .iter()
        .position(|other| covered.iter().any(|known| same_problem(&known.claim(), &other.claim())))
    {
        covered.push(left.remove(at));
    }
    let mut objections: Vec<_> =
        covered.iter().map(|objection| objection.wording(session, &report)).collect();
    objections.dedup();
    let dismissal = Dismissal {
        key,
        reason: reason.trim().into(),
        date: Started::now().date().to_string(),
        objections,
    };
    dismissals.push(dismissal.clone());
    let before = read(session)?.unwrap_or(HEADER.into());
    write(
        session,
        format!("{}\n{}", before.trim_end(), to_yaml(std::slice::from_ref(&dismissal))?),
        &dismissals,
    )?;
    Ok(Added {
        dismissal,
        left: left.into_iter().map(|objection| objection.title.clone()).collect(),
    })
}

/// Returns the entries that it removed.
pub fn undo(session: &Session, key: &str) -> Result<Vec<Dismissal>, Error> {
    let key = key.trim_matches(['[', ']']).to_ascii_lowercase();
    let (removed, kept): (Vec<_>, Vec<_>) =
        load(session)?.into_iter().partition(|dismissal| dismissal.key == key);
    if removed.is_empty() {
        return Err(Error::input(format!(
            "`{key}` is not dismissed. See `challenge-plans dismiss --list`"
        )));
    }
    let text = read(session)?.unwrap_or_default();
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let entries =
        lines.chunk_by(|_, next| !next.starts_with(['-', '#'])).map(|entry| entry.concat());
    let edited =
        entries.filter(|entry| !parse(entry).is_ok_and(|read| read.iter().any(|d| d.key == key)));
    write(session, edited.collect(), &kept)?;
    Ok(removed)
}
