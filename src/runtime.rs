//! Runs a command's calls, and stops them cleanly on a signal.

use anyhow::Context;
#[cfg(unix)]
use tokio::signal::unix::{self, SignalKind};
#[cfg(windows)]
use tokio::signal::windows;

use crate::exit::Interrupted;

/// Runs `work` to its end. On Ctrl-C, SIGTERM or SIGHUP it is dropped instead, which kills its
/// processes and removes its files. Read stdin before this: a signal cannot end a blocked read.
pub fn interruptible<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .context("cannot start")?;
    let result = runtime.block_on(async {
        // First, so that the handlers are in place before any child starts.
        Signals::new()?.unless(work).await.unwrap_or(Err(Interrupted.into()))
    });
    runtime.shutdown_background();
    result
}

#[derive(Clone, Copy)]
pub enum Signal {
    Interrupt,
    /// SIGTERM or SIGHUP.
    End,
}

#[cfg(unix)]
pub struct Signals(unix::Signal, unix::Signal, unix::Signal);

#[cfg(windows)]
pub struct Signals(windows::CtrlC, windows::CtrlBreak, windows::CtrlClose);

impl Signals {
    /// From now on, none is lost between two waits.
    #[cfg(unix)]
    pub fn new() -> std::io::Result<Self> {
        let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
        let [interrupt, terminate, hangup] = kinds.map(unix::signal);
        Ok(Self(interrupt?, terminate?, hangup?))
    }

    #[cfg(windows)]
    pub fn new() -> std::io::Result<Self> {
        Ok(Self(windows::ctrl_c()?, windows::ctrl_break()?, windows::ctrl_close()?))
    }

    pub async fn next(&mut self) -> Signal {
        tokio::select! {
            biased;
            _ = self.1.recv() => Signal::End,
            _ = self.2.recv() => Signal::End,
            _ = self.0.recv() => Signal::Interrupt,
        }
    }

    /// Runs `work` to its end, or drops it on a signal.
    pub async fn unless<T>(&mut self, work: impl Future<Output = T>) -> Result<T, Signal> {
        tokio::select! {
            biased;
            signal = self.next() => Err(signal),
            value = work => Ok(value),
        }
    }
}
