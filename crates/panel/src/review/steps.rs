//! Holds the artifact to an earlier document, step by step.

use std::sync::{Mutex, PoisonError};

use minijinja::context;
use record::{Failure, StepStatus, Steps, Unrequested};
use schemars::JsonSchema;
use serde::Deserialize;
use verdict::{Anchor, ArtifactType, Index, Mark, Quote, Role, Severity, Source};

use super::material::ReviewMaterial;
use super::read::Readings;
use super::seating::Seat;
use super::step_list::{Entry, StepList};
use super::stubs::{is_about_words, is_comment, is_prose, is_stub};
use super::tracked::{Raised, TrackedObjection};
use crate::evidence::{self, Evidence};
use crate::persona::STEPS;
use crate::prompt::{self, template};
use crate::reply::{self, lenient};
use crate::schema::Shape;
use crate::{Member, Query};

const MOST_LEADS: usize = 30;

#[derive(Deserialize, JsonSchema)]
struct RawSteps {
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
struct Judgement {
    status: StepStatus,
    reason: String,
    anchors: Vec<Anchor>,
}

/// What one part of the artifact does about each step.
#[derive(Default)]
pub(super) struct Judged {
    steps: Vec<Option<Judgement>>,
    unrequested: Vec<Unrequested>,
}

fn id(entry: &Entry) -> String {
    format!("s{}", entry.number)
}

impl ReviewMaterial<'_> {
    fn entries(&self) -> &[Entry] {
        self.job.against.as_ref().map_or(&[], |list| &list.entries)
    }

    fn steps_query(&self, mut query: Query, sources: &[Source], open: &[usize]) -> Query {
        let Some(list) = &self.job.against else { return query };
        let stubs =
            sources.iter().filter(|source| source.role == Role::Artifact).flat_map(|source| {
                let written = source.lines().filter(|line| {
                    line.mark == if source.is_change { Mark::Added } else { Mark::Plain }
                });
                written
                    .filter(|line| is_stub(line.text))
                    .map(|line| prompt::one_line(&format!("{}:{}", source.path, line.number)))
            });
        let entries = || open.iter().map(|&n| &list.entries[n]);
        let step = |entry: &Entry| {
            let start = prompt::shortened(&prompt::one_line(&entry.text), 80);
            format!("{} line {}: {start}", id(entry), list.source.line(entry.index).number)
        };
        let task = context! { leads => stubs.take(MOST_LEADS).collect::<Vec<_>>(), steps => entries().map(step).collect::<Vec<_>>() };
        query.text += &format!("\n\n{}", prompt::render(template!("steps-task.md"), task));
        let statuses = ["done", "partial", "missing", "contradicted", "phantom"]
            .into_iter()
            .chain(list.has_loose_steps().then_some("background"));
        Query {
            schema: Some(
                Shape::of::<RawSteps>()
                    .allow("id", entries().map(id))
                    .allow("status", statuses)
                    .strict(),
            ),
            ..query
        }
    }

    pub fn first_steps_query(&self, query: Query, sources: &[Source]) -> Query {
        self.steps_query(query, sources, &(0..self.entries().len()).collect::<Vec<_>>())
    }

    /// Fails only if no step at all was judged.
    pub async fn judge_steps(
        &self,
        member: &Member,
        query: Query,
        shown: &Index,
    ) -> Result<Judged, Failure> {
        // A diff may add the earlier document itself, whose words do no step.
        let is_plan =
            |path: &str| self.job.against.as_ref().is_some_and(|list| path == list.source.path);
        let work = shown
            .sources()
            .iter()
            .filter(|source| source.role == Role::Artifact && !is_plan(&source.path));
        let artifact = Index::new(work.cloned().collect());
        let anchors = |evidence: &[Evidence]| -> Vec<Anchor> {
            evidence::quotes(evidence).iter().filter_map(|quote| artifact.find(quote)).collect()
        };
        let unrequested = Mutex::new(Vec::new());
        let read = |text: &str, open: &[usize]| {
            let raw: RawSteps = reply::parse(text, "steps")?;
            let extra = raw.unrequested.iter().filter_map(|extra| {
                Some(Unrequested {
                    what: extra.what.clone(),
                    passage: anchors(&extra.evidence).first()?.into(),
                })
            });
            let mut known = unrequested.lock().unwrap_or_else(PoisonError::into_inner);
            if known.is_empty() {
                known.extend(extra);
            }
            let judge = |n: usize| {
                let entry = &self.entries()[n];
                let about = raw
                    .steps
                    .iter()
                    .filter(|step| step.id.trim_start_matches('s').parse() == Ok(entry.number));
                let judgements = about.filter_map(|step| {
                    Some(Judgement {
                        status: step.status.parse().ok()?,
                        reason: step.reason.clone(),
                        anchors: anchors(&step.evidence),
                    })
                });
                // Of two judgements in one reply, the one that lets nothing pass holds.
                let mut judgement = judgements.min_by_key(|j| {
                    matches!(j.status, StepStatus::Done | StepStatus::Background)
                })?;
                let only_stubs = judgement.anchors.iter().all(|anchor| {
                    let mut lines = anchor
                        .spans()
                        .iter()
                        .map(|s| format!("{}{}{}", s.before, s.quoted, s.after));
                    let is_code = self.job.artifact.kind == ArtifactType::Diff
                        && !is_prose(anchor.path())
                        && !is_about_words(&entry.text);
                    lines.all(|line| is_stub(&line) || is_code && is_comment(&line))
                });
                match judgement.status {
                    StepStatus::Unjudged => return None,
                    StepStatus::Background if !entry.is_loose() => return None,
                    StepStatus::Done if judgement.anchors.is_empty() => return None,
                    // Removing a stub, or adding the marker that the step asks for, is real work.
                    StepStatus::Done
                        if only_stubs
                            && !judgement.anchors.iter().any(Anchor::is_removed)
                            && !is_stub(&entry.text) =>
                    {
                        (judgement.status, judgement.reason) = (
                            StepStatus::Phantom,
                            "All that is quoted for it is a stub or a comment.".into(),
                        );
                    }
                    _ => {}
                }
                Some((n, judgement))
            };
            Ok(open.iter().copied().filter_map(judge).collect())
        };
        let results = self
            .panel
            .call_each(
                member,
                self.entries().len(),
                |open| self.steps_query(query.clone(), shown.sources(), open),
                read,
            )
            .await;
        if let (Some(Err(failure)), true) = (results.first(), results.iter().all(Result::is_err)) {
            return Err(failure.clone());
        }
        let unrequested = unrequested.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Judged { steps: results.into_iter().map(Result::ok).collect(), unrequested })
    }

    /// Each step's status over all parts, and an objection for each that is not done.
    pub fn combine_steps(
        &self,
        list: &StepList,
        seat: &Seat,
        readings: &Readings,
    ) -> (Steps, Vec<TrackedObjection>) {
        let mut steps = list.unjudged(false);
        let mut items = Vec::new();
        for (n, (step, entry)) in steps.steps.iter_mut().zip(&list.entries).enumerate() {
            let judged = readings
                .valid
                .iter()
                .filter_map(|reading| Some((reading, reading.judged.steps.get(n)?.as_ref()?)));
            let lines: usize = judged.clone().map(|(reading, _)| reading.part.len()).sum();
            let Some((reading, judgement)) = judged.max_by_key(|(_, judgement)| judgement.status)
            else {
                continue;
            };
            // A part that nobody judged may hold the step, or contradict it.
            if lines < self.job.artifact.whole().len() && judgement.status < StepStatus::Phantom {
                continue;
            }
            (step.status, step.reason) = (judgement.status, judgement.reason.clone());
            step.passages = judgement.anchors.iter().map(Into::into).collect();
            if let Some(raised) = self.step_objection(list, entry, judgement) {
                items.push(TrackedObjection {
                    step: Some(entry.number),
                    ..TrackedObjection::raised(raised, &reading.member.family, STEPS, seat.order)
                });
            }
        }
        steps.unrequested =
            readings.valid.iter().flat_map(|reading| reading.judged.unrequested.clone()).collect();
        (steps, items)
    }

    fn step_objection(
        &self,
        list: &StepList,
        entry: &Entry,
        judgement: &Judgement,
    ) -> Option<Raised> {
        let (state, fix) = match judgement.status {
            StepStatus::Missing => ("is missing", "Add it"),
            StepStatus::Partial => ("is only partly done", "Finish it"),
            StepStatus::Phantom => ("is only a stub", "Replace the stub with the real work"),
            StepStatus::Contradicted => ("is contradicted", "Follow it"),
            StepStatus::Done | StepStatus::Background | StepStatus::Unjudged => return None,
        };
        let noun =
            if self.job.artifact.kind == ArtifactType::Diff { "Step" } else { "Requirement" };
        let start = prompt::shortened(&entry.text, 70);
        let own_line = Index::new(vec![list.source.excerpt([entry.index])])
            .find(&Quote::new(list.source.line(entry.index).text));
        Some(Raised {
            title: format!("{noun} {} {state}: {start}", entry.number),
            failure: judgement.reason.clone(),
            fix: format!("{fix}, or change {}.", list.source.path),
            tag: format!("step_{}", judgement.status),
            // The verifier lowers it where the gap matters less.
            severity: Severity::High,
            anchors: own_line.into_iter().chain(judgement.anchors.clone()).collect(),
            false_quotes: Vec::new(),
        })
    }
}
