//! What the terminal, Markdown and JSON sinks show.

use crate::support::*;

#[test]
fn the_demo_needs_no_login_and_says_first_that_it_is_canned() {
    let sandbox = sandbox(|_| panic!("the demo asks no model"))
        .with("claude", Login::Missing)
        .with("codex", Login::Missing);
    let read = |path| std::fs::read_to_string(repository_file(path)).unwrap();
    let untimed = |run: Run| {
        run.stdout
            .lines()
            .map(|line| format!("{}\n", line.split_inclusive("canned calls").next().unwrap_or("")))
            .collect::<String>()
    };
    insta::assert_snapshot!("demo_terminal", untimed(sandbox.cli("demo")));
    insta::assert_snapshot!("demo_markdown", untimed(sandbox.cli("demo --sink markdown")));
    insta::assert_snapshot!("trip_terminal", untimed(sandbox.cli("demo trip")));
    assert_eq!(
        read("examples/plan-sample.md"),
        read("crates/engine/assets/demo/trip/plan-sample.md")
    );
    assert_eq!(sandbox.cli("demo --sink stdout").json()["canned"], true);
}

#[test]
fn the_published_schema_is_that_of_the_report() {
    assert_published(
        "schemas/run.schema.json",
        &report::json::schema::<report::review::json::Report>(),
    );
}

#[test]
fn a_narrow_terminal_gets_whole_quotes_underlined_by_columns() {
    const QUOTE: &str = "搬迁期间不得中断客户服务，所有设备必须在周五之前运到新办公室";
    let sandbox = one_objection(
        Objection::new(1, QUOTE, "设备来不及运到，客户服务会在周一早上中断"),
        |call| call.confirm(1, QUOTE),
    );
    sandbox.write("plan.md", format!("目标：{QUOTE}。\n"));
    let report = sandbox
        .run_command(
            sandbox
                .command(BINARY)
                .args(["run", "plan.md", "--sink", "terminal"])
                .env("COLUMNS", "40"),
            "",
        )
        .stdout;
    assert!(report.lines().all(|line| report::text::width(line) <= 40), "{report}");
    assert_eq!(report.matches('^').count(), report::text::width(QUOTE), "{report}");
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let sandbox = sandbox(clean);
    let is_coloured = |variables: &[(&str, &str)]| {
        sandbox
            .run_command(sandbox.command(BINARY).arg("demo").envs(variables.iter().copied()), "")
            .stdout
            .contains('\x1b')
    };
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[]) && !is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

/// These personas raise two problems, and a verifier takes them for one.
fn ruled_as_one(personas: [&'static str; 2]) -> Sandbox {
    sandbox(move |call| match call.role {
        Role::Review => {
            let raised = personas.into_iter().zip([no_rollback(), long_outage()]);
            call.review(raised.filter(|(by, _)| is_persona(call, by)).map(|(_, raised)| raised))
        }
        _ => Reply::json(
            json!({"rulings": [{"ids": ["o1", "o2"], "evidence": DELETE, "ruling": "confirmed"}]}),
        ),
    })
}

#[test]
fn one_ruling_does_not_merge_what_a_reviewer_listed_apart() {
    assert_eq!(ruled_as_one(["risk", "risk"]).review("").concerns().len(), 2);
}

#[test]
fn a_wrong_merge_hides_nothing() {
    let sandbox = ruled_as_one(["feasibility", "goal-alignment"]);
    assert_eq!(sandbox.review("").concerns().len(), 1);
    let key = sandbox.review("").each("key")[0].as_str().unwrap().to_owned();
    let brief = sandbox.review("--sink terminal").stdout;
    let full = sandbox.cli(&format!("history show {key} --sink terminal")).stdout;
    let for_agents = sandbox.review("--sink markdown").stdout;
    for objection in [no_rollback(), long_outage()] {
        assert_says(&brief, &objection.title);
        assert_says(&full, &objection.failure);
        assert_says(&for_agents, &objection.failure);
    }
}

#[test]
fn of_two_medium_findings_the_one_that_was_raised_as_serious_comes_first() {
    let sandbox = sandbox(|call| match call.role {
        Role::Review => {
            let raised = [long_outage().severity("medium"), no_rollback().severity("high")];
            call.review(raised.into_iter().filter(|_| is_persona(call, "risk")))
        }
        _ => rule_each(call, |_| ("confirmed", "medium", DELETE.into())),
    });
    let run = sandbox.review("");
    assert_eq!(run.each("severity"), json!(["medium", "medium"]));
    assert_eq!(run.each("title"), json!([no_rollback().title, long_outage().title]));
}

#[test]
fn debug_shows_raw_replies_on_stderr_only() {
    let run = sandbox(clean).review("--debug");
    assert_eq!(
        (run.verdict(), run.stderr.matches("The goal is clear.").count()),
        ("approve".into(), 3)
    );
}
