//! OpenCode, on whichever provider its login reaches.

mod console;
pub(crate) mod output;
mod settings;

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use crate::cli::{Cli, CliBackend, Folder, Vendor};
use crate::tools::{Bridge, CallTools, SERVER};
use crate::{
    Config, ConfigError, Description, Event, Failure, Probe, Prompt, Readiness, Reply, Request,
    ToolResult, async_trait,
};
use settings::{Choice, OwnSettings};

const VENDOR: Vendor = Vendor {
    program: "opencode",
    install: "run `npm install -g opencode-ai`",
    home_folders: &[".opencode/bin"],
    tested_version: "1.19.5",
    login_variables: &["OPENCODE_MODELS_*", "OPENCODE_DISABLE_MODELS_FETCH"],
    billing_variables: &["AWS_*", "AZURE_*", "GOOGLE_*", "VERTEX_*", "CLOUDFLARE_*"],
    key_variable: None,
};

const LOG_IN: &str = "run `opencode auth login`";
const AGENT: &str = "challenge-plans";
const NO_DATABASE: &str = ":memory:";

const SWITCHES: [&str; 7] = [
    "OPENCODE_DISABLE_AUTOUPDATE",
    "OPENCODE_DISABLE_CLAUDE_CODE",
    "OPENCODE_DISABLE_EXTERNAL_SKILLS",
    "OPENCODE_DISABLE_LSP_DOWNLOAD",
    "OPENCODE_DISABLE_PROJECT_CONFIG",
    // These would summarise a long prompt, and drop what the model has read.
    "OPENCODE_DISABLE_AUTOCOMPACT",
    "OPENCODE_DISABLE_PRUNE",
];

pub struct OpenCode {
    cli: Cli,
    own: OwnSettings,
    choice: Choice,
}

impl OpenCode {
    pub fn new(config: &Config) -> Result<Self, ConfigError> {
        let mut cli = Cli::new(config, &VENDOR);
        let own = OwnSettings::read(&mut cli);
        let model = config.model.as_deref().or(own.model());
        let choice =
            own.choose(model.ok_or(ConfigError::Missing { kind: config.kind, key: "model" })?);
        own.route(&choice, &mut cli);
        Ok(Self { cli, own, choice })
    }

    /// A refresh token works once, so while one call renews the login, the others wait.
    async fn refreshing_alone<T>(&self, run: impl Future<Output = T>) -> T {
        static REFRESH: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
        if !self.own.needs_refresh(&self.choice) {
            return run.await;
        }
        let lock = REFRESH.lock().await;
        let release = async {
            while self.own.needs_refresh(&self.choice) {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            drop(lock);
            std::future::pending().await
        };
        tokio::select! {
            result = run => result,
            never = release => never,
        }
    }

    /// Writes a home and settings of ours. The login stays where it is, so a refresh is saved.
    fn command(
        &self,
        folder: &Folder,
        settings: &Value,
        database: &Path,
    ) -> Result<std::process::Command, Failure> {
        let file = folder.write("home/opencode/opencode.json", &settings.to_string())?;
        // Without these it installs its plugin library from npm, on every call.
        let lock = json!({"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}});
        folder.write("home/opencode/package-lock.json", &lock.to_string())?;
        folder.write("home/opencode/node_modules/.keep", "")?;
        let home = file.ancestors().nth(2).unwrap_or(&file);
        let mut command = self.cli.command(folder)?;
        command
            // The last is the only way to hide `~/.opencode`, whose tools it would load.
            .envs(["XDG_CONFIG_HOME", "XDG_STATE_HOME", "OPENCODE_TEST_HOME"].map(|n| (n, home)))
            .env(settings::DATABASE, database)
            .envs(SWITCHES.map(|name| (name, "1")));
        Ok(command)
    }
}

#[async_trait]
impl CliBackend for OpenCode {
    fn cli(&self) -> &Cli {
        &self.cli
    }

    fn describe(&self) -> Description {
        self.cli.describe(false, Bridge::IS_AVAILABLE)
    }

    async fn probe(&self) -> Probe {
        let own = || self.own.probe(&self.choice, &self.cli);
        match self.cli.require_basics().err().unwrap_or_else(own) {
            probe if probe.readiness != Readiness::Ready => probe,
            ready => self.require_consoles_route().await.err().unwrap_or(ready),
        }
    }

    async fn answer(
        &self,
        request: &Request,
        _: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        // Only this provider's billing has been checked.
        let choice = match &request.model {
            Some(model) => self.choice.with_model(model),
            None => self.choice.clone(),
        };
        let Prompt { system, text } = self.prompt(request);
        let folder = self.cli.folder()?;
        let tools = CallTools::open(request, &folder, &self.cli.config.environment);
        // In a file, because it fills in `{file:…}` and `{env:…}` in the settings themselves.
        folder.write("home/opencode/system.md", &system)?;
        let mut settings = call_settings(tools.bridge());
        settings["enabled_providers"] = json!([choice.provider]);
        settings["provider"] = self.own.provider_settings(&choice);
        let mut command = self.command(&folder, &settings, NO_DATABASE.as_ref())?;
        command
            .args(["run", "--pure", "--format=json", &format!("--agent={AGENT}")])
            // Without a title, it pays for a request to write one.
            .arg("--title=review")
            // Only its log tells of a request that it repeats.
            .args(["--print-logs", "--log-level=INFO"])
            .args(self.cli.config.effort.iter().map(|effort| format!("--variant={effort}")))
            .arg(format!("--model={choice}"));

        let mut reader = output::Reader::default();
        let run = self.cli.stream_with_log(command, text, |line| reader.read(line));
        let ending = self.refreshing_alone(tools.serve_during(run)).await?;
        let reply = Reply { model: Some(choice.to_string()), ..reader.finish(ending)? };
        Ok(tools.complete(reply))
    }
}

fn call_settings(bridge: Option<&Bridge>) -> Value {
    // The later rule wins, and a tool that is denied is not shown to the model.
    let mut permission = json!({"*": "deny"});
    let mut servers = json!({});
    if let Some(bridge) = bridge {
        for name in bridge.server.names(&format!("{SERVER}_")) {
            permission[name] = "allow".into();
        }
        let command = json!([Bridge::PROGRAM, bridge.script.to_string_lossy()]);
        servers[SERVER] = json!({"type": "local", "command": command});
    }
    let agent = json!({"mode": "primary", "prompt": "{file:system.md}", "permission": permission});
    let most = ToolResult::MOST_BYTES;
    json!({
        "agent": {AGENT: agent},
        "permission": permission,
        "mcp": servers,
        "share": "disabled",
        "snapshot": false,
        // A longer result would be moved to a file that the model cannot open.
        "tool_output": {"max_lines": most, "max_bytes": 2 * most},
    })
}
