//! OpenAI's Responses API, which codex uses, and its Chat Completions API.

use serde_json::{Value, json};

use super::http::Response;
use super::{Api, in_two_hours, text_of};
use crate::{Call, Family, Mode, Reply};

pub(super) const RESPONSES: Api = Api {
    read: |body| read(body, "input", "/text/format/schema"),
    respond: |call, reply| error(reply).unwrap_or_else(|| response(call, reply)),
};

pub(super) const CHAT: Api = Api {
    read: |body| read(body, "messages", "/response_format/json_schema/schema"),
    respond: |call, reply| error(reply).unwrap_or_else(|| completion(call, reply)),
};

fn read(body: &Value, messages: &str, schema: &str) -> Call {
    let messages = body[messages].as_array().into_iter().flatten().cloned();
    let (mut system, rest): (Vec<_>, Vec<_>) =
        messages.partition(|message| message["role"] == "system" || message["role"] == "developer");
    system.insert(0, body["instructions"].clone());
    let schema = body.pointer(schema).cloned();
    Call::new(Family::Gpt, text_of(&system.into()), text_of(&rest.into()), schema)
}

fn error(reply: &Reply) -> Option<Response> {
    let (status, error) = match reply.mode {
        Mode::Unauthorized => (401, json!({"code": "invalid_api_key", "message": "Invalid token"})),
        Mode::RateLimited => {
            (429, json!({"code": "rate_limit_exceeded", "message": "Rate limited"}))
        }
        Mode::Limit => (
            429,
            json!({"type": "usage_limit_reached", "message": "The usage limit has been reached",
                "plan_type": "plus", "resets_at": in_two_hours()}),
        ),
        Mode::ServerError => (500, json!({"message": "Internal server error"})),
        Mode::Overloaded => (503, json!({"code": "server_is_overloaded", "message": "Overloaded"})),
        _ => return None,
    };
    Some(Response::json(status, &json!({"error": error})))
}

fn too_long() -> Value {
    json!({"code": "context_length_exceeded", "message": "Your input exceeds the context window."})
}

fn response(call: &Call, reply: &Reply) -> Response {
    let (id, text) = (format!("id_{}", call.size), reply.pieces().concat());
    let message =
        |part| json!({"type": "message", "id": id, "role": "assistant", "content": [part]});
    let item = match &reply.mode {
        Mode::ReadingTool(name) => json!({
            "type": "function_call", "call_id": id,
            "namespace": "mcp__repo", "name": name, "arguments": text,
        }),
        Mode::Tool(name) if reply.object().is_some() => {
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": text})
        }
        Mode::Tool(name) => {
            json!({"type": "custom_tool_call", "call_id": id, "name": name, "input": text})
        }
        Mode::Refusal => message(json!({"type": "refusal", "refusal": text})),
        _ => message(json!({"type": "output_text", "text": text})),
    };
    let item = json!({"type": "response.output_item.done", "output_index": 0, "item": item});
    let usage = json!({"input_tokens": 100, "output_tokens": 20, "total_tokens": 120});
    let ending = match reply.mode {
        Mode::TooLong => {
            vec![json!({"type": "response.failed", "response": {"id": id, "error": too_long()}})]
        }
        Mode::MaxTokens => vec![
            item,
            json!({"type": "response.incomplete", "response": {
                "id": id, "usage": usage, "incomplete_details": {"reason": "max_output_tokens"},
            }}),
        ],
        _ => vec![
            item,
            json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
        ],
    };
    let opening = vec![json!({"type": "response.created", "response": {"id": id}})];
    Response::events(opening, ending, &reply.mode)
        .header("openai-model", reply.model(call.model.as_deref()))
}

fn completion(call: &Call, reply: &Reply) -> Response {
    let (field, finish) = match reply.mode {
        Mode::TooLong => return Response::json(400, &json!({"error": too_long()})),
        Mode::MaxTokens => ("content", "length"),
        Mode::Refusal => ("refusal", "stop"),
        Mode::ReadingTool(_) => ("tool_calls", "tool_calls"),
        _ => ("content", "stop"),
    };
    let model = reply.model(call.model.as_deref());
    let chunk = |delta, finish: Option<&str>| json!({"model": model, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]});
    let delta = |(n, piece): (usize, String)| match (&reply.mode, n) {
        (Mode::ReadingTool(name), 0) => {
            let function = json!({"name": call.full_name(name), "arguments": piece});
            let id = format!("id_{}", call.size);
            json!([{"index": 0, "id": id, "type": "function", "function": function}])
        }
        (Mode::ReadingTool(_), _) => json!([{"index": 0, "function": {"arguments": piece}}]),
        _ => json!(piece),
    };
    let pieces = reply.pieces().into_iter().enumerate().map(delta);
    let events = pieces.map(|piece| chunk(json!({field: piece}), None));
    let ending = vec![
        chunk(json!({}), Some(finish)),
        json!({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}),
        json!("[DONE]"),
    ];
    // Otherwise opencode spends a minute on its retries of a dropped connection.
    Response::events(events.collect(), ending, &reply.mode).header("retry-after-ms", 1)
}
