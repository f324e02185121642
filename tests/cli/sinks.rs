//! The sinks for CI services and browsers. `.ci/integrations` holds them to other programs too.

mod each;
mod files;
mod forgery;

use crate::support::*;

/// A stored review that has a finding of every standing, and every other part.
const EVERY_FIELD: &str = include_str!("sinks/every-field.json");
const CI_FILES: &str = "--output sarif=../r.sarif --output gitlab=../r.json --sink github";

fn read(sandbox: &Sandbox, path: &str) -> String {
    std::fs::read_to_string(sandbox.project().join(path)).unwrap()
}

fn read_json(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&read(sandbox, path)).unwrap()
}

fn pick(list: &Value, pointer: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap().clone()).collect()
}

/// `level path:line` of each alert of a run with [`CI_FILES`], on which the three sinks agree.
#[track_caller]
fn alerts(sandbox: &Sandbox, run: &Run) -> Vec<String> {
    let (sarif, gitlab) = (read_json(sandbox, "../r.sarif"), read_json(sandbox, "../r.json"));
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let annotations: Vec<_> = run.stdout.lines().skip(1).collect();
    assert_eq!([gitlab.as_array().unwrap().len(), annotations.len()], [results.len(); 2]);
    let alert = |(n, result): (usize, &Value)| {
        let (at, level) = (&result["locations"][0]["physicalLocation"], &result["level"]);
        let (path, line) = (&at["artifactLocation"]["uri"], &at["region"]["startLine"]);
        let path = path.as_str().unwrap().replace("%20", " ");
        assert_eq!(gitlab[n]["location"], json!({"path": path, "lines": {"begin": line}}));
        assert_says(annotations[n], &format!("file={path},line={line},"));
        format!("{} {path}:{line}", level.as_str().unwrap())
    };
    results.iter().enumerate().map(alert).collect()
}

fn with_summary(sandbox: &Sandbox, words: &str) -> Run {
    let mut command = sandbox.command(BINARY);
    command.args(words.split_whitespace()).env("GITHUB_STEP_SUMMARY", "../summary.md");
    sandbox.run_command(&mut command, "")
}

#[test]
fn all_that_stands_is_an_alert_and_nothing_dismissed_fixed_or_refuted_is() {
    let sandbox = sandbox(clean);
    sandbox.write("run.json", EVERY_FIELD);
    let run = sandbox.cli(&format!("history show run.json {CI_FILES}"));
    let (verdict, check, unanchored) = ("error plan.md:1", "error plan.md:1", "warning plan.md:1");
    let (against, note, reference) = ("warning request.md:2", "note plan.md:9", "note plan.md:5");
    let withheld = "note plan.md:1";
    assert_eq!(
        alerts(&sandbox, &run),
        [verdict, "error plan.md:6", check, unanchored, against, note, reference, withheld]
    );
    assert_says(&run.stdout, "Missing: gpt:goal-alignment");
    assert!(["aaaaa5", "aaaaa6", "aaaaa7"].iter().all(|key| !run.stdout.contains(key)));
}

#[test]
fn paths_start_at_the_root_and_fingerprints_survive_an_edit_and_another_folder() {
    let sandbox = sandbox(blocking);
    sandbox.commit_and_branch();
    sandbox.write("docs/my plans/a.md", PLAN);
    let from = |folder: &str, file: &str| {
        let mut command = sandbox.command(BINARY);
        let root = sandbox.project().display().to_string();
        let outputs = CI_FILES.split(' ').map(|word| word.replace("..", &format!("{root}/..")));
        command.current_dir(sandbox.project().join(folder)).args(["run", file]).args(outputs);
        let alerts = alerts(&sandbox, &sandbox.run_command(&mut command, ""));
        (alerts, pick(&read_json(&sandbox, "../r.json"), "/fingerprint"))
    };
    let (alerts, fingerprints) = from("docs", "../docs/my plans/a.md");
    assert_eq!(alerts, ["error docs/my plans/a.md:7"]);
    let at = &read_json(&sandbox, "../r.sarif")["runs"][0]["results"][0]["locations"][0];
    let region = json!({"startLine": 7, "startColumn": 4, "endLine": 7, "endColumn": 50});
    let artifact = json!({"uri": "docs/my%20plans/a.md"});
    assert_eq!(at["physicalLocation"], json!({"artifactLocation": artifact, "region": region}));

    sandbox.write("docs/my plans/a.md", format!("Owner: platform\n\n{PLAN}"));
    let moved = vec!["error docs/my plans/a.md:9".to_owned()];
    assert_eq!(from("", "docs/my plans/a.md"), (moved, fingerprints));
}

#[test]
fn a_finding_on_removed_lines_is_shown_on_the_line_in_their_place() {
    const GUARD: &str = "assert amount > 0";
    let sandbox = sandbox(|call| match call.role {
        Role::Review => call.review([Objection::new(33, GUARD, "Refunds may now be negative")]),
        _ => call.confirm(33, GUARD),
    });
    let lines = |range: std::ops::Range<u32>| -> String {
        range.map(|n| format!("value_{n} = {n}\n")).collect()
    };
    sandbox.write("src/pay.py", format!("{}{GUARD}\n{}", lines(1..33), lines(34..40)));
    sandbox.commit_and_branch();
    sandbox.write("src/pay.py", format!("{}{}", lines(21..33), lines(34..40)));
    let run = sandbox.cli(&format!("run --base main {CI_FILES}"));
    assert_eq!(alerts(&sandbox, &run), ["error src/pay.py:13"]);
    assert_says(&run.stdout, "src/pay.py:33 (removed)");
}

#[test]
fn only_an_approval_has_no_alert() {
    let limited = sandbox(|call| match call.family {
        Family::Gpt => Reply::text("I would rather not."),
        _ => clean(call),
    });
    let lonely = sandbox(clean).with("codex", Login::Missing);
    let empty = sandbox(clean);
    empty.write("plan.md", "");
    for (sandbox, first, wanted) in [
        (limited, "::error title=challenge-plans%3A inconclusive::", &["error plan.md:1"][..]),
        (empty, "::error title=challenge-plans%3A schema_invalid::", &["error plan.md:1"]),
        (lonely, "::warning title=challenge-plans%3A discuss::", &["warning plan.md:1"]),
        (sandbox(clean), "::notice title=challenge-plans%3A approve::", &[]),
    ] {
        let run = sandbox.review(CI_FILES);
        assert!(run.stdout.starts_with(first), "{}", run.stdout);
        assert_eq!(alerts(&sandbox, &run), wanted);
    }
}

#[test]
fn githubs_limits_hold_and_what_is_cut_is_said() {
    let mut record: Value = serde_json::from_str(EVERY_FIELD).unwrap();
    let findings = &mut record["outcome"]["review"]["findings"];
    findings[0]["lead"]["failure"] = "故障".repeat(500).into();
    findings[0]["lead"]["fix"] = "e\u{301}\u{301}".repeat(1000).into();
    *findings = vec![findings[0].clone(); 200].into();
    let sandbox = sandbox(clean);
    sandbox.write("run.json", record.to_string());
    sandbox.write("../summary.md", "Earlier output\n".repeat(1000));
    let run =
        with_summary(&sandbox, &format!("history show run.json {CI_FILES} --output comment=c.md"));

    assert_eq!(run.stdout.lines().filter(|line| line.starts_with("::error")).count(), 10);
    assert_says(run.stdout.lines().next().unwrap(), "The job summary has 193 more problems");
    assert!(run.stdout.lines().all(|line| line.rsplit("::").next().unwrap().len() < 4096));
    for (file, limit) in [("c.md", 65_536), ("../summary.md", 1 << 20)] {
        let text = read(&sandbox, file);
        assert!((limit * 3 / 4..=limit).contains(&text.len()), "{file}: {}", text.len());
        for kept in ["verdict: request_changes", "test_copy FAILED", "Missing:", "was cut to fit"] {
            assert!(text.contains(kept), "{file} lacks {kept}");
        }
    }
    assert!(read(&sandbox, "../summary.md").starts_with("Earlier output"));
    let fingerprints = pick(&read_json(&sandbox, "../r.json"), "/fingerprint");
    let unique: std::collections::HashSet<_> = fingerprints.iter().collect();
    assert_eq!((fingerprints.len(), unique.len()), (204, 204));
}

#[test]
fn a_place_mentions_nobody() {
    let sandbox = sandbox(blocking);
    assert_says(&sandbox.review("--sink markdown").stdout, "@L7");
    assert_says(&sandbox.review("--sink comment").stdout, "@\u{200b}L7");
    sandbox.write("notes.md", "Remember the invoices.\n");
    sandbox.write("octocat", PLAN);
    assert_says(&sandbox.cli("run octocat notes.md --sink markdown").stdout, "@./octocat:7");
    assert_says(&sandbox.cli("run plan.md notes.md --sink markdown").stdout, "@plan.md:7");
}

#[test]
fn the_page_highlights_a_quote_in_a_long_line_and_folds_what_is_far_from_it() {
    let sandbox = sandbox(blocking);
    let filler: String = (0..200).map(|n| format!("Task {n} is small.\n")).collect();
    sandbox.write("plan.md", format!("{filler}{}{DELETE} <now>.\n", "Wait a bit. ".repeat(400)));
    let page = sandbox.review("--sink html").stdout;
    assert_says(&page, &format!(r#"Wait a bit. <mark class="high verified">{DELETE}</mark>"#));
    assert_says(&page, "&lt;now&gt;");
    assert_says(&page, "<summary>184 lines without a finding</summary>");
    assert_eq!(page.matches(r#"<div class="line "#).count(), 201);
}

#[test]
fn other_modes_have_every_sink() {
    let sandbox = sandbox(|call| call.ballot(&["SQS", "Kafka"]));
    sandbox.write("options.yaml", "question: Which queue?\noptions: [Kafka, SQS]\n");
    let run =
        with_summary(&sandbox, &format!("weigh options.yaml {CI_FILES} --output html=r.html"));
    assert_says(&run.stdout, "::notice title=challenge-plans%3A decided");
    assert_says(&read(&sandbox, "../summary.md"), "SQS");
    assert_says(&read(&sandbox, "../r.sarif"), "Result of weigh: decided");
    assert_says(&read(&sandbox, "r.html"), r#"SQS</th><td></td><td class="figure good">2 to 0<"#);

    let run = sandbox.cli(&format!("validate false --no-explain {CI_FILES} --output html=r.html"));
    assert_says(&run.stdout, "::error title=Check failed%3A false");
    assert_says(&read(&sandbox, "r.html"), "FAILED");
    assert_refused(&sandbox.review("--offline --output json=r.json"), "cannot be used with");
}

#[test]
fn a_stored_review_has_its_paths_from_the_root_wherever_it_is_shown() {
    let sandbox = sandbox(blocking);
    sandbox.write("docs/plans/a.md", PLAN);
    sandbox.commit_and_branch();
    sandbox.sh(&format!("mkdir docs/x; cd docs/x; {BINARY} run ../plans/a.md"));
    for before in ["cd docs", "cd ..", "rm -r docs"] {
        for sink in ["sarif", "github", "gitlab"] {
            let line = format!("{before}; {BINARY} history show --sink {sink}");
            let shown = sandbox.run("sh", &["-c", &line]).stdout;
            let has = |path: &str| shown.contains(path);
            assert!(has("\"docs/plans/a.md\"") || has("file=docs/plans/a.md,"), "{line}: {shown}");
        }
    }
}
