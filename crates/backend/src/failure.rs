//! Why a call gave no reply.

use std::time::Duration;

use jiff::{Timestamp, ZonedDateTime};

use crate::Usage;
use crate::process::Cap;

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

    pub(crate) fn costing(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }

    pub(crate) fn quota(resets_at: Option<Timestamp>) -> Self {
        let message = match resets_at {
            Some(time) => {
                format!("usage limit reached, resets {}", clock(time, &ZonedDateTime::now()))
            }
            None => "usage limit reached; wait for it to reset, or check your plan".to_owned(),
        };
        Self::new(FailureKind::Quota { resets_at }, message)
    }

    pub(crate) fn overload(cause: &str) -> Self {
        let message = format!("the service is busy ({}); try again in a minute", excerpt(cause));
        Self::new(FailureKind::Overload, message)
    }

    pub(crate) fn network(cause: &str) -> Self {
        let cause = excerpt(cause);
        let message = format!("the connection failed ({cause}); check your network or proxy");
        Self::new(FailureKind::Network, message)
    }

    pub(crate) fn timeout(limit: Duration) -> Self {
        let message = format!("no reply within {} s; raise --timeout", limit.as_secs_f32());
        Self::new(FailureKind::Timeout, message)
    }

    pub(crate) fn too_long() -> Self {
        let message = "the request is too long for the model; send less, or set \
                       `context_tokens` to the model's real size";
        Self::new(FailureKind::TooLong, message)
    }

    pub(crate) fn cut_off() -> Self {
        let message = "the reply was cut off before its end; send less at once, or allow the \
                       model more output";
        Self::new(FailureKind::CutOff, message)
    }

    pub(crate) fn out_of_turns() -> Self {
        let message = "it went on reading after its budget was spent, and gave no reply";
        Self::new(FailureKind::CutOff, message)
    }

    pub(crate) fn empty() -> Self {
        Self::new(FailureKind::Malformed, "the reply was empty; try again")
    }

    pub(crate) fn damaged() -> Self {
        Self::new(FailureKind::Malformed, "part of the reply could not be read; try again")
    }

    pub(crate) fn refused() -> Self {
        Self::new(FailureKind::Refused, "the model declined to answer; try another model")
    }

    pub(crate) fn flood() -> Self {
        let megabytes = Cap::DEFAULT_BYTES / 1_000_000;
        let message = format!("it wrote more than {megabytes} MB and was stopped; try again");
        Self::new(FailureKind::Malformed, message)
    }

    pub(crate) fn rejected(cause: &str) -> Self {
        let cause = excerpt(cause);
        let message = format!("the request was rejected ({cause}); check this backend's settings");
        Self::new(FailureKind::Unusable, message)
    }

    pub(crate) fn crashed(cause: &str) -> Self {
        let message =
            format!("it failed ({}); try `challenge-plans doctor --live`", excerpt(cause));
        Self::new(FailureKind::Crashed, message)
    }
}

/// Someone else's words as one short line.
pub(crate) fn excerpt(text: &str) -> String {
    const MOST_BYTES: usize = 300;
    let mut line = String::new();
    // Cut between words: half of a key would no longer be recognised and hidden.
    for word in text.split(|c: char| c.is_whitespace() || c.is_control()) {
        if line.len() + word.len() > MOST_BYTES {
            line.push('…');
            break;
        }
        if !word.is_empty() {
            line.extend([word, " "]);
        }
    }
    line.trim_end_matches([' ', '.']).to_owned()
}

/// A time as the user's clock shows it, with the day unless that is today.
fn clock(time: Timestamp, now: &ZonedDateTime) -> String {
    let time = time.to_zoned_datetime(now.time_zone().clone());
    time.strftime(if time.date() == now.date() { "%H:%M" } else { "%a %-d %b %H:%M" }).to_string()
}

#[cfg(test)]
mod tests {
    use jiff::tz::{TimeZone, offset};

    use super::*;

    #[test]
    fn a_reset_is_in_local_time_and_names_any_other_day() {
        let at = |text: &str| text.parse::<Timestamp>().unwrap();
        let now = at("2027-01-01T03:00Z").to_zoned_datetime(TimeZone::fixed(offset(9)));
        assert_eq!(clock(at("2027-01-01T08:00Z"), &now), "17:00");
        assert_eq!(clock(at("2027-01-01T16:30Z"), &now), "Sat 2 Jan 01:30");
    }

    #[test]
    fn an_excerpt_is_one_short_line_without_control_characters() {
        assert_eq!(excerpt("one\r\n\x1b[2J two.\n"), "one [2J two");
        assert_eq!(excerpt(&format!("key {}", "k".repeat(400))), "key …");
    }
}
