//! Reviews an artifact: replays a stored run if it can, and asks the panel if not.

mod recall;

use panel::review::{self, Job};
use panel::{Panel, Planned, Roster};
use project::documents;
use record::{Outcome, Record};
use verdict::{Artifact, ArtifactType, Document, Invalid};

use crate::{Error, Session, Started, dismiss};
use recall::Recall;

/// What to review. The profile, language and limits come from the session's settings.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// What to call the artifact.
    pub name: String,
    /// Tells one artifact from another in history, whatever its text becomes.
    pub subject: String,
    pub documents: Vec<Document>,
    /// Detected if left out.
    pub kind: Option<ArtifactType>,
    pub focus: Option<String>,
    /// The verdict will gate something, so too few ready families is an error.
    pub gated: bool,
}

impl Request {
    /// For a text that has no file. Texts with one name are taken as versions of each other.
    pub fn text(name: &str, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            subject: name.into(),
            documents: vec![Document::new(name, text)],
            ..Self::default()
        }
    }

    /// For files, folders of Markdown files and `-`, which together are one artifact.
    pub fn read(
        inputs: &[std::path::PathBuf],
        cwd: &std::path::Path,
        stdin: impl std::io::Read,
    ) -> Result<Self, Error> {
        let documents = documents::read(inputs, cwd, stdin).map_err(Error::input)?;
        let name = match (inputs, &documents[..]) {
            (_, [only]) => only.path.clone(),
            ([folder], _) => project::dirs::slashed(folder),
            (_, [first, rest @ ..]) => format!("{} and {} more", first.path, rest.len()),
            (_, []) => String::new(),
        };
        // By what was named, so that a folder stays one subject as files come and go in it.
        let real = |input: &std::path::PathBuf| {
            cwd.join(input).canonicalize().unwrap_or_else(|_| cwd.join(input))
        };
        let mut subject: Vec<_> =
            inputs.iter().map(|input| real(input).display().to_string()).collect();
        subject.sort();
        let documents =
            documents.into_iter().map(|document| Document::new(document.path, document.text));
        Ok(Self {
            name,
            subject: subject.join("\n"),
            documents: documents.collect(),
            ..Self::default()
        })
    }
}

/// The job, and why there is nothing to send if that is so.
fn prepare(session: &Session, request: &Request) -> Result<(Job, Option<Invalid>), Error> {
    let kind = request
        .kind
        .map_or_else(|| verdict::detect_type(&request.documents), Ok)
        .map_err(Error::input)?;
    let (artifact, invalid) = match Artifact::new(kind, &request.documents, &[]) {
        Ok(artifact) => (artifact, None),
        Err(invalid) => (Artifact::nothing(kind), Some(invalid)),
    };
    let job = Job {
        profile: session.settings.profile,
        min_families: session.settings.min_families,
        language: session.language(),
        focus: request.focus.clone(),
        dismissals: dismiss::load(session)?,
        ..Job::new(&request.name, artifact, review::artifact_hash(&request.documents))
    };
    Ok((job, invalid))
}

/// Who is to review, and the stored run whose replies they will give if there is one.
struct Sitting {
    panel: Panel,
    replay_of: Option<String>,
}

async fn sit(
    session: &Session,
    request: &Request,
    job: &mut Job,
    recall: &Recall<'_>,
    started: Started,
) -> Result<Sitting, Error> {
    if !job.needs_models() {
        return Ok(Sitting { panel: session.panel(Roster::default(), started), replay_of: None });
    }
    let chosen = session.chosen()?;
    let mut stored = recall.complete_run();
    let mut ready = None;
    // A stored run that had fewer backends than are ready now is not the best that we can do.
    if let Some(record) = &stored {
        let had = |member: &panel::Member| {
            record.backends.iter().any(|backend| backend.name == member.name)
        };
        let had_quorum = Recall::roster(record, &chosen).leads().len() >= job.min_families;
        if !chosen.0.iter().all(|member| member.standby || had(member))
            || request.gated && !had_quorum
        {
            match session.ready(request.gated).await {
                Ok(roster) if roster.0.iter().all(had) => ready = Some(roster),
                Ok(roster) => (stored, ready) = (None, Some(roster)),
                Err(error) if request.gated && !had_quorum => return Err(error),
                Err(_) => {}
            }
        }
    }
    job.same_text = recall.same_text(stored.as_ref());
    if let Some(record) = stored {
        job.baseline = record.review().and_then(|review| review.baseline.clone());
        let panel =
            session.panel(Recall::roster(&record, &chosen), started).replaying(record.calls);
        // A new dismissal, for one, can call for a reply that the stored run never asked for.
        if review::run(&panel, job).await.is_complete() {
            panel.take_log();
            return Ok(Sitting { panel, replay_of: Some(record.replay_of.unwrap_or(record.id)) });
        }
    }
    job.baseline = recall.baseline(job);
    let roster = match ready {
        Some(roster) => roster,
        None => session.ready(request.gated).await?,
    };
    Ok(Sitting { panel: session.panel(roster, started), replay_of: None })
}

/// Reviews an artifact, and stores the run.
pub async fn run(session: &Session, request: &Request) -> Result<Record, Error> {
    let started = Started::now();
    let (mut job, invalid) = prepare(session, request)?;
    let recall = Recall::new(session, request, &job)?;
    let Sitting { panel, replay_of } = sit(session, request, &mut job, &recall, started).await?;
    let review = match &invalid {
        Some(why) => review::invalid(&job, why),
        None => {
            if replay_of.is_none() {
                session.afford(review::fewest_calls(&panel, &job))?;
            }
            review::run(&panel, &job).await.conclude(Vec::new())
        }
    };
    let mut record =
        Record { replay_of, ..started.record(Outcome::Review(Box::new(review)), panel.take_log()) };
    recall.keep(&mut record);
    Ok(record)
}

/// What a review would do.
pub struct Preview {
    pub job: Job,
    pub invalid: Option<Invalid>,
    /// The stored run that would be replayed, with no call.
    pub replay_of: Option<String>,
    /// The reviewers' calls. Those of verifiers depend on the replies to these.
    pub calls: Vec<Planned>,
    pub families: usize,
}

/// Calls no model and stores nothing. With no backend ready, it shows those that are chosen.
pub async fn preview(session: &Session, request: &Request) -> Result<Preview, Error> {
    let started = Started::now();
    let (mut job, invalid) = prepare(session, request)?;
    let recall = Recall::new(session, request, &job)?;
    let Sitting { panel, replay_of } = match sit(session, request, &mut job, &recall, started).await
    {
        Err(Error::NotReady(why)) => {
            session.notice(format!(
                "A real run would stop: {}",
                why.split_whitespace().collect::<Vec<_>>().join(" ")
            ));
            Sitting { panel: session.panel(session.chosen()?, started), replay_of: None }
        }
        other => other?,
    };
    let calls = review::plan(&panel, &job);
    if let (Err(error), None) = (session.afford(calls.len()), &replay_of) {
        session.notice(format!("A real run would stop: {error}."));
    }
    Ok(Preview { families: panel.roster.leads().len(), job, invalid, replay_of, calls })
}
