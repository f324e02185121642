//! One run of `git`, with the user's settings kept from changing its output or starting programs.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use backend::process::{Cap, End, Output, Process};

use super::{Error, lossy};

const TIMEOUT: Duration = Duration::from_secs(120);
/// Enough for a list of a million paths.
const MOST_OUTPUT: usize = 128 << 20;

/// These are all that plumbing commands heed. Git reads `/dev/null` as nothing on Windows too.
const SETTINGS: &[&str] = &[
    "core.bigFileThreshold=512m",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.ignoreStat=false",
    "core.looseCompression=0",
    "core.quotePath=false",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "diff.suppressBlankEmpty=false",
];
const UNSET: &[&str] = &[
    "GIT_ATTR_SOURCE",
    "GIT_DIFF_OPTS",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
];

/// Git sets these for its hooks. They tie every git command to the hook's repository.
pub const HOOK_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_WORK_TREE",
];

pub(crate) struct Git {
    command: Command,
    name: &'static str,
    args: Vec<OsString>,
    stdin: Vec<u8>,
    most_output: usize,
}

impl Git {
    pub fn new(folder: &Path, name: &'static str) -> Self {
        let mut command = Command::new("git");
        // In English, since some messages are matched.
        command.arg("-C").arg(folder).env("LC_ALL", "C").env("GIT_TERMINAL_PROMPT", "0");
        command.env("GIT_OPTIONAL_LOCKS", "0");
        for name in UNSET.iter().chain(HOOK_VARIABLES) {
            command.env_remove(name);
        }
        let git =
            Self { command, name, args: Vec::new(), stdin: Vec::new(), most_output: MOST_OUTPUT };
        SETTINGS.iter().fold(git, |git, setting| git.setting(setting))
    }

    pub fn setting(mut self, setting: &str) -> Self {
        self.command.args(["-c", setting]);
        self
    }

    pub fn folder(mut self, folder: &Path) -> Self {
        self.command.arg("-C").arg(folder);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    pub fn stdin(self, stdin: impl Into<Vec<u8>>) -> Self {
        Self { stdin: stdin.into(), ..self }
    }

    /// Past this, git is stopped and the error is [`Error::TooLarge`].
    pub fn most_output(self, most_output: usize) -> Self {
        Self { most_output, ..self }
    }

    pub async fn bytes(self) -> Result<Vec<u8>, Error> {
        self.run(false).await.map(Option::unwrap_or_default)
    }

    pub async fn text(self) -> Result<String, Error> {
        Ok(lossy(self.bytes().await?.trim_ascii_end()))
    }

    /// For a command that says "there is none" by exiting with 1.
    pub async fn answer(self) -> Result<Option<String>, Error> {
        Ok(self.run(true).await?.map(|bytes| lossy(bytes.trim_ascii_end())))
    }

    /// The first tens of kilobytes, after which git is stopped.
    pub async fn start(self) -> Result<Vec<u8>, Error> {
        Ok(self.most_output(64 * 1024).output().await?.stdout)
    }

    /// For a caller that talks to git itself.
    pub fn into_command(mut self) -> Command {
        self.command.arg(self.name).args(&self.args);
        self.command
    }

    async fn output(mut self) -> Result<Output, Error> {
        self.command.arg(self.name).args(&self.args);
        let process = Process::new(self.command, TIMEOUT).stdin(self.stdin);
        process.cap(Cap::Fail(self.most_output)).run().await.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Error::NoGit,
            _ => Error::Failed { command: self.name.into(), message: error.to_string() },
        })
    }

    async fn run(self, may_find_none: bool) -> Result<Option<Vec<u8>>, Error> {
        let name = self.name;
        let failed = |message| Error::Failed { command: name.into(), message };
        let output = self.output().await?;
        match output.end {
            End::Exited(status) if status.success() => Ok(Some(output.stdout)),
            End::Exited(status) if may_find_none && status.code() == Some(1) => Ok(None),
            End::TooMuchOutput => Err(Error::TooLarge),
            End::TimedOut => Err(failed(format!("no answer in {} s", TIMEOUT.as_secs()))),
            End::Exited(_) | End::Stopped => {
                Err(failed(lossy(output.stderr.trim_ascii()).chars().take(1000).collect()))
            }
        }
    }
}
