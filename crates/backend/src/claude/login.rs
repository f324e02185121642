//! Whether claude is logged in, and who would pay for a call.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use serde::Deserialize;

use super::settings::GATEWAY_TOKEN;
use super::{Claude, TOKEN, unknown_option};
use crate::cli::{Cli, route};
use crate::failure::excerpt;
use crate::{Billing, Failure, Probe, Readiness};

pub const LOG_IN: &str = "run `claude auth login`";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    logged_in: bool,
    auth_method: Option<Method>,
    api_provider: Option<String>,
    api_key_source: Option<String>,
    subscription_type: Option<String>,
    config_directory: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Method {
    #[serde(rename = "claude.ai")]
    Subscription,
    OauthToken,
    #[serde(other)]
    Other,
}

/// With the flags of a call, it reports the login that a call would use. A release too old for
/// them stops here, before it can take `auth` for a prompt.
///
/// Also says whether a script that wraps claude has replaced our private folder with its own.
async fn status(claude: &Claude) -> Result<(Status, bool), Probe> {
    let cli = &claude.cli;
    let broken = |cause: &str| cli.broken(cause, "auth status");
    let failed = |failure: Failure| broken(&failure.message);
    let folder = cli.folder().map_err(failed)?;
    let (mut command, private) = claude.command(&folder).map_err(failed)?;
    command.args(["auth", "status"]);
    let (stdout, ending) = cli.run_briefly(command, "").await.map_err(failed)?;
    // A version manager's shim may print a notice first.
    let json = &stdout[stdout.iter().position(|&byte| byte == b'{').unwrap_or_default()..];
    let status: Status =
        serde_json::from_slice(json).map_err(|_| match unknown_option(&ending.stderr) {
            Some(flag) => cli.unsupported(flag),
            None => broken(&ending.cause()),
        })?;
    let resolve = |folder: &Option<PathBuf>| folder.as_ref()?.canonicalize().ok();
    let folders = resolve(&private).zip(resolve(&status.config_directory));
    Ok((status, folders.is_some_and(|(ours, used)| ours != used)))
}

/// Tries a private folder first, and settles on the user's own only if the login needs it.
async fn find_login(claude: &Claude) -> Result<Status, Probe> {
    let (found, is_replaced) = status(claude).await?;
    if (found.logged_in && !is_replaced) || claude.needs_own_folder.swap(true, Ordering::Relaxed) {
        return Ok(found);
    }
    let found = status(claude).await.map(|(status, _)| status);
    let is_needed = found.as_ref().is_ok_and(|status| status.logged_in);
    claude.needs_own_folder.store(is_needed, Ordering::Relaxed);
    found
}

fn logged_out(cli: &Cli) -> Probe {
    let has = |name: &&str| cli.config.environment.get(name).is_some();
    let fix = match ["ANTHROPIC_API_KEY", GATEWAY_TOKEN].into_iter().find(has) {
        Some(key) => format!("{LOG_IN}, or set `allow_api_key: true` to bill {key}"),
        None if has(&"CLAUDECODE") => format!(
            "{LOG_IN} in a terminal: Claude Code does not pass {TOKEN} or the desktop app's login \
             on to its commands, hooks and servers, so the CLI needs a stored login of its own"
        ),
        None => LOG_IN.to_owned(),
    };
    Probe::unready(Readiness::NotLoggedIn, "not logged in", fix)
}

pub async fn check(claude: &Claude) -> Result<Probe, Probe> {
    let cli = &claude.cli;
    cli.require_basics()?;
    let status = find_login(claude).await?;
    if !status.logged_in {
        return Err(logged_out(cli));
    }
    let passes =
        |variable| cli.variables().any(|(name, value)| name == variable && !value.is_empty());
    let key = status.api_key_source.filter(|source| source != "none");
    let cloud = status.api_provider.filter(|provider| provider != "firstParty");
    let payer = match (key.or(cloud), status.auth_method) {
        (Some(payer), _) => payer,
        (None, Some(Method::Subscription)) => {
            let plan = status.subscription_type.map(|plan| format!(" ({} plan)", excerpt(&plan)));
            let detail = format!("logged in{}", plan.unwrap_or_default());
            return Ok(Probe::ready(Billing::Subscription, detail));
        }
        // A gateway's token is reported just like a subscription's.
        (None, Some(Method::OauthToken)) if passes(GATEWAY_TOKEN) => GATEWAY_TOKEN.to_owned(),
        (None, Some(Method::OauthToken)) => {
            let billing = if passes(TOKEN) { Billing::Subscription } else { Billing::Unknown };
            return Ok(Probe::ready(billing, "logged in with a token"));
        }
        (None, _) => "an API account".to_owned(),
    };
    if cli.config.may_bill() {
        Ok(Probe::ready(Billing::PerToken, format!("using {}", excerpt(&payer))))
    } else {
        Err(would_bill(&payer))
    }
}

pub fn would_bill(payer: &str) -> Probe {
    route::would_bill(payer, &format!("{LOG_IN} with your subscription"))
}
