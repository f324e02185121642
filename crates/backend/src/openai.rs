//! OpenAI's Chat Completions API, which most model servers speak.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::http::{Api, Draft, FunctionCall, Problem, Question, Said, ToolTurn, append};
use crate::{Failure, Usage};

pub struct Chat;

#[derive(Deserialize)]
struct Chunk {
    model: Option<String>,
    choices: Option<Vec<Choice>>,
    usage: Option<Tokens>,
    error: Option<Problem>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    /// The whole reply, from a server that does not stream.
    message: Option<Delta>,
    finish_reason: Option<Finish>,
}

#[derive(Default, Deserialize)]
struct Delta {
    content: Option<Content>,
    refusal: Option<String>,
    tool_calls: Option<Vec<CallPiece>>,
    /// DeepSeek and Kimi reject a turn of calls that comes back without it.
    reasoning_content: Option<String>,
}

#[derive(Deserialize)]
struct CallPiece {
    index: Option<usize>,
    id: Option<String>,
    function: Option<FunctionPiece>,
    /// Gemini's signature of the thinking behind the call.
    extra_content: Option<Value>,
}

#[derive(Default, Deserialize)]
struct FunctionPiece {
    name: Option<String>,
    /// A piece of JSON text or, from some servers, the whole object.
    arguments: Option<Value>,
}

/// Mistral's reasoning models send parts, of which thinking has no `text`.
#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Deserialize)]
struct Part {
    text: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Finish {
    #[serde(rename = "")]
    NotYet,
    #[serde(alias = "eos", alias = "eos_token", alias = "stop_sequence", alias = "end_turn")]
    Stop,
    ToolCalls,
    ContentFilter,
    #[serde(other)]
    Early,
}

#[derive(Deserialize)]
struct Tokens {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
}

impl Api for Chat {
    const VENDOR_URL: &str = "https://api.openai.com/v1";
    const ROUTE: &str = "/chat/completions";
    const SCHEMA_FIELD: &str = "response_format";
    /// Some of its models do not reason at all by default.
    const DEFAULT_EFFORT: Option<&str> = Some("medium");

    fn headers(key: Option<&str>, _: bool) -> Vec<(&'static str, String)> {
        Vec::from_iter(key.map(|key| ("authorization", format!("Bearer {key}"))))
    }

    fn body(question: &Question) -> Value {
        let mut body = json!({
            "model": question.model,
            "messages": question.chat_messages(tool_messages),
            "stream": true,
        });
        if question.asks_for_usage {
            body["stream_options"] = json!({"include_usage": true});
        }
        if let Some(functions) = question.functions() {
            body["tools"] = functions;
        }
        // Some servers hold every token to the schema, so that no tool could be called.
        let may_enforce = question.is_vendor || question.tools.is_empty();
        if let Some(schema) = question.schema.as_ref().filter(|_| may_enforce) {
            let format = json!({"name": "reply", "strict": true, "schema": schema});
            body["response_format"] = json!({"type": "json_schema", "json_schema": format});
        }
        if let Some(tokens) = question.max_output_tokens {
            // OpenAI's reasoning models reject the older name, and some servers ignore the newer.
            let name = if question.is_vendor { "max_completion_tokens" } else { "max_tokens" };
            body[name] = json!(tokens);
        }
        if let Some(effort) = question.effort {
            body["reasoning_effort"] = json!(effort);
        }
        if let Some(temperature) = question.temperature {
            body["temperature"] = json!(temperature);
        }
        body
    }

    fn read(event: &[u8], draft: &mut Draft) {
        let Ok(chunk) = serde_json::from_slice::<Chunk>(event) else { return draft.skip(event) };
        draft.name_model(chunk.model);
        if let Some(tokens) = chunk.usage {
            draft.count(Usage {
                input_tokens: tokens.prompt_tokens.unwrap_or_default(),
                output_tokens: tokens.completion_tokens.unwrap_or_default(),
            });
        }
        if let Some(problem) = chunk.error {
            draft.fail(problem.into_failure(None));
        }
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return };
        let delta = choice.delta.or(choice.message).unwrap_or_default();
        match delta.content {
            Some(Content::Text(text)) => draft.write(Some(text)),
            Some(Content::Parts(parts)) => {
                parts.into_iter().for_each(|part| draft.write(part.text))
            }
            None => {}
        }
        for piece in delta.tool_calls.into_iter().flatten() {
            note_call(piece, &mut draft.said);
        }
        if let Some(piece) = delta.reasoning_content {
            draft.said.thinking.resize_with(1, Map::new);
            append(&mut draft.said.thinking[0], "reasoning_content", &piece);
        }
        match choice.finish_reason {
            _ if delta.refusal.is_some_and(|text| !text.is_empty()) => {
                draft.fail(Failure::refused())
            }
            Some(Finish::Stop) => draft.complete(),
            Some(Finish::ToolCalls) => draft.complete_calls(),
            Some(Finish::ContentFilter) => draft.fail(Failure::refused()),
            Some(Finish::Early) => draft.fail(Failure::cut_off()),
            Some(Finish::NotYet) | None => {}
        }
    }
}

/// A piece with a name begins a call, unless it only repeats the id of one. Indexes alone would
/// not do, since some servers give every call the same one.
fn note_call(piece: CallPiece, said: &mut Said) {
    let FunctionPiece { name, arguments } = piece.function.unwrap_or_default();
    let id = piece.id.unwrap_or_default();
    let known = said.calls.iter().position(|call| !id.is_empty() && call.id == id);
    let mut at = known.or(piece.index.filter(|&index| index < said.calls.len()));
    if let Some(name) = name.filter(|name| !name.is_empty() && known.is_none()) {
        said.calls.push(FunctionCall { id, name, ..FunctionCall::default() });
        at = None;
    }
    let at = at.unwrap_or(said.calls.len().saturating_sub(1));
    let Some(call) = said.calls.get_mut(at) else { return };
    match arguments {
        Some(Value::String(text)) => call.arguments.push_str(&text),
        Some(whole) => call.arguments = whole.to_string(),
        None => {}
    }
    call.rest.extend(piece.extra_content.map(|content| ("extra_content".to_owned(), content)));
}

fn tool_messages(turn: &ToolTurn) -> Vec<Value> {
    let calls = turn.said.calls.iter().map(|call| {
        let function = json!({"name": call.name, "arguments": call.parsed_arguments().to_string()});
        let mut fields = Value::Object(call.rest.clone());
        (fields["id"], fields["type"]) = (json!(call.id), json!("function"));
        fields["function"] = function;
        fields
    });
    let results = turn.answered_calls().map(
        |(call, result)| json!({"role": "tool", "tool_call_id": call.id, "content": result.text}),
    );
    std::iter::once(turn.chat_message(calls)).chain(results).collect()
}
