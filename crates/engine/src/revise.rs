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

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use panel::revise::Editing;
use record::revise::Round;
use record::{Outcome, Record, Review};
use verdict::{ArtifactType, Document, Verdict};

pub use record::revise::{Ending, Revision};

use crate::review::{self, Preview, Series};
use crate::{Error, Hint, Session, Started, patch};
use masked::MaskedDocument;
use original::Original;

const MASKED_PATCH: &str = "The patch has a line with a secret, so reports show it masked and it does \
                            not apply from them. Use --write, or send the plain output to `git apply`.";

/// What to revise. The profile, language and limits come from the session's settings.
#[derive(Debug, Clone)]
pub struct Request {
    /// Of documents, none of which is a diff.
    pub review: review::Request,
    /// How often it may be edited and reviewed again.
    pub rounds: NonZeroUsize,
    /// What the editor may use beside the document, such as answers to its earlier questions.
    pub facts: Vec<String>,
    /// Change the files, if the last review is complete and nobody else has changed any.
    pub write: bool,
    /// Those of the documents that are files, by their paths.
    originals: HashMap<String, Original>,
}

impl Request {
    fn new(review: review::Request, originals: HashMap<String, Original>) -> Self {
        Self { review, rounds: crate::solve::ROUNDS, facts: Vec::new(), write: false, originals }
    }

    /// For a text that has no file.
    pub fn text(name: &str, text: &str) -> Self {
        Self::new(review::Request::text(name, text.replace("\r\n", "\n")), HashMap::new())
    }

    /// For a file, or `-`.
    pub fn read(input: &Path, cwd: &Path, stdin: impl std::io::Read) -> Result<Self, Error> {
        Self::read_all(&[input.into()], cwd, stdin)
    }

    /// For files, folders of Markdown files and `-`, which together are one artifact.
    pub fn read_all(
        inputs: &[PathBuf],
        cwd: &Path,
        stdin: impl std::io::Read,
    ) -> Result<Self, Error> {
        let review = review::Request::read(inputs, cwd, stdin)?;
        let has_stdin = inputs.iter().any(|input| input == Path::new("-"));
        let mut originals = HashMap::new();
        for Document { path, text } in &review.target.documents {
            if cwd.join(path).is_file() && !(has_stdin && path == project::documents::STDIN) {
                originals.insert(path.clone(), Original::read(cwd.join(path), text)?);
            }
        }
        Ok(Self::new(review, originals))
    }

    fn check(&self) -> Result<(), Error> {
        let documents = &self.review.target.documents;
        for document in documents {
            let fault = match self.originals.get(&document.path) {
                None if self.write => "there is no file to write; name one, or leave out --write",
                Some(file) if self.write && file.is_read_only() => {
                    "it is read-only; make it writable, or leave out --write"
                }
                _ if document.text.trim().is_empty() && documents.len() == 1 => {
                    "it is empty; check the path, and that the file was saved"
                }
                _ if document.text.contains('\0') => "it has a NUL character, so it is no text",
                _ if document.is_diff()
                    || self.review.instructions.kind == Some(ArtifactType::Diff) =>
                {
                    "only a plan, spec or decision can be revised; review anything else with `run`"
                }
                _ => continue,
            };
            return Err(Error::input(format!("{}: {fault}", document.path)));
        }
        Ok(())
    }
}

/// One document under revision.
struct Draft<'a> {
    given: &'a Document,
    original: Option<&'a Original>,
    masked: MaskedDocument<'a>,
}

impl<'a> Draft<'a> {
    /// Those that `first` reviewed, which an excluded or empty document is not.
    fn all(session: &Session, request: &'a Request, first: &Review) -> Result<Vec<Self>, Error> {
        let admission = session.admission()?;
        let was_reviewed = |given: &&Document| {
            first.texts.is_empty() || first.texts.iter().any(|text| text.path == given.path)
        };
        let draft = |given: &'a Document| Self {
            given,
            original: request.originals.get(&given.path),
            masked: MaskedDocument::new(given, &admission),
        };
        Ok(request.review.target.documents.iter().filter(was_reviewed).map(draft).collect())
    }

    /// The edited text with its secret values back.
    fn restore(&self, edited: &Document) -> Result<String, Error> {
        self.masked.restore(&edited.text).ok_or_else(|| {
            Error::system(format!("the edits of {} broke a mask, so none was kept", edited.path))
                .with_hint(Hint::flag("Run again with --fresh."))
        })
    }

    /// The patch that reports may show, and the one that applies if that is another.
    fn patches(&self, edited: &Document, restored: &str, cwd: &Path) -> (String, Option<String>) {
        let diff = |context| match self.original {
            Some(original) => original.diff(restored, cwd, context),
            None => patch::diff(&edited.path, &self.given.text, restored, context),
        };
        // With fewer lines around each change, a patch may do without a line that holds a secret.
        match (1..=patch::CONTEXT).rev().map(diff).find(|diff| !self.masked.is_shown_by(diff)) {
            Some(diff) => (diff, None),
            None => (
                patch::diff(&edited.path, &self.masked.text, &edited.text, patch::CONTEXT),
                Some(diff(patch::CONTEXT)),
            ),
        }
    }
}

/// What the first review would do. Edits and further reviews depend on its findings.
pub async fn preview(session: &Session, request: &Request) -> Result<Preview, Error> {
    request.check()?;
    review::preview(session, &request.review).await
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
    request.check()?;
    let facts = session.admit(request.facts.clone());
    let (mut series, first) = Series::start(session, &request.review, started).await?;
    let drafts = Draft::all(session, request, &first)?;
    let mut documents: Vec<_> =
        drafts.iter().map(|draft| Document::new(&draft.given.path, &draft.masked.text)).collect();
    let mut revision = Revision {
        ending: Ending::Approved,
        first,
        rounds: Vec::new(),
        questions: Vec::new(),
        failures: Vec::new(),
        text: String::new(),
        others: Vec::new(),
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
        let editing = Editing { job, documents: &documents, findings: &findings, facts: &facts };
        let edited = editing.run(panel).await;
        let has_asked = !edited.questions.is_empty();
        revision.questions.extend(edited.questions);
        revision.failures.extend(edited.failures);
        if edited.edits.is_empty() {
            break if has_asked { Ending::NeedsAnswers } else { Ending::EditorFailed };
        }
        let review = series.again(&edited.documents, revision.last()).await;
        revision.rounds.push(Round { edits: edited.edits, review });
        documents = edited.documents;
    };
    let open: Vec<_> = revision.last().standing().map(|finding| finding.key.clone()).collect();
    revision.questions.retain(|question| open.contains(&question.finding));

    deliver(session, request, &drafts, &documents, &mut revision)?;
    if revision.written {
        series.adopt(revision.last());
    }
    let mut documents = documents.into_iter();
    revision.text = documents.next().map(|first| first.text).unwrap_or_default();
    revision.others = documents.collect();
    let mut record = started.record(Outcome::Revise(Box::new(revision)), series.into_log());
    // So that it is the last run in history, after the reviews that it stored.
    record.created_at = jiff::Timestamp::now();
    session.keep(&mut record);
    Ok(record)
}

/// Makes the patch, and writes the files if that was asked for.
fn deliver(
    session: &Session,
    request: &Request,
    drafts: &[Draft],
    edited: &[Document],
    revision: &mut Revision,
) -> Result<(), Error> {
    let cwd = session.cwd.canonicalize().unwrap_or_else(|_| session.cwd.clone());
    let (mut applying, mut texts, mut caveats) = (String::new(), Vec::new(), Vec::new());
    for (draft, edited) in drafts.iter().zip(edited) {
        let restored = draft.restore(edited)?;
        let (shown, unmasked) = draft.patches(edited, &restored, &cwd);
        applying += unmasked.as_ref().unwrap_or(&shown);
        revision.diff += &shown;
        caveats.extend(
            draft.original.filter(|_| !shown.is_empty()).and_then(|file| file.caveat(&cwd)),
        );
        texts.extend(draft.original.map(|original| (original, restored)));
    }
    if applying != revision.diff {
        revision.unmasked_diff = Some(applying);
        caveats.push(MASKED_PATCH.into());
    }
    if request.write && !revision.diff.is_empty() {
        let files: Vec<_> = texts.iter().map(|(original, text)| (*original, &**text)).collect();
        revision.not_written = if revision.is_reviewed() {
            original::write_all(&files).err()
        } else {
            Some("the edits were not fully reviewed. Run again to resume".into())
        };
        revision.written = revision.not_written.is_none();
    }
    caveats.into_iter().filter(|_| !revision.written).for_each(|caveat| session.notice(caveat));
    Ok(())
}
