//! The errors that servers send.

use reqwest::StatusCode;
use serde::Deserialize;
use serde_json::Value;

use crate::failure::excerpt;
use crate::{Failure, FailureKind};

/// Servers agree on no shape for an error, so all its text is searched.
#[derive(Deserialize)]
#[serde(from = "Value")]
pub struct Problem {
    message: String,
    /// With its type and code, in lower case.
    text: String,
}

impl From<Value> for Problem {
    fn from(value: Value) -> Self {
        let places = ["/error/message", "/0/error/message", "/message", "/error", "/detail", ""];
        let message = places.iter().find_map(|place| value.pointer(place)?.as_str());
        let text = value.to_string();
        Self { message: message.unwrap_or(&text).to_owned(), text: text.to_lowercase() }
    }
}

impl Problem {
    pub fn parse(body: &[u8]) -> Self {
        serde_json::from_slice(body)
            .unwrap_or_else(|_| Value::from(String::from_utf8_lossy(body)).into())
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// There is no status for an error in the middle of a stream.
    pub fn into_failure(self, status: Option<StatusCode>) -> Failure {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| self.text.contains(phrase));
        let code = status.map(|status| status.as_u16());
        let cause = match code {
            Some(code) => excerpt(&format!("{code} {}", self.message)),
            None => excerpt(&self.message),
        };
        // Codes have the same words as messages, with `_` between them.
        let is_spent = ["insufficient quota", "usage limit", "credit balance", "spend limit"]
            .iter()
            .any(|phrase| says(&[phrase, &phrase.replace(' ', "_")]));
        let is_too_long = says(&[
            "context_length",
            "context length",
            "context limit",
            "context size",
            "context window",
            "prompt is too long",
            "input token count",
            // OpenAI's 429 for one request that is over the limit for a minute. No wait helps.
            "request too large",
        ]);
        let (kind, message) = match code {
            Some(300..400) => (
                FailureKind::Unusable,
                "the server redirects, which is never followed; put the final address in \
                 `base_url`"
                    .to_owned(),
            ),
            _ if is_spent || code == Some(402) => (
                FailureKind::Quota { resets_at: None },
                format!("the account's quota or credit is spent ({cause}); check its billing"),
            ),
            _ if matches!(code, Some(401 | 403)) || says(&["api_key_invalid", "valid api key"]) => {
                (
                    FailureKind::Auth,
                    format!(
                        "the key was rejected ({cause}); check the variable that `api_key_env` names"
                    ),
                )
            }
            _ if is_too_long || code == Some(413) => return Failure::too_long(),
            _ if says(&["content_filter", "content filter", "content_policy", "usage policy"]) => {
                return Failure::refused();
            }
            Some(408 | 429 | 500..) | None => return Failure::overload(&cause),
            Some(_) => return Failure::rejected(&cause),
        };
        Failure::new(kind, message)
    }
}
