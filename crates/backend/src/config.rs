//! The settings of one backend.

use std::fmt;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Description, Environment, Probe, Readiness, Request, context};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, JsonSchema)]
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

/// In any letter case, since people write `OpenAI`.
impl<'de> Deserialize<'de> for Kind {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        static NAMES: LazyLock<[&str; 6]> = LazyLock::new(|| Kind::ALL.map(Kind::name));
        let word = String::deserialize(input)?;
        let found = Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(&word));
        found.ok_or_else(|| serde::de::Error::unknown_variant(&word, &*NAMES))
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

    /// Refuses a setting that would be ignored without a word.
    pub(crate) fn check(&self) -> Result<(), ConfigError> {
        use Kind::*;
        let kind = self.kind;
        let settings: [(_, _, &[Kind]); 5] = [
            ("effort", self.effort.is_some(), &[Claude, Codex, OpenAi, Anthropic]),
            ("max_output_tokens", self.max_output_tokens.is_some(), &[Claude, OpenAi, Anthropic]),
            ("command", !self.command.is_empty(), &[Claude, Codex, Gemini, Command]),
            ("base_url", self.base_url.is_some(), &[OpenAi, Anthropic]),
            ("allow_api_key", self.allow_api_key, &[Claude, Codex, Gemini]),
        ];
        match settings.into_iter().find(|(_, is_set, kinds)| *is_set && !kinds.contains(&kind)) {
            Some((key, ..)) => Err(ConfigError::Unused { kind, key }),
            None => Ok(()),
        }
    }

    /// Naming a key's variable is as plain a choice as `allow_api_key`.
    pub(crate) fn may_bill(&self) -> bool {
        self.allow_api_key || self.api_key_env.is_some()
    }

    /// The key, unless it is blank.
    pub(crate) fn secret(&self) -> Option<&str> {
        self.key.as_ref().map(Secret::expose).filter(|key| !key.is_empty())
    }

    pub(crate) fn require_named_key(&self) -> Result<(), Probe> {
        match (&self.api_key_env, self.secret()) {
            (Some(name), None) => Err(Probe::unready(
                Readiness::NotLoggedIn,
                format!("{name} is not set"),
                format!("set {name} to your key, in the environment or in .env"),
            )),
            _ => Ok(()),
        }
    }

    pub(crate) fn model_for<'a>(&'a self, request: &'a Request) -> Option<&'a str> {
        request.model.as_deref().or(self.model.as_deref())
    }

    pub(crate) fn describe(&self, streams: bool, reads_repository: bool) -> Description {
        let Self { kind, model, effort, max_output_tokens, command, base_url, .. } = self;
        let settings = (kind, model, effort, max_output_tokens, command, base_url, self.may_bill());
        Description {
            model: model.clone(),
            context_tokens: self.context_tokens.unwrap_or(context::tokens(*kind, model.as_deref())),
            streams,
            reads_repository,
            fingerprint: serde_json::json!(settings).to_string(),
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
