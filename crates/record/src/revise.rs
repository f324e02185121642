//! The outcome of `revise`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Failure, Finding, Outcome, Record, Review};

verdict::words! {
    /// Why the rounds ended.
    Ending {
        Approved = "approved",
        OutOfRounds = "out_of_rounds",
        /// What is left needs facts that only the author has.
        NeedsAnswers = "needs_answers",
        /// It is not approved, but no finding calls for an edit.
        NothingToEdit = "nothing_to_edit",
        EditorFailed = "editor_failed",
        /// The last review is incomplete.
        ReviewFailed = "review_failed",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    pub ending: Ending,
    /// Of the document as it was given.
    pub first: Review,
    pub rounds: Vec<Round>,
    /// Those about findings that still stand.
    pub questions: Vec<Question>,
    /// The editors', including those that another made good.
    pub failures: Vec<Failure>,
    /// The first document after the last round, with a mask for each secret.
    pub text: String,
    /// The same for the other documents.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<verdict::Document>,
    /// A unified diff from the file's own bytes. Empty if nothing changed.
    pub diff: String,
    /// Where `diff` cannot do without a mask, the one that applies. It is never stored.
    #[serde(skip)]
    pub unmasked_diff: Option<String>,
    /// The file was changed.
    pub written: bool,
    /// Why it was not, though that was asked for.
    pub not_written: Option<String>,
}

/// Edits, and the review of the text that they gave.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub edits: Vec<Edit>,
    pub review: Review,
}

/// An exact replacement.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Edit {
    /// The keys of the findings that it answers.
    pub findings: Vec<String>,
    /// Which document, if there are several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Where `old` starts, in the text as it was before this round.
    pub line: u32,
    pub old: String,
    pub new: String,
    /// The backend that wrote it.
    pub by: String,
    /// The figures and names in `new` that neither the document nor the author gave.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsourced: Vec<String>,
}

/// A fact that a fix needs, and the document lacks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    /// The key of the finding.
    pub finding: String,
    pub question: String,
}

impl Revision {
    /// Oldest first.
    pub fn reviews(&self) -> impl DoubleEndedIterator<Item = &Review> {
        std::iter::once(&self.first).chain(self.rounds.iter().map(|round| &round.review))
    }

    /// The review of [`Self::text`].
    pub fn last(&self) -> &Review {
        self.rounds.last().map_or(&self.first, |round| &round.review)
    }

    /// Whether [`Self::text`] had a whole review, whatever its verdict.
    pub fn is_reviewed(&self) -> bool {
        self.last().complete || self.last().verdict == verdict::Verdict::Approve
    }

    /// A finding, as the latest review that has it left it.
    pub fn finding(&self, key: &str) -> Option<&Finding> {
        self.reviews().rev().flat_map(|review| &review.findings).find(|finding| finding.key == key)
    }
}

impl Review {
    /// The findings that call for a change to the text.
    pub fn standing(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.lead.stands())
    }
}

impl Record {
    pub fn revision(&self) -> Option<&Revision> {
        match &self.outcome {
            Outcome::Revise(revision) => Some(revision),
            _ => None,
        }
    }
}
