//! Serves the tools over claude's own stdin and stdout.
//!
//! `--safe-mode` silently drops a server that is a program, but keeps one of type `sdk`, whose
//! messages claude hands to its parent as control requests.

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

use crate::cli::Flag;
use crate::tools::{McpServer, SERVER};
use crate::{Failure, Tools};

#[derive(Deserialize)]
pub struct ControlRequest {
    request_id: Value,
    request: Body,
}

#[derive(Deserialize)]
#[serde(tag = "subtype", rename_all = "snake_case")]
enum Body {
    McpMessage {
        message: Value,
    },
    #[serde(other)]
    Other,
}

/// What claude puts before the name of each of our tools.
pub fn tool_prefix() -> String {
    format!("mcp__{SERVER}__")
}

pub fn flags(tools: &dyn Tools) -> Vec<Flag> {
    let servers = json!({"mcpServers": {SERVER: {"type": "sdk", "name": SERVER}}});
    vec![
        Flag::with("--mcp-config", servers.to_string()),
        Flag::with("--allowedTools", format!("mcp__{SERVER}")),
        Flag::with("--permission-mode", "dontAsk"),
        // The answer is a turn too.
        Flag::with("--max-turns", (tools.most_turns() + 1).to_string()).optional(),
    ]
}

/// Answers each request, which comes with its turn. Claude waits for every one, even a
/// notification. Its stdin closes when the requests end.
pub async fn serve(
    server: &McpServer,
    mut requests: UnboundedReceiver<(ControlRequest, u32)>,
    stdin: UnboundedSender<String>,
) -> Result<(), Failure> {
    while let Some((ControlRequest { request_id, request }, turn)) = requests.recv().await {
        let response = match request {
            Body::McpMessage { message } => {
                let answer = server.answer(message, Some(turn)).await?;
                let answer = answer.unwrap_or_else(|| json!({"jsonrpc": "2.0", "result": {}}));
                let response = json!({"mcp_response": answer});
                json!({"subtype": "success", "request_id": request_id, "response": response})
            }
            Body::Other => {
                json!({"subtype": "error", "request_id": request_id, "error": "Not supported"})
            }
        };
        // If claude has gone, its exit says why.
        let _ =
            stdin.send(format!("{}\n", json!({"type": "control_response", "response": response})));
    }
    Ok(())
}

/// What claude's settings and defaults come to.
#[derive(Deserialize)]
pub struct Applied {
    pub model: String,
    pub effort: Option<String>,
}

/// The line to which claude answers with its settings.
pub fn settings_request() -> String {
    let request = json!({"subtype": "get_settings"});
    format!(
        "{}\n",
        json!({"type": "control_request", "request_id": "settings", "request": request})
    )
}

pub fn applied(stdout: &[u8]) -> Option<Applied> {
    stdout.split(|&byte| byte == b'\n').find_map(|line| {
        let line: Value = serde_json::from_slice(line).ok()?;
        Applied::deserialize(line.pointer("/response/response/applied")?).ok()
    })
}
