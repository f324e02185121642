//! Which persona sits on which backend.

use verdict::{Family, Profile};

use super::material::ReviewMaterial;
use crate::persona::STEPS;
use crate::{Member, Persona};

#[derive(Clone, PartialEq)]
pub(super) enum Duty {
    Object(Persona),
    JudgeSteps,
}

#[derive(Clone)]
pub(super) struct Seat<'a> {
    pub duty: Duty,
    /// Its own member, then those that take over. Never empty.
    pub line_up: Vec<&'a Member>,
    /// Its round, and its place in that round.
    pub order: (u32, usize),
}

impl Seat<'_> {
    pub fn persona(&self) -> &str {
        match &self.duty {
            Duty::Object(persona) => &persona.name,
            Duty::JudgeSteps => STEPS,
        }
    }

    pub fn family(&self) -> &Family {
        &self.line_up[0].family
    }
}

impl<'a> ReviewMaterial<'a> {
    pub fn first_seats(&self) -> Vec<Seat<'a>> {
        let leads = self.panel.roster.first_of_each_family();
        if leads.is_empty() || !self.job.needs_models() {
            return Vec::new();
        }
        let (personas, families) =
            (&self.standard.personas, self.job.min_families.clamp(1, leads.len()));
        let lead = |turn: usize| leads[turn % leads.len()];
        let copies = if self.job.profile == Profile::Deep { leads.len().min(2) } else { 1 };
        let mut places = Vec::new();
        if self.job.profile == Profile::Fast {
            places.push((Duty::Object(Persona::all_of(personas)), lead(0)));
        } else {
            for turn in 0..(personas.len() * copies).max(families) {
                places.push((
                    Duty::Object(personas[turn / copies % personas.len()].clone()),
                    lead(turn),
                ));
            }
        }
        for persona in self
            .job
            .personas
            .iter()
            .filter(|extra| personas.iter().all(|own| own.name != extra.name))
        {
            let preferred =
                leads.iter().position(|lead| persona.family.as_ref() == Some(&lead.family));
            let turn = preferred.unwrap_or(places.len());
            places.extend(
                (turn..turn + copies).map(|turn| (Duty::Object(persona.clone()), lead(turn))),
            );
        }
        if self.job.against.is_some() {
            let turn = if self.job.profile == Profile::Fast { 0 } else { places.len() };
            places.push((Duty::JudgeSteps, lead(turn)));
        }
        self.seats(places, (1, 0), &[])
    }

    /// One reviewer with every angle on each of `count` families, none of them among `taken`.
    pub fn all_angles(&self, count: usize, first: (u32, usize), taken: &[Family]) -> Vec<Seat<'a>> {
        let duty = Duty::Object(Persona::all_of(&self.standard.personas));
        let leads = self
            .panel
            .roster
            .first_of_each_family()
            .into_iter()
            .filter(|lead| !taken.contains(&lead.family));
        self.seats(leads.take(count).map(|lead| (duty.clone(), lead)).collect(), first, taken)
    }

    fn seats(
        &self,
        places: Vec<(Duty, &'a Member)>,
        first: (u32, usize),
        taken: &[Family],
    ) -> Vec<Seat<'a>> {
        let seat = |(n, (duty, member)): (usize, &(Duty, &'a Member))| {
            // Moving to a family that has this duty already would pay twice for one opinion.
            let has_duty = |family: &Family| {
                taken.contains(family)
                    || places.iter().any(|(d, m)| d == duty && m.family == *family)
            };
            let mut line_up = self.panel.roster.line_up(member);
            line_up.retain(|other| other.family == member.family || !has_duty(&other.family));
            Seat { duty: duty.clone(), line_up, order: (first.0, first.1 + n) }
        };
        places.iter().enumerate().map(seat).collect()
    }
}
