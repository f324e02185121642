//! Lines from a line editor or a pipe. Another thread waits for them, and so can hear signals.

use std::io::{self, BufRead, IsTerminal, Read};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::Context;
use project::text::{self, Limit};
use rustyline::error::ReadlineError;
use rustyline::{
    Behavior, Cmd, ConditionalEventHandler, Config, DefaultEditor, Event, EventContext,
    EventHandler, KeyCode, KeyEvent, Modifiers, Movement, RepeatCount,
};
use tokio::sync::oneshot;

use crate::commands::ask::tty::Modes;
use crate::output;

/// None at the end of the input.
type Line = anyhow::Result<Option<String>>;

enum Order {
    Read(oneshot::Sender<Line>),
    Remember(String),
}

pub struct Input {
    orders: mpsc::Sender<Order>,
    is_terminal: bool,
    is_reading: bool,
    /// The editor cannot be stopped in mid-line, so its modes are undone from here.
    modes: Option<Modes>,
}

/// Ctrl-C clears a line that has text, as in a shell, and leaves on an empty one.
struct ClearFirst;

impl ConditionalEventHandler for ClearFirst {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext) -> Option<Cmd> {
        Some(if context.line().is_empty() {
            Cmd::Interrupt
        } else {
            Cmd::Kill(Movement::WholeBuffer)
        })
    }
}

fn editor() -> rustyline::Result<DefaultEditor> {
    // The prompt goes to the terminal even when stdout does not.
    let config = Config::builder().behavior(Behavior::PreferTerm).auto_add_history(true).build();
    let mut editor = DefaultEditor::with_config(config)?;
    editor.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), Cmd::Newline);
    editor.bind_sequence(KeyEvent::ctrl('C'), EventHandler::Conditional(Box::new(ClearFirst)));
    Ok(editor)
}

fn edited(editor: &mut DefaultEditor) -> Line {
    match editor.readline("> ") {
        Ok(line) => Ok(Some(line)),
        Err(ReadlineError::Interrupted | ReadlineError::Signal(_) | ReadlineError::Eof) => Ok(None),
        Err(error) => Err(error).context("the terminal cannot be read"),
    }
}

fn piped() -> Line {
    let mut bytes = Vec::new();
    let mut stdin = io::stdin().lock().take(Limit::ARTIFACT.bytes() as u64 + 1);
    let length = stdin.read_until(b'\n', &mut bytes).context("stdin cannot be read")?;
    Ok((length > 0).then(|| text::read(&bytes[..], "stdin", Limit::ARTIFACT)).transpose()?)
}

/// The reading end of an [`Input`].
pub struct Reader {
    orders: mpsc::Receiver<Order>,
    editor: Option<DefaultEditor>,
}

impl Reader {
    /// Call it on the main thread, which is the one that a resize wakes.
    pub fn serve(mut self) {
        for order in self.orders {
            match (order, &mut self.editor) {
                (Order::Read(reply), editor) => {
                    drop(reply.send(editor.as_mut().map_or_else(piped, edited)));
                }
                (Order::Remember(line), Some(editor)) => drop(editor.add_history_entry(line)),
                (Order::Remember(_), None) => {}
            }
        }
    }
}

impl Input {
    pub fn open() -> anyhow::Result<(Self, Reader)> {
        let is_terminal = io::stdin().is_terminal();
        let modes = is_terminal.then(Modes::save).flatten();
        let editor = is_terminal.then(editor).transpose().context("the terminal cannot be used")?;
        let (orders, received) = mpsc::channel();
        let input = Self { orders, is_terminal, is_reading: false, modes };
        Ok((input, Reader { orders: received, editor }))
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Puts a line within reach of the Up key.
    pub fn remember(&self, line: &str) {
        let _ = self.orders.send(Order::Remember(report::text::plain_lines(line)));
    }

    pub async fn line(&mut self) -> Line {
        let (reply, line) = oneshot::channel();
        let _ = self.orders.send(Order::Read(reply));
        self.is_reading = true;
        let line = line.await;
        self.is_reading = false;
        line.context("the input was lost")?
    }
}

impl Drop for Input {
    fn drop(&mut self) {
        let Some(modes) = self.modes.as_ref().filter(|_| self.is_reading) else { return };
        // An editor that was only just started would change the modes after they are restored.
        for _ in (0..100).take_while(|_| modes.await_editor()) {
            thread::sleep(Duration::from_millis(10));
        }
        output::eprint_line("");
    }
}
