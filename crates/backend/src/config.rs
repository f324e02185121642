//! The settings of one backend.

use std::ffi::OsString;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The Claude Code CLI.
    Claude,
    /// The Codex CLI.
    Codex,
    /// The Gemini CLI.
    Gemini,
    /// Any program that reads a prompt and prints a reply.
    Command,
    /// A server with OpenAI's Chat Completions API.
    OpenAi,
    /// A server with Anthropic's Messages API.
    Anthropic,
}

impl Kind {
    pub const ALL: [Self; 6] =
        [Self::Claude, Self::Codex, Self::Gemini, Self::Command, Self::OpenAi, Self::Anthropic];

    /// As the settings write it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Command => "command",
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A key or token. It cannot be displayed or serialised.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    pub fn new(value: impl Into<String>) -> Self {
        Self(value.into().trim().to_owned())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// The variables from which a backend takes its PATH and what its children may see.
#[derive(Clone, PartialEq, Eq)]
pub struct Environment(Vec<(OsString, OsString)>);

impl Environment {
    /// Those of this process.
    pub fn current() -> Self {
        std::env::vars_os().collect()
    }
}

impl<K: Into<OsString>, V: Into<OsString>> FromIterator<(K, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

/// Values are left out, because some are keys.
impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|(name, _)| name)).finish()
    }
}

/// Start from [`Config::new`], and set what the user gave.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Config {
    pub kind: Kind,
    /// Required by `openai` and `anthropic`. The CLIs have a default of their own.
    pub model: Option<String>,
    /// Reasoning effort, in the vendor's own words, such as `low` or `high`.
    pub effort: Option<String>,
    /// Replaces the size from the table of known models.
    pub context_tokens: Option<u32>,
    pub max_output_tokens: Option<u32>,
    /// The program and its arguments. Required by `command`. For a vendor's CLI it replaces
    /// the program that is found on the PATH.
    pub command: Vec<String>,
    /// For `openai` and `anthropic`. Without it, the vendor's own.
    pub base_url: Option<String>,
    /// The name of the variable that `key` comes from, for messages and for `command`.
    pub api_key_env: Option<String>,
    pub key: Option<Secret>,
    /// Lets a vendor's CLI bill an API key or a cloud account instead of the subscription.
    pub allow_api_key: bool,
    pub environment: Environment,
}

impl Config {
    /// The defaults, in this process's environment.
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            model: None,
            effort: None,
            context_tokens: None,
            max_output_tokens: None,
            command: Vec::new(),
            base_url: None,
            api_key_env: None,
            key: None,
            allow_api_key: false,
            environment: Environment::current(),
        }
    }
}

/// Settings with which a backend could never work. The caller adds the backend's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ConfigError {
    #[error("a backend of kind {kind} needs `{key}`")]
    Missing { kind: Kind, key: &'static str },
    #[error("`{key}` has no effect on a backend of kind {kind}; remove it")]
    Unused { kind: Kind, key: &'static str },
    #[error("`{key}` {problem}")]
    Invalid { key: &'static str, problem: &'static str },
}
