//! The critic's side: a review of every line of a draft, and the arbiter's rulings.

use std::cmp::Reverse;

use futures_util::future::join_all;
use minijinja::context;
use record::Purpose;
use record::solve::Round;
use record::{Cause, Failure, Objection};
use verdict::objection::inherit::Changes;
use verdict::{Family, Index, Role, Source};

use super::arbiter::Draft;
use super::{Job, LEAST_ROOM, Roles};
use crate::objections;
use crate::prompt::{self, listing, one_line, template};
use crate::revise::parts::{self, Part};
use crate::verification::Verifier;
use crate::{Member, Panel, Query};

const TAGS: [&str; 7] = [
    "misses_task",
    "breaks_rule",
    "fails_checklist",
    "unsupported_claim",
    "contradiction",
    "unclear",
    "other",
];
/// How often a critic's room is halved when it finds a part too long.
const MOST_HALVINGS: u32 = 2;
/// Of the objections to the last draft, the critic is reminded of this many.
const MOST_EARLIER: usize = 20;

/// One critic's review of every line.
struct Criticism {
    objections: Vec<Objection>,
    read_in_parts: bool,
}

pub(super) struct Judges<'a> {
    panel: &'a Panel,
    job: &'a Job,
    roles: &'a Roles,
    /// The task and the rules, which may be quoted too.
    background: Vec<Source>,
    pub failures: Vec<Failure>,
}

impl<'a> Judges<'a> {
    pub fn new(panel: &'a Panel, job: &'a Job, roles: &'a Roles) -> Self {
        let checklist = job.checklist.join("\n");
        let texts = [("task", &job.task), ("rules", &job.constitution), ("checklist", &checklist)];
        let given = texts.into_iter().filter(|(_, text)| !text.trim().is_empty());
        let background = given.map(|(path, text)| Source::document(path, Role::Context, text));
        Self { panel, job, roles, background: background.collect(), failures: Vec::new() }
    }

    pub fn query(&self, template: &str, part: &Part, earlier: &[String]) -> Query {
        let system = context! {
            kind => "draft",
            role => one_line(&self.job.critic_role),
            severities => template!("solve-severities.md").trim_end(),
            language => prompt::language(self.job.language.as_deref()),
            repository => false,
        };
        let material = context! {
            background => listing(&self.background, true),
            outline => part.outline.as_str(),
            draft => listing(&part.sources, true),
            earlier => earlier.to_vec(),
        };
        Query {
            system: prompt::render(template, system),
            text: prompt::render(template!("solve-material.md"), material).into(),
            ..Query::default()
        }
    }

    fn critic_query(&self, part: &Part, earlier: &[String]) -> Query {
        let query = self.query(template!("solve-critic.md"), part, earlier);
        Query { purpose: Purpose::Criticise, schema: Some(objections::schema(true, TAGS)), ..query }
    }

    /// The size of a critic's call with none of the draft.
    pub fn overhead(&self) -> usize {
        self.critic_query(&Part::default(), &[]).size()
    }

    pub fn index(&self, part: &Part) -> Index {
        Index::new([&part.sources[..], &self.background].concat())
    }

    /// A failure never leaves a family to pass its own text, unless the user accepts one family.
    fn critics(&self, generators: &[Family]) -> Vec<&'a Member> {
        let Roles { generator, critic, .. } = self.roles;
        let is_own = |member: &Member| generators.contains(&member.family);
        let is_cast_so =
            |m: &Member| generator.family == critic.family && m.family == critic.family;
        let mut line = self.roles.line_up(critic, &self.panel.roster);
        line.retain(|member| !is_own(member) || is_cast_so(member) || self.job.min_families <= 1);
        line.sort_by_key(|member| {
            let has_failed = self.failures.iter().any(|failure| failure.backend == member.name);
            (has_failed, is_own(member) && !is_cast_so(member))
        });
        line
    }

    /// The round of this text. None unless one critic gave a valid review of every part.
    pub async fn criticise(
        &mut self,
        text: String,
        generators: Vec<Family>,
        before: &[Round],
    ) -> Option<Round> {
        let earlier = before.last().into_iter().flat_map(Round::standing).take(MOST_EARLIER);
        let earlier: Vec<_> = earlier.map(|objection| one_line(&objection.title)).collect();
        let overhead = self.critic_query(&Part::default(), &earlier).size();
        let critics = self.critics(&generators);
        if critics.is_empty() {
            let why = "its family had to write the draft, and no other can review it. Run again \
                       later, or pass --min-families 1";
            self.failures.push(self.roles.critic.failure(Cause::Unusable, why));
        }
        for critic in critics {
            let mut room = critic.room().saturating_sub(overhead);
            for halvings in 0..=MOST_HALVINGS {
                match self.read(critic, &text, room, &earlier, before.len() + 1).await {
                    Ok(Criticism { objections, read_in_parts }) => {
                        let tone = self.job.banned.as_ref().map(|lexicon| lexicon.check(&text));
                        let critic = critic.family.clone();
                        return Some(Round {
                            text,
                            generators,
                            critic,
                            objections,
                            tone,
                            read_in_parts,
                        });
                    }
                    Err(failure) if failure.cause == Cause::TooLong && halvings < MOST_HALVINGS => {
                        room = room.min(text.len()) / 2
                    }
                    Err(failure) => {
                        self.failures.push(failure);
                        break;
                    }
                }
            }
        }
        None
    }

    async fn read(
        &self,
        critic: &Member,
        text: &str,
        room: usize,
        earlier: &[String],
        round: usize,
    ) -> Result<Criticism, Failure> {
        if room < LEAST_ROOM / 2 {
            let why = "its context has no room for the draft. Shorten the task or the rules";
            return Err(critic.failure(Cause::TooLong, why));
        }
        let parts = parts::of("draft", text, room);
        let calls = parts.iter().map(|part| async move {
            let label = format!("{}:critic {round}{}", critic.family, part.label());
            let query = Query { label, ..self.critic_query(part, earlier) };
            let replies = self.panel.call(critic, &query, objections::parse).await?;
            let shown = self.index(part);
            let raised = replies.into_iter().map(|raw| raw.checked(&shown, None, TAGS));
            Ok(raised.map(|raised| Objection::new(raised, &critic.family, "critic")).collect())
        });
        let all: Result<Vec<Vec<_>>, Failure> = join_all(calls).await.into_iter().collect();
        let mut all = all?.concat();
        all.sort_by_key(|objection| Reverse(objection.weight()));
        all.dedup();
        Ok(Criticism { objections: all, read_in_parts: parts.len() > 1 })
    }

    /// Has the arbiter rule on what stands, and returns its name if it was asked.
    pub async fn arbitrate(&mut self, round: &mut Round) -> Option<String> {
        let is_alone = self.panel.roster.first_of_each_family().len() == 1;
        // A failover may have given it another role since it was cast.
        let arbiter = self.roles.arbiter.as_ref().filter(|arbiter| {
            is_alone
                || arbiter.family != round.critic && !round.generators.contains(&arbiter.family)
        })?;
        let draft = Draft::new(self, &round.text, arbiter.room());
        let changes = Changes::default();
        let verifier = Verifier::new(self.panel, self.job.min_families, &draft, &changes);
        let standing = round.objections.iter_mut().filter(|objection| objection.stands());
        let verifier = Verifier { arbiter: Some(arbiter), ..verifier };
        let outcomes = verifier.verify(&mut Vec::from_iter(standing)).await;
        let mut failures: Vec<_> = outcomes.into_iter().flat_map(|o| o.failures).collect();
        failures.dedup();
        self.failures.extend(failures);
        Some(arbiter.name.clone())
    }
}
