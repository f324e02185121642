//! Reads the reply of each role.

use record::ask::{Disagreement, Intent, Judgement, Role};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::reply::{self, lenient};

#[derive(Deserialize, JsonSchema)]
pub struct RawIntent {
    #[serde(default, deserialize_with = "lenient::text")]
    reason: String,
    #[serde(deserialize_with = "lenient::word")]
    category: String,
    #[serde(deserialize_with = "lenient::text")]
    #[schemars(with = "f64")]
    confidence: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct RawJudgement {
    disagreements: Vec<RawDisagreement>,
    #[serde(deserialize_with = "lenient::text")]
    synthesis: String,
    #[serde(default, deserialize_with = "lenient::optional_text")]
    blind_spot: Option<String>,
    #[serde(deserialize_with = "lenient::text")]
    #[schemars(with = "u8")]
    agreement: String,
}

#[derive(Deserialize, JsonSchema)]
struct RawDisagreement {
    #[serde(deserialize_with = "lenient::text")]
    topic: String,
    #[serde(deserialize_with = "lenient::text")]
    a: String,
    #[serde(deserialize_with = "lenient::text")]
    b: String,
}

/// From 0 to 100, with or without a percent sign.
fn number(text: &str) -> Option<f64> {
    text.trim_end_matches(['%', ' ']).parse().ok().filter(|n| (0.0..=100.0).contains(n))
}

/// A backend passes on only a reply that is whole and not empty.
pub fn answer(text: &str) -> Result<String, String> {
    Ok(text.trim_start_matches(['\r', '\n']).trim_end().into())
}

pub fn intent(text: &str) -> Result<Intent, String> {
    let RawIntent { reason, category, confidence } = reply::parse(text, "category")?;
    let value = number(&confidence).ok_or("`confidence` is not a number from 0 to 1")?;
    Ok(Intent {
        category: category.parse().map_err(|error| format!("`category`: {error}"))?,
        confidence: if value > 1.0 || confidence.ends_with('%') { value / 100.0 } else { value },
        reason,
    })
}

/// `read_first` wrote the answer that was shown as A.
pub fn judgement(text: &str, read_first: Role) -> Result<Judgement, String> {
    let raw: RawJudgement = reply::parse(text, "synthesis")?;
    // 0.4 could mean 40, or next to nothing.
    let agreement = number(&raw.agreement).filter(|&n| n == 0.0 || n >= 1.0);
    let agreement = agreement.ok_or("`agreement` is not a whole number from 0 to 100")?;
    if raw.synthesis.is_empty() {
        return Err("`synthesis` is empty".into());
    }
    let disagreements = raw.disagreements.into_iter().map(|RawDisagreement { topic, a, b }| {
        let (original, challenger) = if read_first == Role::Original { (a, b) } else { (b, a) };
        Disagreement { topic, original, challenger }
    });
    Ok(Judgement {
        agreement: agreement.round() as u8,
        disagreements: disagreements.collect(),
        synthesis: raw.synthesis,
        blind_spot: raw.blind_spot,
        read_first,
    })
}
