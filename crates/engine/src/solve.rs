//! Has one family write a text and another criticise it, until it passes or the rounds run out.
//!
//! ```no_run
//! use challenge_plans_engine::solve::{self, Config, Request, Status};
//! use challenge_plans_engine::{Options, Session};
//!
//! # async fn example() -> Result<(), challenge_plans_engine::Error> {
//! let session = Session::open(Options::default()).await?;
//! let config = Config::load(None, &session.cwd)?;
//! let record = solve::run(&session, &config, &Request::new("Write the launch note")).await?;
//! if let Some(solution) = record.solution().filter(|solution| solution.status == Status::Pass) {
//!     println!("{}", solution.text().unwrap_or_default());
//! }
//! # Ok(()) }
//! ```
//!
//! [`batch`] runs many tasks at once, and [`Config::banned`] checks a text with no model.

mod config;
mod tasks;

use std::num::NonZeroUsize;

use panel::solve::{Job, Roles, choose};
use panel::{Panel, Planned, Roster};
use project::Suggestion;
use record::{Key, Outcome, Record};

pub use config::{Config, FOLDER, Template, write_templates};
pub use panel::solve::RoleChoices;
pub use record::solve::{Mode, Solution, Status};
pub use tasks::read_tasks;

use crate::life_cycle::{self, Needs, Plan};
use crate::readiness::{Unready, causes, kind_of};
use crate::store_cache::Reuse;
use crate::{Error, Hint, Session};

/// How many rounds there are unless a request says otherwise.
pub const ROUNDS: NonZeroUsize = NonZeroUsize::new(3).unwrap();

/// One task. The language and limits come from the session's settings.
#[derive(Debug, Clone)]
pub struct Request {
    /// What a batch calls it. It may be empty.
    pub id: String,
    pub task: String,
    /// Without it, the one named `default`, or the only one.
    pub department: Option<String>,
    /// How many drafts may be written and reviewed.
    pub rounds: NonZeroUsize,
    /// Without it, the models' contexts decide.
    pub mode: Option<Mode>,
    /// These beat the department's, and each must match one of the user's backends.
    pub roles: RoleChoices,
}

impl Request {
    pub fn new(task: impl Into<String>) -> Self {
        Self {
            id: String::new(),
            task: task.into(),
            department: None,
            rounds: ROUNDS,
            mode: None,
            roles: RoleChoices::default(),
        }
    }

    fn blame(&self, fault: String) -> Error {
        Error::input(if self.id.is_empty() { fault } else { format!("task {}: {fault}", self.id) })
    }
}

/// A request, checked and joined with its department.
struct SolveTask<'a> {
    session: &'a Session,
    request: &'a Request,
    job: Job,
    role_choices: RoleChoices,
    /// Indexes the finished run of this job with these settings.
    key: Key,
    /// Assigned once the panel is known.
    roles: Option<Roles>,
}

fn prepare<'a>(
    session: &'a Session,
    chosen: &Roster,
    config: &Config,
    request: &'a Request,
) -> Result<SolveTask<'a>, Error> {
    if request.task.trim().is_empty() {
        return Err(request.blame("the task is empty; say what to write".into()));
    }
    let RoleChoices { generator, critic, arbiter, fallback } = request.roles.clone();
    for name in [&generator, &critic, &arbiter, &fallback].into_iter().flatten() {
        if choose(chosen, name).is_none() {
            let seated = chosen.0.iter().filter(|member| !member.standby);
            let suggestion = Suggestion::new(name, seated.map(|member| &member.name));
            return Err(Error::input(format!("`{name}` is none of your backends; {suggestion}")));
        }
    }
    let (id, department) =
        config.department(request.department.as_deref()).map_err(|fault| request.blame(fault))?;
    let given = |name: Option<String>| name.filter(|name| !name.trim().is_empty());
    let role_choices = RoleChoices {
        generator: generator.or(given(department.generator)),
        critic: critic.or(given(department.critic)),
        arbiter: arbiter.or(given(department.arbiter)),
        fallback: fallback.or(given(department.fallback)),
    };
    let name = department.name.or(id.clone().filter(|id| id != "default"));
    let job = Job {
        task: request.task.clone(),
        department: id,
        on_behalf_of: name.into_iter().chain(department.scope).collect::<Vec<_>>().join(". "),
        critic_role: department.critic_role.unwrap_or_default(),
        constitution: config.constitution.clone(),
        checklist: config.checklist.clone(),
        banned: config.banned.clone().filter(|_| department.tone_check != Some(false)),
        rounds: request.rounds,
        mode: request.mode,
        language: session.language(),
        min_families: session.settings.min_families,
    };
    let job = session.admit(job);
    let key = session.replay_key(&("solve", job.fingerprint(), &role_choices))?;
    config.notices.iter().for_each(|notice| session.notice(notice.clone()));
    Ok(SolveTask { session, request, job, role_choices, key, roles: None })
}

impl SolveTask<'_> {
    fn roles(&self) -> &Roles {
        self.roles.as_ref().expect("the life cycle prepares a task before it asks")
    }

    /// Refuses to go on without a backend that the user named for a role.
    fn require_named(&self, ready: &Roster, unready: &[Unready]) -> Result<(), Error> {
        let RoleChoices { generator, critic, arbiter, fallback } = &self.request.roles;
        let absent = Roster(unready.iter().map(|backend| backend.member.clone()).collect());
        let roles = [
            ("generator", generator),
            ("critic", critic),
            ("arbiter", arbiter),
            ("fallback", fallback),
        ];
        for (role, name) in roles {
            let Some(name) = name.as_ref().filter(|name| choose(ready, name).is_none()) else {
                continue;
            };
            let meant = choose(&absent, name).map(|member| &member.name);
            let meant = || unready.iter().filter(|backend| Some(&backend.member.name) == meant);
            let cause = format!("the {role} `{name}` is not ready.{}", causes(meant()));
            let hint = Hint::flag(format!("Fix that, or name another with --{role}."));
            return Err(Error::new(kind_of(meant()), cause).with_hint(hint));
        }
        Ok(())
    }

    /// Refuses to let an expired login weaken the review.
    fn require_families(&self, ready: &Roster, unready: &[Unready]) -> Result<(), Error> {
        let leads = ready.first_of_each_family();
        let is_lost = |Unready { member, is_installed, .. }: &&Unready| {
            *is_installed && !member.standby && leads.iter().all(|m| m.family != member.family)
        };
        let lost = || unready.iter().filter(is_lost);
        let (families, needed) = (leads.len(), self.job.min_families);
        let RoleChoices { generator, critic, .. } = &self.request.roles;
        if families >= needed || lost().next().is_none() || generator.is_some() && critic.is_some()
        {
            return Ok(());
        }
        let cause = format!(
            "this needs {needed} model families, and only {families} can be asked.{}",
            causes(lost())
        );
        let hint = format!("Fix that, or pass --min-families {families} to go on with {families}.");
        Err(Error::new(kind_of(lost()), cause).with_hint(Hint::flag(hint)))
    }
}

impl life_cycle::Mode for SolveTask<'_> {
    fn needs(&self) -> Needs {
        Needs::Anybody
    }

    fn reuse(&self) -> Reuse {
        Reuse::Always
    }

    fn stored_run(&mut self) -> Option<Record> {
        self.session.finished_run(&self.key)
    }

    async fn replay(&mut self, panel: &Panel) -> Option<Outcome> {
        self.prepare(panel).ok()?;
        let solution = panel::solve::run(panel, &self.job, self.roles()).await;
        solution.complete.then(|| Outcome::Solve(Box::new(solution)))
    }

    fn prepare(&mut self, panel: &Panel) -> Result<(), Error> {
        let roles = Roles::new(&panel.roster, &self.role_choices).ok_or_else(|| {
            Error::not_ready("no backend is seated").with_hint(Hint::flag("Check --families."))
        })?;
        if let Some(name) = panel::solve::overfull(panel, &self.job, &roles) {
            return Err(self.request.blame(format!(
                "the task and the rules leave no room in the context of {name}, and are never \
                 cut; shorten them, or use a backend with a larger context"
            )));
        }
        roles.notices.iter().for_each(|notice| self.session.notice(notice.clone()));
        self.roles = Some(roles);
        Ok(())
    }

    fn admit(&self, panel: &Panel, unready: &[Unready]) -> Result<(), Error> {
        self.require_named(&panel.roster, unready)?;
        self.require_families(&panel.roster, unready)?;
        let (calls, steps) = match self.job.mode(self.roles()) {
            Mode::Standard => (2, "a draft and its review"),
            Mode::Segmented => (3, "an outline, a section and its review"),
        };
        let limit = self.session.settings.max_calls;
        if calls <= limit {
            return Ok(());
        }
        let cause = format!(
            "this needs at least {calls} model calls ({steps}), and the limit is {limit}, so none was made"
        );
        Err(self.request.blame(cause).with_hint(Hint::flag("Raise --max-calls.")))
    }

    fn plan(&self, panel: &Panel) -> Vec<Planned> {
        vec![panel::solve::plan(panel, &self.job, self.roles())]
    }

    async fn ask(&mut self, panel: &Panel) -> Outcome {
        Outcome::Solve(Box::new(panel::solve::run(panel, &self.job, self.roles()).await))
    }

    fn keep(&self, record: &mut Record) {
        let is_complete = record.solution().is_some_and(|solution| solution.complete);
        self.session.keep_for_replay(record, &self.key, is_complete);
    }
}

/// Runs one task, and stores every round. A failed call ends in `PENDING_REVIEW`, not an error.
pub async fn run(session: &Session, config: &Config, request: &Request) -> Result<Record, Error> {
    let mut records = batch(session, config, std::slice::from_ref(request), |_, _| {}).await?;
    Ok(records.swap_remove(0))
}

/// Runs many tasks, and returns a record for each, in their order.
///
/// The session's `jobs` bounds the calls of all together, and `max_calls` those of each. A task
/// that fails does not stop the others, and one that an earlier run finished costs no call.
/// `on_done` hears of each as it ends. A fault in any request is an error before the first call.
pub async fn batch(
    session: &Session,
    config: &Config,
    requests: &[Request],
    on_done: impl Fn(&Request, &Record),
) -> Result<Vec<Record>, Error> {
    let chosen = session.chosen()?;
    let tasks = requests.iter().map(|request| prepare(session, &chosen, config, request));
    let tasks = tasks.collect::<Result<_, _>>()?;
    life_cycle::batch(session, tasks, |task: &SolveTask, record| on_done(task.request, record))
        .await
}

/// What a task would do.
pub struct Preview {
    pub roles: Roles,
    pub mode: Mode,
    /// The others depend on its reply.
    pub first_call: Planned,
    /// The stored run that would be replayed, with no call.
    pub replay_of: Option<String>,
}

/// Calls no model and stores nothing. With no backend ready, it shows those that are chosen.
pub async fn preview(
    session: &Session,
    config: &Config,
    requests: &[Request],
) -> Result<Vec<Preview>, Error> {
    let chosen = session.chosen()?;
    let mut previews = Vec::new();
    for request in requests {
        let mut task = prepare(session, &chosen, config, request)?;
        let Plan { replay_of, mut calls, .. } = life_cycle::plan(session, &mut task).await?;
        let roles = task.roles().clone();
        let (mode, first_call) = (task.job.mode(&roles), calls.swap_remove(0));
        previews.push(Preview { roles, mode, first_call, replay_of });
    }
    Ok(previews)
}
