//! What a call takes from Copilot's own folder: the login, the proxy, the model and its effort.

use std::path::PathBuf;

use serde_json::{Map, Value};

use crate::cli::route::{self, Route};
use crate::cli::{Cli, Folder};
use crate::{Failure, Probe, Readiness};

pub const HOME: &str = "COPILOT_HOME";
const PROVIDER: &str = "COPILOT_PROVIDER_BASE_URL";

/// Who is logged in, and their tokens where there is no keychain. Older releases wrote the second
/// spelling.
#[rustfmt::skip]
const LOGIN: &[&str] = &[
    "lastLoggedInUser", "last_logged_in_user", "loggedInUsers", "logged_in_users",
    "copilotTokens", "copilot_tokens", "authTokens",
];
const SETTINGS: &[&str] =
    &["storeTokenPlaintext", "store_token_plaintext", "proxyUrl", "proxyKerberosServicePrincipal"];

/// Both of its files, since settings used to be kept with the login.
#[derive(Default)]
pub struct OwnSettings(Map<String, Value>);

impl OwnSettings {
    /// Also gives `cli` the route.
    pub fn apply(cli: &mut Cli) -> Self {
        let (config, environment) = (&cli.config, &cli.config.environment);
        let usual = || Some(environment.home()?.join(".copilot"));
        let home = environment.get(HOME).map(PathBuf::from).or_else(usual);
        let files =
            home.iter().flat_map(|home| ["config.json", "settings.json"].map(|f| home.join(f)));
        let (mut own, mut obstacle) = (Self::default(), None);
        for file in files {
            match route::read::<Map<_, _>>(&file, route::parse_jsonc) {
                Ok(keys) => own.0.extend(keys),
                Err(broken) => obstacle = Some(broken),
            }
        }
        let text = |key: &str| own.0.get(key).and_then(Value::as_str);
        let own_model = environment.text("COPILOT_MODEL").or(text("model"));
        let model = config.model.as_deref().or(own_model);
        // Another model may not have that level.
        let own_effort = text("effortLevel").filter(|_| model == own_model);
        cli.route = Route {
            model: model.map(String::from),
            effort: config.effort.as_deref().or(own_effort).map(String::from),
            via: environment.text("COPILOT_API_URL").map(route::origin),
            obstacle: obstacle.or(environment.get(PROVIDER).map(|_| own_provider())),
            ..Route::default()
        };
        own
    }

    /// A folder with a copy of the login, and no hooks, plugins, servers, instructions or history.
    pub fn private_home(&self, folder: &Folder) -> Result<PathBuf, Failure> {
        let only = |keys: &[&str]| {
            let kept = self.0.iter().filter(|(key, _)| keys.contains(&key.as_str()));
            Value::Object(kept.map(|(key, value)| (key.clone(), value.clone())).collect())
        };
        folder.write("copilot/settings.json", &only(SETTINGS).to_string())?;
        let mut home = folder.write("copilot/config.json", &only(LOGIN).to_string())?;
        home.pop();
        Ok(home)
    }
}

/// Its server mode ignores that variable, and would send the document to GitHub instead.
fn own_provider() -> Probe {
    Probe::unready(
        Readiness::Broken,
        format!("{PROVIDER} sends its calls to another provider, not to your subscription"),
        format!(
            "give that provider a backend of kind openai or anthropic; or, to use the \
             subscription, set `command: [env, {PROVIDER}=, copilot]`"
        ),
    )
}
