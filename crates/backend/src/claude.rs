//! Claude Code, on the user's subscription.

mod control;
mod login;
pub(crate) mod output;

use std::path::Path;
use std::process::Command;

use serde_json::json;
use tokio::sync::mpsc::unbounded_channel;

use crate::cli::{Cli, Ending, Flag, Progress, Rejected, Vendor};
use crate::tools::McpServer;
use crate::wording::Worded;
use crate::{
    Backend, Config, Description, Event, Failure, Probe, Prompt, Reply, Request, async_trait,
};

#[rustfmt::skip]
const VENDOR: Vendor = Vendor {
    program: "claude",
    install: "run `npm install -g @anthropic-ai/claude-code`",
    tested_version: "2.1.358",
    login_variables: &[
        "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_CLIENT_CERT",
        "CLAUDE_CODE_CLIENT_KEY*", "CLAUDE_CODE_CERT_STORE", "CLAUDE_CODE_GIT_BASH_PATH",
        "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DO_NOT_TRACK",
    ],
    billing_variables: &[
        "ANTHROPIC_*", "CLAUDE_CODE_USE_*", "CLAUDE_CODE_SKIP_*", "AWS_*", "AZURE_*",
        "CLOUD_ML_REGION", "VERTEX_REGION_*", "GOOGLE_APPLICATION_CREDENTIALS",
        "GOOGLE_CLOUD_PROJECT",
    ],
    key_variable: Some("ANTHROPIC_API_KEY"),
};

const VARIABLES: [(&str, &str); 5] = [
    // Otherwise `@/some/file` in the prompt sends that file.
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    // Each of its own retries is paid for, and by default they go on for three minutes.
    ("CLAUDE_CODE_MAX_RETRIES", "1"),
    ("CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK", "1"),
    ("MAX_STRUCTURED_OUTPUT_RETRIES", "1"),
];

/// No hooks, memory files, plugins or settings, and no reading outside its folder.
const ISOLATION: [&str; 3] = ["--safe-mode", "--restricted", "--setting-sources="];

pub struct Claude {
    cli: Cli,
    rejected: Rejected,
}

impl Claude {
    pub fn new(config: &Config) -> Self {
        Self { cli: Cli::new(config, &VENDOR), rejected: Rejected::default() }
    }

    fn flags(&self, request: &Request, system_file: &Path) -> Vec<Flag> {
        let config = &self.cli.config;
        let mut flags = vec![Flag::switch("-p")];
        flags.extend(ISOLATION.map(Flag::switch));
        flags.extend([
            Flag::switch("--strict-mcp-config"),
            Flag::switch("--no-session-persistence"),
            Flag::switch("--disable-slash-commands").optional(),
            Flag::with("--input-format", "stream-json"),
            Flag::with("--output-format", "stream-json"),
            Flag::switch("--verbose"),
            Flag::with("--system-prompt-file", system_file),
            Flag::with("--tools", ""),
        ]);
        flags.extend(match &request.tools {
            Some(tools) => control::flags(&**tools),
            None => vec![Flag::with("--max-turns", "1").optional()],
        });
        flags.push(match request.bare_schema() {
            Some(schema) => Flag::with("--json-schema", schema.as_value().to_string()),
            None => Flag::switch("--include-partial-messages").optional(),
        });
        flags.extend(config.model_for(request).map(|model| Flag::with("--model", model)));
        flags.extend(config.effort.as_ref().map(|effort| Flag::with("--effort", effort)));
        flags
    }

    /// Runs a call, and serves its tools until the result comes.
    async fn converse(
        &self,
        command: Command,
        input: String,
        server: &McpServer,
        reader: &mut output::Reader<'_>,
    ) -> Result<Ending, Failure> {
        let ((to_server, requests), (to_stdin, more)) = (unbounded_channel(), unbounded_channel());
        let mut to_server = Some(to_server);
        reader.expect_tools(server.names(&control::tool_prefix()));
        let run = self.cli.converse(command, input, Some(more), |line| {
            let progress = reader.read(line);
            if let Some(to_server) = &to_server {
                reader.take_requests().for_each(|request| drop(to_server.send(request)));
            }
            if progress != Progress::More {
                // That closes its stdin, for which it would otherwise wait.
                to_server = None;
            }
            progress
        });
        tokio::select! {
            ending = run => ending,
            Err(failure) = control::serve(server, requests, to_stdin) => Err(failure),
        }
    }
}

#[async_trait]
impl Backend for Claude {
    fn describe(&self) -> Description {
        self.cli.config.describe(true, true)
    }

    async fn probe(&self) -> Probe {
        login::check(&self.cli).await.unwrap_or_else(|unready| unready)
    }

    async fn version(&self) -> Option<String> {
        self.cli.version().await
    }

    fn prompt(&self, request: &Request) -> Prompt {
        Worded::new(request, &[]).prompt
    }

    async fn answer(
        &self,
        request: &Request,
        on_event: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        let config = &self.cli.config;
        let Prompt { system, text } = self.prompt(request);
        let folder = self.cli.folder()?;
        let mut flags = self.flags(request, &folder.write("system.md", &system)?);
        // `client_composed` says that no person typed this, so nothing in it is expanded.
        let message = json!({"role": "user", "content": text});
        let input = json!({"type": "user", "client_composed": true, "message": message});
        loop {
            let mut command = self.cli.command(&folder)?;
            command.args(self.rejected.apply(&mut flags)).envs(VARIABLES);
            if let Some(tokens) = config.max_output_tokens {
                command.env("CLAUDE_CODE_MAX_OUTPUT_TOKENS", tokens.to_string());
            }
            let mut reader = output::Reader::new(config.may_bill(), on_event);
            let input = format!("{input}\n");
            let server = request.tools.clone().map(McpServer::new);
            let ending = match &server {
                Some(server) => self.converse(command, input, server, &mut reader).await?,
                None => self.cli.stream(command, input, |line| reader.read(line)).await?,
            };
            if let Some(result) = reader.finish() {
                return match &server {
                    Some(server) => result.map(|reply| server.complete(reply)),
                    None => result,
                };
            }
            match unknown_option(&ending.stderr) {
                Some(name) if self.rejected.forgo(name, &flags) => {}
                Some(name) => return Err(self.cli.unsupported(name).into_failure()),
                None => return Err(ending.into_failure()),
            }
        }
    }
}

fn unknown_option(stderr: &str) -> Option<&str> {
    stderr.split_once("unknown option '")?.1.split(['\'', '=']).next()
}
