//! The review of an edit. Each family reads it with its surroundings and, in the same call, rules
//! on the other's open findings. A complete earlier review on equal terms vouches for the rest.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use minijinja::context;
use record::{Failure, Objection};
use schemars::JsonSchema;
use verdict::{Credit, Family, Profile, Source};

use super::material::ReviewMaterial;
use super::read::{Reading, Readings};
use super::seating::{Duty, Seat};
use super::tracked::TrackedObjection;
use super::verify::SinceEarlier;
use crate::objections::{self, RawReview};
use crate::prompt::{self, template};
use crate::schema::Shape;
use crate::verification::{Asked, Quotable, RawRulings, Ruled, Section};
use crate::{Member, Persona, Query};

/// A text of up to so many bytes is shown whole, since an outline would save little.
const SHORT_TEXT: usize = 8_000;
/// Lines that are shown on each side of an edit, at the least.
const AROUND: usize = 10;
/// Distant sections that are shown because they share the edit's rarest words.
const RELATED: usize = 3;

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used; each half is parsed on its own")]
struct RawRereview {
    #[serde(flatten)]
    review: RawReview,
    #[serde(flatten)]
    rulings: RawRulings,
}

/// What is read of an edited text, and by whom.
pub(super) struct Reread<'a> {
    pub credit: Credit,
    /// In ascending order.
    pub owed: Vec<Range<usize>>,
    pub seats: Vec<RereadSeat<'a>>,
    sections: BTreeSet<Section>,
}

pub(super) struct RereadSeat<'a> {
    pub seat: Seat<'a>,
    persona: Persona,
    /// The carried objections that it rules on, by index, most severe first.
    rules_on: Vec<usize>,
}

/// One seat's review, and its rulings by the index of their objection.
pub(super) type RereadResult<'a> = (Readings<'a>, Vec<(usize, Ruled)>);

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
        let whole = self.job.artifact.whole();
        let size = self.layout.size(&whole);
        let credit = baseline.credit.as_ref()?;
        let credit =
            credit.after_edit(baseline.touched.bytes, self.text_bytes(), self.job.profile)?;
        let seats = self.reread_seats(carried);
        let mut reread = Reread { credit, owed: Vec::new(), seats, sections: BTreeSet::new() };
        // What a missing line breaks can be anywhere.
        let shows_whole = size <= SHORT_TEXT || changes.edit.removes_lines;
        let choices = shows_whole.then(|| self.sections().within(&whole).collect());
        for sections in choices.into_iter().chain([self.surroundings(places)]) {
            (reread.owed, reread.sections) = (ranges(&sections), sections);
            let fits = |seat: &RereadSeat| {
                let member = seat.seat.line_up[0];
                let call = self.reread_query(&reread, seat, member, carried, known);
                call.query.size_for(member) <= member.room()
            };
            if !reread.seats.is_empty() && reread.seats.iter().all(fits) {
                return Some(reread);
            }
        }
        None
    }

    fn text_bytes(&self) -> usize {
        let lines = self.job.artifact.sources().iter().flat_map(Source::lines);
        lines.map(|line| line.text.len() + 1).sum()
    }

    fn surroundings(&self, places: &[Range<usize>]) -> BTreeSet<Section> {
        let sections = self.sections();
        let around = |place: &Range<usize>| place.start.saturating_sub(AROUND)..place.end + AROUND;
        let mut shown: BTreeSet<_> =
            places.iter().flat_map(|place| sections.within(&around(place))).collect();
        let edit = &self.inheritance.baseline.changes.edit;
        let lines = edit.added.iter().chain(&edit.deleted).flat_map(Source::lines);
        let words = lines.map(|line| line.text).collect::<Vec<_>>().join(" ");
        let related = sections.sharing_words(&words).filter(|section| !shown.contains(section));
        let related: Vec<_> = related.take(RELATED).collect();
        shown.extend(related);
        shown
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
            RereadSeat { seat, persona, rules_on: Vec::new() }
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

    /// The calls that read only the edit, and the seats that read the whole text.
    pub fn first_calls(&self, known: &[String]) -> (Vec<(&'a Member, Query)>, Vec<Seat<'a>>) {
        let (carried, mut seats) = (self.carried(), self.first_seats());
        let Some(reread) = self.reread(&carried, known) else { return (Vec::new(), seats) };
        let query = |seat: &RereadSeat<'a>| {
            let member = seat.seat.line_up[0];
            (member, self.reread_query(&reread, seat, member, &carried, known).query)
        };
        seats.retain(|seat| seat.duty == Duty::JudgeSteps);
        (reread.seats.iter().map(query).collect(), seats)
    }

    fn reread_query<'q>(
        &'q self,
        reread: &Reread,
        seat: &RereadSeat,
        member: &Member,
        carried: &'q [TrackedObjection],
        known: &[String],
    ) -> RereadCall<'q> {
        let min_families = self.job.min_families;
        let mut rules_on = seat.rules_on.clone();
        rules_on.retain(|&n| carried[n].objection.can_be_ruled_by(&member.family, min_families));
        let objections: Vec<&Objection> = rules_on.iter().map(|&n| &carried[n].objection).collect();
        let mut sections = reread.sections.clone();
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
        let (supplement, quotable) =
            self.since_baseline().supplement(&objections, material.sources, member.room());
        let asked = Asked { objections, paths: self.paths() };
        if !rules_on.is_empty() {
            let kind = self.job.artifact.kind.as_str();
            let instructions =
                prompt::render(template!("verify.md"), context! { kind, also => true });
            query.system += &format!("\n\n{instructions}");
            query.text += &(supplement + &asked.listing(&asked.all()));
            let shape = objections::narrow(Shape::of::<RawRereview>(), self.tags(&seat.persona));
            query.schema = Some(asked.narrow(shape, &asked.all()).strict());
        }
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
        let mut readings = Readings { edit_only: true, ..Readings::default() };
        for &member in &seat.seat.line_up {
            let call = self.reread_query(reread, seat, member, carried, known);
            match self.ask_about_edit(seat, member, &call).await {
                Ok((mut items, rulings)) => {
                    readings.valid.extend(reread.owed.iter().map(|part| Reading {
                        part: part.clone(),
                        member,
                        items: std::mem::take(&mut items),
                        judged: Default::default(),
                    }));
                    return (readings, rulings);
                }
                Err(failure) => readings.failures.push(failure),
            }
        }
        (readings, Vec::new())
    }

    /// A reply with a valid review is kept even if its rulings are not, since a verifier can
    /// still give those.
    async fn ask_about_edit(
        &self,
        seat: &RereadSeat<'a>,
        member: &Member,
        call: &RereadCall<'_>,
    ) -> Result<(Vec<TrackedObjection>, Vec<(usize, Ruled)>), Failure> {
        let RereadCall { query, quotable, asked, rules_on } = call;
        let parse = |reply: &str| {
            let objections =
                objections::parse_beside(reply, (!rules_on.is_empty()).then_some("rulings"))?;
            Ok((objections, asked.read(reply, &asked.all(), &member.family, quotable)))
        };
        let (objections, rulings) = self.panel.call(member, query, parse).await?;
        let items =
            self.track(objections, &seat.seat, &seat.persona, member, query, &quotable.shown);
        let rulings = rulings.into_iter().flatten().map(|(n, ruled)| (rules_on[n], ruled));
        Ok((items, rulings.collect()))
    }
}

/// One call, and what it takes to read its reply.
struct RereadCall<'q> {
    query: Query,
    quotable: Quotable<'q>,
    asked: Asked<'q>,
    rules_on: Vec<usize>,
}
