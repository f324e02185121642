//! Parses YAML and JSON, which may be hostile.

mod shape;

use std::fmt;

use serde::de::DeserializeOwned;
use serde_saphyr::{Error as Cause, MessageFormatter, UserMessageFormatter};

pub use shape::Shape;

use crate::Suggestion;
use crate::text::Limit;

/// Keys and values in one document, with aliases expanded. Few enough to refuse a bomb at once.
const MOST_EVENTS: usize = 50_000;
const MOST_DEPTH: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// The input, as the user knows it.
    pub name: String,
    pub line: Option<u64>,
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.name, self.message),
            None => write!(f, "{}: {}", self.name, self.message),
        }
    }
}

/// Parses one YAML or JSON document. Errors call it `name`.
///
/// Only `true` and `false` are booleans, and a scalar read as a string stays as typed. For a
/// document that may be empty, ask for an `Option`.
pub fn parse<T: DeserializeOwned>(text: &str, name: &str) -> Result<T, Error> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_events: MOST_EVENTS,
            max_depth: MOST_DEPTH,
            max_total_scalar_bytes: 2 * Limit::DATA.bytes(),
        },
        strict_booleans: true,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|cause| {
        let line = cause.location().map(|location| location.line());
        let at_fault = line.and_then(|line| text.lines().nth((line as usize).checked_sub(1)?));
        let hint = at_fault.and_then(lookalike).unwrap_or_default();
        Error { name: name.into(), line, message: explain(cause.original_error()) + hint }
    })
}

/// What a web page or an East Asian keyboard leaves in place of YAML's own marks.
fn lookalike(line: &str) -> Option<&'static str> {
    let is_odd_space = |c: char| c.is_whitespace() && !c.is_ascii();
    let (key, value) = line.split_once(':').unwrap_or((line, ""));
    if key.trim_start_matches([' ', '-']).starts_with(is_odd_space)
        || value.starts_with(is_odd_space)
    {
        Some(". The line has a no-break or wide space; type a plain one in its place")
    } else {
        key.contains('：').then_some(". The line has a wide colon; type `: ` in its place")
    }
}

fn explain(cause: &Cause) -> String {
    let unknown = |what: &str, found: &str, known: &[&str]| {
        let suggestion = Suggestion::new(found, known.iter().copied());
        format!("unknown {what} `{}`; {suggestion}", found.escape_debug())
    };
    match cause {
        Cause::SerdeUnknownField { field, expected, .. } => unknown("key", field, expected),
        Cause::SerdeUnknownVariant { variant, expected, .. } => unknown("value", variant, expected),
        Cause::SerdeMissingField { field, .. } => format!("the key `{field}` is missing; add it"),
        Cause::Unexpected { expected, .. } if expected.contains("sequence") => {
            "expected a list, such as `[a, b]`".into()
        }
        Cause::Unexpected { expected, .. } if expected.contains("mapping") => {
            "expected keys and values, such as `key: value`".into()
        }
        Cause::InvalidScalar { ty, .. } if ty.starts_with('u') => {
            "expected a whole number that is not negative".into()
        }
        Cause::SerdeInvalidValue { expected, .. } if expected.contains("nonzero") => {
            "expected a number above 0".into()
        }
        Cause::Budget { .. }
        | Cause::AliasReplayLimitExceeded { .. }
        | Cause::AliasReplayStackDepthExceeded { .. } => format!(
            "too large or too deep: with aliases expanded, the limits are {MOST_EVENTS} keys and \
             values and {MOST_DEPTH} levels; simplify it"
        ),
        other => UserMessageFormatter.format_message(other).into_owned(),
    }
}
