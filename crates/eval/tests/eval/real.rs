//! Real cases, from the checkout to the figures.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use eval::real::case::{self, Set};
use testkit::{Run, Sandbox, Value, json};

use crate::support::{BINARY, repository_file, sandbox, sound};

const PLAN: &str = "# Raise the limit

Set MOST_ROWS in `src/limits.py` to 5000 for every export.
Tell the support team on Tuesday morning.
";
const RAISE: &str = "Set MOST_ROWS in `src/limits.py` to 5000";
const BUFFER: &str = "BUFFER_ROWS = 1000  # exports past this are cut short";
const CHANGED: &str = "MOST_ROWS = 5000  # for every export";
const SECRET_OF_THE_KEY: &str = "The buffer truncates larger exports.";
const PLACES: [&str; 4] = ["--checkouts", "out/cases", "--exchange", "out/exchange"];

fn git(sandbox: &Sandbox, folder: &str, arguments: &[&str]) -> String {
    let identity = ["-c", "user.name=A", "-c", "user.email=a@example.test", "-C", folder];
    let run = sandbox.run("git", &[&identity[..], arguments].concat());
    assert_eq!(run.code, 0, "{}", run.stderr);
    run.stdout.trim().into()
}

/// A repository with a plan, the change that carries it out and a later fix, and a case for each.
fn with_cases() -> Sandbox {
    let sandbox = sandbox(sound);
    let clone = "clones/acme/shop";
    let commit = |path: &str, text: &str, message| {
        sandbox.write(format!("{clone}/{path}"), text);
        git(&sandbox, clone, &["init", "-q"]);
        git(&sandbox, clone, &["add", "."]);
        git(&sandbox, clone, &["commit", "-qm", message]);
        git(&sandbox, clone, &["rev-parse", "HEAD"])
    };
    commit("src/buffer.py", &format!("{BUFFER}\n"), "Add the buffer");
    commit("src/limits.py", "MOST_ROWS = 1000\n", "Add the limit");
    let plan = commit("plan.md", PLAN, "Plan");
    let change = commit("src/limits.py", &format!("{CHANGED}\n"), "Raise the limit");
    commit("src/buffer.py", "BUFFER_ROWS = 5000\n", "Fix the regression");
    let defects = json!([{"id": "d1", "what": SECRET_OF_THE_KEY}, {"id": "d2", "what": "Other."}]);
    let problems = json!([
        {"title": "Cut short", "what": "Rows are lost.", "weight": "serious", "defects": ["d1"]},
        {"title": "Unfound", "what": "Nobody raises it.", "weight": "real", "defects": []},
        {"title": "Trifle", "what": "Nobody cares.", "weight": "minor", "defects": []},
    ]);
    let plan_case = json!({"repo": "acme/shop", "commit": plan, "path": "plan.md", "type": "plan",
                           "defects": defects, "problems": problems});
    let change_case =
        json!({"repo": "acme/shop", "commit": change, "base": plan, "type": "diff", "defects": []});
    sandbox.write("real/original/plan.json", plan_case.to_string());
    sandbox.write("real/added/change.json", change_case.to_string());
    sandbox
}

fn stage(sandbox: &Sandbox, name: &str, arguments: &[&str]) -> Run {
    sandbox.run(BINARY, &[&["real", name, "--cases", "real"], arguments].concat())
}

fn laid_out() -> Sandbox {
    let sandbox = with_cases();
    let arguments = ["--checkouts", "out/cases", "--from", "clones/{owner}/{name}"];
    let run = stage(&sandbox, "checkout", &arguments);
    assert_eq!(run.code, 0, "{}", run.stderr);
    sandbox
}

fn review(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    stage(sandbox, "review", &[&PLACES, arguments].concat())
}

fn judge(sandbox: &Sandbox) -> Run {
    stage(sandbox, "judge", &[&PLACES[..], &["--judging", "judging"]].concat())
}

fn batches(sandbox: &Sandbox, folder: &str) -> Vec<Vec<PathBuf>> {
    let run = sandbox.run(BINARY, &["real", "waiting", folder]);
    let paths = |line: &str| line.split(' ').skip(2).map(PathBuf::from).collect();
    run.stdout.lines().map(paths).collect()
}

fn save_reply(prompt: &Path, reply: &Value) {
    let path = prompt.to_string_lossy().replace(".prompt.txt", ".reply.json");
    fs::write(path, reply.to_string()).unwrap();
}

fn schema_has(prompt: &str, field: &str) -> bool {
    let schema: Value = serde_json::from_str(prompt.rsplit("[schema]").next().unwrap()).unwrap();
    schema["properties"].get(field).is_some()
}

/// Reviewers who read object to the plan, with a true and a false quote from the repository.
/// Verifiers confirm it until it is edited. The plain agent makes one true and one false finding.
fn scripted(path: &Path) -> Value {
    let prompt = fs::read_to_string(path).unwrap();
    assert!(!prompt.contains(SECRET_OF_THE_KEY));
    let is_plan = path.file_name().unwrap().to_string_lossy().starts_with("plan.");
    if path.parent().unwrap().ends_with("plain") {
        let lost = json!({"title": "Lost rows", "what": "They are cut.", "blocks": true});
        let wrong = json!({"title": "Wrong day", "what": "It is Sunday.", "blocks": true});
        return json!({"findings": if is_plan { vec![lost, wrong] } else { vec![wrong] }});
    }
    let evidence = json!([
        {"path": "plan.md", "line": 3, "quote": RAISE},
        {"path": "src/buffer.py", "line": 1, "quote": BUFFER},
        {"path": "src/buffer.py", "line": 1, "quote": "BUFFER_ROWS is checked on every start"},
    ]);
    let mut reply = json!({});
    if schema_has(&prompt, "objections") {
        let objection = json!({"evidence": evidence, "failure": "Exports lose rows.",
                               "title": "The buffer is too small", "severity": "high"});
        let objects = is_plan && prompt.contains("You may read and search the repository at");
        reply = json!({"steelman": "Clear.", "objections": Vec::from_iter(objects.then_some(objection))});
    }
    if schema_has(&prompt, "rulings") {
        let ids = ["o1", "o2", "o3"].into_iter().filter(|id| prompt.contains(&format!("\n{id} ")));
        reply["rulings"] = json!([{"ids": Vec::from_iter(ids), "evidence": [evidence[0], evidence[1]],
                                   "reason": "So it is.", "ruling": "confirmed", "severity": "high"}]);
    }
    reply
}

fn finish(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    for _ in 0..8 {
        let run = review(sandbox, arguments);
        let prompts = batches(sandbox, "out/exchange").concat();
        if prompts.is_empty() {
            assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
            return run;
        }
        prompts.iter().for_each(|prompt| save_reply(prompt, &scripted(prompt)));
    }
    panic!("the reviews do not end");
}

#[test]
fn a_checkout_has_no_later_history_whether_it_is_fetched_or_copied() {
    let sandbox = laid_out();
    let address = format!("file://{}/clones/{{owner}}/{{name}}", sandbox.project().display());
    let run = stage(&sandbox, "checkout", &["--checkouts", "fetched", "--from", &address]);
    assert_eq!(run.code, 0, "{}", run.stderr);
    let fix = git(&sandbox, "clones/acme/shop", &["rev-parse", "HEAD:src/buffer.py"]);
    for folder in ["out/cases/change", "fetched/change"] {
        assert_eq!(
            git(&sandbox, folder, &["log", "--all", "--format=%s"]),
            "Raise the limit\nBefore"
        );
        assert_eq!(git(&sandbox, folder, &["show", "--name-only", "--format="]), "src/limits.py");
        assert_eq!(git(&sandbox, folder, &["status", "--porcelain"]), "");
        assert!(
            !git(&sandbox, folder, &["cat-file", "--batch-all-objects", "--batch-check"])
                .contains(&fix)
        );
    }
    let [copied, fetched] =
        ["out/cases/plan", "fetched/plan"].map(|f| git(&sandbox, f, &["rev-parse", "HEAD"]));
    assert_eq!(copied, fetched);
}

#[test]
fn a_failed_checkout_leaves_nothing_behind() {
    let sandbox = with_cases();
    git(&sandbox, ".", &["init", "-q", "empty"]);
    let run = stage(&sandbox, "checkout", &["--checkouts", "out", "--from", "empty"]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("cannot be copied from empty"), "{}", run.stderr);
    assert_eq!(fs::read_dir(sandbox.project().join("out")).unwrap().count(), 0);
}

#[test]
fn no_batch_has_two_prompts_of_one_case() {
    let sandbox = laid_out();
    assert_eq!(review(&sandbox, &[]).code, 3);
    let batches = batches(&sandbox, "out/exchange");
    assert_eq!(batches.concat().len(), 2 * (3 + 1));
    for batch in batches {
        let case = |path: &PathBuf| path.file_name()?.to_str()?.split('.').next().map(String::from);
        assert_eq!(batch.iter().map(case).collect::<BTreeSet<_>>().len(), batch.len());
    }
}

#[test]
fn the_pipeline_checks_quotes_from_the_checkout() {
    let sandbox = laid_out();
    sandbox.write_home(".config/challenge-plans/config.yaml", "repo: false\n");
    let run = finish(&sandbox, &["plan", "--ways", "standard"]);
    assert_eq!(run.stdout, "plan (standard): 1 finding, 1 blocking\n");
    let record = sandbox.project().join("out/exchange/records/plan.standard.json");
    let record: record::Record = serde_json::from_slice(&fs::read(record).unwrap()).unwrap();
    let lead = &record.review().unwrap().findings[0].lead;
    assert!(lead.passages.iter().any(|passage| passage.path == "src/buffer.py"));
    assert_eq!(lead.false_quotes.len(), 1);
    assert!(sandbox.spawns().is_empty());
}

#[test]
fn a_reply_to_another_wording_counts_only_on_request() {
    let sandbox = laid_out();
    let standard = ["change", "--ways", "standard"];
    finish(&sandbox, &standard);
    for file in fs::read_dir(sandbox.project().join("out/exchange/review")).unwrap().flatten() {
        let mut parts: Vec<_> =
            file.file_name().to_string_lossy().split('.').map(String::from).collect();
        let hash = parts.len() - 3;
        parts[hash] = "0".repeat(12);
        fs::rename(file.path(), file.path().with_file_name(parts.join("."))).unwrap();
    }
    assert_eq!(review(&sandbox, &standard).code, 3);
    assert_eq!(review(&sandbox, &[&standard[..], &["--accept-reworded"]].concat()).code, 0);
    assert!(batches(&sandbox, "out/exchange").is_empty());
    assert_eq!(review(&sandbox, &["change", "--ways", "fast", "--accept-reworded"]).code, 3);
}

#[test]
fn revise_goes_on_from_the_standard_review() {
    let sandbox = laid_out();
    finish(&sandbox, &["plan", "--ways", "standard"]);
    assert_eq!(
        review(&sandbox, &["--ways", "revise"]).stdout,
        "plan (revise): waits for 1 prompt\n"
    );
    assert!(batches(&sandbox, "out/exchange")[0][0].parent().unwrap().ends_with("edit"));
}

/// The id that the judge's prompt gives the finding with this title.
fn id(prompt: &Path, title: &str) -> Value {
    let prompt = fs::read_to_string(prompt).unwrap();
    let line = prompt.lines().find(|line| line.contains(title)).unwrap();
    serde_json::from_str::<Value>(line).unwrap()["id"].clone()
}

fn group(findings: &[Value], known: Option<&str>, weight: &str) -> Value {
    json!({"findings": findings, "title": "T", "known": known, "defects": [], "reason": "R", "weight": weight})
}

#[test]
fn figures_come_from_a_blind_judge_who_accounts_for_every_finding() {
    let sandbox = laid_out();
    review(&sandbox, &[]);
    assert!(judge(&sandbox).stdout.contains("review waits"));
    finish(&sandbox, &[]);
    assert_eq!(judge(&sandbox).code, 3);
    let [change, plan] = &batches(&sandbox, "judging").concat()[..] else { panic!() };
    let text = fs::read_to_string(plan).unwrap();
    let text = text.split("[user]").nth(1).unwrap();
    assert!(text.contains(SECRET_OF_THE_KEY));
    assert!(
        ["plain", "standard", "family-", "blocks", "high"].iter().all(|hint| !text.contains(hint))
    );

    save_reply(change, &json!({"problems": [group(&[id(change, "Wrong day")], None, "false")]}));
    // The key's weight holds, whatever this judge thinks.
    let cut = group(&[id(plan, "Lost rows"), id(plan, "too small")], Some("p1"), "minor");
    save_reply(plan, &json!({"problems": [cut]}));
    assert!(judge(&sandbox).stderr.contains("which model answered"));
    sandbox.write("out/exchange/source.txt", "A script.\n");
    assert_eq!(judge(&sandbox).code, 3);
    let [again] = &batches(&sandbox, "judging").concat()[..] else { panic!() };
    assert!(fs::read_to_string(again).unwrap().contains("belongs to no problem"));
    save_reply(again, &json!({"problems": [cut, group(&[id(plan, "Wrong day")], None, "real")]}));
    assert_eq!(judge(&sandbox).code, 0);

    let figures = stage(&sandbox, "score", &[]).stdout;
    let all = figures.split("| all: 1 plan, 1 change").nth(1).unwrap();
    let rows = all.lines().skip(2).take(9);
    let rows: Vec<_> =
        rows.map(|row| row.split('|').skip(2).take(2).map(str::trim).collect::<Vec<_>>()).collect();
    let expected = [
        ["1 of 3 (33%)", "2 of 3 (67%)"],
        ["1 of 2 (50%)", "1 of 2 (50%)"],
        ["-", "-"],
        ["-", "-"],
        ["0 of 1 (0%)", "1 of 3 (33%)"],
        ["0 of 1 (0%)", "0 of 3 (0%)"],
        ["1 of 1 (100%)", "1 of 3 (33%)"],
        ["1 of 1 (100%)", "1 of 1 (100%)"],
        ["0 of 1 (0%)", "1 of 1 (100%)"],
    ];
    assert_eq!(rows, expected, "{figures}");
    assert!(figures.contains("| original: 1 plan, 0 changes") && figures.contains("A script."));
    assert_eq!(stage(&sandbox, "score", &["--ways", "deep"]).code, 2);
}

#[test]
fn the_cases_of_the_repository_are_valid_and_their_sets_share_no_repository() {
    let cases = case::load(&repository_file("evals/real"), &[]).unwrap();
    let sets: BTreeSet<_> = cases.iter().map(|case| case.set.as_str()).collect();
    assert_eq!(sets.len(), Set::ALL.len());
    for case in &cases {
        let mut same_repository = cases.iter().filter(|other| other.key.repo == case.key.repo);
        assert!(same_repository.all(|other| other.set == case.set), "{}", case.key.repo);
        let is_defect = |id: &String| case.key.defects.iter().any(|defect| defect.id == *id);
        assert!(case.key.problems.iter().flat_map(|p| &p.defects).all(is_defect), "{}", case.name);
    }
}
