//! What the evaluation reads of a review's requests and replies.

use backend::Request;
use record::Purpose;
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// The persona of the seat that holds a diff to its plan.
pub const STEPS: &str = "steps";

pub fn schema(request: &Request) -> String {
    request.schema.as_ref().map(|schema| schema.as_value().to_string()).unwrap_or_default()
}

pub fn text(request: &Request) -> String {
    request.messages.last().map(|message| message.text.joined()).unwrap_or_default()
}

pub fn is_for(request: &Request, persona: &str) -> bool {
    self::persona(&request.purpose) == Some(persona)
}

/// A verifier's call has none.
pub fn persona(purpose: &Purpose) -> Option<&str> {
    match purpose {
        Purpose::Review(persona) => Some(persona),
        Purpose::JudgeSteps => Some(STEPS),
        _ => None,
    }
}

/// A reply that is one JSON object, in a code fence or not.
pub fn parse<T: DeserializeOwned>(reply: &str) -> Option<T> {
    serde_json::from_str(reply.trim().trim_matches('`').trim_start_matches("json")).ok()
}

/// An objection that a verifier was asked about.
#[derive(Clone, PartialEq, Deserialize, serde::Serialize)]
pub struct Sent {
    pub id: String,
    pub claim: String,
}

/// The objections in a verifier's prompt.
pub fn sent(prompt: &str) -> Vec<Sent> {
    #[derive(Deserialize)]
    struct BlindObjection {
        failure: String,
    }
    let one = |line: &str| {
        let (id, json) = line.split_once(' ').filter(|(id, _)| id.starts_with('o'))?;
        Some(Sent {
            id: id.into(),
            claim: serde_json::from_str::<BlindObjection>(json).ok()?.failure,
        })
    };
    prompt.lines().filter_map(one).collect()
}
