//! Values that are checked as they are read, from a flag, a variable or a file.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use jiff::SignedDuration;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize, Serializer};

/// Past any real use, and far from overflowing a clock.
const LONGEST: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum BadValue {
    #[error("expected seconds, such as `90`, or a time such as `5m`, above 0 and up to 30 days")]
    Seconds,
    #[error("expected a language of at most 40 letters, such as `zh` or `German`")]
    Lang,
    #[error("expected a number from 0 to 1, such as `0.75`")]
    Threshold,
    #[error("expected `auto`, `true` or `false`")]
    Repo,
    /// The value is not repeated, since it may be the key.
    #[error("expected the name of a variable, such as `OPENAI_API_KEY`, and not the key itself")]
    VariableName,
}

/// A positive length of time, written as `90`, `0.5`, `90s`, `5m` or `1h 30m`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Seconds(Duration);

impl Seconds {
    pub(super) const fn new(seconds: u64) -> Self {
        Self(Duration::from_secs(seconds))
    }
}

impl FromStr for Seconds {
    type Err = BadValue;

    fn from_str(text: &str) -> Result<Self, BadValue> {
        let text = text.trim();
        let time = match text.parse::<f64>() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            Err(_) => text.parse::<SignedDuration>().ok().and_then(|time| time.try_into().ok()),
        };
        time.filter(|time| !time.is_zero() && *time <= LONGEST).map(Self).ok_or(BadValue::Seconds)
    }
}

impl TryFrom<String> for Seconds {
    type Error = BadValue;

    fn try_from(text: String) -> Result<Self, BadValue> {
        text.parse()
    }
}

impl From<Seconds> for Duration {
    fn from(seconds: Seconds) -> Self {
        seconds.0
    }
}

impl Serialize for Seconds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.subsec_nanos() {
            0 => serializer.serialize_u64(self.0.as_secs()),
            _ => serializer.serialize_f64(self.0.as_secs_f64()),
        }
    }
}

impl JsonSchema for Seconds {
    fn schema_name() -> Cow<'static, str> {
        "Seconds".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["number", "string"], "exclusiveMinimum": 0})
    }
}

/// Whether models read the repository, written as `auto`, `true` or `false`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Repo {
    /// When the artifact is about it.
    Auto,
    Always,
    Never,
}

impl From<bool> for Repo {
    fn from(reads: bool) -> Self {
        if reads { Self::Always } else { Self::Never }
    }
}

impl TryFrom<String> for Repo {
    type Error = BadValue;

    fn try_from(text: String) -> Result<Self, BadValue> {
        match text.trim().to_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            word => yes_or_no(word).map(Self::from).ok_or(BadValue::Repo),
        }
    }
}

impl Serialize for Repo {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Auto => serializer.serialize_str("auto"),
            choice => serializer.serialize_bool(*choice == Self::Always),
        }
    }
}

impl JsonSchema for Repo {
    fn schema_name() -> Cow<'static, str> {
        "Repo".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["boolean", "string"], "enum": ["auto", true, false]})
    }
}

pub(super) fn yes_or_no(word: &str) -> Option<bool> {
    match word.to_lowercase().as_str() {
        "true" | "yes" | "y" | "on" | "1" => Some(true),
        "false" | "no" | "n" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// A confidence, from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "f64")]
pub struct Threshold(f64);

impl Threshold {
    pub(super) const DEFAULT: Self = Self(0.75);

    pub fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<f64> for Threshold {
    type Error = BadValue;

    fn try_from(value: f64) -> Result<Self, BadValue> {
        (0.0..=1.0).contains(&value).then_some(Self(value)).ok_or(BadValue::Threshold)
    }
}

impl FromStr for Threshold {
    type Err = BadValue;

    fn from_str(text: &str) -> Result<Self, BadValue> {
        text.trim().parse::<f64>().map_err(|_| BadValue::Threshold)?.try_into()
    }
}

impl JsonSchema for Threshold {
    fn schema_name() -> Cow<'static, str> {
        "Threshold".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "number", "minimum": 0, "maximum": 1})
    }
}

/// A language's name or code. It is short and plain, since a project's choice enters prompts.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Lang(String);

impl Lang {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Lang {
    type Err = BadValue;

    fn from_str(text: &str) -> Result<Self, BadValue> {
        let text = text.trim();
        let plain = |c: char| {
            if c.is_ascii() {
                c.is_ascii_alphanumeric() || " -_.,()".contains(c)
            } else {
                !c.is_control()
            }
        };
        let valid = (1..=40).contains(&text.chars().count()) && text.chars().all(plain);
        valid.then(|| Self(text.into())).ok_or(BadValue::Lang)
    }
}

impl TryFrom<String> for Lang {
    type Error = BadValue;

    fn try_from(text: String) -> Result<Self, BadValue> {
        text.parse()
    }
}

impl fmt::Display for Lang {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct VariableName(pub(super) String);

impl TryFrom<String> for VariableName {
    type Error = BadValue;

    fn try_from(text: String) -> Result<Self, BadValue> {
        let has = |test: fn(&u8) -> bool| text.as_bytes().iter().any(test);
        // Some vendors' keys would pass as names, but they are long and of mixed case.
        let like_a_key = text.len() >= 30 && has(u8::is_ascii_lowercase) && has(u8::is_ascii_digit);
        let valid = !text.is_empty() && !has(|&c| !c.is_ascii_alphanumeric() && c != b'_');
        if valid && !like_a_key { Ok(Self(text)) } else { Err(BadValue::VariableName) }
    }
}
