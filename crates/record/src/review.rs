//! The outcome of one review.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use verdict::edit::Touched;
use verdict::objection::Terms;
use verdict::{ArtifactType, CheckStatus, Credit, Family, FileChange, Profile, Verdict, Withheld};

use crate::reply::{Origin, Progress, Thread};
use crate::{Failure, Finding, Steps, Text};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// What the user calls the artifact, such as `plan.md`.
    pub name: String,
    pub artifact_type: ArtifactType,
    pub artifact_hash: String,
    pub profile: Profile,
    pub verdict: Verdict,
    /// One sentence.
    pub reason: String,
    pub next_step: String,
    pub min_families: usize,
    /// Those that returned a valid review.
    pub families: Vec<Family>,
    pub seats: Vec<Seat>,
    /// Every review and ruling that was owed arrived.
    pub complete: bool,
    pub rounds: u32,
    pub convergence: Convergence,
    /// Weightiest first.
    pub findings: Vec<Finding>,
    pub coverage: Coverage,
    /// For a diff.
    pub files: Vec<FileChange>,
    /// Files that were withheld, beside those of a diff.
    #[serde(default)]
    pub left_out: Vec<Withheld>,
    /// How many masks reviewers saw in place of secret values.
    #[serde(default)]
    pub masks: usize,
    pub checks: Vec<Check>,
    pub references: Vec<Reference>,
    pub steps: Option<Steps>,
    /// Whether a reviewer could read the repository.
    pub repository_read: bool,
    /// None in format 1, and where nothing was sent.
    #[serde(default)]
    pub terms: Option<Terms>,
    /// What the review of its next version need not read again. Only a complete review has any.
    #[serde(default)]
    pub credit: Option<Credit>,
    /// The keys of earlier findings that rested on a rule or step that is gone.
    #[serde(default)]
    pub ended: Vec<String>,
    /// The keys of the dismissals that reviewers were told of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dismissals_told: Vec<String>,
    /// For a reply to one of its findings, as is `origin`. None if it has no finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub progress: Option<Progress>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// None in the records of older releases.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    /// Only in the run of a reply, which is the review as that left it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thread: Option<Thread>,
    pub baseline: Option<Baseline>,
    pub texts: Vec<Text>,
}

impl Review {
    pub fn finding(&self, key: &str) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.key == key)
    }

    pub fn is_one_document(&self) -> bool {
        self.artifact_type != ArtifactType::Diff && self.texts.len() == 1
    }

    /// Each file that nobody was shown, and why.
    pub fn withheld(&self) -> impl Iterator<Item = Withheld> {
        let changed = self.files.iter().filter_map(FileChange::withheld);
        changed.chain(self.left_out.iter().cloned())
    }

    /// Reviews were owed, and none arrived.
    pub fn nobody_answered(&self) -> bool {
        !self.seats.is_empty() && self.families.is_empty()
    }
}

/// Where a review was made, as real paths.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The paths of its documents start here.
    pub folder: String,
    /// The top of that folder's working tree, or else the folder itself.
    pub root: String,
}

/// A persona on a backend, in one round.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seat {
    pub persona: String,
    /// Of the backend that answered or, if none did, of the one that was asked first.
    pub family: Family,
    pub backend: String,
    pub round: u32,
    pub answered: bool,
    /// What went wrong on the way. If it answered all the same, it was moved.
    pub failures: Vec<Failure>,
}

impl Seat {
    pub fn name(&self) -> String {
        format!("{}:{}", self.family, self.persona)
    }
}

verdict::words! {
    /// Why the rounds ended.
    Convergence {
        SingleRound = "single_round",
        NoNewObjections = "no_new_objections",
        RoundCapReached = "round_cap_reached",
        RoundFailed = "round_failed",
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Coverage {
    pub lines: usize,
    pub lines_read: usize,
    /// The most parts that any reviewer got it in.
    pub parts: usize,
    /// Places that nobody read, such as `plan.md:200-340`.
    #[schemars(with = "Vec<String>")]
    pub unread: Vec<Unread>,
    /// Reviewers were asked about an edit, and an earlier review vouches for the rest.
    #[serde(default)]
    pub edit_only: bool,
    /// Of `lines_read`, those that only an earlier review read.
    #[serde(default)]
    pub lines_read_earlier: usize,
}

/// A file, or some lines of one, that nobody read. It is stored as it is shown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub struct Unread {
    pub path: String,
    pub lines: Option<RangeInclusive<u32>>,
}

impl std::fmt::Display for Unread {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.lines {
            Some(lines) => write!(f, "{}:{}-{}", self.path, lines.start(), lines.end()),
            None => f.write_str(&self.path),
        }
    }
}

impl From<Unread> for String {
    fn from(unread: Unread) -> Self {
        unread.to_string()
    }
}

impl From<String> for Unread {
    fn from(stored: String) -> Self {
        let with_lines = || {
            let (path, lines) = stored.rsplit_once(':')?;
            let (first, last) = lines.split_once('-')?;
            Some(Self { path: path.into(), lines: Some(first.parse().ok()?..=last.parse().ok()?) })
        };
        with_lines().unwrap_or(Self { path: stored, lines: None })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub command: String,
    pub status: CheckStatus,
    pub exit_code: Option<i32>,
    pub output_tail: String,
}

/// Something that a plan names, and the repository lacks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Reference {
    pub path: String,
    pub line: u32,
    pub message: String,
}

impl std::fmt::Display for Reference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{} {}", self.path, self.line, self.message)
    }
}

/// What a review took from an earlier run. It is kept whole, so that the review can be replayed
/// after that run is pruned.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Baseline {
    pub run_id: String,
    /// Its profile, if it was a complete review by enough families.
    pub complete_at: Option<Profile>,
    #[serde(default)]
    pub terms: Option<Terms>,
    pub added: Vec<Text>,
    pub deleted: Vec<Text>,
    /// Somewhere the edit took out more lines than it put in their place.
    #[serde(default)]
    pub removes_lines: bool,
    /// The earlier run's. None if the whole text is to be read, whatever the edit.
    #[serde(default)]
    pub credit: Option<Credit>,
    /// Empty without credit.
    #[serde(default)]
    pub touched: Touched,
    /// Lines of earlier edits that a verifier was to judge, and failed to.
    #[serde(default)]
    pub unchecked: Vec<Text>,
    pub findings: Vec<Finding>,
    /// Those that were refuted or fixed before that run, since the text was last read whole.
    #[serde(default)]
    pub closed: Vec<Finding>,
    /// The keys of the dismissals that its reviewers were told of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dismissals_told: Vec<String>,
}
