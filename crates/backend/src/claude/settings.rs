//! The user's own settings for claude, less their hooks, tools and instructions.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::cli::route::{self, Route};
use crate::cli::{Cli, Folder};
use crate::{Failure, Probe};

pub const FOLDER: &str = "CLAUDE_CONFIG_DIR";
/// Where the login is, if not in [`FOLDER`]. An empty value means the default place.
pub const LOGIN_FOLDER: &str = "CLAUDE_SECURESTORAGE_CONFIG_DIR";
pub const BASE_URL: &str = "ANTHROPIC_BASE_URL";
/// It beats `--effort`.
pub const EFFORT: &str = "CLAUDE_CODE_EFFORT_LEVEL";
pub const OUTPUT_CAP: &str = "CLAUDE_CODE_MAX_OUTPUT_TOKENS";

const VENDOR_ORIGIN: &str = "https://api.anthropic.com";
pub const GATEWAY_TOKEN: &str = "ANTHROPIC_AUTH_TOKEN";
const KEYS: [&str; 2] = [GATEWAY_TOKEN, "ANTHROPIC_API_KEY"];
const KEY_HELPER: &str = "apiKeyHelper";

/// Switches that send every call to another service.
const CLOUDS: [(&str, &str); 7] = [
    ("CLAUDE_CODE_USE_BEDROCK", "Amazon Bedrock"),
    ("CLAUDE_CODE_USE_MANTLE", "Amazon Bedrock"),
    ("CLAUDE_CODE_USE_ANTHROPIC_AWS", "AWS"),
    ("CLAUDE_CODE_USE_VERTEX", "Vertex AI"),
    ("CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "Google Cloud"),
    ("CLAUDE_CODE_USE_FOUNDRY", "Microsoft Foundry"),
    ("CLAUDE_CODE_USE_GATEWAY", "a gateway"),
];

/// Keys of `settings.json` that choose the model and its effort.
const MODEL_KEYS: [&str; 5] =
    ["model", "effortLevel", "modelSettings", "modelOverrides", "alwaysThinkingEnabled"];
const NETWORK_KEYS: [&str; 1] = ["proxyAuthHelper"];
/// Commands that fetch a key, which are carried over only when the settings allow billing.
const BILLING_KEYS: [&str; 4] =
    [KEY_HELPER, "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh"];

/// Names that claude resolves to the newest model of a line.
const ALIASES: [&str; 7] = ["default", "best", "opusplan", "opus", "sonnet", "haiku", "fable"];

/// Its saved copies of an organisation's rules, which must go on applying.
const MANAGED_FILES: [&str; 2] = ["remote-settings", "policy-limits"];

/// `settings.json`, or `.claude.json` with the account and caches.
#[derive(Default, Deserialize, Serialize)]
struct File {
    #[serde(default, skip_serializing)]
    env: Option<BTreeMap<String, Value>>,
    /// Most of `.claude.json`, so it is never held.
    #[serde(default, rename = "projects", skip_serializing)]
    _projects: IgnoredAny,
    #[serde(default, rename = "mcpServers", skip_serializing)]
    _servers: IgnoredAny,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Default)]
pub struct OwnSettings {
    folder: PathBuf,
    /// The file that each carried variable came from.
    sources: BTreeMap<String, PathBuf>,
    /// What is carried over from `settings.json`, other than variables.
    keys: Map<String, Value>,
    state: File,
}

fn read_json<T: DeserializeOwned + Default>(path: &Path) -> Result<T, Probe> {
    route::read(path, |text| serde_json::from_str(text).map_err(|error| error.line()))
}

impl OwnSettings {
    /// Also gives `cli` their variables and the route.
    pub fn apply(cli: &mut Cli) -> Self {
        let own = Self::read(cli);
        cli.route = own.as_ref().map_or_else(|why| Route::blocked(why.clone()), |o| o.route(cli));
        own.unwrap_or_default()
    }

    fn read(cli: &mut Cli) -> Result<Self, Probe> {
        let environment = &cli.config.environment;
        let named = environment.get(FOLDER).map(PathBuf::from);
        let Some(base) = named.clone().or(environment.home()) else { return Ok(Self::default()) };
        let folder = named.unwrap_or(base.join(".claude"));
        let old_state_file = Some(folder.join(".config.json")).filter(|file| file.exists());
        let files =
            [old_state_file.unwrap_or(base.join(".claude.json")), folder.join("settings.json")];
        let [mut state, mut settings]: [File; 2] = [read_json(&files[0])?, read_json(&files[1])?];

        // As in claude itself, `settings.json` beats `.claude.json`, and both beat the shell.
        let mut sources = BTreeMap::new();
        for (path, file) in files.iter().zip([&mut state, &mut settings]) {
            for (name, value) in file.env.take().into_iter().flatten() {
                let value = value.as_str().map_or_else(|| value.to_string(), String::from);
                if ![FOLDER, LOGIN_FOLDER].contains(&&*name) && cli.adopt(&name, &value) {
                    sources.insert(name, path.clone());
                }
            }
        }
        // Our own settings beat all three.
        if cli.config.effort.is_some() {
            cli.config.environment.remove(EFFORT);
        }
        if cli.config.max_output_tokens.is_some() {
            cli.config.environment.remove(OUTPUT_CAP);
        }
        let carried = [&MODEL_KEYS[..], &NETWORK_KEYS, &BILLING_KEYS].concat();
        settings.rest.retain(|key, value| carried.contains(&&**key) && !value.is_null());
        Ok(Self { folder, sources, keys: settings.rest, state })
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.keys.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    fn route(&self, cli: &Cli) -> Route {
        let (config, environment) = (&cli.config, &cli.config.environment);
        let is_on = |name: &str| {
            let value = environment.text(name).unwrap_or_default().trim().to_lowercase();
            matches!(&*value, "1" | "true" | "yes" | "on")
        };
        let cloud = CLOUDS.into_iter().find(|(switch, _)| is_on(switch));
        let gateway = environment.text(BASE_URL).map(route::origin).filter(|o| o != VENDOR_ORIGIN);

        // A key in the shell is a stray one, unless it goes with a gateway.
        let is_meant = |name: &&str| gateway.is_some() || self.sources.contains_key(*name);
        let key = KEYS.into_iter().filter(is_meant).find(|name| environment.get(name).is_some());
        let placed = |name: &str| match self.sources.get(name) {
            Some(file) => format!("{name} in {}", file.display()),
            None => format!("{name} in the environment"),
        };
        let helper = self
            .text(KEY_HELPER)
            .map(|_| format!("{KEY_HELPER} in {}", self.folder.join("settings.json").display()));
        let unallowed_payer = match cloud {
            _ if config.allow_api_key => None,
            Some((switch, _)) => Some(placed(switch)),
            None => key.map(placed).or(helper).filter(|_| !config.may_bill()),
        };

        let model = self.model(cli);
        let is_newest = model.as_deref().is_none_or(|model| ALIASES.contains(&model));
        // A cloud's aliases lag behind the vendor's.
        let context_tokens = match is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT") {
            true => Some(200_000),
            false => (is_newest && cloud.is_none()).then_some(1_000_000),
        };
        let per_model = || {
            let settings = self.keys.get("modelSettings")?.get(model.as_deref()?)?;
            settings["effortLevel"].as_str()
        };
        let effort = environment.text(EFFORT).or_else(per_model).or(self.text("effortLevel"));
        let variables = environment.listed(&[BASE_URL, "ANTHROPIC_DEFAULT_*", "MAX_THINKING_*"]);
        let keys = MODEL_KEYS.iter().filter_map(|key| self.keys.get(*key)).map(Value::to_string);
        Route {
            effort: config.effort.clone().or(effort.map(String::from)),
            model,
            context_tokens,
            via: cloud.map(|(_, name)| name.to_owned()).or(gateway),
            terms: variables.map(|(name, value)| format!("{name}={value}")).chain(keys).collect(),
            obstacle: unallowed_payer.map(|payer| route::would_bill(&payer, "remove that")),
        }
    }

    /// A gateway's users map the aliases to its models, which may be another vendor's.
    fn model(&self, cli: &Cli) -> Option<String> {
        let environment = &cli.config.environment;
        let chosen = (cli.config.model.as_deref())
            .or(environment.text("ANTHROPIC_MODEL"))
            .or(self.text("model"))
            .or(environment.text("ANTHROPIC_DEFAULT_MODEL"));
        let lines = match chosen.map(|model| model.trim_end_matches("[1m]")) {
            None | Some("default" | "best") => vec!["opus", "sonnet"],
            Some("opusplan") => vec!["sonnet"],
            Some(alias) => vec![alias],
        };
        let mapped = |line: &&str| {
            environment.text(&format!("ANTHROPIC_DEFAULT_{}_MODEL", line.to_uppercase()))
        };
        lines.iter().find_map(mapped).or(chosen).map(String::from)
    }

    /// The file for `--settings`, if there is anything to carry over. It repeats the variables,
    /// because those in the user's `.claude.json` would otherwise beat them.
    pub fn write(&self, cli: &Cli, folder: &Folder) -> Result<Option<PathBuf>, Failure> {
        let mut keys = self.keys.clone();
        keys.retain(|key, _| cli.config.allow_api_key || !BILLING_KEYS.contains(&&**key));
        let is_carried = |name: &str| self.sources.contains_key(name);
        let mut variables: BTreeMap<_, _> = cli.variables().collect();
        variables.retain(|name, _| name.to_str().is_some_and(is_carried));
        let variables = variables.iter().map(|(name, value)| {
            (name.to_string_lossy().into_owned(), Value::from(value.to_string_lossy()))
        });
        let variables: Map<_, _> = variables.collect();
        if !variables.is_empty() {
            keys.insert("env".into(), variables.into());
        }
        let is_needed = !keys.is_empty();
        is_needed.then(|| folder.write("settings.json", &json!(keys).to_string())).transpose()
    }

    /// Gives claude a folder of its own, and leaves the login and its lock where they are. No flag
    /// stops it from obeying `env` in `.claude.json`, or from telling the model the account's email.
    pub fn use_private_folder(
        &self,
        command: &mut Command,
        cli: &Cli,
        folder: &Folder,
    ) -> Result<PathBuf, Failure> {
        let mut state = json!(self.state);
        if let Some(account) = state.get_mut("oauthAccount").and_then(Value::as_object_mut) {
            account.insert("emailAddress".into(), "".into());
            // Otherwise it looks the account up again.
            let now = jiff::Timestamp::now().as_millisecond();
            account.insert("profileFetchedAt".into(), now.into());
        }
        let mut private = folder.write("claude/.claude.json", &state.to_string())?;
        private.pop();
        let is_managed = |name: &str| MANAGED_FILES.iter().any(|start| name.starts_with(start));
        folder.copy("claude", &self.folder, is_managed)?;
        let environment = &cli.config.environment;
        if environment.listed(&[LOGIN_FOLDER]).next().is_none() {
            command.env(LOGIN_FOLDER, environment.get(FOLDER).unwrap_or_default());
        }
        command.env(FOLDER, &private);
        Ok(private)
    }
}
