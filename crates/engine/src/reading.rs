//! Decides whether models read the repository, and says so in the report.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use panel::Repository;
use project::admission::untracked::is_private_path;
use project::dirs::slashed;
use project::git::{self, Tree};
use project::settings::{Origin, Repo};
use project::tree::TreeReader;
use record::{Lookup, Served};
use verdict::{Artifact, ArtifactType, Exclusion};

use crate::target::Target;
use crate::{Audience, Error, Session};

/// What the models are asked about.
#[derive(Clone, Copy)]
pub(crate) enum Topic<'a> {
    Target(&'a Target, &'a Artifact),
    /// A question and what goes with it.
    Question(&'a [&'a str]),
}

struct TreeFiles(TreeReader);

impl panel::Files for TreeFiles {
    fn look(&self, lookup: &Lookup, most_bytes: usize) -> (String, Served) {
        self.0.look(lookup, most_bytes)
    }

    fn file(&self, path: &str) -> Option<(String, Arc<str>)> {
        self.0.file(path)
    }
}

impl<'a> Topic<'a> {
    fn withheld_as_untracked(self) -> HashSet<&'a str> {
        let Self::Target(_, artifact) = self else { return HashSet::new() };
        let files =
            artifact.files.iter().filter(|file| file.exclusion == Some(Exclusion::Untracked));
        files.map(|file| &*file.path).collect()
    }

    /// Why it is or is not about this repository, as the end of a sentence.
    fn relevance(self, tree: &TreeReader) -> Result<String, &'static str> {
        let mention = |texts: &[&str]| {
            let name = tree.mention_in(texts).ok_or("the text names little or nothing in it")?;
            Ok(format!("the text names `{name}`"))
        };
        match self {
            Self::Target(target, _) if target.is_change() => Ok("the change is from it".into()),
            Self::Target(_, artifact) if artifact.kind == ArtifactType::Diff => {
                let path =
                    tree.fitting_file(artifact.sources()).ok_or("the diff does not fit it")?;
                Ok(format!("the diff fits `{path}`"))
            }
            Self::Target(target, _) => mention(
                &target.documents.iter().map(|document| &*document.text).collect::<Vec<_>>(),
            ),
            Self::Question(texts) => mention(texts),
        }
    }
}

impl Session {
    /// The tree that models may read for this topic, if the setting `repo` lets them.
    pub(crate) async fn repository(&self, topic: Topic<'_>) -> Result<Option<Repository>, Error> {
        let (repo, origin) = (self.settings.repo, &self.settings.repo_origin);
        let has_git = self.cwd.ancestors().any(|folder| folder.join(".git").exists())
            || matches!(topic, Topic::Target(target, _) if target.is_change());
        let is_set = |value| format!("`repo` is {value} ({origin})");
        match repo {
            Repo::Auto | Repo::Never if !has_git => return Ok(None),
            Repo::Never => return Ok(self.without_reading(&is_set(false))),
            Repo::Auto | Repo::Always => {}
        }
        let tree = match git::Repository::open(&self.cwd).await {
            Ok(repository) if repo == Repo::Auto && holds_home(repository.root()) => {
                return Ok(self.without_reading("it is your home folder"));
            }
            Ok(repository) => self.open_tree(repository, topic).await?,
            Err(error) => Err(error),
        };
        let tree = match tree {
            Ok(tree) => tree,
            Err(git::Error::NotARepository(_)) => {
                self.notice(
                    "This folder is in no git repository, so models read only what you named."
                        .into(),
                );
                return Ok(None);
            }
            Err(error) if repo == Repo::Always => return Err(Error::input(error)),
            Err(error) => {
                self.notice(format!("Models could not read the repository: {error}."));
                return Ok(None);
            }
        };
        let reason = if repo == Repo::Always { Ok(is_set(true)) } else { topic.relevance(&tree) };
        Ok(match reason {
            Ok(reason) => {
                let change = match self.audience {
                    Audience::CommandLine => "--no-repo",
                    Audience::Hosted => "`repo: false` in the settings",
                };
                self.notice(format!(
                    "Models may read the repository, as {reason}. {change} stops that."
                ));
                Some(Repository::new(TreeFiles(tree)))
            }
            Err(reason) => self.without_reading(reason),
        })
    }

    /// The tree for what an earlier run read of it, whatever the topic is about. It adds no notice.
    pub(crate) async fn tree(&self, topic: Topic<'_>) -> Result<Option<Repository>, Error> {
        let repo = self.settings.repo;
        let may_read = |repository: &git::Repository| {
            repo == Repo::Always || repo == Repo::Auto && !holds_home(repository.root())
        };
        let Some(repository) = git::Repository::open(&self.cwd).await.ok().filter(may_read) else {
            return Ok(None);
        };
        Ok(self.open_tree(repository, topic).await?.ok().map(TreeFiles).map(Repository::new))
    }

    fn without_reading(&self, reason: &str) -> Option<Repository> {
        let change = match (self.audience, &self.settings.repo_origin) {
            (Audience::CommandLine, _) => "--repo lets them",
            (Audience::Hosted, Origin::Default) => "`repo: true` in your settings lets them",
            (Audience::Hosted, _) => "Change that to let them",
        };
        self.notice(format!("Models did not read the repository, as {reason}. {change}."));
        None
    }

    /// The outer error is in the settings.
    async fn open_tree(
        &self,
        repository: git::Repository,
        topic: Topic<'_>,
    ) -> Result<Result<TreeReader, git::Error>, Error> {
        let admission = self.admission()?;
        let (mut tree, documents) = match topic {
            Topic::Target(target, _) if target.is_change() => (target.tree.clone(), &[][..]),
            Topic::Target(target, _) => (target.tree.clone(), &target.documents[..]),
            Topic::Question(_) => (Tree::WORKING, &[][..]),
        };
        let root = repository.root().canonicalize().unwrap_or_else(|_| repository.root().into());
        let given = documents.iter().filter_map(|document| {
            let file = self.cwd.join(&document.path).canonicalize().ok()?;
            Some(slashed(file.strip_prefix(&root).ok()?))
        });
        let given = given.collect();
        let is_asked_for =
            self.settings.repo == Repo::Always && self.settings.repo_origin == Origin::Flag;
        let open = async {
            if let (Tree::Working { untracked }, true) = (&mut tree, is_asked_for) {
                untracked.extend(repository.untracked_paths().await?);
            }
            if let Tree::Working { untracked } = &mut tree {
                let withheld = topic.withheld_as_untracked();
                untracked.retain(|path| !is_private_path(path) && !withheld.contains(&**path));
            }
            Ok(TreeReader::open(repository, &tree, admission).await?.without(given))
        };
        Ok(open.await)
    }
}

/// Such a repository keeps a person's settings and papers, and is not what any plan is about.
fn holds_home(root: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    home.zip(root.canonicalize().ok()).is_some_and(|(home, root)| home.starts_with(root))
}
