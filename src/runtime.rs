//! Runs a command's calls, and stops them cleanly on a signal.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Context;
use backend::process::is_any_running;
use tokio::runtime::{Builder, Runtime};
#[cfg(unix)]
use tokio::signal::unix::{self, SignalKind};
#[cfg(windows)]
use tokio::signal::windows;

use crate::exit::{self, Interrupted};

/// How long the main thread gets to notice a signal.
const PATIENCE: Duration = Duration::from_millis(100);
/// The same while programs are running, since only the main thread can wait for them to end.
const PATIENCE_FOR_PROGRAMS: Duration = Duration::from_secs(2);

/// The main thread has noticed a signal, and is winding down by itself.
static IS_NOTICED: AtomicBool = AtomicBool::new(false);

fn runtime() -> anyhow::Result<Runtime> {
    Builder::new_current_thread().enable_all().build().context("cannot start")
}

/// Exits, unless the main thread notices the signal in time. It cannot while it computes, or is
/// blocked in a write.
fn exit_unless_noticed() {
    std::thread::sleep(PATIENCE);
    if is_any_running() {
        std::thread::sleep(PATIENCE_FOR_PROGRAMS);
    }
    if IS_NOTICED.load(Ordering::SeqCst) {
        return;
    }
    // Programs are ended once we are gone. One may be saving a login through its folder, so
    // those are then left for the next run to remove.
    if !is_any_running() {
        backend::PrivateFolder::remove_all();
    }
    exit::as_interrupted();
}

/// Listens on a thread of its own for the rest of the process, since handlers cannot be removed.
fn watch_for_signals() -> anyhow::Result<()> {
    static IS_WATCHING: AtomicBool = AtomicBool::new(false);
    if !IS_WATCHING.swap(true, Ordering::SeqCst) {
        let runtime = runtime()?;
        let mut signals = runtime.block_on(async { Signals::new() })?;
        std::thread::Builder::new().spawn(move || {
            runtime.block_on(signals.next());
            exit_unless_noticed();
        })?;
    }
    Ok(())
}

/// Runs `work` to its end. On Ctrl-C, SIGTERM or SIGHUP it is dropped instead, which kills its
/// processes and removes its files.
pub fn interruptible<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = runtime()?;
    // First, so that no signal reaches only the watcher, and none finds a child without a handler.
    let mut signals = runtime.block_on(async { Signals::new() })?;
    watch_for_signals()?;
    let result = runtime.block_on(async {
        // Pinned here, so that it is dropped only after the signal is marked as noticed.
        let work = std::pin::pin!(work);
        signals.unless(work).await.unwrap_or_else(|_| {
            IS_NOTICED.store(true, Ordering::SeqCst);
            Err(Interrupted.into())
        })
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
