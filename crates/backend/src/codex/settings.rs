//! The user's own settings for codex, less their hooks, tools and instructions.

use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, InlineTable, Item, Value};

use super::home;
use crate::cli::route::{self, Route};
use crate::cli::{Cli, Flag};
use crate::failure::excerpt;
use crate::{Probe, Readiness, dotenv};

pub const LOGIN_STORE: &str = "cli_auth_credentials_store";
pub const PROVIDERS: &str = "model_providers";
const PROVIDER: &str = "model_provider";
const BASE_URL: &str = "openai_base_url";

/// It applies in spite of `--ignore-user-config`, but our choice of provider would beat it.
const SYSTEM_FILE: &str = "/etc/codex/config.toml";

/// Passed on as they are.
const CARRIED: [&str; 3] = [BASE_URL, "chatgpt_base_url", "model_context_window"];
/// Built-in providers that run on this machine.
const LOCAL: [&str; 2] = ["ollama", "lmstudio"];

/// Its own default is `low`, which is too hasty for a review.
const DEFAULT_EFFORT: &str = "medium";

/// Other users can read a command line, so a provider's secrets travel in variables.
const KEY_VARIABLE: &str = "CHALLENGE_PLANS_PROVIDER_KEY";
const SAVED_KEY: &str = "experimental_bearer_token";
const CREDENTIALS: [&str; 5] = ["env_key", SAVED_KEY, "auth", "aws", "gateway_oauth"];

/// A provider other than OpenAI.
struct Provider {
    id: String,
    /// Empty for one that is built in.
    table: InlineTable,
}

#[derive(Default)]
pub struct OwnSettings {
    keys: InlineTable,
    provider: Option<Provider>,
}

fn read_toml(path: &Path) -> Result<InlineTable, Probe> {
    route::read(path, |text| match text.parse::<DocumentMut>() {
        Ok(document) => Ok(document.into_table().into_inline_table()),
        Err(error) => {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            Err(before.filter(|&byte| byte == b'\n').count() + 1)
        }
    })
}

/// Lays `upper` over `lower`, and leaves out comments and line breaks.
fn merge(lower: &mut InlineTable, upper: InlineTable) {
    for (key, mut value) in upper {
        value.decor_mut().clear();
        match value {
            Value::InlineTable(table) => {
                let below = lower.remove(&key).and_then(|old| Item::from(old).into_table().ok());
                let mut merged = below.unwrap_or_default().into_inline_table();
                merge(&mut merged, table);
                lower.insert(key, merged.into())
            }
            Value::Array(mut items) => {
                items.fmt();
                lower.insert(key, items.into())
            }
            value => lower.insert(key, value),
        };
    }
}

/// Without it codex makes up to 30 attempts, and each may be paid for.
fn limit_retries(provider: &mut InlineTable) {
    provider.insert("request_max_retries", 0.into());
    provider.insert("stream_max_retries", 1.into());
}

/// The flags that define a provider and choose it. Codex would split an id at a dot.
fn choose(id: &str, table: &InlineTable) -> [Flag; 2] {
    let id = id.replace(['.', '='], "-");
    [format!("{PROVIDERS}.{id}={table}"), format!("{PROVIDER}={}", super::quoted(&id))]
        .map(|setting| Flag::under("-c", PROVIDERS, setting))
}

impl OwnSettings {
    /// Also gives `cli` the route, and the variables that the provider needs.
    pub fn apply(cli: &mut Cli) -> Self {
        let user_file = home::find(&cli.config.environment).map(|home| home.join("config.toml"));
        let system_file = cfg!(unix).then(|| PathBuf::from(SYSTEM_FILE));
        let (mut own, mut source) = (Self::default(), PathBuf::new());
        for file in system_file.into_iter().chain(user_file) {
            match read_toml(&file) {
                Ok(keys) => {
                    source = if keys.contains_key(PROVIDER) { file } else { source };
                    merge(&mut own.keys, keys);
                }
                Err(unreadable) => {
                    cli.route = Route::blocked(unreadable);
                    return Self::default();
                }
            }
        }
        own.provider = own.text(PROVIDER).filter(|id| *id != "openai").map(|id| {
            let table = own.keys.get(PROVIDERS).and_then(|all| all.as_inline_table()?.get(id));
            let table = table.and_then(Value::as_inline_table).cloned().unwrap_or_default();
            Provider { id: id.to_owned(), table }
        });
        cli.route = own.route(cli);
        if let Some(provider) = &mut own.provider {
            cli.route.obstacle = provider.prepare(cli, &source).err();
        }
        own
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.keys.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    fn route(&self, cli: &Cli) -> Route {
        let chosen = |ours: &Option<String>, key| ours.clone().or(self.text(key).map(String::from));
        let address = match &self.provider {
            Some(provider) => provider.text("base_url"),
            None => self.text(BASE_URL),
        };
        let id = self.provider.as_ref().map(|provider| provider.id.as_str());
        let window = self.keys.get("model_context_window").and_then(Value::as_integer);
        Route {
            model: chosen(&cli.config.model, "model"),
            effort: chosen(&cli.config.effort, "model_reasoning_effort"),
            context_tokens: window.and_then(|tokens| tokens.try_into().ok()).filter(|&n| n > 0),
            via: address.map(route::origin).or(id.map(excerpt)),
            terms: address.into_iter().chain(id).map(String::from).collect(),
            obstacle: None,
        }
    }

    pub fn effort(cli: &Cli) -> &str {
        cli.route.effort.as_deref().unwrap_or(DEFAULT_EFFORT)
    }

    /// Whether a call is paid for by what `codex login` saved.
    pub fn uses_login(&self) -> bool {
        self.provider.as_ref().is_none_or(Provider::uses_login)
    }

    pub fn is_local(&self) -> bool {
        self.provider.as_ref().is_some_and(Provider::is_local)
    }

    /// `version` is codex's own, if it is known.
    pub fn flags(&self, version: Option<&str>) -> Vec<Flag> {
        let carried = |key| Some(Flag::under("-c", key, format!("{key}={}", self.keys.get(key)?)));
        let mut flags: Vec<_> = CARRIED.into_iter().filter_map(carried).collect();
        match (&self.provider, version) {
            (Some(Provider { id, table }), _) => {
                let [definition, choice] = choose(id, table);
                flags.extend((!table.is_empty()).then_some(definition).into_iter().chain([choice]));
            }
            (None, Some(version)) => {
                flags.extend(choose("review", &self.openai_provider(version)).map(Flag::optional));
            }
            (None, None) => {}
        }
        flags
    }

    /// The built-in provider's retries cannot be limited, so this copies its address, login and
    /// headers. The service offers new models only to a `version` that is new enough.
    fn openai_provider(&self, version: &str) -> InlineTable {
        let from_variables =
            [("OpenAI-Organization", "OPENAI_ORGANIZATION"), ("OpenAI-Project", "OPENAI_PROJECT")];
        let mut provider = InlineTable::from_iter([
            ("name", Value::from("OpenAI")),
            ("requires_openai_auth", true.into()),
            ("http_headers", InlineTable::from_iter([("version", version)]).into()),
            ("env_http_headers", InlineTable::from_iter(from_variables).into()),
        ]);
        provider.extend(self.text(BASE_URL).map(|url| ("base_url", url)));
        limit_retries(&mut provider);
        provider
    }
}

impl Provider {
    fn text(&self, key: &str) -> Option<&str> {
        self.table.get(key)?.as_str()
    }

    /// A provider's own key beats the login.
    fn uses_login(&self) -> bool {
        self.table.get("requires_openai_auth").and_then(Value::as_bool) == Some(true)
            && !CREDENTIALS.iter().any(|key| self.table.contains_key(key))
    }

    fn is_local(&self) -> bool {
        LOCAL.contains(&self.id.as_str())
    }

    /// Checks that it may be paid, and hands `cli` its key and headers. `source` chose it.
    fn prepare(&mut self, cli: &mut Cli, source: &Path) -> Result<(), Probe> {
        let name = format!("the provider `{}` in {}", self.id, source.display());
        let is_users = self.table.contains_key("base_url") && !self.table.contains_key("aws");
        let given_key = cli.config.secret().filter(|_| is_users && !self.uses_login());
        let given_key = given_key.map(String::from);
        if !(self.uses_login()
            || self.is_local()
            || cli.config.allow_api_key
            || given_key.is_some())
        {
            return Err(route::would_bill(&name, "remove `model_provider` there"));
        }

        let saved_key = self.table.remove(SAVED_KEY).and_then(|key| key.as_str().map(String::from));
        let saved_key = saved_key.filter(|_| !self.table.contains_key("env_key"));
        if let Some(key) = given_key.or(saved_key) {
            self.table.remove("auth");
            self.table.insert("env_key", KEY_VARIABLE.into());
            cli.pass(KEY_VARIABLE, Some(&key));
        }
        if let Some(variable) = self.text("env_key") {
            cli.pass(variable, None);
            if !is_defined(cli, variable) {
                let variable = excerpt(variable);
                let detail = format!("{variable} is not set, and {} needs it", excerpt(&name));
                return Err(Probe::unready(
                    Readiness::NotLoggedIn,
                    detail,
                    format!("set {variable}"),
                ));
            }
        }
        self.move_headers_to_variables(cli);
        if is_users {
            limit_retries(&mut self.table);
        }
        Ok(())
    }

    fn move_headers_to_variables(&mut self, cli: &mut Cli) {
        let mut take = |key| match self.table.remove(key) {
            Some(Value::InlineTable(headers)) => headers,
            _ => InlineTable::new(),
        };
        let (fixed, mut named) = (take("http_headers"), take("env_http_headers"));
        named.iter().filter_map(|(_, name)| name.as_str()).for_each(|name| cli.pass(name, None));
        for (number, (header, value)) in fixed.iter().enumerate() {
            // A header from a variable beats a fixed one.
            if !named.get(header).and_then(Value::as_str).is_some_and(|name| is_defined(cli, name))
            {
                let variable = format!("CHALLENGE_PLANS_HEADER_{number}_KEY");
                cli.pass(&variable, value.as_str());
                named.insert(header, variable.into());
            }
        }
        if !named.is_empty() {
            self.table.insert("env_http_headers", named.into());
        }
    }
}

/// Codex also reads `.env` in its folder.
fn is_defined(cli: &Cli, variable: &str) -> bool {
    let environment = &cli.config.environment;
    let in_file = |home: PathBuf| {
        let found = |text: &str| Ok(dotenv::variables(text).any(|(name, _)| name == variable));
        route::read(&home.join(".env"), found).unwrap_or_default()
    };
    environment.get(variable).is_some() || home::find(environment).is_some_and(in_file)
}
