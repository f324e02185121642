//! The turns in which a model behind an API called tools.

use serde_json::{Map, Value};

use crate::{ToolCall, ToolResult, Tools};

/// One call, as it arrived in pieces.
#[derive(Debug, Clone, Default)]
pub struct FunctionCall {
    pub id: String,
    pub name: String,
    /// JSON, unless the model slipped.
    pub arguments: String,
    /// Fields that the server wants back as they came, such as a signature.
    pub rest: Map<String, Value>,
}

/// What the model said in one turn beside its text, all of which the next request repeats.
#[derive(Debug, Clone, Default)]
pub struct Said {
    pub calls: Vec<FunctionCall>,
    /// Its reasoning, in the API's own form.
    pub thinking: Vec<Map<String, Value>>,
}

/// A turn that ended in calls, and their results in the same order.
pub struct ToolTurn {
    pub text: String,
    pub said: Said,
    pub results: Vec<ToolResult>,
}

impl ToolTurn {
    pub async fn serve(tools: &dyn Tools, turn: u32, text: String, mut said: Said) -> Self {
        let mut results = Vec::new();
        for (n, call) in said.calls.iter_mut().enumerate() {
            if call.id.is_empty() {
                call.id = format!("call_{turn}_{n}");
            }
            let arguments = call.parsed_arguments();
            results.push(tools.call(ToolCall { name: call.name.clone(), arguments, turn }).await);
        }
        Self { text, said, results }
    }

    /// What the model said, for the APIs that are shaped like Chat Completions.
    pub fn chat_message(&self, calls: impl Iterator<Item = Value>) -> Value {
        let mut said = Value::Object(self.said.thinking.first().cloned().unwrap_or_default());
        (said["role"], said["content"]) = ("assistant".into(), self.text.as_str().into());
        said["tool_calls"] = calls.collect();
        said
    }

    pub fn answered_calls(&self) -> impl Iterator<Item = (&FunctionCall, &ToolResult)> {
        self.said.calls.iter().zip(&self.results)
    }
}

impl FunctionCall {
    /// Always an object, since servers reject a history that holds anything else.
    pub fn parsed_arguments(&self) -> Value {
        Value::Object(serde_json::from_str(&self.arguments).unwrap_or_default())
    }
}

/// Adds a piece to a text that arrives in pieces.
pub fn append(fields: &mut Map<String, Value>, key: &str, piece: &str) {
    match fields.get_mut(key) {
        Some(Value::String(text)) => text.push_str(piece),
        _ => drop(fields.insert(key.to_owned(), piece.into())),
    }
}
