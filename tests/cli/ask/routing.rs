//! Which questions are challenged, and what goes with them.

use std::sync::{Mutex, mpsc};
use std::time::Duration;

use super::Job::*;
use super::*;

#[test]
fn only_what_is_surely_not_debatable_is_answered_directly() {
    for (category, confidence, flags, route) in [
        ("factual_lookup", json!(0.75), "", "direct"),
        ("math_computation", json!(1), "", "direct"),
        ("Code Task", json!("90%"), "", "direct"),
        ("conversational", json!(0.9), "", "direct"),
        ("opinion_advice", json!(1), "", "debatable"),
        ("analysis", json!(1), "", "debatable"),
        ("interpretation", json!(1), "", "debatable"),
        ("prediction", json!(0.1), "", "debatable"),
        ("code_task", json!(0.74), "", "unsure"),
        ("code_task", json!(8), "", "unsure"),
        ("code_task", json!(0.9), "--threshold 0.95", "unsure"),
        ("code_task", json!("high"), "", "classifier_failed"),
        ("trivia", json!(1), "", "classifier_failed"),
    ] {
        let run = ask(&except(Classifier, intent(category, confidence)), flags);
        assert_eq!(run.json()["route"], route, "{category}");
        assert_eq!(jobs(&run).contains(&Judge), route != "direct", "{category}");
        assert_eq!(jobs(&run).contains(&Challenger), route != "direct", "{category}");
    }
}

#[test]
fn the_answer_and_the_challenge_wait_for_nothing_that_they_do_not_need() {
    // The classifier replies once the answer has started, and the answer once the challenge has.
    let [(answering, answered), (challenging, challenged)] =
        [(); 2].map(|()| mpsc::channel()).map(|(tell, hear)| (tell, Mutex::new(hear)));
    let wait = |for_: &Mutex<mpsc::Receiver<()>>| {
        for_.lock().unwrap().recv_timeout(Duration::from_secs(50)).unwrap()
    };
    let sandbox = sandbox(move |call| {
        match job(call) {
            Original => answering.send(()).map(|()| wait(&challenged)).unwrap(),
            Classifier => wait(&answered),
            Challenger => challenging.send(()).unwrap(),
            Judge => {}
        }
        usual(call)
    });
    assert_eq!(ask(&sandbox, "").json()["status"], "judged");
}

#[test]
fn each_switch_saves_its_calls() {
    for (flags, status, wanted) in [
        ("--no-mirror", "answered", &[Original][..]),
        ("--no-classify", "judged", &[Original, Challenger, Judge]),
        ("--no-judge", "challenged", &[Original, Classifier, Challenger]),
    ] {
        let run = ask(&sandbox(usual), flags);
        assert_eq!((&jobs(&run)[..], &run.json()["status"]), (wanted, &json!(status)));
    }
}

#[test]
fn the_classifier_can_be_a_cheaper_model_whose_failure_costs_nobody_else() {
    let sandbox = except(Classifier, Reply::fail(Mode::Limit)).with("codex", Login::Missing);
    let run = ask(&sandbox, "--classifier-model haiku");
    assert_eq!(call(&run.calls, Classifier).model.as_deref(), Some("haiku"));
    assert_eq!(call(&run.calls, Original).model, None);
    assert_eq!([&run.json()["route"], &run.json()["status"]], ["classifier_failed", "judged"]);
}

#[test]
fn files_and_stdin_reach_every_role_but_the_classifier() {
    let sandbox = sandbox(usual);
    let mut command = sandbox.command(BINARY);
    let run = sandbox
        .run_command(command.args(["ask", QUESTION, "--file", "plan.md"]), "\u{feff}p99: 4 s\r\n");
    assert_eq!((&run.json()["files"], run.calls.len()), (&json!(["plan.md", "stdin"]), 4));
    for call in &run.calls {
        let is_told = job(call) != Classifier;
        assert_eq!([call.mentions(DELETE), call.mentions("\np99: 4 s\n")], [is_told; 2]);
    }
}

#[test]
fn stdin_is_the_question_when_there_is_no_other() {
    let sandbox = sandbox(usual);
    let report = sandbox.run_command(sandbox.command(BINARY).arg("ask"), "Why?\n").json();
    assert_eq!((&report["question"], &report["files"]), (&json!("Why?"), &json!([])));
}

#[test]
fn settings_give_defaults_and_flags_beat_them() {
    let sandbox = sandbox(usual);
    sandbox.configure(
        "ask: {original: gpt, intensity: mild, persona: regulator, rebut: true, no_classify: true, \
         no_judge: true}",
    );
    let facts = |run: &Run| ["intensity", "persona", "rebuttal"].map(|key| run.json()[key].clone());
    let run = ask(&sandbox, "");
    assert_eq!(cast(&run), [(Original, Family::Gpt), (Challenger, Family::Claude)]);
    assert_eq!(facts(&run), [json!("mild"), json!("regulator"), json!(true)]);

    let flags = "--original claude --intensity aggressive --persona none --no-rebut --classify";
    let run = ask(&sandbox, &format!("{flags} --judge gpt"));
    assert_eq!(jobs(&run), [Original, Classifier, Challenger, Judge]);
    assert_eq!(facts(&run), [json!("aggressive"), Value::Null, json!(false)]);
}

#[test]
fn a_dry_run_lists_the_first_calls_and_makes_none() {
    let run = ask(&sandbox(usual), "--dry-run");
    let calls = run.json()["calls"].as_array().unwrap().clone();
    let seats: Vec<_> = calls.iter().map(|call| &call["seat"]).collect();
    assert_eq!(seats, ["claude:original", "claude:classifier", "gpt:challenger"]);
    assert!(run.calls.is_empty());
}
