//! Gathers all that a review is given: the request, the project's files and the repository.

use futures_util::future::join3;
use panel::Persona;
use panel::review::{self, Job};
use project::references::References;
use project::reviewers::{self, Reviewers};
use project::{documents, git};
use record::Reference;
use verdict::{Artifact, ArtifactType, Document, Invalid, Role, Source};

use super::Request;
use crate::admission::AdmittedReview;
use crate::readiness::Checked;
use crate::reading::Topic;
use crate::target::background;
use crate::{Error, Session};

pub(super) struct Prepared {
    pub job: Job,
    pub text_hash: String,
    /// Why there is nothing to send, if that is so.
    pub invalid: Option<Invalid>,
    /// The backends, if they were checked meanwhile.
    pub checked: Option<Checked>,
}

pub(super) async fn prepare(session: &Session, request: &Request) -> Result<Prepared, Error> {
    let artifact_hash = review::artifact_hash(&request.target.documents);
    let kind = request
        .instructions
        .kind
        .map_or_else(|| verdict::detect_type(&request.target.documents), Ok)
        .map_err(Error::input)?;
    let mut admitted = AdmittedReview::new(session, request)?;
    let rules = admitted.admit(reviewers::rules(&session.files).map_err(Error::input)?);
    let personas = admitted.admit(personas(session, request, kind)?);
    let messages = admitted.admit(request.target.messages());
    // From here on, only admitted text is at hand.
    let request = &admitted.request;
    let (mut artifact, invalid) = match admitted.artifact(session, kind) {
        Ok(artifact) => (artifact, None),
        // Against a plan, an empty change is work that was not done. Work in another repository
        // has no diff either.
        Err(Invalid::EmptyDiff)
            if request.target.is_change() && !request.target.is_empty()
                || !request.instructions.against.is_empty() =>
        {
            (Artifact::nothing(kind), None)
        }
        Err(invalid) => (Artifact::nothing(kind), Some(invalid)),
    };
    request.target.list_repositories(&mut artifact);
    artifact.messages.extend(messages.map(|messages| messages.source(Role::Context)));
    let mut job = Job {
        profile: session.settings.profile,
        min_families: session.settings.min_families,
        language: session.language(),
        focus: request.instructions.focus.clone(),
        personas,
        rules: rules.map(|text| Source::document(reviewers::RULES_FILE, Role::Context, &text)),
        context: request
            .instructions
            .context
            .iter()
            .map(|document| document.source(Role::Context))
            .chain(artifact.left_out_names())
            .collect(),
        dismissals: super::dismissals_in_force(session, request, &artifact)?,
        ..Job::new(&request.target.name, artifact, artifact_hash)
    };
    job.against = super::against::step_list(session, request, &job)?;
    let text_hash = job.text_hash();
    let mut checked = None;
    if job.needs_models() {
        // Listing a large repository takes about as long as checking the logins. A replay needs
        // no login, so a text that may get one waits.
        let is_new = !super::history::may_replay(session, &text_hash);
        let (early, references, repository) = join3(
            async { if is_new { session.check_chosen().await.ok() } else { None } },
            broken_references(session, &job, &request.target.documents),
            session.repository(Topic::Target(&request.target, &job.artifact)),
        )
        .await;
        (checked, job.references, job.repository) = (early, references, repository?);
    }
    if let Some(notes) =
        job.repository.as_ref().and_then(|tree| background::guidance(session, tree))
        && request.instructions.context.iter().all(|given| given.text != notes.text)
    {
        job.context.push(notes.source(Role::Context));
    }
    Ok(Prepared { job, text_hash, invalid, checked })
}

/// The broken references that reviewers are told of.
pub(super) async fn broken_references(
    session: &Session,
    job: &Job,
    plan: &[Document],
) -> Vec<Reference> {
    let in_repository = session.cwd.ancestors().any(|folder| folder.join(".git").exists());
    if !job.needs_models() || job.artifact.kind == ArtifactType::Diff || !in_repository {
        return Vec::new();
    }
    // They are only leads, so a repository that git cannot read costs nothing else.
    references(session, plan).await.unwrap_or_default().broken
}

/// What a plan names, held to the repository of the current folder. It needs no model.
pub async fn references(session: &Session, plan: &[Document]) -> Result<References, Error> {
    let repository = git::Repository::open(&session.cwd).await.map_err(|error| match error {
        git::Error::NotARepository(_) => {
            Error::input("references are checked against a git repository; run this inside one")
        }
        error => Error::input(error),
    })?;
    let paths = repository.paths().await.map_err(Error::input)?;
    let documents = plan.iter().cloned().map(|Document { path, text }| documents::Document {
        file: session.cwd.join(&path).canonicalize().ok(),
        path,
        text,
    });
    Ok(project::references::check(&documents.collect::<Vec<_>>(), repository.root(), &paths))
}

/// Those of the settings that suit this type, and those that the request names.
fn personas(
    session: &Session,
    request: &Request,
    kind: ArtifactType,
) -> Result<Vec<Persona>, Error> {
    let standing = session.settings.personas.iter().map(|name| (name, false));
    let mut names =
        standing.chain(request.instructions.personas.iter().map(|name| (name, true))).peekable();
    if names.peek().is_none() {
        return Ok(Vec::new());
    }
    let reviewers = Reviewers::load(&session.dirs.config, &session.files);
    let standard: Vec<_> =
        ArtifactType::ALL.iter().flat_map(|&kind| Persona::standard(kind)).collect();
    let mut personas = Vec::new();
    for (name, is_asked_for) in names {
        let persona = match (
            reviewers.find(name),
            standard.iter().find(|p| p.name.eq_ignore_ascii_case(name)),
        ) {
            (Ok(reviewer), _) if Persona::is_built_in(&reviewer.name) => {
                return Err(Error::input(format!(
                    "{}: `{}` is the name of a built-in reviewer; choose another",
                    reviewer.origin, reviewer.name
                )));
            }
            (Ok(reviewer), _) if !reviewer.reviews(kind) && is_asked_for => {
                let types = record::words::list(&reviewer.types);
                return Err(Error::input(format!(
                    "`{name}` is for the types {types}, and this is a {kind}"
                ))
                .with_hint(crate::Hint::flag("Check --type.")));
            }
            (Ok(reviewer), _) if !reviewer.reviews(kind) => continue,
            (Ok(reviewer), _) => {
                reviewer
                    .notes
                    .iter()
                    .for_each(|note| session.notice(format!("{}: {note}.", reviewer.origin)));
                let reviewer = reviewer.clone();
                Persona {
                    name: reviewer.name,
                    angle: reviewer.prompt,
                    tags: reviewer.tags,
                    family: reviewer.family,
                    timeout: reviewer.timeout,
                    ..Persona::default()
                }
            }
            (Err(reviewers::Error::Unknown { .. }), Some(standard)) => standard.clone(),
            (Err(error), _) => return Err(Error::input(error)),
        };
        if !personas.contains(&persona) {
            personas.push(persona);
        }
    }
    Ok(personas)
}
