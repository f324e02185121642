//! What a script answers.

use std::time::Duration;

use serde_json::Value;

/// How the model, the service or the CLI behaves.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Mode {
    Ok,
    /// The reply begins and never ends.
    Hang,
    /// The connection drops in mid-reply.
    Cut,
    /// The reply stops at the token cap, half written.
    MaxTokens,
    Refusal,
    TooLong,
    /// The usage limit is reached.
    Limit,
    /// 401
    Unauthorized,
    /// A plain 429.
    RateLimited,
    /// 500
    ServerError,
    /// 529 or 503.
    Overloaded,
    /// `mock-other-model` answers instead.
    Reroute,
    /// Output without end.
    Flood,
    /// Fake CLIs only: exit code 3, with the reply's text on stderr.
    Crash,
    /// Fake CLIs only: answers, and leaves behind a process that holds its pipes.
    Grandchild,
    /// Fake CLIs only: the reply's text is all of stdout.
    Raw {
        code: i32,
        stderr: String,
    },
    /// The server only: the reply's text is the body.
    Http {
        status: u16,
        headers: Vec<(String, String)>,
    },
    /// The real claude and codex only: the model calls this tool, with the reply as its input.
    Tool(String),
    /// The model calls this tool of the server `repo`: see [`Reply::using`].
    ReadingTool(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply {
    pub text: String,
    pub mode: Mode,
    pub delay: Duration,
}

impl Reply {
    /// Sent as it is, whatever the schema says.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), mode: Mode::Ok, delay: Duration::ZERO }
    }

    pub fn json(value: Value) -> Self {
        Self::text(value.to_string())
    }

    /// For a mode in which the text hardly matters.
    pub fn fail(mode: Mode) -> Self {
        Self::text(r#"{"steelman":"This reply never ends well."}"#).mode(mode)
    }

    pub fn mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    pub(crate) fn object(&self) -> Option<Value> {
        serde_json::from_str(&self.text).ok().filter(Value::is_object)
    }

    /// The text in up to three pieces, of which a broken reply has only the first.
    pub(crate) fn pieces(&self) -> Vec<String> {
        let characters: Vec<_> = self.text.chars().collect();
        let pieces = characters.chunks(characters.len() / 3 + 1).map(String::from_iter);
        let is_broken = matches!(self.mode, Mode::Hang | Mode::Cut | Mode::MaxTokens);
        pieces.take(if is_broken { 1 } else { 3 }).collect()
    }

    pub(crate) fn model<'a>(&self, asked: Option<&'a str>) -> &'a str {
        if self.mode == Mode::Reroute { "mock-other-model" } else { asked.unwrap_or("mock-model") }
    }
}
