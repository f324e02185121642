//! Claude Code, on the user's subscription.

mod control;
mod login;
pub(crate) mod output;
mod settings;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::future::join;
use serde_json::json;
use tokio::sync::mpsc::unbounded_channel;

use crate::cli::{Cli, CliBackend, Ending, Flag, Folder, Progress, Rejected, Vendor};
use crate::tools::McpServer;
use crate::wording::Worded;
use crate::{
    Config, Description, Details, Event, Failure, Probe, Prompt, Reply, Request, async_trait,
};
use settings::OwnSettings;

#[rustfmt::skip]
const VENDOR: Vendor = Vendor {
    program: "claude",
    install: "run `npm install -g @anthropic-ai/claude-code`",
    home_folders: &[".claude/local"],
    tested_version: "2.1.358",
    login_variables: &[
        settings::FOLDER, settings::LOGIN_FOLDER, TOKEN, "CLAUDE_CODE_CLIENT_CERT",
        "CLAUDE_CODE_CLIENT_KEY*", "CLAUDE_CODE_CERT_STORE", "CLAUDE_CODE_GIT_BASH_PATH",
        "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DO_NOT_TRACK",
        // The route.
        settings::BASE_URL, "_CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL", "ANTHROPIC_UNIX_SOCKET",
        "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_BETAS", "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS",
        "CLAUDE_CODE_ATTRIBUTION_HEADER", "CLAUDE_CODE_PROXY_*", "API_TIMEOUT_MS",
        // The model.
        "ANTHROPIC_MODEL", "ANTHROPIC_DEFAULT_*", "ANTHROPIC_CUSTOM_MODEL_*", settings::EFFORT,
        settings::OUTPUT_CAP, "MAX_THINKING_TOKENS", "CLAUDE_CODE_DISABLE_1M_CONTEXT",
    ],
    billing_variables: &[
        "ANTHROPIC_*", "CLAUDE_CODE_USE_*", "CLAUDE_CODE_SKIP_*", "AWS_*", "AZURE_*",
        "CLOUD_ML_REGION", "VERTEX_REGION_*", "GOOGLE_APPLICATION_CREDENTIALS",
        "GOOGLE_CLOUD_PROJECT",
    ],
    key_variable: Some("ANTHROPIC_API_KEY"),
};

const TOKEN: &str = "CLAUDE_CODE_OAUTH_TOKEN";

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
    own: OwnSettings,
    /// Whether its login was found only with the user's own folder in place of a private one.
    needs_own_folder: AtomicBool,
    rejected: Rejected,
}

impl Claude {
    pub fn new(config: &Config) -> Self {
        let mut cli = Cli::new(config, &VENDOR);
        let own = OwnSettings::apply(&mut cli);
        Self { cli, own, needs_own_folder: false.into(), rejected: Rejected::default() }
    }

    /// Claude with the isolation, login and route of a call, and its private folder if it has one.
    fn command(&self, folder: &Folder) -> Result<(Command, Option<PathBuf>), Failure> {
        let mut command = self.cli.command(folder)?;
        command.args(ISOLATION).envs(VARIABLES);
        let settings =
            self.own.write(&self.cli, folder)?.map(|file| Flag::with("--settings", file));
        command.args(self.rejected.apply(&mut Vec::from_iter(settings)));
        let private = (!self.needs_own_folder.load(Ordering::Relaxed))
            .then(|| self.own.use_private_folder(&mut command, &self.cli, folder))
            .transpose()?;
        Ok((command, private))
    }

    /// The model and effort that it settles on, which it tells without asking a model.
    async fn applied(&self) -> Option<control::Applied> {
        self.cli.require_basics().ok()?;
        let (folder, request) = (self.cli.folder().ok()?, Request::new("", ""));
        let mut flags = self.flags(&request, &folder.write("system.md", "").ok()?);
        let (mut command, _) = self.command(&folder).ok()?;
        command.args(self.rejected.apply(&mut flags));
        let (stdout, _) = self.cli.run_briefly(command, &control::settings_request()).await.ok()?;
        control::applied(&stdout)
    }

    fn flags(&self, request: &Request, system_file: &Path) -> Vec<Flag> {
        let config = &self.cli.config;
        let mut flags = vec![
            Flag::switch("-p"),
            Flag::switch("--strict-mcp-config"),
            Flag::switch("--no-session-persistence"),
            Flag::switch("--disable-slash-commands").optional(),
            Flag::with("--input-format", "stream-json"),
            Flag::with("--output-format", "stream-json"),
            Flag::switch("--verbose"),
            Flag::with("--system-prompt-file", system_file),
            Flag::with("--tools", ""),
        ];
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
impl CliBackend for Claude {
    fn cli(&self) -> &Cli {
        &self.cli
    }

    fn describe(&self) -> Description {
        self.cli.describe(true, true)
    }

    async fn probe(&self) -> Probe {
        login::check(self).await.unwrap_or_else(|unready| unready)
    }

    async fn details(&self) -> Details {
        let mut details = self.cli.details(self.describe());
        let (version, applied) = join(self.cli.version(), self.applied()).await;
        if let Some(control::Applied { model, effort }) = applied {
            (details.model, details.effort) = (Some(model), effort);
        }
        if self.needs_own_folder.load(Ordering::Relaxed) {
            let leak = "Its login works only with your own folder, so it tells the model your \
                        account's email, and obeys `env` in .claude.json.";
            details.leaks.push(leak.to_owned());
        }
        Details { version, ..details }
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
        let system = self.prompt(request).system;
        let folder = self.cli.folder()?;
        let mut flags = self.flags(request, &folder.write("system.md", &system)?);
        loop {
            let (mut command, _) = self.command(&folder)?;
            command.args(self.rejected.apply(&mut flags));
            // Writing to the prompt cache costs extra, and only a later turn could read it.
            match request.tools {
                Some(_) => command.env("CLAUDE_CODE_PROMPT_CACHE_TTL", "5m"),
                None => command.env("DISABLE_PROMPT_CACHING", "1"),
            };
            if let Some(tokens) = config.max_output_tokens {
                command.env(settings::OUTPUT_CAP, tokens.to_string());
            }
            let mut reader = output::Reader::new(config.may_bill(), on_event);
            let input = input_line(self.prompt(request).text);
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

fn input_line(text: String) -> String {
    // `client_composed` says that no person typed this, so nothing in it is expanded.
    let mut input = json!({"type": "user", "client_composed": true, "message": {"role": "user"}});
    // `json!` would copy it.
    input["message"]["content"] = text.into();
    input.to_string() + "\n"
}

fn unknown_option(stderr: &str) -> Option<&str> {
    stderr.split_once("unknown option '")?.1.split(['\'', '=']).next()
}
