//! `ask` and `chat` in a pseudo-terminal. Each step waits for what the screen shows, and never
//! for a time.

use std::io::{Read, Write};
use std::process::Child;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use pty_process::Size;
use pty_process::blocking::{Command, Pts, Pty};
use rustix::termios::{LocalModes, tcgetattr};

use super::Job::*;
use super::*;

const ROWS: u16 = 24;
const CTRL_C: &str = "\x03";
const WIDE: &str = "搬迁期间不得中断客户服务。";

struct Terminal {
    pty: Arc<Pty>,
    child: Child,
    emulator: Arc<Mutex<vt100::Parser>>,
    bytes: Arc<Mutex<Vec<u8>>>,
    modes_at_start: LocalModes,
}

impl Terminal {
    fn start(sandbox: &Sandbox, columns: u16, words: &[&str]) -> Self {
        let (pty, pts): (Pty, Pts) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(ROWS, columns)).unwrap();
        let modes_at_start = tcgetattr(&pty).unwrap().local_modes;
        let command = Command::from(sandbox.command(BINARY)).env("TERM", "xterm").args(words);
        let child = command.spawn(pts).unwrap();
        let [rows, columns] = [ROWS, columns].map(|n| n.try_into().unwrap());
        let emulator = Arc::new(Mutex::new(vt100::Parser::new(rows, columns, 1000)));
        let terminal =
            Self { pty: Arc::new(pty), child, emulator, bytes: Arc::default(), modes_at_start };
        let (pty, emulator, bytes) =
            (terminal.pty.clone(), terminal.emulator.clone(), terminal.bytes.clone());
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = (&*pty).read(&mut buffer) {
                bytes.lock().unwrap().extend(&buffer[..length]);
                emulator.lock().unwrap().process(&buffer[..length]);
            }
        });
        terminal
    }

    fn press(&self, keys: &str) {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
    }

    fn resize(&self, columns: u16) {
        let mut emulator = self.emulator.lock().unwrap();
        emulator.screen_mut().set_size(ROWS.try_into().unwrap(), columns.try_into().unwrap());
        self.pty.resize(Size::new(ROWS, columns)).unwrap();
    }

    /// The scrollback, and then the screen.
    fn text(&self) -> String {
        let mut screen = self.emulator.lock().unwrap().screen().clone();
        screen.set_scrollback(usize::MAX);
        let mut text = String::new();
        for back in (1..=screen.scrollback()).rev() {
            screen.set_scrollback(back);
            text += &(screen.rows(0, u16::MAX).next().unwrap() + "\n");
        }
        screen.set_scrollback(0);
        text + &screen.rows(0, u16::MAX).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    fn wait_until(&self, condition: impl Fn(&str) -> bool) -> String {
        let start = Instant::now();
        loop {
            let text = self.text();
            if condition(&text) {
                return text;
            }
            assert!(start.elapsed() < Duration::from_secs(60), "it never came:\n{text}");
            thread::sleep(Duration::from_millis(10));
        }
    }

    #[track_caller]
    fn wait_for(&self, words: &str) -> String {
        self.wait_until(|text| text.contains(words))
    }

    /// For an empty prompt, some way below these words.
    #[track_caller]
    fn prompt_after(&self, words: &str) -> String {
        self.wait_until(|text| text.contains(words) && text.trim_end().ends_with("\n>"))
    }

    /// The exit code, once the terminal is as it was found and no process is left.
    #[track_caller]
    fn finish(mut self, sandbox: &Sandbox) -> Option<i32> {
        assert_eq!((sandbox.survivors(), sandbox.leftovers()), (vec![], vec![]), "{}", self.text());
        assert_eq!(tcgetattr(&*self.pty).unwrap().local_modes, self.modes_at_start);
        self.wait_until(|_| {
            let emulator = self.emulator.lock().unwrap();
            !emulator.screen().bracketed_paste() && !emulator.screen().hide_cursor()
        });
        self.child.wait().unwrap().code()
    }
}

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
