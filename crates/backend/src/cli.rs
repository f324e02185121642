//! What the backends that start a program have in common.

mod backend;
mod flags;
mod folder;
mod program;
pub mod route;
mod service;

use std::ffi::OsStr;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::sync::mpsc::UnboundedReceiver;

pub use backend::CliBackend;
pub use flags::{Flag, Rejected};
pub use folder::Folder;
pub use service::service_failure;

use crate::environment::{NETWORK, is_listed};
use crate::failure::excerpt;
use crate::process::{End, Grace, Output, Process};
use crate::{
    CHILD_MARKER, Config, Description, Details, Failure, FailureKind, Probe, Readiness, model,
};
use route::Route;

/// For questions that a program answers by itself, such as its version.
pub const QUICK: Duration = Duration::from_secs(30);
/// How long a program may take to exit once its reply is whole.
const WIND_DOWN: Duration = Duration::from_secs(2);

/// The fixed facts about one program.
pub struct Vendor {
    pub program: &'static str,
    pub install: &'static str,
    /// Where its own installer puts it, under the home folder.
    pub home_folders: &'static [&'static str],
    /// The release on which the isolation was proved.
    pub tested_version: &'static str,
    /// Variables that lead to its login, and choose its route and model. They always pass.
    pub login_variables: &'static [&'static str],
    /// Variables that make it bill an API. They pass only when the settings allow that.
    pub billing_variables: &'static [&'static str],
    /// Where it looks for an API key. Otherwise a key keeps the name that the user gave it.
    pub key_variable: Option<&'static str>,
}

pub struct Cli {
    pub config: Config,
    pub route: Route,
    vendor: &'static Vendor,
    /// The names of variables that pass although the vendor's lists lack them.
    passed: Vec<String>,
    release: OnceLock<Option<String>>,
}

/// What a line of output means for the run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    More,
    /// The last line that matters.
    Done,
    /// Going on would spend quota for nothing.
    Stop,
}

/// How a program ended, for when its output does not say what happened.
#[derive(Debug, Default)]
pub struct Ending {
    pub code: Option<i32>,
    pub stderr: String,
}

impl Ending {
    fn of(output: &Output) -> Self {
        let code = match output.end {
            End::Exited(status) => status.code(),
            _ => None,
        };
        Self { code, stderr: String::from_utf8_lossy(&output.stderr).into_owned() }
    }

    /// The exit code, and the line of stderr that is most likely to give the cause.
    pub fn cause(&self) -> String {
        let mut lines = self.stderr.lines().map(str::trim).filter(|line| !line.is_empty());
        let error = lines.clone().rfind(|line| line.to_lowercase().contains("error"));
        let how = self.code.map_or("killed".to_owned(), |code| format!("exit code {code}"));
        match error.or(lines.next_back()) {
            Some(line) => format!("{how}: {}", excerpt(line)),
            None => how,
        }
    }

    pub fn into_failure(self) -> Failure {
        match self.code {
            Some(0) => Failure::empty(),
            _ => Failure::crashed(&self.cause()),
        }
    }
}

impl Cli {
    pub fn new(config: &Config, vendor: &'static Vendor) -> Self {
        let mut cli = Self {
            config: config.clone(),
            route: Route::default(),
            vendor,
            passed: Vec::new(),
            release: OnceLock::new(),
        };
        let expand = |word: &String| program::expand_home(word, &config.environment);
        cli.config.command = config.command.iter().map(expand).collect();
        if cli.is_vendors() {
            for (name, value) in program::take_assignments(&mut cli.config.command) {
                cli.pass(&name, Some(&expand(&value)));
            }
        }
        cli
    }

    fn is_vendors(&self) -> bool {
        !self.vendor.program.is_empty()
    }

    /// Lets the program see this variable, with this value or the one that it has.
    pub fn pass(&mut self, name: &str, value: Option<&str>) {
        value.into_iter().for_each(|value| self.config.environment.set(name, value));
        self.passed.push(name.to_owned());
    }

    /// Takes a variable from the program's own settings if it bears on the route, and says so.
    /// One that bills still passes only when our settings allow that.
    pub fn adopt(&mut self, name: &str, value: &str) -> bool {
        let Vendor { login_variables, billing_variables, .. } = *self.vendor;
        let lists = [NETWORK, login_variables, billing_variables];
        let is_carried = lists.iter().any(|list| is_listed(name, list));
        if is_carried {
            self.config.environment.set(name, value);
        }
        is_carried
    }

    pub fn name(&self) -> &str {
        self.config.command.first().map_or(self.vendor.program, String::as_str)
    }

    /// Looks on the PATH, and then where installers put programs. On Windows this also finds
    /// npm's `.cmd` shims.
    pub fn locate(&self) -> Result<PathBuf, Probe> {
        let (environment, here) = (&self.config.environment, std::env::current_dir());
        let here = here.unwrap_or_default();
        let elsewhere = |_| {
            let folders = program::usual_folders(environment, self.vendor.home_folders);
            which::which_in(self.name(), std::env::join_paths(folders).ok(), &here)
        };
        which::which_in(self.name(), environment.path(), &here).or_else(elsewhere).map_err(|_| {
            let detail = format!("`{}` is not installed, or not on the PATH", self.name());
            Probe::unready(Readiness::NotInstalled, detail, self.vendor.install)
        })
    }

    /// As [`Config::describe`], with what the program's own settings add.
    pub fn describe(&self, streams: bool, reads_repository: bool) -> Description {
        let (mut config, route) = (self.config.clone(), &self.route);
        config.model = route.model.clone().or(config.model);
        config.effort = route.effort.clone().or(config.effort);
        config.context_tokens = config.context_tokens.or(route.context_tokens);
        let mut description = config.describe(streams, reads_repository);
        if route.via.is_some() || !route.terms.is_empty() {
            description.fingerprint.push_str(&record::Key::of(&(
                "route",
                &route.via,
                &route.terms,
            )));
        }
        description
    }

    /// Its release, if that decides which model answers.
    pub fn model_source(&self) -> Option<String> {
        let model = self.route.model.as_ref().or(self.config.model.as_ref());
        let chooses = self.is_vendors() && !model.is_some_and(|name| model::is_exact(name));
        self.release
            .get_or_init(|| program::release(&self.locate().ok().filter(|_| chooses)?))
            .clone()
    }

    /// All that needs no process.
    pub fn details(&self, description: Description) -> Details {
        Details { program: self.locate().ok(), via: self.route.via.clone(), ..description.into() }
    }

    pub fn folder(&self) -> Result<Folder, Failure> {
        Folder::new(&self.config.environment.temp())
    }

    /// The program in an empty folder, with only the variables that it may see.
    pub fn command(&self, folder: &Folder) -> Result<Command, Failure> {
        self.command_with(folder, self.config.command.get(1..).unwrap_or_default())
    }

    /// The same, with these arguments in place of those in the settings.
    pub fn command_with(&self, folder: &Folder, arguments: &[String]) -> Result<Command, Failure> {
        let program = self.locate().map_err(Probe::into_failure)?;
        let mut command = Command::new(&program);
        command.args(arguments).current_dir(folder.empty()).env_clear().envs(self.variables());
        // A launcher that was found elsewhere needs the `node` beside it.
        let path = self.config.environment.path();
        let mut folders: Vec<_> = path.iter().flat_map(std::env::split_paths).collect();
        let own_folder = program.parent().map(Path::to_owned);
        folders.extend(own_folder.filter(|own| !self.is_given_by_path() && !folders.contains(own)));
        command.envs(std::env::join_paths(folders).map(|path| ("PATH", path)));
        // What it leaves in its temporary folder, such as a crash report, goes with ours.
        command.envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, folder.temp())));
        command.env(CHILD_MARKER, "1").env("NO_COLOR", "1");
        Ok(command)
    }

    fn is_given_by_path(&self) -> bool {
        self.name().contains(std::path::is_separator)
    }

    /// The user's variables that the program may see. Of two with one name, the later counts.
    pub fn variables(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        let (config, vendor) = (&self.config, self.vendor);
        let billing = if config.allow_api_key { vendor.billing_variables } else { &[] };
        let lists = [vendor.login_variables, billing].into_iter();
        let listed = lists.flat_map(|list| config.environment.allowed(list));
        let passed = self
            .passed
            .iter()
            .filter_map(|name| Some((OsStr::new(name), config.environment.get(name)?)));
        let key = vendor.key_variable.or(config.api_key_env.as_deref()).zip(config.secret());
        let key =
            key.filter(|_| config.may_bill()).map(|(name, key)| (name.as_ref(), key.as_ref()));
        listed.map(|(name, value)| (name.as_os_str(), value.as_os_str())).chain(passed).chain(key)
    }

    /// Asks the program something that costs no quota.
    pub async fn ask(&self, arguments: &[&str]) -> Result<(Vec<u8>, Ending), Failure> {
        let folder = self.folder()?;
        let mut command = self.command(&folder)?;
        command.args(arguments);
        self.run_briefly(command, "").await
    }

    /// Such a question is the first thing that a run starts, so it is what refreshes a login.
    pub async fn run_briefly(
        &self,
        command: Command,
        stdin: &str,
    ) -> Result<(Vec<u8>, Ending), Failure> {
        let output = Process::new(command, QUICK).stdin(stdin).grace(Grace::Finish).run().await;
        let output = output.map_err(|error| self.cannot_start(&error))?;
        if output.end == End::TimedOut {
            let message = format!("`{}` did not answer within {QUICK:?}", self.name());
            return Err(Failure::new(FailureKind::Timeout, message));
        }
        let ending = Ending::of(&output);
        Ok((output.stdout, ending))
    }

    /// The checks that need no process.
    pub fn require_basics(&self) -> Result<(), Probe> {
        self.locate()?;
        self.config.environment.require_network()?;
        self.config.require_named_key()?;
        self.route.obstacle.clone().map_or(Ok(()), Err)
    }

    pub fn broken(&self, cause: &str, status_command: &str) -> Probe {
        let detail = format!("its login could not be checked ({cause})");
        let fix = format!("run `{} {status_command}` to see why", self.name());
        Probe::unready(Readiness::Broken, detail, fix)
    }

    pub async fn version(&self) -> Option<String> {
        let (stdout, _) = self.ask(&["--version"]).await.ok()?;
        let is_version = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit());
        String::from_utf8_lossy(&stdout).split_whitespace().find(is_version).map(excerpt)
    }

    /// For a rejected flag that we cannot do without.
    pub fn unsupported(&self, flag: &str) -> Probe {
        let Vendor { program, install, tested_version, .. } = self.vendor;
        Probe::unready(
            Readiness::UnsupportedVersion,
            format!("this version rejects `{}`, which a safe call needs", excerpt(flag)),
            format!(
                "{program} {tested_version} is known to work: if yours is older, {install}; \
                 if newer, update challenge-plans"
            ),
        )
    }

    /// Runs a call, handing over each line of its output. The guard imposes the deadline.
    pub async fn stream(
        &self,
        command: Command,
        stdin: String,
        on_line: impl FnMut(&[u8]) -> Progress + Send,
    ) -> Result<Ending, Failure> {
        self.converse(command, stdin, None, on_line).await
    }

    /// The same, with stdin kept open for `more`.
    pub async fn converse(
        &self,
        command: Command,
        stdin: String,
        more: Option<UnboundedReceiver<String>>,
        on_line: impl FnMut(&[u8]) -> Progress + Send,
    ) -> Result<Ending, Failure> {
        let process = Process::new(command, Duration::MAX).stdin(stdin).more_stdin(more);
        self.follow(process, on_line).await
    }

    /// As [`Cli::stream`], with the lines of stderr among those of stdout.
    pub async fn stream_with_log(
        &self,
        command: Command,
        stdin: String,
        on_line: impl FnMut(&[u8]) -> Progress + Send,
    ) -> Result<Ending, Failure> {
        self.follow(Process::new(command, Duration::MAX).stdin(stdin).merge_stderr(), on_line).await
    }

    async fn follow(
        &self,
        process: Process,
        mut on_line: impl FnMut(&[u8]) -> Progress + Send,
    ) -> Result<Ending, Failure> {
        let done = Notify::new();
        let grace = if self.is_vendors() { Grace::Login } else { Grace::Short };
        let run = process.grace(grace).stream(|line| {
            match on_line(line) {
                Progress::More => {}
                Progress::Done => done.notify_one(),
                Progress::Stop => return ControlFlow::Break(()),
            }
            ControlFlow::Continue(())
        });
        let wound_down = async {
            done.notified().await;
            tokio::time::sleep(WIND_DOWN).await;
        };
        tokio::select! {
            output = run => self.ending(output),
            () = wound_down => Ok(Ending::default()),
        }
    }

    pub fn ending(&self, output: std::io::Result<Output>) -> Result<Ending, Failure> {
        match output.map_err(|error| self.cannot_start(&error))? {
            Output { end: End::TooMuchOutput, .. } => Err(Failure::flood()),
            output => Ok(Ending::of(&output)),
        }
    }

    fn cannot_start(&self, error: &std::io::Error) -> Failure {
        let message = format!("`{}` cannot be started ({error}); install it again", self.name());
        Failure::new(FailureKind::Unusable, message)
    }
}
