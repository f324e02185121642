//! A scripted model that uses the reading tools, on the fake CLIs, the real ones and the APIs.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::server::text_of;
use crate::stand_in::StandIn;
use crate::{Call, Family, Mode, Reply, Spawn};

const TOOLS: [&str; 3] = ["read", "search", "list"];
/// What claude and codex, gemini, opencode, and the others put before a tool's name.
const PREFIXES: [&str; 4] = ["mcp__repo__", "mcp_repo_", "repo_", ""];

impl Reply {
    /// The model calls `read`, `search` or `list`, with one request or a list of them.
    pub fn using(tool: &str, requests: Value) -> Self {
        let requests = if requests.is_array() { requests } else { json!([requests]) };
        Self::json(json!({"requests": requests})).mode(Mode::ReadingTool(tool.into()))
    }
}

impl Call {
    /// The next of these uses, one a turn, if its tool is offered. None means: answer now.
    ///
    /// ```
    /// # use challenge_plans_testkit::{Call, json};
    /// let uses = [("read", json!({"path": "src/db.rs"}))];
    /// let script = |call: &Call| call.next_use(&uses).unwrap_or_else(|| call.review([]));
    /// ```
    pub fn next_use(&self, uses: &[(&str, Value)]) -> Option<Reply> {
        let (tool, requests) = uses.get(self.tool_results.len())?;
        self.tools.iter().any(|name| name == tool).then(|| Reply::using(tool, requests.clone()))
    }

    /// The name by which the model knows one of the reading tools.
    pub(crate) fn full_name(&self, tool: &str) -> String {
        let names = PREFIXES.map(|prefix| format!("{prefix}{tool}"));
        let offered = offered(&self.body);
        names.into_iter().find(|name| offered.contains(name)).unwrap_or_else(|| tool.into())
    }

    /// Takes the tools and their results from the request's body.
    pub(crate) fn note_tools(&mut self) {
        let offered = offered(&self.body);
        let is_offered = |tool: &&str| {
            PREFIXES.iter().any(|prefix| offered.contains(&format!("{prefix}{tool}")))
        };
        self.tools = TOOLS.into_iter().filter(is_offered).map(String::from).collect();
        let turns = ["messages", "input", "contents"].iter().flat_map(|key| items(&self.body[key]));
        let parts = turns.flat_map(|turn| {
            [turn].into_iter().chain(items(&turn["content"])).chain(items(&turn["parts"]))
        });
        let results = parts.filter_map(|part| match &part["functionResponse"]["response"] {
            Value::Object(response) => Some(response.values().map(text_of).collect()),
            _ if part["type"] == "tool_result" || part["role"] == "tool" => Some(text_of(part)),
            _ => part.get("output").map(text_of),
        });
        self.tool_results = results.collect();
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The tools that the model can see. Codex would also run one that it hides.
fn offered(body: &Value) -> Vec<String> {
    let holders = [body].into_iter().chain(items(&body["input"]));
    let mut names = Vec::new();
    for tool in holders.flat_map(|holder| items(&holder["tools"])) {
        let name = |tool: &Value| tool["name"].as_str().unwrap_or_default().to_owned();
        names.extend([name(tool), name(&tool["function"])]);
        names.extend(items(&tool["tools"]).map(|inner| format!("{}__{}", name(tool), name(inner))));
        names.extend(items(&tool["functionDeclarations"]).map(name));
    }
    names
}

/// A fake CLI's connection to the server `repo`.
pub(crate) enum McpClient {
    /// Over claude's own stdin and stdout.
    Control,
    Program(Child, BufReader<ChildStdout>),
}

impl McpClient {
    /// None if the CLI was given no server.
    pub fn connect(family: Family, spawn: &Spawn) -> io::Result<Option<Self>> {
        let words = match family {
            Family::Claude => return Ok(spawn.flag("--mcp-config").map(|_| Self::Control)),
            Family::Gpt => spawn.flag("mcp_servers.repo").map(|table| {
                table.split('"').skip(1).step_by(2).take(2).map(String::from).collect::<Vec<_>>()
            }),
            Family::Gemini => {
                let settings = std::fs::read(spawn.folder.join(".gemini/settings.json"))?;
                let settings: Value = serde_json::from_slice(&settings)?;
                settings["mcpServers"].get("repo").map(|server| {
                    [&server["command"]]
                        .into_iter()
                        .chain(items(&server["args"]))
                        .map(text_of)
                        .collect()
                })
            }
            Family::Other => None,
        };
        let Some(words) = words else { return Ok(None) };
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env_clear().current_dir(&spawn.folder);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let stdout = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok(Some(Self::Program(child, stdout)))
    }

    pub fn list(&mut self, stand_in: &mut StandIn) -> io::Result<Vec<String>> {
        self.request(stand_in, "initialize", json!({}))?;
        let listed = self.request(stand_in, "tools/list", json!({}))?;
        Ok(items(&listed["tools"]).map(|tool| text_of(&tool["name"])).collect())
    }

    pub fn call(
        &mut self,
        stand_in: &mut StandIn,
        turn: usize,
        tool: &str,
        reply: &Reply,
    ) -> io::Result<String> {
        if let Self::Control = self {
            let message = json!({"id": format!("m{turn}"), "content": []});
            stand_in.print_line(&json!({"type": "assistant", "message": message}))?;
        }
        let params = json!({"name": tool, "arguments": reply.object()});
        Ok(text_of(&self.request(stand_in, "tools/call", params)?))
    }

    fn request(
        &mut self,
        stand_in: &mut StandIn,
        method: &str,
        params: Value,
    ) -> io::Result<Value> {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let (line, result) = match self {
            Self::Control => {
                let request = json!({"subtype": "mcp_message", "message": message});
                let request =
                    json!({"type": "control_request", "request_id": "r", "request": request});
                stand_in.print_line(&request)?;
                (stand_in.stdin_line()?, "/response/response/mcp_response/result")
            }
            Self::Program(child, stdout) => {
                let stdin = child.stdin.as_mut().expect("it is piped");
                stdin.write_all(format!("{message}\n").as_bytes())?;
                (stdout.lines().next().transpose()?.unwrap_or_default(), "/result")
            }
        };
        let response: Value = serde_json::from_str(&line)?;
        Ok(response.pointer(result).cloned().unwrap_or_default())
    }
}

/// As when a CLI exits, the server only sees its stdin close.
impl Drop for McpClient {
    fn drop(&mut self) {
        if let Self::Program(child, _) = self {
            drop(child.wait());
        }
    }
}
