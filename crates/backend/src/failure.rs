//! Why a call gave no reply.

use jiff::Timestamp;

use crate::Usage;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    /// Not logged in, a rejected credential, or one that would bill an API unasked.
    Auth,
    /// The usage limit is reached.
    Quota {
        resets_at: Option<Timestamp>,
    },
    /// A rate limit or a server error, which outlasted the backend's own retry.
    Overload,
    Network,
    Timeout,
    /// The request does not fit the model's context.
    TooLong,
    /// The reply stopped early.
    CutOff,
    Refused,
    /// Output that is no reply: empty, unreadable or too large.
    Malformed,
    /// The program is missing, is too old to be run safely, or rejects its settings.
    Unusable,
    /// The program ended for a reason that we do not recognise.
    Crashed,
}

/// `message` gives the cause and the next step, without the backend's name or any secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    /// What the failed call cost, where the backend says.
    pub usage: Usage,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), usage: Usage::default() }
    }
}
