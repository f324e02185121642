//! The settings of one backend.

mod kind;

use std::fmt;

use verdict::Family;

pub use kind::{Kind, Preset};

use crate::{Description, Environment, Probe, Readiness, Request, model};
use kind::FamilyRule;

/// A setting that only some kinds use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Setting {
    Effort,
    MaxOutputTokens,
    Command,
    BaseUrl,
    AllowApiKey,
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
    /// the program that we would find. A leading `~/` is the home folder.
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
        let settings = [
            (Setting::Effort, "effort", self.effort.is_some()),
            (Setting::MaxOutputTokens, "max_output_tokens", self.max_output_tokens.is_some()),
            (Setting::Command, "command", !self.command.is_empty()),
            (Setting::BaseUrl, "base_url", self.base_url.is_some()),
            (Setting::AllowApiKey, "allow_api_key", self.allow_api_key),
        ];
        let used = self.kind.spec().settings;
        match settings.into_iter().find(|(setting, _, is_set)| *is_set && !used.contains(setting)) {
            Some((_, key, _)) => Err(ConfigError::Unused { kind: self.kind, key }),
            None => Ok(()),
        }
    }

    /// Whose model would answer, if that can be told. A vendor's CLI may be set up to use
    /// another vendor's model, so this reads that CLI's own settings.
    pub fn family(&self) -> Option<Family> {
        let spec = self.kind.spec();
        match spec.family {
            FamilyRule::Model { otherwise: None } if self.model.is_some() => {
                self.model.as_deref().and_then(model::family_of)
            }
            FamilyRule::Model { otherwise } => {
                let model = (spec.open)(self).ok().and_then(|backend| backend.describe().model);
                model.as_deref().and_then(model::family_of).or(otherwise.map(|family| family()))
            }
            FamilyRule::Server(family) => self.base_url.is_none().then(family),
            FamilyRule::Unknown => None,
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
        let known = model.as_deref().and_then(model::context_tokens);
        Description {
            model: model.clone(),
            effort: effort.clone(),
            context_tokens: self.context_tokens.or(known).unwrap_or(kind.spec().context_tokens),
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
