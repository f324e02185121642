//! The rows at the bottom of a terminal that are redrawn while models write.
//!
//! They never outgrow the screen, so nothing unfinished reaches the scrollback. The cursor rests
//! on an empty row above them, which stays right however a resize rewraps what is below it.

use std::collections::HashMap;
use std::io::{Write, stdout};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use panel::{Event, Listener};
use record::ask::{Answer, Role};
use report::ask::Look;
use report::ask::live::{Draft, State, frame};

const FRAME: Duration = Duration::from_millis(50);

/// Show the frame all at once, hide the cursor, and let no row wrap.
const BEGIN: &str = "\x1b[?2026h\x1b[?25l\x1b[?7l";
const END: &str = "\x1b[?7h\x1b[?25h\x1b[?2026l";
const ERASE_ROW: &str = "\x1b[2K";
const ERASE_BELOW: &str = "\x1b[J";

#[derive(Default)]
struct Written {
    drafts: Vec<Draft>,
    /// By the id of a call.
    roles: HashMap<usize, Role>,
}

impl Written {
    fn set(&mut self, role: Role, backend: String, state: State) {
        self.drafts.retain(|draft| draft.role != role);
        self.drafts.push(Draft { role, backend, state });
        self.drafts.sort_by_key(|draft| draft.role);
    }

    fn state(&mut self, id: usize) -> Option<&mut State> {
        let role = self.roles.get(&id)?;
        self.drafts.iter_mut().find(|draft| draft.role == *role).map(|draft| &mut draft.state)
    }

    fn hear(&mut self, event: Event) -> Option<()> {
        match event {
            Event::Started { id, purpose, backend, .. } => {
                let record::Purpose::Ask(role) = purpose else { return None };
                self.roles.insert(id, role);
                self.set(role, backend, State::Writing(String::new()));
            }
            Event::Streamed { id, event } => match (self.state(id)?, event) {
                (State::Writing(text), backend::Event::Text(more)) => text.push_str(&more),
                (State::Writing(text), backend::Event::Restart) => text.clear(),
                _ => {}
            },
            Event::Announced { .. } => {}
            Event::Finished { id, call } => {
                *self.state(id)? = State::Failed(call.failure.as_ref()?.to_string());
            }
        }
        Some(())
    }
}

/// What the models have written so far.
#[derive(Clone, Default)]
pub struct Drafts(Arc<Mutex<Written>>);

impl Drafts {
    fn lock(&self) -> MutexGuard<'_, Written> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn listener(&self) -> Listener {
        let drafts = self.clone();
        Arc::new(move |event| {
            drafts.lock().hear(event);
        })
    }

    pub fn settle(&self, role: Role, answer: &Answer) {
        let failed = || answer.failures.last().map(|failure| State::Failed(failure.to_string()));
        if let Some(state) = answer.reply.clone().map(State::Whole).or_else(failed) {
            self.lock().set(role, answer.backend.clone(), state);
        }
    }
}

/// Dropping it erases what it still shows.
pub struct Live {
    pub drafts: Drafts,
    started: Instant,
    shown: Vec<String>,
    /// Columns and rows, when `shown` was drawn.
    size: (usize, usize),
}

fn size() -> (usize, usize) {
    let size = terminal_size::terminal_size_of(stdout());
    size.map_or((80, 24), |(width, height)| (width.0.into(), height.0.into()))
}

/// Cursor moves must pass where colours are unwanted, so this goes around `output::print`.
fn write(text: &str) {
    let mut stdout = stdout().lock();
    let _ = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush());
}

fn coloured(row: &str) -> String {
    match anstream::AutoStream::choice(&stdout()) {
        anstream::ColorChoice::Never => anstream::adapter::strip_str(row).to_string(),
        _ => row.into(),
    }
}

impl Live {
    pub fn new() -> Self {
        Self { drafts: Drafts::default(), started: Instant::now(), shown: Vec::new(), size: size() }
    }

    /// Redraws until `work` is done.
    pub async fn during<T>(&mut self, look: Look, work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        loop {
            match tokio::time::timeout(FRAME, &mut work).await {
                Ok(value) => return value,
                Err(_) => self.draw(look),
            }
        }
    }

    /// Writes only the rows that changed.
    fn draw(&mut self, look: Look) {
        let (width, height) = size();
        let (look, elapsed) = (Look { width, ..look }, self.started.elapsed());
        // Narrowing a window can double the rows, and what leaves the screen cannot be erased.
        // Stacked answers need the rows more than that room.
        let room = if look.is_side_by_side() { height / 2 } else { height.saturating_sub(1) };
        let rows = frame(&self.drafts.lock().drafts, elapsed, look, room.saturating_sub(1));
        if std::mem::replace(&mut self.size, (width, height)) != (width, height) {
            self.shown.clear();
        }
        if rows == self.shown {
            return;
        }
        let mut out = format!("{BEGIN}\r{ERASE_ROW}");
        for (n, row) in rows.iter().enumerate() {
            out += "\r\n";
            if self.shown.get(n) != Some(row) {
                out += &format!("{ERASE_ROW}{}", coloured(row));
            }
        }
        if self.shown.is_empty() || rows.len() < self.shown.len() {
            out += &format!("\r\n{ERASE_BELOW}\x1b[A");
        }
        if !rows.is_empty() {
            out += &format!("\x1b[{}A", rows.len());
        }
        write(&format!("{out}\r{END}"));
        self.shown = rows;
    }

    /// Puts finished text in place of the drafts, for good.
    pub fn commit(&mut self, text: &str) {
        let rows = [""].into_iter().chain(text.lines());
        let rows: String = rows.map(|row| format!("{ERASE_ROW}{}\r\n", coloured(row))).collect();
        write(&format!("{BEGIN}\r{rows}{ERASE_BELOW}{END}"));
        self.drafts.lock().drafts.clear();
        self.shown.clear();
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        if !self.shown.is_empty() {
            self.commit("");
        }
    }
}
