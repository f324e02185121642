//! Runs a command's calls, and stops them cleanly on a signal.

use anyhow::Context;

use crate::exit::Interrupted;

/// Runs `work` to its end. On Ctrl-C, SIGTERM or SIGHUP it is dropped instead, which kills its
/// processes and removes its files. Read stdin before this: a signal cannot end a blocked read.
pub fn interruptible<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .context("cannot start")?;
    let result = runtime.block_on(async {
        tokio::select! {
            // First, so that the handlers are in place before any child starts.
            biased;
            signal = signal() => Err(signal.map_or_else(Into::into, |()| Interrupted.into())),
            result = work => result,
        }
    });
    runtime.shutdown_background();
    result
}

#[cfg(unix)]
async fn signal() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
        _ = hangup.recv() => Ok(()),
    }
}

#[cfg(windows)]
async fn signal() -> std::io::Result<()> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
    let (mut interrupt, mut pause, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = pause.recv() => Ok(()),
        _ = close.recv() => Ok(()),
    }
}
