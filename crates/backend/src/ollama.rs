//! Ollama's own API. On the routes where it imitates OpenAI and Anthropic, it drops what does not
//! fit its context and answers anyway. Only here can it be told to refuse instead.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::OnceCell;

use crate::http::{Api, Draft, Endpoint, FunctionCall, Problem, Question, ToolTurn, append};
use crate::{
    Backend, Config, ConfigError, Description, Event, Failure, Probe, Prompt, Reply, Request,
    Usage, async_trait,
};

/// What its front page says.
const GREETING: &str = "Ollama is running";

/// A server with the API `A`, which is asked in Ollama's way if it turns out to be Ollama.
pub struct Server<A> {
    usual: Endpoint<A>,
    ollama: OnceCell<Option<Endpoint<Ollama>>>,
}

impl<A: Api> Server<A> {
    pub fn new(config: &Config) -> Result<Self, ConfigError> {
        Ok(Self { usual: Endpoint::new(config)?, ollama: OnceCell::new() })
    }
}

#[async_trait]
impl<A: Api> Backend for Server<A> {
    fn describe(&self) -> Description {
        self.usual.describe()
    }

    async fn probe(&self) -> Probe {
        self.usual.probe().await
    }

    fn prompt(&self, request: &Request) -> Prompt {
        self.usual.prompt(request)
    }

    async fn answer(
        &self,
        request: &Request,
        on_event: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        match self.ollama.get_or_init(|| self.usual.other_api(GREETING)).await {
            Some(ollama) => ollama.answer(request, on_event).await,
            None => self.usual.answer(request, on_event).await,
        }
    }
}

struct Ollama;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chunk {
    model: Option<String>,
    message: Message,
    done_reason: Option<String>,
    prompt_eval_count: u64,
    eval_count: u64,
    error: Option<Problem>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    content: Option<String>,
    thinking: Option<String>,
    tool_calls: Vec<Call>,
}

#[derive(Deserialize)]
struct Call {
    #[serde(default)]
    id: String,
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    #[serde(default)]
    arguments: Value,
}

impl Api for Ollama {
    const VENDOR_URL: &str = "http://127.0.0.1:11434";
    const ROUTE: &str = "/api/chat";
    const SCHEMA_FIELD: &str = "format";
    const EVENT_PREFIX: &[u8] = b"";

    fn headers(key: Option<&str>, is_vendor: bool) -> Vec<(&'static str, String)> {
        crate::openai::Chat::headers(key, is_vendor)
    }

    fn body(question: &Question) -> Value {
        let options = [
            ("num_ctx", question.declared_context_tokens.map(Value::from)),
            ("num_predict", question.max_output_tokens.map(Value::from)),
            ("temperature", question.temperature.map(Value::from)),
        ];
        let options = options.into_iter().filter_map(|(name, value)| Some((name.into(), value?)));
        let mut body = json!({
            "model": question.model,
            "messages": question.chat_messages(tool_messages),
            "options": options.collect::<Map<_, _>>(),
            // The first drops part of a long prompt, and the second does so to make room for a reply.
            "truncate": false,
            "shift": false,
        });
        match (question.functions(), &question.schema) {
            (Some(functions), _) => body["tools"] = functions,
            // It holds every token to the schema, so that no tool could be called.
            (None, Some(schema)) => body["format"] = json!(schema),
            (None, None) => {}
        }
        if let Some(effort) = question.effort {
            body["think"] = match effort {
                "none" => false.into(),
                "minimal" => "low".into(),
                "xhigh" | "ultra" => "max".into(),
                level => level.into(),
            };
        }
        body
    }

    fn read(event: &[u8], draft: &mut Draft) {
        let Ok(chunk) = serde_json::from_slice::<Chunk>(event) else { return draft.skip(event) };
        draft.name_model(chunk.model);
        draft.count(Usage {
            input_tokens: chunk.prompt_eval_count,
            output_tokens: chunk.eval_count,
        });
        draft.write(chunk.message.content);
        if let Some(piece) = chunk.message.thinking {
            draft.said.thinking.resize_with(1, Map::new);
            append(&mut draft.said.thinking[0], "thinking", &piece);
        }
        for Call { id, function: Function { name, arguments } } in chunk.message.tool_calls {
            let arguments = arguments.to_string();
            draft.said.calls.push(FunctionCall { id, name, arguments, rest: Map::new() });
        }
        match (chunk.error, chunk.done_reason.as_deref()) {
            (Some(problem), _) => draft.fail(problem.into_failure(None)),
            (None, Some("stop")) => draft.complete(),
            (None, Some(_)) => draft.fail(Failure::cut_off()),
            (None, None) => {}
        }
    }
}

fn tool_messages(turn: &ToolTurn) -> Vec<Value> {
    let calls = turn.said.calls.iter().map(|call| {
        json!({"id": call.id, "function": {"name": call.name, "arguments": call.parsed_arguments()}})
    });
    let results = turn.answered_calls().map(|(call, result)| {
        json!({"role": "tool", "tool_call_id": call.id, "tool_name": call.name, "content": result.text})
    });
    std::iter::once(turn.chat_message(calls)).chain(results).collect()
}
