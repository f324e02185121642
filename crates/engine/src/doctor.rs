//! Which backends could review, and what to do about those that could not.

use std::collections::BTreeSet;

use backend::{Billing, Kind, Readiness, Request};
use futures_util::future::join_all;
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
    pub model: Option<String>,
    pub context_tokens: u32,
    pub billing: Billing,
    #[serde(rename = "use")]
    pub used: Use,
    /// Whether a real call was made and answered. Without one, a login may turn out expired.
    pub answered_live: bool,
}

impl BackendState {
    pub fn is_ready(&self) -> bool {
        self.state == State::Probed(Readiness::Ready)
    }
}

async fn examine(
    session: &Session,
    entry: &BackendEntry,
    live: bool,
) -> Result<BackendState, Error> {
    let member = Session::member(entry)?;
    let (probe, version) = (member.backend.probe().await, member.backend.details().await.version);
    let description = member.backend.describe();
    let mut found = BackendState {
        name: entry.name.clone(),
        kind: entry.config.kind,
        state: State::Probed(probe.readiness),
        detail: probe.detail,
        fix: probe.fix,
        version,
        family: entry.family.clone(),
        family_declared: entry.family_declared,
        model: description.model,
        context_tokens: description.context_tokens,
        billing: probe.billing,
        used: match entry.seating {
            Seating::Seated => Use::Seated,
            Seating::Fallback => Use::Fallback,
            Seating::Unused => Use::Unused,
        },
        answered_live: false,
    };
    if found.is_ready() && live {
        let request =
            Request { timeout: entry.timeout, ..Request::new("Answer in one word.", "Say OK.") };
        match member.backend.answer(&request, &|_| {}).await {
            Ok(reply) => (found.answered_live, found.model) = (true, reply.model.or(found.model)),
            Err(failure) => {
                (found.state, found.detail) =
                    (State::Troubled(Trouble::LiveCallFailed), failure.message)
            }
        }
    } else if let Some(resets_at) =
        session.store().and_then(|store| limited_until(store, &member)).filter(|_| found.is_ready())
    {
        (found.state, found.detail) =
            (State::Troubled(Trouble::UsageLimit), limit_message(resets_at));
        found.fix = Some("wait until then, or pass --fresh to try it anyway".into());
    }
    Ok(found)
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
    let examined = entries.into_iter().map(|entry| {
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
