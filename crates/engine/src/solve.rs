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
mod shapes;
mod tasks;

use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};

use futures_util::{StreamExt, stream};
use panel::solve::{Job, Roles, choose};
use panel::{Log, Panel, Planned, Roster};
use project::Suggestion;
use record::{Call, Outcome, Record};

pub use config::{Config, FOLDER, Template, write_templates};
pub use panel::solve::RoleChoices;
pub use record::solve::{Mode, Solution, Status};
pub use tasks::read_tasks;

use crate::readiness::{Unready, causes};
use crate::{Error, Session, Started};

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
struct Prepared<'a> {
    request: &'a Request,
    job: Job,
    role_choices: RoleChoices,
    /// Indexes the finished run of this job with these settings.
    key: String,
}

fn prepare<'a>(
    session: &Session,
    chosen: &Roster,
    config: &Config,
    request: &'a Request,
) -> Result<Prepared<'a>, Error> {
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
    let key = session.replay_key(&["solve", &job.fingerprint(), &format!("{role_choices:?}")])?;
    config.notices.iter().for_each(|notice| session.notice(notice.clone()));
    Ok(Prepared { request, job, role_choices, key })
}

impl Prepared<'_> {
    fn roles(&self, session: &Session, panel: &Panel) -> Result<Roles, Error> {
        let roles = Roles::new(&panel.roster, &self.role_choices)
            .ok_or_else(|| Error::not_ready("no backend is seated; check --families"))?;
        if let Some(name) = panel::solve::overfull(panel, &self.job, &roles) {
            return Err(self.request.blame(format!(
                "the task and the rules leave no room in the context of {name}, and are never \
                 cut; shorten them, or use a backend with a larger context"
            )));
        }
        roles.notices.iter().for_each(|notice| session.notice(notice.clone()));
        Ok(roles)
    }

    /// Refuses what would waste calls, or let an expired login weaken the review.
    fn admit(
        &self,
        session: &Session,
        ready: &Roster,
        unready: &[Unready],
        roles: &Roles,
    ) -> Result<(), Error> {
        let RoleChoices { generator, critic, arbiter, fallback } = &self.request.roles;
        let absent = Roster(unready.iter().map(|backend| backend.member.clone()).collect());
        let chosen = [
            ("generator", generator),
            ("critic", critic),
            ("arbiter", arbiter),
            ("fallback", fallback),
        ];
        for (role, name) in chosen {
            let Some(name) = name.as_ref().filter(|name| choose(ready, name).is_none()) else {
                continue;
            };
            let meant = choose(&absent, name).map(|member| &member.name);
            let causes = causes(unready.iter().filter(|b| Some(&b.member.name) == meant));
            return Err(Error::not_ready(format!(
                "the {role} `{name}` is not ready.{causes}\nFix that, or name another with --{role}."
            )));
        }
        let leads = ready.first_of_each_family();
        let is_lost = |Unready { member, is_installed, .. }: &&Unready| {
            *is_installed && !member.standby && leads.iter().all(|m| m.family != member.family)
        };
        let causes = causes(unready.iter().filter(is_lost));
        let (families, needed) = (leads.len(), self.job.min_families);
        let is_chosen_by_user = generator.is_some() && critic.is_some();
        if families < needed && !causes.is_empty() && !is_chosen_by_user {
            return Err(Error::not_ready(format!(
                "this needs {needed} model families, and only {families} can be asked.{causes}\n\
                 Fix that, or pass --min-families {families} to go on with {families}."
            )));
        }
        let (calls, steps) = match self.job.mode(roles) {
            Mode::Standard => (2, "a draft and its review"),
            Mode::Segmented => (3, "an outline, a section and its review"),
        };
        // The usual advice names a profile, which `solve` lacks.
        session.afford(calls).map_err(|_| {
            self.request.blame(format!(
                "this needs at least {calls} model calls ({steps}), and the limit is {}, so none \
                 was made. Raise --max-calls",
                session.settings.max_calls
            ))
        })
    }

    fn keep(&self, session: &Session, mut record: Record) -> Record {
        let is_finished = record.solution().is_some_and(|solution| solution.complete);
        session.keep_under(&mut record, is_finished.then_some(&*self.key).as_slice(), "");
        record
    }
}

/// A finished run, as one that ends now and cost nothing.
fn replay(stored: Record) -> Record {
    let calls = stored.calls.into_iter().map(|call| Call { cached: true, ..call }).collect();
    let backends =
        stored.backends.into_iter().map(|used| record::BackendUse { window: None, ..used });
    Record {
        replay_of: stored.replay_of.or(Some(stored.id)),
        ..Started::now().record(stored.outcome, Log { backends: backends.collect(), calls })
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
    enum Work {
        Finished(Box<Record>),
        Open(Box<Roles>),
    }
    let started = Started::now();
    let chosen = session.chosen()?;
    let tasks = requests.iter().map(|request| prepare(session, &chosen, config, request));
    let tasks = tasks.collect::<Result<Vec<_>, _>>()?;
    let stored: Vec<_> = tasks.iter().map(|task| session.finished_run(&task.key)).collect();
    let had_two =
        |record: &Record| record.backends.iter().any(|b| b.family != record.backends[0].family);
    let (roster, unready) = match stored.iter().all(|record| record.as_ref().is_some_and(had_two)) {
        true => Default::default(),
        false => match session.probe_backends(false).await {
            Err(_) if stored.iter().all(Option::is_some) => Default::default(),
            called => called?,
        },
    };
    let panel = session.panel(roster, started);
    let work = tasks.iter().zip(stored).map(|(task, stored)| match stored {
        // What one family finished alone is done again once there is a second.
        Some(record) if had_two(&record) || panel.roster.first_of_each_family().len() < 2 => {
            Ok(Work::Finished(Box::new(record)))
        }
        _ => {
            let roles = task.roles(session, &panel)?;
            task.admit(session, &panel.roster, &unready, &roles)?;
            Ok(Work::Open(Box::new(roles)))
        }
    });
    let work = work.collect::<Result<Vec<_>, Error>>()?;

    // Each task starts from the last that ended, and so knows which backends are down.
    let latest = Mutex::new(panel);
    let latest = || latest.lock().unwrap_or_else(PoisonError::into_inner);
    let (latest, on_done, tasks) = (&latest, &on_done, &tasks);
    let runs = work.into_iter().enumerate().map(|(n, work)| async move {
        let record = match work {
            Work::Finished(stored) => replay(*stored),
            Work::Open(roles) => {
                let (started, panel) = (Started::now(), latest().sibling());
                let solution = panel::solve::run(&panel, &tasks[n].job, &roles).await;
                *latest() = panel.sibling();
                started.record(Outcome::Solve(Box::new(solution)), panel.take_log())
            }
        };
        let record = tasks[n].keep(session, record);
        on_done(tasks[n].request, &record);
        (n, record)
    });
    let mut records: Vec<_> =
        stream::iter(runs).buffer_unordered(session.settings.jobs).collect().await;
    records.sort_by_key(|(n, _)| *n);
    Ok(records.into_iter().map(|(_, record)| record).collect())
}

/// What a task would do.
pub struct Preview {
    pub roles: Roles,
    pub mode: Mode,
    /// The others depend on its reply.
    pub first_call: Planned,
}

/// Calls no model and stores nothing. With no backend ready, it shows those that are chosen.
pub async fn preview(
    session: &Session,
    config: &Config,
    requests: &[Request],
) -> Result<Vec<Preview>, Error> {
    let chosen = session.chosen()?;
    let started = Started::now();
    let (roster, unready) = match session.probe_backends(false).await {
        Err(error) if error.kind().is_unavailable() => {
            session.would_stop(&error);
            (chosen.clone(), Vec::new())
        }
        called => called?,
    };
    let panel = session.panel(roster, started);
    let preview = |request| {
        let task = prepare(session, &chosen, config, request)?;
        let roles = task.roles(session, &panel)?;
        if let Err(error) = task.admit(session, &panel.roster, &unready, &roles) {
            session.would_stop(&error);
        }
        let first_call = panel::solve::plan(&panel, &task.job, &roles);
        Ok(Preview { mode: task.job.mode(&roles), first_call, roles })
    };
    requests.iter().map(preview).collect()
}
