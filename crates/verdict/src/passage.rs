//! A true quote as plain data, which can be stored and looked for again.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use crate::{Anchor, LinesHash, Occurrence, Quote, Role};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuotedLine {
    /// 0 stands for the file as a whole.
    pub number: u32,
    pub before: String,
    pub quoted: String,
    pub after: String,
}

/// A quote that code found, in the words of its source.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    pub path: String,
    pub role: Role,
    /// It is on lines that a diff removes.
    pub removed: bool,
    pub lines: Vec<QuotedLine>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub occurrence: Option<Occurrence>,
    /// None in a record of format 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines_hash: Option<LinesHash>,
}

impl From<&Anchor> for Passage {
    fn from(anchor: &Anchor) -> Self {
        let lines = anchor.spans().iter().cloned().map(|span| QuotedLine {
            number: span.line,
            before: span.before,
            quoted: span.quoted,
            after: span.after,
        });
        Self {
            path: anchor.path().into(),
            role: anchor.role(),
            removed: anchor.is_removed(),
            lines: lines.collect(),
            occurrence: anchor.occurrence(),
            lines_hash: Some(anchor.lines_hash().clone()),
        }
    }
}

impl Passage {
    /// None if it is about a file as a whole.
    pub fn range(&self) -> Option<RangeInclusive<u32>> {
        let first = self.lines.iter().find(|line| line.number > 0)?;
        Some(first.number..=self.lines.last()?.number)
    }

    /// `src/pay.py:121`, or just `L4-6` where the artifact is one document.
    pub fn place(&self, one_document: bool) -> String {
        let lines = match self.range().map(RangeInclusive::into_inner) {
            None => return self.path.clone(),
            Some((start, end)) if start == end => start.to_string(),
            Some((start, end)) => format!("{start}-{end}"),
        };
        match self.role {
            Role::Artifact | Role::Deleted if one_document => format!("L{lines}"),
            _ => format!("{}:{lines}", self.path),
        }
    }

    pub fn text(&self) -> String {
        self.lines.iter().map(|line| &*line.quoted).collect::<Vec<_>>().join("\n")
    }

    /// To look for it again in another version of the text.
    pub fn quote(&self) -> Quote {
        Quote {
            text: self.text(),
            path: Some(self.path.clone()),
            line: self.range().map(|r| *r.start()),
        }
    }

    /// Whether it quotes no word that `other` does not, from the same lines.
    pub(crate) fn is_within(&self, other: &Self) -> bool {
        let is_quoted = |line: &QuotedLine| {
            let mut same = other.lines.iter().filter(|known| known.number == line.number);
            same.any(|known| {
                let known = known.words();
                line.words().iter().all(|word| known.contains(word))
            })
        };
        (&self.path, self.removed) == (&other.path, other.removed)
            && self.lines.iter().all(is_quoted)
    }
}

impl QuotedLine {
    /// The quoted words, without the number of a list item.
    fn words(&self) -> Vec<&str> {
        let mut words: Vec<_> = self.quoted.unicode_words().collect();
        let after_number = self.quoted.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_item = self.before.trim().is_empty()
            && after_number.len() < self.quoted.len()
            && [". ", ") "].iter().any(|mark| after_number.starts_with(mark));
        if is_item {
            words.remove(0);
        }
        words
    }
}
