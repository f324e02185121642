//! `chat`, with its lines piped in.

use std::io::Write;
use std::process::Stdio;

use super::Job::*;
use super::*;

fn chat(sandbox: &Sandbox, flags: &str, lines: &str) -> Run {
    sandbox.run_command(sandbox.command(BINARY).arg("chat").args(flags.split_whitespace()), lines)
}

fn turns(run: &Run) -> Vec<Value> {
    serde_json::Deserializer::from_str(&run.stdout).into_iter().map(Result::unwrap).collect()
}

#[test]
fn each_line_is_a_turn_with_its_own_call_limit_that_knows_the_turn_before() {
    let run = chat(&sandbox(usual), "--max-calls 4", "\u{feff}Apples?\r\n\r\n/etc/hosts too?");
    let [first, second] = &turns(&run)[..] else { panic!("{}", run.stderr) };
    assert_eq!([&first["question"], &second["question"]], ["Apples?", "/etc/hosts too?"]);
    assert_eq!((&second["previous"], &second["status"]), (&first["run_id"], &json!("judged")));
    for words in ["Apples?", ANSWER, CHALLENGE, SYNTHESIS] {
        assert!(call(&run.calls, Original).mentions(words), "{words}");
    }
}

#[test]
fn the_window_bounds_what_is_sent() {
    let run = chat(&sandbox(usual), "--no-mirror --window 2", "Apples?\nBeans?\nCorn?\nDates?\n");
    let last = call(&run.calls, Original);
    assert_eq!(["Apples?", "Beans?", "Corn?"].map(|text| last.mentions(text)), [false, true, true]);
}

#[test]
fn old_turns_give_way_where_a_model_has_little_room() {
    let sandbox = except(Original, Reply::text("Long. ".repeat(500)));
    sandbox.configure("backends: {claude: {context_tokens: 2000}}");
    let run = chat(&sandbox, "--no-mirror", "Apples?\nBeans?\nCorn?\n");
    let last = call(&run.calls, Original);
    assert_eq!(["Apples?", "Beans?"].map(|text| last.mentions(text)), [false, true]);
}

#[test]
fn commands_change_the_turns_after_them() {
    let lines = "/persona regulator\n/intensity MILD\n/file plan.md\nApples?\n\
        /persona none\n/file none\nBeans?\n/exit\nCorn?\n";
    let run = chat(&sandbox(usual), "--no-classify --no-judge", lines);
    let facts = |turn: &Value| json!([turn["persona"], turn["intensity"], turn["files"]]);
    assert_eq!(
        turns(&run).iter().map(facts).collect::<Value>(),
        json!([["regulator", "mild", ["plan.md"]], [null, "mild", []]])
    );
    assert!(run.calls[0].mentions(DELETE) && !run.calls[3].mentions(DELETE));
}

#[test]
fn a_mistake_in_a_script_stops_it_before_the_next_question() {
    for (line, words) in [
        ("/persona nobody", "unknown reviewer `nobody`"),
        ("/intensity wild", "mild, moderate, aggressive"),
        ("/file nowhere.md", "no such file"),
        ("/persna x", "did you mean `/persona`?"),
    ] {
        assert_refused(&chat(&sandbox(usual), "", &format!("{line}\nApples?\n")), words);
    }
}

#[test]
fn a_backend_that_is_out_of_quota_is_asked_only_once() {
    let run = chat(&except(Challenger, Reply::fail(Mode::Limit)), "--no-classify", "A?\nB?\n");
    assert_eq!((run.code, jobs(&run)), (0, vec![Original, Original, Challenger]));
}

#[test]
fn a_turn_that_nobody_answered_is_forgotten_and_sets_the_exit_code() {
    let sandbox = sandbox(|call| match call.mentions("Apples?") {
        true => Reply::fail(Mode::Unauthorized),
        false => usual(call),
    });
    let run = chat(&sandbox, "--no-mirror", "Apples?\nBeans?\n");
    assert_eq!((run.code, &turns(&run)[1]["status"]), (3, &json!("answered")));
}

#[test]
fn resuming_restores_the_turns_the_files_and_the_manner() {
    let sandbox = sandbox(|call| if call.role == Role::Review { clean(call) } else { usual(call) });
    assert_refused(&chat(&sandbox, "--resume last", "A?"), "nothing to resume");
    let flags = "--no-mirror --persona regulator --intensity mild --file plan.md";
    let first = turns(&chat(&sandbox, flags, "Apples?\nBeans?\n"));
    let review = sandbox.review("").json()["run_id"].as_str().unwrap().to_owned();
    assert_refused(&chat(&sandbox, &format!("--resume {review}"), "A?"), "cannot be resumed");

    let run = chat(&sandbox, "--no-mirror --resume last --intensity aggressive", "Corn?\n");
    assert!(["Apples?", "Beans?", DELETE].iter().all(|text| run.calls[0].mentions(text)));
    assert_eq!([&run.json()["persona"], &run.json()["intensity"]], ["regulator", "aggressive"]);

    let id = &first[0]["run_id"].as_str().unwrap()[..8];
    let run = chat(&sandbox, &format!("--no-mirror --resume {id}"), "Dates?\n");
    assert!(run.calls[0].mentions("Apples?") && !run.calls[0].mentions("Beans?"));
}

#[test]
fn a_chat_whose_start_was_pruned_resumes_with_the_rest_and_says_so() {
    let sandbox = sandbox(usual);
    chat(&sandbox, "--no-mirror", "Apples?\nBeans?\n");
    sandbox.cli("history prune --keep 1");
    let run = chat(&sandbox, "--no-mirror --resume", "Corn?\n");
    assert_says(&run.stdout, "no longer stored");
    assert!(run.calls[0].mentions("Beans?"));
}

#[test]
fn a_signal_ends_a_piped_chat_and_its_processes() {
    for signal in ["INT", "TERM", "HUP"] {
        let sandbox = sandbox(|_| Reply::fail(Mode::Hang));
        let mut child = sandbox.command(BINARY);
        let child = child.arg("chat").stdin(Stdio::piped()).stderr(Stdio::null());
        let mut child = child.spawn().unwrap();
        let mut open_pipe = child.stdin.take().unwrap();
        open_pipe.write_all(b"Apples?\nBeans?\n").unwrap();
        sandbox.wait_for_calls(2);
        sandbox.signal(child.id(), signal);
        assert_eq!(child.wait().unwrap().code(), Some(130), "{signal}");
        assert_eq!((sandbox.survivors(), sandbox.leftovers()), (vec![], vec![]));
    }
}
