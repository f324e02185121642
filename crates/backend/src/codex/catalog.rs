//! Codex's list of models, edited so that it offers them no tools.
//!
//! No flag removes the last three tools, whose descriptions add 10 KB to every request.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::cli::Cli;

/// Whatever else a model's entry holds is passed back as it is.
#[derive(Deserialize, Serialize)]
struct Catalog {
    models: Vec<Map<String, Value>>,
}

/// `None` if codex has no such list, in which case a call only costs more.
pub async fn without_tools(cli: &Cli) -> Option<String> {
    // The account's own list rather than the bundled one, which may lead with a model that the
    // plan lacks. Naming the provider keeps out one from the user's config.
    let (stdout, _) =
        cli.ask(&["debug", "models", "-c", r#"model_provider="openai""#]).await.ok()?;
    let mut catalog: Catalog = serde_json::from_slice(&stdout).ok()?;
    let edits = [
        ("tool_mode", Value::Null),
        ("apply_patch_tool_type", Value::Null),
        ("experimental_supported_tools", json!([])),
        // Most of the list's megabyte, and replaced by our instructions anyway.
        ("base_instructions", json!("")),
        ("model_messages", Value::Null),
    ];
    for model in &mut catalog.models {
        model.extend(edits.iter().map(|(key, value)| ((*key).to_owned(), value.clone())));
    }
    serde_json::to_string(&catalog).ok().filter(|_| !catalog.models.is_empty())
}
