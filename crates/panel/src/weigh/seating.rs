//! Who votes, and in which order they see the options.

use verdict::Profile;
use verdict::ballot::Order;

use super::Job;
use crate::{Member, Roster};

pub struct Seat<'a> {
    pub order: Order,
    /// Its member, and then those who may take over.
    pub line_up: Vec<&'a Member>,
}

/// The lead of each family that votes.
pub fn voters<'a>(roster: &'a Roster, job: &Job) -> Vec<&'a Member> {
    let mut leads = roster.first_of_each_family();
    if job.profile == Profile::Fast {
        leads.truncate(job.min_families.max(2));
    }
    leads
}

/// `lead`, and who may take over from it. A family that is `busy` with the same prompt would
/// only be paid twice for one opinion.
pub fn line_up<'a>(roster: &'a Roster, lead: &'a Member, busy: &[&Member]) -> Vec<&'a Member> {
    let mut line = roster.line_up(lead);
    line.retain(|m| m.family == lead.family || busy.iter().all(|other| other.family != m.family));
    line
}

pub fn seats<'a>(roster: &'a Roster, job: &Job) -> Vec<Seat<'a>> {
    let voters = voters(roster, job);
    let places: Vec<_> = match voters[..] {
        [first, second] if job.profile == Profile::Fast => {
            vec![(first, Order::Shuffled), (second, Order::Reversed)]
        }
        _ => voters.iter().flat_map(|&m| Order::ALL.iter().map(move |&order| (m, order))).collect(),
    };
    let seat = |&(lead, order): &(&'a Member, Order)| {
        // Where one family is enough, the other half of a fast vote can finish it.
        let same_prompt = places.iter().filter(|place| place.1 == order || job.min_families > 1);
        let busy: Vec<_> = same_prompt.map(|place| place.0).collect();
        Seat { order, line_up: line_up(roster, lead, &busy) }
    };
    places.iter().map(seat).collect()
}
