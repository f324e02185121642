//! Reads the lines that `gemini --output-format stream-json` prints.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::WHO_IT_SERVES;
use crate::cli::{Ending, Progress};
use crate::failure::excerpt;
use crate::wording::Worded;
use crate::{Event, Failure, FailureKind, OnEvent, Reply, Usage};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Line {
    Message { role: Speaker, content: String },
    ToolUse,
    Error(Notice),
    Result(Summary),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Speaker {
    Assistant,
}

#[derive(Deserialize)]
struct Summary {
    status: Status,
    error: Option<Notice>,
    #[serde(default)]
    stats: Stats,
}

#[derive(PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Success,
    #[serde(other)]
    Error,
}

#[derive(Deserialize)]
struct Notice {
    message: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stats {
    input_tokens: u64,
    output_tokens: u64,
    models: BTreeMap<String, Stats>,
}

pub struct Reader<'a> {
    worded: &'a Worded,
    on_event: OnEvent<'a>,
    text: String,
    unshown: String,
    /// It stopped the model, which it still reports as a success.
    was_stopped: bool,
    /// The only place where it says why a reply has no text.
    last_error: Option<String>,
    summary: Option<Summary>,
}

impl<'a> Reader<'a> {
    pub fn new(worded: &'a Worded, on_event: OnEvent<'a>) -> Self {
        Self {
            worded,
            on_event,
            text: String::new(),
            unshown: String::new(),
            was_stopped: false,
            last_error: None,
            summary: None,
        }
    }

    /// Lines that we do not know are skipped, since every release adds some.
    pub fn read(&mut self, line: &[u8]) -> Progress {
        match serde_json::from_slice(line) {
            Ok(Line::Message { role: Speaker::Assistant, content }) => {
                self.text.push_str(&content);
                self.unshown.push_str(&content);
                (self.on_event)(Event::Text(self.worded.release(&mut self.unshown)));
            }
            // What it said before calling a tool was not its answer.
            Ok(Line::ToolUse) => {
                self.text.clear();
                self.unshown.clear();
                (self.on_event)(Event::Restart);
            }
            Ok(Line::Error(Notice { message })) => {
                let stops = ["Loop detected", "Maximum session turns"];
                self.was_stopped |= stops.iter().any(|start| message.starts_with(start));
                self.last_error = Some(message);
            }
            Ok(Line::Result(result)) => self.summary = Some(result),
            Err(_) => {}
        }
        // Its exit code is the HTTP status, so only a success can do without it.
        let is_done = self.summary.as_ref().is_some_and(|end| end.status == Status::Success);
        if is_done { Progress::Done } else { Progress::More }
    }

    pub fn finish(self, ending: Ending) -> Result<Reply, Failure> {
        let Self { worded, text, was_stopped, last_error, summary, .. } = self;
        let Some(Summary { status, error, stats }) = summary else {
            return Err(classify(None, ending));
        };
        let usage = Usage { input_tokens: stats.input_tokens, output_tokens: stats.output_tokens };
        if status != Status::Success {
            return Err(
                classify(error.map(|error| error.message).or(last_error), ending).costing(usage)
            );
        }
        if was_stopped {
            return Err(Failure::cut_off().costing(usage));
        }
        worded.require_whole(&text).map_err(|failure| failure.costing(usage))?;
        let busiest = stats.models.iter().max_by_key(|(_, stats)| stats.output_tokens);
        let model = busiest.map(|(name, _)| excerpt(name));
        Ok(Reply { text: worded.restore(&text), model, usage, ..Reply::default() })
    }
}

fn classify(message: Option<String>, ending: Ending) -> Failure {
    const NOT_LOGGED_IN: i32 = 41;
    let everything = format!("{} {}", message.as_deref().unwrap_or_default(), ending.stderr);
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| everything.contains(phrase));
    let auth = |cause: &str| Failure::new(FailureKind::Auth, format!("{cause}; {WHO_IT_SERVES}"));
    if says(&["IneligibleTier"]) {
        return auth("this account is not served");
    }
    if ending.code == Some(NOT_LOGGED_IN) {
        return auth("not logged in");
    }
    let Some(message) = message else { return ending.into_failure() };
    let cause = message.lines().next().unwrap_or_default();
    let cause = cause.trim_start_matches("[API Error: ").trim_end_matches(']');
    // The exit code is the HTTP status, less 256 where that leaves no room.
    match ending.code.map(|code| if (144..256).contains(&code) { code + 256 } else { code }) {
        _ if says(&["daily quota", "TerminalQuotaError"]) => Failure::quota(None),
        _ if says(&["input token count"]) => Failure::too_long(),
        _ if says(&["response was blocked"]) => Failure::refused(),
        _ if says(&["response was truncated"]) => Failure::cut_off(),
        _ if says(&["API key not valid"]) => auth("the key was rejected"),
        Some(401 | 403) => auth(&format!("the login was rejected ({})", excerpt(cause))),
        Some(429 | 500..) => Failure::overload(cause),
        Some(400..) => Failure::rejected(cause),
        _ if says(&["terminated", "fetch failed"]) => Failure::network(cause),
        _ if says(&["empty response", "no final response", "Invalid stream"]) => Failure::empty(),
        _ => Failure::crashed(cause),
    }
}
