//! Reviews the user's own document, edits a copy to answer the findings, and reviews that again.
//!
//! ```no_run
//! use challenge_plans_engine::revise::{self, Request};
//! use challenge_plans_engine::{Options, Session};
//!
//! # async fn example() -> Result<(), challenge_plans_engine::Error> {
//! let session = Session::open(Options::default()).await?;
//! let request = Request::read("plan.md".as_ref(), &session.cwd, std::io::empty())?;
//! let record = revise::run(&session, &request).await?;
//! print!("{}", record.revision().map_or("", |revision| &revision.diff));
//! # Ok(()) }
//! ```

mod masked;
mod original;
mod patch;

use std::num::NonZeroUsize;
use std::path::Path;

use panel::revise::Editing;
use record::revise::Round;
use record::{Outcome, Record, Review};
use verdict::{ArtifactType, Document, Verdict};

pub use record::revise::{Ending, Revision};

use crate::review::{self, Series};
use crate::{Error, Hint, Session, Started};
use masked::MaskedDocument;
use original::Original;

const MASKED_PATCH: &str = "The patch has a line with a secret, so reports show it masked and it does \
                            not apply from them. Use --write, or send the plain output to `git apply`.";

/// What to revise. The profile, language and limits come from the session's settings.
#[derive(Debug, Clone)]
pub struct Request {
    /// Of one document, which is no diff.
    pub review: review::Request,
    /// How often it may be edited and reviewed again.
    pub rounds: NonZeroUsize,
    /// What the editor may use beside the document, such as answers to its earlier questions.
    pub facts: Vec<String>,
    /// Change the file, if the last review is complete and nobody else has changed it.
    pub write: bool,
    original: Option<Original>,
}

impl Request {
    fn new(review: review::Request, original: Option<Original>) -> Self {
        Self { review, rounds: crate::solve::ROUNDS, facts: Vec::new(), write: false, original }
    }

    /// For a text that has no file.
    pub fn text(name: &str, text: &str) -> Self {
        Self::new(review::Request::text(name, text.replace("\r\n", "\n")), None)
    }

    /// For a file, or `-`.
    pub fn read(input: &Path, cwd: &Path, stdin: impl std::io::Read) -> Result<Self, Error> {
        let path = cwd.join(input);
        if path.is_dir() {
            return Err(Error::input(format!(
                "{}: this is a folder; name one file in it",
                input.display()
            )));
        }
        let review = review::Request::read(&[input.into()], cwd, stdin)?;
        let on_disk =
            review.target.documents.first().filter(|_| input != Path::new("-") && path.is_file());
        let original = on_disk.map(|document| Original::read(path, &document.text)).transpose()?;
        Ok(Self::new(review, original))
    }

    fn document(&self) -> Result<&Document, Error> {
        let name = &self.review.target.name;
        let fault = match (&self.review.target.documents[..], &self.original) {
            (_, None) if self.write => "there is no file to write; name one, or leave out --write",
            (_, Some(file)) if self.write && file.is_read_only() => {
                "it is read-only; make it writable, or leave out --write"
            }
            ([document], _) if document.text.trim().is_empty() => {
                "it is empty; check the path, and that the file was saved"
            }
            ([document], _)
                if !document.is_diff()
                    && self.review.instructions.kind != Some(ArtifactType::Diff) =>
            {
                return Ok(document);
            }
            _ => "only one plan, spec or decision can be revised; review anything else with `run`",
        };
        Err(Error::input(format!("{name}: {fault}")))
    }
}

/// Why this review ends the rounds, if it does.
fn ending(review: &Review, rounds: usize, request: &Request) -> Option<Ending> {
    let is_clear = review.standing().next().is_none();
    match review.verdict {
        Verdict::Approve => Some(Ending::Approved),
        // A verified finding is worth an edit, even if the first review lacks a seat.
        _ if !review.complete && (rounds > 0 || is_clear) => Some(Ending::ReviewFailed),
        _ if is_clear => Some(Ending::NothingToEdit),
        _ => (rounds == request.rounds.get()).then_some(Ending::OutOfRounds),
    }
}

/// Revises a document, and stores the run. The session's `max_calls` covers all of it.
///
/// History learns of the revised text only once the file holds it.
pub async fn run(session: &Session, request: &Request) -> Result<Record, Error> {
    let started = Started::now();
    let document = request.document()?;
    let masked = MaskedDocument::new(document, &session.admission()?);
    let facts = session.admit(request.facts.clone());
    let (mut series, first) = Series::start(session, &request.review, started).await?;
    let mut revision = Revision {
        ending: Ending::Approved,
        first,
        rounds: Vec::new(),
        questions: Vec::new(),
        failures: Vec::new(),
        text: masked.text.clone(),
        diff: String::new(),
        unmasked_diff: None,
        written: false,
        not_written: None,
    };
    revision.ending = loop {
        if let Some(ending) = ending(revision.last(), revision.rounds.len(), request) {
            break ending;
        }
        let was_asked =
            |key: &str| revision.questions.iter().any(|question| question.finding == key);
        let findings: Vec<_> = revision.last().standing().filter(|f| !was_asked(&f.key)).collect();
        if findings.is_empty() {
            break Ending::NeedsAnswers;
        }
        let (panel, job) = series.seated().await?;
        let editing = Editing { job, text: &revision.text, findings: &findings, facts: &facts };
        let edited = editing.run(panel).await;
        let has_asked = !edited.questions.is_empty();
        revision.questions.extend(edited.questions);
        revision.failures.extend(edited.failures);
        if edited.edits.is_empty() {
            break if has_asked { Ending::NeedsAnswers } else { Ending::EditorFailed };
        }
        let review =
            series.again(Document::new(&document.path, &edited.text), revision.last()).await;
        revision.rounds.push(Round { edits: edited.edits, review });
        revision.text = edited.text;
    };
    let open: Vec<_> = revision.last().standing().map(|finding| finding.key.clone()).collect();
    revision.questions.retain(|question| open.contains(&question.finding));

    let text = masked.restore(&revision.text).ok_or_else(|| {
        Error::system(format!("the edits of {} broke a mask, so none was kept", document.path))
            .with_hint(Hint::flag("Run again with --fresh."))
    })?;
    let cwd = session.cwd.canonicalize().unwrap_or_else(|_| session.cwd.clone());
    let diff = |context| match &request.original {
        Some(original) => original.diff(&text, &cwd, context),
        None => patch::diff(&document.path, &document.text, &text, context),
    };
    // With fewer lines around each change, a patch may do without a line that holds a secret.
    match (1..=patch::CONTEXT).rev().map(diff).find(|diff| !masked.is_shown_by(diff)) {
        Some(diff) => revision.diff = diff,
        None => {
            revision.diff =
                patch::diff(&document.path, &masked.text, &revision.text, patch::CONTEXT);
            revision.unmasked_diff = Some(diff(patch::CONTEXT));
        }
    }
    let original = request.original.as_ref().filter(|_| !revision.diff.is_empty());
    if let Some(original) = original.filter(|_| request.write) {
        revision.not_written = if revision.is_reviewed() {
            original.write(&text).err()
        } else {
            Some("the edits were not fully reviewed. Run again to resume".into())
        };
        revision.written = revision.not_written.is_none();
    }
    if revision.written {
        series.adopt(revision.last());
    } else {
        let masked_patch = revision.unmasked_diff.as_ref().map(|_| MASKED_PATCH.into());
        let caveats = original.and_then(|original| original.caveat(&cwd)).into_iter();
        caveats.chain(masked_patch).for_each(|caveat| session.notice(caveat));
    }
    let mut record = started.record(Outcome::Revise(Box::new(revision)), series.into_log());
    // So that it is the last run in history, after the reviews that it stored.
    record.created_at = jiff::Timestamp::now();
    session.keep(&mut record);
    Ok(record)
}
