//! `solve --batch`.

use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use super::*;

const TASKS: &str = "- Write alpha\n- {id: b, task: Write beta, rounds: 1}\n- task: Write gamma\n";

fn batch(sandbox: &Sandbox, words: &str) -> Run {
    sandbox.cli(&format!("solve --batch tasks.yaml {words}"))
}

#[test]
fn a_batch_goes_on_after_a_failure_and_pays_again_only_for_that() {
    let (sandbox, script) = Script::sandbox(|call| {
        if call.mentions("Write alpha") { Reply::fail(Mode::Refusal) } else { converging(call) }
    });
    sandbox.write("tasks.yaml", TASKS);
    let run = batch(&sandbox, "--max-calls 4");
    assert_eq!(run.code, 1);
    assert_says(&run.stderr, "3 tasks: 1 passed, 1 pending review, 1 failed");
    let tasks = &run.json()["tasks"];
    assert_eq!(
        (&tasks[1]["id"], &tasks[1]["final"], &tasks[2]["final"]),
        (&json!("b"), &json!(DRAFT), &json!(REVISED))
    );

    script.set(converging);
    let again = batch(&sandbox, "");
    assert!(again.calls.len() == 4 && again.calls.iter().all(|call| call.mentions("Write alpha")));
    let tally = json!({"total": 3, "passed": 2, "pending_review": 1, "failed": 0, "resumed": 2, "calls": 4});
    assert_eq!(again.json()["tally"], tally);
}

#[test]
fn an_interrupted_batch_resumes_where_it_stopped() {
    let (sandbox, script) = Script::sandbox(|call| match call.role {
        Role::Review if call.mentions("Write beta") => Reply::fail(Mode::Hang),
        _ => converging(call),
    });
    sandbox.write("tasks.yaml", TASKS);
    let mut command = sandbox.command(BINARY);
    let mut child = command
        .args(["solve", "--batch", "tasks.yaml", "--jobs", "1"])
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    sandbox.wait_for_calls(6);
    sandbox.signal(child.id(), "INT");
    assert_eq!((child.wait().unwrap().code(), sandbox.survivors()), (Some(130), vec![]));
    script.set(converging);
    assert_eq!(batch(&sandbox, "").calls.len(), 1 + 4);
}

#[test]
fn jobs_bound_the_calls_of_all_tasks_together() {
    let counters = Arc::new([AtomicUsize::new(0), AtomicUsize::new(0)]);
    let shared = counters.clone();
    let sandbox = Sandbox::fake(move |call| {
        let [now, most] = &*shared;
        most.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(Duration::from_millis(20));
        now.fetch_sub(1, SeqCst);
        sectioned(call)
    });
    sandbox.write("tasks.yaml", "tasks: [alpha, beta, gamma]");
    let run = batch(&sandbox, "--jobs 2 -m segmented");
    assert_eq!((run.code, run.calls.len()), (0, 36));
    assert!(counters[1].load(SeqCst) <= 2);
}

#[test]
fn a_usage_limit_is_hit_once_and_not_once_a_task() {
    let sandbox = Sandbox::fake(|call| {
        if call.family == Family::Gpt { codex_is_limited(call) } else { Reply::text(DRAFT) }
    });
    sandbox.write("tasks.yaml", TASKS);
    let run = batch(&sandbox, "--jobs 1");
    assert_eq!(run.calls.iter().filter(|call| call.family == Family::Gpt).count(), 1);
    assert_eq!(run.json()["tally"]["failed"], 3);
}

#[test]
fn a_faulty_batch_file_is_refused_before_any_call() {
    let sandbox = Sandbox::fake(converging);
    sandbox.write("config/departments.yaml", "departments: {marketing: {}}");
    for (tasks, words) in [
        ("", "it has no tasks"),
        ("- ok\n- {task: a, dpt: b}", "tasks.yaml:2: unknown key `dpt`; did you mean `dept`"),
        ("- ok\n- {task: a, dept: sales}", "task 2: unknown department `sales`"),
        ("- {id: a, task: a}\n- {id: a, task: b}", "another task has the id `a`"),
    ] {
        sandbox.write("tasks.yaml", tasks);
        assert_refused(&batch(&sandbox, ""), words);
    }
    sandbox.write("tasks.yaml", std::fs::read(repository_file("examples/tasks.yaml")).unwrap());
    assert_eq!(batch(&sandbox, "").json()["tally"]["passed"], 3);
}
