//! A program and everything that it starts.

use std::io;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

#[cfg(target_os = "linux")]
use super::{descendants::Descendants, mark::Mark};

#[cfg(unix)]
type Handle = std::os::fd::OwnedFd;
#[cfg(windows)]
type Handle = std::os::windows::io::OwnedHandle;

/// How long a program gets to end before it is killed. One that ends at once costs no wait.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grace {
    Short,
    /// For a program that may be saving a refreshed login. The old token is spent by then, so
    /// killing it logs the user out.
    Login,
    /// The same, for a program that soon ends by itself and is first left to do so.
    Finish,
}

const SHORT_GRACE: Duration = Duration::from_secs(1);
/// The same for a drop, which blocks the thread.
const SHORT_DROP_GRACE: Duration = Duration::from_millis(200);
const LOGIN_GRACE: Duration = Duration::from_secs(5);

impl Grace {
    fn or_short(self, short: Duration) -> Duration {
        if self == Self::Short { short } else { LOGIN_GRACE }
    }
}

pub struct Pipes {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
}

pub struct Tree {
    child: Box<dyn ChildWrapper>,
    #[cfg(target_os = "linux")]
    descendants: Descendants,
    grace: Grace,
    stopped: bool,
    #[cfg(unix)]
    _watched: Option<super::watchdog::Watched>,
}

impl Tree {
    pub fn spawn(
        mut command: Command,
        merge_stderr: bool,
        grace: Grace,
    ) -> io::Result<(Self, Pipes)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(target_os = "linux")]
        let mark = Mark::put_on(&mut command);
        let mut merged = None;
        if merge_stderr {
            let (reader, writer) = io::pipe()?;
            command.stdout(writer.try_clone()?).stderr(writer);
            merged = Some(ChildStdout::from_std(Handle::from(reader).into())?);
        }

        #[cfg(unix)]
        let starting = super::watchdog::Starting::new(&mut command);
        let mut command = CommandWrap::from(tokio::process::Command::from(command));
        // A session rather than a bare group: a prompt on /dev/tty then fails instead of hanging.
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessSession);
        // SIGTERM, because Node launchers pass it on, while SIGKILL would orphan their child.
        #[cfg(target_os = "linux")]
        command.wrap(process_wrap::tokio::PropagateThreadDeath::default());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::KillOnDrop).wrap(process_wrap::tokio::JobObject);

        let mut child = command.spawn()?;
        let pipes = Pipes {
            stdin: child.stdin().take(),
            stdout: merged.or(child.stdout().take()),
            stderr: child.stderr().take(),
        };
        let tree = Self {
            #[cfg(unix)]
            _watched: child.id().map(|group| starting.watch(group)),
            child,
            #[cfg(target_os = "linux")]
            descendants: Descendants::new(mark),
            grace,
            stopped: false,
        };
        Ok((tree, pipes))
    }

    /// Waits for the program alone, not for what it leaves behind.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.inner_mut().wait().await
    }

    pub async fn stop(&mut self) {
        if self.ask_to_end() {
            let _ = tokio::time::timeout(self.grace.or_short(SHORT_GRACE), self.wait()).await;
        }
        self.kill();
        let _ = tokio::time::timeout(SHORT_GRACE, self.wait()).await;
    }

    /// Whether there was a way to ask, and anyone to hear it.
    fn ask_to_end(&mut self) -> bool {
        // It has no id once it has been waited for.
        #[cfg(target_os = "linux")]
        if let Some(id) = self.child.id() {
            self.descendants.note(id);
        }
        #[cfg(unix)]
        {
            const SIGTERM: i32 = 15;
            self.child.signal(SIGTERM).is_ok()
        }
        #[cfg(not(unix))]
        false
    }

    fn kill(&mut self) {
        // This fails only when nothing is left to kill.
        let _ = self.child.start_kill();
        #[cfg(target_os = "linux")]
        self.descendants.kill();
        self.stopped = true;
    }

    fn block_until_ended(&mut self, most: Duration) {
        let start = Instant::now();
        while matches!(self.child.inner_mut().try_wait(), Ok(None)) && start.elapsed() < most {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        if self.stopped {
            return;
        }
        if self.grace == Grace::Finish {
            self.block_until_ended(LOGIN_GRACE);
        }
        if self.ask_to_end() {
            self.block_until_ended(self.grace.or_short(SHORT_DROP_GRACE));
        }
        self.kill();
        // Its folder is removed next, which a dying program could still write to.
        self.block_until_ended(SHORT_DROP_GRACE);
    }
}
