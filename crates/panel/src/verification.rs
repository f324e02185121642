//! The one verifier of review, `weigh` and `solve`. Another family rules on objections, without
//! knowing who raised them, and `verdict` applies each ruling.

mod batches;
mod rulings;
mod sections;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use futures_util::future::join_all;
use record::{Cause, Failure, Objection, Purpose};
use verdict::objection::inherit::Changes;
use verdict::{Family, Severity};

pub(crate) use batches::{Extent, Section};
pub(crate) use rulings::{Asked, Quotable, RawRulings, Ruled};
pub(crate) use sections::Sections;

use crate::schema::Shape;
use crate::{Member, Panel, Query};

/// Bytes kept free for the schema and the words around the objections.
const SLACK: usize = 1200;
/// How often a batch that a verifier finds too long is cut again, in half the room.
const MOST_CUTS: u32 = 3;
/// The calls that one question may take, when a reply is unusable and a backend fails.
const CALLS_AT_WORST: usize = 4;

/// Whether so many questions can be asked at once, with no risk that one uses up the calls that
/// a more important one needs.
pub(crate) fn has_calls_to_spare(panel: &Panel, questions: usize) -> bool {
    panel.calls_left() >= questions * CALLS_AT_WORST
}

/// What one call is to show.
pub(crate) struct View<'a> {
    pub verifier: &'a Member,
    pub objections: &'a [&'a Objection],
    pub extent: &'a Extent,
    /// The bytes that the whole call should keep within.
    pub room: usize,
}

/// The text that objections are about. Each mode has its own.
pub(crate) trait Material: Sync {
    /// Whether evidence names its source.
    fn names_paths(&self) -> bool {
        true
    }

    /// The bytes of the text that can be cut into sections.
    fn size(&self) -> usize {
        0
    }

    /// Those that bear on an objection, most needed first.
    fn sections_for(&self, _objection: &Objection) -> Vec<Section> {
        Vec::new()
    }

    fn label(&self, verifier: &Family, author: &Family) -> String {
        if verifier == author {
            format!("{author} takes a second look")
        } else {
            format!("{verifier} checks {author}")
        }
    }

    /// A call, all but its label, objections and schema.
    fn show(&self, view: &View) -> (Query, Quotable<'_>);
}

/// What asking about one objection brought. It is empty if nobody was asked.
#[derive(Debug, Clone, Default)]
pub(crate) struct Outcome {
    pub ruled: Option<Ruled>,
    /// One for each verifier that gave no ruling.
    pub failures: Vec<Failure>,
}

impl Outcome {
    pub fn was_asked(&self) -> bool {
        self.ruled.is_some() || !self.failures.is_empty()
    }

    pub fn apply(&self, objection: &mut Objection, min_families: usize, changes: &Changes) {
        match (&self.ruled, self.failures.last()) {
            (Some(ruled), _) => objection.receive(&ruled.ruling, min_families, changes),
            (None, Some(failure)) if objection.needs_ruling(min_families) => {
                objection.miss_ruling(failure.to_string());
            }
            (None, _) => {}
        }
    }
}

pub(crate) struct Verifier<'a> {
    pub panel: &'a Panel,
    pub min_families: usize,
    pub material: &'a dyn Material,
    /// Since the run that the objections were inherited from.
    pub changes: &'a Changes,
    /// The only one who may rule. Otherwise the roster says who does.
    pub arbiter: Option<&'a Member>,
}

/// Who is asked about an objection next, and in how much room.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Attempt {
    author: Family,
    /// The verifier's place among those of this author.
    turn: usize,
    cuts: u32,
    /// Less than the verifier's own, once it has found a call too long.
    room: usize,
}

impl Attempt {
    fn new(author: &Family, turn: usize) -> Self {
        Self { author: author.clone(), turn, cuts: 0, room: usize::MAX }
    }
}

/// One call that is yet to be made.
struct Question<'a> {
    attempt: Attempt,
    verifier: &'a Member,
    /// Their indices, most severe first.
    objections: Vec<usize>,
    extent: Extent,
}

type Waiting = BTreeMap<Attempt, Vec<usize>>;

impl<'a> Verifier<'a> {
    pub fn new(
        panel: &'a Panel,
        min_families: usize,
        material: &'a dyn Material,
        changes: &'a Changes,
    ) -> Self {
        Self { panel, min_families, material, changes, arbiter: None }
    }

    fn verifiers(&self, author: &Family) -> Vec<&'a Member> {
        match self.arbiter {
            Some(arbiter) => vec![arbiter],
            None => self.panel.roster.verifiers(author, self.min_families),
        }
    }

    /// Whether some ready member's ruling on it would count.
    pub fn can_settle(&self, objection: &Objection) -> bool {
        let counts =
            |member: &&Member| objection.can_be_ruled_by(&member.family, self.min_families);
        self.verifiers(&objection.family).iter().any(counts)
    }

    fn should_ask(&self, objection: &Objection) -> bool {
        let (is_owed, is_due) = (objection.is_owed(self.min_families), objection.recheck.is_some());
        if self.can_settle(objection) {
            is_owed || is_due
        } else {
            // Advice is worth a call only where nothing better is known.
            is_owed && !objection.state.is_confirmed() && (is_due || objection.ruling.is_none())
        }
    }

    /// Has each objection ruled on that is due a ruling, and applies the rulings. When calls are
    /// short, the most severe are seen to their end before the next are begun.
    pub async fn verify(&self, objections: &mut [&mut Objection]) -> Vec<Outcome> {
        let mut waiting = Waiting::new();
        for (n, objection) in objections.iter_mut().enumerate() {
            if self.can_settle(objection) {
                objection.await_ruling(self.min_families);
            }
            if self.should_ask(objection) {
                waiting.entry(Attempt::new(&objection.family, 0)).or_default().push(n);
            }
        }
        let asked: Vec<&Objection> = objections.iter().map(|objection| &**objection).collect();
        let outcomes = self.ask(&asked, waiting).await;
        for (objection, outcome) in objections.iter_mut().zip(&outcomes) {
            outcome.apply(objection, self.min_families, self.changes);
        }
        outcomes
    }

    /// The severity of its worst objection that is worth a call.
    fn urgency(&self, all: &[&Objection], question: &Question) -> Option<Severity> {
        let objections = question.objections.iter().map(|&n| all[n]);
        objections.filter(|o| o.needs_ruling(self.min_families)).map(|o| o.severity).max()
    }

    async fn ask(&self, all: &[&Objection], mut waiting: Waiting) -> Vec<Outcome> {
        let mut outcomes = vec![Outcome::default(); all.len()];
        let mut queue: Vec<Question> = Vec::new();
        loop {
            for (attempt, objections) in std::mem::take(&mut waiting) {
                queue.extend(self.questions(all, attempt, objections));
            }
            if queue.is_empty() {
                return outcomes;
            }
            queue.sort_by_key(|question| Reverse(self.urgency(all, question)));
            let at_once = if has_calls_to_spare(self.panel, queue.len()) { queue.len() } else { 1 };
            let questions: Vec<_> = queue.drain(..at_once).collect();
            let replies = join_all(questions.iter().map(|question| self.call(all, question))).await;
            for (question, (size, results)) in questions.into_iter().zip(replies) {
                let Attempt { author, turn, cuts, room } = &question.attempt;
                let can_cut = *cuts < MOST_CUTS && self.material.size() > 0;
                for (n, result) in question.objections.into_iter().zip(results) {
                    let next = match result {
                        Ok(ruled) => {
                            outcomes[n].ruled = Some(ruled);
                            continue;
                        }
                        Err(failure) if failure.cause == Cause::TooLong && can_cut => {
                            let room = size.min(*room) / 2;
                            Attempt { cuts: cuts + 1, room, ..question.attempt.clone() }
                        }
                        Err(failure) => {
                            outcomes[n].failures.push(failure);
                            Attempt::new(author, turn + 1)
                        }
                    };
                    waiting.entry(next).or_default().push(n);
                }
            }
        }
    }

    /// The calls for these objections. None, if no verifier is left.
    fn questions(
        &self,
        all: &[&Objection],
        attempt: Attempt,
        mut indices: Vec<usize>,
    ) -> Vec<Question<'a>> {
        let Some(&verifier) = self.verifiers(&attempt.author).get(attempt.turn) else {
            return Vec::new();
        };
        indices.sort_by_key(|&n| (Reverse(all[n].severity), n));
        let asked = self.asked(all, &indices);
        let room = verifier.room().min(attempt.room);
        let no_text = Extent::Parts(Vec::new());
        let view = View { verifier, objections: &asked.objections, extent: &no_text, room };
        let (bare, _) = self.material.show(&view);
        let free = verifier.room().saturating_sub(bare.size_for(verifier));
        let room = free.min(attempt.room.saturating_sub(bare.size())).saturating_sub(SLACK);
        // Each id is in the schema too.
        let sizes: Vec<_> = asked.all().into_iter().map(|n| asked.line(n).len() + 8).collect();
        let sections = |n: usize| self.material.sections_for(asked.objections[n]);
        let batches = batches::pack(&sizes, self.material.size(), room, sections);
        let questions = batches.into_iter().map(|batch| Question {
            attempt: attempt.clone(),
            verifier,
            objections: batch.objections.into_iter().map(|n| indices[n]).collect(),
            extent: batch.extent,
        });
        questions.filter(|question| self.urgency(all, question).is_some()).collect()
    }

    fn asked<'o>(&self, all: &[&'o Objection], indices: &[usize]) -> Asked<'o> {
        let objections = indices.iter().map(|&n| all[n]).collect();
        Asked { objections, paths: self.material.names_paths() }
    }

    /// The size of the call, and a result for each of its objections.
    async fn call(
        &self,
        all: &[&Objection],
        question: &Question<'_>,
    ) -> (usize, Vec<Result<Ruled, Failure>>) {
        let Question { attempt, verifier, objections, extent } = question;
        let asked = self.asked(all, objections);
        let room = verifier.room().min(attempt.room);
        let view = View { verifier, objections: &asked.objections, extent, room };
        let (shown, quotable) = self.material.show(&view);
        let query = |open: &[usize]| Query {
            purpose: Purpose::Verify,
            label: self.material.label(&verifier.family, &attempt.author),
            text: shown.text.clone() + &asked.listing(open),
            schema: Some(asked.narrow(Shape::of::<RawRulings>(), open).strict()),
            ..shown.clone()
        };
        let read =
            |reply: &str, open: &[usize]| asked.read(reply, open, &verifier.family, &quotable);
        let size = query(&asked.all()).size();
        (size, self.panel.call_each(verifier, objections.len(), query, read).await)
    }
}
