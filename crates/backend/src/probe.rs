//! Whether a backend could answer, found without spending quota.

use std::path::PathBuf;

use serde::Serialize;

use crate::{Description, Failure, FailureKind};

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

/// What a call would use, defaults included.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Details {
    /// Of the program behind it.
    pub version: Option<String>,
    pub program: Option<PathBuf>,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// The gateway or cloud that a CLI's own settings send calls to. Never a secret.
    pub via: Option<String>,
    /// What reaches the vendor here that we keep back elsewhere, a sentence each.
    pub leaks: Vec<String>,
}

impl From<Description> for Details {
    fn from(Description { model, effort, .. }: Description) -> Self {
        Self { model, effort, ..Self::default() }
    }
}

impl Probe {
    pub(crate) fn ready(billing: Billing, detail: impl Into<String>) -> Self {
        Self { readiness: Readiness::Ready, billing, detail: detail.into(), fix: None }
    }

    pub(crate) fn unready(
        readiness: Readiness,
        detail: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        let billing = match readiness {
            Readiness::WouldBillApi => Billing::PerToken,
            _ => Billing::Unknown,
        };
        Self { readiness, billing, detail: detail.into(), fix: Some(fix.into()) }
    }

    /// Why a call would be in vain, or would spend money unasked.
    pub(crate) fn into_failure(self) -> Failure {
        let kind = match self.readiness {
            Readiness::NotLoggedIn | Readiness::WouldBillApi => FailureKind::Auth,
            Readiness::NoNetwork => FailureKind::Network,
            _ => FailureKind::Unusable,
        };
        let parts: Vec<_> = [Some(self.detail), self.fix].into_iter().flatten().collect();
        Failure::new(kind, parts.join("; "))
    }
}
