//! GitHub Copilot CLI, through the server mode that its SDK uses.
//!
//! Its ACP mode cannot replace the system prompt, mixes notices into the reply, and reports a
//! reply that was cut off as finished.

mod connection;
mod settings;
mod turn;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::cli::{Cli, CliBackend, Folder, Vendor};
use crate::failure::excerpt;
use crate::model::family_of;
use crate::{
    Billing, Config, ConfigError, Description, Event, Failure, OnEvent, Probe, Prompt, Readiness,
    Reply, Request, ToolCall, ToolResult, async_trait,
};
use connection::Connection;
use settings::OwnSettings;
use turn::{Next, ToolRequest, Turn};

#[rustfmt::skip]
const VENDOR: Vendor = Vendor {
    program: "copilot",
    install: "run `npm install -g @github/copilot`",
    home_folders: &[],
    tested_version: "1.0.102",
    login_variables: &[
        "COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN", "GH_CONFIG_DIR", "CODESPACES",
        "COPILOT_DISABLE_KEYTAR", "COPILOT_CACHE_HOME", "COPILOT_PKG_CACHE_HOME",
        // The route.
        "GH_HOST", "COPILOT_GH_HOST", "COPILOT_API_URL",
    ],
    billing_variables: &[],
    key_variable: Some("COPILOT_GITHUB_TOKEN"),
};

const LOG_IN: &str = "run `copilot login`";
/// Copilot gives a model less room than its maker does.
const MOST_TOKENS: u32 = 200_000;

pub struct Copilot {
    cli: Cli,
    own: OwnSettings,
    model: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Login {
    is_authenticated: bool,
}

#[derive(Deserialize)]
struct Models {
    models: Vec<Model>,
}

#[derive(Deserialize)]
struct Model {
    id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Session {
    session_id: String,
}

impl Copilot {
    pub fn new(config: &Config) -> Result<Self, ConfigError> {
        let mut cli = Cli::new(config, &VENDOR);
        let own = OwnSettings::apply(&mut cli);
        let model = cli.route.model.clone();
        let model = model.ok_or(ConfigError::Missing { kind: config.kind, key: "model" })?;
        if model == "auto" {
            let problem = "must name one model, since `auto` could be of any family";
            return Err(ConfigError::Invalid { key: "model", problem });
        }
        cli.route.context_tokens = Some(cli.describe(true, true).context_tokens.min(MOST_TOKENS));
        Ok(Self { cli, own, model })
    }

    fn command(&self, folder: &Folder) -> Result<std::process::Command, Failure> {
        let mut command = self.cli.command(folder)?;
        command
            .args(["--headless", "--stdio", "--no-auto-update", "--log-level=none"])
            .env(settings::HOME, self.own.private_home(folder)?);
        Ok(command)
    }

    async fn check(&self, server: &mut Connection) -> Result<Probe, Failure> {
        let Login { is_authenticated } = server.call("auth.getStatus", json!({})).await?;
        if !is_authenticated {
            let detail = "not logged in, or GitHub could not be reached to confirm it";
            return Ok(Probe::unready(Readiness::NotLoggedIn, detail, LOG_IN));
        }
        let Models { models } = server.call("models.list", json!({})).await?;
        if models.iter().any(|model| model.id == self.model) {
            return Ok(Probe::ready(Billing::Subscription, "logged in with GitHub"));
        }
        let family = family_of(&self.model);
        let names = models.iter().map(|model| model.id.as_str());
        let alike: Vec<_> =
            names.filter(|name| *name != "auto" && family_of(name) == family).collect();
        let fix = match alike.is_empty() {
            true => "set `model` to one that `/model` lists in copilot".to_owned(),
            false => format!("set `model` to one of {}", excerpt(&alike.join(", "))),
        };
        let detail = format!("your plan does not offer {}", excerpt(&self.model));
        Ok(Probe::unready(Readiness::Broken, detail, fix))
    }

    async fn ask(
        &self,
        server: &mut Connection,
        request: &Request,
        folder: &Folder,
        on_event: OnEvent<'_>,
    ) -> Result<Reply, Failure> {
        let Prompt { system, text } = self.prompt(request);
        let model = request.model.as_deref().unwrap_or(&self.model);
        let mut session = isolated_session(request);
        session["model"] = model.into();
        session["systemMessage"] = json!({"mode": "replace", "content": system});
        session["workingDirectory"] = folder.empty().to_string_lossy().into();
        if let Some(effort) = &self.cli.route.effort {
            session["reasoningEffort"] = effort.as_str().into();
        }
        let Session { session_id } = server.call("session.create", session).await?;
        let message = json!({"sessionId": session_id, "prompt": text});
        server.call::<IgnoredAny>("session.send", message).await?;

        let mut turn = Turn::new(model, on_event);
        loop {
            let ToolRequest { request_id, tool_name, arguments } =
                match turn.read(server.next_event().await?)? {
                    Next::Wait => continue,
                    Next::Finish => return turn.finish(),
                    Next::Serve(wanted) => wanted,
                };
            let tools = request.tools.as_ref().filter(|tools| turn.count() <= tools.most_turns());
            let tools = tools.ok_or_else(|| turn.costing(Failure::out_of_turns()))?;
            let call = ToolCall { name: tool_name, arguments, turn: turn.count() };
            let ToolResult { text, .. } = tools.call(call).await;
            // An error's text says what went wrong, and must reach the model as it is.
            let result = json!({"textResultForLlm": text, "resultType": "success"});
            let answer =
                json!({"sessionId": session_id, "requestId": request_id, "result": result});
            server.call::<IgnoredAny>("session.tools.handlePendingToolCall", answer).await?;
        }
    }
}

#[async_trait]
impl CliBackend for Copilot {
    fn cli(&self) -> &Cli {
        &self.cli
    }

    fn describe(&self) -> Description {
        self.cli.describe(true, true)
    }

    async fn probe(&self) -> Probe {
        if let Err(unready) = self.cli.require_basics() {
            return unready;
        }
        let checked = async {
            let folder = self.cli.folder()?;
            let (mut server, process) = connection::open(&self.cli, self.command(&folder)?);
            process.run_during(crate::cli::QUICK, self.check(&mut server)).await
        };
        checked.await.unwrap_or_else(|failure| self.cli.broken(&failure.message, "login"))
    }

    async fn answer(
        &self,
        request: &Request,
        on_event: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        let folder = self.cli.folder()?;
        let (mut server, process) = connection::open(&self.cli, self.command(&folder)?);
        let reply = self.ask(&mut server, request, &folder, on_event);
        process.run_during(std::time::Duration::MAX, reply).await
    }
}

/// A session with the request's tools and nothing of its own.
fn isolated_session(request: &Request) -> Value {
    let tools = request.tools.iter().flat_map(|tools| tools.list()).map(|tool| {
        json!({
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.parameters,
            "skipPermission": true,
            "overridesBuiltInTool": true,
            "defer": "never",
        })
    });
    let off = json!({"enabled": false});
    json!({
        "tools": tools.collect::<Vec<_>>(),
        "availableTools": ["custom:*"],
        "disabledMcpServers": ["github-mcp-server", "githubiq"],
        "streaming": true,
        "enableConfigDiscovery": false,
        "enableOnDemandInstructionDiscovery": false,
        "enableFileHooks": false,
        "enableHostGitOperations": false,
        "enableSessionStore": false,
        "enableSessionTelemetry": false,
        "enableSkills": false,
        "customAgentsLocalOnly": true,
        "skipEmbeddingRetrieval": true,
        "remoteSession": "off",
        "memory": off,
        "toolSearch": off,
        // These would summarise a long prompt, and move a long result to a file.
        "infiniteSessions": off,
        "largeOutput": off,
    })
}
