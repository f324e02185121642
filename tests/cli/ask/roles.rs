//! Who plays each role, and what each is shown.

use std::collections::BTreeSet;

use super::Job::*;
use super::*;

#[test]
fn the_challenger_is_of_another_family_and_the_original_never_judges_itself() {
    let run = ask(&sandbox(usual), "--no-classify --sink terminal");
    let wanted = [(Original, Family::Claude), (Challenger, Family::Gpt), (Judge, Family::Gpt)];
    assert_eq!(cast(&run), wanted);
    assert_says(&run.stdout, "fresh, blind call of gpt, which also wrote the challenge");
}

#[test]
fn a_third_family_judges() {
    let sandbox = sandbox(usual).with("other", Login::Ready);
    sandbox.configure("backends: {other: {kind: command, command: [other], family: mistral}}");
    let report = ask(&sandbox, "").json();
    assert_eq!(report["judge"]["model_family"], "mistral");
    assert_eq!((&report["status"], &report["shared_family"]), (&json!("judged"), &Value::Null));

    let report = ask(&sandbox, "--judge claude").json();
    let families = ["original", "challenger", "judge"].map(|role| &report[role]["model_family"]);
    assert_eq!(families, ["gpt", "mistral", "claude"]);
}

#[test]
fn a_backend_that_is_not_seated_plays_the_role_that_it_is_named_for() {
    let run = ask(&sandbox(usual).with("gemini", Login::Ready), "--no-classify --judge gemini");
    let wanted = [(Original, Family::Claude), (Challenger, Family::Gpt), (Judge, Family::Gemini)];
    assert_eq!(cast(&run), wanted);
}

#[test]
fn with_one_family_each_role_is_a_fresh_call_and_the_output_says_so() {
    let sandbox = sandbox(usual).with("codex", Login::Missing);
    let run = ask(&sandbox, "");
    assert_eq!(run.calls.iter().map(|call| call.spawn.pid).collect::<BTreeSet<_>>().len(), 4);
    for sink in ["terminal", "markdown", "json"] {
        let shown = sandbox.cli(&format!("history show --sink {sink}")).stdout;
        assert_says(&shown, "One family: each role was a fresh call of claude");
    }
}

#[test]
fn the_challenger_sees_the_answer_only_in_a_rebuttal() {
    for (flags, sees) in [("--jobs 1", false), ("--rebut", true)] {
        let run = ask(&sandbox(usual), flags);
        assert_eq!(call(&run.calls, Challenger).mentions(ANSWER), sees);
        assert_eq!(run.json()["rebuttal"], sees);
    }
}

#[test]
fn intensity_and_persona_reach_the_challenger_alone() {
    let sandbox = sandbox(usual);
    let prompts = ["mild", "moderate", "aggressive"].map(|intensity| {
        let run = ask(&sandbox, &format!("--intensity {intensity} --persona Investor"));
        for call in &run.calls {
            let is_challenger = job(call) == Challenger;
            assert_eq!(call.mentions("vc-skeptic"), is_challenger);
            assert_eq!(call.mentions("Every point must name a mechanism"), is_challenger);
        }
        let challenger = call(&run.calls, Challenger);
        format!("{}{}", challenger.system, challenger.prompt)
    });
    assert_eq!(BTreeSet::from(prompts).len(), 3);
}

#[test]
fn the_judge_reads_unlabelled_answers_in_either_order_and_its_points_go_to_their_authors() {
    let sandbox = sandbox(usual);
    let mut orders = BTreeSet::new();
    for n in 0..8 {
        let run = ask_this(&sandbox, &format!("Is plan {n} wise?"), "--no-classify");
        let judge = call(&run.calls, Judge);
        for word in ["claude", "gpt", "codex", "original", "halleng"] {
            assert!(!judge.mentions(word), "{word}");
        }
        let is_first = judge.prompt.find(ANSWER).unwrap() < judge.prompt.find(CHALLENGE).unwrap();
        let point = &run.json()["judge"]["reply"]["disagreements"][0];
        assert_eq!(point["original"], if is_first { "What A says." } else { "What B says." });
        orders.insert(is_first);
    }
    assert_eq!(orders.len(), 2);
}

#[test]
fn an_agreement_is_read_however_it_is_written_and_never_guessed() {
    for (given, read) in [
        (json!("40%"), json!(40)),
        (json!(0), json!(0)),
        (json!(0.4), Value::Null),
        (json!(140), Value::Null),
        (Value::Null, Value::Null),
    ] {
        let report = ask(&except(Judge, judgement(given)), "--no-classify").json();
        assert_eq!(report["judge"]["reply"]["agreement"], read);
        assert_eq!(report["status"], if read.is_null() { "incomplete" } else { "judged" });
    }
}
