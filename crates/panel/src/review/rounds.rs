//! The schedule of a review. Each family's objections are verified as soon as it is done.

use futures_util::future::{join, join_all};
use record::{Cause, Convergence, Status};
use verdict::{Family, Ledger, Profile, Severity};

use super::conclude::ReviewState;
use super::earlier::titles;
use super::material::ReviewMaterial;
use super::read::Readings;
use super::reread::{Reread, RereadResult};
use super::seating::{Duty, Seat};
use super::tracked::TrackedObjection;
use super::verify::SinceEarlier;
use crate::verification::has_calls_to_spare;

const MOST_ROUNDS: u32 = 3;

pub(super) async fn run(material: ReviewMaterial<'_>) -> ReviewState<'_> {
    let job = material.job;
    let carried = material.carried();
    let known = material.known_titles();
    let seats = material.first_seats();
    let reread = material.reread(&carried, &known);
    let mut run = ReviewState {
        ledger: Ledger::new(job.artifact.whole().len()),
        steps: job
            .against
            .as_ref()
            .map(|list| list.unjudged(!job.needs_models() && job.artifact.files.is_empty())),
        seats: Vec::new(),
        items: Vec::new(),
        families: Vec::new(),
        rounds: 1,
        most_parts: 0,
        edit_only: false,
        convergence: Convergence::SingleRound,
        material,
    };
    if !job.needs_models() {
        return run;
    }
    let has_read_edit = match &reread {
        Some(reread) => run.edit_round(reread, &seats, &carried, &known).await,
        None => false,
    };
    if !has_read_edit {
        run.first_round(seats, carried, &known).await;
    }
    if job.profile == Profile::Deep {
        run.converge().await;
    }
    run.rejoin().await;
    run.items.retain(|item| !item.objection.is_obsolete());
    if !job.replies.exchanges.is_empty() {
        run.material.apply_replies(run.items.iter_mut().map(|item| &mut item.objection).collect());
    }
    run
}

fn families_of<'f>(families: impl Iterator<Item = &'f Family>) -> Vec<Family> {
    let mut distinct: Vec<_> = families.cloned().collect();
    distinct.sort();
    distinct.dedup();
    distinct
}

impl<'a> ReviewState<'a> {
    /// Has the whole text read.
    async fn first_round(
        &mut self,
        seats: Vec<Seat<'a>>,
        mut carried: Vec<TrackedObjection>,
        known: &[String],
    ) {
        if self.material.job.profile != Profile::Fast {
            return self.round(seats, carried, known).await;
        }
        // The second family's earlier objections wait for its new ones, to share their call.
        let later = carried
            .extract_if(.., |item| seats.iter().all(|seat| *seat.family() != item.objection.family))
            .collect();
        self.round(seats, carried, known).await;
        self.round(self.second_readers(), later, known).await;
    }

    /// Has the edit reviewed. Of the `whole` reading's seats, the judge of steps is kept. False
    /// if a backend found the call too long, so that the text must be read in parts.
    async fn edit_round(
        &mut self,
        reread: &Reread<'a>,
        whole: &[Seat<'a>],
        carried: &[TrackedObjection],
        known: &[String],
    ) -> bool {
        let material = &self.material;
        let judge = whole.iter().find(|seat| seat.duty == Duty::JudgeSteps);
        let ask_judge = async |is_needed: bool| match judge.filter(|_| is_needed) {
            Some(seat) => Some(material.read(seat, known).await),
            None => None,
        };
        let (replies, mut judged) = join(
            join_all(
                reread.seats.iter().map(|seat| material.read_edit(reread, seat, carried, known)),
            ),
            ask_judge(!reread.judges_steps()),
        )
        .await;
        let was_too_long = |readings: &Readings| {
            readings.valid.is_empty() && readings.failures.iter().any(|f| f.cause == Cause::TooLong)
        };
        if replies.iter().any(|reply| was_too_long(&reply.readings)) {
            return false;
        }
        let mut carried = carried.to_vec();
        let mut read = Vec::new();
        for (seat, RereadResult { readings, rulings, steps }) in reread.seats.iter().zip(replies) {
            if let Some(reading) = steps {
                judged = Some(Readings { valid: vec![reading], ..Readings::default() });
            }
            for (n, ruled) in rulings {
                let TrackedObjection { objection, outcome, .. } = &mut carried[n];
                outcome.ruled = Some(ruled);
                outcome.apply(
                    objection,
                    material.job.min_families,
                    material.since_baseline().changes,
                );
            }
            read.push((&seat.seat, readings));
        }
        let late = ask_judge(judged.is_none()).await;
        read.extend(judge.zip(judged.or(late)));
        for reading in read.iter_mut().flat_map(|(_, readings)| &mut readings.valid) {
            reading.items.retain(|item| !carried.iter().any(|known| known.outweighs_copy(item)));
        }
        let results = verify_readings(material, read, carried).await;
        let lines = material.job.artifact.whole().len();
        self.ledger = Ledger::with_credit(lines, reread.credit.clone(), &reread.owed);
        reread.seats.iter().for_each(|seat| self.ledger.owe(seat.seat.persona()));
        self.edit_only = true;
        self.take_in(vec![results]);
        true
    }

    /// Has the seats read, and their objections verified along with the `carried` ones.
    async fn round(
        &mut self,
        seats: Vec<Seat<'a>>,
        mut carried: Vec<TrackedObjection>,
        known: &[String],
    ) {
        for seat in seats.iter().filter(|seat| seat.duty != Duty::JudgeSteps && seat.order.0 == 1) {
            self.ledger.owe(seat.persona());
        }
        let families = families_of(
            seats.iter().map(Seat::family).chain(carried.iter().map(|item| &item.objection.family)),
        );
        let material = &self.material;
        // Where calls are short, the first family to finish must not use them up.
        let questions =
            families.len() + seats.iter().map(|seat| material.calls(seat, known)).sum::<usize>();
        let shares: Vec<&[Family]> = if has_calls_to_spare(material.panel, questions) {
            families.chunks(1).collect()
        } else {
            vec![&families]
        };
        let results = shares.into_iter().map(|families| {
            let seats = seats.iter().filter(|seat| families.contains(seat.family())).collect();
            let carried = carried.extract_if(.., |item| families.contains(&item.objection.family));
            read_and_verify(material, seats, carried.collect(), known)
        });
        let results = join_all(results).await;
        self.take_in(results);
    }

    fn take_in(&mut self, results: Vec<SeatResults<'_, 'a>>) {
        let (mut read, mut items) = (Vec::new(), Vec::new());
        for result in results {
            read.extend(result.read);
            items.extend(result.items);
            self.steps = result.steps.or(self.steps.take());
        }
        // Seat order, not arrival, so that a run is repeatable.
        read.sort_by_key(|(seat, _)| seat.order);
        items.sort_by_key(|item| item.order);
        for (seat, readings) in read {
            self.note_seat(seat, readings);
        }
        if self.most_parts > 1 || self.ledger.credited_lines() > 0 {
            // A quote's occurrences were counted only in the part that its reviewer saw.
            for item in items.iter_mut().filter(|item| item.key.is_none()) {
                item.objection.passages.iter_mut().for_each(|passage| passage.occurrence = None);
                item.objection = self.material.reanchored(&item.objection);
            }
        }
        self.items.extend(items);
        self.material.set_aside(&mut self.items);
    }

    /// Joins in what an earlier run left against this same text, and has that rechecked which
    /// this run's calls did not cover.
    async fn rejoin(&mut self) {
        let mut kept = self.material.rejoin(&mut self.items);
        let changes = &self.material.inheritance.same_text.changes;
        let since = SinceEarlier { material: &self.material, changes };
        let is_left = |item: &&mut TrackedObjection| {
            !item.outcome.was_asked() && since.verifier().can_settle(&item.objection)
        };
        since.verify(kept.iter_mut().filter(is_left).collect()).await;
        self.material.set_aside(&mut kept);
        self.items.extend(kept);
    }

    fn note_seat(&mut self, seat: &Seat, mut readings: Readings) {
        let lines: usize = readings.valid.iter().map(|reading| reading.part.len()).sum();
        for reading in readings.valid.iter().filter(|_| seat.duty != Duty::JudgeSteps) {
            let member = reading.member;
            if seat.order.0 == 1 {
                self.ledger.settle(seat.persona(), reading.part.clone(), member.family.clone());
            }
            if !self.families.contains(&member.family) {
                self.families.push(member.family.clone());
            }
        }
        let (calls, credited) = match readings.edit_only {
            true => (1, self.ledger.credited_lines()),
            false => (readings.valid.len(), 0),
        };
        self.most_parts = self.most_parts.max(calls);
        let member = readings.valid.first().map_or(seat.line_up[0], |reading| reading.member);
        let mut failures = Vec::new();
        for failure in readings.failures.drain(..) {
            if !failures.contains(&failure) {
                failures.push(failure);
            }
        }
        self.seats.push(record::Seat {
            persona: seat.persona().into(),
            family: member.family.clone(),
            backend: member.name.clone(),
            round: seat.order.0,
            answered: lines + credited == self.material.job.artifact.whole().len(),
            failures,
        });
    }

    /// In a fast review, who else must read before it can pass. Nobody, once it is blocked.
    fn second_readers(&self) -> Vec<Seat<'a>> {
        let blocks = |item: &TrackedObjection| {
            item.objection.blocks() && self.material.after_replies(&item.objection).blocks()
        };
        if self.items.iter().any(blocks) {
            return Vec::new();
        }
        // The first seat tried every family that failed it, and those are not asked again.
        let first = self.seats.iter().take(1);
        let failed = first
            .clone()
            .flat_map(|seat| &seat.failures)
            .filter_map(|f| self.material.panel.roster.named(&f.backend));
        let taken =
            families_of(first.map(|seat| &seat.family).chain(failed.map(|member| &member.family)));
        self.material.all_angles(
            self.material.job.min_families.saturating_sub(1),
            (1, self.seats.len()),
            &taken,
        )
    }

    /// Adds rounds until one is complete and finds nothing new.
    async fn converge(&mut self) {
        loop {
            let round = self.rounds;
            let complete = self.seats.iter().all(|seat| seat.round != round || seat.answered);
            self.convergence = match (self.found_new(), complete) {
                (false, true) => Convergence::NoNewObjections,
                (false, false) => Convergence::RoundFailed,
                (true, _) if round == MOST_ROUNDS => Convergence::RoundCapReached,
                (true, _) => {
                    self.rounds += 1;
                    let seats = self.material.all_angles(2, (self.rounds, 0), &[]);
                    let known = titles(self.items.iter().map(|item| &item.objection));
                    self.round(seats, Vec::new(), &known).await;
                    continue;
                }
            };
            return;
        }
    }

    /// Whether the last round raised a problem that survived, was unknown and is worth another
    /// round. After the first that takes a serious one, since a model can always find a lesser.
    fn found_new(&self) -> bool {
        let least = if self.rounds == 1 { Severity::Medium } else { Severity::High };
        let matters = |item: &&TrackedObjection| {
            item.objection.status() == Status::Live && item.objection.severity > Severity::Low
        };
        let items: Vec<_> = self.items.iter().filter(matters).collect();
        let groups = super::findings::group(&items);
        groups.iter().any(|group| {
            group.iter().all(|&n| items[n].order.0 == self.rounds)
                && group.iter().any(|&n| items[n].objection.severity >= least)
        })
    }
}

/// What some of a round's seats brought.
struct SeatResults<'s, 'a> {
    read: Vec<(&'s Seat<'a>, Readings<'a>)>,
    items: Vec<TrackedObjection>,
    steps: Option<record::Steps>,
}

async fn read_and_verify<'s, 'a>(
    material: &ReviewMaterial<'a>,
    seats: Vec<&'s Seat<'a>>,
    carried: Vec<TrackedObjection>,
    known: &[String],
) -> SeatResults<'s, 'a> {
    let readings = join_all(seats.iter().map(|seat| material.read(seat, known))).await;
    verify_readings(material, seats.into_iter().zip(readings).collect(), carried).await
}

/// Has what the seats raised verified, along with the `items` that were carried.
async fn verify_readings<'s, 'a>(
    material: &ReviewMaterial<'a>,
    mut read: Vec<(&'s Seat<'a>, Readings<'a>)>,
    mut items: Vec<TrackedObjection>,
) -> SeatResults<'s, 'a> {
    let mut steps = None;
    for (seat, readings) in &mut read {
        if let (Duty::JudgeSteps, Some(list)) = (&seat.duty, &material.job.against) {
            let (judged, mut objections) = material.combine_steps(list, seat, readings);
            objections.retain(|item| !items.iter().any(|known| known.settles_step_of(item)));
            steps = Some(judged);
            items.extend(objections);
        }
        items.extend(
            readings.valid.iter_mut().flat_map(|reading| std::mem::take(&mut reading.items)),
        );
    }
    material.since_baseline().verify(items.iter_mut().collect()).await;
    SeatResults { read, items, steps }
}
