//! A user's decision that a problem is not one, and whether it covers an objection.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::merge::{Claim, has_title_word_only_from, same_problem_with};
use crate::objection::{Objection, claim_text};
use crate::{Anchor, Index, LinesHash, Occurrence, Passage, Quote, Role, Severity, Source};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dismissal {
    /// The finding's key when it was dismissed. It names the entry, and is never matched.
    pub key: String,
    pub reason: String,
    pub date: String,
    /// Each way in which the problem was worded.
    pub objections: Vec<Wording>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    pub title: String,
    pub failure: String,
    pub tag: String,
    /// As the user saw it. None in format 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// The reviewer's own, if a verifier lowered it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raised_severity: Option<Severity>,
    /// From the artifact and the earlier document.
    pub quotes: Vec<QuotedText>,
    /// From the rest of the repository.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub code: Vec<QuotedText>,
    /// The file that it is about, if it has no quote to say so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct QuotedText {
    /// From the project's root.
    pub file: String,
    pub line: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub occurrence: Option<Occurrence>,
    pub text: String,
    /// None in format 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines_hash: Option<LinesHash>,
}

/// Whether a quote from this source is in every later review of the artifact.
pub fn is_lasting(role: Role) -> bool {
    matches!(role, Role::Artifact | Role::Against)
}

impl QuotedText {
    /// Where it stands now, if all of its lines are unchanged.
    fn find(&self, index: &Index) -> Option<Anchor> {
        let Self { file, line, occurrence, text, lines_hash } = self;
        let quote = Quote { text: text.clone(), path: Some(file.clone()), line: Some(*line) };
        index.find_again(&quote, *occurrence).filter(|anchor| {
            // With a copy more or fewer, nothing says which of them was meant.
            (anchor.path(), anchor.occurrence()) == (file, *occurrence)
                && lines_hash.as_ref().is_none_or(|hash| hash == anchor.lines_hash())
        })
    }
}

/// Gives a file of the repository, in a review that reads it.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Option<Arc<str>>;

/// A wording whose quoted lines all still stand.
pub struct Applicable<'a> {
    pub dismissal: &'a Dismissal,
    wording: &'a Wording,
    anchors: Vec<Anchor>,
}

impl Dismissal {
    /// Its wordings that apply to this text. One lapses when any line that it quotes changes.
    pub fn applicable(&self, index: &Index, repository: Option<ReadFile>) -> Vec<Applicable<'_>> {
        let stands = |quote: &QuotedText| {
            let Some(read) = repository else { return true };
            let source = read(&quote.file)
                .map(|text| Source::document(&quote.file, Role::Repository, &text));
            quote.find(&Index::new(source.into_iter().collect())).is_some()
        };
        let applicable = self.objections.iter().filter_map(|wording| {
            let anchors = wording.quotes.iter().map(|q| q.find(index)).collect::<Option<_>>()?;
            wording.code.iter().all(stands).then_some(Applicable {
                dismissal: self,
                wording,
                anchors,
            })
        });
        applicable.collect()
    }
}

impl Applicable<'_> {
    pub fn covers(&self, objection: &Objection) -> bool {
        let text = claim_text(&self.wording.title, &self.wording.failure);
        let dismissed = Claim { text, places: Vec::new(), tag: None, reply: None };
        let raised = Claim { places: Vec::new(), ..objection.claim() };
        let is_verbatim = dismissed.text == raised.text;
        self.is_at(&objection.passages)
            && objection.severity <= self.most_severe(is_verbatim)
            && same_problem_with(&self.lines(objection), &dismissed, &raised)
            && !self.may_be_about_an_edit(&dismissed, &raised)
    }

    /// The same words about another place are another problem.
    fn is_at(&self, passages: &[Passage]) -> bool {
        let mut lasting = passages.iter().filter(|passage| is_lasting(passage.role)).peekable();
        if self.anchors.is_empty() {
            let is_known = |passage: &Passage| {
                let is_same = |quote: &QuotedText| quote.lines_hash == passage.lines_hash;
                self.wording.code.iter().any(is_same)
            };
            return lasting.peek().is_none()
                && (self.wording.code.is_empty() || passages.iter().any(is_known));
        }
        lasting.any(|passage| {
            let lines = passage.range().unwrap_or(0..=0);
            self.anchors.iter().any(|anchor| {
                anchor.path() == passage.path
                    && anchor.lines().start() <= lines.end()
                    && lines.start() <= anchor.lines().end()
            })
        })
    }

    /// The very objection that was dismissed need not be paid for again to have it lowered again.
    /// An entry with no severity cannot show that the user accepted a critical problem.
    fn most_severe(&self, is_verbatim: bool) -> Severity {
        match (self.wording.severity, is_verbatim) {
            (Some(seen), true) => self.wording.raised_severity.unwrap_or(seen),
            (Some(seen), false) => seen,
            (None, true) => Severity::Critical,
            (None, false) => Severity::High,
        }
    }

    /// The text of the lines that both quote, whose words name the subject and not the problem.
    fn lines(&self, objection: &Objection) -> String {
        let is_shared = |anchor: &&Anchor| {
            objection.passages.iter().any(|p| p.lines_hash.as_ref() == Some(anchor.lines_hash()))
        };
        let spans = self.anchors.iter().filter(is_shared).flat_map(Anchor::spans);
        spans.map(|span| format!("{}{}{}\n", span.before, span.quoted, span.after)).collect()
    }

    /// An entry with no hash cannot tell whether the rest of its line was edited. A title that
    /// takes a new word from there suggests that it was.
    fn may_be_about_an_edit(&self, dismissed: &Claim, raised: &Claim) -> bool {
        let mut quotes = self.wording.quotes.iter().zip(&self.anchors);
        quotes.any(|(quote, anchor)| {
            let spans = anchor.spans().iter();
            let rest: String =
                spans.map(|span| format!("{} {} ", span.before, span.after)).collect();
            let known = format!("{} {}", dismissed.text, quote.text);
            quote.lines_hash.is_none() && has_title_word_only_from(raised, &rest, &known)
        })
    }
}
