//! Each family proposes options before it has seen the user's.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use record::Purpose;
use record::weigh::{Choice, Proposer};
use schemars::JsonSchema;
use serde::Deserialize;
use unicode_segmentation::UnicodeSegmentation;

use super::ballot_paper::briefing;
use super::{Job, MOST_OPTIONS, seating};
use crate::prompt::{one_line, template};
use crate::reply::{self, lenient};
use crate::schema::Shape;
use crate::{Member, Panel, Query, Roster};

/// From each family. Every one lengthens every ballot.
pub const MOST_PROPOSALS: usize = 3;

#[derive(Deserialize, JsonSchema)]
struct Proposals {
    proposals: Vec<Proposal>,
}

#[derive(Deserialize, JsonSchema)]
struct Proposal {
    #[serde(deserialize_with = "lenient::text")]
    name: String,
    #[serde(default, deserialize_with = "lenient::text")]
    description: String,
}

fn words(text: &str) -> BTreeSet<String> {
    const FILLERS: [&str; 6] = ["a", "an", "the", "use", "to", "with"];
    let words = text.unicode_words().map(str::to_lowercase);
    words.filter(|word| !FILLERS.contains(&&**word)).collect()
}

impl Proposal {
    fn text(&self) -> String {
        let Self { name, description } = self;
        one_line(&match description {
            _ if description.is_empty() => name.clone(),
            _ if description.starts_with(name) => description.clone(),
            _ => format!("{name}: {description}"),
        })
    }

    /// Twins would split their votes. So `Amazon SQS` repeats `SQS`, and `Kafka` repeats `Run Kafka`.
    fn repeats(&self, option: &Choice) -> bool {
        let within = |few: &BTreeSet<_>, many| !few.is_empty() && few.is_subset(many);
        let (name, id) = (words(&self.name), words(&option.id));
        // The description of an earlier proposal may mention anything.
        let text = if option.proposed_by.is_some() { id.clone() } else { words(&option.text) };
        let id_is_its_name = option.id_is_name || within(&id, &text);
        one_line(&self.name) == option.id
            || self.text() == option.text
            || within(&name, &text)
            || within(&text, &name)
            || id_is_its_name && within(&id, &name)
    }
}

pub fn proposers<'a>(roster: &'a Roster, job: &Job) -> Vec<&'a Member> {
    let wanted = job.collect && job.options.len() < MOST_OPTIONS;
    if wanted { seating::voters(roster, job) } else { Vec::new() }
}

pub fn query(job: &Job, member: &Member) -> Query {
    let label = format!("{} proposes", member.family);
    let query = job.query(template!("weigh-collect.md"), label, briefing(&job.brief));
    Query { purpose: Purpose::Propose, schema: Some(Shape::of::<Proposals>().strict()), ..query }
}

fn read(text: &str) -> Result<Vec<Proposal>, String> {
    let Proposals { mut proposals } = reply::parse(text, "proposals")?;
    proposals.truncate(MOST_PROPOSALS);
    match proposals.iter().any(|proposal| proposal.name.is_empty()) {
        true => Err("a proposal has no name".into()),
        false => Ok(proposals),
    }
}

/// The user's options, followed by the new ones.
pub async fn run(panel: &Panel, job: &Job) -> (Vec<Choice>, Vec<Proposer>) {
    let leads = proposers(&panel.roster, job);
    let line_ups: Vec<_> =
        leads.iter().map(|lead| seating::line_up(&panel.roster, lead, &leads)).collect();
    let mut calls = Vec::new();
    for line_up in &line_ups {
        calls.push(panel.call_any(line_up, |member: &Member| query(job, member), read));
    }
    let mut proposers = Vec::new();
    let mut offered = Vec::new();
    for (lead, (answer, failures)) in leads.iter().zip(join_all(calls).await) {
        let (member, proposals) = answer.unzip();
        let from = proposers.len();
        offered.extend(proposals.into_iter().flatten().enumerate().map(|(n, p)| (n, from, p)));
        let family = member.unwrap_or(lead).family.clone();
        proposers.push(Proposer { family, answered: member.is_some(), left_out: vec![], failures });
    }
    // Every family's best comes before anyone's second, in case the ballot fills up.
    offered.sort_by_key(|&(place, ..)| place);
    let mut options = job.options.clone();
    for (_, from, proposal) in offered {
        let proposer = &mut proposers[from];
        if options.len() == MOST_OPTIONS || options.iter().any(|option| proposal.repeats(option)) {
            proposer.left_out.push(proposal.name);
        } else {
            let choice = Choice::new(one_line(&proposal.name), proposal.text());
            options.push(Choice { proposed_by: Some(proposer.family.clone()), ..choice });
        }
    }
    (options, proposers)
}
