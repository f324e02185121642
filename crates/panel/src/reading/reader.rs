//! Serves the tools of one call, within its budget.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use backend::{Tool, ToolCall, ToolResult, Tools, async_trait};
use record::{Lookup, Served};
use serde_json::Value;

use super::budget::{self, Budget};
use super::{Repository, tools};
use crate::prompt::{one_line, shortened};

const ANSWER_NOW: &str = "Your budget for reading is spent: answer now, from what you have seen.";
/// Turns in which a model is only told to answer. Some backends count each call as a turn, and a
/// model may have made several before it sees the first result.
const TURNS_OF_GRACE: u32 = 8;
/// A result needs this much room to be of use.
const SMALLEST_RESULT: usize = 1000;
/// Room in each call for our own remarks.
const REMARKS: usize = 2000;
/// From here on, each result says what is left.
const FEW_TURNS: u32 = 5;

pub struct Reader {
    repository: Repository,
    budget: Budget,
    answer_at: Instant,
    shown: Mutex<Shown>,
}

/// All that a call was shown.
#[derive(Debug, Clone, Default)]
pub struct Shown {
    pub served: Vec<Served>,
    /// Each request, and then its result.
    pub transcript: String,
    /// The latest in which a tool was called.
    pub turn: u32,
}

impl Reader {
    pub fn new(
        repository: Repository,
        budget: Budget,
        timeout: Duration,
        deadline: Option<Instant>,
    ) -> Self {
        let answer_at = budget::time_to_answer(Instant::now(), timeout, deadline);
        Self { repository, budget, answer_at, shown: Mutex::default() }
    }

    pub fn take_shown(&self) -> Shown {
        std::mem::take(&mut self.shown())
    }

    fn shown(&self) -> MutexGuard<'_, Shown> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn bytes_left(&self) -> usize {
        self.budget.bytes.saturating_sub(self.shown().transcript.len())
    }

    fn is_spent(&self, turn: u32) -> bool {
        turn > self.budget.turns
            || self.bytes_left() < SMALLEST_RESULT
            || Instant::now() >= self.answer_at
    }

    /// The result under a heading, and whether it shows anything.
    async fn serve(&self, lookup: Lookup, most_bytes: usize) -> (String, bool) {
        let heading = format!("# {}\n", one_line(&shortened(&lookup.to_string(), 120)));
        let (repository, room) =
            (self.repository.clone(), most_bytes.saturating_sub(heading.len()));
        match tokio::task::spawn_blocking(move || repository.look(&lookup, room)).await {
            Ok((result, served)) => {
                let (text, is_shown) = (heading + &result, !served.refused);
                let mut shown = self.shown();
                shown.transcript += &text;
                shown.served.push(served);
                (text, is_shown)
            }
            Err(_) => (heading + "Refused: the tool failed.\n", false),
        }
    }

    /// Each request gets an even share of the room that those before it left.
    async fn serve_all(&self, tool: &str, requests: Vec<Value>, turn: u32) -> ToolResult {
        let (mut text, mut is_error) = (String::new(), true);
        let (asked, count) = (requests.len(), requests.len().min(tools::MOST_REQUESTS));
        let room = self.bytes_left().min(ToolResult::MOST_BYTES - REMARKS);
        let mut answered = 0;
        for request in requests.into_iter().take(count) {
            if self.is_spent(turn) {
                break;
            }
            let share = room.saturating_sub(text.len()) / (count - answered);
            let (result, is_shown) = match tools::lookup(tool, request) {
                Ok(lookup) => self.serve(lookup, share.max(SMALLEST_RESULT)).await,
                Err(why) => (format!("Refused: {why}.\n"), false),
            };
            text += &result;
            is_error &= !is_shown;
            answered += 1;
        }
        if answered < asked || asked == 0 {
            text += &format!("{answered} of {asked} requests were served.\n");
        }
        ToolResult { text, is_error }
    }
}

#[async_trait]
impl Tools for Reader {
    fn list(&self) -> Vec<Tool> {
        tools::list()
    }

    async fn call(&self, ToolCall { name, arguments, turn }: ToolCall) -> ToolResult {
        self.shown().turn = turn;
        if self.is_spent(turn) {
            return ToolResult { text: ANSWER_NOW.into(), is_error: false };
        }
        let mut result = self.serve_all(&name, tools::requests(arguments), turn).await;
        let (turns, bytes) = (self.budget.turns - turn, self.bytes_left());
        if self.is_spent(turn + 1) {
            result.text += ANSWER_NOW;
        } else if turns <= FEW_TURNS || bytes < ToolResult::MOST_BYTES {
            result.text += &format!("Turns left: {turns}. KB left: {}.", bytes / 1000);
        }
        result
    }

    fn most_turns(&self) -> u32 {
        self.budget.turns + TURNS_OF_GRACE
    }
}
