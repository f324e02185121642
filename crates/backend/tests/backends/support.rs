//! A backend in a sandbox.

use std::sync::{Arc, Mutex};

pub use challenge_plans_backend::*;
pub use testkit::{Call, Login, Mode, Reply as Scripted, Sandbox, json};

pub const KEY: &str = "sk-MADE-UP-TEST-KEY";

/// Settings with which a backend of this kind works in the sandbox.
pub fn config(sandbox: &Sandbox, kind: Kind) -> Config {
    let mut config = Config { environment: environment(sandbox, &[]), ..Config::new(kind) };
    match kind {
        Kind::Claude | Kind::Codex => return config,
        Kind::Gemini => sandbox.set("gemini", Login::LoggedOut),
        Kind::Copilot | Kind::OpenCode => {
            sandbox.set(kind.name(), Login::Ready);
            return Config { model: Some("claude-sonnet-5.5".into()), ..config };
        }
        Kind::Command => {
            sandbox.set("my-agent", Login::Ready);
            config.command = vec!["my-agent".into(), "--print".into()];
        }
        Kind::OpenAi | Kind::Anthropic => {
            config.base_url = Some(format!("{}/v1", sandbox.url()));
            config.model = Some("mock-model".into());
        }
    }
    Config { api_key_env: Some("MY_KEY".into()), key: Some(Secret::new(KEY)), ..config }
}

pub fn environment(sandbox: &Sandbox, more: &[(&str, &str)]) -> Environment {
    let more = more.iter().map(|&(name, value)| (name.to_owned(), value.to_owned()));
    sandbox.variables().into_iter().chain(more).collect()
}

pub fn backend(sandbox: &Sandbox, kind: Kind) -> Arc<dyn Backend> {
    open(&config(sandbox, kind)).unwrap()
}

/// As [`backend`], in a shell that has these variables too.
pub fn backend_with(sandbox: &Sandbox, kind: Kind, variables: &[(&str, &str)]) -> Arc<dyn Backend> {
    open(&Config { environment: environment(sandbox, variables), ..config(sandbox, kind) }).unwrap()
}

/// A script that gives these replies in turn, and then [`NOTE`].
pub fn in_turn(replies: Vec<Scripted>) -> impl Fn(&Call) -> Scripted {
    let replies = Mutex::new(replies.into_iter());
    move |_| replies.lock().unwrap().next().unwrap_or_else(|| Scripted::text(NOTE))
}

pub fn prose(text: &str) -> Request {
    Request::new("Be brief.", text)
}

pub const NOTE: &str = r#"{"note":"Café ✓"}"#;

/// A request that [`NOTE`] answers.
pub fn structured(text: &str) -> Request {
    let schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "properties": {"note": {"type": "string"}},
        "required": ["note"],
        "additionalProperties": false,
    });
    Request { schema: Some(schema.try_into().unwrap()), ..prose(text) }
}

/// One tool, `read`, which repeats its arguments and then fills the largest result.
struct Echo;

pub const MOST_TURNS: u32 = 3;

#[async_trait]
impl Tools for Echo {
    fn list(&self) -> Vec<Tool> {
        let parameters = json!({"type": "object", "properties": {"requests": {"type": "array", "items": {"type": "object"}}}});
        vec![Tool { name: "read", description: "Reads.".into(), parameters }]
    }

    async fn call(&self, call: ToolCall) -> ToolResult {
        let start = format!("turn {}: {} é\n", call.turn, call.arguments["requests"]);
        let filler = "x".repeat(ToolResult::MOST_BYTES - start.len() - 3);
        ToolResult { text: format!("{start}{filler}END"), is_error: false }
    }

    fn most_turns(&self) -> u32 {
        MOST_TURNS
    }
}

pub fn with_tools(request: Request) -> Request {
    Request { tools: Some(Arc::new(Echo)), ..request }
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

pub fn ask(backend: &Arc<dyn Backend>, request: &Request) -> Result<Reply, Failure> {
    watch(backend, request).0
}

pub fn watch(
    backend: &Arc<dyn Backend>,
    request: &Request,
) -> (Result<Reply, Failure>, Vec<Event>) {
    let events = Mutex::new(Vec::new());
    let result = block_on(backend.answer(request, &|event| events.lock().unwrap().push(event)));
    (result, events.into_inner().unwrap())
}

#[track_caller]
pub fn assert_tidy(sandbox: &Sandbox) {
    assert_eq!((sandbox.survivors(), sandbox.leftovers()), (vec![], vec![]));
}
