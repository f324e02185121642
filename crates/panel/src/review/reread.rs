//! The review of an edit. Each family looks at it within the whole text and, in the same call, rules
//! on the other's open findings. One of them also judges the steps. Of a text that is too long for
//! one call, a complete earlier review on equal terms vouches for what is left out.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use minijinja::context;
use record::{Failure, Objection};
use verdict::{Credit, Family, Profile, Source};

use super::material::ReviewMaterial;
use super::read::{Reading, Readings};
use super::seating::{Duty, Seat};
use super::steps::Judged;
use super::tracked::TrackedObjection;
use super::verify::SinceEarlier;
use crate::objections::{self, RawReview};
use crate::prompt::{self, template};
use crate::schema::Shape;
use crate::verification::{Asked, Quotable, RawRulings, Ruled, Section};
use crate::{Member, Persona, Query};

/// Lines that are shown on each side of an edit, at the least.
const AROUND: usize = 10;
/// Distant sections that are shown because they share the edit's rarest words.
const RELATED: usize = 3;

/// What is read of an edited text, and by whom.
pub(super) struct Reread<'a> {
    pub credit: Credit,
    /// What every seat is shown, in ascending order.
    pub owed: Vec<Range<usize>>,
    pub seats: Vec<RereadSeat<'a>>,
}

pub(super) struct RereadSeat<'a> {
    pub seat: Seat<'a>,
    persona: Persona,
    /// The carried objections that it rules on, by index, most severe first.
    rules_on: Vec<usize>,
    /// All of the text, if that fits its call.
    shown: BTreeSet<Section>,
    judges_steps: bool,
}

/// What one seat's call brought.
#[derive(Default)]
pub(super) struct RereadResult<'a> {
    pub readings: Readings<'a>,
    /// By the index of their objection.
    pub rulings: Vec<(usize, Ruled)>,
    /// Only if it judged every step.
    pub steps: Option<Reading<'a>>,
}

impl Reread<'_> {
    /// Whether the steps are judged in one of its calls.
    pub fn judges_steps(&self) -> bool {
        self.seats.iter().any(|seat| seat.judges_steps)
    }
}

/// Adjacent sections, joined.
fn ranges(sections: &BTreeSet<Section>) -> Vec<Range<usize>> {
    let sections: Vec<_> = sections.iter().collect();
    let runs = sections.chunk_by(|a, b| a.end == b.start);
    runs.map(|run| run[0].start..run[run.len() - 1].end).collect()
}

/// One reviewer with the work of several, under the name of the first.
fn joined(personas: &[&Persona]) -> Persona {
    let mut joined = personas[0].clone();
    for (n, other) in personas.iter().enumerate().skip(1) {
        if personas[..n].iter().all(|known| known.name != other.name) {
            joined.angle += &format!("\nAlso, as {}: {}", other.name, other.angle);
            joined.methods.extend(&other.methods);
            joined.tags.extend(other.tags.iter().cloned());
            joined.timeout = joined.timeout.max(other.timeout);
        }
    }
    joined.tags.sort();
    joined.tags.dedup();
    joined
}

impl<'a> ReviewMaterial<'a> {
    pub fn since_baseline(&self) -> SinceEarlier<'_> {
        SinceEarlier { material: self, changes: &self.inheritance.baseline.changes }
    }

    /// None where the whole text is to be read: in a first review, on other terms, after much
    /// editing, or if the edit does not fit one call.
    pub fn reread(&self, carried: &[TrackedObjection], known: &[String]) -> Option<Reread<'a>> {
        let baseline = self.job.baseline.as_ref()?;
        let changes = &self.inheritance.baseline.changes;
        let places = &baseline.touched.places;
        if !changes.equal_terms || places.is_empty() {
            return None;
        }
        let credit = baseline.credit.as_ref()?;
        let credit =
            credit.after_edit(baseline.touched.bytes, self.text_bytes(), self.job.profile)?;
        let fits = |seat: &RereadSeat| {
            let member = seat.seat.line_up[0];
            let bytes: usize = seat.shown.iter().map(|section| section.bytes).sum();
            bytes < member.room() * 2
                && self.reread_query(seat, member, carried, known).query.size_for(member)
                    <= member.room()
        };
        let mut seats = self.reread_seats(carried);
        for seat in &mut seats {
            self.views(places).find_map(|view| {
                seat.shown = view;
                fits(seat).then_some(())
            })?;
        }
        let whole = [self.job.artifact.whole()];
        let sees_whole = |seat: &RereadSeat| ranges(&seat.shown) == whole;
        // Otherwise the earlier reading in one piece would vouch for what the edit breaks far away.
        if credit.was_read_whole() && !seats.iter().any(sees_whole) {
            return None;
        }
        let judge = self.first_seats().into_iter().find(|seat| seat.duty == Duty::JudgeSteps);
        let is_one_batch = self.job.against.as_ref().is_some_and(|list| list.batches().len() == 1);
        let can_judge = |seat: &&mut RereadSeat| {
            judge.as_ref().is_some_and(|judge| judge.family() == seat.seat.family())
                && (seat.persona.reads() || self.job.repository.is_none())
                && sees_whole(seat)
        };
        if let Some(seat) = seats.iter_mut().find(can_judge).filter(|_| is_one_batch) {
            seat.judges_steps = true;
            if !fits(seat) {
                seat.judges_steps = false;
            }
        }
        let narrowest = seats.iter().map(|seat| &seat.shown).min_by_key(|shown| shown.len())?;
        Some(Reread { credit, owed: ranges(narrowest), seats })
    }

    fn text_bytes(&self) -> usize {
        let lines = self.job.artifact.sources().iter().flat_map(Source::lines);
        lines.map(|line| line.text.len() + 1).sum()
    }

    /// The whole text, and then ever less of it around the edited `places`. Each holds the next.
    fn views(&self, places: &[Range<usize>]) -> impl Iterator<Item = BTreeSet<Section>> {
        let sections = self.sections();
        let within = move |around: usize| -> BTreeSet<Section> {
            let widened =
                |place: &Range<usize>| place.start.saturating_sub(around)..place.end + around;
            let mut from = 0;
            let mut unseen = |lines: Range<usize>| {
                lines.start.max(std::mem::replace(&mut from, lines.end))..lines.end
            };
            places.iter().flat_map(|place| sections.within(&unseen(widened(place)))).collect()
        };
        let edit = &self.inheritance.baseline.changes.edit;
        let lines = edit.added.iter().chain(&edit.deleted).flat_map(Source::lines);
        let words = lines.map(|line| line.text).collect::<Vec<_>>().join(" ");
        let nearest = within(AROUND);
        let related = sections.sharing_words(&words).filter(|section| !nearest.contains(section));
        let related: Vec<_> = related.take(RELATED).collect();
        let narrower = |&around: &usize| (around > AROUND).then(|| (around / 2).max(AROUND));
        std::iter::successors(Some(self.job.artifact.whole().len()), narrower)
            .map(move |around| within(around).into_iter().chain(related.clone()).collect())
    }

    /// One for each family that is needed. It has all the personas that a whole reading would
    /// give its family.
    fn reread_seats(&self, carried: &[TrackedObjection]) -> Vec<RereadSeat<'a>> {
        let min_families = self.job.min_families;
        let mut whole = self.first_seats();
        if self.job.profile == Profile::Fast {
            let first = Vec::from_iter(whole.first().map(|seat| seat.family().clone()));
            whole.extend(self.all_angles(min_families.saturating_sub(1), (1, 0), &first));
        }
        let mut groups: Vec<(&Member, Vec<&Persona>)> = Vec::new();
        for (n, seat) in whole.iter().enumerate() {
            let Duty::Object(persona) = &seat.duty else { continue };
            let own = groups.iter().position(|(member, _)| member.family == *seat.family());
            match own {
                None if groups.len() < min_families.max(2) => {
                    groups.push((seat.line_up[0], vec![persona]));
                }
                None => groups[n % 2].1.push(persona),
                Some(own) => groups[own].1.push(persona),
            }
        }
        let families: Vec<&Family> = groups.iter().map(|(member, _)| &member.family).collect();
        let seat = |(n, (member, personas)): (usize, &(&'a Member, Vec<&Persona>))| {
            let mut line_up = self.panel.roster.line_up(member);
            // A family that reads twice is still one family.
            line_up.retain(|other| {
                other.family == member.family
                    || !families.contains(&&other.family)
                    || min_families <= 1
            });
            let persona = joined(personas);
            let seat = Seat { duty: Duty::Object(persona.clone()), line_up, order: (1, n) };
            RereadSeat {
                seat,
                persona,
                rules_on: Vec::new(),
                shown: BTreeSet::new(),
                judges_steps: false,
            }
        };
        let mut seats: Vec<_> = groups.iter().enumerate().map(seat).collect();
        let mut due: Vec<_> = carried.iter().map(|item| &item.objection).enumerate().collect();
        due.retain(|(_, o)| o.is_owed(min_families) || o.recheck.is_some());
        // A reader who is told why the user dismissed it cannot rule on it fairly.
        due.retain(|(_, objection)| !self.job.is_told_of(objection));
        due.sort_by_key(|(_, objection)| Reverse(objection.severity));
        for (n, objection) in due {
            // Its own family rules only where the user accepts that, and there is no other.
            let is_alone = self.panel.roster.others(&objection.family).is_empty();
            let may_rule = |seat: &&mut RereadSeat| {
                *seat.seat.family() != objection.family || is_alone && min_families <= 1
            };
            if let Some(seat) = seats.iter_mut().find(may_rule) {
                seat.rules_on.push(n);
            }
        }
        seats
    }

    /// The calls that review an edit, and the seats that read as in a first review.
    pub fn first_calls(&self, known: &[String]) -> (Vec<(&'a Member, Query)>, Vec<Seat<'a>>) {
        let (carried, mut seats) = (self.carried(), self.first_seats());
        let Some(reread) = self.reread(&carried, known) else { return (Vec::new(), seats) };
        let query = |seat: &RereadSeat<'a>| {
            let member = seat.seat.line_up[0];
            (member, self.reread_query(seat, member, &carried, known).query)
        };
        seats.retain(|seat| seat.duty == Duty::JudgeSteps && !reread.judges_steps());
        (reread.seats.iter().map(query).collect(), seats)
    }

    fn reread_query<'q>(
        &'q self,
        seat: &RereadSeat,
        member: &Member,
        carried: &'q [TrackedObjection],
        known: &[String],
    ) -> RereadCall<'q> {
        let min_families = self.job.min_families;
        let mut rules_on = seat.rules_on.clone();
        rules_on.retain(|&n| carried[n].objection.can_be_ruled_by(&member.family, min_families));
        let objections: Vec<&Objection> = rules_on.iter().map(|&n| &carried[n].objection).collect();
        let mut sections = seat.shown.clone();
        for objection in &objections {
            // A recheck needs only the edit and the quoted lines. A first ruling needs more.
            sections.extend(if objection.is_owed(min_families) {
                self.sections().bearing_on(objection)
            } else {
                self.sections().quoted_by(objection)
            });
        }
        let material = self.material(&ranges(&sections));
        let label = format!("{}:{} (the edit)", member.family, seat.persona.name);
        let mut query = self.reviewer_query(&seat.persona, member, label, &material.text, known);
        let mut shape = Shape::of::<RawReview>();
        if seat.judges_steps {
            shape = self.add_steps(&mut query, shape, &material.sources, member);
        }
        let (supplement, quotable) =
            self.since_baseline().supplement(&objections, material.sources, member.room());
        let asked = Asked { objections, paths: self.paths() };
        if !rules_on.is_empty() {
            let kind = self.job.artifact.kind.as_str();
            let instructions =
                prompt::render(template!("verify.md"), context! { kind, also => true });
            query.system += &format!("\n\n{instructions}");
            query.text += &(supplement + &asked.listing(&asked.all()));
            shape = asked.narrow(shape.and(Shape::of::<RawRulings>()), &asked.all());
        }
        let shape = objections::narrow(shape.with_paths(self.paths()), self.tags(&seat.persona));
        query.schema = Some(shape.strict());
        RereadCall { query, quotable, asked, rules_on }
    }

    /// Has the seat's member read the edit, or the next in line if that one fails.
    pub async fn read_edit(
        &self,
        reread: &Reread<'a>,
        seat: &RereadSeat<'a>,
        carried: &[TrackedObjection],
        known: &[String],
    ) -> RereadResult<'a> {
        let mut result = RereadResult::default();
        result.readings.edit_only = true;
        for &member in &seat.seat.line_up {
            let call = self.reread_query(seat, member, carried, known);
            match self.ask_about_edit(seat, member, &call).await {
                Ok(Answers { mut items, rulings, judged }) => {
                    let reading = |part, items, judged| Reading { part, member, items, judged };
                    result.readings.valid.extend(reread.owed.iter().map(|part| {
                        reading(part.clone(), std::mem::take(&mut items), Judged::default())
                    }));
                    result.rulings = rulings;
                    result.steps =
                        judged.map(|judged| reading(self.job.artifact.whole(), Vec::new(), judged));
                    break;
                }
                Err(failure) => result.readings.failures.push(failure),
            }
        }
        result
    }

    /// A reply with a valid review is kept even if its rulings or steps are not, since a call of
    /// their own can still give those.
    async fn ask_about_edit(
        &self,
        seat: &RereadSeat<'a>,
        member: &Member,
        call: &RereadCall<'_>,
    ) -> Result<Answers, Failure> {
        let RereadCall { query, quotable, asked, rules_on } = call;
        let mut beside = Vec::from_iter((!rules_on.is_empty()).then_some("rulings"));
        beside.extend(["steps", "unrequested"].into_iter().filter(|_| seat.judges_steps));
        let parse = |reply: &str| {
            let objections = objections::parse_beside(reply, &beside)?;
            let rulings = asked.read(reply, &asked.all(), &member.family, quotable);
            let judged = seat.judges_steps.then(|| self.all_steps_in(reply, &quotable.shown));
            Ok((objections, rulings, judged.flatten()))
        };
        let (objections, rulings, judged) = self.panel.call(member, query, parse).await?;
        let items =
            self.track(objections, &seat.seat, &seat.persona, member, query, &quotable.shown);
        let rulings = rulings.into_iter().flatten().map(|(n, ruled)| (rules_on[n], ruled));
        Ok(Answers { items, rulings: rulings.collect(), judged })
    }
}

/// What one reply says.
struct Answers {
    items: Vec<TrackedObjection>,
    rulings: Vec<(usize, Ruled)>,
    judged: Option<Judged>,
}

/// One call, and what it takes to read its reply.
struct RereadCall<'q> {
    query: Query,
    quotable: Quotable<'q>,
    asked: Asked<'q>,
    rules_on: Vec<usize>,
}
