//! What children are given, and that none is left behind.

use std::process::Stdio;

use crate::support::*;

#[track_caller]
fn assert_tidy(sandbox: &Sandbox) {
    assert_eq!((sandbox.survivors(), sandbox.leftovers()), (vec![], vec![]));
}

#[test]
fn a_signal_leaves_no_process_and_no_file() {
    for signal in ["INT", "TERM", "HUP"] {
        let sandbox = sandbox(|_| Reply::fail(Mode::Hang));
        let child = sandbox
            .command(BINARY)
            .args(["run", "plan.md"])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        sandbox.wait_for_calls(3);
        sandbox.signal(child.id(), signal);
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(130), &b""[..]), "{signal}");
        assert_tidy(&sandbox);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn kill_9_leaves_not_even_a_daemon() {
    let sandbox = sandbox(|_| Reply::fail(Mode::Hang));
    let check = "(/usr/bin/setsid sh -c ': > started; exec sleep 600' &); sleep 600";
    let mut command = sandbox.command(BINARY);
    command.args(["run", "plan.md", "--verify", check]).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    sandbox.wait_for_calls(3);
    assert!(testkit::eventually(|| sandbox.project().join("started").exists()));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(sandbox.survivors(), [0; 0]);
}

#[test]
fn a_timeout_and_a_deadline_each_end_a_stalled_call() {
    for (flags, reason) in [("--timeout 1", "timeout"), ("--deadline 1", "deadline")] {
        let sandbox = sandbox(|_| Reply::fail(Mode::Hang));
        let run = sandbox.review(flags);
        assert_eq!((run.verdict(), run.code), ("inconclusive".into(), 3));
        assert_eq!(run.json()["panel_integrity"]["missing"][0]["reason"], reason);
        assert_tidy(&sandbox);
    }
}

#[test]
fn a_grandchild_does_not_outlive_the_review() {
    let sandbox = sandbox(|call| clean(call).mode(Mode::Grandchild));
    assert_eq!(sandbox.review("").verdict(), "approve");
    assert_tidy(&sandbox);
}

#[test]
fn a_large_prompt_travels_on_stdin_and_stray_variables_stay_behind() {
    let sandbox = sandbox(clean);
    sandbox.write("plan.md", PLAN.repeat(800));
    let mut command = sandbox.command(BINARY);
    command.args(["run", "plan.md"]).envs([
        ("ANTHROPIC_API_KEY", "stray"),
        ("CODEX_API_KEY", "stray"),
        ("CLAUDECODE", "stray"),
    ]);
    let run = sandbox.run_command(&mut command, "a line for the caller's own loop\n");
    assert_eq!(run.outcome(), "approve, exit 0, 3 calls");
    for call in &run.calls {
        assert!(call.prompt.len() > 200_000 && !call.mentions("caller's own loop"));
        assert!(
            !call.spawn.argv.concat().contains(DELETE)
                && !call.spawn.variables.values().any(|value| value == "stray")
        );
    }
}

#[test]
fn it_refuses_to_start_inside_its_own_call() {
    let sandbox = sandbox(clean);
    let inherited = sandbox.review("").calls[0].spawn.variables.clone();
    let run = sandbox.run_command(
        sandbox.command(BINARY).args(["run", "plan.md", "--fresh"]).envs(inherited),
        "",
    );
    assert_refused(&run, "inside one of our own model calls");
}

#[test]
fn a_closed_pipe_does_not_open_the_gate() {
    let sandbox = sandbox(blocking);
    let mut child = sandbox
        .command(BINARY)
        .args(["run", "plan.md", "--enforce", "-q"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn time_spent_suspended_is_no_timeout() {
    let (release, held) = std::sync::mpsc::channel::<()>();
    let held = std::sync::Mutex::new(held);
    let sandbox = sandbox(move |call| {
        let _ = held.lock().unwrap().recv();
        clean(call)
    });
    let mut command = sandbox.command(BINARY);
    let child = command.args(["run", "plan.md", "--timeout", "4", "-q"]).stdout(Stdio::piped());
    let child = child.spawn().unwrap();
    sandbox.wait_for_calls(3);
    sandbox.signal(child.id(), "STOP");
    drop(release);
    std::thread::sleep(std::time::Duration::from_millis(4500));
    sandbox.signal(child.id(), "CONT");
    let report: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!((&report["verdict"], sandbox.calls().len()), (&json!("approve"), 3));
}

#[test]
fn a_signal_does_not_wait_for_a_busy_main_thread() {
    let sandbox = sandbox(clean);
    sandbox.write("plan.md", PLAN.repeat(800));
    let mut command = sandbox.command(BINARY);
    command.args(["run", "plan.md", "--sink", "html"]).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    // The page is larger than the pipe, so from its first byte on the main thread is held up.
    std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    sandbox.signal(child.id(), "TERM");
    assert_tidy(&sandbox);
    assert_eq!(child.wait().unwrap().code(), Some(130));
}
