//! The hook, given events as Claude Code writes them.

use super::*;

fn event(session: &str, plan: &str) -> Value {
    json!({
        "session_id": session, "hook_event_name": "PreToolUse", "tool_name": "ExitPlanMode",
        "tool_input": {"plan": plan, "planFilePath": "/plans/calm-otter.md"},
    })
}

fn with(mut event: Value, key: &str, value: Value) -> Value {
    event[key] = value;
    event
}

struct Answer {
    denial: Option<String>,
    message: String,
    calls: usize,
}

/// It holds for every run that the hook exits 0, never approves, and fits the host's limit.
#[track_caller]
fn answer(run: Run) -> Answer {
    let json = run.json();
    assert_eq!(run.code, 0, "{}", run.stderr);
    let denial = json.get("hookSpecificOutput").map(|output| {
        assert_eq!(output["permissionDecision"], "deny");
        output["permissionDecisionReason"].as_str().unwrap().to_owned()
    });
    let message = json["systemMessage"].as_str().unwrap_or_default().to_owned();
    assert!(denial.iter().chain([&message]).all(|text| text.len() < 10_000));
    Answer { denial, message, calls: run.calls.len() }
}

#[track_caller]
fn hook_with(sandbox: &Sandbox, words: &str, input: impl ToString) -> Answer {
    let mut command = sandbox.command(BINARY);
    answer(sandbox.run_command(command.args(words.split(' ')), input.to_string()))
}

#[track_caller]
fn hook(sandbox: &Sandbox, input: impl ToString) -> Answer {
    hook_with(sandbox, "hook", input)
}

#[track_caller]
fn assert_steps_aside(answer: Answer, cause: &str) {
    assert_eq!((answer.denial, answer.calls), (None, 0));
    assert_says(&answer.message, "NOT reviewed");
    assert_says(&answer.message, cause);
}

#[test]
fn a_verified_problem_goes_back_to_the_agent_and_the_next_attempt_is_a_rereview() {
    let sandbox = sandbox(until_fixed);
    let reason = hook(&sandbox, event("a", PLAN)).denial.unwrap();
    for words in ["[high✓] No rollback", &format!("L7: {DELETE}"), "user's decision"] {
        assert_says(&reason, words);
    }
    let second = hook(&sandbox, event("a", &fixed_plan()));
    assert_eq!(second.denial, None);
    assert_says(&second.message, "challenge-plans: approve.");
    assert_says(&second.message, "Fixed since the last attempt: 1 finding");
}

#[test]
fn after_two_denials_the_person_sees_what_remains_with_or_without_history() {
    for (settings, calls) in [("history: true", 0), ("history: false", 5)] {
        let sandbox = sandbox(blocking);
        sandbox.configure(settings);
        assert!((0..2).all(|_| hook(&sandbox, event("a", PLAN)).denial.is_some()));
        let third = hook(&sandbox, event("a", PLAN));
        assert_eq!((third.denial, third.calls), (None, calls));
        assert_says(&third.message, "[high✓] No rollback");
        assert_says(&third.message, "you decide");
        assert!(hook(&sandbox, event("a", PLAN)).denial.is_some(), "the person has sent it back");
        let stored = sandbox.run("grep", &["-r", "rollback", "../home/.local"]);
        assert_eq!(stored.code == 0, calls == 0);
    }
}

#[test]
fn the_users_messages_go_to_reviewers_unless_that_is_switched_off() {
    for (words, settings, is_sent) in [
        ("hook", "", true),
        ("hook --no-messages", "", false),
        ("hook", "hook_messages: false", false),
    ] {
        let sandbox = sandbox(clean);
        sandbox.write_home(".config/challenge-plans/config.yaml", settings);
        let said = json!({"message": {"role": "user", "content": "MY-OWN-WORDS"}});
        let transcript = sandbox.write_home("transcript.jsonl", said.to_string());
        let event = with(event("a", PLAN), "transcript_path", json!(transcript));
        assert_eq!(hook_with(&sandbox, words, event).calls, 3);
        assert!(sandbox.calls().iter().all(|call| call.mentions("MY-OWN-WORDS") == is_sent));
    }
}

#[test]
fn other_sessions_plans_and_requests_have_their_own_count_and_baseline() {
    let sandbox = sandbox(until_fixed);
    assert!((0..2).all(|_| hook(&sandbox, event("a", PLAN)).denial.is_some()));
    let other_file = json!({"plan": PLAN, "planFilePath": "/plans/other.md"});
    for other in [
        event("b", PLAN),
        with(event("a", PLAN), "tool_input", other_file),
        with(event("a", PLAN), "agent_id", json!("explorer")),
        with(event("a", PLAN), "prompt_id", json!("the next request")),
    ] {
        assert!(hook(&sandbox, &other).denial.is_some(), "{other}");
    }
    let unrelated = hook(&sandbox, event("c", &fixed_plan())).message;
    assert!(unrelated.contains("approve") && !unrelated.contains("Fixed"), "{unrelated}");
}

#[test]
fn a_hook_that_is_registered_twice_reviews_and_counts_once() {
    let sandbox = sandbox(blocking);
    for attempt in ["first", "second"] {
        let event = with(event("a", PLAN), "tool_use_id", json!(attempt));
        assert!(hook(&sandbox, &event).denial.is_some());
        let twin = hook(&sandbox, &event);
        assert_eq!((twin.denial, &*twin.message, twin.calls), (None, "", 0));
    }
}

#[test]
fn denials_that_cannot_be_counted_are_not_made() {
    let sandbox = sandbox(blocking);
    sandbox.write_home(".local/share", "a file, where a folder should be");
    let answer = hook(&sandbox, event("a", PLAN));
    assert_eq!(answer.denial, None);
    assert_says(&answer.message, "[high✓] No rollback");
    assert_says(&answer.message, "cannot be counted");
}

#[test]
fn every_failure_of_ours_warns_and_steps_aside() {
    let sandbox = sandbox(blocking);
    let good = event("a", PLAN);
    for words in ["hook --bogus", "hook --profile huge", "hook extra", "--bogus hook"] {
        assert_steps_aside(hook_with(&sandbox, words, &good), "hook --help");
    }
    for input in ["", "{", "[]", "{}"] {
        assert_steps_aside(hook(&sandbox, input), "not a Claude Code event");
    }
    for (key, value, cause) in [
        ("tool_input", json!({}), "sent no plan"),
        ("tool_input", Value::Null, "sent no plan"),
        ("tool_input", json!({"plan": " ", "planFilePath": "gone.md"}), "no such file"),
        ("hook_event_name", json!("Stop"), "for PreToolUse"),
    ] {
        assert_steps_aside(hook(&sandbox, with(good.clone(), key, value)), cause);
    }
    let mut nested = sandbox.command(BINARY);
    nested.arg("hook").env(backend::CHILD_MARKER, "1");
    assert_steps_aside(answer(sandbox.run_command(&mut nested, good.to_string())), "our own model");
    ["claude", "codex"].iter().for_each(|program| sandbox.set(program, Login::Missing));
    assert_steps_aside(hook(&sandbox, &good), "no backend is ready");
    sandbox.configure("profil: fast");
    assert_steps_aside(hook(&sandbox, &good), "profil");
}

#[test]
fn a_usage_limit_or_the_deadline_is_shown_and_never_denies() {
    for (mode, words) in [(Mode::Limit, "hook"), (Mode::Hang, "hook --deadline 1")] {
        let sandbox = sandbox(move |_| Reply::fail(mode.clone()));
        let answer = hook_with(&sandbox, words, event("a", PLAN));
        assert_eq!(answer.denial, None);
        // On a slow machine the deadline may pass before anyone is asked.
        assert!(answer.message.contains("inconclusive") || answer.message.contains("deadline"));
        assert_eq!((sandbox.survivors(), sandbox.leftovers()), (vec![], vec![]));
    }
}

#[test]
fn other_tools_cost_nothing_and_a_plan_may_be_only_in_its_file() {
    let sandbox = sandbox(blocking);
    let other = hook(&sandbox, with(event("a", PLAN), "tool_name", json!("Bash")));
    assert_eq!((other.denial, &*other.message, other.calls), (None, "", 0));
    let file = json!({"planFilePath": sandbox.project().join("plan.md")});
    assert!(hook(&sandbox, with(event("a", ""), "tool_input", file)).denial.is_some());
}

#[test]
fn with_one_cli_the_person_sees_the_findings_and_how_to_get_denials() {
    let sandbox = sandbox(blocking).with("codex", Login::Missing);
    let answer = hook(&sandbox, event("a", PLAN));
    assert_eq!(answer.denial, None);
    assert_says(&answer.message, "[high?] No rollback");
    assert_says(&answer.message, "config set panel.min_families 1");
    sandbox.cli("config set panel.min_families 1");
    assert_says(&hook(&sandbox, event("a", PLAN)).denial.unwrap(), "[high~] No rollback");
}

#[test]
fn a_long_reason_is_cut_and_says_where_the_rest_is() {
    let (sandbox, plan) = long_winded();
    let reason = hook(&sandbox, event("a", &plan)).denial.unwrap();
    let shown = reason.matches("\n- [high✓]").count();
    assert_says(&reason, &format!("{} more findings left out", TOPICS.len() - shown));
    assert!(shown >= 3 && reason.matches('✓').count() == shown && !reason.contains('\u{1b}'));
    let command = reason.split('`').nth(1).unwrap().trim_start_matches("challenge-plans ");
    assert_eq!(sandbox.cli(command).stdout.matches("\n- [high✓]").count(), TOPICS.len());
}

#[test]
fn what_the_person_should_know_is_in_the_plans_file_until_the_next_attempt() {
    let sandbox = sandbox(until_fixed).with("codex", Login::Missing);
    let file = sandbox.project().join("plan.md");
    let text = || std::fs::read_to_string(&file).unwrap();
    let attempt = |plan: &str| {
        let input = json!({"plan": plan, "planFilePath": file});
        hook(&sandbox, with(event("a", ""), "tool_input", input))
    };
    attempt(PLAN);
    assert!(
        text().starts_with(PLAN) && text().contains("\n    - [high?] No rollback"),
        "{}",
        text()
    );
    assert_eq!((attempt(&text()).calls, text().matches("## Note").count()), (0, 1));

    sandbox.configure("profil: fast");
    attempt(&text());
    assert!(text().contains("NOT reviewed") && !text().contains("rollback"), "{}", text());

    sandbox.configure("panel: {min_families: 1}");
    sandbox.write("plan.md", text().replace(DELETE, FIX) + "5. Tell support.\n");
    assert_says(&attempt(&text()).message, "approve");
    assert_eq!(text(), fixed_plan() + "\n5. Tell support.\n");

    sandbox.write("plan.md", "Another document");
    sandbox.configure("profil: fast");
    attempt(PLAN);
    assert_eq!(text(), "Another document");
}

#[test]
fn the_person_can_dismiss_a_finding_by_the_key_in_the_denial() {
    let sandbox = sandbox(blocking);
    let reason = hook(&sandbox, event("a", PLAN)).denial.unwrap();
    let key = reason.split_once("(key ").unwrap().1.split(')').next().unwrap();
    assert_eq!(sandbox.cli(&format!("dismiss {key} --reason snapshots")).code, 0);
    assert_says(&hook(&sandbox, event("a", PLAN)).message, "challenge-plans: approve.");
}

#[test]
fn it_names_settings_where_the_command_line_would_name_flags() {
    let limited = sandbox(codex_is_limited);
    limited.review("");
    let stalled = sandbox(|_| Reply::fail(Mode::Hang));
    for (sandbox, settings, advice) in [
        (&sandbox(clean), "max_calls: 1", "`max_calls`"),
        (&stalled, "timeout: 1", "`timeout`"),
        (&limited, "", "usage limit"),
    ] {
        sandbox.configure(settings);
        let message = hook(sandbox, event("a", PLAN)).message;
        assert!(!message.contains(" --"), "{message}");
        assert!(message.contains(advice), "{message}");
    }
}
