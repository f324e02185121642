//! One seat reads the artifact: whole if it fits, else in parts, moving on when a backend fails.

use std::ops::Range;

use futures_util::future::join_all;
use minijinja::context;
use record::{Cause, Failure, Purpose, SharedText};
use verdict::objection::inherit::Changes;
use verdict::{Index, Mark, Source};

use super::material::ReviewMaterial;
use super::seating::{Duty, Seat};
use super::steps::Judged;
use super::tracked::TrackedObjection;
use crate::objections::{self, RawObjection};
use crate::prompt::{self, template};
use crate::{Member, Persona, Query};

/// A part of fewer bytes is not split again: a backend that refuses it is at fault.
const SMALLEST_PART: usize = 512;
/// Bytes for the path above a part that starts in the middle of a file.
const PART_HEADING: usize = 256;
/// How often a part that a backend finds too long is cut in two.
const MOST_SPLITS: u32 = 4;
const NO_ROOM: &str =
    "its context has no room for the artifact. Pass less beside it, or raise context_tokens";
const MOST_LEADS: usize = 40;

/// A valid review of one part.
pub(super) struct Reading<'a> {
    pub part: Range<usize>,
    pub member: &'a Member,
    pub items: Vec<TrackedObjection>,
    pub judged: Judged,
}

#[derive(Default)]
pub(super) struct Readings<'a> {
    pub valid: Vec<Reading<'a>>,
    pub failures: Vec<Failure>,
    /// The parts are those around an edit, and came in one call.
    pub edit_only: bool,
}

impl<'a> ReviewMaterial<'a> {
    pub fn tags<'p>(&'p self, persona: &'p Persona) -> impl Iterator<Item = &'p String> {
        let own = persona.tags.iter().filter(|tag| !self.standard.tags.contains(tag));
        self.standard.tags.iter().chain(own)
    }

    /// The lines that changed since the baseline, in words. On other terms, every line is as new.
    fn changes(&self, room: usize) -> String {
        let Changes { edit, equal_terms, .. } = &self.inheritance.baseline.changes;
        if !equal_terms {
            return String::new();
        }
        let places = edit.added.iter().map(|source| {
            let mut numbers: Vec<_> =
                source.lines().filter(|l| l.mark != Mark::Gap).map(|l| l.number).collect();
            numbers.sort_unstable();
            let runs =
                numbers.chunk_by(|a, b| b - a <= 1).map(|run| match (run[0], run[run.len() - 1]) {
                    (first, last) if first == last => first.to_string(),
                    (first, last) => format!("{first}-{last}"),
                });
            let file = if self.paths() {
                format!(" of {}", prompt::one_line(&source.path))
            } else {
                String::new()
            };
            format!("Changed lines{file}: {}\n", runs.collect::<Vec<_>>().join(", "))
        });
        let mut changes: String = places.collect();
        if !edit.deleted.is_empty() {
            changes += "Deleted lines, with their old numbers, which an objection cannot quote:\n";
            changes += &prompt::listing(&edit.deleted, self.paths());
        }
        prompt::clipped(changes, room)
    }

    /// The call for one part, and the sources that it shows.
    pub fn query_for(
        &self,
        seat: &Seat,
        member: &Member,
        part: &Range<usize>,
        known: &[String],
    ) -> (Query, Vec<Source>) {
        let mut label = format!("{}:{}", member.family, seat.persona());
        let is_later_round = seat.order.0 > 1;
        if is_later_round {
            label += &format!(" (round {})", seat.order.0);
        }
        if *part != self.job.artifact.whole() {
            label += &format!(" ({}-{})", part.start + 1, part.end);
        }
        let material = self.material(std::slice::from_ref(part));
        let Duty::Object(persona) = &seat.duty else {
            let query = Query {
                purpose: Purpose::JudgeSteps,
                text: material.text,
                ..self.query(template!("steps.md"), member, label)
            };
            return (query, material.sources);
        };
        let mut query = self.reviewer_query(persona, member, label, &material.text, known);
        if is_later_round {
            let task = prompt::render(template!("review-again.md"), context! {});
            query.text = query.text + "\n\n" + &task;
        }
        (query, material.sources)
    }

    /// The call that has this persona review this material.
    pub fn reviewer_query(
        &self,
        persona: &Persona,
        member: &Member,
        label: String,
        material: &SharedText,
        known: &[String],
    ) -> Query {
        let leads = self
            .job
            .references
            .iter()
            .take(MOST_LEADS)
            .map(|lead| prompt::one_line(&lead.to_string()));
        let common = self.query_with(template!("review.md"), member, label, persona.reads());
        let task = context! {
            leads => leads.collect::<Vec<_>>(),
            changed => self.changes(member.room() / 16),
            notes => self.inheritance.baseline.changes.allows_notes(),
            known => known.to_vec(),
            dismissed => self.job.told_lines(),
            focus => self.job.focus.as_deref().unwrap_or(""),
            persona => persona.name.as_str(),
            angle => persona.angle.as_str(),
            method => persona.instructions(self.job.artifact.kind, common.repository.is_some() && member.can_read()),
        };
        Query {
            // The persona comes last, so that calls share a prefix that vendors can cache.
            text: material.clone() + "\n\n" + &prompt::render(template!("review-task.md"), task),
            schema: Some(objections::schema(self.paths(), self.tags(persona))),
            purpose: Purpose::Review(persona.name.clone()),
            timeout: persona.timeout,
            ..common
        }
    }

    /// `range` in as few parts as fit this member. None, if what stands beside them leaves no room.
    pub fn parts(
        &self,
        seat: &Seat,
        member: &Member,
        range: Range<usize>,
        known: &[String],
    ) -> Vec<Range<usize>> {
        let size_of = |part: &Range<usize>| {
            let (query, sources) = self.query_for(seat, member, part, known);
            if seat.duty == Duty::JudgeSteps {
                self.steps_queries(&query, &sources).iter().map(Query::size).max().unwrap_or(0)
            } else {
                query.size()
            }
        };
        if self.layout.size(&range) < member.room() * 2 && size_of(&range) <= member.room() {
            return vec![range];
        }
        // Parts that filled the context would leave no room to read the repository.
        let (bare, _) = self.query_for(seat, member, &(0..0), known);
        let free = member.room().saturating_sub(size_of(&(0..0)) + PART_HEADING);
        match free - (bare.size_for(member) - bare.size()).min(free / 4) {
            ..SMALLEST_PART => Vec::new(),
            room => self.layout.split(range, room),
        }
    }

    /// How many calls a seat takes, if nothing fails.
    pub fn calls(&self, seat: &Seat, known: &[String]) -> usize {
        let list = self.job.against.as_ref().filter(|_| seat.duty == Duty::JudgeSteps);
        let batches = list.map_or(1, |list| list.batches().len());
        self.parts(seat, seat.line_up[0], self.job.artifact.whole(), known).len() * batches
    }

    /// A seat's calls, if nothing fails.
    pub fn queries(&self, seat: &Seat<'a>, known: &[String]) -> Vec<(&'a Member, Query)> {
        let member = seat.line_up[0];
        let queries = |part| match (self.query_for(seat, member, &part, known), &seat.duty) {
            ((query, sources), Duty::JudgeSteps) => self.steps_queries(&query, &sources),
            ((query, _), Duty::Object(_)) => vec![query],
        };
        let parts = self.parts(seat, member, self.job.artifact.whole(), known);
        parts.into_iter().flat_map(queries).map(|query| (member, query)).collect()
    }

    /// Has the seat's member read the artifact, and the next in line whatever that one fails on.
    pub async fn read(&self, seat: &Seat<'a>, known: &[String]) -> Readings<'a> {
        let mut readings = Readings::default();
        let mut unread = vec![self.job.artifact.whole()];
        for &member in &seat.line_up {
            let mut parts = Vec::new();
            for range in std::mem::take(&mut unread) {
                let fitting = self.parts(seat, member, range.clone(), known);
                if fitting.is_empty() {
                    readings.failures.push(member.failure(Cause::TooLong, NO_ROOM));
                    unread.push(range);
                }
                parts.extend(fitting);
            }
            for splits in 0..=MOST_SPLITS {
                let reads = parts.iter().map(|part| self.read_part(seat, member, part, known));
                let results = join_all(reads).await;
                for (part, result) in std::mem::take(&mut parts).into_iter().zip(results) {
                    let size = self.layout.size(&part);
                    let can_split =
                        splits < MOST_SPLITS && size > SMALLEST_PART * 2 && part.len() > 1;
                    match result {
                        Ok(reading) => readings.valid.push(reading),
                        Err(failure) if failure.cause == Cause::TooLong && can_split => {
                            parts.extend(self.layout.split(part, size / 4 * 3));
                        }
                        Err(failure) => {
                            readings.failures.push(failure);
                            unread.push(part);
                        }
                    }
                }
            }
            // The next member may have room for in one call what this one needed several for.
            unread.sort_by_key(|part| part.start);
            let runs = unread.chunk_by(|a, b| a.end == b.start);
            unread = runs.map(|run| run[0].start..run[run.len() - 1].end).collect();
        }
        readings.valid.sort_by_key(|reading| reading.part.start);
        readings
    }

    async fn read_part(
        &self,
        seat: &Seat<'a>,
        member: &'a Member,
        part: &Range<usize>,
        known: &[String],
    ) -> Result<Reading<'a>, Failure> {
        let _place = self.prompt_places.acquire().await;
        let (query, sources) = self.query_for(seat, member, part, known);
        let mut reading =
            Reading { part: part.clone(), member, items: Vec::new(), judged: Judged::default() };
        let Duty::Object(persona) = &seat.duty else {
            reading.judged = self.judge_steps(member, query, &Index::new(sources)).await?;
            return Ok(reading);
        };
        // A diff may have very many, and every call that waits would hold them.
        drop(sources);
        let objections = self.panel.call(member, &query, objections::parse).await?;
        let shown = Index::new(self.material(std::slice::from_ref(part)).sources);
        reading.items = self.track(objections, seat, persona, member, &query, &shown);
        Ok(reading)
    }

    /// A reply's objections, each once, with their quotes checked against what was `shown`.
    pub fn track(
        &self,
        objections: Vec<RawObjection>,
        seat: &Seat,
        persona: &Persona,
        member: &Member,
        query: &Query,
        shown: &Index,
    ) -> Vec<TrackedObjection> {
        let mut items: Vec<TrackedObjection> = Vec::new();
        for raw in objections {
            let raised = raw.checked(shown, query.repository.as_ref(), self.tags(persona));
            let item = TrackedObjection::raised(raised, &member.family, &persona.name, seat.order);
            if !items.iter().any(|other| other.objection.repeats(&item.objection)) {
                items.push(item);
            }
        }
        items
    }
}
