//! The Gemini CLI, on a Code Assist licence or an API key.

mod finish;
pub(crate) mod output;
mod settings;

use serde_json::{Value, json};

use crate::cli::{Cli, CliBackend, Progress, Vendor};
use crate::tools::{Bridge, CallTools, SERVER};
use crate::wording::{Sigil, Worded, system_with_schema, transcript};
use crate::{
    Billing, Config, Description, Details, Event, Failure, Probe, Prompt, Readiness, Reply,
    Request, async_trait,
};
use settings::{Login, OwnSettings};

#[rustfmt::skip]
const VENDOR: Vendor = Vendor {
    program: "gemini",
    install: "run `npm install -g @google/gemini-cli`",
    home_folders: &[],
    tested_version: "0.72.0",
    login_variables: &[
        HOME, "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_PROJECT_ID", "GOOGLE_CLOUD_QUOTA_PROJECT",
        "GOOGLE_GENAI_USE_GCA", "GOOGLE_CLOUD_ACCESS_TOKEN", "GEMINI_CLI_USE_COMPUTE_ADC",
        "CLOUD_SHELL", "GEMINI_FORCE_*", "GEMINI_CLI_SYSTEM_*",
        // The route and the model.
        "CODE_ASSIST_*", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL",
        "GOOGLE_CLOUD_UNIVERSE_DOMAIN", "GOOGLE_GENAI_API_VERSION", "GEMINI_CLI_CUSTOM_HEADERS",
        "GEMINI_API_KEY_AUTH_MECHANISM", "GEMINI_MODEL",
    ],
    billing_variables: &[
        KEY, "GOOGLE_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_LOCATION",
        "GOOGLE_GENAI_USE_VERTEXAI",
    ],
    key_variable: Some(KEY),
};

const KEY: &str = "GEMINI_API_KEY";
const HOME: &str = "GEMINI_CLI_HOME";

const WHO_IT_SERVES: &str = "the Gemini CLI no longer serves free, AI Pro or Ultra accounts: it \
    needs a Code Assist Standard or Enterprise login (run `gemini`), or GEMINI_API_KEY with \
    `allow_api_key: true`";

/// Without a model, it pays for a second request to choose one.
const DEFAULT_MODEL: &str = "flash";
/// It cuts stdin here, and answers all the same.
const MOST_BYTES: usize = 8 * 1024 * 1024;

const VARIABLES: [(&str, &str); 4] = [
    // Otherwise our settings in its folder are ignored.
    ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
    ("GEMINI_CLI_NO_RELAUNCH", "true"),
    ("NO_BROWSER", "true"),
    // It exits without waiting for a full pipe, which would lose the reply to a long prompt.
    (
        "NODE_OPTIONS",
        "--import=data:text/javascript,try{process.stdout._handle.setBlocking(true)}catch{}",
    ),
];

pub struct Gemini {
    cli: Cli,
    own: OwnSettings,
}

impl Gemini {
    pub fn new(config: &Config) -> Self {
        let mut cli = Cli::new(config, &VENDOR);
        let own = OwnSettings::apply(&mut cli);
        Self { cli, own }
    }

    fn login(&self) -> Result<Login, Probe> {
        self.cli.require_basics()?;
        self.own.login.clone()
    }

    fn model(&self) -> &str {
        self.cli.route.model.as_deref().unwrap_or(DEFAULT_MODEL)
    }
}

#[async_trait]
impl CliBackend for Gemini {
    fn cli(&self) -> &Cli {
        &self.cli
    }

    fn describe(&self) -> Description {
        self.cli.describe(true, Bridge::IS_AVAILABLE)
    }

    async fn probe(&self) -> Probe {
        match self.login() {
            Ok(Login::Google | Login::Machine) => Probe {
                fix: Some(WHO_IT_SERVES.to_owned()),
                ..Probe::ready(Billing::Subscription, "logged in with Google")
            },
            Ok(Login::Vertex) => Probe::ready(Billing::PerToken, "using Vertex AI"),
            Ok(Login::Key) => Probe::ready(Billing::PerToken, "using an API key"),
            Err(unready) if unready.readiness == Readiness::NotInstalled => Probe {
                fix: unready.fix.map(|fix| format!("{fix}; but {WHO_IT_SERVES}")),
                ..unready
            },
            Err(unready) => unready,
        }
    }

    async fn details(&self) -> Details {
        let (version, model) = (self.cli.version().await, Some(self.model().to_owned()));
        Details { version, model, ..self.cli.details(self.describe()) }
    }

    fn prompt(&self, request: &Request) -> Prompt {
        word(request).prompt
    }

    async fn answer(
        &self,
        request: &Request,
        on_event: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        let login = self.login().map_err(Probe::into_failure)?;
        let worded = word(request);
        if worded.prompt.text.len() > MOST_BYTES {
            return Err(Failure::too_long());
        }
        let folder = self.cli.folder()?;
        let tools = CallTools::open(request, &folder, &self.cli.config.environment);
        let server = if tools.bridge().is_some() { SERVER } else { "none" };
        let mut settings = call_settings(login, tools.bridge());
        if let Some(billing) = &self.own.billing {
            settings["billing"] = billing.clone();
        }
        let log =
            request.schema.is_none().then(|| folder.write("telemetry.json", "")).transpose()?;
        if let Some(log) = &log {
            settings["telemetry"] = finish::settings(log);
        }
        folder.write("empty/.gemini/settings.json", &settings.to_string())?;
        let model = request.model.as_deref().unwrap_or(self.model());
        let mut command = self.cli.command(&folder)?;
        command
            .args(["--extensions=none", &format!("--allowed-mcp-server-names={server}")])
            .args(["--output-format=stream-json", &format!("--model={model}")])
            .env("GEMINI_SYSTEM_MD", folder.write("system.md", &worded.prompt.system)?)
            .env(HOME, self.own.private_home(&folder)?)
            .envs(VARIABLES);

        let mut reader = output::Reader::new(&worded, on_event);
        let stdin = worded.prompt.text.clone();
        let run = self.cli.stream(command, stdin, |line| match reader.read(line) {
            // It writes the log as it exits.
            Progress::Done if log.is_some() => Progress::More,
            progress => progress,
        });
        let ending = tools.serve_during(run).await?;

        if let Some((_, rest)) = ending.stderr.split_once("Unknown argument") {
            let flag = rest.trim_start_matches(['s', ':']).trim_start().split([',', '\n']).next();
            return Err(self.cli.unsupported(flag.unwrap_or_default()).into_failure());
        }
        let reply = reader.finish(ending)?;
        log.as_deref().map_or(Ok(()), finish::require_whole).map_err(|f| f.costing(reply.usage))?;
        Ok(tools.complete(reply))
    }
}

fn word(request: &Request) -> Worded {
    // It fills in `${…}` in the system text.
    let system = system_with_schema(request).replace("${", "$ {");
    Worded::of(request, system, transcript(&request.messages), &[Sigil::At]).with_some_system()
}

fn call_settings(login: Login, bridge: Option<&Bridge>) -> Value {
    let mut settings = json!({
        "security": {"auth": {"selectedType": login.setting()}},
        "tools": {"core": [], "discoveryCommand": "", "sandbox": false},
        "hooksConfig": {"enabled": false},
        "skills": {"enabled": false},
        "experimental": {"enableAgents": false},
        "general": {"maxAttempts": 1},
        "context": {"includeDirectoryTree": false, "fileName": "none.invalid"},
        "advanced": {"ignoreLocalEnv": true},
        "privacy": {"usageStatisticsEnabled": false},
    });
    if let Some(bridge) = bridge {
        let server = json!({"command": Bridge::PROGRAM, "args": [bridge.script.to_string_lossy()]});
        settings["mcpServers"] = json!({SERVER: server});
        // This list hides every tool that it does not name, ours included.
        settings["tools"]["core"] = json!(bridge.server.names(&format!("mcp_{SERVER}_")));
    }
    settings
}
