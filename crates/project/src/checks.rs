//! Runs one of the user's shell commands as evidence.

use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use backend::process::{Cap, End, Process};
use verdict::CheckStatus;

use crate::admission::Admission;

const TAIL_CHARACTERS: usize = 4000;

/// What a shell exits with when it cannot run, or cannot find, the program.
const NOT_STARTED: &[i32] = if cfg!(windows) { &[9009] } else { &[126, 127] };

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outcome {
    pub status: CheckStatus,
    /// As a shell reports it. None if the shell did not start or time ran out.
    pub exit_code: Option<i32>,
    /// The end of both streams, in order and masked. Untrusted: it may hold terminal escapes.
    pub output_tail: String,
}

/// Runs `command` in `folder`, with the user's variables and nothing on stdin. Whatever it
/// started is killed when it ends, when time runs out and when the future is dropped.
pub async fn run(
    command: &str,
    folder: &Path,
    timeout: Duration,
    admission: &Admission,
) -> Outcome {
    let errored =
        |output_tail| Outcome { status: CheckStatus::Errored, exit_code: None, output_tail };
    // `--verify "$UNSET"` would otherwise pass.
    if command.trim().is_empty() {
        return errored("the command is empty".into());
    }
    let mut shell = shell(command);
    shell.current_dir(folder);
    // In a git hook, a test's own `git init` would otherwise rewrite the user's repository.
    for name in crate::git::HOOK_VARIABLES {
        shell.env_remove(name);
    }
    // Four bytes a character, and as much again, so that no secret is cut before it is masked.
    let cap = Cap::KeepTail(8 * TAIL_CHARACTERS);
    let output = match Process::new(shell, timeout).cap(cap).merge_stderr().run().await {
        Ok(output) => output,
        Err(error) => {
            return errored(format!("cannot start a shell in {}: {error}", folder.display()));
        }
    };
    let exit_code = match output.end {
        End::Exited(status) => exit_code(status),
        End::TimedOut | End::TooMuchOutput | End::Stopped => None,
    };
    let status = match exit_code {
        Some(0) => CheckStatus::Passed,
        Some(code) if NOT_STARTED.contains(&code) => CheckStatus::Errored,
        Some(_) => CheckStatus::Failed,
        None if output.end == End::TimedOut => CheckStatus::TimedOut,
        None => CheckStatus::Errored,
    };
    let text = admission.mask("", &String::from_utf8_lossy(&output.stdout));
    let start = text.char_indices().rev().nth(TAIL_CHARACTERS - 1).map_or(0, |(at, _)| at);
    Outcome { status, exit_code, output_tail: text[start..].into() }
}

#[cfg(unix)]
fn shell(command: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]);
    shell
}

#[cfg(windows)]
fn shell(command: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = Command::new("cmd.exe");
    shell.args(["/D", "/S", "/C"]).raw_arg(format!("\"{command}\""));
    shell
}

fn exit_code(status: ExitStatus) -> Option<i32> {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return Some(128 + signal);
    }
    status.code()
}
