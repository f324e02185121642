#![cfg(unix)]

use std::ops::ControlFlow;
use std::process::Command;
use std::time::{Duration, Instant};

use challenge_plans_backend::process::{Cap, End, Process};

const LONG: Duration = Duration::from_secs(120);

fn sh(script: &str, timeout: Duration) -> Process {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    Process::new(command, timeout)
}

fn assert_ends(pid: &[u8]) {
    let pid = String::from_utf8_lossy(pid).trim().parse::<u32>().unwrap().to_string();
    let start = Instant::now();
    loop {
        let state = match std::fs::read_to_string(format!("/proc/{pid}/stat")) {
            Ok(stat) => stat.rsplit(") ").next().unwrap().to_owned(),
            Err(_) if cfg!(target_os = "linux") => return,
            Err(_) => {
                let ps = Command::new("ps").args(["-o", "stat=", "-p", &pid]).output().unwrap();
                String::from_utf8(ps.stdout).unwrap()
            }
        };
        if state.is_empty() || state.starts_with('Z') {
            return;
        }
        assert!(start.elapsed() < LONG / 4, "process {pid} is still running");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[tokio::test]
async fn input_larger_than_a_pipe_comes_back_whole() {
    let input = "0123456789".repeat(100_000);
    let output = sh("cat; echo done >&2", LONG).stdin(input.clone()).run().await.unwrap();
    assert!(output.success());
    assert!(output.stdout == input.as_bytes());
    assert_eq!(output.stderr, b"done\n");
}

#[tokio::test]
async fn a_program_may_leave_its_input_unread() {
    let output = sh("exit 7", LONG).stdin(vec![b'x'; 1_000_000]).run().await.unwrap();
    assert!(matches!(output.end, End::Exited(status) if status.code() == Some(7)));
}

#[tokio::test]
async fn a_missing_program_is_an_error() {
    let error = Process::new(Command::new("/no/such/program"), LONG).run().await.unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::NotFound);
}

#[tokio::test]
async fn a_flood_fails_the_run() {
    for script in ["yes", "yes >&2"] {
        let output = sh(script, LONG).cap(Cap::Fail(100_000)).run().await.unwrap();
        assert_eq!(output.end, End::TooMuchOutput);
    }
}

#[tokio::test]
async fn the_tail_keeps_both_outputs_in_order() {
    let script = "yes | head -c 500000; echo one >&2; echo two; echo three >&2";
    let output = sh(script, LONG).cap(Cap::KeepTail(14)).merge_stderr().run().await.unwrap();
    assert_eq!(output.stdout, b"one\ntwo\nthree\n");
    assert!(output.success() && output.truncated);
}

#[tokio::test]
async fn endless_output_still_times_out() {
    let process = sh("trap '' TERM; yes", Duration::from_millis(100)).cap(Cap::KeepTail(10));
    assert_eq!(process.run().await.unwrap().end, End::TimedOut);
}

#[tokio::test]
async fn lines_arrive_without_their_endings() {
    let mut lines = Vec::new();
    let on_line = |line: &[u8]| {
        lines.push(String::from_utf8_lossy(line).into_owned());
        ControlFlow::Continue(())
    };
    sh(r"printf 'a\r\n\nb'; printf 'c\nlast'", LONG).stream(on_line).await.unwrap();
    assert_eq!(lines, ["a", "", "bc", "last"]);
}

#[tokio::test]
async fn what_a_finished_program_left_running_is_killed() {
    let output = sh("trap '' TERM; sleep 600 & echo $!", LONG).run().await.unwrap();
    assert!(output.success());
    assert_ends(&output.stdout);
}

#[tokio::test]
async fn a_stopped_program_may_tidy_up_first() {
    let folder = tempfile::tempdir().unwrap();
    let note = folder.path().join("tidied");
    let trap = format!("exec 2>/dev/null; trap ': >{}; exit' TERM", note.display());
    let script = format!("{trap}; echo ready; while :; do sleep 0.05; done");
    let output = sh(&script, LONG).stream(|_| ControlFlow::Break(())).await.unwrap();
    assert_eq!(output.end, End::Stopped);
    assert!(note.exists());
}

#[tokio::test]
async fn dropping_the_future_kills_the_tree() {
    let (sender, mut started) = tokio::sync::mpsc::unbounded_channel();
    let run = sh("trap '' TERM; sleep 600 & echo $!; wait", LONG).stream(|line| {
        sender.send(line.to_vec()).unwrap();
        ControlFlow::Continue(())
    });
    let grandchild = tokio::select! {
        output = run => panic!("it ended: {output:?}"),
        pid = started.recv() => pid.unwrap(),
    };
    assert_ends(&grandchild);
}

/// Prints the id of a process in a session of its own, and ends before it.
#[cfg(target_os = "linux")]
const DAEMON: &str = "echo $(setsid sh -c 'echo $$; exec sleep 600 >&2' &)";

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_daemon_ends_when_the_program_that_started_it_is_stopped() {
    let mut pid = Vec::new();
    let run = sh(&format!("{DAEMON}; sleep 600"), LONG).stream(|line| {
        pid = line.to_vec();
        ControlFlow::Break(())
    });
    assert_eq!(run.await.unwrap().end, End::Stopped);
    assert_ends(&pid);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_daemon_of_a_program_that_ended_lives_on_and_its_pipe_does_not_hold_us() {
    let output = sh(DAEMON, LONG).run().await.unwrap();
    let pid = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    let was_running = std::fs::read_link(format!("/proc/{pid}/exe")).is_ok();
    Command::new("sh").args(["-c", &format!("kill {pid}")]).output().unwrap();
    assert!(output.success() && was_running);
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_ends_when_we_die_without_tidying_up() {
    let thread = std::thread::spawn(|| {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let (sender, mut started) = tokio::sync::mpsc::unbounded_channel();
        let mut run = Box::pin(sh("echo $$; exec sleep 600", LONG).stream(move |line| {
            sender.send(line.to_vec()).unwrap();
            ControlFlow::Continue(())
        }));
        let pid = runtime.block_on(async {
            tokio::select! {
                output = &mut run => panic!("it ended: {output:?}"),
                pid = started.recv() => pid.unwrap(),
            }
        });
        std::mem::forget(run);
        pid
    });
    assert_ends(&thread.join().unwrap());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_descendant_in_a_session_of_its_own_is_killed_too() {
    let mut pid = Vec::new();
    let script = "(setsid sh -c 'echo $$; exec sleep 60' & wait) & wait";
    let run = sh(script, LONG).stream(|line| {
        pid = line.to_vec();
        ControlFlow::Break(())
    });
    assert_eq!(run.await.unwrap().end, End::Stopped);
    assert_ends(&pid);
}
