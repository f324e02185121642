//! What a dismissal needs of a finding, from a stored run or from a JSON report.

use std::path::Path;

use project::text::{self, Limit};
use record::{Passage, Review};
use serde::Deserialize;
use verdict::{ArtifactType, LinesHash, Occurrence, Role, Severity};

use crate::{Error, Session};

/// How many stored runs are searched for a key.
const RECENT_RUNS: usize = 200;

/// Its keys are those of the JSON report, which is all that a CI run leaves.
#[derive(Clone, Deserialize)]
pub(super) struct Report {
    pub artifact: String,
    pub artifact_type: ArtifactType,
    #[serde(default)]
    pub files: Vec<ChangedFile>,
    #[serde(rename = "concerns")]
    pub findings: Vec<Finding>,
}

#[derive(Clone, Deserialize)]
pub(super) struct ChangedFile {
    pub path: String,
    pub reviewed: bool,
}

#[derive(Clone, Deserialize)]
pub(super) struct Finding {
    pub key: String,
    pub objections: Vec<Objection>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    #[serde(alias = "open_unverified")]
    Open,
    #[serde(other)]
    Settled,
}

#[derive(Clone, Deserialize)]
pub(super) struct Objection {
    pub title: String,
    #[serde(rename = "concrete_failure_step")]
    pub failure: String,
    #[serde(rename = "failure_type")]
    pub tag: String,
    pub status: Status,
    pub severity: Severity,
    pub raised_severity: Severity,
    pub quotes: Vec<Quote>,
}

#[derive(Clone, Deserialize)]
pub(super) struct Quote {
    pub path: String,
    pub source: Role,
    pub line_start: Option<u32>,
    pub line_end: Option<u32>,
    pub occurrence: Option<Occurrence>,
    pub text: String,
    pub lines_hash: Option<LinesHash>,
}

impl From<&Passage> for Quote {
    fn from(passage: &Passage) -> Self {
        let (line_start, line_end) = passage.range().map(|range| range.into_inner()).unzip();
        Self {
            path: passage.path.clone(),
            source: passage.role,
            line_start,
            line_end,
            occurrence: passage.occurrence,
            text: passage.text(),
            lines_hash: passage.lines_hash.clone(),
        }
    }
}

impl From<&record::Objection> for Objection {
    fn from(objection: &record::Objection) -> Self {
        let is_open = matches!(objection.status(), record::Status::Live | record::Status::Note);
        Self {
            title: objection.title.clone(),
            failure: objection.failure.clone(),
            tag: objection.tag.clone(),
            status: if is_open { Status::Open } else { Status::Settled },
            severity: objection.severity,
            raised_severity: objection.raised_severity,
            quotes: objection.passages.iter().map(Into::into).collect(),
        }
    }
}

impl From<&Review> for Report {
    fn from(review: &Review) -> Self {
        let files = review.files.iter().map(|file| ChangedFile {
            path: file.path.clone(),
            reviewed: file.exclusion.is_none(),
        });
        let findings = review.findings.iter().map(|finding| Finding {
            key: finding.key.clone(),
            objections: finding.objections().map(Into::into).collect(),
        });
        Self {
            artifact: review.name.clone(),
            artifact_type: review.artifact_type,
            files: files.collect(),
            findings: findings.collect(),
        }
    }
}

impl Report {
    fn has(&self, key: &str) -> bool {
        self.findings.iter().any(|finding| finding.key == key)
    }

    /// The report with this key, in a file of one or of the several that `--each` writes.
    pub fn saved(path: &Path, key: &str) -> Result<Self, Error> {
        let json = text::read_file(path, Limit::ARTIFACT).map_err(Error::input)?;
        let list = if json.trim_start().starts_with('[') { json } else { format!("[{json}]") };
        let reports: Vec<Self> = serde_json::from_str(&list).map_err(|error| {
            let path = path.display();
            Error::input(format!("{path} is not the output of `run --sink json`: {error}"))
        })?;
        reports.iter().find(|report| report.has(key)).cloned().ok_or_else(|| {
            let known: Vec<_> = reports.iter().flat_map(|r| &r.findings).map(|f| &*f.key).collect();
            let known = known.join(", ");
            Error::input(format!("the report has no finding with the key `{key}`; it has: {known}"))
        })
    }

    /// The latest stored review with this key.
    pub fn stored(session: &Session, key: &str) -> Result<Self, Error> {
        let store = crate::store::Store::new(&session.dirs.data);
        let runs = store.runs().map_err(Error::system)?;
        let records =
            runs.iter().take(RECENT_RUNS).filter_map(|run| store.load_without_prompts(run).ok());
        let mut reports = records.filter_map(|record| record.review().map(Self::from));
        reports.find(|report| report.has(key)).ok_or_else(|| {
            Error::input(format!("no recent review has a finding with the key `{key}`"))
                .with_hint("For one seen only in CI, add --from REPORT.json.")
        })
    }
}
