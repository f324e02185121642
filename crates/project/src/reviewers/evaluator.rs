//! The evaluator files of the adversarial-workflow tool, loaded as they are.

use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use verdict::Family;

use super::file::{Name, Prompt};
use super::{Origin, Reviewer, is_yaml};
use crate::files::EVALUATORS_FOLDER;
use crate::settings::Seconds;
use crate::yaml;

/// The name of an evaluator that has a folder of its own.
pub(super) const NESTED: &str = "evaluator.yml";

const USED: &[&str] =
    &["name", "description", "prompt", "model", "model_requirement", "aliases", "timeout"];
/// About that tool's own records, so nobody would expect them to apply.
const BOOKKEEPING: &[&str] = &["_meta", "log_prefix", "output_suffix", "version"];

/// A word in a model's name, and its family.
const FAMILIES: &[(&str, &str)] = &[
    ("claude", "claude"),
    ("gemini", "gemini"),
    ("gpt", "gpt"),
    ("chatgpt", "gpt"),
    ("codex", "gpt"),
    ("o", "gpt"),
    ("mistral", "mistral"),
    ("mixtral", "mistral"),
    ("codestral", "mistral"),
    ("magistral", "mistral"),
    ("llama", "llama"),
    ("deepseek", "deepseek"),
    ("qwen", "qwen"),
];

#[derive(Deserialize)]
struct Evaluator {
    name: Name,
    description: Option<String>,
    prompt: Prompt,
    model: Option<String>,
    model_requirement: Option<Requirement>,
    aliases: Option<Aliases>,
    timeout: Option<Seconds>,
}

#[derive(Deserialize)]
struct Requirement {
    family: String,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a name or a list of names")]
enum Aliases {
    One(Name),
    Many(Vec<Name>),
}

/// The evaluators among `paths`. Those at the top come first, so they win, as in that tool.
pub(super) fn files(paths: Vec<String>) -> impl Iterator<Item = String> {
    let (top, nested): (Vec<_>, Vec<_>) = paths
        .into_iter()
        .partition(|path| Path::new(path).parent() == Some(EVALUATORS_FOLDER.as_ref()));
    let top = top.into_iter().filter(|path| is_yaml(path.as_ref()));
    top.chain(nested.into_iter().filter(|path| Path::new(path).ends_with(NESTED)))
}

pub(super) fn parse(text: &str, origin: Origin) -> Result<Reviewer, yaml::Error> {
    let evaluator: Evaluator = yaml::parse(text, &origin.to_string())?;
    let keys: IndexMap<String, IgnoredAny> = yaml::parse(text, &origin.to_string())?;
    let ignored = keys
        .keys()
        .map(String::as_str)
        .filter(|key| !USED.contains(key) && !BOOKKEEPING.contains(key));
    let mut notes: Vec<_> = ignored
        .map(|key| match key {
            "api_key_env" => "`api_key_env` is ignored: only your own settings name a key".into(),
            _ => format!("`{}` is ignored", key.escape_debug()),
        })
        .collect();

    let model = evaluator.model.filter(|model| !model.is_empty());
    let model = model.or(evaluator.model_requirement.map(|requirement| requirement.family));
    let family = model.as_deref().and_then(family_of);
    if let (Some(model), None) = (model, &family) {
        notes.push(format!(
            "the family of `{}` is unknown, so any may take it",
            model.escape_debug()
        ));
    }
    let aliases = match evaluator.aliases {
        Some(Aliases::One(alias)) => vec![alias],
        Some(Aliases::Many(aliases)) => aliases,
        None => Vec::new(),
    };
    Ok(Reviewer {
        name: evaluator.name.0,
        description: evaluator.description.unwrap_or_default().trim().into(),
        // Published evaluators mark where the document goes.
        prompt: evaluator.prompt.0.replace("{content}", "(the text under review)"),
        aliases: aliases.into_iter().map(|alias| alias.0).collect(),
        types: Vec::new(),
        tags: Vec::new(),
        family,
        timeout: evaluator.timeout.map(Into::into),
        origin,
        notes,
    })
}

/// From names such as `o3-mini` or `bedrock/anthropic.claude-3`. The provider comes before the slash.
fn family_of(model: &str) -> Option<Family> {
    let model = model.rsplit('/').next()?.to_lowercase();
    let mut words = model
        .split(['-', '.', ':'])
        .map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()));
    words.find_map(|word| FAMILIES.iter().find(|(known, _)| *known == word))?.1.parse().ok()
}
