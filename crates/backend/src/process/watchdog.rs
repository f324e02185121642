//! Ends the processes that we started if we are killed with no chance to do so.
//!
//! One shell reads the list of groups from a pipe, which the system closes however we end. A line
//! replaces that list, or adds to it if it starts with `+`.

use std::fs::File;
use std::io::{Cursor, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

/// On Linux, `$1` begins the mark of each process that may have left its group. A vendor's CLI
/// gets five seconds, since it may be saving a refreshed login.
const SCRIPT: &str = r#"
while read -r line; do case $line in +*) groups="$groups ${line#+}";; *) groups=$line;; esac; done
[ -n "$groups" ] || exit
mark=$1
marked() {
  [ -n "$mark" ] || return
  for file in $(grep -lsF "$mark" /proc/[0-9]*/environ); do file=${file%/*}; echo "${file##*/}"; done
}
signal() {
  found=1
  for group in $groups; do kill -s "$1" -- "-$group" && found=0; done
  for id in $(marked); do found=0; [ "$1" = KILL ] && kill -s KILL "$id"; done
  return $found
}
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
    #[cfg(target_os = "linux")]
    shell
        .args(["watchdog", &super::mark::OURS])
        .env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin");
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    Mutex::new(Watchdog { shell: shell.spawn().ok(), groups: Vec::new() })
});

impl Watchdog {
    fn lock() -> MutexGuard<'static, Self> {
        WATCHDOG.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn send_groups(&mut self) {
        RUNNING.store(!self.groups.is_empty(), Ordering::SeqCst);
        let groups: Vec<_> = self.groups.iter().map(u32::to_string).collect();
        if let Some(pipe) = self.shell.as_mut().and_then(|shell| shell.stdin.as_mut()) {
            // Without the shell, groups are still ended in every other case.
            let _ = pipe.write_all(format!("{}\n", groups.join(" ")).as_bytes());
        }
    }

    /// None once the shell has ended, since a child that wrote to its pipe would die of that.
    fn pipe(&mut self) -> Option<File> {
        let shell = self.shell.as_mut()?;
        let is_alive = matches!(shell.try_wait(), Ok(None));
        let pipe = shell.stdin.as_ref().filter(|_| is_alive)?;
        pipe.as_fd().try_clone_to_owned().ok().map(File::from)
    }
}

/// Whether any program that we started is still running.
pub fn is_any_running() -> bool {
    RUNNING.load(Ordering::SeqCst)
}

/// A program that is being started. Until this is dropped, nobody else changes the list.
pub struct Starting(MutexGuard<'static, Watchdog>);

impl Starting {
    /// The program lists itself before it runs, since we may be killed before we learn its id.
    #[allow(unsafe_code)]
    pub fn new(command: &mut Command) -> Self {
        let mut watchdog = Watchdog::lock();
        if let Some(mut pipe) = watchdog.pipe() {
            // SAFETY: between fork and exec, this allocates nothing and calls only `getpid` and
            // `write`.
            unsafe {
                command.pre_exec(move || {
                    let mut line = Cursor::new([0; 16]);
                    writeln!(line, "+{}", std::process::id())?;
                    let _ = pipe.write(&line.get_ref()[..line.position() as usize]);
                    Ok(())
                });
            }
        }
        Self(watchdog)
    }

    pub fn watch(mut self, group: u32) -> Watched {
        self.0.groups.push(group);
        Watched(group)
    }
}

impl Drop for Starting {
    /// This also takes a program that failed to start off the list.
    fn drop(&mut self) {
        self.0.send_groups();
    }
}

/// A process group that is watched until this is dropped.
pub struct Watched(u32);

impl Drop for Watched {
    fn drop(&mut self) {
        let mut watchdog = Watchdog::lock();
        watchdog.groups.retain(|&group| group != self.0);
        watchdog.send_groups();
    }
}
