//! `ask` and `chat` in a pseudo-terminal. Each step waits for what the screen shows, and never
//! for a time.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::Job::*;
use super::*;
use crate::support::terminal::Terminal;

const CTRL_C: &str = "\x03";
const WIDE: &str = "搬迁期间不得中断客户服务。";

fn has_row(text: &str, words: [&str; 2]) -> bool {
    text.lines().any(|row| words.iter().all(|word| row.contains(word)))
}

#[test]
fn answers_stream_in_columns_that_follow_a_resize_and_ctrl_c_cancels_then_leaves() {
    // A server sends the first third of this, and then stalls.
    let text = format!("\x1b[?1049h{}", WIDE.repeat(30));
    let sandbox = sandbox(move |_| Reply::text(&text).mode(Mode::Hang));
    sandbox.configure(&format!(
        "ask: {{original: local, challenger: gpt}}\n\
         backends: {{local: {{kind: openai, base_url: '{}/v1', model: m, family: qwen}}}}",
        sandbox.url()
    ));
    let terminal = Terminal::start(&sandbox, 100, &["chat", "--no-classify"]);
    terminal.prompt_after("local answers");
    terminal.press("该搬吗？\r");
    // Codex cannot stream, so it shows that it is working.
    terminal.wait_until(|text| has_row(text, [WIDE, "working"]) && text.contains("[?1049h"));
    terminal.resize(50);
    terminal.wait_until(|text| {
        text.contains("\nChallenge") && !text.contains('│') && text.matches("Answer").count() == 1
    });
    terminal.press(CTRL_C);
    let text = terminal.prompt_after("Cancelled.");
    assert!(text.contains("> 该搬吗？") && !text.contains("搬迁"), "{text}");
    terminal.press("a draft");
    terminal.wait_for("> a draft");
    terminal.press(CTRL_C);
    terminal.prompt_after("Cancelled.");
    terminal.press(CTRL_C);
    assert_eq!(terminal.finish(&sandbox), Some(0));
}

#[test]
fn a_long_answer_reaches_the_scrollback_once_and_a_failed_start_never_does() {
    let lines: String = (0..80).map(|n| format!("- point {n} {WIDE}\n")).collect();
    let is_first = AtomicBool::new(true);
    let sandbox = sandbox(move |call| match job(call) {
        Original if is_first.swap(false, Ordering::Relaxed) => {
            Reply::text("void\n".repeat(200)).mode(Mode::MaxTokens)
        }
        Original => Reply::text(&lines),
        // Slow, so that the long answer is drawn as a draft first.
        _ => usual(call).after(Duration::from_millis(300)),
    });
    let terminal = Terminal::start(&sandbox, 80, &["ask", QUESTION]);
    let text = terminal.wait_for("5 calls");
    assert!((0..80).all(|n| text.matches(&format!("point {n} ")).count() == 1), "{text}");
    assert!(["void", "working", "⋮"].iter().all(|draft| !text.contains(draft)), "{text}");
    assert!(has_row(&text, ["point 0", CHALLENGE]) && text.contains(SYNTHESIS), "{text}");
    assert_eq!(terminal.finish(&sandbox), Some(0));
}

#[test]
fn an_escape_that_is_split_across_pieces_does_not_act() {
    // The first of the three pieces ends with the ESC.
    let sandbox = sandbox(|call| match job(call) {
        Original => Reply::text("streamed \x1b]0;a-title\x07 done."),
        _ => Reply::fail(Mode::Hang),
    });
    let terminal = Terminal::start(&sandbox, 80, &["ask", QUESTION]);
    terminal.wait_for("]0;a-title");
    assert!(!terminal.bytes.lock().unwrap().windows(2).any(|pair| pair == b"\x1b]"));
    terminal.press(CTRL_C);
    assert_eq!(terminal.finish(&sandbox), Some(130));
}

#[test]
fn a_line_can_be_edited_a_paste_is_one_question_and_a_mistake_costs_nothing() {
    let sandbox = sandbox(usual);
    let terminal = Terminal::start(&sandbox, 80, &["chat", "--no-mirror"]);
    terminal.prompt_after("claude answers");
    terminal.press("/persona nobody\r");
    terminal.prompt_after("unknown reviewer");
    terminal.press("\x1b[200~第一行\rsecond 错\x1b[201~\x7f行\x01先\r");
    terminal.prompt_after("1 call");
    terminal.press("\x04");
    terminal.wait_for("chat --resume");
    assert_eq!(terminal.finish(&sandbox), Some(0));
    assert_eq!(sandbox.cli("history show").json()["question"], "第一行\n先second 行");
    assert_eq!(sandbox.calls().len(), 1);
}

#[test]
fn cancelling_the_judge_keeps_the_answers() {
    let sandbox = except(Judge, Reply::fail(Mode::Hang));
    let terminal = Terminal::start(&sandbox, 120, &["chat"]);
    terminal.prompt_after("claude answers");
    terminal.press("Apples?\r");
    terminal.wait_for("Judgement");
    terminal.press(CTRL_C);
    assert!(has_row(&terminal.prompt_after("Cancelled."), [ANSWER, CHALLENGE]));
    terminal.press("/exit\r");
    assert_eq!(terminal.finish(&sandbox), Some(0));
    assert_eq!(sandbox.cli("history show").json()["status"], "challenged");
}

#[test]
fn a_signal_restores_the_terminal_and_leaves_no_process_idle_or_busy() {
    for (signal, is_busy) in [("TERM", false), ("TERM", true), ("HUP", false), ("HUP", true)] {
        let sandbox = sandbox(|_| Reply::fail(Mode::Hang));
        let terminal = Terminal::start(&sandbox, 80, &["chat"]);
        terminal.prompt_after("claude answers");
        if is_busy {
            terminal.press("Apples?\r");
            sandbox.wait_for_calls(2);
        }
        sandbox.signal(terminal.child.id(), signal);
        assert_eq!(terminal.finish(&sandbox), Some(130), "{signal}");
    }
}
