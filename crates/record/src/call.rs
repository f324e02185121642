//! Model calls, and the backends that served them.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use verdict::Family;

use crate::{Served, SharedText};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BackendUse {
    pub name: String,
    pub family: Family,
    /// The user's settings say which family it is, and nothing checks that.
    pub declared: bool,
    pub per_token: bool,
    /// It had no seat, and could only take over as a fallback.
    pub standby: bool,
    pub window: Option<Window>,
}

/// How full a subscription's usage window was after the run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub name: String,
    /// From 0 to 1.
    pub used: f64,
    pub resets_at: Option<Timestamp>,
}

verdict::words! {
    /// Why a call gave nothing usable.
    Cause {
        Auth = "auth",
        Quota = "quota",
        Overload = "overload",
        Network = "network",
        Timeout = "timeout",
        TooLong = "too_long",
        CutOff = "cut_off",
        Refused = "refused",
        Malformed = "malformed",
        Unusable = "unusable",
        Crashed = "crashed",
        Deadline = "deadline",
        CallLimit = "call_limit",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub backend: String,
    pub cause: Cause,
    pub message: String,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.backend, self.message)
    }
}

/// What a call is for.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// Raise objections, as this persona.
    Review(String),
    JudgeSteps,
    /// Rule on objections, in any mode.
    Verify,
    /// Answer the user's reply to a finding.
    Reply,
    /// Propose options for a vote.
    Propose,
    Vote,
    /// Edit a document to answer its findings.
    Edit,
    /// Write a draft or its outline, for `solve`.
    Write,
    /// Raise objections to such a draft.
    Criticise,
    Ask(crate::ask::Role),
    /// Explain a failed check.
    Explain,
    /// Write a test and a fix that reproduce a finding.
    WriteTest,
    /// Say whether such a test shows the stated failure.
    CheckTest,
    #[default]
    Other,
}

impl Purpose {
    /// What reports call the seat that judges steps.
    pub const STEPS_PERSONA: &str = "steps";

    /// The persona of the seat, if the call is a reviewer's.
    pub fn persona(&self) -> Option<&str> {
        match self {
            Self::Review(persona) => Some(persona),
            Self::JudgeSteps => Some(Self::STEPS_PERSONA),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// A hash of all that could change the reply.
    pub key: String,
    #[serde(default)]
    pub purpose: Purpose,
    /// For people to read, such as `gpt:risk`.
    pub label: String,
    pub backend: String,
    pub model: Option<String>,
    /// What picked the model, where the settings did not, such as the CLI's release.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub model_sources: Vec<String>,
    /// The reasoning effort that was asked for. Without one, the model's default applied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effort: Option<String>,
    /// It was billed on top of the subscription, whose limit was spent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub extra_usage: bool,
    pub system: String,
    pub prompt: SharedText,
    /// As it came, valid or not.
    pub reply: Option<String>,
    pub failure: Option<Failure>,
    pub cached: bool,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub elapsed_ms: u64,
    /// How often the model was asked. Without tools it is once, and may be stored as 0.
    #[serde(default)]
    pub turns: u32,
    /// What the reply rests on of the repository.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub served: Vec<Served>,
    /// Why the model could not read, although it was meant to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cannot_read: Option<String>,
}

/// What a run paid for. `calls` and the tokens leave out the cached calls.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Usage {
    pub calls: usize,
    pub cached_calls: usize,
    /// A call takes one, and one more each time that the model reads.
    pub turns: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
}
