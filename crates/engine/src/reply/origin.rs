//! Makes the job of a stored review again, for a reply to it.

use std::path::PathBuf;

use panel::review::Job;
use project::git::{self, Tree};
use project::settings::Repo;
use record::reply::{Origin, ReviewedTree, TreeAccess};
use record::{Record, Review, Text};
use verdict::{Artifact, Document, Role};

use crate::exchanges::remembered;
use crate::inputs::read_beside;
use crate::reading::Topic;
use crate::target::{Request, Target};
use crate::{Error, Options, Session};

/// These options, with the limits of the review on what is sent and to whom. A flag beats them.
pub(super) fn within_limits(mut options: Options, record: &Record, origin: &Origin) -> Options {
    options.cwd = Some(origin.folder.clone().into());
    let flags = &mut options.flags;
    flags.exclude.get_or_insert_default().extend(origin.exclude.iter().cloned());
    flags.repo = match origin.access {
        TreeAccess::Forbidden => flags.repo.or(Some(Repo::Never)),
        TreeAccess::AskedFor => flags.repo.or(Some(Repo::Always)),
        TreeAccess::Unused | TreeAccess::Given => flags.repo,
    };
    if options.roster.is_none() {
        let seated = record.backends.iter().filter(|backend| !backend.standby);
        flags.panel.families.get_or_insert(seated.map(|backend| backend.name.clone()).collect());
    }
    options
}

/// A ruling on text that is no longer there would be paid for, and worth nothing.
pub(super) fn refuse_if_edited(
    session: &Session,
    review: &Review,
    origin: &Origin,
) -> Result<(), Error> {
    for text in review.texts.iter().filter(|_| origin.is_on_disk) {
        let read = read_beside(&[PathBuf::from(&text.path)], &session.cwd);
        let Some(now) = read.ok().and_then(|mut documents| documents.pop()) else { continue };
        let now = Document::new(&text.path, session.masking().mask(&text.path, &now.text));
        if Text::from(&now.source(Role::Artifact)).lines != text.lines {
            return Err(Error::input(format!("{} has changed since it was reviewed", text.path))
                .with_hint("Review it again, since the edit may settle the finding."));
        }
    }
    Ok(())
}

async fn tree(session: &Session, reviewed: &ReviewedTree) -> Result<Tree, git::Error> {
    Ok(match reviewed {
        ReviewedTree::Working { untracked } => Tree::Working { untracked: untracked.clone() },
        ReviewedTree::Index => Tree::Index,
        ReviewedTree::Commit(id) => {
            Tree::Commit(git::Repository::open(&session.cwd).await?.commit(id).await?)
        }
    })
}

/// The job of a stored review, as far as a verifier needs it.
pub(super) struct Restored {
    pub job: Job,
    target: Target,
}

impl Restored {
    /// If the artifact was not about the repository, the user's `words` may be.
    pub async fn new(
        session: &Session,
        review: &Review,
        origin: &Origin,
        words: &str,
    ) -> Result<Self, Error> {
        let sources = review.texts.iter().map(Text::source);
        let mut artifact = Artifact::of_sources(review.artifact_type, sources);
        (artifact.files, artifact.left_out) = (review.files.clone(), review.left_out.clone());
        let names = |texts: &[Text], role| {
            let texts = texts.iter().filter(|text| text.role == role && !text.is_change);
            texts.map(|text| Document::new(&text.path, "")).collect()
        };
        let mut request = Request::text(&review.name, "");
        request.target.documents = names(&review.texts, Role::Artifact);
        request.target.tree = tree(session, &origin.tree).await.map_err(Error::input)?;
        request.instructions.against = names(&origin.background, Role::Against);
        let repository = match origin.access {
            TreeAccess::Unused => session.repository(Topic::Question(&[words])).await?,
            TreeAccess::Forbidden | TreeAccess::Given | TreeAccess::AskedFor => {
                session.tree(Topic::Target(&request.target, &artifact)).await?
            }
        };
        let job = Job {
            profile: review.profile,
            min_families: review.min_families,
            language: session.language().or(origin.language.clone()),
            context: origin.background.iter().map(Text::source).collect(),
            dismissals: crate::review::dismissals_in_force(session, &request, &artifact)?,
            repository,
            ..Job::new(&review.name, artifact, review.artifact_hash.clone())
        };
        Ok(Self { job, target: request.target })
    }

    /// The job with the stored exchanges, as a run with no gate would have them.
    pub async fn with_replies(&self, session: &Session, origin: &Origin) -> Result<Job, Error> {
        let replies = remembered(session, &origin.subject, &self.target, &self.job, false).await?;
        Ok(Job { replies, ..self.job.clone() })
    }
}
