//! What goes to a model, and what comes back.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use record::{Purpose, SharedText};
use schemars::Schema;
use serde::{Deserialize, Serialize};

use crate::Tools;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    User,
    Assistant,
}

/// Untrusted text. A backend sees to it that nothing in it acts as a command or names a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub text: SharedText,
}

impl Message {
    pub fn user(text: impl Into<SharedText>) -> Self {
        Self { role: Role::User, text: text.into() }
    }

    pub fn assistant(text: impl Into<SharedText>) -> Self {
        Self { role: Role::Assistant, text: text.into() }
    }
}

#[derive(Debug, Clone)]
pub struct Request {
    /// Never sent. A backend with scripted replies chooses by it.
    pub purpose: Purpose,
    pub system: String,
    /// Oldest first, ending with the user's.
    pub messages: Vec<Message>,
    /// The strict shape of the reply. Without one the reply is prose.
    pub schema: Option<Schema>,
    /// After this the call fails as a timeout.
    pub timeout: Duration,
    /// Replaces the backend's own model for this call.
    pub model: Option<String>,
    /// Ignored by backends that have none.
    pub temperature: Option<f32>,
    /// All that the model may use before it answers.
    pub tools: Option<Arc<dyn Tools>>,
}

impl Request {
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

    pub fn new(system: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            purpose: Purpose::default(),
            system: system.into(),
            messages: vec![Message::user(text.into())],
            schema: None,
            timeout: Self::DEFAULT_TIMEOUT,
            model: None,
            temperature: None,
            tools: None,
        }
    }

    /// Without `$schema`, since claude refuses to start on a draft that it does not know.
    pub(crate) fn bare_schema(&self) -> Option<Schema> {
        let mut schema = self.schema.clone()?;
        schema.as_object_mut().map(|keys| keys.shift_remove("$schema"));
        Some(schema)
    }
}

/// A request as one backend words it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Prompt {
    pub system: String,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    /// More of the reply.
    Text(String),
    /// The backend is starting its reply again, so the text so far is void.
    Restart,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reply {
    pub text: String,
    /// The model that answered, where the backend says.
    pub model: Option<String>,
    pub usage: Usage,
    pub window: Option<Window>,
    /// How often the model was asked, the answer included. It may be 0 if no tool was offered.
    pub turns: u32,
    /// Why the model had to answer without the request's tools.
    pub without_tools: Option<String>,
    /// The plan's limit was spent, so the call was billed on top of the subscription.
    pub is_extra_usage: bool,
}

impl Reply {
    pub const NO_TOOLS: &str = "its reading tools did not start";
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    /// Those that the vendor cached included.
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl std::ops::Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
        }
    }
}

/// The fullest of a subscription's usage windows.
#[derive(Debug, Clone, PartialEq)]
pub struct Window {
    /// As a person would say it, such as `5-hour`.
    pub name: String,
    /// From 0 to 1.
    pub used: f64,
    pub resets_at: Option<Timestamp>,
}
