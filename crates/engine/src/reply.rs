//! The user's reply to a finding: a verifier answers it, and may move the finding.

mod origin;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use panel::review::{self, Job};
use panel::{Log, Roster};
use project::dirs::{UserDirs, project_root};
use record::reply::{ContextFile, Effect, Exchange, Origin, Thread};
use record::{Key, Outcome, Record, Review};
use verdict::{Document, Role};

use crate::admission::is_excluded;
use crate::inputs::{has_folder, read_beside};
use crate::store::Store;
use crate::{Error, Hint, Options, Session, Started, exchanges};
use origin::Restored;

/// How many stored runs are searched for a key.
const RECENT_RUNS: usize = 200;
/// A longer text is a document, and belongs in the context.
const MOST_BYTES: usize = 8_000;

#[derive(Debug, Clone)]
pub struct Request {
    /// The finding's, as a report shows it.
    pub key: String,
    pub words: String,
    /// Files that the verifier may quote.
    pub context: Vec<PathBuf>,
}

fn normalised(key: &str) -> String {
    key.trim().trim_matches(['[', ']', ',']).to_ascii_lowercase()
}

fn has_finding(record: &Record, key: &str) -> bool {
    record.review().is_some_and(|review| review.finding(key).is_some())
}

/// The recent reviews that have this finding, newest first.
fn reviews_with(store: &Store, key: &str) -> Result<impl Iterator<Item = Record>, Error> {
    let runs = store.runs().map_err(Error::system)?.into_iter().take(RECENT_RUNS);
    let records = runs.filter_map(move |run| store.load(&run).ok());
    Ok(records.filter(move |record| has_finding(record, key)))
}

fn origin_in_project<'r>(record: &'r Record, cwd: &Path) -> Option<&'r Origin> {
    let root = project_root(&cwd.canonicalize().ok()?);
    record.review()?.origin.as_ref().filter(|origin| Path::new(&origin.folder).starts_with(&root))
}

/// The latest run of the artifact, unless that is of another text.
fn latest_of_text(store: &Store, origin: &Origin) -> Option<Record> {
    let latest = store.indexed(&origin.subject).into_iter().next()?;
    store.load(&latest.run).ok().filter(|_| latest.text_hash == origin.text_hash)
}

/// The review that has this finding now. It is never another project's.
fn find_review(store: &Store, key: &str, cwd: &Path) -> Result<(Record, Origin), Error> {
    let origin = reviews_with(store, key)?.find_map(|run| origin_in_project(&run, cwd).cloned());
    let origin = origin.ok_or_else(|| {
        Error::input(format!("no recent review in this project has a finding with the key `{key}`"))
            .with_hint(
                "Check the key. For a finding from CI or an older release, review it here first.",
            )
    })?;
    let latest = latest_of_text(store, &origin).filter(|record| has_finding(record, key));
    let latest = latest.ok_or_else(|| {
        Error::input(format!("{key} is not in the latest review of its artifact"))
            .with_hint("Review it again to see what stands.")
    })?;
    let origin = latest.review().and_then(|review| review.origin.clone()).unwrap_or(origin);
    Ok((latest, origin))
}

/// The latest review with this finding, cut down to it and all its exchanges.
pub fn history(store: &Store, key: &str, cwd: &Path) -> Result<Option<Record>, Error> {
    let key = normalised(key);
    let own = reviews_with(store, &key)?.find(|run| origin_in_project(run, cwd).is_some());
    let found = if own.is_some() { own } else { reviews_with(store, &key)?.next() };
    let Some(mut record) = found else { return Ok(None) };
    if let Outcome::Review(review) = &mut record.outcome {
        let subject = review.origin.iter().map(|origin| &origin.subject);
        let mut exchanges: Vec<_> = subject.flat_map(|key| exchanges::load(store, key)).collect();
        exchanges.retain(|exchange| exchange.key == key);
        review.findings.retain(|finding| finding.key == key);
        review.thread = Some(Thread { key, exchanges, is_history: true });
    }
    Ok(Some(record))
}

impl Request {
    fn check(&self) -> Result<(), Error> {
        if self.words.trim().is_empty() {
            return Err(Error::input("the reply is empty")
                .with_hint("Ask about the finding, or say what answers it."));
        } else if self.words.len() > MOST_BYTES {
            let hint = Hint::flag("Put the rest in a file, and pass that with --context.")
                .or_hosted("Put the rest in a file, and give that as context.");
            let cause = format!("the reply is longer than the limit of {MOST_BYTES} bytes");
            return Err(Error::input(cause).with_hint(hint));
        }
        Ok(())
    }
}

/// Adds the context to the job, but for what the job shows already.
fn add_context(
    session: &Session,
    job: &mut Job,
    mut documents: Vec<Document>,
    inputs: &[PathBuf],
    cwd: &Path,
) -> Result<Vec<ContextFile>, Error> {
    let real_path = |document: &Document| {
        let path = cwd.join(&document.path);
        path.canonicalize().unwrap_or(path).to_string_lossy().into_owned()
    };
    // A file that is named alone is meant, whatever `exclude` says.
    if documents.len() > 1 || has_folder(inputs, cwd) {
        let admission = session.admission()?;
        let is_out = |file: &mut Document| is_excluded(&real_path(file), &admission, session);
        for file in documents.extract_if(.., is_out) {
            session.notice(format!("{} is excluded, and was not sent.", file.path));
        }
    }
    let mut files = Vec::new();
    for document in session.admit(documents) {
        let source = document.source(Role::Context);
        let mut shown = job.artifact.sources().iter().chain(&job.context);
        if !shown.any(|known| known.lines().eq(source.lines())) {
            files
                .push(ContextFile { path: document.path.clone(), real_path: real_path(&document) });
            job.context.push(source);
        }
    }
    Ok(files)
}

/// Asking the same again must not be a second chance.
fn asked_before<'j>(job: &'j Job, new: &Exchange) -> Option<&'j Exchange> {
    job.replies.exchanges.iter().rfind(|known| {
        (&known.key, &known.question) == (&new.key, &new.question)
            && known.effect != Effect::Advice
            && job.repository.as_ref().is_none_or(|tree| tree.holds(&known.served))
    })
}

/// Answers a reply, and stores it. `open` is [`Session::open`] or [`Session::hosted`]. The record
/// holds the review as it now stands, with the exchange as its thread.
pub async fn run(
    request: Request,
    options: Options,
    open: impl AsyncFnOnce(Options) -> Result<Session, Error>,
) -> Result<Record, Error> {
    let (started, key) = (Started::now(), normalised(&request.key));
    request.check()?;
    let cwd = options.cwd.clone().map_or_else(std::env::current_dir, Ok).map_err(Error::system)?;
    let documents = read_beside(&request.context, &cwd)?;
    let dirs = options.dirs.clone().map_or_else(UserDirs::find, Ok).map_err(Error::input)?;
    let (stored, origin) = find_review(&Store::new(dirs.data), &key, &cwd)?;
    let session = open(origin::within_limits(options, &stored, &origin)).await?;
    answer(&session, Reply { key, request, documents, cwd, started }, stored, &origin).await
}

/// A request, with its files read.
struct Reply {
    key: String,
    request: Request,
    documents: Vec<Document>,
    cwd: PathBuf,
    started: Started,
}

async fn answer(
    session: &Session,
    Reply { key, request, documents, cwd, started }: Reply,
    stored: Record,
    origin: &Origin,
) -> Result<Record, Error> {
    let store = session.store().ok_or_else(|| {
        Error::input("history is off, so a reply could not be remembered")
            .with_hint("Turn it on, and review again.")
    })?;
    let _only_reply =
        store.claim(&Key::of(&("reply", &origin.subject, &key))).ok_or_else(|| {
            Error::input(format!("another reply to {key} is under way"))
                .with_hint("Wait for its answer.")
        })?;
    let review = stored.review().expect("it has the finding");
    origin::refuse_if_edited(session, review, origin)?;
    let words = session.admit(request.words.trim().to_owned());
    let restored = Restored::new(session, review, origin, &words).await?;
    let mut job = restored.with_replies(session, origin).await?;
    let context = add_context(session, &mut job, documents, &request.context, &cwd)?;
    let unanswered = Exchange {
        key: key.clone(),
        created_at: Timestamp::now(),
        question: Key::of(&(&words, &origin.text_hash, job.texts_beside())),
        words,
        context,
        artifact_hash: job.artifact_hash.clone(),
        answers: Vec::new(),
        effect: Effect::Unanswered,
        rulings: Vec::new(),
        shown: Default::default(),
        served: Vec::new(),
    };
    let known = asked_before(&job, &unanswered).cloned();
    let roster = if known.is_some() { Roster::default() } else { session.ready(false).await? };
    let panel = session.panel(roster, started);
    let answered = match &known {
        Some(known) => {
            session.notice("This was asked before, so the answer is the same.".into());
            Ok(known.clone())
        }
        None => {
            let finding = review.finding(&key).expect("it has the finding");
            review::answer(&panel, &job, finding, unanswered.clone()).await
        }
    };
    let Log { backends, calls } = panel.take_log();
    let mut exchange = answered.clone().unwrap_or(unanswered);

    let _lock = exchanges::lock(store, &origin.subject).await;
    if known.is_none() && answered.is_ok() {
        exchange.served = calls.iter().flat_map(|call| call.served.clone()).collect();
        let mut all = exchanges::load(store, &origin.subject);
        all.push(exchange.clone());
        exchanges::save(store, &origin.subject, &all)?;
    }
    // Another reply or a run may have ended while the verifier worked.
    let latest = latest_of_text(store, origin).filter(|record| has_finding(record, &key));
    let review = latest.as_ref().and_then(Record::review).unwrap_or(review).clone();
    let job = restored.with_replies(session, origin).await?;
    let thread = Some(Thread { key, exchanges: vec![exchange], is_history: false });
    let review = Review { thread, ..review::restate(&panel, &job, review) };
    // The next reply takes its backends from this record, even those that were not ready now.
    let mut log = Log { backends, calls };
    let is_absent = |used: &&record::BackendUse| panel.roster.named(&used.name).is_none();
    log.backends.extend(stored.backends.iter().filter(is_absent).cloned());
    let mut record = started.record(Outcome::Review(Box::new(review)), log);
    record.asked_at = Some(stored.asked_at());
    session.keep_under(&mut record, latest.map(|_| &origin.subject).as_slice(), &origin.text_hash);
    answered.map(|_| record).map_err(|failures| {
        let causes: String = failures.iter().map(|failure| format!("\n  {failure}")).collect();
        Error::not_ready(format!("no verifier answered, so nothing has changed.{causes}"))
            .with_hint("Reply again, or see `challenge-plans doctor`.")
    })
}
