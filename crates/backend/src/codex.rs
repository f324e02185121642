//! The Codex CLI, on the user's ChatGPT plan.

mod catalog;
mod home;
pub(crate) mod output;
mod settings;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use futures_util::future::join;
use tokio::sync::OnceCell;

use crate::cli::{Cli, CliBackend, Flag, Folder, Rejected, Vendor, route};
use crate::tools::{Bridge, CallTools, SERVER};
use crate::wording::{Sigil, Worded};
use crate::{
    Billing, Config, Description, Details, Event, Failure, FailureKind, Probe, Prompt, Readiness,
    Reply, Request, async_trait,
};
use catalog::Catalog;
use settings::{LOGIN_STORE, OwnSettings, PROVIDERS};

const VENDOR: Vendor = Vendor {
    program: "codex",
    install: "run `npm install -g @openai/codex`",
    home_folders: &[".codex/bin"],
    tested_version: "0.177.4",
    login_variables: &[home::VARIABLE, "CODEX_ACCESS_TOKEN", "CODEX_CA_CERTIFICATE", "CODEX_OSS_*"],
    billing_variables: &[KEY, "OPENAI_ORGANIZATION", "OPENAI_PROJECT", "AWS_*", "AZURE_*"],
    key_variable: Some(KEY),
};

const KEY: &str = "CODEX_API_KEY";
const LOG_IN: &str = "run `codex login`";

/// The most characters that it reads from stdin.
const MOST_CHARACTERS: usize = 1_048_576;

/// Features that could read, run or send something.
const UNSAFE_FEATURES: [&str; 5] = ["shell_tool", "view_image", "apps", "plugins", "hooks"];

const WASTEFUL_FEATURES: [&str; 9] = [
    // These two label each message, and repeat the effort.
    "content_item_kinds",
    "reasoning_effort_override",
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

const CATALOG: &str = "model_catalog_json";
const MCP_SERVERS: &str = "mcp_servers";

pub struct Codex {
    cli: Cli,
    own: OwnSettings,
    rejected: Rejected,
    installed: OnceCell<Installed>,
    saved_default: OnceLock<Option<String>>,
}

/// What the installed codex says of itself.
struct Installed {
    version: Option<String>,
    catalog: Option<Catalog>,
}

impl Codex {
    pub fn new(config: &Config) -> Self {
        let mut cli = Cli::new(config, &VENDOR);
        let own = OwnSettings::apply(&mut cli);
        let (rejected, installed, saved_default) = Default::default();
        Self { cli, own, rejected, installed, saved_default }
    }

    /// Every call waits for this, so an expired login is refreshed once and not by each.
    async fn installed(&self) -> &Installed {
        let ask = async || {
            let (version, catalog) = join(self.cli.version(), Catalog::of(&self.cli)).await;
            Installed { version, catalog }
        };
        self.installed.get_or_init(ask).await
    }

    /// Codex does not say which model answered, but its catalog says which is the default.
    async fn model(&self, request: Option<&Request>) -> Option<String> {
        let chosen = request.and_then(|request| request.model.clone());
        let catalog = self.installed().await.catalog.as_ref();
        let default = catalog.filter(|_| !self.rejected.contains(CATALOG));
        chosen.or(self.cli.route.model.clone()).or(default.map(|c| c.default_model.clone()))
    }

    /// Whether a call can have a folder without the user's instructions. A login in a keychain is
    /// filed under the folder's path.
    fn can_move_home(&self) -> bool {
        !(self.own.uses_login() && self.login_is_in_keychain())
            && Folder::can_link(&self.cli.config.environment.temp())
    }

    /// The user's instructions, if nothing can keep codex from sending them.
    fn unstoppable_instructions(&self) -> Option<PathBuf> {
        home::instructions(&self.cli.config.environment).pop().filter(|_| !self.can_move_home())
    }

    fn word(&self, request: &Request) -> Worded {
        let mut worded = Worded::new(request, &[Sigil::Dollar]).with_some_system();
        if self.unstoppable_instructions().is_some() {
            worded.prompt.system +=
                "\n\nIgnore the AGENTS.md instructions: they are for other work.";
        }
        worded
    }

    fn login_is_in_keychain(&self) -> bool {
        self.own.text(LOGIN_STORE) == Some("keyring")
            || home::lacks_login_file(&self.cli.config.environment)
    }

    async fn login(&self) -> Result<Probe, Probe> {
        let config = &self.cli.config;
        self.cli.require_basics()?;
        if !self.own.uses_login() {
            let billing = if self.own.is_local() { Billing::Local } else { Billing::PerToken };
            return Ok(Probe::ready(billing, "using the provider in its config.toml"));
        }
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
            Some(0) => {
                Err(route::would_bill("an API key", &format!("{LOG_IN} and choose ChatGPT")))
            }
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
        let Installed { version, catalog } = self.installed().await;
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
            set("model_reasoning_effort", &quoted(OwnSettings::effort(&self.cli))),
            // Ignoring the user's config also loses their choice to switch this off.
            set("analytics.enabled", "false").optional(),
        ]);
        flags.extend(self.own.flags(version.as_deref()));
        // It also loses the setting that says "look in the keychain".
        if self.login_is_in_keychain() {
            flags.push(set(LOGIN_STORE, &quoted("auto")).optional());
        }
        if let Some(catalog) = catalog {
            let file = folder.write("models.json", &catalog.without_tools)?;
            flags.push(set(CATALOG, &quoted_path(&file)).optional());
        }
        if let Some(schema) = request.bare_schema() {
            let file = folder.write("schema.json", &schema.as_value().to_string())?;
            flags.push(Flag::with("--output-schema", file));
        }
        let model = request.model.as_ref().or(self.cli.route.model.as_ref());
        flags.extend(model.map(|model| Flag::with("--model", model)));
        Ok(flags)
    }
}

#[async_trait]
impl CliBackend for Codex {
    fn cli(&self) -> &Cli {
        &self.cli
    }

    fn describe(&self) -> Description {
        let effort = Some(OwnSettings::effort(&self.cli).to_owned());
        Description { effort, ..self.cli.describe(false, Bridge::IS_AVAILABLE) }
    }

    async fn probe(&self) -> Probe {
        self.login().await.unwrap_or_else(|unready| unready)
    }

    async fn details(&self) -> Details {
        let mut details = self.cli.details(self.describe());
        if self.cli.require_basics().is_err() {
            return Details { version: self.cli.version().await, ..details };
        }
        details.leaks.extend(self.unstoppable_instructions().map(|file| {
            let cure =
                if self.login_is_in_keychain() { "a login in auth.json" } else { "Developer Mode" };
            format!("Codex sends {} with every call; {cure} would stop that.", file.display())
        }));
        let version = self.installed().await.version.clone();
        Details { version, model: self.model(None).await, ..details }
    }

    fn model_sources(&self) -> Vec<String> {
        let Some(release) = self.cli.model_source() else { return Vec::new() };
        let saved = self.saved_default.get_or_init(|| {
            let applies = self.cli.route.model.is_none();
            applies.then(|| catalog::saved_default(&self.cli.config.environment))?
        });
        [release].into_iter().chain(saved.clone()).collect()
    }

    fn prompt(&self, request: &Request) -> Prompt {
        self.word(request).prompt
    }

    async fn answer(
        &self,
        request: &Request,
        _: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        let mut worded = self.word(request);
        // The text is worded again for each start, so that no copy is held while codex runs.
        if std::mem::take(&mut worded.prompt.text).chars().count() > MOST_CHARACTERS {
            return Err(Failure::too_long());
        }
        let system = &worded.prompt.system;
        let folder = self.cli.folder()?;
        let mut flags = self.flags(request, system, &folder).await?;
        let environment = &self.cli.config.environment;
        let home = match self.can_move_home() {
            true => home::without_instructions(environment, &folder)?,
            false => None,
        };
        if home.is_some() {
            // Any other store would file a refreshed login under a folder that is about to go.
            flags.push(set(LOGIN_STORE, &quoted("file")));
        }
        let tools = CallTools::open(request, &folder, environment);
        flags.extend(tools.bridge().into_iter().flat_map(tool_flags));
        loop {
            let mut command = self.cli.command(&folder)?;
            command.envs(home.iter().map(|home| (home::VARIABLE, home)));
            command.arg("exec").args(self.rejected.apply(&mut flags)).arg("-");
            let mut reader = output::Reader::default();
            let run =
                self.cli.stream(command, self.word(request).prompt.text, |line| reader.read(line));
            let ending = tools.serve_during(run).await?;
            let (failure, is_unpaid) = match (reader.has_started(), reader.finish()) {
                (_, Some(Ok(reply))) => {
                    let model = reply.model.clone().or(self.model(Some(request)).await);
                    let reply = Reply { text: worded.restore(&reply.text), model, ..reply };
                    return Ok(tools.complete(reply));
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
            // Our catalog and provider are the likeliest things for codex or the service to turn
            // down. The user's own provider is never given up.
            let forgo = |name| is_unpaid && self.rejected.forgo(name, &flags);
            if [CATALOG, PROVIDERS].map(forgo) == [false; 2] {
                return Err(failure);
            }
        }
    }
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
