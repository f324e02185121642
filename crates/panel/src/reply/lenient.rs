//! Fields that a model may write in another JSON type or other words, for `deserialize_with`.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use verdict::{Answer, Severity};

fn flatten(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Array(items) => items.into_iter().map(flatten).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

pub fn text<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    Ok(flatten(Value::deserialize(from)?).trim().to_owned())
}

pub fn optional_text<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Ok(Some(text(from)?).filter(|text| !text.is_empty()))
}

/// The first number in `5`, `"L5–6"` or `"src/v2.py:121"`.
pub fn line<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u32>, D::Error> {
    let text = text(from)?;
    let place = text.rsplit(':').next().unwrap_or(&text);
    Ok(place.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok()))
}

fn items(value: Value) -> Vec<Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items,
        one => vec![one],
    }
}

pub fn texts<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(items(Value::deserialize(from)?)
        .into_iter()
        .map(|item| flatten(item).trim().to_owned())
        .collect())
}

/// A list of objects with a `quote`, where one may stand alone, or be just its quote.
pub fn quotes<'de, D: Deserializer<'de>, T: DeserializeOwned>(from: D) -> Result<Vec<T>, D::Error> {
    let object =
        |item: Value| if item.is_object() { item } else { serde_json::json!({ "quote": item }) };
    items(Value::deserialize(from)?)
        .into_iter()
        .map(|item| T::deserialize(object(item)).map_err(Error::custom))
        .collect()
}

/// In lower case, with `_` between words.
pub fn word<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    Ok(text(from)?.to_lowercase().replace([' ', '-'], "_"))
}

/// An unknown severity counts as high, so that it is verified and never slips through.
pub fn severity<'de, D: Deserializer<'de>>(from: D) -> Result<Severity, D::Error> {
    Ok(match &*word(from)? {
        "critical" | "blocker" | "blocking" | "fatal" | "p0" => Severity::Critical,
        "medium" | "moderate" | "p2" => Severity::Medium,
        "low" | "minor" | "nit" | "trivial" | "info" | "p3" => Severity::Low,
        _ => Severity::High,
    })
}

pub fn unknown_severity() -> Severity {
    Severity::High
}

/// An unknown answer is none, and is asked for again.
pub fn answer<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Answer>, D::Error> {
    Ok(match &*word(from)? {
        "confirmed" | "confirm" | "real" => Some(Answer::Confirmed),
        "refuted" | "refute" => Some(Answer::Refuted),
        "unsure" | "uncertain" => Some(Answer::Unsure),
        _ => None,
    })
}
