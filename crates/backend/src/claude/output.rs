//! Reads the lines that `claude --output-format stream-json` prints.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::control::ControlRequest;
use super::login::{LOG_IN, would_bill};
use crate::anthropic::Tokens;
use crate::cli::Progress;
use crate::failure::excerpt;
use crate::{Event, Failure, FailureKind, OnEvent, Reply, Usage, Window};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Line {
    System {
        #[serde(rename = "apiKeySource")]
        api_key_source: Option<String>,
        /// Those that the model is offered.
        tools: Option<Vec<Value>>,
    },
    ControlRequest(ControlRequest),
    StreamEvent {
        event: Partial,
    },
    Assistant {
        message: Message,
        error: Option<ApiError>,
    },
    User {
        message: Message,
        /// Written by claude itself, to ask the model again.
        #[serde(default, rename = "isSynthetic")]
        is_synthetic: bool,
    },
    RateLimitEvent {
        rate_limit_info: Limits,
    },
    Result(Summary),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Partial {
    MessageStart,
    ContentBlockDelta { delta: Delta },
}

#[derive(Deserialize)]
struct Delta {
    text: String,
}

#[derive(Deserialize)]
struct Message {
    id: Option<String>,
    model: Option<String>,
    content: Vec<Block>,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text {
        text: String,
    },
    ToolUse {
        name: String,
        input: Value,
    },
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ApiError {
    AuthenticationFailed,
    BillingError,
    RateLimit,
    ServerError,
    MaxOutputTokens,
    InvalidRequest,
    ModelNotFound,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Limits {
    rate_limit_type: Option<String>,
    resets_at: Option<i64>,
    status: Option<String>,
    is_using_overage: bool,
    unified_windows: BTreeMap<String, Utilization>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Utilization {
    utilization: Option<f64>,
    resets_at: Option<i64>,
}

#[derive(Deserialize)]
struct Summary {
    is_error: bool,
    result: Option<String>,
    errors: Option<Vec<String>>,
    structured_output: Option<Value>,
    api_error_status: Option<u16>,
    stop_reason: Option<String>,
    terminal_reason: Option<Terminal>,
    usage: Option<Tokens>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Terminal {
    MaxTurns,
    StructuredOutputRetryExhausted,
    PromptTooLong,
    #[serde(other)]
    Other,
}

pub struct Reader<'a> {
    may_bill: bool,
    on_event: OnEvent<'a>,
    /// The model's latest message, which arrives a block at a time.
    message_id: Option<String>,
    prose: String,
    structured: Option<String>,
    model: Option<String>,
    usage: Usage,
    error: Option<ApiError>,
    limits: Limits,
    stopped_for: Option<Failure>,
    summary: Option<Summary>,
    turns: u32,
    expected_tools: Vec<String>,
    lacks_tools: bool,
    /// Each with the turn in which it came.
    requests: Vec<(ControlRequest, u32)>,
}

impl<'a> Reader<'a> {
    pub fn new(may_bill: bool, on_event: OnEvent<'a>) -> Self {
        Self {
            may_bill,
            on_event,
            message_id: None,
            prose: String::new(),
            structured: None,
            model: None,
            usage: Usage::default(),
            error: None,
            limits: Limits::default(),
            stopped_for: None,
            summary: None,
            turns: 0,
            expected_tools: Vec::new(),
            lacks_tools: false,
            requests: Vec::new(),
        }
    }

    /// Claude answers without tools that failed to start, and may still call them connected.
    pub(super) fn expect_tools(&mut self, names: Vec<String>) {
        self.expected_tools = names;
    }

    pub(super) fn take_requests(&mut self) -> impl Iterator<Item = (ControlRequest, u32)> {
        self.requests.drain(..)
    }

    /// Lines that we do not know are skipped, since every release adds some.
    pub fn read(&mut self, line: &[u8]) -> Progress {
        // Some releases print all their events as one array.
        match serde_json::from_slice(line) {
            Ok(Value::Array(events)) => events.into_iter().for_each(|event| self.note(event)),
            Ok(event) => self.note(event),
            Err(_) => {}
        }
        match (&self.stopped_for, &self.summary) {
            (Some(_), _) => Progress::Stop,
            (None, Some(_)) => Progress::Done,
            (None, None) => Progress::More,
        }
    }

    fn note(&mut self, event: Value) {
        let Ok(line) = serde_json::from_value(event) else { return };
        match line {
            Line::System { api_key_source: Some(source), .. }
                if source != "none" && !self.may_bill =>
            {
                self.stopped_for = Some(would_bill(&source).into_failure());
            }
            Line::System { tools: Some(offered), .. } => {
                let is_offered = |name: &String| offered.iter().any(|tool| tool == name);
                self.lacks_tools = !self.expected_tools.iter().all(is_offered);
            }
            Line::ControlRequest(request) => self.requests.push((request, self.turns.max(1))),
            Line::StreamEvent { event } => (self.on_event)(match event {
                Partial::MessageStart => Event::Restart,
                Partial::ContentBlockDelta { delta } => Event::Text(delta.text),
            }),
            Line::Assistant { error: Some(error), .. } => self.error = Some(error),
            Line::Assistant { message, .. } => self.note_message(message),
            Line::User { message, is_synthetic: true } => self.note_retry(&message),
            Line::RateLimitEvent { rate_limit_info } => self.limits = rate_limit_info,
            Line::Result(summary) => self.summary = Some(summary),
            Line::System { .. } | Line::User { .. } => {}
        }
    }

    fn note_message(&mut self, message: Message) {
        // Claude's own notices, such as that a command is unknown, are no reply.
        if message.model.as_deref() == Some("<synthetic>") {
            return;
        }
        if message.id != self.message_id {
            (self.message_id, self.structured) = (message.id, None);
            self.prose.clear();
            self.turns += 1;
        }
        self.model = message.model;
        self.usage = message.usage.unwrap_or_default().into();
        for block in message.content {
            match block {
                Block::Text { text } => self.prose.push_str(&text),
                Block::ToolUse { name, input } if name == "StructuredOutput" => {
                    self.structured = Some(input.to_string());
                }
                Block::ToolUse { .. } | Block::Other => {}
            }
        }
    }

    fn note_retry(&mut self, message: &Message) {
        let Some(Block::Text { text }) = message.content.first() else { return };
        if text.starts_with("Output token limit hit") {
            // Left alone, it would pay for up to three more requests and then fail all the same.
            self.stopped_for = Some(Failure::cut_off());
        } else if text.contains("stopped by a safety classifier") {
            // Such refusals are often false. It asks once more, and then asks an older model.
            self.structured = None;
            self.prose.clear();
        }
    }

    /// `None` if it ended without saying how the call went.
    pub fn finish(mut self) -> Option<Result<Reply, Failure>> {
        if let Some(failure) = self.stopped_for {
            return Some(Err(failure.costing(self.usage)));
        }
        let summary = self.summary.take()?;
        let usage = summary.usage.map_or(self.usage, Usage::from);
        Some(match self.text(summary) {
            Ok(text) => Ok(Reply {
                text,
                window: self.window(),
                model: self.model,
                usage,
                turns: self.turns,
                is_extra_usage: self.limits.is_using_overage,
                without_tools: self.lacks_tools.then(|| Reply::NO_TOOLS.to_owned()),
            }),
            Err(failure) => Err(failure.costing(usage)),
        })
    }

    fn text(&self, summary: Summary) -> Result<String, Failure> {
        let terminal = summary.terminal_reason.unwrap_or(Terminal::Other);
        // Prose or a wrong shape is still a reply, which the caller may be able to repair.
        let is_slip =
            matches!(terminal, Terminal::MaxTurns | Terminal::StructuredOutputRetryExhausted);
        match summary.stop_reason.as_deref() {
            Some("refusal") => return Err(Failure::refused()),
            Some("max_tokens" | "model_context_window_exceeded") => return Err(Failure::cut_off()),
            _ if summary.is_error && !is_slip => return Err(self.failure(&summary)),
            _ => {}
        }
        let structured = summary.structured_output.as_ref().map(Value::to_string);
        match structured.or_else(|| self.structured.clone()) {
            Some(json) => Ok(json),
            None if summary.stop_reason.as_deref() == Some("tool_use") => {
                Err(Failure::out_of_turns())
            }
            None => Ok(self.prose.clone()),
        }
    }

    fn failure(&self, summary: &Summary) -> Failure {
        let errors = summary.errors.iter().flatten();
        let said = summary.result.iter().chain(errors).next().map_or("no reason", String::as_str);
        let cause = said.trim_start_matches("API Error: ").split(". ").next().unwrap_or(said);
        let Limits { status, rate_limit_type, resets_at, .. } = &self.limits;
        let is_spent = status.as_deref() == Some("rejected") && rate_limit_type.is_some();
        match (self.error.unwrap_or(ApiError::Other), summary.api_error_status) {
            _ if summary.terminal_reason == Some(Terminal::PromptTooLong) => Failure::too_long(),
            (_, Some(413)) => Failure::too_long(),
            (_, Some(400)) if said.contains("content filtering") => Failure::refused(),
            _ if said.contains("mid-refresh") => Failure::new(
                FailureKind::Auth,
                format!("a refresh of the login did not finish; wait a minute, or {LOG_IN}"),
            ),
            (_, Some(400 | 402)) if said.to_lowercase().contains("extra usage") => Failure::new(
                FailureKind::Quota { resets_at: None },
                format!("{}; check extra usage in your plan's settings", excerpt(cause)),
            ),
            (ApiError::AuthenticationFailed, None) => {
                Failure::new(FailureKind::Auth, format!("not logged in; {LOG_IN}"))
            }
            (ApiError::AuthenticationFailed, _) | (_, Some(401 | 403)) => {
                let message = format!("the login was rejected ({}); {LOG_IN}", excerpt(said));
                Failure::new(FailureKind::Auth, message)
            }
            (ApiError::RateLimit, _) if is_spent || said.contains("hit your") => {
                Failure::quota(timestamp(*resets_at))
            }
            (ApiError::BillingError, _) => Failure::new(
                FailureKind::Quota { resets_at: None },
                format!("{}; check your plan or credit", excerpt(said)),
            ),
            (ApiError::MaxOutputTokens, _) => Failure::cut_off(),
            (ApiError::ServerError, None) => Failure::network(cause),
            (ApiError::RateLimit | ApiError::ServerError, _) | (_, Some(429 | 500..)) => {
                Failure::overload(cause)
            }
            (ApiError::InvalidRequest | ApiError::ModelNotFound, _) | (_, Some(400..)) => {
                Failure::rejected(said)
            }
            (ApiError::Other, _) if said.to_lowercase().contains("connect") => {
                Failure::network(cause)
            }
            (ApiError::Other, _) => Failure::crashed(said),
        }
    }

    fn window(&self) -> Option<Window> {
        let windows = self.limits.unified_windows.iter().filter_map(|(name, window)| {
            let name = name.replace("five_hour", "5-hour").replace("seven_day", "weekly");
            Some(Window {
                name: excerpt(&name.replace('_', " ")),
                used: window.utilization?.clamp(0.0, 1.0),
                resets_at: timestamp(window.resets_at),
            })
        });
        windows.max_by(|a, b| a.used.total_cmp(&b.used))
    }
}

fn timestamp(seconds: Option<i64>) -> Option<Timestamp> {
    Timestamp::from_second(seconds?).ok()
}
