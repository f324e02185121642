//! `history stats`, and the columns of `history list`.

use std::fs;

use super::files;
use crate::support::*;

const KEEP: &str = "Keep the old database for 30 days after the switch";

/// One reviewer's objection is confirmed and then fixed, and another's is refuted.
fn script(call: &Call) -> Reply {
    let is_fixed = call.prompt.contains(KEEP);
    match call.role {
        Role::Review if !is_fixed && call.family == Family::Gpt => call.review([no_rollback()]),
        Role::Review if !is_fixed && is_persona(call, "feasibility") => {
            call.review([long_outage()])
        }
        Role::Review => clean(call),
        _ if is_fixed => call.refute(7, KEEP),
        _ if call.family == Family::Gpt => call.refute(3, "checkout may stop for 15 minutes"),
        _ => call.confirm(7, DELETE),
    }
}

/// A review, its replay, and the approval of the fix. Returns the reports.
fn fixed_plan() -> (Sandbox, [Run; 3]) {
    let sandbox = sandbox(script);
    sandbox.commit_and_branch();
    let (first, replay) = (sandbox.review("--save ../saved"), sandbox.review("--save ../saved"));
    sandbox.write("plan.md", PLAN.replace(DELETE, KEEP));
    let last = sandbox.review("--save ../saved");
    assert_eq!(last.verdict(), "approve", "{}", last.stdout);
    (sandbox, [first, replay, last])
}

fn stats(sandbox: &Sandbox, words: &str) -> Value {
    sandbox.cli(&format!("history stats --sink json {words}")).json()
}

#[test]
fn it_counts_each_finding_once_and_opens_no_record() {
    let (sandbox, runs) = fixed_plan();
    let listed = &sandbox.cli("history list --sink json").json()[2];
    let columns = ["repository", "branch", "findings"].map(|key| listed[key].clone());
    assert_eq!(columns, [json!("project"), json!("work"), json!(1)]);
    assert_says(&sandbox.cli("history list").stdout, "plan.md project@work");

    files(&sandbox, "runs").iter().for_each(|file| fs::write(file, "").unwrap());
    let all = stats(&sandbox, "");
    let used =
        |key: &str| runs.iter().map(|run| run.json()["usage"][key].as_u64().unwrap()).sum::<u64>();
    let tokens = used("input_tokens") + used("output_tokens");
    let wanted = json!({
        "runs": 3, "replays": 1, "reviews": 2, "calls": sandbox.calls().len(),
        "input_tokens": used("input_tokens"), "output_tokens": used("output_tokens"),
        "findings": {"raised": 2, "confirmed": 1, "refuted": 1, "fixed": 1, "dismissed": 0},
        "approvals": 1, "rounds_to_approval": 2.0, "tokens_per_fixed_finding": tokens,
        "by_family": [
            {"name": "gpt", "findings": {"raised": 1, "confirmed": 1, "fixed": 1}},
            {"name": "claude", "findings": {"raised": 1, "confirmed": 0, "refuted": 1}},
        ],
        "by_repository": [{"name": "project", "reviews": 2}], "skipped": [],
    });
    assert!(tokens > 0 && super::holds(&all, &wanted), "{all:#}");
    assert_eq!(all["by_persona"][0]["findings"]["fixed"], 1);
    assert_says(&sandbox.cli("history stats").stdout, "2 raised, 1 confirmed, 1 refuted, 1 fixed");

    for (words, count) in [
        ("--since 30d --repo .", 3),
        ("--since 2020-01-31 --repo PROJECT", 3),
        ("--since 2999-01-01", 0),
        ("--repo another", 0),
    ] {
        assert_eq!(stats(&sandbox, words)["runs"], count, "{words}");
    }
    assert_refused(&sandbox.cli("history stats --since soon"), "such as 30d");
    assert_refused(&sandbox.cli("history stats --repo ../home"), "in no git repository");
    assert_refused(&sandbox.cli("history stats --from nowhere"), "nowhere");
}

#[test]
fn a_folder_of_reports_or_records_gives_the_same_figures_as_history() {
    let (sandbox, [first, replay, last]) = fixed_plan();
    sandbox.write("../ci/job-1/report.json", format!("\u{feff}{}", first.stdout));
    sandbox.write("../ci/each.JSON", format!("[{}, {}]", replay.stdout, first.stdout));
    let utf_16 = format!("\u{feff}{}", last.stdout);
    sandbox.write(
        "../ci/a.json",
        utf_16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    sandbox.write("../ci/package.json", "{}");
    let (history, reports) = (stats(&sandbox, ""), stats(&sandbox, "--from ../ci"));
    assert_eq!(stats(&sandbox, "--from ../saved"), history);
    for key in [
        "runs",
        "reviews",
        "calls",
        "input_tokens",
        "findings",
        "rounds_to_approval",
        "by_repository",
    ] {
        assert_eq!(reports[key], history[key], "{key}");
    }
    assert_eq!(reports["skipped"].as_array().unwrap().len(), 1);
    assert_says(reports["skipped"][0].as_str().unwrap(), "package.json");
}

#[test]
fn the_page_has_charts_and_keeps_names_as_text() {
    let (sandbox, [first, ..]) = fixed_plan();
    let mut report = first.json();
    report["repository"] = json!("<script>\u{1b}[2J");
    sandbox.write("../ci/new.json", report.to_string());
    (report["run_id"], report["created_at"]) = (json!("old"), json!("2020-01-01T00:00:00Z"));
    sandbox.write("../ci/old.json", report.to_string());
    let page = sandbox.cli("history stats --from ../ci --sink html").stdout;
    assert_eq!(page.matches("<svg").count(), 2);
    assert!(page.contains("default-src 'none'") && page.contains("&lt;script&gt;"));
    assert!(!page.contains("<script") && !page.contains(" style=") && !page.contains('\u{1b}'));
    assert!(!sandbox.cli("history stats --from ../ci").stdout.contains('\u{1b}'));
    for sink in ["terminal", "html"] {
        assert_says(
            &sandbox.cli(&format!("history stats --repo no --sink {sink}")).stdout,
            "No run",
        );
    }
}
