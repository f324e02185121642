//! Tools that the caller serves to a model. A backend never offers a CLI's own.

mod bridge;
mod mcp;

use std::fmt;

use serde_json::Value;

pub(crate) use bridge::{Bridge, CallTools};
pub(crate) use mcp::McpServer;

use crate::async_trait;

/// The name of the MCP server on which a CLI finds the tools.
pub(crate) const SERVER: &str = "repo";

/// A tool that changes nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tool {
    pub name: &'static str,
    /// Limits belong here, because codex drops them from the schema.
    pub description: String,
    /// The JSON Schema of the arguments.
    pub parameters: Value,
}

/// What a model asked for. No CLI checks it against the schema, and gemini adds a field.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolCall {
    pub name: String,
    pub arguments: Value,
    /// From 1. Where a backend cannot tell turns apart, each call is one.
    pub turn: u32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolResult {
    pub text: String,
    pub is_error: bool,
}

impl ToolResult {
    /// A text of this size reaches the model whole on every backend.
    pub const MOST_BYTES: usize = 39_000;
}

/// The tools of one request.
#[async_trait]
pub trait Tools: Send + Sync {
    fn list(&self) -> Vec<Tool>;

    /// Calls come one at a time.
    async fn call(&self, call: ToolCall) -> ToolResult;

    /// A model that still uses tools after this many turns is stopped, and its work is lost.
    /// So results should tell it to answer well before.
    fn most_turns(&self) -> u32;
}

impl fmt::Debug for dyn Tools {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.list().iter().map(|tool| tool.name)).finish()
    }
}
