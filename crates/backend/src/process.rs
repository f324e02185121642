//! Runs a program so that it cannot hang us, flood us or outlive us.

mod capture;
#[cfg(target_os = "linux")]
mod descendants;
#[cfg(target_os = "linux")]
mod mark;
mod tree;
#[cfg(unix)]
mod watchdog;

use std::io;
use std::ops::ControlFlow;
use std::pin::pin;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use futures_util::future::{FusedFuture, FutureExt};
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::timeout;

use capture::Capture;
pub(crate) use tree::Grace;
use tree::Tree;
#[cfg(unix)]
pub use watchdog::is_any_running;

/// How long what a program left running may go on writing after the program has ended.
const LINGER: Duration = Duration::from_millis(100);
/// How long to wait for pipes that are held by a process that left the tree.
const PIPE_WAIT: Duration = Duration::from_millis(500);

/// A job object ends its programs when we exit, so none needs waiting for.
#[cfg(not(unix))]
pub fn is_any_running() -> bool {
    false
}

/// How many bytes of each output are kept, and what happens past that.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cap {
    /// The program is stopped, and the run ends as [`End::TooMuchOutput`].
    Fail(usize),
    /// The program goes on, and only the end of its output is kept.
    KeepTail(usize),
}

impl Cap {
    pub const DEFAULT_BYTES: usize = 16_000_000;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Exited(ExitStatus),
    TimedOut,
    TooMuchOutput,
    /// The caller of [`Process::stream`] had seen enough.
    Stopped,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Output {
    pub end: End,
    /// Empty when it was streamed.
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// Whether [`Cap::KeepTail`] dropped anything.
    pub truncated: bool,
}

impl Output {
    pub fn success(&self) -> bool {
        matches!(self.end, End::Exited(status) if status.success())
    }
}

/// What a streaming caller does with the next piece of stdout.
type Listener<'a> = dyn FnMut(&[u8]) -> ControlFlow<()> + Send + 'a;

/// One run of a program, in a process group or job object of its own and with no terminal.
///
/// The whole tree is killed when the program ends, when time runs out and when the future is
/// dropped. On Linux the program is also signalled when the thread that started it dies, so
/// start it from the runtime's own thread, never from a blocking pool.
#[derive(Debug)]
pub struct Process {
    command: Command,
    timeout: Duration,
    stdin: Vec<u8>,
    more_stdin: Option<UnboundedReceiver<String>>,
    cap: Cap,
    merge_stderr: bool,
    grace: Grace,
}

impl Process {
    /// `command` gives the program, arguments, folder and variables. Its stdio is replaced.
    pub fn new(command: Command, timeout: Duration) -> Self {
        let cap = Cap::Fail(Cap::DEFAULT_BYTES);
        Self {
            command,
            timeout,
            stdin: Vec::new(),
            more_stdin: None,
            cap,
            merge_stderr: false,
            grace: Grace::Short,
        }
    }

    /// Written at once, and then stdin is closed. It is empty by default, and never ours.
    pub fn stdin(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.stdin = bytes.into();
        self
    }

    /// Keeps stdin open, and writes each text that comes, until the senders are dropped.
    pub(crate) fn more_stdin(mut self, texts: Option<UnboundedReceiver<String>>) -> Self {
        self.more_stdin = texts;
        self
    }

    pub(crate) fn grace(mut self, grace: Grace) -> Self {
        self.grace = grace;
        self
    }

    pub fn cap(mut self, cap: Cap) -> Self {
        self.cap = cap;
        self
    }

    /// Sends stderr to stdout's pipe, which keeps the two in order.
    pub fn merge_stderr(mut self) -> Self {
        self.merge_stderr = true;
        self
    }

    /// An error means that the program could not be started or waited for.
    pub async fn run(self) -> io::Result<Output> {
        self.supervise(None).await
    }

    /// Like [`Process::run`], but hands over each line of stdout, without its line ending.
    pub async fn stream(
        self,
        mut on_line: impl FnMut(&[u8]) -> ControlFlow<()> + Send,
    ) -> io::Result<Output> {
        let mut lines = crate::lines::Lines::default();
        let mut output = self.supervise(Some(&mut |bytes| lines.push(bytes, &mut on_line))).await?;
        if matches!(output.end, End::Exited(_)) && lines.finish(&mut on_line).is_break() {
            output.end = End::Stopped;
        }
        Ok(output)
    }

    /// Like [`Process::stream`], for output that is not made of lines.
    pub(crate) async fn stream_bytes(
        self,
        mut on_bytes: impl FnMut(&[u8]) -> ControlFlow<()> + Send,
    ) -> io::Result<Output> {
        self.supervise(Some(&mut on_bytes)).await
    }

    async fn supervise(self, listener: Option<&mut Listener<'_>>) -> io::Result<Output> {
        let (mut tree, pipes) = Tree::spawn(self.command, self.merge_stderr, self.grace)?;
        let (mut stdout, mut stderr) = (Capture::new(self.cap), Capture::new(self.cap));
        let end = {
            let mut feed = pin!(
                async move {
                    if let Some(mut pipe) = pipes.stdin {
                        // A program may end without reading its input; its exit says why.
                        let _ = pipe.write_all(&self.stdin).await;
                        // A prompt can be large, and the program may run for minutes.
                        drop(self.stdin);
                        let Some(mut texts) = self.more_stdin else { return };
                        while let Some(text) = texts.recv().await {
                            let _ = pipe.write_all(text.as_bytes()).await;
                        }
                    }
                }
                .fuse()
            );
            let mut read = pin!(
                futures_util::future::try_join(
                    stdout.read(pipes.stdout, listener),
                    stderr.read(pipes.stderr, None),
                )
                .fuse()
            );
            let mut deadline = pin!(crate::awake::sleep(self.timeout));
            let mut end = loop {
                tokio::select! {
                    biased;
                    () = &mut feed => {}
                    result = &mut read => if let Err(end) = result { break end },
                    status = tree.wait() => break End::Exited(status?),
                    () = &mut deadline => break End::TimedOut,
                }
            };
            if matches!(end, End::Exited(_)) {
                end = drain(&mut read, LINGER).await.unwrap_or(end);
            }
            tree.stop().await;
            if let Some(early) = drain(&mut read, PIPE_WAIT).await
                && end != End::TimedOut
            {
                end = early;
            }
            end
        };
        let truncated = stdout.is_truncated() || stderr.is_truncated();
        Ok(Output { end, stdout: stdout.into_bytes(), stderr: stderr.into_bytes(), truncated })
    }
}

/// Goes on reading for a while, and gives any reason to fail the run that turns up.
///
/// The wait is made of steps, so that a busy machine cannot use it up with output left unread.
async fn drain(
    mut read: impl FusedFuture<Output = Result<((), ()), End>> + Unpin,
    wait: Duration,
) -> Option<End> {
    const STEPS: u32 = 20;
    for _ in 0..STEPS {
        if read.is_terminated() {
            break;
        }
        if let Ok(result) = timeout(wait / STEPS, &mut read).await {
            return result.err();
        }
    }
    None
}
