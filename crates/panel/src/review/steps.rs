//! Holds the artifact to an earlier document, block by block.

mod judgement;

use std::sync::Arc;

use futures_util::future::join_all;
use minijinja::context;
use record::{Failure, Step, StepStatus, Steps, Unrequested};
use verdict::{ArtifactType, Index, Mark, Quote, Role, Severity, Source};

use super::material::ReviewMaterial;
use super::read::Readings;
use super::seating::Seat;
use super::step_list::{Entry, StepList};
use super::stubs::is_stub;
use super::tracked::{Raised, TrackedObjection};
use crate::persona::STEPS;
use crate::prompt::{self, template};
use crate::schema::Shape;
use crate::{Member, Query, reply};
use judgement::{Checker, Judgement, RawSteps};

const MOST_STUB_LINES: usize = 30;
/// Each batch pays for the artifact again, but a longer reply is slow and gets careless. This also
/// keeps the schema's list of ids far below what vendors allow.
const MOST_TASKS_IN_BATCH: usize = 60;

/// What one part of the artifact does about each step.
#[derive(Default)]
pub(super) struct Judged {
    steps: Vec<Option<Judgement>>,
    unrequested: Vec<Unrequested>,
}

impl StepList {
    /// As few as may be, and of about one size.
    pub(super) fn batches(&self) -> impl ExactSizeIterator<Item = &[Entry]> {
        // Most other blocks are background, which takes a word and no quote.
        let others = self.entries.iter().filter(|entry| !entry.step.is_task()).count();
        let count = (self.entries.len() - others / 2).div_ceil(MOST_TASKS_IN_BATCH).max(1);
        self.entries.chunks(self.entries.len().div_ceil(count).max(1))
    }

    /// How the judge is told of a step.
    fn listed(&self, step: &Step) -> String {
        let title = prompt::shortened(&prompt::one_line(&step.text), 80);
        let mut notes = Vec::new();
        if let Some(block) = step.block.as_ref().filter(|_| self.sources().len() > 1) {
            notes.push(format!("in {}", prompt::one_line(&block.path)));
        }
        notes.extend((step.line_end() > step.line).then(|| format!("to line {}", step.line_end())));
        notes.extend(step.is_task().then(|| "task".into()));
        let notes =
            if notes.is_empty() { String::new() } else { format!(" [{}]", notes.join(", ")) };
        format!("{} line {}: {title}{notes}", step.id(), step.line)
    }

    /// The words that ask about these steps of the batch with this index, and the reply's shape.
    fn task(&self, stubs: &[String], batch: usize, steps: &[&Step]) -> (String, Shape) {
        let task = context! {
            stubs => stubs.to_vec(),
            checks => self.checks.iter().map(|command| prompt::one_line(command)).collect::<Vec<_>>(),
            removed => steps.iter().any(|step| step.is_removed()),
            is_first => batch == 0,
            steps => steps.iter().map(|step| self.listed(step)).collect::<Vec<_>>(),
        };
        let statuses = ["done", "partial", "missing", "contradicted", "phantom", "manual"]
            .into_iter()
            .chain(steps.iter().any(|step| !step.is_task()).then_some("background"));
        let ids = steps.iter().map(|step| step.id());
        let shape = Shape::of::<RawSteps>().allow("id", ids).allow("status", statuses);
        (prompt::render(template!("steps-task.md"), task), shape)
    }

    /// `query`, with that task.
    fn query(&self, query: &Query, stubs: &[String], batch: usize, steps: &[&Step]) -> Query {
        let (task, shape) = self.task(stubs, batch, steps);
        Query {
            label: match self.batches().len() {
                1 => query.label.clone(),
                batches => format!("{} {}/{batches}", query.label, batch + 1),
            },
            // The steps come last, so that batches share a prefix that vendors can cache.
            text: query.text.clone() + "\n\n" + &task,
            schema: Some(shape.strict()),
            ..query.clone()
        }
    }
}

/// The places of the lines that the artifact writes, and that look like stubs.
fn stub_lines(sources: &[Source]) -> Vec<String> {
    let artifact = sources.iter().filter(|source| source.role == Role::Artifact);
    let places = artifact.flat_map(|source| {
        let written = if source.is_change { Mark::Added } else { Mark::Plain };
        let stubs = source.lines().filter(move |line| line.mark == written && is_stub(line.text));
        stubs.map(|line| prompt::one_line(&format!("{}:{}", source.path, line.number)))
    });
    places.take(MOST_STUB_LINES).collect()
}

impl ReviewMaterial<'_> {
    /// The judge's calls for one part of the artifact, one for each batch.
    pub fn steps_queries(&self, query: &Query, sources: &[Source]) -> Vec<Query> {
        let Some(list) = &self.job.against else { return Vec::new() };
        let stubs = stub_lines(sources);
        let batches = list.batches().enumerate().map(|(n, batch)| {
            list.query(query, &stubs, n, &batch.iter().map(|entry| &entry.step).collect::<Vec<_>>())
        });
        batches.collect()
    }

    /// Has a reviewer's call, whose reply has this `shape`, judge all steps too.
    pub fn add_steps(
        &self,
        query: &mut Query,
        shape: Shape,
        shown: &[Source],
        member: &Member,
    ) -> Shape {
        let Some(list) = &self.job.against else { return shape };
        let steps: Vec<_> = list.entries.iter().map(|entry| &entry.step).collect();
        let (task, judgements) = list.task(&stub_lines(shown), 0, &steps);
        let instructions = self.query(template!("steps.md"), member, String::new()).system;
        query.system += &format!("\n\n{}{instructions}", template!("steps-also.md"));
        query.text += &format!("\n\n{task}");
        shape.and(judgements)
    }

    /// None unless the reply has a judgement that can stand for every step.
    pub fn all_steps_in(&self, reply: &str, shown: &Index) -> Option<Judged> {
        let list = self.job.against.as_ref()?;
        let checker = Checker::new(self.job, list, shown.sources());
        let reply: RawSteps = reply::parse(reply, "steps").ok()?;
        let steps =
            list.entries.iter().map(|entry| checker.judgement(&reply, &entry.step).map(Some));
        Some(Judged {
            steps: steps.collect::<Option<_>>()?,
            unrequested: checker.unrequested(&reply),
        })
    }

    /// Fails only if no step at all was judged.
    pub async fn judge_steps(
        &self,
        member: &Member,
        query: Query,
        shown: &Index,
    ) -> Result<Judged, Failure> {
        let Some(list) = &self.job.against else { return Ok(Judged::default()) };
        let checker = &Checker::new(self.job, list, shown.sources());
        let (query, stubs) = (&query, &stub_lines(shown.sources()));
        let calls = list.batches().enumerate().map(|(n, batch)| {
            let ask = move |open: &[usize]| {
                list.query(
                    query,
                    stubs,
                    n,
                    &open.iter().map(|&n| &batch[n].step).collect::<Vec<_>>(),
                )
            };
            let read = move |text: &str, open: &[usize]| {
                let reply: RawSteps = reply::parse(text, "steps")?;
                let unrequested = Arc::new(checker.unrequested(&reply));
                let judge = |&n: &usize| {
                    Some((n, (checker.judgement(&reply, &batch[n].step)?, unrequested.clone())))
                };
                Ok(open.iter().filter_map(judge).collect())
            };
            self.panel.call_each(member, batch.len(), ask, read)
        });
        let results: Vec<_> = join_all(calls).await.into_iter().flatten().collect();
        let unrequested = match (results.iter().flatten().next(), results.first()) {
            (None, Some(Err(failure))) => return Err(failure.clone()),
            (first, _) => first.map(|(_, unrequested)| unrequested.to_vec()).unwrap_or_default(),
        };
        let steps = results.into_iter().map(|result| result.ok().map(|(judgement, _)| judgement));
        Ok(Judged { steps: steps.collect(), unrequested })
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
            let Some((reading, judgement)) =
                judged.max_by_key(|(_, judgement)| (judgement.status, !judgement.preexisting))
            else {
                continue;
            };
            // A part that nobody judged may hold the step, or contradict it.
            let is_final =
                matches!(judgement.status, StepStatus::Phantom | StepStatus::Contradicted);
            if lines < self.job.artifact.whole().len() && !is_final {
                continue;
            }
            step.status = judgement.status;
            step.reason.clone_from(&judgement.reason);
            step.passages = judgement.anchors.iter().map(Into::into).collect();
            step.preexisting = judgement.preexisting;
            step.checks.clone_from(&judgement.checks);
            if let Some(raised) = self.step_objection(entry, judgement) {
                items.push(TrackedObjection {
                    step: Some(step.number),
                    ..TrackedObjection::raised(raised, &reading.member.family, STEPS, seat.order)
                });
            }
        }
        steps.unrequested =
            readings.valid.iter().flat_map(|reading| reading.judged.unrequested.clone()).collect();
        (steps, items)
    }

    fn step_objection(&self, entry: &Entry, judgement: &Judgement) -> Option<Raised> {
        let (state, fix) = match judgement.status {
            StepStatus::Missing => ("is missing", "Add it"),
            StepStatus::Partial => ("is only partly done", "Finish it"),
            StepStatus::Phantom => ("is only a stub", "Replace the stub with the real work"),
            StepStatus::Contradicted => ("is contradicted", "Follow it"),
            StepStatus::Done
            | StepStatus::Manual
            | StepStatus::Background
            | StepStatus::Unjudged => return None,
        };
        let Entry { step, title_line } = entry;
        let noun =
            if self.job.artifact.kind == ArtifactType::Diff { "Step" } else { "Requirement" };
        let name = match step.label() {
            label if label.starts_with("line ") => format!("{noun} at {label}"),
            label if label.starts_with(|c: char| c.is_ascii_digit()) => format!("{noun} {label}"),
            label => label,
        };
        let fix = if step.is_removed() {
            format!("{fix}, or dismiss this finding. The change cannot drop a step by itself.")
        } else {
            format!("{fix}, or change {}.", title_line.path)
        };
        let own_line =
            Index::new(vec![title_line.clone()]).find(&Quote::new(title_line.line(0).text));
        Some(Raised {
            title: format!("{name} {state}: {}", prompt::shortened(&step.text, 70)),
            failure: judgement.reason.clone(),
            fix,
            tag: format!("step_{}", judgement.status),
            // The verifier lowers it where the gap matters less.
            severity: Severity::High,
            anchors: own_line.into_iter().chain(judgement.anchors.clone()).collect(),
            false_quotes: Vec::new(),
        })
    }
}
