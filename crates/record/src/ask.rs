//! The outcome of `ask`, and of one turn of `chat`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use verdict::Family;

use crate::Failure;

verdict::words! {
    /// How hard the challenger pushes.
    Intensity {
        Mild = "mild",
        Moderate = "moderate",
        Aggressive = "aggressive",
    }
}

verdict::words! {
    /// Where two answers stand on a terminal.
    Layout {
        /// Side by side from 80 columns, and stacked below that.
        Auto = "auto",
        Stacked = "stacked",
    }
}

verdict::words! {
    /// One job in an exchange.
    Role {
        Original = "original",
        Classifier = "classifier",
        Challenger = "challenger",
        Judge = "judge",
    }
}

impl Role {
    /// The label of its calls, such as `gpt:judge`.
    pub fn label(self, family: &Family) -> String {
        format!("{family}:{self}")
    }
}

verdict::words! {
    /// What kind of question it is.
    Category {
        Fact = "factual_lookup",
        Sum = "math_computation",
        Code = "code_task",
        SmallTalk = "conversational",
        Advice = "opinion_advice",
        Analysis = "analysis",
        Interpretation = "interpretation",
        Prediction = "prediction",
    }
}

impl Category {
    pub fn is_debatable(self) -> bool {
        !matches!(self, Self::Fact | Self::Sum | Self::Code | Self::SmallTalk)
    }
}

verdict::words! {
    /// Why a question was challenged, or was not.
    Route {
        /// Not challenged: the classifier was sure that there is nothing to debate.
        Direct = "direct",
        /// Not challenged, as the user chose.
        NoMirror = "no_mirror",
        Debatable = "debatable",
        /// The classifier's confidence was under the threshold.
        Unsure = "unsure",
        ClassifierFailed = "classifier_failed",
        /// Challenged with no classifier, as the user chose.
        NoClassify = "no_classify",
    }
}

impl Route {
    pub fn is_challenged(self) -> bool {
        !matches!(self, Self::Direct | Self::NoMirror)
    }
}

/// A file, or stdin, that came with a question.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    pub path: String,
    pub text: String,
}

/// What came of one role.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Part<T> {
    /// Who replied or, if nobody did, who was asked first.
    pub backend: String,
    pub family: Family,
    /// Only ever a whole reply.
    pub reply: Option<T>,
    /// Of each backend that was asked in vain.
    pub failures: Vec<Failure>,
}

/// In Markdown.
pub type Answer = Part<String>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Intent {
    pub category: Category,
    /// The classifier's own estimate, from 0 to 1.
    pub confidence: f64,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Judgement {
    /// The judge's own estimate, from 0 to 100.
    pub agreement: u8,
    pub disagreements: Vec<Disagreement>,
    pub synthesis: String,
    /// What both answers missed, if the judge found anything.
    pub blind_spot: Option<String>,
    /// Which answer the judge read first.
    pub read_first: Role,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Disagreement {
    pub topic: String,
    pub original: String,
    pub challenger: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    pub question: String,
    pub attachments: Vec<Attachment>,
    /// The id of the run that holds the turn before this one.
    pub previous: Option<String>,
    pub intensity: Intensity,
    pub persona: Option<String>,
    /// The challenger read the original answer.
    pub rebuttal: bool,
    pub route: Route,
    pub classifier: Option<Part<Intent>>,
    pub original: Answer,
    pub challenger: Option<Answer>,
    pub judge: Option<Part<Judgement>>,
}

impl Exchange {
    pub fn answer(&self) -> Option<&str> {
        self.original.reply.as_deref()
    }

    pub fn challenge(&self) -> Option<&str> {
        self.challenger.as_ref()?.reply.as_deref()
    }

    pub fn judgement(&self) -> Option<&Judgement> {
        self.judge.as_ref()?.reply.as_ref()
    }

    pub fn nobody_answered(&self) -> bool {
        self.answer().or(self.challenge()).is_none()
    }
}

impl crate::Record {
    pub fn exchange(&self) -> Option<&Exchange> {
        match &self.outcome {
            crate::Outcome::Ask(exchange) => Some(exchange),
            _ => None,
        }
    }
}
