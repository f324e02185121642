//! Anthropic's Messages API, and servers that imitate it.

use schemars::Schema;
use schemars::transform::{RecursiveTransform, Transform};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::http::{Api, Draft, FunctionCall, Problem, Question, ToolTurn, append};
use crate::{Failure, FailureKind, Usage};

/// The API has no default, and thinking counts against it.
const DEFAULT_OUTPUT_TOKENS: u32 = 32_000;

pub struct Messages;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    MessageStart {
        message: Message,
    },
    ContentBlockStart {
        content_block: Block,
    },
    ContentBlockDelta {
        delta: Block,
    },
    MessageDelta {
        delta: Message,
        usage: Option<Tokens>,
    },
    /// The whole reply, from a server that does not stream.
    Message(Message),
    Error {
        error: Problem,
    },
}

#[derive(Deserialize)]
struct Message {
    model: Option<String>,
    content: Option<Vec<Block>>,
    stop_reason: Option<Stop>,
    usage: Option<Tokens>,
}

/// A block, or a piece of the latest one. Thinking has no `text`, and so is never the reply.
#[derive(Deserialize)]
struct Block {
    #[serde(rename = "type")]
    kind: Option<String>,
    text: Option<String>,
    #[serde(flatten)]
    fields: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stop {
    #[serde(alias = "stop_sequence")]
    EndTurn,
    ToolUse,
    Refusal,
    SchemaEnforcementFailed,
    #[serde(other)]
    Early,
}

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Tokens {
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

impl From<Tokens> for Usage {
    fn from(t: Tokens) -> Self {
        let inputs = [t.input_tokens, t.cache_creation_input_tokens, t.cache_read_input_tokens];
        Self {
            input_tokens: inputs.into_iter().flatten().fold(0, u64::saturating_add),
            output_tokens: t.output_tokens.unwrap_or_default(),
        }
    }
}

impl Api for Messages {
    const VENDOR_URL: &str = "https://api.anthropic.com";
    const ROUTE: &str = "/v1/messages";
    const SCHEMA_FIELD: &str = "output_config.format";

    fn headers(key: Option<&str>, is_vendor: bool) -> Vec<(&'static str, String)> {
        let mut headers = vec![("anthropic-version", "2023-06-01".to_owned())];
        headers.extend(key.map(|key| ("x-api-key", key.to_owned())));
        // Many gateways read only this one.
        let bearer = key.filter(|_| !is_vendor).map(|key| format!("Bearer {key}"));
        headers.extend(bearer.map(|bearer| ("authorization", bearer)));
        headers
    }

    fn body(question: &Question) -> Value {
        let room = DEFAULT_OUTPUT_TOKENS.min(question.context_tokens / 4);
        let messages =
            question.messages().chain(question.tool_turns.iter().flat_map(tool_messages));
        let mut body = json!({
            "model": question.model,
            "max_tokens": question.max_output_tokens.unwrap_or(room),
            "messages": messages.collect::<Vec<_>>(),
            "stream": true,
        });
        if !question.system.is_empty() {
            body["system"] = json!(question.system);
        }
        if !question.tools.is_empty() {
            let tools = question.tools.iter().map(|tool| {
                json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters})
            });
            body["tools"] = tools.collect();
        }
        // Each turn sends all the earlier ones again, which costs a tenth from the cache.
        let last = body["messages"].as_array_mut().and_then(|messages| messages.last_mut());
        let results = last.and_then(|message| message["content"].as_array_mut());
        if let Some(result) = results.and_then(|r| r.last_mut()).filter(|_| question.is_vendor) {
            result["cache_control"] = json!({"type": "ephemeral"});
        }
        if let Some(schema) = &question.schema {
            body["output_config"]["format"] =
                json!({"type": "json_schema", "schema": ending_in_labels(schema)});
        }
        if let Some(effort) = question.effort {
            body["output_config"]["effort"] = json!(effort);
        }
        if let Some(temperature) = question.temperature {
            body["temperature"] = json!(temperature);
        }
        body
    }

    fn read(event: &[u8], draft: &mut Draft) {
        match serde_json::from_slice(event) {
            Ok(Event::MessageStart { message } | Event::Message(message)) => note(message, draft),
            Ok(
                Event::ContentBlockStart { content_block: block }
                | Event::ContentBlockDelta { delta: block },
            ) => note_block(block, draft),
            Ok(Event::MessageDelta { delta, usage }) => note(Message { usage, ..delta }, draft),
            Ok(Event::Error { error }) => draft.fail(error.into_failure(None)),
            Err(_) => draft.skip(event),
        }
    }
}

fn note(message: Message, draft: &mut Draft) {
    draft.name_model(message.model);
    draft.count(message.usage.unwrap_or_default().into());
    message.content.into_iter().flatten().for_each(|block| note_block(block, draft));
    match message.stop_reason {
        Some(Stop::EndTurn) => draft.complete(),
        Some(Stop::ToolUse) => draft.complete_calls(),
        Some(Stop::Refusal) => draft.fail(Failure::refused()),
        Some(Stop::SchemaEnforcementFailed) => draft.fail(Failure::new(
            FailureKind::Malformed,
            "the model could not keep to the reply's shape; try again",
        )),
        Some(Stop::Early) => draft.fail(Failure::cut_off()),
        None => {}
    }
}

fn note_block(block: Block, draft: &mut Draft) {
    let Block { kind, text, mut fields } = block;
    draft.write(text);
    let field = |key: &str| fields.get(key).and_then(Value::as_str).unwrap_or_default().to_owned();
    let said = &mut draft.said;
    match kind.as_deref().unwrap_or_default() {
        "tool_use" => {
            // In a stream it is empty, and follows in pieces.
            let input = fields.get("input").filter(|input| **input != json!({}));
            let arguments = input.map(Value::to_string).unwrap_or_default();
            let (id, name) = (field("id"), field("name"));
            said.calls.push(FunctionCall { id, name, arguments, ..FunctionCall::default() });
        }
        "input_json_delta" => {
            if let Some(call) = said.calls.last_mut() {
                call.arguments += &field("partial_json");
            }
        }
        kind @ ("thinking" | "redacted_thinking") => {
            fields.insert("type".to_owned(), kind.into());
            said.thinking.push(fields);
        }
        kind @ ("thinking_delta" | "signature_delta") => {
            let key = kind.trim_end_matches("_delta");
            if let Some(thinking) = said.thinking.last_mut() {
                append(thinking, key, &field(key));
            }
        }
        _ => {}
    }
}

/// The API rejects a turn of calls that comes back without its signed thinking.
fn tool_messages(turn: &ToolTurn) -> [Value; 2] {
    let thinking = turn.said.thinking.iter().cloned().map(Value::Object);
    let text = (!turn.text.trim().is_empty()).then(|| json!({"type": "text", "text": turn.text}));
    let calls = turn.said.calls.iter().map(|call| {
        json!({"type": "tool_use", "id": call.id, "name": call.name, "input": call.parsed_arguments()})
    });
    let results = turn.answered_calls().map(|(call, result)| {
        json!({
            "type": "tool_result", "tool_use_id": call.id,
            "content": result.text, "is_error": result.is_error,
        })
    });
    [
        json!({"role": "assistant", "content": thinking.chain(text).chain(calls).collect::<Value>()}),
        json!({"role": "user", "content": results.collect::<Value>()}),
    ]
}

/// Anthropic's newer models may end a list after its first item if each item ends in long free
/// text, which would lose the rest in silence. So an item's last label goes after that text.
fn ending_in_labels(schema: &Schema) -> Schema {
    let mut schema = schema.clone();
    RecursiveTransform(|list: &mut Schema| {
        let Some(Value::Object(fields)) = list.pointer_mut("/items/properties") else { return };
        // A first field says what the item is about, and stays first.
        let label = fields
            .iter()
            .skip(1)
            .rfind(|(_, field)| field.get("enum").is_some())
            .map(|(name, _)| name.clone());
        if let Some((name, field)) = label.and_then(|name| fields.shift_remove_entry(&name)) {
            fields.insert(name, field);
        }
    })
    .transform(&mut schema);
    schema
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_items_of_a_list_end_in_a_label_and_not_in_prose() {
        let fields = serde_json::json!({"failure": {}, "severity": {"enum": ["low"]}, "fix": {}});
        let schema =
            schemars::json_schema!({"properties": {"all": {"items": {"properties": fields}}}});
        let sent = super::ending_in_labels(&schema);
        let fields = sent.pointer("/properties/all/items/properties").unwrap().as_object().unwrap();
        assert!(fields.keys().eq(["failure", "fix", "severity"]));
    }
}
