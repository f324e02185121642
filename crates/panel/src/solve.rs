//! `solve`: one family drafts, another criticises with checked quotes, and code gives the status.

mod arbiter;
mod judge;
mod roles;
mod write;

use std::num::NonZeroUsize;

use record::Key;
use record::solve::{Mode, Round, Solution, Status};
use record::words::{count, list};
use verdict::tone::Lexicon;

pub use roles::{RoleChoices, Roles, choose};

use crate::{Panel, Planned};
use judge::Judges;
use write::Generator;

/// A model with a context of this many tokens or fewer gets a text in sections.
const SMALL_CONTEXT: u32 = 16_384;
/// The bytes that must be left for the text, once the task and the rules are in a call.
const LEAST_ROOM: usize = 1024;

/// Everything that one task is given.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Job {
    pub task: String,
    pub department: Option<String>,
    /// The department's name and scope, for the generator.
    pub on_behalf_of: String,
    pub critic_role: String,
    pub constitution: String,
    pub checklist: Vec<String>,
    #[serde(skip)]
    pub banned: Option<Lexicon>,
    /// How many drafts may be written and reviewed.
    pub rounds: NonZeroUsize,
    /// Without it, the models' contexts decide.
    pub mode: Option<Mode>,
    pub language: Option<String>,
    pub min_families: usize,
}

impl Job {
    /// Equal for two jobs that ask the same.
    pub fn fingerprint(&self) -> Key {
        let banned = self.banned.iter().flat_map(Lexicon::entries).map(|banned| &banned.entry);
        Key::of(&(self, banned.collect::<Vec<_>>()))
    }

    pub fn mode(&self, roles: &Roles) -> Mode {
        let contexts =
            [&roles.generator, &roles.critic].map(|m| m.backend.describe().context_tokens);
        let is_small = contexts.iter().any(|&tokens| tokens <= SMALL_CONTEXT);
        self.mode.unwrap_or(if is_small { Mode::Segmented } else { Mode::Standard })
    }
}

/// The first call, as it would be sent. The others depend on its reply.
pub fn plan(panel: &Panel, job: &Job, roles: &Roles) -> Planned {
    panel.plan(&roles.generator, &Generator::new(panel, job, roles).first_query(job.mode(roles)))
}

/// The backend, if any, whose context the task and the rules fill. They are never cut.
pub fn overfull<'c>(panel: &Panel, job: &Job, roles: &'c Roles) -> Option<&'c str> {
    let sizes = [
        (&roles.generator, Generator::new(panel, job, roles).first_query(job.mode(roles)).size()),
        (&roles.critic, Judges::new(panel, job, roles).overhead()),
    ];
    let full = sizes.into_iter().find(|(member, size)| size + LEAST_ROOM > member.room());
    full.map(|(member, _)| &*member.name)
}

/// Why the rounds ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    /// The critic found no fault.
    Clean,
    OutOfRounds,
    /// The generator left the text as it was, so there is nothing new to review.
    Unchanged,
    GeneratorFailed,
    CriticFailed,
    ArbiterFailed,
}

/// Makes the calls. Whatever fails, what did arrive is kept.
pub async fn run(panel: &Panel, job: &Job, roles: &Roles) -> Solution {
    let mode = job.mode(roles);
    let mut generator = Generator::new(panel, job, roles);
    let mut judges = Judges::new(panel, job, roles);
    let mut rounds: Vec<Round> = Vec::new();
    let mut is_whole = generator.draft(mode).await;
    let mut ending = loop {
        let text = generator.text();
        if !is_whole {
            break Ending::GeneratorFailed;
        }
        if rounds.last().is_some_and(|last| last.text == text) {
            break Ending::Unchanged;
        }
        let Some(round) = judges.criticise(text, generator.families(), &rounds).await else {
            break Ending::CriticFailed;
        };
        let ending = match round.has_faults() {
            false => Some(Ending::Clean),
            true => (rounds.len() + 1 == job.rounds.get()).then_some(Ending::OutOfRounds),
        };
        if ending.is_none() {
            is_whole = generator.revise(&round, rounds.len() + 2).await;
        }
        rounds.push(round);
        if let Some(ending) = ending {
            break ending;
        }
    };
    let mut arbiter = None;
    // No ruling can lift a banned word, so beside one it is not worth a call.
    if let (Ending::OutOfRounds | Ending::Unchanged, Some(last)) = (ending, rounds.last_mut())
        && last.hits().is_empty()
    {
        arbiter = judges.arbitrate(last).await;
        if last.standing().any(|objection| objection.unanswered_because.is_some()) {
            ending = Ending::ArbiterFailed;
        }
    }
    let last = rounds.last();
    let unreviewed = Some(generator.text())
        .filter(|text| !text.is_empty() && last.is_none_or(|last| last.text != *text));
    Solution {
        task: job.task.clone(),
        department: job.department.clone(),
        mode,
        status: if last.is_some_and(Round::passes) { Status::Pass } else { Status::PendingReview },
        reason: explain(ending, &rounds),
        complete: matches!(ending, Ending::Clean | Ending::OutOfRounds | Ending::Unchanged),
        unreviewed,
        arbiter,
        failures: [generator.failures, judges.failures].concat(),
        outline: generator.outline,
        rounds,
    }
}

fn explain(ending: Ending, rounds: &[Round]) -> String {
    let Some(last) = rounds.last() else {
        return match ending {
            Ending::CriticFailed => "No critic gave a valid review of the draft.",
            _ => "No generator gave a whole draft.",
        }
        .into();
    };
    let number = rounds.len();
    let faults = [(last.standing().count(), "objection"), (last.hits().len(), "banned word")];
    let faults: Vec<_> = faults.iter().filter(|f| f.0 > 0).map(|f| count(f.0, f.1)).collect();
    let why = match ending {
        _ if last.read_in_parts && !last.has_faults() => {
            return format!(
                "No fault stands in draft {number}, but {} could read it only in parts, which may \
                 contradict each other. Check that yourself, or choose a critic with a larger context.",
                last.critic
            );
        }
        Ending::Clean => {
            return format!("{} found nothing that must change in draft {number}.", last.critic);
        }
        _ if last.passes() => {
            return format!(
                "The arbiter refuted what {} held against draft {number}.",
                last.critic
            );
        }
        Ending::OutOfRounds => "the rounds ran out",
        Ending::Unchanged => "the generator would not change it",
        Ending::GeneratorFailed => "no generator revised it",
        Ending::CriticFailed => "no critic gave a valid review of its revision",
        Ending::ArbiterFailed => "the arbiter did not rule on all",
    };
    format!("Draft {number} still has {}, and {why}.", list(&faults))
}
