//! The settings that one source gives. The comments here are the schema's descriptions.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};

use backend::Kind;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use verdict::{Family, Profile};

use super::values::{Lang, Repo, Seconds, VariableName};
use super::{AskLayer, Error, PROJECT_FILE, ProveLayer, keys};
use crate::yaml;

/// All that a repository, which is untrusted, may choose.
pub(super) const PROJECT_KEYS: &[&str] = &["profile", "lang", "personas", "checks", "exclude"];

/// Settings for challenge-plans. A project's file may set profile, lang, personas, checks and exclude.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "challenge-plans settings")]
pub struct Layer {
    /// Who reviews.
    #[serde(default, deserialize_with = "section")]
    pub panel: PanelLayer,
    /// How much reviewing to pay for. Default: standard.
    pub profile: Option<Profile>,
    /// The language in which models write their prose, such as `zh` or `German`.
    pub lang: Option<Lang>,
    /// How long one call may take. Default: 300 seconds.
    pub timeout: Option<Seconds>,
    /// How long a whole run may take. Default: no limit.
    pub deadline: Option<Seconds>,
    /// How many calls run at once. Default: 6.
    pub jobs: Option<NonZeroUsize>,
    /// How many calls one artifact may cost. Default: 40.
    pub max_calls: Option<NonZeroUsize>,
    /// How long one check may take. Default: 600 seconds.
    pub verify_timeout: Option<Seconds>,
    /// Reviewers to seat, by name.
    pub personas: Option<Vec<String>>,
    /// Shell commands that check the project. They run only when you ask for them.
    pub checks: Option<Vec<String>>,
    /// Files to leave out of reviews, as lines of a `.gitignore`. Those of all sources add up.
    pub exclude: Option<Vec<String>>,
    /// Whether models read the repository. Default: auto, which is when the artifact is about it.
    /// A project's file may set only false.
    pub repo: Option<Repo>,
    /// Whether runs are stored. Default: true.
    pub history: Option<bool>,
    /// Whether the hook shows reviewers your latest messages to the agent. Default: true.
    pub hook_messages: Option<bool>,
    /// Defaults for `ask` and `chat`.
    #[serde(default, deserialize_with = "section")]
    pub ask: AskLayer,
    /// How `run --prove` runs tests.
    #[serde(default, deserialize_with = "section")]
    pub prove: ProveLayer,
    /// Ways to reach a model, by name. `claude`, `codex` and `gemini` need no entry.
    #[serde(default, deserialize_with = "section")]
    #[schemars(with = "BTreeMap<String, Option<BackendLayer>>")]
    pub backends: IndexMap<String, Option<BackendLayer>>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PanelLayer {
    /// The only families or backends to use. Default: claude, codex and those you configure.
    pub families: Option<Vec<String>>,
    /// How many families an approval needs. Default: 2.
    pub min_families: Option<NonZeroUsize>,
}

#[derive(Debug, Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BackendLayer {
    /// How it is reached. It may be left out when the backend is named after its kind.
    pub kind: Option<Kind>,
    /// Whose model answers. Needed for a `command`, and with `base_url`.
    #[schemars(with = "Option<String>")]
    pub family: Option<Family>,
    /// The model to ask for.
    pub model: Option<String>,
    /// Reasoning effort, in the vendor's words, such as `low` or `high`.
    pub effort: Option<String>,
    /// How long one call to this backend may take.
    pub timeout: Option<Seconds>,
    /// How many tokens one request may hold.
    pub context_tokens: Option<NonZeroU32>,
    /// How many tokens one reply may hold.
    pub max_output_tokens: Option<NonZeroU32>,
    /// The backend that takes over when this one fails.
    pub fallback: Option<String>,
    /// The program and its arguments.
    pub command: Option<Vec<String>>,
    /// The address of the server.
    pub base_url: Option<String>,
    /// The name of the variable that holds the key, in the environment or in `.env`.
    pub api_key_env: Option<VariableName>,
    /// Lets a vendor's CLI bill an API key instead of your subscription. Default: false.
    pub allow_api_key: Option<bool>,
}

/// A section whose lines are all commented out is null.
fn section<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(d: D) -> Result<T, D::Error> {
    Option::deserialize(d).map(Option::unwrap_or_default)
}

impl Layer {
    pub(super) fn parse(text: &str, name: &str) -> Result<Self, yaml::Error> {
        yaml::parse(text, name).map(Option::unwrap_or_default)
    }

    pub(super) fn parse_project(text: &str) -> Result<Self, Error> {
        let keys: Option<IndexMap<String, IgnoredAny>> = yaml::parse(text, PROJECT_FILE)?;
        let mut keys = keys.into_iter().flat_map(IndexMap::into_keys).filter(|key| key != "repo");
        // Parsing reports a key that no file may have, with the nearest known one.
        match keys.find(|key| !PROJECT_KEYS.contains(&key.as_str()) && keys::exists(key)) {
            Some(key) => Err(Error::NotForProjects { key }),
            None => match Self::parse(text, PROJECT_FILE)? {
                // It may keep its files from the models, but never send them.
                Self { repo: Some(Repo::Auto | Repo::Always), .. } => {
                    Err(Error::NotForProjects { key: "repo".into() })
                }
                layer => Ok(layer),
            },
        }
    }
}
