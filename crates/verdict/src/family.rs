//! Whose model answers.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Whose model answers. Two backends of one family are not independent.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Family(String);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a family name: use letters, digits, `-`, `_` and `.`, as in `claude`")]
pub struct BadFamily(String);

impl Family {
    pub fn claude() -> Self {
        Self("claude".into())
    }

    pub fn gpt() -> Self {
        Self("gpt".into())
    }

    pub fn gemini() -> Self {
        Self("gemini".into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Family {
    type Err = BadFamily;

    /// Folds other names of one vendor, which would otherwise pass as a second opinion.
    fn from_str(text: &str) -> Result<Self, BadFamily> {
        let name = text.trim().to_lowercase();
        let valid = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
        match name.as_str() {
            "codex" | "openai" | "chatgpt" => Ok(Self::gpt()),
            "anthropic" => Ok(Self::claude()),
            "google" => Ok(Self::gemini()),
            _ if !name.is_empty() && name.chars().all(valid) => Ok(Self(name)),
            _ => Err(BadFamily(text.into())),
        }
    }
}

impl TryFrom<String> for Family {
    type Error = BadFamily;

    fn try_from(text: String) -> Result<Self, BadFamily> {
        text.parse()
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
