//! Branches, ranges and the messages of commits.

use super::{Change, Commit, Error, Repository, fields, lossy};

/// Tried in order when no remote says which branch is the default.
const USUAL_DEFAULTS: [&str; 4] = ["main", "master", "trunk", "develop"];

/// What `--base NAME` compares with.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Base {
    /// The name's upstream branch, if HEAD left that later than it left the name.
    pub upstream: Option<String>,
    pub tip: Commit,
    /// Where HEAD left it.
    pub fork: Commit,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LoggedCommit {
    pub commit: Commit,
    pub is_merge: bool,
    pub message: String,
}

/// The pathspec that leaves out the file at this path from the root.
pub fn all_but(path: &str) -> String {
    format!(":(top,literal,exclude){path}")
}

impl Repository {
    /// A local branch often lags behind the one from which work was started, and comparing with it
    /// would make other people's commits part of the change.
    pub async fn base(&self, name: &str) -> Result<Base, Error> {
        let local = Base {
            upstream: None,
            fork: self.merge_base(name).await?,
            tip: self.commit(name).await?,
        };
        let Some(upstream) = self.remote_upstream(name).await? else { return Ok(local) };
        let Ok(fork) = self.merge_base(&upstream).await else { return Ok(local) };
        if fork == local.fork
            || self.common_ancestor(&fork, &local.fork).await? != Some(local.fork.clone())
        {
            return Ok(local);
        }
        Ok(Base { tip: self.commit(&upstream).await?, upstream: Some(upstream), fork })
    }

    /// Such as `origin/main` for `main`. None if the name is no local branch, or follows another name.
    async fn remote_upstream(&self, name: &str) -> Result<Option<String>, Error> {
        let list = self.git("for-each-ref").args(["--format=%(refname) %(upstream)"]);
        let branch = format!("refs/heads/{name}");
        let listed = list.args([&branch]).text().await?;
        let upstream = listed.strip_prefix(&format!("{branch} refs/remotes/"));
        Ok(upstream.filter(|upstream| upstream.ends_with(&format!("/{name}"))).map(String::from))
    }

    pub(super) async fn common_ancestor(
        &self,
        a: &Commit,
        b: &Commit,
    ) -> Result<Option<Commit>, Error> {
        Ok(self.git("merge-base").args([&a.0, &b.0]).answer().await?.map(Commit))
    }

    /// The commits that `to` has and `from` lacks, as one change.
    pub async fn range(&self, from: &str, to: &str) -> Result<Change, Error> {
        let (start, end) = (self.commit(from).await?, self.commit(to).await?);
        match self.common_ancestor(&start, &end).await? {
            Some(fork) if fork == end && start != end => {
                Err(Error::BackwardRange { from: from.into(), to: to.into() })
            }
            Some(fork) => Ok(Change::Range { from: fork, to: end }),
            None if self.shallow => Err(Error::Shallow(from.into())),
            None => Err(Error::Unrelated(from.into(), to.into())),
        }
    }

    /// The branch that work is merged into: by its local name, if there is such a branch.
    pub async fn default_branch(&self) -> Result<String, Error> {
        self.commit("HEAD").await?;
        let of_origin = self.git("symbolic-ref").args(["--quiet", "refs/remotes/origin/HEAD"]);
        let of_origin = of_origin.answer().await?;
        let of_origin =
            of_origin.as_ref().and_then(|name| name.strip_prefix("refs/remotes/origin/"));
        let configured = self.git("config").args(["init.defaultBranch"]).answer().await?;
        for name in of_origin.into_iter().chain(configured.as_deref()).chain(USUAL_DEFAULTS) {
            for (kind, name) in [("heads", name.to_owned()), ("remotes", format!("origin/{name}"))]
            {
                if self.find(&format!("refs/{kind}/{name}")).await?.is_some() {
                    return Ok(name);
                }
            }
        }
        Err(Error::NoDefaultBranch)
    }

    /// The commits of a change, oldest first. Of a longer change, only the last `most`.
    pub async fn commits(&self, change: &Change, most: usize) -> Result<Vec<LoggedCommit>, Error> {
        let (most, range) = match change {
            Change::Staged => return Ok(Vec::new()),
            Change::Since(from) => (most, format!("{from}..HEAD")),
            Change::Range { from, to } => (most, format!("{from}..{to}")),
            Change::Commit(commit) => (1, commit.to_string()),
        };
        let options = ["--topo-order", "--reverse", "--encoding=UTF-8", "--format=%P%n%B%x00"];
        let list = self.git("rev-list").args(options).args([format!("--max-count={most}"), range]);
        let listed = list.args(["--"]).bytes().await?;
        // Each is a line `commit ID`, a line of parents, and the message.
        let parse = |entry: String| {
            let (id, rest) = entry.trim_start().strip_prefix("commit ")?.split_once('\n')?;
            let (parents, message) = rest.split_once('\n')?;
            let (is_merge, message) = (parents.contains(' '), message.trim().into());
            Some(LoggedCommit { commit: Commit(id.into()), is_merge, message })
        };
        Ok(fields(&listed).map(lossy).filter_map(parse).collect())
    }

    /// The commits of a change in which to look for the file at `path` as it stood when the work
    /// began: the last that edited it before any file but the `plans` changed, and each later one.
    pub async fn versions_from_first_work(
        &self,
        change: &Change,
        path: &str,
        plans: &[String],
    ) -> Result<Vec<Commit>, Error> {
        let (from, to) = match change {
            Change::Staged | Change::Commit(_) => return Ok(Vec::new()),
            Change::Since(from) => (from, "HEAD".into()),
            Change::Range { from, to } => (from, to.to_string()),
        };
        let list = async |to: &str, pathspecs: &[String]| {
            let range = format!("{from}..{to}");
            let list = self.git("rev-list").args(["--topo-order", "--reverse", &range, "--"]);
            let listed = list.args(pathspecs).text().await?;
            Ok::<Vec<_>, Error>(listed.lines().map(|id| Commit(id.into())).collect())
        };
        let file = [format!(":(top,literal){path}")];
        let versions = list(&to, &file).await?;
        if versions.len() < 2 {
            return Ok(versions);
        }
        let work: Vec<_> =
            [":/".into()].into_iter().chain(plans.iter().map(|p| all_but(p))).collect();
        let drafts = match list(&to, &work).await?.first() {
            Some(first) => list(&first.0, &file).await?.iter().filter(|c| *c != first).count(),
            None => versions.len(),
        };
        Ok(versions.into_iter().skip(drafts.saturating_sub(1)).collect())
    }

    /// Whether a merge has lines that none of its parents has, as a resolved conflict does.
    pub async fn has_own_lines(&self, merge: &Commit) -> Result<bool, Error> {
        let options = ["--cc", "--text", "--no-commit-id", "--no-ext-diff", "--no-textconv"];
        let combined = self.git("diff-tree").args(options).args([&merge.0]);
        Ok(!combined.bytes().await?.trim_ascii().is_empty())
    }
}
