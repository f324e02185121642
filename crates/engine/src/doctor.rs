//! Which backends could review, and what to do about those that could not.

use std::collections::BTreeSet;
use std::path::PathBuf;

use backend::{Billing, Kind, Readiness};
use futures_util::future::join_all;
use panel::{LiveCheck, Member};
use project::settings::{BackendEntry, Seating};
use serde::Serialize;
use verdict::Family;

use crate::readiness::limit_message;
use crate::store_cache::limited_until;
use crate::{Error, Session};

#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub backends: Vec<BackendState>,
    /// Those of the backends that are ready and would get seats.
    pub ready_families: Vec<Family>,
    pub min_families: usize,
    /// Whether one family's objections can be checked by another.
    pub cross_family: bool,
}

impl Diagnosis {
    /// Unused backends that would bring the ready families to two, on a login that the user has.
    pub fn offers(&self) -> Vec<&BackendState> {
        let mut families: BTreeSet<_> = self.ready_families.iter().collect();
        let spare = self.backends.iter().filter(|backend| {
            backend.kind.has_several_families() && backend.used == Use::Unused && backend.is_ready()
        });
        spare.filter(|backend| families.len() < 2 && families.insert(&backend.family)).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trouble {
    /// An earlier run hit the limit, and it has not reset yet.
    UsageLimit,
    LiveCallFailed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum State {
    Probed(Readiness),
    Troubled(Trouble),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Use {
    Seated,
    Fallback,
    Unused,
}

#[derive(Debug, Serialize)]
pub struct BackendState {
    pub name: String,
    pub kind: Kind,
    pub state: State,
    pub detail: String,
    pub fix: Option<String>,
    pub version: Option<String>,
    pub family: Family,
    pub family_declared: bool,
    /// The model that a call gets, or that answered the live one.
    pub model: Option<String>,
    pub effort: Option<String>,
    /// The gateway or cloud that the CLI's own settings send calls to.
    pub via: Option<String>,
    #[serde(serialize_with = "lossy_path")]
    pub program: Option<PathBuf>,
    pub context_tokens: u32,
    pub billing: Billing,
    #[serde(rename = "use")]
    pub used: Use,
    /// Whether a real call was made and answered. Without one, a login may turn out expired.
    pub answered_live: bool,
    /// Whether that call read a file with a tool of ours. Null if it was offered none.
    pub read_live: Option<bool>,
    /// What works less well here than it should, a sentence each.
    pub warnings: Vec<String>,
}

fn lossy_path<S: serde::Serializer>(path: &Option<PathBuf>, out: S) -> Result<S::Ok, S::Error> {
    path.as_ref().map(|path| path.to_string_lossy()).serialize(out)
}

impl BackendState {
    pub fn is_ready(&self) -> bool {
        self.state == State::Probed(Readiness::Ready)
    }

    async fn check_live(&mut self, member: &Member) {
        let problem = match LiveCheck::run(member).await {
            Ok(LiveCheck { model, schema_problem, reading }) => {
                (self.answered_live, self.model) = (true, model.or(self.model.take()));
                self.read_live = reading.as_ref().map(Result::is_ok);
                self.warnings.extend(reading.and_then(Result::err).map(|why| {
                    format!("It read no file ({why}), so its reviews may not see the repository.")
                }));
                schema_problem.map(|why| {
                    format!("its reply did not follow the schema ({why}); try another model")
                })
            }
            Err(failure) => Some(failure.message),
        };
        if let Some(problem) = problem {
            (self.state, self.detail) = (State::Troubled(Trouble::LiveCallFailed), problem);
        }
    }
}

async fn examine(
    session: &Session,
    entry: &BackendEntry,
    live: bool,
) -> Result<BackendState, Error> {
    let member = Session::member(entry)?;
    // In this order, so that only one process can find the login expired and refresh it.
    let probe = member.backend.probe().await;
    let details = member.backend.details().await;
    let mut found = BackendState {
        name: entry.name.clone(),
        kind: entry.config.kind,
        state: State::Probed(probe.readiness),
        detail: probe.detail,
        fix: probe.fix,
        version: details.version,
        family: entry.family.clone(),
        family_declared: entry.family_declared,
        model: details.model,
        effort: details.effort,
        via: details.via,
        program: details.program,
        context_tokens: member.backend.describe().context_tokens,
        billing: probe.billing,
        used: match entry.seating {
            Seating::Seated => Use::Seated,
            Seating::Fallback => Use::Fallback,
            Seating::Unused => Use::Unused,
        },
        answered_live: false,
        read_live: None,
        warnings: details.leaks,
    };
    if let (Readiness::WouldBillApi, Some(fix)) = (probe.readiness, &mut found.fix) {
        let key = format!("backends.{}.allow_api_key", entry.name);
        *fix += &format!(". To allow it: `challenge-plans config set {key} true`");
    }
    if found.is_ready() && live {
        found.check_live(&member).await;
    } else if let Some(resets_at) =
        session.store().and_then(|store| limited_until(store, &member)).filter(|_| found.is_ready())
    {
        (found.state, found.detail) =
            (State::Troubled(Trouble::UsageLimit), limit_message(resets_at));
        found.fix =
            Some(session.audience.adapt("wait until then, or pass --fresh to try it anyway"));
    }
    Ok(found)
}

/// The family of someone who has installed only one, if it is ready. With two, it starts nothing:
/// a login that has merely expired is no reason to settle for one.
pub async fn only_family(session: &Session) -> Result<Option<Family>, Error> {
    let mut members = session.chosen()?.0;
    members.retain(|member| member.backend.is_installed());
    let Some(first) = members.first() else { return Ok(None) };
    let is_only = members.iter().all(|member| member.family == first.family)
        && first.backend.probe().await.readiness == Readiness::Ready;
    Ok(is_only.then(|| first.family.clone()))
}

/// Examines every backend, or `only` one. It spends no quota unless `live`, which makes one small
/// call to each that is named or would get a seat.
pub async fn run(session: &Session, only: Option<&str>, live: bool) -> Result<Diagnosis, Error> {
    let entries = match only {
        None => session.settings.backends.iter().collect(),
        Some(name) => session.settings.backends_called(name).map_err(|suggestion| {
            Error::input(format!("there is no backend `{name}`; {suggestion}"))
        })?,
    };
    // Most people have none of these programs, and need not read about them.
    let is_shown = |entry: &&BackendEntry| {
        !entry.is_spare_preset()
            || only.is_some_and(|name| name.to_lowercase().contains(entry.config.kind.name()))
            || (only.is_none() && Session::member(entry).is_ok_and(|m| m.backend.is_installed()))
    };
    let examined = entries.into_iter().filter(is_shown).map(|entry| {
        examine(session, entry, live && (only.is_some() || entry.seating == Seating::Seated))
    });
    let backends: Vec<_> = join_all(examined).await.into_iter().collect::<Result<_, _>>()?;
    let is_ready =
        |name: &str| backends.iter().any(|backend| backend.name == name && backend.is_ready());
    // A seat whose backend is not ready goes to the first of its fallbacks that is.
    let in_seat = session.settings.seated().filter_map(|entry| {
        std::iter::once(entry)
            .chain(session.settings.fallbacks(entry))
            .find(|entry| is_ready(&entry.name))
    });
    let families: BTreeSet<_> = in_seat.map(|entry| entry.family.clone()).collect();
    let cross_family = families.len() > 1;
    Ok(Diagnosis {
        backends,
        ready_families: families.into_iter().collect(),
        min_families: session.settings.min_families,
        cross_family,
    })
}
