//! Finds the repository that a folder is in, also from inside a git hook.

use std::env;
use std::path::{Path, PathBuf};

use super::{Error, Git, Repository};

impl Repository {
    /// A hook's variables describe the folder in which git started the hook, and a script may have
    /// moved on since. So they count only where they fit `cwd`.
    pub async fn open(cwd: &Path) -> Result<Self, Error> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let work_tree = variable("GIT_WORK_TREE");
        let mut named = None;
        if let Some(git_dir) = variable("GIT_DIR") {
            let git = Git::new(cwd, "rev-parse").env("GIT_DIR", git_dir);
            let git = work_tree.iter().fold(git, |git, root| git.env("GIT_WORK_TREE", root));
            let holds_cwd =
                |named: &Self| cwd.canonicalize().is_ok_and(|cwd| cwd.starts_with(&named.root));
            named = Self::ask(git, cwd).await.ok().filter(holds_cwd);
        }
        // Without an absolute work tree, git takes any current folder for the top of GIT_DIR's.
        let is_certain = work_tree.is_some_and(|root| Path::new(&root).is_absolute());
        let mut repository = match named {
            Some(named) if is_certain => named,
            named => match Self::ask(Git::new(cwd, "rev-parse"), cwd).await {
                Err(error) => named.ok_or(error)?,
                Ok(found) => found,
            },
        };
        if let Some(index) = variable("GIT_INDEX_FILE") {
            repository.take_index(index.into());
        }
        Ok(repository)
    }

    async fn ask(rev_parse: Git, cwd: &Path) -> Result<Self, Error> {
        let questions = "--show-toplevel --show-prefix --absolute-git-dir --git-path objects \
                         --is-shallow-repository";
        let answers = match rev_parse.args(questions.split(' ')).text().await {
            Err(Error::Failed { message, .. })
                if message.contains("not a git repository") || message.contains("work tree") =>
            {
                return Err(Error::NotARepository(cwd.into()));
            }
            answers => answers?,
        };
        let [root, prefix, git_dir, objects, shallow] = answers.lines().collect::<Vec<_>>()[..]
        else {
            return Err(Error::NotARepository(cwd.into()));
        };
        Ok(Self {
            root: root.into(),
            prefix: prefix.into(),
            git_dir: git_dir.into(),
            index: Path::new(git_dir).join("index"),
            objects: cwd.join(objects),
            shallow: shallow == "true",
        })
    }

    /// `git commit -a` stages into an index of its own, which it names from the root.
    fn take_index(&mut self, index: PathBuf) {
        let index = self.root.join(index);
        let Some(folder) = index.parent().and_then(|folder| folder.canonicalize().ok()) else {
            return;
        };
        let is_ours = self.git_dir.canonicalize().is_ok_and(|git_dir| git_dir == folder);
        let is_of_another_repository = !is_ours && folder.join("HEAD").is_file();
        if folder.is_dir() && !is_of_another_repository {
            self.index = index;
        }
    }
}
