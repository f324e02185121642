//! OpenAI's Chat Completions API, which most model servers speak.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::http::{Api, Draft, Problem, Question};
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

    fn headers(key: Option<&str>, _: bool) -> Vec<(&'static str, String)> {
        Vec::from_iter(key.map(|key| ("authorization", format!("Bearer {key}"))))
    }

    fn body(question: &Question) -> Value {
        let system = Some(&question.system).filter(|system| !system.is_empty());
        let system = system.map(|system| json!({"role": "system", "content": system}));
        let mut body = json!({
            "model": question.model,
            "messages": system.into_iter().chain(question.messages()).collect::<Vec<_>>(),
            "stream": true,
        });
        if question.asks_for_usage {
            body["stream_options"] = json!({"include_usage": true});
        }
        if let Some(schema) = &question.schema {
            let format = json!({"name": "reply", "strict": true, "schema": schema});
            body["response_format"] = json!({"type": "json_schema", "json_schema": format});
        }
        if let Some(tokens) = question.max_output_tokens {
            // OpenAI's reasoning models reject the older name, and Ollama ignores the newer.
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
        match choice.finish_reason {
            _ if delta.refusal.is_some_and(|text| !text.is_empty()) => {
                draft.fail(Failure::refused())
            }
            Some(Finish::Stop) => draft.complete(),
            Some(Finish::ContentFilter) => draft.fail(Failure::refused()),
            Some(Finish::Early) => draft.fail(Failure::cut_off()),
            Some(Finish::NotYet) | None => {}
        }
    }
}
