//! What a review stores for a later reply to one of its findings.

use panel::review::Job;
use project::git::Tree;
use project::settings::{self, Repo};
use record::Key;
use record::reply::{Origin, ReviewedTree, TreeAccess};
use verdict::ArtifactType;

use crate::Session;
use crate::target::{Subject, Target};

pub(super) fn origin_of(
    session: &Session,
    target: &Target,
    job: &Job,
    subject: &Key,
    text_hash: &str,
) -> Origin {
    let is_flag = session.settings.repo_origin == settings::Origin::Flag;
    let folder = session.cwd.canonicalize().unwrap_or_else(|_| session.cwd.clone());
    Origin {
        folder: folder.to_string_lossy().into(),
        subject: subject.clone(),
        text_hash: text_hash.into(),
        is_on_disk: matches!(target.subject, Subject::Files(_))
            && job.artifact.kind != ArtifactType::Diff,
        background: job.texts_beside(),
        language: job.language.clone(),
        exclude: session.settings.exclude.clone(),
        access: match session.settings.repo {
            Repo::Never => TreeAccess::Forbidden,
            _ if job.repository.is_none() => TreeAccess::Unused,
            Repo::Always if is_flag => TreeAccess::AskedFor,
            Repo::Always | Repo::Auto => TreeAccess::Given,
        },
        tree: match &target.tree {
            Tree::Working { untracked } => ReviewedTree::Working { untracked: untracked.clone() },
            Tree::Index => ReviewedTree::Index,
            Tree::Commit(commit) => ReviewedTree::Commit(commit.to_string()),
        },
    }
}
