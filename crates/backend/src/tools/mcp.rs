//! Answers a CLI's MCP messages from the request's tools, over any transport.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{SERVER, ToolCall, ToolResult, Tools};
use crate::{Failure, Reply};

const METHOD_NOT_FOUND: i32 = -32601;
/// For a client that names none. We use nothing that differs between versions.
const PROTOCOL: &str = "2025-06-18";

#[derive(Deserialize)]
struct Message {
    id: Value,
    method: String,
    #[serde(default)]
    params: Option<Params>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Params {
    protocol_version: Option<String>,
    client_info: Value,
    name: String,
    arguments: Value,
}

pub struct McpServer {
    tools: Arc<dyn Tools>,
    was_listed: AtomicBool,
    /// The turn of the latest call.
    turn: AtomicU32,
}

impl McpServer {
    pub fn new(tools: Arc<dyn Tools>) -> Self {
        Self { tools, was_listed: AtomicBool::new(false), turn: AtomicU32::new(0) }
    }

    /// The names of the tools, each after the prefix that a CLI gives them.
    pub fn names(&self, prefix: &str) -> Vec<String> {
        self.tools.list().iter().map(|tool| format!("{prefix}{}", tool.name)).collect()
    }

    /// The response, unless the message needs none. `turn` is given by a backend that knows it.
    pub async fn answer(
        &self,
        message: Value,
        turn: Option<u32>,
    ) -> Result<Option<Value>, Failure> {
        let Ok(Message { id, method, params }) = serde_json::from_value(message) else {
            return Ok(None);
        };
        let params = params.unwrap_or_default();
        let result = match method.as_str() {
            "initialize" => introduction(&params),
            "ping" => json!({}),
            "tools/list" => self.list(),
            "tools/call" => self.call(params, turn).await?,
            _ => {
                let error = json!({"code": METHOD_NOT_FOUND, "message": "Method not found"});
                return Ok(Some(json!({"jsonrpc": "2.0", "id": id, "error": error})));
            }
        };
        Ok(Some(json!({"jsonrpc": "2.0", "id": id, "result": result})))
    }

    fn list(&self) -> Value {
        self.was_listed.store(true, Relaxed);
        let tools = self.tools.list().into_iter().map(|tool| {
            json!({
                "name": tool.name,
                "description": tool.description,
                "inputSchema": tool.parameters,
                // With this the CLIs need no approval, and run several calls in one turn.
                "annotations": {"readOnlyHint": true},
                // Otherwise claude may move a long result to a file that the model cannot open.
                "_meta": {"anthropic/maxResultSizeChars": 200_000},
            })
        });
        json!({"tools": tools.collect::<Vec<_>>()})
    }

    async fn call(&self, params: Params, turn: Option<u32>) -> Result<Value, Failure> {
        let turn = turn.unwrap_or_else(|| self.turn.load(Relaxed) + 1);
        self.turn.store(turn, Relaxed);
        if turn > self.tools.most_turns() {
            return Err(Failure::out_of_turns());
        }
        let call = ToolCall { name: params.name, arguments: params.arguments, turn };
        let ToolResult { text, is_error } = self.tools.call(call).await;
        Ok(json!({"content": [{"type": "text", "text": text}], "isError": is_error}))
    }

    /// Adds what the server saw. A CLI whose server fails to start may answer all the same.
    pub fn complete(&self, reply: Reply) -> Reply {
        let unlisted = || (!self.was_listed.load(Relaxed)).then(|| Reply::NO_TOOLS.to_owned());
        Reply {
            turns: reply.turns.max(self.turn.load(Relaxed) + 1),
            without_tools: reply.without_tools.or_else(unlisted),
            ..reply
        }
    }
}

fn introduction(params: &Params) -> Value {
    let mut result = json!({
        "protocolVersion": params.protocol_version.as_deref().unwrap_or(PROTOCOL),
        "capabilities": {"tools": {}},
        "serverInfo": {"name": SERVER, "version": env!("CARGO_PKG_VERSION")},
    });
    // Codex would describe the server in a sentence of its own. The others send nothing.
    if params.client_info["name"].as_str().is_some_and(|name| name.starts_with("codex")) {
        result["instructions"] = "Files".into();
    }
    result
}
