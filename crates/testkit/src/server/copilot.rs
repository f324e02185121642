//! What Copilot asks of GitHub before a call.

use serde_json::{Value, json};

const MODELS: [&str; 3] = ["claude-sonnet-5.5", "gpt-6.1-sol", "other-model"];

pub(super) fn answer(path: &str) -> Option<Value> {
    let model = |id| {
        json!({
            "id": id,
            "name": id,
            "model_picker_enabled": true,
            "policy": {"state": "enabled"},
            "supported_endpoints": ["/chat/completions"],
            "capabilities": {
                "type": "chat",
                "family": id,
                "limits": {"max_prompt_tokens": 200_000, "max_context_window_tokens": 264_000},
                "supports": {"streaming": true, "tool_calls": true},
            },
        })
    };
    match path.split_once("/github/").map_or(path, |(_, rest)| rest) {
        "/copilot_internal/user" => {
            Some(json!({"login": "me", "copilot_plan": "individual", "chat_enabled": true}))
        }
        "models" => Some(json!({"data": MODELS.map(model)})),
        _ => None,
    }
}
