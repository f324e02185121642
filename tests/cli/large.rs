//! Artifacts that do not fit one call.

use std::fs;

use crate::support::*;

const SMALL_CONTEXT: &str =
    "backends: {claude: {context_tokens: 8000}, codex: {context_tokens: 8000}}";
const ANSWER: &str = "A zanzibar snapshot is restored if the switch fails";

/// About 45 KB, with the answer to an objection far from what it quotes.
fn long_plan() -> String {
    let section = |n| {
        format!(
            "## Batch {n}\n{}\n",
            format!("- Compare the row counts of table {n} and note them.\n").repeat(20)
        )
    };
    format!("{ANSWER}.\n\n{}{DELETE}.\n", (0..42).map(section).collect::<String>())
}

fn with_long_plan(script: impl Fn(&Call) -> Reply + Send + Sync + 'static) -> Sandbox {
    let sandbox = Sandbox::fake(script);
    sandbox.write("plan.md", long_plan());
    sandbox
}

#[test]
fn what_fits_goes_whole_and_the_rest_in_parts_that_cover_it() {
    let sandbox = with_long_plan(clean);
    assert_eq!(sandbox.review("--no-history").outcome(), "approve, exit 0, 3 calls");
    sandbox.configure(SMALL_CONTEXT);
    let run = sandbox.review("");
    assert_eq!(
        (run.verdict(), &run.json()["coverage"]["lines_read"]),
        ("discuss".into(), &json!(long_plan().lines().count()))
    );
    let risk: Vec<_> = run.calls.iter().filter(|call| is_persona(call, "risk")).collect();
    assert!(
        risk.len() > 2
            && risk.iter().all(|call| call.size < 18_500 && call.prompt.contains(": ## Batch 41"))
    );
    for (number, line) in (1..).zip(long_plan().lines()) {
        assert_eq!(
            risk.iter()
                .filter(|call| call.prompt.contains(&format!("\n{number}|{line}\n")))
                .count(),
            1,
            "{number}"
        );
    }
    assert_refused(&sandbox.review("--fresh --max-calls 5"), "--max-calls");
}

#[test]
fn the_verifier_sees_the_distant_part_that_answers_an_objection() {
    let sandbox = with_long_plan(|call| match call.role {
        Role::Review => call.review(
            call.prompt
                .contains(DELETE)
                .then(|| no_rollback().failure("No zanzibar snapshot is taken.")),
        ),
        _ => call.refute(1, ANSWER),
    });
    sandbox.configure(SMALL_CONTEXT);
    let run = sandbox.review("");
    assert_eq!(
        (run.each("status"), run.each("line_start")),
        (json!(["rebutted"]), json!([long_plan().lines().count()]))
    );
    assert!(run.calls.iter().all(|call| call.size < 18_500));
}

#[test]
fn an_unread_part_makes_it_inconclusive() {
    let sandbox = with_long_plan(|call| {
        if call.prompt.contains(DELETE) { Reply::fail(Mode::Refusal) } else { clean(call) }
    });
    sandbox.configure(SMALL_CONTEXT);
    let run = sandbox.review("--enforce --allow discuss");
    assert_eq!((run.verdict(), run.code), ("inconclusive".into(), 3));
    assert!(
        run.json()["coverage"]["unread"][0]
            .as_str()
            .unwrap()
            .ends_with(&format!("-{}", long_plan().lines().count()))
    );
}

#[test]
fn a_too_long_reply_splits_again() {
    let sandbox = with_long_plan(|call| match call.role {
        _ if call.size > 30_000 => Reply::fail(Mode::TooLong),
        Role::Review => call.review(call.prompt.contains(DELETE).then(no_rollback)),
        _ => call.confirm(1, DELETE),
    });
    let run = sandbox.review("");
    assert_eq!(
        (run.verdict(), &run.json()["coverage"]["unread"]),
        ("request_changes".into(), &json!([]))
    );
    assert_eq!(sandbox.review("").outcome(), "request_changes, exit 0, 0 calls");
}

#[test]
fn a_diff_that_is_split_at_files_can_be_approved() {
    let sandbox = sandbox(clean);
    sandbox.configure(SMALL_CONTEXT);
    let file = |n| {
        format!(
            "--- /dev/null\n+++ b/f{n}.rs\n@@ -0,0 +1,50 @@\n{}",
            "+let total = price * count;\n".repeat(50)
        )
    };
    sandbox.write("c.diff", (0..20).map(file).collect::<String>());
    let run = sandbox.cli("run c.diff");
    assert!(run.verdict() == "approve" && run.calls.len() > 3);
}

#[test]
fn split_keeps_fences_and_tables_whole_and_never_overwrites() {
    let sandbox = sandbox(clean);
    let fence = format!("```\n{}```\n", "# not a heading\n\n".repeat(6));
    let table = format!("a | b\n--|--\n{}", "1 | 2\n".repeat(12));
    let text = format!("# Plan\nIntro.\n## Phase 1\nOne.\n## Phase 2\n{fence}\n{table}\nEnd.\n");
    sandbox.write("plan.md", &text);
    let folder = sandbox.project().join("splits");
    assert_says(
        &sandbox.cli("split plan.md --strategy phases --dry-run").stdout,
        "3 parts would be written",
    );
    assert!(!folder.exists());
    assert_eq!(sandbox.cli("split plan.md --max-lines 8").code, 0);
    let parts: Vec<_> = (1..)
        .map_while(|n| fs::read_to_string(folder.join(format!("plan-{n:02}.md"))).ok())
        .collect();
    assert_eq!(parts.concat(), text);
    assert!([&fence, &table].iter().all(|whole| parts.iter().any(|part| part.contains(*whole))));
    assert!(
        parts.iter().all(|part| part.lines().count() <= 8 || *part == fence || *part == table),
        "{parts:#?}"
    );
    assert_refused(&sandbox.cli("split plan.md --max-lines 8"), "exists");
}

#[test]
fn what_a_small_backend_fails_on_moves_in_one_piece() {
    for mode in [Mode::Overloaded, Mode::TooLong] {
        let sandbox = with_long_plan(move |call| {
            if call.family == Family::Gpt { Reply::fail(mode.clone()) } else { clean(call) }
        });
        sandbox.configure("backends: {codex: {context_tokens: 16000}}");
        let run = sandbox.review("--min-families 1 --max-calls 99");
        let by_claude = run.calls.iter().filter(|call| call.family == Family::Claude).count();
        assert_eq!((run.verdict(), by_claude), ("approve".into(), 3));
    }
}

#[test]
fn very_many_short_lines_are_stored_once_and_all_shown() {
    let sandbox = sandbox(blocking);
    sandbox.write("plan.md", format!("{PLAN}{}", "<\n".repeat(21_000)));
    let run = sandbox.review("");
    assert_eq!(run.verdict(), "request_changes");

    let record = sandbox.cli("history export").json();
    let stored = record["calls"].as_array().unwrap();
    assert!(run.calls.iter().all(|sent| stored.iter().any(|call| call["prompt"] == sent.prompt)));
    let mut runs = fs::read_dir(sandbox.home().join(".local/share/challenge-plans/runs")).unwrap();
    let file = fs::read_to_string(runs.next().unwrap().unwrap().path()).unwrap();
    assert!(file.matches("|<").count() < 1000);

    let page = sandbox.cli("history show --sink html").stdout;
    assert_eq!(page.matches("&lt;").count(), 21_000);
    assert!(page.contains("\n20000 &lt;\n") && page.contains(&format!(">{DELETE}</mark>")));
}
