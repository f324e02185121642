//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::http::Response;
use super::{Api, in_two_hours, text_of};
use crate::{Call, Family, Mode, Reply};

pub(super) const MESSAGES: Api = Api { read, respond };

/// The tool through which Claude Code asks for a schema.
const SCHEMA_TOOL: &str = "StructuredOutput";

fn schema_tool(body: &Value) -> Option<&Value> {
    body["tools"].as_array()?.iter().find(|tool| tool["name"] == SCHEMA_TOOL)
}

fn read(body: &Value) -> Call {
    let schema = schema_tool(body).map(|tool| &tool["input_schema"]);
    let schema = schema.or(body.pointer("/output_config/format/schema")).cloned();
    Call::new(Family::Claude, text_of(&body["system"]), text_of(&body["messages"]), schema)
}

fn respond(call: &Call, reply: &Reply) -> Response {
    let error = |status, kind, message| {
        Response::json(
            status,
            &json!({"type": "error", "error": {"type": kind, "message": message}}),
        )
    };
    let limit = |name| format!("anthropic-ratelimit-unified-{name}");
    match reply.mode {
        Mode::Unauthorized => error(401, "authentication_error", "Invalid bearer token"),
        Mode::RateLimited => {
            error(429, "rate_limit_error", "Rate limited").header("retry-after", 0)
        }
        Mode::Limit => error(429, "rate_limit_error", "You have reached your usage limits")
            .header(&limit("status"), "rejected")
            .header(&limit("reset"), in_two_hours())
            .header(&limit("representative-claim"), "five_hour"),
        Mode::ServerError => error(500, "api_error", "Internal server error"),
        Mode::Overloaded => error(529, "overloaded_error", "Overloaded"),
        Mode::TooLong => error(
            400,
            "invalid_request_error",
            "prompt is too long: 1200000 tokens > 1000000 maximum",
        ),
        _ => stream(call, reply)
            .header(&limit("status"), "allowed")
            .header(&limit("5h-utilization"), "0.42")
            .header(&limit("5h-reset"), in_two_hours()),
    }
}

fn stream(call: &Call, reply: &Reply) -> Response {
    let is_structured = schema_tool(&call.body).is_some() && reply.object().is_some();
    let (tool, stop) = match &reply.mode {
        Mode::ReadingTool(name) => (Some(call.full_name(name)), "tool_use"),
        Mode::MaxTokens => (None, "max_tokens"),
        Mode::Refusal => (None, "refusal"),
        Mode::Tool(name) => (Some(name.clone()), "tool_use"),
        _ if is_structured => (Some(SCHEMA_TOOL.into()), "tool_use"),
        _ => (None, "end_turn"),
    };
    // Each request of a conversation is longer than the last, which makes this unique.
    let id = call.size;
    let block = match &tool {
        Some(name) => {
            json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {}})
        }
        None => json!({"type": "text", "text": ""}),
    };
    let mut events = vec![
        json!({"type": "message_start", "message": {
            "id": format!("msg_{id}"), "type": "message", "role": "assistant", "content": [],
            "model": reply.model(call.model.as_deref()), "stop_reason": null,
            "usage": {"input_tokens": 100, "output_tokens": 1},
        }}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
    ];
    events.extend(reply.pieces().into_iter().map(|piece| {
        let delta = match tool {
            Some(_) => json!({"type": "input_json_delta", "partial_json": piece}),
            None => json!({"type": "text_delta", "text": piece}),
        };
        json!({"type": "content_block_delta", "index": 0, "delta": delta})
    }));
    let mut delta = json!({"stop_reason": stop});
    if reply.mode == Mode::Refusal {
        delta["stop_details"] = json!({"type": "refusal", "category": "cyber"});
    }
    let ending = vec![
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": delta, "usage": {"output_tokens": 20}}),
        json!({"type": "message_stop"}),
    ];
    Response::events(events, ending, &reply.mode)
}
