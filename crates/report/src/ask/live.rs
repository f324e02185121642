//! An exchange that is still being written, in no more rows than a screen has.

use std::borrow::Cow;
use std::time::Duration;

use record::ask::Role;

use super::Look;
use super::rows::{self, Row};
use super::terminal::{Columns, banner};
use crate::page::{DIM, PLAIN, Page, WARN};

/// Bytes at the end of a text that are laid out for a frame. They fill any screen.
const VISIBLE: usize = 16_000;
const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum State {
    /// With the text so far, which is empty for a backend that cannot stream.
    Writing(String),
    Whole(String),
    /// With the cause.
    Failed(String),
}

/// One role at work. Its strings are untrusted.
#[derive(Debug, Clone)]
pub struct Draft {
    pub role: Role,
    pub backend: String,
    pub state: State,
}

/// The end of a text, still inside its code block if it starts in one.
fn visible(text: &str) -> Cow<'_, str> {
    let from = text.len().saturating_sub(VISIBLE);
    let Some(start) = (from..text.len()).find(|&at| from > 0 && text.is_char_boundary(at)) else {
        return text.into();
    };
    let fences = text[..start].lines().filter(|line| line.trim_start().starts_with("```")).count();
    format!("{}{}", if fences % 2 == 1 { "```\n" } else { "" }, &text[start..]).into()
}

impl Draft {
    fn rows(&self, width: usize, elapsed: Duration) -> Vec<Row> {
        let mut rows = vec![banner(self.role, &self.backend, width)];
        match &self.state {
            State::Whole(text) => rows.extend(rows::markdown(&visible(text), width)),
            State::Failed(cause) => rows.extend(Row::of(&[(WARN, cause)]).wrap(width)),
            State::Writing(text) => {
                rows.extend(rows::markdown(&visible(text), width));
                rows.push(busy(if text.is_empty() { "working" } else { "writing" }, elapsed));
            }
        }
        rows
    }
}

fn busy(doing: &str, elapsed: Duration) -> Row {
    let spinner = SPINNER[(elapsed.as_millis() / 100) as usize % SPINNER.len()];
    Row::of(&[(PLAIN, spinner), (DIM, &format!(" {doing}, {} s", elapsed.as_secs()))])
}

/// Keeps the banner and the last rows.
fn shorten(rows: &mut Vec<Row>, height: usize) {
    let height = height.max(3);
    if rows.len() > height {
        rows.splice(1..rows.len() - (height - 2), [Row::of(&[(DIM, "⋮")])]);
    }
}

/// At most `height` rows. `elapsed` is the time since the question was asked.
pub fn frame(drafts: &[Draft], elapsed: Duration, look: Look, height: usize) -> Vec<String> {
    let mut page = Page::new(look.width);
    let is_writing = |draft: &&Draft| matches!(draft.state, State::Writing(_));
    let (routing, sides): (Vec<_>, Vec<_>) =
        drafts.iter().partition(|draft| draft.role == Role::Classifier);
    let columns = Columns::new(sides.len(), look, &page);
    let mut texts: Vec<_> = sides.iter().map(|side| side.rows(columns.width, elapsed)).collect();
    let is_waiting = !sides.iter().any(is_writing);
    let room = height.saturating_sub(usize::from(is_waiting));
    match &mut texts[..] {
        [first, second] if !columns.side_by_side => {
            let room = room.saturating_sub(1);
            shorten(first, room.saturating_sub(second.len()).max(room / 2));
            shorten(second, room.saturating_sub(first.len()));
        }
        texts => texts.iter_mut().for_each(|rows| shorten(rows, room)),
    }
    columns.write(&texts, &mut page);
    if is_waiting {
        let is_routing = routing.iter().any(is_writing);
        busy(if is_routing { "routing" } else { "working" }, elapsed).write(&mut page);
    }
    page.finish().lines().take(height).map(String::from).collect()
}
