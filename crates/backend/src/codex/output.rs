//! Reads the lines that `codex exec --json` prints.

use jiff::civil::{DateTime, Time};
use jiff::{Timestamp, ZonedDateTime};
use serde::Deserialize;

use super::LOG_IN;
use crate::cli::Progress;
use crate::failure::excerpt;
use crate::{Failure, FailureKind, Reply, Usage};

/// It has no limit of its own, and calls of its built-in tools never reach our count of turns.
const MOST_TOOL_CALLS: usize = 90;

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Line {
    #[serde(rename = "turn.started")]
    Started,
    #[serde(rename = "item.completed")]
    Item { item: Item },
    #[serde(rename = "turn.completed")]
    Completed { usage: Option<Tokens> },
    #[serde(rename = "turn.failed")]
    Failed { error: Notice },
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item {
    AgentMessage { text: String },
    McpToolCall,
    Error(Notice),
}

#[derive(Deserialize)]
struct Notice {
    message: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    input_tokens: u64,
    output_tokens: u64,
}

#[derive(Default)]
pub struct Reader {
    has_started: bool,
    tool_calls: usize,
    text: Option<String>,
    model: Option<String>,
    end: Option<Result<Usage, Failure>>,
}

impl Reader {
    /// Lines that we do not know are skipped, since every release adds some.
    pub fn read(&mut self, line: &[u8]) -> Progress {
        match serde_json::from_slice(line) {
            Ok(Line::Started) => self.has_started = true,
            Ok(Line::Item { item: Item::AgentMessage { text } }) => self.text = Some(text),
            // What it said before calling a tool was not its answer.
            Ok(Line::Item { item: Item::McpToolCall }) => {
                self.text = None;
                self.tool_calls += 1;
                if self.tool_calls > MOST_TOOL_CALLS {
                    self.end = Some(Err(Failure::out_of_turns()));
                    return Progress::Stop;
                }
            }
            Ok(Line::Item { item: Item::Error(notice) }) => {
                self.model = rerouted_to(&notice.message).or(self.model.take());
            }
            Ok(Line::Completed { usage }) => {
                let Tokens { input_tokens, output_tokens } = usage.unwrap_or_default();
                self.end = Some(Ok(Usage { input_tokens, output_tokens }));
            }
            Ok(Line::Failed { error }) => self.end = Some(Err(classify(&error.message))),
            Err(_) => {}
        }
        if self.end.is_some() { Progress::Done } else { Progress::More }
    }

    /// Whether a request may have been sent.
    pub fn has_started(&self) -> bool {
        self.has_started
    }

    /// `None` if it ended without saying how the call went.
    pub fn finish(self) -> Option<Result<Reply, Failure>> {
        Some(self.end?.and_then(|usage| match self.text {
            Some(text) => Ok(Reply { text, model: self.model, usage, ..Reply::default() }),
            // A refusal shows only as a turn without a message.
            None => Err(Failure::refused().costing(usage)),
        }))
    }
}

fn rerouted_to(notice: &str) -> Option<String> {
    let (_, to) = notice.strip_prefix("model rerouted: ")?.split_once(" -> ")?;
    to.split_whitespace().next().map(excerpt)
}

/// Its failures come as prose, with no code.
fn classify(message: &str) -> Failure {
    let lower = message.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    if says(&["usage limit", "quota exceeded", "out of credits", "spend cap"]) {
        Failure::quota(reset_time(message, &ZonedDateTime::now()))
    } else if says(&["401 unauthorized", "could not be refreshed", "sign in again"]) {
        Failure::new(FailureKind::Auth, format!("the login is missing or has expired; {LOG_IN}"))
    } else if says(&["to use codex with your chatgpt plan"]) {
        Failure::new(FailureKind::Auth, "this ChatGPT plan does not include Codex; upgrade it")
    } else if says(&["ran out of room", "context window", "status 413", "request too large"]) {
        Failure::too_long()
    } else if says(&["content_filter", "usage policy", "flagged"]) {
        Failure::refused()
    } else if says(&["incomplete response"]) {
        Failure::cut_off()
    } else if says(&[
        "429 too",
        "rate limit",
        "high demand",
        "at capacity",
        "status 5",
        "status: 5",
    ]) {
        Failure::overload(message)
    } else if says(&["stream disconnected", "error sending request", "connection", "timed out"]) {
        Failure::network(message)
    } else if says(&["status 4", "invalid_request", "not supported", r#""error""#, r#""detail""#]) {
        Failure::rejected(message)
    } else {
        Failure::crashed(message)
    }
}

/// From "try again at 9:18 AM." or "try again at Jan 2nd, 2027 9:18 AM.", in local time.
fn reset_time(message: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let when = message.rsplit_once(" again at ")?.1.trim_end_matches(['.', ' ']);
    let time = match when.split_once(", ") {
        Some((day, rest)) => {
            let day = day.trim_end_matches(char::is_alphabetic);
            DateTime::strptime("%b %d %Y %I:%M %p", format!("{day} {rest}")).ok()?
        }
        None => now.date().to_datetime(Time::strptime("%I:%M %p", when).ok()?),
    };
    now.time_zone().to_timestamp(time).ok()
}

#[cfg(test)]
mod tests {
    use jiff::tz::{TimeZone, offset};

    use super::*;

    #[test]
    fn a_reset_is_read_as_local_time_today_or_on_the_day_named() {
        let at = |text: &str| text.parse::<Timestamp>().ok();
        let now = at("2027-01-01T03:00Z").unwrap().to_zoned_datetime(TimeZone::fixed(offset(9)));
        assert_eq!(reset_time("or try again at 5:00 PM.", &now), at("2027-01-01T08:00Z"));
        let later = "Try again at Jan 2nd, 2027 9:18 AM.";
        assert_eq!(reset_time(later, &now), at("2027-01-02T00:18Z"));
        assert_eq!(reset_time("Try again later.", &now), None);
    }
}
