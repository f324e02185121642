//! `solve`: drafts, criticism, fallbacks and the arbiter.

mod batch;
mod folders;
mod refusals;
mod tone;

use crate::support::*;

const DRAFT: &str = "Offline mode is here.\nIt works on every device ever made.\n";
const REVISED: &str = "Offline mode is here.\nIt works on phones and laptops.\n";
const CLAIM: &str = "It works on every device ever made";
const THIRD: &str = "panel: {families: [claude, gpt, gemini]}";

fn overclaim() -> Objection {
    Objection::new(2, CLAIM, "Nothing supports the claim")
}

fn is_revision(call: &Call) -> bool {
    call.prompt.contains("What is wrong with it:")
}

/// The critic objects to the first draft, and the revision answers that.
fn converging(call: &Call) -> Reply {
    match call.role {
        Role::Review => call.review(call.prompt.contains(CLAIM).then(overclaim)),
        _ => Reply::text(if is_revision(call) { REVISED } else { DRAFT }),
    }
}

/// The generator always gives `text`, and the critic finds nothing.
fn writing(text: &'static str) -> Sandbox {
    Sandbox::fake(
        move |call| if call.role == Role::Review { clean(call) } else { Reply::text(text) },
    )
}

fn solve(sandbox: &Sandbox, words: &str) -> Run {
    sandbox.cli(&format!("solve -t Announce-offline-mode {words}"))
}

fn cast(run: &Run) -> Vec<(Family, Role)> {
    run.calls.iter().map(|call| (call.family, call.role)).collect()
}

#[track_caller]
fn ending(run: &Run) -> String {
    format!(
        "{}, exit {}, {} calls",
        run.json()["status"].as_str().unwrap(),
        run.code,
        run.calls.len()
    )
}

#[test]
fn one_family_writes_another_criticises_and_the_text_alone_goes_to_stdout() {
    let sandbox = Sandbox::fake(converging);
    let run = solve(&sandbox, "-d marketing");
    assert_eq!((&*run.stdout, run.code), (REVISED, 0));
    assert_says(&run.stderr, "PASS gpt found nothing that must change in draft 2.");
    assert_eq!(cast(&run), [(Family::Claude, Role::Prose), (Family::Gpt, Role::Review)].repeat(2));
    assert!(
        run.calls[2].mentions("Nothing supports the claim") && run.calls[0].mentions("marketing")
    );

    let stored = sandbox.cli("history show last --sink json").json();
    assert_eq!(
        (&stored["rounds"][0]["output"], &stored["final"]),
        (&json!(DRAFT), &json!(REVISED))
    );
    let evidence = &stored["rounds"][0]["objections"][0]["evidence"];
    assert_eq!(evidence, &json!([{"source": "draft", "line": 2, "quote": CLAIM}]));

    ["claude", "codex"].iter().for_each(|cli| sandbox.set(cli, Login::LoggedOut));
    let again = solve(&sandbox, "-d marketing");
    assert_eq!((&*again.stdout, again.code, again.calls.len()), (REVISED, 0, 0));
    assert_eq!(solve(&sandbox, "").code, 3);
}

#[test]
fn no_revision_is_written_that_no_round_would_review() {
    let run = solve(&Sandbox::fake(converging), "-r 1");
    assert_eq!((&*run.stdout, run.code, run.calls.len()), (DRAFT, 1, 2));
    assert_says(
        &run.stderr,
        "PENDING_REVIEW Draft 1 still has 1 objection, and the rounds ran out.",
    );
}

#[test]
fn words_in_a_reply_never_pass_a_text() {
    let replies = ["does NOT PASS", "link is BROKEN", "Not Approved", "未通过", "PASS", "{}"];
    let failures = [Mode::MaxTokens, Mode::Refusal, Mode::Limit].map(Reply::fail);
    for reply in replies.map(Reply::text).into_iter().chain(failures) {
        let sandbox = Sandbox::fake(move |call| match call.family {
            Family::Gpt => reply.clone(),
            _ if call.role == Role::Review => clean(call),
            _ => Reply::text(DRAFT),
        });
        let run = solve(&sandbox, "");
        assert_eq!((&*run.stdout, run.code), ("", 1), "{}", run.stderr);
        assert_says(&run.stderr, CLAIM);
        assert!(!cast(&run).contains(&(Family::Claude, Role::Review)));
    }
}

#[test]
fn the_shortest_clean_review_and_the_shortest_text_pass_at_once() {
    let sandbox = Sandbox::fake(|call| {
        Reply::text(if call.role == Role::Review { r#"{"objections":[]}"# } else { "Hi" })
    });
    assert_eq!(ending(&solve(&sandbox, "--sink json")), "PASS, exit 0, 2 calls");
}

#[test]
fn a_revision_that_got_no_review_is_kept_but_not_printed_and_the_next_run_resumes() {
    let (sandbox, script) = Script::sandbox(|call| match call.role {
        Role::Review if !call.prompt.contains(CLAIM) => Reply::text("Looks good!"),
        _ => converging(call),
    });
    let run = solve(&sandbox, "");
    assert_eq!((&*run.stdout, run.code), (DRAFT, 1));
    assert_eq!(sandbox.cli("history show last").json()["unreviewed"], REVISED);
    script.set(converging);
    assert_eq!(ending(&solve(&sandbox, "--sink json")), "PASS, exit 0, 1 calls");
}

#[test]
fn a_false_quote_is_marked_and_a_low_objection_does_not_block() {
    let invented = Objection::new(1, "It also makes fresh coffee", "Too much is promised");
    let sandbox = Sandbox::fake(move |call| match call.role {
        Role::Review => call.review([invented.clone().severity("low")]),
        _ => Reply::text(DRAFT),
    });
    let run = solve(&sandbox, "--sink json");
    assert_eq!(ending(&run), "PASS, exit 0, 2 calls");
    let objection = &run.json()["rounds"][0]["objections"][0];
    assert_eq!(
        (&objection["evidence"], &objection["false_quotes"]),
        (&json!([]), &json!(["It also makes fresh coffee"]))
    );
}

#[test]
fn a_pipe_gets_the_exact_text_and_a_report_a_harmless_one() {
    let text = "\u{1b}]0;x\u{7}\tdone ✓\n::error::no\n";
    let sandbox = writing(text);
    assert_eq!(sandbox.cli("solve Announce").stdout, text);
    for sink in ["terminal", "markdown"] {
        let shown = solve(&sandbox, &format!("--sink {sink}")).stdout;
        assert!(
            shown.contains("done")
                && !shown.contains(['\u{1b}', '\u{7}', '✓'])
                && !shown.contains("\n::"),
            "{shown}"
        );
    }
}

#[test]
fn one_family_plays_each_role_and_says_so() {
    let run = solve(&Sandbox::fake(converging).with("codex", Login::Missing), "");
    assert_eq!((&*run.stdout, run.code, run.calls.len()), (REVISED, 0, 4));
    assert_says(&run.stderr, "claude both wrote and reviewed it");
}

#[test]
fn an_empty_reply_is_asked_for_again_warmer_and_then_goes_to_the_fallback() {
    let sandbox = Sandbox::fake(|call| match (call.role, call.model.as_deref()) {
        (Role::Review, _) => clean(call),
        (_, Some("qwen3")) => Reply::text(" "),
        _ => Reply::text(DRAFT),
    })
    .with("gemini", Login::Ready);
    sandbox.configure(&format!(
        "panel: {{families: [claude, gpt, gemini, qwen]}}\n\
         backends: {{local: {{kind: openai, base_url: '{}/v1', model: qwen3, family: qwen}}}}",
        sandbox.url()
    ));
    let department =
        "departments: {a: {primary_model: ollama/qwen3, fallback_model: gemini/gemini-2.5-pro}}";
    sandbox.write("config/departments.yaml", department);
    let run = solve(&sandbox, "");
    assert_eq!((&*run.stdout, run.code, run.calls.len()), (DRAFT, 0, 4), "{}", run.stderr);
    let temperature = |n: usize| run.calls[n].body["temperature"].as_f64().unwrap();
    assert!(temperature(0) < temperature(1));
    assert_eq!(run.calls[2].family, Family::Gemini);
}

#[test]
fn when_no_generator_revises_the_reviewed_draft_is_kept() {
    let sandbox =
        Sandbox::fake(|call| if is_revision(call) { Reply::text("") } else { converging(call) });
    let run = solve(&sandbox, "");
    assert_eq!((&*run.stdout, run.code), (DRAFT, 1));
    assert_says(&run.stderr, "no generator revised it");
}

#[test]
fn a_third_family_settles_a_dispute_only_with_a_true_quote() {
    type Rule = fn(&Call) -> Reply;
    let rulings: [(Rule, &str); 4] = [
        (|call| call.refute(1, "Offline mode is here"), "PASS, exit 0, 4 calls"),
        (|call| call.confirm(2, CLAIM), "PENDING_REVIEW, exit 1, 4 calls"),
        (|call| call.unsure(2, CLAIM), "PENDING_REVIEW, exit 1, 4 calls"),
        (|call| call.refute(1, "We tested all devices"), "PENDING_REVIEW, exit 1, 5 calls"),
    ];
    for (rule, wanted) in rulings {
        let sandbox = Sandbox::fake(move |call| match call.role {
            Role::Review => call.review([overclaim()]),
            Role::Verify => rule(call),
            _ => Reply::text(DRAFT),
        })
        .with("gemini", Login::Ready);
        sandbox.configure(THIRD);
        sandbox.write(
            "config/departments.yaml",
            "departments: {a: {arbiter_model: gemini/gemini-2.5-pro}}",
        );
        let run = solve(&sandbox, "--sink json");
        assert_eq!((&*ending(&run), cast(&run)[3]), (wanted, (Family::Gemini, Role::Verify)));
    }
}

#[test]
fn an_arbiter_that_finds_the_draft_too_long_gets_the_disputed_sections() {
    let filler = "One more small thing is said in this sentence.\n\n".repeat(600);
    let sandbox = Sandbox::fake(move |call| match call.role {
        Role::Review => call.review([overclaim()]),
        Role::Verify if call.size > 25_000 => Reply::fail(Mode::TooLong),
        Role::Verify => call.refute(1, "Offline mode is here"),
        _ => Reply::text(format!("{DRAFT}{filler}")),
    })
    .with("gemini", Login::Ready);
    sandbox.configure(THIRD);
    let run = solve(&sandbox, "-r 1 --arbiter gemini --sink json");
    assert_eq!(ending(&run), "PASS, exit 0, 4 calls");
}

#[test]
fn a_party_to_the_dispute_is_no_arbiter() {
    let run = solve(&Sandbox::fake(converging), "-r 1 --arbiter claude");
    assert_eq!((run.code, run.calls.len()), (1, 2));
    assert_says(&run.stderr, "The arbiter `claude` is not of a third family, so there is none.");
}

/// Eight sections of 3 KB. The fifth has [`CLAIM`] until it is revised.
fn sectioned(call: &Call) -> Reply {
    if call.wants("sections") {
        let sections =
            (1..=8).map(|n| json!({"heading": format!("Topic {n}"), "brief": "Cover it."}));
        return Reply::json(json!({"sections": sections.collect::<Vec<_>>()}));
    }
    let Some((_, rest)) = call.prompt.split_once("Your part is section ") else {
        return converging(call);
    };
    let n = &rest[..1];
    let body: String = (0..60)
        .map(|line| format!("Sentence {line} of topic {n} says one more small thing.\n"))
        .collect();
    Reply::text(format!(
        "## Topic {n}\n{body}{}",
        if n == "5" && !is_revision(call) { CLAIM } else { "" }
    ))
}

#[test]
fn a_small_context_reviews_every_line_in_parts_and_passes_no_text_that_it_never_saw_whole() {
    let sandbox = Sandbox::fake(sectioned);
    sandbox.configure("backends: {codex: {context_tokens: 8000}}");
    let run = solve(&sandbox, "--sink json");
    let report = run.json();
    assert_eq!(
        (&report["mode"], &report["status"], &report["total_rounds"]),
        (&json!("segmented"), &json!("PENDING_REVIEW"), &json!(2))
    );
    assert_says(&run.stdout, "gpt could read it only in parts");
    assert_eq!((run.code, solve(&sandbox, "").calls.len()), (1, 0));
    assert_eq!(run.calls.iter().filter(|call| is_revision(call)).count(), 1);
    let last: Vec<_> = run.calls.iter().skip_while(|call| !is_revision(call)).skip(1).collect();
    assert!(last.len() > 1 && last.iter().all(|call| call.size < 18_500));
    let text = report["final"].as_str().unwrap();
    assert!(
        text.starts_with("## Topic 1\n")
            && text.contains("\n\n## Topic 8\n")
            && !text.contains(CLAIM)
    );
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.is_empty()) {
        assert!(
            last.iter().any(|call| call.prompt.contains(&format!("\n{number}|{line}"))),
            "{number}"
        );
    }
}

#[test]
fn a_section_that_is_missing_or_unreviewed_keeps_the_text_from_passing() {
    for marker in ["Your part is section 7", "|Sentence 30 of topic 7"] {
        let sandbox = Sandbox::fake(move |call| match call.role {
            _ if call.prompt.contains(marker) => Reply::fail(Mode::Refusal),
            Role::Review => clean(call),
            _ => sectioned(call),
        });
        sandbox.configure("backends: {codex: {context_tokens: 8000}}");
        let run = solve(&sandbox, "--sink json");
        assert_eq!((run.code, &run.json()["final"]), (1, &Value::Null));
        assert!(run.json()["unreviewed"].as_str().unwrap().contains("## Topic 8"));
    }
}

#[test]
fn the_mode_can_be_chosen() {
    let sandbox = Sandbox::fake(sectioned);
    assert_eq!(ending(&solve(&sandbox, "-m segmented --sink json")), "PASS, exit 0, 12 calls");
    sandbox.configure("backends: {claude: {context_tokens: 16384}}");
    assert_eq!(solve(&sandbox, "-m standard").stdout, REVISED);
    let dry = solve(&sandbox, "--dry-run");
    assert_eq!((&dry.json()["calls"][0]["seat"], dry.calls.len()), (&json!("outline"), 0));
}

#[test]
fn bad_requests_are_refused_before_any_call() {
    let sandbox = Sandbox::fake(converging);
    assert_refused(&sandbox.run(BINARY, &["solve", "-t", " "]), "the task is empty");
    assert_refused(&solve(&sandbox, "--critic claud"), "did you mean `claude`");
    assert_refused(&solve(&sandbox, "-c nowhere"), "nowhere: this is no folder with");
    assert_refused(&solve(&sandbox, "-r 0"), "--rounds");
}

#[test]
fn the_published_schema_is_that_of_the_report() {
    assert_published(
        "schemas/solve.schema.json",
        &report::json::schema::<report::solve::json::Report>(),
    );
}

mod real_clis {
    use super::*;

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn a_text_is_written_criticised_and_revised() {
        let run = solve(&Sandbox::real(converging), "");
        assert_eq!((&*run.stdout, run.code), (REVISED, 0), "{}", run.stderr);
    }
}
