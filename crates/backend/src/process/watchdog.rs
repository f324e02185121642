//! Ends the process groups that we started if we are killed with no chance to do so.
//!
//! One shell reads the list of groups from a pipe, which the system closes however we end.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};

/// A vendor's CLI gets five seconds, since it may be saving a refreshed login.
const SCRIPT: &str = r#"
while read -r line; do groups=$line; done
signal() { found=1; for group in $groups; do kill -s "$1" -- "-$group" && found=0; done; return $found; }
signal TERM || exit
for second in 1 2 3 4 5; do sleep 1; signal 0 || exit; done
signal KILL
"#;

struct Watchdog {
    shell: Option<Child>,
    groups: Vec<u32>,
}

static RUNNING: AtomicBool = AtomicBool::new(false);

static WATCHDOG: LazyLock<Mutex<Watchdog>> = LazyLock::new(|| {
    let mut shell = Command::new("/bin/sh");
    // In a group of its own, so that a signal to ours does not end it too.
    shell.args(["-c", SCRIPT]).env_clear().current_dir("/").process_group(0);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    Mutex::new(Watchdog { shell: shell.spawn().ok(), groups: Vec::new() })
});

fn update(change: impl FnOnce(&mut Vec<u32>)) {
    let mut watchdog = WATCHDOG.lock().unwrap_or_else(PoisonError::into_inner);
    change(&mut watchdog.groups);
    RUNNING.store(!watchdog.groups.is_empty(), Ordering::SeqCst);
    let groups: Vec<_> = watchdog.groups.iter().map(u32::to_string).collect();
    if let Some(pipe) = watchdog.shell.as_mut().and_then(|shell| shell.stdin.as_mut()) {
        // Without the shell, groups are still ended in every other case.
        let _ = pipe.write_all(format!("{}\n", groups.join(" ")).as_bytes());
    }
}

/// Whether any program that we started is still running.
pub fn is_any_running() -> bool {
    RUNNING.load(Ordering::SeqCst)
}

/// A process group that is watched until this is dropped.
pub struct Watched(u32);

impl Watched {
    pub fn new(group: u32) -> Self {
        update(|groups| groups.push(group));
        Self(group)
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        update(|groups| groups.retain(|&group| group != self.0));
    }
}
