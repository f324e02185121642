//! The user's own settings for gemini, less their hooks, tools and instructions.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::{HOME, KEY, WHO_IT_SERVES};
use crate::cli::route::{self, Route};
use crate::cli::{Cli, Folder};
use crate::{Failure, Probe, Readiness, dotenv};

const BASE_URL: &str = "GOOGLE_GEMINI_BASE_URL";

/// All of its folder that a call needs. Google's refresh tokens can be used again, so a copy
/// logs nobody out. A keychain's entry does not depend on the folder.
const LOGIN_FILES: [&str; 3] =
    ["oauth_creds.json", "google_accounts.json", "gemini-credentials.json"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Login {
    Google,
    /// The account of a Google Cloud machine.
    Machine,
    Key,
    Vertex,
}

impl Login {
    pub fn setting(self) -> &'static str {
        match self {
            Self::Google => "oauth-personal",
            Self::Machine => "compute-default-credentials",
            Self::Key => "gemini-api-key",
            Self::Vertex => "vertex-ai",
        }
    }

    fn named(setting: &str) -> Option<Self> {
        let all = [Self::Google, Self::Machine, Self::Key, Self::Vertex];
        all.into_iter().find(|login| login.setting() == setting)
    }

    pub fn is_per_token(self) -> bool {
        matches!(self, Self::Key | Self::Vertex)
    }

    fn address_variable(self) -> &'static str {
        match self {
            Self::Google | Self::Machine => "CODE_ASSIST_ENDPOINT",
            Self::Key => BASE_URL,
            Self::Vertex => "GOOGLE_VERTEX_BASE_URL",
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    security: Security,
    model: Model,
    billing: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Security {
    auth: Auth,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Auth {
    selected_type: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Model {
    name: Option<String>,
}

pub struct OwnSettings {
    folder: Option<PathBuf>,
    /// It has no status command. The login found here is imposed on each call.
    pub login: Result<Login, Probe>,
    /// Its choices about credits, and about the queue at Vertex AI.
    pub billing: Option<Value>,
}

impl OwnSettings {
    /// Also gives `cli` their variables and the route.
    pub fn apply(cli: &mut Cli) -> Self {
        let environment = &cli.config.environment;
        let home = environment.get(HOME).map(PathBuf::from).or(environment.home());
        let folder = home.as_ref().map(|home| home.join(".gemini"));
        let file = match home.map_or(Ok(File::default()), |home| read(cli, &home)) {
            Ok(file) => file,
            Err(unreadable) => return Self { folder, login: Err(unreadable), billing: None },
        };
        let login = login(cli, file.security.auth.selected_type.as_deref());
        let environment = &cli.config.environment;
        let address = login.as_ref().ok().and_then(|l| environment.text(l.address_variable()));
        let chosen = environment.text("GEMINI_MODEL").or(file.model.name.as_deref());
        // With `auto` it pays for a second request to choose a model.
        let chosen = chosen.filter(|model| !model.is_empty() && !model.starts_with("auto"));
        cli.route = Route {
            model: cli.config.model.clone().or(chosen.map(String::from)),
            via: address.map(route::origin),
            terms: Vec::from_iter(address.map(String::from)),
            ..Route::default()
        };
        Self { folder, login, billing: file.billing }
    }

    /// A home without the user's GEMINI.md, in which no copy of the call outlasts it.
    pub fn private_home(&self, folder: &Folder) -> Result<PathBuf, Failure> {
        if let Some(own) = &self.folder {
            folder.copy("tmp/.gemini", own, |name| LOGIN_FILES.contains(&name))?;
        }
        // It loads the nearest such file above its folder, where anyone could have put one.
        folder.write("empty/.gemini/.env", "")?;
        Ok(folder.temp())
    }
}

/// As in gemini itself, only the first `.env` counts, and the shell beats it.
fn read(cli: &mut Cli, home: &Path) -> Result<File, Probe> {
    let files = [".gemini/.env", ".env"].map(|name| home.join(name));
    if let Some(file) = files.iter().find(|file| file.is_file()) {
        let text = route::read(file, |text| Ok(text.to_owned()))?;
        for (name, value) in dotenv::variables(&text).rev() {
            if name != HOME && cli.config.environment.get(name).is_none() {
                cli.adopt(name, &value);
            }
        }
    }
    route::read(&home.join(".gemini/settings.json"), route::parse_jsonc::<File>)
}

fn login(cli: &Cli, selected: Option<&str>) -> Result<Login, Probe> {
    let (config, environment) = (&cli.config, &cli.config.environment);
    let is_true = |name| environment.text(name) == Some("true");
    let has_key = environment.get(KEY).is_some() || environment.get(BASE_URL).is_some();
    let from_variables = [
        (Login::Google, is_true("GOOGLE_GENAI_USE_GCA")),
        (Login::Vertex, is_true("GOOGLE_GENAI_USE_VERTEXAI")),
        (Login::Key, has_key),
        (Login::Machine, is_true("CLOUD_SHELL") || is_true("GEMINI_CLI_USE_COMPUTE_ADC")),
    ];
    let from_variables = from_variables.into_iter().find_map(|(login, is)| is.then_some(login));
    let saved =
        selected.map(|name| if name == "gateway" { Some(Login::Key) } else { Login::named(name) });
    let login = match saved.flatten().or(from_variables) {
        _ if config.secret().is_some() => Some(Login::Key),
        // Most Google accounts are no longer served, so an allowed key is meant to replace them.
        Some(Login::Google) if config.allow_api_key && environment.get(KEY).is_some() => {
            Some(Login::Key)
        }
        login => login,
    };
    match login {
        Some(login) if !login.is_per_token() || config.may_bill() => Ok(login),
        Some(_) => Err(Probe::unready(
            Readiness::WouldBillApi,
            "it would bill an API key or a cloud project",
            WHO_IT_SERVES,
        )),
        None => Err(Probe::unready(Readiness::NotLoggedIn, "not logged in", WHO_IT_SERVES)),
    }
}
