//! A throwaway user, who cannot reach the real user's CLIs or logins.

use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs, panic, thread};

use serde_json::Value;
use tempfile::TempDir;

use crate::pins::Pins;
use crate::stage::{Script, Stage};
use crate::{Call, Reply, Spawn, fake, real, server, stand_in};

/// Linked one by one, since their folder may also hold the user's own CLIs.
const BASICS: &str = "awk basename bash cat chmod cp cut date diff dirname echo env false find git \
    grep head kill ln ls mkdir mktemp mv printf ps readlink rm sed sh sleep sort tail tee test \
    touch tr true uname wc which yes";

/// Long enough for a heavily loaded machine. Only a failing test waits that long.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Login {
    /// With a subscription.
    Ready,
    /// With a saved API key instead.
    ApiKey,
    LoggedOut,
    /// Not on the PATH.
    Missing,
}

#[derive(Debug, Clone)]
pub struct Run {
    /// Negative for a signal.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    /// Those made during this run.
    pub calls: Vec<Call>,
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        let Self { code, stdout, stderr, .. } = self;
        serde_json::from_str(stdout).unwrap_or_else(|error| {
            panic!("stdout is not JSON ({error}); exit code {code}\n{stdout}\n{stderr}")
        })
    }
}

/// `claude` and `codex` start out logged in.
///
/// The script may block, and is called from several threads. If it panics, so does the test.
pub struct Sandbox {
    root: PathBuf,
    stage: Arc<Stage>,
    addresses: [SocketAddr; 2],
    _folder: TempDir,
}

impl Sandbox {
    /// With fake CLIs, which need only Rust.
    pub fn fake(script: impl Fn(&Call) -> Reply + Send + Sync + 'static) -> Self {
        Self::new(Box::new(script), None)
    }

    /// With the pinned real CLIs, which talk to the mock server.
    pub fn real(script: impl Fn(&Call) -> Reply + Send + Sync + 'static) -> Self {
        Self::new(Box::new(script), Some(Pins::get()))
    }

    fn new(script: Box<Script>, pins: Option<&'static Pins>) -> Self {
        let folder = tempfile::Builder::new().prefix("sandbox-").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["bin", "home", "project", "tmp"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = ["/usr/bin", "/bin"].map(PathBuf::from).into_iter();
        let folders: Vec<_> = folders.chain(env::split_paths(&path)).collect();
        for name in BASICS.split_whitespace() {
            if let Some(program) = folders.iter().map(|f| f.join(name)).find(|p| p.is_file()) {
                symlink(program, root.join("bin").join(name)).unwrap();
            }
        }

        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let addresses = listeners.each_ref().map(|listener| listener.local_addr().unwrap());
        let [for_models, for_stand_ins] = listeners;
        let stage = Stage::new(script, pins, addresses[0]);
        stage.serve(for_models, server::handle);
        stage.serve(for_stand_ins, stand_in::handle);

        let sandbox = Self { root, stage, addresses, _folder: folder };
        sandbox.write("../bin/.address", addresses[1].to_string());
        let git = "[user]\nname = Test\nemail = test@example.test\n[init]\ndefaultBranch = main\n";
        sandbox.write_home(".gitconfig", git);
        sandbox.with("claude", Login::Ready).with("codex", Login::Ready)
    }

    /// See [`Sandbox::set`].
    #[must_use]
    pub fn with(self, program: &str, login: Login) -> Self {
        self.set(program, login);
        self
    }

    /// Sets the state of a vendor's CLI. `copilot` and `opencode` answer only when they are real.
    /// Any other name adds a CLI that reads a prompt
    /// on stdin, or from `--file PATH`, and prints the reply.
    pub fn set(&self, program: &str, login: Login) {
        let link = self.root.join("bin").join(program);
        match (login, link.exists()) {
            (Login::Missing, true) => fs::remove_file(link).unwrap(),
            (Login::Missing, false) | (_, true) => {}
            (_, false) => symlink(stand_in::PROGRAM, link).unwrap(),
        }
        // Its first use may install it, which must not count against a call's time.
        if let Some(pins) = self.stage.pins {
            pins.command(program);
        }
        real::save_login(&self.home(), program, login).unwrap();
        self.stage.state().logins.insert(program.to_owned(), login);
    }

    /// Makes the fake CLIs reject a flag, or one of codex's features or settings.
    pub fn forget_flag(&self, name: &str) {
        self.stage.state().unknown_flags.push(name.to_owned());
    }

    /// Makes the server grant a refresh of codex's login after this time, instead of refusing it.
    pub fn allow_refresh(&self, time: Duration) {
        self.stage.state().refresh_time = Some(time);
    }

    /// The path of each request so far that was not for a model.
    pub fn side_requests(&self) -> Vec<String> {
        self.stage.state().side_requests.clone()
    }

    /// What the real `program` printed, from `recordings/`.
    pub fn recording(program: &str, name: &str) -> String {
        fake::recording(program, name)
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// Where commands run.
    pub fn project(&self) -> PathBuf {
        self.root.join("project")
    }

    pub fn tmp(&self) -> PathBuf {
        self.root.join("tmp")
    }

    /// The mock server, without `/v1`. The `openai` and `anthropic` backends can use it too.
    pub fn url(&self) -> String {
        format!("http://{}", self.stage.server)
    }

    /// The whole environment of a command.
    pub fn variables(&self) -> Vec<(String, String)> {
        // CLIs are also looked for in the home folder and in Homebrew's, so both are made up.
        let folders =
            [("HOME", "home"), ("PATH", "bin"), ("TMPDIR", "tmp"), ("HOMEBREW_PREFIX", "brew")];
        let folders =
            folders.map(|(name, folder)| (name, self.root.join(folder).display().to_string()));
        let fixed = [("LANG", "C.UTF-8"), ("TZ", "UTC"), ("GIT_CONFIG_NOSYSTEM", "1")];
        let fixed = fixed.map(|(name, value)| (name, value.to_owned()));
        folders.into_iter().chain(fixed).map(|(name, value)| (name.to_owned(), value)).collect()
    }

    /// Writes a file in the project, with its folders.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn write_home(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        self.write(self.home().join(path), content)
    }

    /// A program, by its path or its name on the sandbox's PATH, ready to run in the project.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(self.root.join("bin").join(program.as_ref()));
        command.env_clear().envs(self.variables()).current_dir(self.project());
        command
    }

    pub fn run(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Run {
        self.run_command(self.command(program).args(arguments), "")
    }

    /// Runs what [`Sandbox::command`] gave, after any change to its arguments or variables.
    pub fn run_command(&self, command: &mut Command, stdin: impl AsRef<[u8]>) -> Run {
        let mut input = tempfile::tempfile().unwrap();
        input.write_all(stdin.as_ref()).and_then(|()| input.rewind()).unwrap();
        let earlier = self.stage.state().calls.len();
        let output = command.stdin(input).output().unwrap();
        Run {
            code: output.status.code().or(output.status.signal().map(|signal| -signal)).unwrap(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            calls: self.calls().split_off(earlier),
        }
    }

    /// Every model request so far, in order of arrival.
    pub fn calls(&self) -> Vec<Call> {
        self.raise_script_panic();
        self.stage.state().calls.clone()
    }

    /// Every start of a CLI so far.
    pub fn spawns(&self) -> Vec<Spawn> {
        self.stage.state().spawns.clone()
    }

    /// Blocks until that many calls have arrived, answered or not.
    pub fn wait_for_calls(&self, count: usize) {
        assert!(eventually(|| self.calls().len() >= count), "fewer than {count} calls were made");
    }

    /// The ids of processes that are still at work in the sandbox, once the dying have died.
    pub fn survivors(&self) -> Vec<u32> {
        eventually(|| self.processes().is_empty());
        self.processes()
    }

    /// What is left in TMPDIR.
    pub fn leftovers(&self) -> Vec<PathBuf> {
        fs::read_dir(self.tmp()).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    /// Sends a signal, such as `INT`, to one process.
    pub fn signal(&self, pid: u32, name: &str) {
        self.command("sh").args(["-c", &format!("kill -s {name} {pid}")]).output().unwrap();
    }

    /// Those whose working folder is in the sandbox. Without /proc, only the CLIs themselves.
    fn processes(&self) -> Vec<u32> {
        let Ok(entries) = fs::read_dir("/proc") else {
            let is_alive = |pid: &u32| self.run("ps", &["-p", &pid.to_string()]).code == 0;
            return self.spawns().iter().map(|spawn| spawn.pid).filter(is_alive).collect();
        };
        let is_ours = |entry: &fs::DirEntry| {
            fs::read_link(entry.path().join("cwd")).is_ok_and(|cwd| cwd.starts_with(&self.root))
        };
        let ours = entries.flatten().filter(is_ours);
        ours.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
    }

    fn raise_script_panic(&self) {
        let raised = self.stage.state().panic.take();
        if let Some(raised) = raised.filter(|_| !thread::panicking()) {
            panic::resume_unwind(raised);
        }
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        if cfg!(target_os = "linux") {
            self.processes().into_iter().for_each(|pid| self.signal(pid, "KILL"));
        }
        self.stage.state().is_closed = true;
        // A connection wakes each listener, which then sees that it is closed.
        self.addresses.iter().for_each(|address| drop(TcpStream::connect(address)));
        self.raise_script_panic();
    }
}

/// Whether it comes to hold, given all the time that a loaded machine may need.
pub fn eventually(condition: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        thread::sleep(Duration::from_millis(10));
    }
    true
}
