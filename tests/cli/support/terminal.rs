//! The binary in a pseudo-terminal.

use std::io::{Read, Write};
use std::process::Child;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use pty_process::Size;
use pty_process::blocking::{Command, Pts, Pty};
use rustix::termios::{LocalModes, tcgetattr};

use super::{BINARY, Sandbox};

const ROWS: u16 = 24;

pub struct Terminal {
    pty: Arc<Pty>,
    pub child: Child,
    emulator: Arc<Mutex<vt100::Parser>>,
    pub bytes: Arc<Mutex<Vec<u8>>>,
    modes_at_start: LocalModes,
}

impl Terminal {
    pub fn start(sandbox: &Sandbox, columns: u16, words: &[&str]) -> Self {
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

    pub fn press(&self, keys: &str) {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
    }

    pub fn resize(&self, columns: u16) {
        let mut emulator = self.emulator.lock().unwrap();
        emulator.screen_mut().set_size(ROWS.try_into().unwrap(), columns.try_into().unwrap());
        self.pty.resize(Size::new(ROWS, columns)).unwrap();
    }

    /// The scrollback, and then the screen.
    pub fn text(&self) -> String {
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
    pub fn wait_until(&self, condition: impl Fn(&str) -> bool) -> String {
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
    pub fn wait_for(&self, words: &str) -> String {
        self.wait_until(|text| text.contains(words))
    }

    /// For an empty prompt, some way below these words.
    #[track_caller]
    pub fn prompt_after(&self, words: &str) -> String {
        self.wait_until(|text| text.contains(words) && text.trim_end().ends_with("\n>"))
    }

    /// The exit code, once the terminal is as it was found and no process is left.
    #[track_caller]
    pub fn finish(mut self, sandbox: &Sandbox) -> Option<i32> {
        assert_eq!((sandbox.survivors(), sandbox.leftovers()), (vec![], vec![]), "{}", self.text());
        assert_eq!(tcgetattr(&*self.pty).unwrap().local_modes, self.modes_at_start);
        self.wait_until(|_| {
            let emulator = self.emulator.lock().unwrap();
            !emulator.screen().bracketed_paste() && !emulator.screen().hide_cursor()
        });
        self.child.wait().unwrap().code()
    }
}
