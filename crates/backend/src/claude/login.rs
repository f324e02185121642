//! Whether claude is logged in, and who would pay for a call.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{ISOLATION, unknown_option};
use crate::cli::Cli;
use crate::failure::excerpt;
use crate::{Billing, Environment, Probe, Readiness};

pub const LOG_IN: &str = "run `claude auth login`";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    logged_in: bool,
    auth_method: Option<Method>,
    api_provider: Option<String>,
    api_key_source: Option<String>,
    subscription_type: Option<String>,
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

pub async fn check(cli: &Cli) -> Result<Probe, Probe> {
    cli.require_basics()?;
    // With the flags of a call, it reports the login that a call would use. A release too old
    // for them stops here, before it can take `auth` for a prompt.
    let arguments = [&ISOLATION[..], &["auth", "status"]].concat();
    let broken = |cause: &str| cli.broken(cause, "auth status");
    let (stdout, ending) = cli.ask(&arguments).await.map_err(|failure| broken(&failure.message))?;
    // A version manager's shim may print a notice first.
    let json = &stdout[stdout.iter().position(|&byte| byte == b'{').unwrap_or_default()..];
    let status: Status =
        serde_json::from_slice(json).map_err(|_| match unknown_option(&ending.stderr) {
            Some(flag) => cli.unsupported(flag),
            None => broken(&ending.cause()),
        })?;

    let environment = &cli.config.environment;
    if !status.logged_in {
        let fix = match environment.get("ANTHROPIC_API_KEY") {
            Some(_) => format!("{LOG_IN}, or set `allow_api_key: true` to bill ANTHROPIC_API_KEY"),
            None => LOG_IN.to_owned(),
        };
        return Err(Probe::unready(Readiness::NotLoggedIn, "not logged in", fix));
    }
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
        (None, Some(Method::OauthToken)) if has_gateway_token(cli) => GATEWAY_TOKEN.to_owned(),
        (None, Some(Method::OauthToken)) => {
            let is_ours = environment.get("CLAUDE_CODE_OAUTH_TOKEN").is_some();
            let billing = if is_ours { Billing::Subscription } else { Billing::Unknown };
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
    Probe::unready(
        Readiness::WouldBillApi,
        format!("it would bill {}, not a subscription", excerpt(payer)),
        format!(
            "remove that from `env` in ~/.claude.json or {LOG_IN} with your subscription; \
             to pay per token, set `allow_api_key: true`"
        ),
    )
}

const GATEWAY_TOKEN: &str = "ANTHROPIC_AUTH_TOKEN";

fn has_gateway_token(cli: &Cli) -> bool {
    let environment = &cli.config.environment;
    (cli.config.allow_api_key && environment.get(GATEWAY_TOKEN).is_some())
        || saved_variables(environment).is_some_and(|saved| saved.contains_key(GATEWAY_TOKEN))
}

/// The variables in `.claude.json`, which apply in spite of every flag.
fn saved_variables(environment: &Environment) -> Option<HashMap<String, IgnoredAny>> {
    #[derive(Deserialize)]
    struct Saved {
        env: HashMap<String, IgnoredAny>,
    }
    let folder = environment.get("CLAUDE_CONFIG_DIR").map(PathBuf::from).or(environment.home())?;
    let text = std::fs::read_to_string(folder.join(".claude.json")).ok()?;
    Some(serde_json::from_str::<Saved>(text.trim_start_matches('\u{feff}')).ok()?.env)
}
