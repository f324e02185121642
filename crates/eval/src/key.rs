//! A case's answer key. Its line numbers are those of the flawed version.

use record::Passage;
use serde::Deserialize;
use verdict::{ArtifactType, Role, Severity};

#[derive(Debug, Clone, Deserialize)]
pub struct Key {
    #[serde(rename = "type")]
    pub kind: ArtifactType,
    pub defects: Vec<Defect>,
    pub decoys: Vec<Decoy>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Place {
    /// None where the artifact is one document.
    pub path: Option<String>,
    /// The first and the last.
    pub lines: (u32, u32),
    /// They are lines that a diff removes.
    #[serde(default)]
    pub removed: bool,
    pub quote: String,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Defect {
    pub id: String,
    pub severity: Severity,
    #[serde(flatten)]
    pub place: Place,
    /// Its other ends, such as the fact that it contradicts.
    #[serde(default)]
    pub also: Vec<Place>,
    /// If there are any, an objection about it uses one of these words.
    #[serde(default)]
    pub cues: Vec<String>,
    pub summary: String,
}

/// A plausible objection that the text itself answers.
#[derive(Debug, Clone, Deserialize)]
pub struct Decoy {
    pub id: String,
    pub path: Option<String>,
    pub lines: (u32, u32),
    /// Without one, it quotes its first line whole.
    pub quote: Option<String>,
    pub title: Option<String>,
    pub claim: String,
    pub answer_path: Option<String>,
    pub answered_at: (u32, u32),
    pub answer_quote: String,
}

impl Place {
    pub fn overlaps(&self, passage: &Passage) -> bool {
        let same_source =
            self.path.as_ref().map_or(passage.role == Role::Artifact, |path| *path == passage.path);
        let (first, last) = self.lines;
        same_source
            && self.removed == passage.removed
            && passage.lines.iter().any(|line| (first..=last).contains(&line.number))
    }
}

impl Defect {
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        std::iter::once(&self.place).chain(&self.also)
    }
}

impl Key {
    pub fn is_decoy(&self, failure: &str) -> bool {
        self.decoys.iter().any(|decoy| decoy.claim == failure)
    }
}
