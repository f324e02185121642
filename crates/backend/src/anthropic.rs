//! Anthropic's Messages API, and servers that imitate it.

use schemars::Schema;
use schemars::transform::{RecursiveTransform, Transform};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::http::{Api, Draft, Problem, Question};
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

/// Thinking has no `text`, and so is left out.
#[derive(Deserialize)]
struct Block {
    text: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stop {
    #[serde(alias = "stop_sequence")]
    EndTurn,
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
        let mut body = json!({
            "model": question.model,
            "max_tokens": question.max_output_tokens.unwrap_or(room),
            "messages": question.messages().collect::<Vec<_>>(),
            "stream": true,
        });
        if !question.system.is_empty() {
            body["system"] = json!(question.system);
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
            Ok(Event::ContentBlockDelta { delta }) => draft.write(delta.text),
            Ok(Event::MessageDelta { delta, usage }) => note(Message { usage, ..delta }, draft),
            Ok(Event::Error { error }) => draft.fail(error.into_failure(None)),
            Err(_) => draft.skip(event),
        }
    }
}

fn note(message: Message, draft: &mut Draft) {
    draft.name_model(message.model);
    draft.count(message.usage.unwrap_or_default().into());
    message.content.into_iter().flatten().for_each(|block| draft.write(block.text));
    match message.stop_reason {
        Some(Stop::EndTurn) => draft.complete(),
        Some(Stop::Refusal) => draft.fail(Failure::refused()),
        Some(Stop::SchemaEnforcementFailed) => draft.fail(Failure::new(
            FailureKind::Malformed,
            "the model could not keep to the reply's shape; try again",
        )),
        Some(Stop::Early) => draft.fail(Failure::cut_off()),
        None => {}
    }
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
