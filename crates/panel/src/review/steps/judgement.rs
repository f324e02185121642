//! Reads the judge's reply, and keeps of it what its quotes bear out.

use record::{Step, StepStatus, Unrequested};
use schemars::JsonSchema;
use serde::Deserialize;
use verdict::{Anchor, ArtifactType, Index, Mark, Quote, Role, Source};

use crate::evidence::{self, Evidence};
use crate::reply::lenient;
use crate::review::Job;
use crate::review::step_list::StepList;
use crate::review::stubs::{is_about_words, is_comment, is_prose, is_stub};

#[derive(Deserialize, JsonSchema)]
pub(super) struct RawSteps {
    steps: Vec<RawStep>,
    #[serde(default)]
    unrequested: Vec<RawUnrequested>,
}

#[derive(Deserialize, JsonSchema)]
struct RawStep {
    #[serde(default, deserialize_with = "lenient::word")]
    id: String,
    #[serde(default, deserialize_with = "lenient::quotes")]
    evidence: Vec<Evidence>,
    #[serde(default, deserialize_with = "lenient::text")]
    reason: String,
    #[serde(default, deserialize_with = "lenient::word")]
    status: String,
}

#[derive(Deserialize, JsonSchema)]
struct RawUnrequested {
    #[serde(default, deserialize_with = "lenient::quotes")]
    evidence: Vec<Evidence>,
    #[serde(default, deserialize_with = "lenient::text")]
    what: String,
}

#[derive(Clone)]
pub(super) struct Judgement {
    pub status: StepStatus,
    pub reason: String,
    pub anchors: Vec<Anchor>,
    pub preexisting: bool,
    /// The `--verify` commands that carry the step out.
    pub checks: Vec<String>,
}

/// Checks judgements against the work that one call could see.
pub(super) struct Checker<'a> {
    job: &'a Job,
    list: &'a StepList,
    /// What was shown of the artifact. A diff may add the earlier document, which is left out.
    work: Index,
}

impl<'a> Checker<'a> {
    pub fn new(job: &'a Job, list: &'a StepList, shown: &[Source]) -> Self {
        let is_plan = |source: &Source| list.sources().iter().any(|own| own.path == source.path);
        let work = shown.iter().filter(|source| source.role == Role::Artifact && !is_plan(source));
        Self { job, list, work: Index::new(work.cloned().collect()) }
    }

    fn anchors(&self, quotes: &[Quote]) -> Vec<Anchor> {
        let found = quotes
            .iter()
            .filter_map(|quote| evidence::find(quote, &self.work, self.job.repository.as_ref()));
        found.filter(|at| at.role() == Role::Artifact || !self.list.has_path(at.path())).collect()
    }

    pub fn unrequested(&self, reply: &RawSteps) -> Vec<Unrequested> {
        let checked = reply.unrequested.iter().filter_map(|extra| {
            let anchor =
                evidence::quotes(&extra.evidence).iter().find_map(|q| self.work.find(q))?;
            Some(Unrequested { what: extra.what.clone(), passage: (&anchor).into() })
        });
        checked.collect()
    }

    /// None if the reply has no judgement of this step that can stand.
    pub fn judgement(&self, reply: &RawSteps, step: &Step) -> Option<Judgement> {
        let about = reply
            .steps
            .iter()
            .filter(|raw| raw.id.trim_start_matches('s').parse() == Ok(step.number));
        let statuses = about.filter_map(|raw| Some((raw, raw.status.parse::<StepStatus>().ok()?)));
        // Of two judgements in one reply, the one that lets nothing pass holds.
        let (raw, status) = statuses.min_by_key(|(_, status)| status.passes())?;
        let quotes = evidence::quotes(&raw.evidence);
        let mut judgement = Judgement {
            status,
            reason: raw.reason.clone(),
            anchors: self.anchors(&quotes),
            preexisting: false,
            checks: Vec::new(),
        };
        match status {
            StepStatus::Unjudged => return None,
            StepStatus::Background if step.is_task() => return None,
            StepStatus::Manual => judgement.checks = self.checks_for(step, &quotes),
            // Only the command's result can make such a step done.
            StepStatus::Done if judgement.anchors.is_empty() => {
                judgement.status = StepStatus::Manual;
                judgement.checks = self.checks_for(step, &quotes);
                return (!judgement.checks.is_empty()).then_some(judgement);
            }
            StepStatus::Done if self.shows_only_stubs(&judgement.anchors, step) => {
                judgement.status = StepStatus::Phantom;
                judgement.reason = "All that is quoted for it is a stub or a comment.".into();
            }
            StepStatus::Done => {
                judgement.preexisting = judgement.anchors.iter().all(|at| self.was_there(at));
            }
            _ => {}
        }
        Some(judgement)
    }

    /// The commands that the judge quotes, or that the step's title spells out.
    fn checks_for(&self, step: &Step, quotes: &[Quote]) -> Vec<String> {
        let is_named = |command: &&String| {
            let shown = crate::prompt::one_line(command);
            step.text.contains(&format!("`{command}`"))
                || quotes.iter().any(|quote| quote.text.trim_matches([' ', '`']) == shown.trim())
        };
        self.list.checks.iter().filter(is_named).cloned().collect()
    }

    fn shows_only_stubs(&self, anchors: &[Anchor], step: &Step) -> bool {
        let is_stand_in = |anchor: &Anchor| {
            let is_code = self.job.artifact.kind == ArtifactType::Diff
                && !is_prose(anchor.path())
                && !is_about_words(&step.text);
            let mut lines =
                anchor.spans().iter().map(|s| format!("{}{}{}", s.before, s.quoted, s.after));
            !anchor.is_removed() && lines.all(|line| is_stub(&line) || is_code && is_comment(&line))
        };
        // Removing a stub, or adding the marker that the step asks for, is real work.
        anchors.iter().all(is_stand_in) && !is_stub(&step.text)
    }

    /// Whether the artifact neither adds nor removes any of these lines.
    fn was_there(&self, anchor: &Anchor) -> bool {
        let is_quoted = |number: u32| anchor.spans().iter().any(|span| span.line == number);
        let mut files = self.job.artifact.sources().iter().filter(|s| s.path == anchor.path());
        !anchor.is_removed()
            && files.all(|file| {
                file.is_change
                    && !file.lines().any(|line| {
                        matches!(line.mark, Mark::Added | Mark::Header) && is_quoted(line.number)
                    })
            })
    }
}
