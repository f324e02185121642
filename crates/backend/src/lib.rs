//! Ways to reach a model. This crate never knows what a review is.

#![allow(unexpected_cfgs, reason = "cargo-fuzz sets `fuzzing`")]

mod anthropic;
mod awake;
mod claude;
mod cli;
mod codex;
mod command;
mod config;
mod copilot;
pub mod dotenv;
mod environment;
mod failure;
#[cfg(fuzzing)]
pub mod fuzzing;
mod gemini;
mod guard;
mod http;
mod lines;
mod model;
mod ollama;
mod openai;
mod opencode;
mod private;
mod probe;
pub mod process;
mod request;
mod tools;
mod wording;

use std::sync::Arc;

pub use async_trait::async_trait;

pub use config::{Config, ConfigError, Kind, Preset, Secret};
pub use environment::Environment;
pub use failure::{Failure, FailureKind};
pub use private::PrivateFolder;
pub use probe::{Billing, Details, Probe, Readiness};
pub use request::{Event, Message, Prompt, Reply, Request, Role, Usage, Window};
pub use tools::{Tool, ToolCall, ToolResult, Tools};

/// Set for every program that is asked for a reply, so that we can refuse to run inside one.
pub const CHILD_MARKER: &str = "CHALLENGE_PLANS_CHILD";

/// Checks the settings. It reads a CLI's own settings, but starts and contacts nothing.
pub fn open(config: &Config) -> Result<Arc<dyn Backend>, ConfigError> {
    config.check()?;
    let inner = (config.kind.spec().open)(config)?;
    Ok(Arc::new(guard::Guard::new(inner, config)))
}

/// What is known of a backend without starting or contacting anything.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Description {
    /// The model that is asked for, if our settings or the CLI's own name one.
    pub model: Option<String>,
    /// The reasoning effort that is asked for. Without one, the model's default applies.
    pub effort: Option<String>,
    /// How much one request may hold, the reply included.
    pub context_tokens: u32,
    /// Whether [`Event::Text`] arrives while the model writes.
    pub streams: bool,
    /// Whether it honours [`Request::tools`].
    pub reads_repository: bool,
    /// Every setting that could change a reply, for cache keys. Never a secret.
    pub fingerprint: String,
}

impl Description {
    /// Of a backend that answers in this process, such as one with scripted replies.
    pub fn in_process(fingerprint: impl Into<String>) -> Self {
        Self {
            model: None,
            effort: None,
            context_tokens: 128_000,
            streams: false,
            reads_repository: false,
            fingerprint: fingerprint.into(),
        }
    }
}

type OnEvent<'a> = &'a (dyn Fn(Event) + Send + Sync);

/// One way to reach a model.
///
/// Dropping a future cancels its work: its processes are killed and its files removed.
#[async_trait]
pub trait Backend: Send + Sync {
    fn describe(&self) -> Description;

    /// Whether its program is there, if it needs one. It starts nothing.
    fn is_installed(&self) -> bool {
        true
    }

    /// Says whether a call could work. It spends no quota. The default suits a backend that
    /// answers in this process.
    async fn probe(&self) -> Probe {
        Probe::ready(Billing::Local, "in this process")
    }

    /// What `doctor` shows. It spends no quota, but it costs processes, so a review does not ask.
    async fn details(&self) -> Details {
        Details::from(self.describe())
    }

    /// What picks the model where the settings do not: the CLI's release, and then its saved
    /// default. The list ends where the next is not known. It starts nothing.
    fn model_sources(&self) -> Vec<String> {
        Vec::new()
    }

    /// The environment with what the CLI's own settings add, whose secrets must be hidden too.
    fn environment(&self) -> Option<&Environment> {
        None
    }

    /// The exact text that [`Backend::answer`] would send. By default it is the request's own.
    fn prompt(&self, request: &Request) -> Prompt {
        let text = request.messages.iter().map(|message| message.text.joined()).collect();
        Prompt { system: request.system.clone(), text }
    }

    /// Makes one call. A reply is whole and not empty, but unchecked against the schema.
    async fn answer(
        &self,
        request: &Request,
        on_event: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure>;
}
