//! The Codex CLI, on the user's ChatGPT plan.

mod catalog;
mod home;
pub(crate) mod output;

use std::path::Path;

use tokio::sync::OnceCell;

use crate::cli::{Cli, Flag, Folder, Rejected, Vendor};
use crate::tools::{Bridge, SERVER};
use crate::wording::{Sigil, Worded};
use crate::{
    Backend, Billing, Config, Description, Event, Failure, FailureKind, Probe, Prompt, Readiness,
    Reply, Request, async_trait,
};

const VENDOR: Vendor = Vendor {
    program: "codex",
    install: "run `npm install -g @openai/codex`",
    tested_version: "0.177.4",
    login_variables: &[home::VARIABLE, "CODEX_ACCESS_TOKEN", "CODEX_CA_CERTIFICATE"],
    billing_variables: &[KEY, "OPENAI_ORGANIZATION", "OPENAI_PROJECT"],
    key_variable: Some(KEY),
};

const KEY: &str = "CODEX_API_KEY";
const LOG_IN: &str = "run `codex login`";

/// The most characters that it reads from stdin.
const MOST_CHARACTERS: usize = 1_048_576;

/// Features that could read, run or send something.
const UNSAFE_FEATURES: [&str; 5] = ["shell_tool", "view_image", "apps", "plugins", "hooks"];

const WASTEFUL_FEATURES: [&str; 7] = [
    // With no tools to list, this sends the instructions twice.
    "incremental_tools",
    "goals",
    "image_generation",
    "sleep_tool",
    "shell_snapshot",
    "multi_agent",
    "unbounded_connection_retries",
];

const THRIFTY_SETTINGS: [(&str, &str); 8] = [
    ("project_doc_max_bytes", "0"),
    ("project_root_markers", "[]"),
    ("agents.enabled", "false"),
    ("skills.include_instructions", "false"),
    ("skills.bundled.enabled", "false"),
    ("include_environment_context", "false"),
    ("include_permissions_instructions", "false"),
    ("tools.experimental_request_user_input.enabled", "false"),
];

/// Its built-in provider makes up to 30 attempts and cannot be changed. This one is the same
/// service and login, with one retry.
const PROVIDER: &str =
    r#"{name="OpenAI",requires_openai_auth=true,request_max_retries=0,stream_max_retries=1}"#;

const CATALOG: &str = "model_catalog_json";
const MCP_SERVERS: &str = "mcp_servers";
const LOGIN_STORE: &str = "cli_auth_credentials_store";

pub struct Codex {
    cli: Cli,
    rejected: Rejected,
    catalog: OnceCell<Option<String>>,
}

impl Codex {
    pub fn new(config: &Config) -> Self {
        let cli = Cli::new(config, &VENDOR);
        Self { cli, rejected: Rejected::default(), catalog: OnceCell::new() }
    }

    async fn login(&self) -> Result<Probe, Probe> {
        let config = &self.cli.config;
        self.cli.require_basics()?;
        let has_key = config.environment.get(KEY).is_some();
        // The key would win, although the status would still say ChatGPT.
        if config.may_bill() && (has_key || config.secret().is_some()) {
            return Ok(Probe::ready(Billing::PerToken, "using an API key"));
        }
        let broken = |cause: &str| self.cli.broken(cause, "login status");
        let (stdout, ending) =
            self.cli.ask(&["login", "status"]).await.map_err(|failure| broken(&failure.message))?;
        let said = format!("{}{}", String::from_utf8_lossy(&stdout), ending.stderr).to_lowercase();
        match ending.code {
            Some(0) if said.contains("chatgpt") || said.contains("access token") => {
                Ok(Probe::ready(Billing::Subscription, "logged in with ChatGPT"))
            }
            Some(0) if config.may_bill() => Ok(Probe::ready(Billing::PerToken, "using an API key")),
            Some(0) => Err(Probe::unready(
                Readiness::WouldBillApi,
                "it would bill an API key, not a subscription",
                format!("{LOG_IN} and choose ChatGPT; to pay per token, set `allow_api_key: true`"),
            )),
            _ if said.contains("not logged in") => {
                let or = ", or set `allow_api_key: true` to bill CODEX_API_KEY";
                let fix = format!("{LOG_IN}{}", if has_key { or } else { "" });
                Err(Probe::unready(Readiness::NotLoggedIn, "not logged in", fix))
            }
            _ => Err(broken(&ending.cause())),
        }
    }

    async fn flags(
        &self,
        request: &Request,
        system: &str,
        folder: &Folder,
    ) -> Result<Vec<Flag>, Failure> {
        let config = &self.cli.config;
        let switches = [
            "--json",
            "--skip-git-repo-check",
            "--ephemeral",
            "--ignore-user-config",
            "--ignore-rules",
        ];
        let mut flags = Vec::from(switches.map(Flag::switch));
        flags.extend(UNSAFE_FEATURES.map(disable));
        flags.extend(WASTEFUL_FEATURES.map(|name| disable(name).optional()));
        flags.extend(THRIFTY_SETTINGS.map(|(key, value)| set(key, value).optional()));
        flags.extend([
            Flag::with("--sandbox", "read-only"),
            set("approval_policy", &quoted("never")),
            set("web_search", &quoted("disabled")),
            set("model_instructions_file", &quoted_path(&folder.write("system.md", system)?)),
            // Its own default is `low`, which is too hasty for a review.
            set("model_reasoning_effort", &quoted(config.effort.as_deref().unwrap_or("medium"))),
            Flag::under("-c", "model_providers", format!("model_providers.review={PROVIDER}"))
                .optional(),
            Flag::under("-c", "model_providers", r#"model_provider="review""#.into()).optional(),
        ]);
        if home::login_is_in_keychain(&config.environment) {
            flags.push(set(LOGIN_STORE, &quoted("auto")).optional());
        }
        if let Some(catalog) = self.catalog.get_or_init(|| catalog::without_tools(&self.cli)).await
        {
            flags.push(
                set(CATALOG, &quoted_path(&folder.write("models.json", catalog)?)).optional(),
            );
        }
        if let Some(schema) = request.bare_schema() {
            let file = folder.write("schema.json", &schema.as_value().to_string())?;
            flags.push(Flag::with("--output-schema", file));
        }
        flags.extend(config.model_for(request).map(|model| Flag::with("--model", model)));
        Ok(flags)
    }
}

#[async_trait]
impl Backend for Codex {
    fn describe(&self) -> Description {
        self.cli.config.describe(false, Bridge::IS_AVAILABLE)
    }

    async fn probe(&self) -> Probe {
        self.login().await.unwrap_or_else(|unready| unready)
    }

    async fn version(&self) -> Option<String> {
        self.cli.version().await
    }

    fn prompt(&self, request: &Request) -> Prompt {
        word(request).prompt
    }

    async fn answer(
        &self,
        request: &Request,
        _: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        let worded = word(request);
        let Prompt { system, text } = &worded.prompt;
        if text.chars().count() > MOST_CHARACTERS {
            return Err(Failure::too_long());
        }
        let folder = self.cli.folder()?;
        let mut flags = self.flags(request, system, &folder).await?;
        let home = home::without_instructions(&self.cli.config.environment, &folder)?;
        if home.is_some() {
            // Any other store would file a refreshed login under a folder that is about to go.
            flags.push(set(LOGIN_STORE, &quoted("file")));
        }
        let environment = &self.cli.config.environment;
        let bridge = request.tools.as_ref().map(|tools| Bridge::open(tools, &folder, environment));
        let open_bridge = bridge.as_ref().and_then(|bridge| bridge.as_ref().ok());
        flags.extend(open_bridge.into_iter().flat_map(tool_flags));
        loop {
            let mut command = self.cli.command(&folder)?;
            command.envs(home.iter().map(|home| (home::VARIABLE, home)));
            command.arg("exec").args(self.rejected.apply(&mut flags)).arg("-");
            let mut reader = output::Reader::default();
            let run = self.cli.stream(command, text.clone(), |line| reader.read(line));
            let ending = Bridge::serve_during(open_bridge, run).await?;
            let (failure, is_unpaid) = match (reader.has_started(), reader.finish()) {
                (_, Some(Ok(reply))) => {
                    let reply = Reply { text: worded.restore(&reply.text), ..reply };
                    return Ok(Bridge::complete(bridge.as_ref(), reply));
                }
                (_, Some(Err(failure))) => {
                    let is_unpaid = failure.kind == FailureKind::Unusable;
                    (failure, is_unpaid)
                }
                (true, None) => (ending.into_failure(), false),
                (false, None)
                    if ending.stderr.contains("MCP servers failed to initialize")
                        && self.rejected.forgo(MCP_SERVERS, &flags) =>
                {
                    continue;
                }
                (false, None) => match unknown_name(&ending.stderr) {
                    Some(name) if self.rejected.forgo(name, &flags) => continue,
                    Some(name) => return Err(self.cli.unsupported(name).into_failure()),
                    None => (ending.into_failure(), true),
                },
            };
            // The edited catalog is the likeliest thing for codex or the service to turn down.
            if !(is_unpaid && self.rejected.forgo(CATALOG, &flags)) {
                return Err(failure);
            }
        }
    }
}

fn word(request: &Request) -> Worded {
    Worded::new(request, &[Sigil::Dollar]).with_some_system()
}

/// A codex that rejects these answers without tools, and the reply says so.
fn tool_flags(bridge: &Bridge) -> [Flag; 3] {
    let server = [
        format!("command={}", quoted(Bridge::PROGRAM)),
        format!("args=[{}]", quoted_path(&bridge.script)),
        // Otherwise it asks the model after a second, with or without the tools.
        "required=true".to_owned(),
        r#"default_tools_approval_mode="approve""#.to_owned(),
        // Otherwise the model has to search for them.
        r#"omit_tools_from=["deferred","code_mode"]"#.to_owned(),
    ];
    [
        Flag::under("-c", MCP_SERVERS, format!("{MCP_SERVERS}.{SERVER}={{{}}}", server.join(","))),
        set("tool_output_token_limit", "50000"),
        // With it, codex lingers for two seconds after its answer.
        disable("mcp_connection_sharing"),
    ]
    .map(Flag::optional)
}

fn disable(feature: &'static str) -> Flag {
    Flag::under("--disable", feature, feature.to_owned())
}

fn set(key: &'static str, toml: &str) -> Flag {
    Flag::under("-c", key, format!("{key}={toml}"))
}

/// A JSON string is also a TOML string.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn quoted_path(path: &Path) -> String {
    quoted(&path.to_string_lossy())
}

/// The flag, feature or setting that it did not recognise.
fn unknown_name(stderr: &str) -> Option<&str> {
    let openings = ["unexpected argument '", "Unknown feature flag: ", "configuration field `"];
    let (_, rest) = openings.iter().find_map(|opening| stderr.split_once(opening))?;
    rest.split(['\'', '`', '=', '\r', '\n']).next()
}
