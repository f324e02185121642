//! The life of a run in any mode: replay a stored run or else ask the panel, and store the result.
//!
//! A replay trusts no stored result. It does the work again, on the stored run's replies.

use std::sync::{Mutex, PoisonError};

use futures_util::{StreamExt, stream};
use panel::{Member, Panel, Planned, Roster};
use record::{BackendUse, Outcome, Record};

use crate::readiness::{Checked, Unready};
use crate::store_cache::Reuse;
use crate::{Error, Session, Started};

/// What a mode needs of the backends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Needs {
    /// There is nothing to show a model.
    Nobody,
    Anybody,
    /// Its result gates something, so an expired login must not weaken it.
    EnoughFamilies,
}

impl Needs {
    pub fn gated(is_gated: bool) -> Self {
        if is_gated { Self::EnoughFamilies } else { Self::Anybody }
    }
}

/// One task of one mode. The methods are listed in the order in which they are called.
pub(crate) trait Mode {
    fn needs(&self) -> Needs;

    fn reuse(&self) -> Reuse;

    /// The finished run of this same task, if one is stored.
    fn stored_run(&mut self) -> Option<Record>;

    /// Whether that run is replayed even when it is too old to be reused, as asking again could
    /// not change its result.
    fn is_settled(&self, _stored: &Record) -> bool {
        false
    }

    /// Does the work on a panel that has only stored replies. None if they are not enough.
    async fn replay(&mut self, panel: &Panel) -> Option<Outcome>;

    /// The backends, if they were checked while the task was put together.
    fn take_checked(&mut self) -> Option<Checked> {
        None
    }

    /// Gets ready to ask this panel.
    fn prepare(&mut self, _panel: &Panel) -> Result<(), Error> {
        Ok(())
    }

    /// Refuses what would waste calls. A dry run says so, and goes on.
    fn admit(&self, panel: &Panel, unready: &[Unready]) -> Result<(), Error>;

    /// The calls that wait for no reply.
    fn plan(&self, panel: &Panel) -> Vec<Planned>;

    async fn ask(&mut self, panel: &Panel) -> Outcome;

    /// Stores the run, where the next one will look for it.
    fn keep(&self, record: &mut Record);
}

pub(crate) struct Finished {
    pub record: Record,
    /// After a replay, it can ask nobody.
    pub panel: Panel,
}

/// What a run would do.
pub(crate) struct Plan {
    /// The stored run that would be replayed, with no call.
    pub replay_of: Option<String>,
    pub calls: Vec<Planned>,
    pub families: usize,
}

/// The backends of a stored run. None if they would weaken a gate, or others are ready now. If
/// the run had every chosen backend, none is started.
async fn stored_roster(
    session: &Session,
    used: &[BackendUse],
    needs: Needs,
) -> Result<Option<Roster>, Error> {
    let chosen = session.chosen()?;
    let members = used.iter().filter_map(|used| {
        let member = chosen.named(&used.name)?.clone();
        Some(Member { per_token: used.per_token, standby: used.standby, ..member })
    });
    let roster = Roster(members.collect());
    let families = roster.first_of_each_family().len();
    if needs == Needs::EnoughFamilies && families < session.settings.min_families {
        return Ok(None);
    }
    let had = |member: &Member| roster.named(&member.name).is_some();
    let had_all = chosen.0.iter().all(|member| member.standby || had(member));
    if !had_all && session.ready(false).await.is_ok_and(|ready| !ready.0.iter().all(had)) {
        return Ok(None);
    }
    Ok(Some(roster))
}

async fn replay(
    session: &Session,
    mode: &mut impl Mode,
    started: Started,
) -> Result<Option<Finished>, Error> {
    if mode.needs() == Needs::Nobody {
        return Ok(None);
    }
    let Some(stored) = mode.stored_run() else { return Ok(None) };
    let asked_at = stored.asked_at();
    if !mode.reuse().allows(asked_at) && !mode.is_settled(&stored) {
        session.notice(Reuse::too_old(&stored.id, asked_at));
        return Ok(None);
    }
    let Some(roster) = stored_roster(session, &stored.backends, mode.needs()).await? else {
        return Ok(None);
    };
    drop(stored.outcome);
    let panel = session.panel(roster, started).replaying(stored.calls);
    let outcome = mode.replay(&panel).await;
    let Some(outcome) = outcome.filter(|_| !panel.has_outdated_reply()) else { return Ok(None) };
    let record = Record {
        replay_of: stored.replay_of.or(Some(stored.id)),
        asked_at: Some(asked_at),
        ..started.record(outcome, panel.take_log())
    };
    Ok(Some(Finished { record, panel }))
}

async fn probe(
    session: &Session,
    needs: Needs,
    checked: Option<Checked>,
) -> Result<(Roster, Vec<Unready>), Error> {
    let checked = match (needs, checked) {
        (Needs::Nobody, _) => return Ok(Default::default()),
        (_, Some(checked)) => checked,
        (_, None) => session.check_chosen().await?,
    };
    session.seat(checked, needs == Needs::EnoughFamilies)
}

async fn ask(mode: &mut impl Mode, panel: &Panel, started: Started) -> Record {
    let outcome = mode.ask(panel).await;
    started.record(outcome, panel.take_log())
}

/// Runs one task. An error means that no call was made.
pub(crate) async fn run(
    session: &Session,
    mode: &mut impl Mode,
    started: Started,
) -> Result<Finished, Error> {
    let mut finished = match replay(session, mode, started).await? {
        Some(replayed) => replayed,
        None => {
            let (roster, unready) = probe(session, mode.needs(), mode.take_checked()).await?;
            let panel = session.panel_reusing(roster, started, mode.reuse());
            mode.prepare(&panel)?;
            mode.admit(&panel, &unready)?;
            Finished { record: ask(mode, &panel, started).await, panel }
        }
    };
    mode.keep(&mut finished.record);
    Ok(finished)
}

/// Runs tasks of one kind at once, and returns their records in their order. A fault in any of
/// them is an error before the first call. `on_done` hears of each as it ends.
pub(crate) async fn batch<M: Mode>(
    session: &Session,
    modes: Vec<M>,
    on_done: impl Fn(&M, &Record),
) -> Result<Vec<Record>, Error> {
    let started = Started::now();
    let mut tasks = Vec::new();
    for mut mode in modes {
        let replayed = replay(session, &mut mode, Started::now()).await?;
        tasks.push((mode, replayed.map(|finished| finished.record)));
    }
    let open: Vec<_> =
        tasks.iter_mut().filter(|(_, replayed)| replayed.is_none()).map(|(mode, _)| mode).collect();
    let (needs, reuse) =
        open.first().map_or((Needs::Nobody, Reuse::Always), |mode| (mode.needs(), mode.reuse()));
    let (roster, unready) = probe(session, needs, None).await?;
    let panel = session.panel_reusing(roster, started, reuse);
    for mode in open {
        mode.prepare(&panel)?;
        mode.admit(&panel, &unready)?;
    }

    // Each task starts from the panel of the last that ended, and so knows which backends are down.
    let latest = Mutex::new(panel);
    let latest = || latest.lock().unwrap_or_else(PoisonError::into_inner);
    let (latest, on_done) = (&latest, &on_done);
    let runs = tasks.into_iter().enumerate().map(|(n, (mut mode, replayed))| async move {
        let mut record = match replayed {
            Some(record) => record,
            None => {
                let panel = latest().sibling();
                let record = ask(&mut mode, &panel, Started::now()).await;
                *latest() = panel.sibling();
                record
            }
        };
        mode.keep(&mut record);
        on_done(&mode, &record);
        (n, record)
    });
    let mut records: Vec<_> =
        stream::iter(runs).buffer_unordered(session.settings.jobs).collect().await;
    records.sort_by_key(|(n, _)| *n);
    Ok(records.into_iter().map(|(_, record)| record).collect())
}

/// Calls no model and stores nothing. With too few backends ready, it seats those that are chosen.
pub(crate) async fn plan(session: &Session, mode: &mut impl Mode) -> Result<Plan, Error> {
    let started = Started::now();
    let would_stop = |error: Error| {
        let why = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        session.notice(format!("A real run would stop: {why}"));
    };
    let (panel, replay_of) = match replay(session, mode, started).await? {
        Some(Finished { record, panel }) => (panel, record.replay_of),
        None => {
            let (roster, unready) = match probe(session, mode.needs(), mode.take_checked()).await {
                Err(error) if error.kind().is_unavailable() => {
                    would_stop(error);
                    (session.chosen()?, Vec::new())
                }
                probed => probed?,
            };
            let panel = session.panel(roster, started);
            mode.prepare(&panel)?;
            mode.admit(&panel, &unready).unwrap_or_else(would_stop);
            (panel, None)
        }
    };
    let families = panel.roster.first_of_each_family().len();
    Ok(Plan { replay_of, calls: mode.plan(&panel), families })
}
