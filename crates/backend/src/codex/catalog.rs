//! Codex's list of models, edited so that it offers them no tools.
//!
//! No flag removes the last three tools, whose descriptions add 10 KB to every request.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::home;
use crate::Environment;
use crate::cli::Cli;

#[derive(Deserialize)]
struct Listed {
    models: Vec<Model>,
}

#[derive(Deserialize)]
struct Model {
    /// These two are most of the list's megabyte, so they are never held.
    #[serde(default, rename = "base_instructions")]
    _instructions: IgnoredAny,
    #[serde(default, rename = "model_messages")]
    _messages: IgnoredAny,
    /// Passed back as it is, but for our edits.
    #[serde(flatten)]
    rest: Map<String, Value>,
}

pub struct Catalog {
    /// The list as `model_catalog_json` takes it.
    pub without_tools: String,
    pub default_model: String,
}

impl Catalog {
    /// The account's own list rather than the bundled one, which may lead with a model that the
    /// plan lacks. `None` if codex has no such list, in which case a call only costs more.
    pub async fn of(cli: &Cli) -> Option<Self> {
        let (stdout, _) = cli.ask(&["debug", "models"]).await.ok()?;
        let Listed { models } = serde_json::from_slice(&stdout).ok()?;
        let default_model = default_model(&models)?;
        Some(Self { without_tools: without_tools(models), default_model })
    }
}

/// The default in the list that codex last fetched. The service can change it at any time.
pub fn saved_default(environment: &Environment) -> Option<String> {
    let saved = std::fs::read(home::find(environment)?.join("models_cache.json")).ok()?;
    default_model(&serde_json::from_slice::<Listed>(&saved).ok()?.models)
}

fn default_model(models: &[Model]) -> Option<String> {
    let text = |model: &Model, key| model.rest.get(key)?.as_str().map(String::from);
    let first = models.iter().min_by_key(|model| {
        let is_hidden = text(model, "visibility").as_deref() != Some("list");
        (is_hidden, model.rest.get("priority").and_then(Value::as_i64))
    });
    text(first?, "slug")
}

fn without_tools(models: Vec<Model>) -> String {
    let edits = [
        ("tool_mode", Value::Null),
        ("apply_patch_tool_type", Value::Null),
        ("experimental_supported_tools", json!([])),
        // Replaced by our instructions anyway.
        ("base_instructions", json!("")),
        ("model_messages", json!({"tools": {"mcp_resources": unused_resource_tools()}})),
    ];
    let edited = models.into_iter().map(|Model { mut rest, .. }| {
        rest.extend(edits.iter().map(|(key, value)| ((*key).to_owned(), value.clone())));
        rest
    });
    json!({"models": edited.collect::<Vec<_>>()}).to_string()
}

/// With any MCP server come three tools for its resources. They cannot be removed, only shortened.
fn unused_resource_tools() -> Map<String, Value> {
    let names = ["list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"];
    let parameters = json!({"type": "object", "properties": {}}).to_string();
    let unused = json!({"description": "Unused.", "parameters": parameters});
    names.into_iter().map(|name| (name.to_owned(), unused.clone())).collect()
}
