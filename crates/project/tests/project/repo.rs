//! A real temporary repository.

use std::ops::Deref;
use std::process::Command;

use challenge_plans_project::git::Repository;

use crate::folder::Folder;

pub struct Repo(Folder);

impl Deref for Repo {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.0
    }
}

impl Repo {
    pub fn empty() -> Self {
        let repo = Self(Folder::new());
        repo.git("init -b main");
        repo
    }

    /// `files` are committed on `main`, and the branch `work` is checked out.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let repo = Self::empty();
        repo.commit(files);
        repo.git("checkout -b work");
        repo
    }

    /// Made by `command`, which gets the new folder as its last argument.
    pub fn derived(&self, command: &str) -> Self {
        let repo = Self(Folder::new());
        self.git(&format!("{command} '{}'", repo.path().display()));
        repo
    }

    pub fn commit(&self, files: &[(&str, &str)]) {
        for (path, text) in files {
            self.write(path, text);
        }
        self.git("add -A");
        self.git("commit --allow-empty -m change");
    }

    #[track_caller]
    pub fn git(&self, args: &str) -> String {
        self.try_git(args).unwrap()
    }

    pub fn try_git(&self, args: &str) -> Result<String, String> {
        let settings = [
            "user.name=Test",
            "user.email=test@example.com",
            "protocol.file.allow=always",
            "gc.auto=0",
        ];
        let mut git = Command::new("git");
        git.env_clear().envs(
            std::env::vars_os().filter(|(name, _)| !name.to_string_lossy().starts_with("GIT_")),
        );
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        git.args(settings.iter().flat_map(|setting| ["-c", setting]));
        let output =
            git.args(shlex::split(args).unwrap()).current_dir(self.path()).output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
    }

    pub async fn open(&self) -> Repository {
        self.open_in("").await
    }

    pub async fn open_in(&self, folder: &str) -> Repository {
        Repository::open(&self.path().join(folder)).await.unwrap()
    }
}
