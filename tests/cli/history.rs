//! The store: replay, resume, and runs that can be looked at again.

mod released_store;
mod reuse;
mod stats;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Stdio;

use crate::support::*;

fn store(sandbox: &Sandbox) -> PathBuf {
    sandbox.home().join(".local/share/challenge-plans")
}

fn files(sandbox: &Sandbox, folder: &str) -> Vec<PathBuf> {
    fs::read_dir(store(sandbox).join(folder))
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .collect()
}

#[test]
fn an_upgrade_of_a_cli_that_picks_its_model_costs_only_its_own_calls() {
    let sandbox = sandbox(clean);
    let stand_in = sandbox.project().join("../bin/claude");
    let install = |release: &str| {
        let script = format!("#!/bin/sh\n# {release}\nexec {} \"$@\"\n", stand_in.display());
        let file = sandbox.write_home("claude", script);
        fs::set_permissions(&file, fs::Permissions::from_mode(0o755)).unwrap();
    };
    sandbox.configure("backends: {claude: {command: [~/claude]}}");
    install("9");
    let paid = sandbox.review("").calls.iter().filter(|call| call.family == Family::Claude).count();
    assert!(paid > 0 && sandbox.review("").calls.is_empty());
    install("10");
    let families: Vec<_> = sandbox.review("").calls.iter().map(|call| call.family).collect();
    assert_eq!(families, vec![Family::Claude; paid]);
}

#[test]
fn a_rerun_makes_no_call_and_needs_no_login() {
    let sandbox = sandbox(blocking);
    let first = sandbox.review("");
    let sandbox = sandbox.with("claude", Login::Missing).with("codex", Login::LoggedOut);
    let spawns = sandbox.spawns().len();
    sandbox.write("copy.md", PLAN);
    for file in ["plan.md", "plan.md", "copy.md"] {
        let again = sandbox.cli(&format!("run {file} --enforce"));
        assert_eq!(
            (again.outcome(), sandbox.spawns().len()),
            ("request_changes, exit 1, 0 calls".into(), spawns)
        );
        assert_eq!(
            (again.each("key"), again.each("raised_by")),
            (first.each("key"), first.each("raised_by"))
        );
        assert_eq!(
            again.json()["usage"],
            json!({"calls": 0, "cached_calls": 5, "turns": 0, "input_tokens": 0, "output_tokens": 0})
        );
        assert_eq!(again.json()["replay_of"], first.json()["run_id"]);
    }
}

#[test]
fn whatever_could_change_a_reply_asks_again() {
    let sandbox = sandbox(clean);
    sandbox.review("");
    for flags in ["--fresh", "--lang zh", "--focus cost", "--type spec"] {
        assert_eq!(sandbox.review(flags).calls.len(), 3, "{flags}");
    }
    assert_eq!(sandbox.review("--timeout 99 --jobs 2").calls.len(), 0);
    sandbox.configure("backends: {codex: {model: another}}");
    assert_eq!(sandbox.review("").calls.len(), 1, "claude's replies still hold");
}

#[test]
fn a_run_with_one_family_is_not_replayed_once_there_are_two() {
    let sandbox = sandbox(clean).with("codex", Login::LoggedOut);
    assert_eq!(sandbox.review("").outcome(), "discuss, exit 0, 3 calls");
    assert_eq!(sandbox.review("").outcome(), "discuss, exit 0, 0 calls");
    assert_eq!(sandbox.review("--enforce --allow discuss").code, 3);
    sandbox.set("codex", Login::Ready);
    assert_eq!(sandbox.review("").outcome(), "approve, exit 0, 1 calls");
}

#[test]
fn after_a_failure_only_the_failed_calls_are_paid_for_again() {
    for bad in [Reply::fail(Mode::Overloaded), Reply::text("{}"), Reply::text(r#"{"rulings": []}"#)]
    {
        let (sandbox, script) =
            Script::sandbox(
                move |call| if call.role == Role::Verify { bad.clone() } else { blocking(call) },
            );
        assert_eq!(sandbox.review("").verdict(), "inconclusive");
        script.set(blocking);
        let run = sandbox.review("");
        assert_eq!(
            (run.outcome(), run.concerns()[0]["objections"].as_array().unwrap().len()),
            ("request_changes, exit 0, 2 calls".into(), 3)
        );
    }
}

#[test]
fn after_an_interrupt_or_a_kill_the_finished_calls_are_kept() {
    for signal in ["INT", "KILL"] {
        let (sandbox, script) = Script::sandbox(|call| {
            if call.role == Role::Verify { Reply::fail(Mode::Hang) } else { blocking(call) }
        });
        let mut child =
            sandbox.command(BINARY).args(["run", "plan.md"]).stderr(Stdio::null()).spawn().unwrap();
        sandbox.wait_for_calls(5);
        sandbox.signal(child.id(), signal);
        child.wait().unwrap();
        script.set(blocking);
        let run = sandbox.review("");
        assert_eq!(
            (run.outcome(), &run.json()["notices"]),
            ("request_changes, exit 0, 2 calls".into(), &json!([]))
        );
    }
}

#[test]
fn a_usage_limit_is_remembered_until_it_resets() {
    let (sandbox, script) = Script::sandbox(codex_is_limited);
    sandbox.review("");
    script.set(clean);
    let run = sandbox.review("");
    assert_eq!(run.calls.len(), 0);
    assert_says(&run.stdout, "codex: usage limit reached, resets");
    assert_eq!(sandbox.cli("doctor --sink json").json()["backends"][1]["state"], "usage_limit");
    fs::write(&files(&sandbox, "limits")[0], "\"2001-01-01T00:00:00Z\"").unwrap();
    assert_eq!(sandbox.review("--strict").outcome(), "approve, exit 0, 1 calls");
}

#[test]
fn the_report_says_how_much_of_the_window_is_left() {
    assert_says(
        &sandbox(clean).review("--sink terminal").stdout,
        "claude has 58% of its 5-hour window left",
    );
}

#[test]
fn a_stored_run_can_be_listed_shown_exported_and_pruned() {
    let sandbox = sandbox(blocking);
    let first = sandbox.review("--save records");
    let id = first.json()["run_id"].as_str().unwrap().to_owned();
    assert_eq!(sandbox.cli(&format!("history show {}", &id[..6])).stdout, first.stdout);
    assert_says(
        &sandbox.cli("history show last --sink markdown").stdout,
        "verdict: request_changes",
    );
    assert_says(&sandbox.cli("history list").stdout, &id);
    let exported = sandbox.cli("history export last").json();
    assert!(
        exported["calls"][0]["prompt"].as_str().unwrap().contains(DELETE)
            && exported["calls"][0]["reply"].is_string()
    );
    let saved =
        fs::read_dir(sandbox.project().join("records")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(sandbox.cli(&format!("history show {}", saved.display())).stdout, first.stdout);
    assert_refused(&sandbox.cli("history show zz"), "history list");

    sandbox.review("");
    assert_says(&sandbox.cli("history prune --older-than 1d").stdout, "Deleted 0 runs");
    assert_says(&sandbox.cli("history prune --keep 1").stdout, "Deleted 1 run");
    assert_eq!(sandbox.review("").calls.len(), 0, "a record holds all that its replay needs");
    sandbox.cli("history prune --all");
    assert!(["runs", "cache", "index"].iter().all(|folder| files(&sandbox, folder).is_empty()));
}

#[test]
fn the_store_is_private_and_no_history_leaves_none() {
    let sandbox = sandbox(blocking);
    sandbox.review("--no-history");
    assert!(!store(&sandbox).exists());
    sandbox.review("");
    for path in [files(&sandbox, "runs"), files(&sandbox, "cache"), vec![store(&sandbox)]].concat()
    {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
}

#[test]
fn a_broken_store_costs_a_warning_and_never_the_review() {
    let sandbox = sandbox(blocking);
    sandbox.review("");
    [files(&sandbox, "runs"), files(&sandbox, "cache")]
        .concat()
        .iter()
        .for_each(|file| fs::write(file, "{\"form").unwrap());
    let run = sandbox.review("");
    assert_eq!(run.outcome(), "request_changes, exit 0, 5 calls");
    assert_says(&run.stdout, "is damaged");
    let list = sandbox.cli("history list --sink json");
    assert_eq!(list.json().as_array().unwrap().len(), 1);
    assert_says(&list.stderr, "is damaged");

    fs::remove_dir_all(store(&sandbox)).unwrap();
    fs::write(store(&sandbox), "in the way").unwrap();
    let run = sandbox.review("--enforce");
    assert_eq!(run.outcome(), "request_changes, exit 1, 5 calls");
    assert_says(&run.stdout, "cannot be written");
}

#[test]
fn twenty_reviews_at_once_share_one_store() {
    let sandbox = sandbox(blocking);
    let start = |n: usize| {
        sandbox.write(format!("{}.md", n % 10), format!("{PLAN}Copy {}.\n", n % 10));
        format!("{}.md", n % 10)
    };
    let names: Vec<_> = (0..20).map(start).collect();
    let children: Vec<_> = names
        .iter()
        .map(|name| {
            sandbox
                .command(BINARY)
                .args(["run", name, "--enforce", "-q"])
                .stdout(Stdio::null())
                .spawn()
                .unwrap()
        })
        .collect();
    children.into_iter().for_each(|mut child| assert_eq!(child.wait().unwrap().code(), Some(1)));
    let list = sandbox.cli("history list -n 99 --sink json");
    assert_eq!((list.json().as_array().unwrap().len(), &*list.stderr), (20, ""));
    assert_eq!(sandbox.cli("run 3.md").calls.len(), 0);
}

#[test]
fn a_record_from_a_newer_version_is_named_as_such() {
    let sandbox = sandbox(clean);
    sandbox.write("new.json", r#"{"format": 3}"#);
    assert_refused(&sandbox.cli("history show new.json"), "upgrade");
}

/// Whether `now` has all that `then` has.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, then)| now.get(key).is_some_and(|now| holds(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

/// These files stand for what users have stored, so they are never edited.
#[test]
fn records_of_format_1_open_whole_and_render_in_every_sink() {
    let sandbox = sandbox(clean);
    for mode in ["review", "weigh", "ask", "solve", "revise", "validate"] {
        let stored = format_1(mode);
        let id = stored["id"].as_str().unwrap();
        sandbox.write(
            store(&sandbox).join(format!("runs/20261231T120000000000Z-{id}.json")),
            stored.to_string(),
        );
        assert!(holds(&sandbox.cli(&format!("history export {id}")).json(), &stored), "{mode}");
        for sink in report::Sink::WORDS {
            let shown = sandbox.cli(&format!("history show {id} --sink {sink}"));
            assert!(shown.code == 0 && !shown.stdout.is_empty(), "{mode} as {sink}: {shown:?}");
        }
    }
}
