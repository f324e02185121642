//! Whether a backend could answer, found without spending quota.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Readiness {
    Ready,
    NotInstalled,
    NotLoggedIn,
    /// It would bill an API, and the user's settings do not allow that.
    WouldBillApi,
    UnsupportedVersion,
    /// We are inside an agent's sandbox that blocks the network.
    NoNetwork,
    /// The check itself failed.
    Broken,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Billing {
    Subscription,
    PerToken,
    /// A server on this machine.
    Local,
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Probe {
    pub readiness: Readiness,
    pub billing: Billing,
    /// What was found, such as `logged in (max plan)` or `not logged in`.
    pub detail: String,
    /// The exact step that makes it ready, or anything else that the user should know.
    pub fix: Option<String>,
}
