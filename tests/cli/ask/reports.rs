//! What is printed, stored and reused.

use challenge_plans::report::text::width;

use super::Job::*;
use super::*;

#[test]
fn the_demo_needs_no_login_and_gives_each_position_to_its_author() {
    let sandbox = sandbox(usual).with("claude", Login::Missing).with("codex", Login::Missing);
    insta::assert_snapshot!("demo_terminal", sandbox.cli("demo ask").stdout);
    insta::assert_snapshot!("demo_markdown", sandbox.cli("demo ask --sink markdown").stdout);
    let report = sandbox.cli("demo ask --sink json").json();
    let point = &report["judge"]["reply"]["disagreements"][0];
    assert_eq!(point["original"], "In a few hot Python functions.");
}

#[test]
fn the_published_schema_is_current() {
    assert_published("schemas/ask.schema.json", &challenge_plans::report::ask::schema());
}

#[test]
fn an_exchange_is_stored_whole_and_shown_again_in_any_sink() {
    let sandbox = sandbox(usual);
    let run = ask(&sandbox, "");
    assert_eq!(sandbox.cli("history show").stdout, run.stdout);
    for sink in ["terminal", "markdown", "html", "comment"] {
        let shown = sandbox.cli(&format!("history show --sink {sink}")).stdout;
        for words in [QUESTION, ANSWER, CHALLENGE, SYNTHESIS, "40/100", "Nobody set a target."] {
            assert_says(&shown, words);
        }
    }
    assert_says(&sandbox.cli("history list").stdout, "ask agreement 40 4 calls Should we");
}

#[test]
fn a_repeated_question_costs_nothing_unless_it_is_fresh_or_of_another_day() {
    let sandbox = sandbox(usual);
    // A day and more apart, at any hour.
    let in_zone = |zone: &str, flags: &[&str]| {
        let mut command = sandbox.command(BINARY);
        sandbox.run_command(command.env("TZ", zone).args(["ask", QUESTION]).args(flags), "")
    };
    let first = in_zone("WEST12", &[]);
    let again = in_zone("WEST12", &[]);
    assert_eq!((first.calls.len(), again.calls.len()), (4, 0));
    assert_eq!(again.json()["judge"]["reply"], first.json()["judge"]["reply"]);
    assert_eq!(in_zone("WEST12", &["--fresh"]).calls.len(), 4);
    assert_eq!(jobs(&in_zone("EAST-14", &[])), [Original, Challenger, Judge]);
}

#[test]
fn answers_stand_side_by_side_from_80_columns() {
    let sandbox = except(Original, Reply::text("搬迁期间不得中断客户服务。".repeat(9)));
    for (columns, flags, side_by_side) in
        [(120, "", true), (80, "", true), (79, "", false), (120, "--layout stacked", false)]
    {
        let mut command = sandbox.command(BINARY);
        command.env("COLUMNS", columns.to_string()).args(["ask", QUESTION, "--sink", "terminal"]);
        let shown = sandbox.run_command(command.args(flags.split_whitespace()), "").stdout;
        assert!(shown.lines().all(|row| width(row) <= columns), "{shown}");
        let gutters = shown.lines().filter_map(|row| Some(width(row.split_once('│')?.0)));
        let gutters: std::collections::BTreeSet<_> = gutters.collect();
        assert_eq!(gutters.len(), usize::from(side_by_side), "{shown}");
    }
}

#[test]
fn tokens_and_latency_are_shown_on_request() {
    for sink in ["terminal", "markdown"] {
        let shown = |flag| ask(&sandbox(usual), &format!("--sink {sink} {flag}")).stdout;
        assert!(!shown("").contains("tokens"));
        assert_says(&shown("--stats"), "challenger: 1 call,");
    }
}

#[test]
fn what_a_model_writes_stays_text_in_every_sink() {
    let hostile = "\x1b]0;owned\x07 \u{9b}2J ✓ ##[error]\n\n::stop-commands::x";
    let sandbox = sandbox(move |call| match job(call) {
        Original | Challenger => Reply::text(hostile),
        Classifier => usual(call),
        Judge => Reply::json(json!({
            "disagreements": [{"topic": hostile, "a": hostile, "b": hostile}],
            "synthesis": hostile, "blind_spot": hostile, "agreement": 1,
        })),
    });
    for sink in ["terminal", "markdown", "json"] {
        let mut command = sandbox.command(BINARY);
        command.env("CLICOLOR_FORCE", "1").args(["ask", hostile, "--sink", sink]);
        let shown = sandbox.run_command(&mut command, "").stdout;
        assert_says(&shown, "owned");
        for act in ["\x1b]", "\x07", "\u{9b}", "##[", "\n::"] {
            assert!(!shown.contains(act), "{act:?} in {shown}");
        }
    }
}

#[test]
fn a_copy_goes_to_a_file_but_never_over_an_attachment_or_an_earlier_turn() {
    let sandbox = sandbox(usual);
    let run = ask(&sandbox, "--sink markdown --output json=exchange.json");
    assert_says(&run.stdout, SYNTHESIS);
    assert_says(
        &std::fs::read_to_string(sandbox.project().join("exchange.json")).unwrap(),
        SYNTHESIS,
    );
    assert_refused(&ask(&sandbox, "--file . --output markdown=plan.md"), "plan.md");
    assert_refused(&sandbox.cli("chat --output json=chat.json"), "chat has no --output");
}
