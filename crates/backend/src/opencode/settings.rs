//! Which of OpenCode's providers a call goes to, and who pays for it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};
use verdict::Family;

use super::LOG_IN;
use crate::cli::{Cli, route};
use crate::failure::excerpt;
use crate::model::family_of;
use crate::{Billing, Environment, Probe, Readiness};

pub const DATABASE: &str = "OPENCODE_DB";

const COPILOT: &str = "github-copilot";
/// OpenCode's own logins for a subscription. Any other login is taken to bill per token.
const SUBSCRIPTIONS: [&str; 2] = [COPILOT, "openai"];
/// Parts of the names of providers whose key belongs to a plan with a fixed price.
const PLANS: [&str; 3] = ["opencode-go", "-coding-plan", "-for-coding"];

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Login {
    OAuth {
        /// In milliseconds since 1970.
        #[serde(default)]
        expires: i64,
    },
    #[serde(other)]
    Key,
}

/// A model, and the provider that serves it.
#[derive(Clone)]
pub struct Choice {
    pub provider: String,
    model: String,
}

impl Choice {
    pub fn with_model(&self, model: &str) -> Self {
        let model = model.strip_prefix(&format!("{}/", self.provider)).unwrap_or(model);
        Self { provider: self.provider.clone(), model: model.to_owned() }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.provider, self.model)
    }
}

/// What some settings say about where a call goes.
#[derive(PartialEq, Eq)]
pub struct Destination {
    pub is_enabled: bool,
    /// If it is not the provider's usual one.
    pub address: Option<String>,
}

impl Destination {
    pub fn in_settings(settings: &Value, Choice { provider, model }: &Choice) -> Self {
        let own = &settings["provider"][provider];
        let places =
            [&own["options"]["baseURL"], &own["models"][model]["provider"]["api"], &own["api"]];
        let address = places.into_iter().find_map(Value::as_str).map(String::from);
        Self { is_enabled: is_enabled(settings, provider), address }
    }
}

fn is_enabled(settings: &Value, provider: &str) -> bool {
    let lists = |key| Some(settings.get(key)?.as_array()?.iter().any(|name| name == provider));
    lists("disabled_providers") != Some(true) && lists("enabled_providers") != Some(false)
}

#[derive(Default)]
pub struct OwnSettings {
    database: Option<PathBuf>,
    logins: BTreeMap<String, Login>,
    logins_file: PathBuf,
    /// Its user-wide settings, merged.
    file: Value,
}

impl OwnSettings {
    /// A file that cannot be read becomes the route's obstacle.
    pub fn read(cli: &mut Cli) -> Self {
        let mut own = Self::default();
        cli.route.obstacle = own.load(&cli.config.environment).err();
        own
    }

    fn load(&mut self, environment: &Environment) -> Result<(), Probe> {
        let path = |variable| environment.get(variable).map(PathBuf::from);
        let in_home = |name| Some(environment.home()?.join(name));
        let folder = |variable, usual| Some(path(variable).or(in_home(usual))?.join("opencode"));
        if let Some(data) = folder("XDG_DATA_HOME", ".local/share") {
            self.database = Some(data.join(path(DATABASE).unwrap_or("opencode.db".into())));
            self.logins_file = data.join("auth.json");
            self.logins = route::read(&self.logins_file, route::parse_jsonc)?;
        }
        let within = |folder: Option<PathBuf>, names: &[&str]| -> Vec<PathBuf> {
            folder.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))).collect()
        };
        let names = ["config.json", "opencode.json", "opencode.jsonc"];
        let files = [
            within(folder("XDG_CONFIG_HOME", ".config"), &names),
            Vec::from_iter(path("OPENCODE_CONFIG")),
            within(in_home(".opencode"), &names[1..]),
            within(path("OPENCODE_CONFIG_DIR"), &names[1..]),
        ];
        for file in files.concat() {
            merge(&mut self.file, route::read(&file, route::parse_jsonc)?);
        }
        if let Some(text) = environment.text("OPENCODE_CONFIG_CONTENT") {
            let (detail, fix) = ("OPENCODE_CONFIG_CONTENT cannot be read", "correct or unset it");
            let broken = |_| Probe::unready(Readiness::Broken, detail, fix);
            merge(&mut self.file, route::parse_jsonc(text).map_err(broken)?);
        }
        Ok(())
    }

    pub fn database(&self) -> Option<&Path> {
        self.database.as_deref().filter(|file| file.is_file())
    }

    pub fn model(&self) -> Option<&str> {
        self.file["model"].as_str()
    }

    /// A model without a provider goes to a subscription that serves it, or else to another login.
    pub fn choose(&self, model: &str) -> Choice {
        if let Some((provider, model)) = model.split_once('/') {
            return Choice { provider: provider.into(), model: model.into() };
        }
        let is_claude = family_of(model) == Some(Family::claude());
        let providers: &[&str] = match family_of(model) {
            Some(family) if family == Family::gpt() => &["openai", COPILOT, "opencode"],
            _ if is_claude => &[COPILOT, "anthropic", "opencode"],
            _ => &[COPILOT, "opencode"],
        };
        let usable = providers.iter().filter(|name| is_enabled(&self.file, name));
        let logged_in = usable.filter(|name| self.logins.contains_key(**name));
        let provider =
            *logged_in.min_by_key(|name| !self.is_subscription(name)).unwrap_or(&COPILOT);
        // Only Copilot writes Claude's versions with a dot.
        let model = match is_claude && provider != COPILOT {
            true => model.replace('.', "-"),
            false => model.to_owned(),
        };
        Choice { provider: provider.into(), model }
    }

    /// Whether a call that starts now would refresh its login. Copilot's is never refreshed.
    pub fn needs_refresh(&self, Choice { provider, .. }: &Choice) -> bool {
        let logins: BTreeMap<String, Login> =
            route::read(&self.logins_file, route::parse_jsonc).unwrap_or_default();
        let now = jiff::Timestamp::now().as_millisecond();
        provider != COPILOT
            && matches!(logins.get(provider), Some(Login::OAuth { expires }) if *expires < now)
    }

    fn is_subscription(&self, provider: &str) -> bool {
        let has_key = !self.file["provider"][provider]["options"]["apiKey"].is_null();
        let login = self.logins.get(provider);
        match PLANS.iter().any(|part| provider.contains(part)) {
            true => has_key || login.is_some(),
            false => {
                !has_key
                    && matches!(login, Some(Login::OAuth { .. }))
                    && SUBSCRIPTIONS.contains(&provider)
            }
        }
    }

    /// The user's address, headers and models for this provider.
    pub fn provider_settings(&self, Choice { provider, .. }: &Choice) -> Value {
        self.file["provider"].get(provider).map_or(json!({}), |own| json!({provider: own}))
    }

    /// Gives `cli` the route, and the variables that the provider needs.
    pub fn route(&self, choice: &Choice, cli: &mut Cli) {
        let settings = self.provider_settings(choice).to_string();
        let named = settings.split("{env:").skip(1).filter_map(|rest| rest.split('}').next());
        named.for_each(|name| cli.pass(name, None));
        if cli.config.allow_api_key {
            cli.pass(&key_variable(&choice.provider), None);
        }
        let Destination { address, .. } = Destination::in_settings(&self.file, choice);
        cli.route.via = address.as_deref().map(route::origin);
        cli.route.model = Some(choice.to_string());
        cli.route.terms.push(settings);
    }

    pub fn probe(&self, choice: &Choice, cli: &Cli) -> Probe {
        let (provider, own) = (excerpt(&choice.provider), &self.file["provider"][&choice.provider]);
        let broken = |detail| Probe::unready(Readiness::Broken, detail, "set another `model`");
        if !is_enabled(&self.file, &choice.provider) {
            return broken(format!("its settings switch the provider {provider} off"));
        }
        // It never says which model answered, so this is the only sign of another family.
        if let Some(real) = own["models"][&choice.model]["id"].as_str()
            && family_of(&choice.model)
                .is_some_and(|named| family_of(real).is_some_and(|f| f != named))
        {
            return broken(format!("its settings make that name stand for {}", excerpt(real)));
        }
        let has_access = self.logins.contains_key(&choice.provider)
            || !own.is_null()
            || cli.config.environment.get(&key_variable(&choice.provider)).is_some();
        if self.is_subscription(&choice.provider) {
            Probe::ready(Billing::Subscription, format!("logged in to {provider}"))
        } else if cli.config.may_bill() {
            Probe::ready(Billing::PerToken, format!("using {provider}"))
        } else if has_access {
            let or_else = format!("{LOG_IN} and choose GitHub Copilot or ChatGPT");
            route::would_bill(&format!("your account at {provider}"), &or_else)
        } else {
            Probe::unready(Readiness::NotLoggedIn, format!("not logged in to {provider}"), LOG_IN)
        }
    }
}

/// Where most providers' keys are looked for. `api_key_env` names any other.
fn key_variable(provider: &str) -> String {
    format!("{}_API_KEY", provider.to_uppercase().replace('-', "_"))
}

fn merge(base: &mut Value, later: Value) {
    match (base, later) {
        (Value::Object(base), Value::Object(later)) => {
            for (key, value) in later {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (_, Value::Null) => {}
        (base, later) => *base = later,
    }
}
