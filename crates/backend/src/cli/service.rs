//! Errors of a model's service, as a CLI that reaches several vendors passes them on.

use reqwest::StatusCode;

use crate::failure::excerpt;
use crate::http::Problem;
use crate::{Failure, FailureKind};

const SPENT: [&str; 5] =
    ["quota exceeded", "quota_exceeded", "no quota", "usagelimiterror", "weekly_rate_limited"];
const TOO_LONG: [&str; 2] = ["max_prompt_tokens", "prompt token count"];
const BROKEN_OFF: [&str; 6] =
    ["connect", "socket", "stream", "fetch failed", "sending request", "response body"];

/// `body` is the service's, or else the CLI's own words. `log_in` is the step that renews a login.
pub fn service_failure(status: Option<u16>, body: &str, log_in: &str) -> Failure {
    let problem = Problem::parse(body.as_bytes());
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| problem.text().contains(phrase));
    if says(&SPENT) {
        return Failure::quota(None);
    }
    if says(&TOO_LONG) {
        return Failure::too_long();
    }
    let cause = excerpt(problem.message());
    if status.map_or(says(&BROKEN_OFF), |code| code == StatusCode::OK) {
        return Failure::network(&cause);
    }
    let failure = problem.into_failure(status.and_then(|code| StatusCode::from_u16(code).ok()));
    match failure.kind {
        FailureKind::Auth => {
            Failure::new(FailureKind::Auth, format!("the login was rejected ({cause}); {log_in}"))
        }
        FailureKind::Quota { resets_at } => Failure::quota(resets_at),
        _ => failure,
    }
}
