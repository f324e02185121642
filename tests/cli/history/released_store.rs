//! A store that the first release wrote. It stands for what users have, so it is never edited.
//!
//! It holds a review of the plan and its replay after a dismissal, a `revise --write`, and one
//! change reviewed as staged, against `main` and as a commit.

use std::fs;

use super::{holds, store};
use crate::support::*;

const FIXTURE: &str = "tests/cli/format-1/store";
/// Where its project stood.
const OLD_ROOT: &str = "/tmp/format-1/project";
const INJECTION: &str = "os.system(command)";
const JOB: &str = "import os\n\ndef run(command):\n    os.system(command)\n";

/// The keys under which format 1 indexed a project's subjects.
fn subject_keys(root: &str) -> Vec<String> {
    let file = |name| panel::digest([format!("{root}/{name}"), "(Plan, None, [])".into()]);
    let change = |mode| {
        let subject = format!(r#"("{root}", Some("refs/heads/work"), "{mode}", [])"#);
        panel::digest([subject, "(Diff, None, [])".into()])
    };
    vec![file("plan.md"), file("news.md"), change("staged"), change("base"), change("commit")]
}

/// The project as it was when its change was staged, with the store as if it had been made there.
fn upgraded(script: impl Fn(&Call) -> Reply + Send + Sync + 'static) -> Sandbox {
    let sandbox = sandbox(script);
    let fixture = repository_file(FIXTURE);
    for folder in ["runs", "index", "cache"] {
        for entry in fs::read_dir(fixture.join("data").join(folder)).unwrap().map(Result::unwrap) {
            let copy = store(&sandbox).join(folder).join(entry.file_name());
            sandbox.write(copy, fs::read(entry.path()).unwrap());
        }
    }
    let (index, root) = (store(&sandbox).join("index"), sandbox.project());
    for (old, new) in subject_keys(OLD_ROOT).iter().zip(subject_keys(root.to_str().unwrap())) {
        fs::rename(index.join(old), index.join(new)).unwrap();
    }
    sandbox.write(
        ".challenge-plans/dismissed.yaml",
        fs::read(fixture.join("dismissed.yaml")).unwrap(),
    );
    sandbox.write("job.py", "import os\n");
    sandbox.commit_and_branch();
    sandbox.write("job.py", JOB);
    sandbox.sh("git add -A");
    sandbox
}

/// Reviewers miss everything this time, and verifiers confirm what they are asked about.
fn forgetful(call: &Call) -> Reply {
    if call.role == Role::Review {
        return clean(call);
    }
    rule_each(call, |objection| {
        let about = |word| objection.to_string().contains(word);
        let quote = [("injection", INJECTION), ("outage", OUTAGE)]
            .into_iter()
            .find(|(word, _)| about(*word));
        ("confirmed", "high", quote.map_or(DELETE, |(_, quote)| quote).into())
    })
}

fn open_keys(run: &Run) -> Vec<Value> {
    let open = run.concerns().into_iter().filter(|concern| concern["status"] == "open");
    open.map(|concern| concern["key"].clone()).collect()
}

#[test]
fn its_runs_open_whole_in_every_sink() {
    let sandbox = upgraded(clean);
    let files = super::files(&sandbox, "runs");
    assert_eq!(sandbox.cli("history list --sink json").json().as_array().unwrap().len(), 8);
    for file in files {
        let stored: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
        let id = stored["id"].as_str().unwrap();
        let exported = sandbox.cli(&format!("history export {id}")).json();
        assert!(holds(&exported, &stored), "{id}");
        assert!(
            exported["calls"].as_array().unwrap().iter().all(|call| call["purpose"] != "other")
        );
        for sink in report::Sink::WORDS {
            let shown = sandbox.cli(&format!("history show {id} --sink {sink}"));
            assert!(shown.code == 0 && !shown.stdout.is_empty(), "{id} as {sink}: {shown:?}");
        }
    }
}

#[test]
fn a_plans_open_finding_stays_open_with_its_key() {
    for plan in [PLAN.to_owned(), PLAN.replace("Monday", "Tuesday")] {
        let sandbox = upgraded(forgetful);
        sandbox.write("plan.md", &plan);
        let run = sandbox.review("--enforce");
        assert_eq!((open_keys(&run), run.code), (vec![json!("w0dask")], 1), "{plan}");
    }
}

#[test]
fn a_changes_open_finding_stays_open_with_its_key() {
    for (script, flags) in [
        ("true", "--staged"),
        ("git commit -qm 'Run commands'", "--base main"),
        ("git commit -qm 'Run commands'", "--commit HEAD"),
        ("echo 'run(input())' >> job.py", "--base main"),
    ] {
        let sandbox = upgraded(forgetful);
        sandbox.sh(script);
        let run = sandbox.cli(&format!("run {flags} --enforce"));
        assert_eq!((open_keys(&run), run.code), (vec![json!("007c6n")], 1), "{script}: {flags}");
    }
}

#[test]
fn its_dismissal_still_covers_its_finding_with_or_without_history() {
    for flags in ["", "--no-history"] {
        let sandbox = upgraded(|call| match call.role {
            Role::Review => call.review([long_outage(), no_rollback()]),
            _ => forgetful(call),
        });
        let run = sandbox.review(flags);
        let dismissed = run.concerns().into_iter().find(|concern| concern["status"] == "dismissed");
        let dismissed = dismissed.unwrap_or_else(|| panic!("{}", run.stdout));
        assert_eq!(dismissed["key"], "h51raz");
        assert_eq!(dismissed["dismissed_because"], "Finance agreed to two hours");
        assert_eq!(open_keys(&run), [json!("w0dask")]);
    }
}

#[test]
fn its_runs_are_summed_and_are_read_only_once_for_that() {
    let sandbox = upgraded(clean);
    let stats = sandbox.cli("history stats --sink json").json();
    let findings = json!({"raised": 4, "confirmed": 4, "refuted": 0, "fixed": 1, "dismissed": 1});
    assert_eq!(stats["findings"], findings);
    let figures = ["runs", "replays", "reviews", "calls"].map(|key| stats[key].as_u64().unwrap());
    assert_eq!((figures, &stats["rounds_to_approval"]), ([8, 3, 4, 10], &json!(2.0)));
    super::files(&sandbox, "runs").iter().for_each(|file| fs::write(file, "").unwrap());
    assert_eq!(sandbox.cli("history stats --sink json").json(), stats);
}
