//! Finds the stored run that makes a new one unnecessary, for any mode.

use std::io::ErrorKind;

use panel::{Member, Panel, Roster, digest};
use record::Record;

use super::{Session, Started};
use crate::Error;
use crate::store::{self, Indexed};

/// A panel, and the stored run whose replies it gives if it asks nobody.
pub(crate) struct PanelSource {
    pub panel: Panel,
    pub replay_of: Option<String>,
}

impl Session {
    /// Equal for runs of one job by this version, with the same backends chosen.
    pub(crate) fn replay_key(&self, job: &[&str]) -> Result<String, Error> {
        let chosen = self.chosen()?;
        let backends = chosen
            .0
            .iter()
            .map(|m| (&m.name, &m.family, &m.fallback, m.standby, m.backend.describe()));
        let settings = format!("{:?}", backends.collect::<Vec<_>>());
        Ok(digest([env!("CARGO_PKG_VERSION"), &settings].iter().chain(job)))
    }

    /// A run that was pruned is no fault.
    pub(crate) fn indexed_run(&self, entry: &Indexed) -> Option<Record> {
        match self.store()?.load(&entry.run) {
            Err(store::Error::Read(_, error)) if error.kind() == ErrorKind::NotFound => None,
            result => self.warn(result),
        }
    }

    /// The latest run that was kept under this key, unless the user wants a fresh one.
    pub(crate) fn finished_run(&self, key: &str) -> Option<Record> {
        self.indexed_run(self.store().filter(|_| !self.is_fresh())?.indexed(key).first()?)
    }

    /// Stores a run, and makes it the latest of its text under each key.
    pub(crate) fn keep_under(&self, record: &mut Record, keys: &[&str], text_hash: &str) {
        let (Some(run), Some(store)) = (self.keep(record), self.store()) else { return };
        for key in keys {
            self.warn(store.index(key, Indexed { text_hash: text_hash.into(), run: run.clone() }));
        }
        record.notices = self.notices();
    }

    /// Replays a stored run, unless backends that it lacked are ready now, or it would weaken a
    /// gate. If it had every chosen backend, none is started.
    pub(crate) async fn replay(
        &self,
        record: Record,
        gated: bool,
        started: Started,
    ) -> Result<Option<PanelSource>, Error> {
        let chosen = self.chosen()?;
        let members = record.backends.iter().filter_map(|used| {
            Some(Member {
                per_token: used.per_token,
                standby: used.standby,
                ..chosen.named(&used.name)?.clone()
            })
        });
        let roster = Roster(members.collect());
        let had = |member: &Member| roster.named(&member.name).is_some();
        if gated && roster.first_of_each_family().len() < self.settings.min_families {
            return Ok(None);
        }
        let had_all = chosen.0.iter().all(|member| member.standby || had(member));
        if !had_all && self.ready(false).await.is_ok_and(|ready| !ready.0.iter().all(had)) {
            return Ok(None);
        }
        let replay_of = record.replay_of.or(Some(record.id));
        Ok(Some(PanelSource {
            panel: self.panel(roster, started).replaying(record.calls),
            replay_of,
        }))
    }

    /// A panel of the backends that are ready.
    pub(crate) async fn connect(
        &self,
        gated: bool,
        started: Started,
    ) -> Result<PanelSource, Error> {
        Ok(PanelSource { panel: self.panel(self.ready(gated).await?, started), replay_of: None })
    }

    /// For a dry run, which says why a real one would stop, and goes on.
    pub(crate) fn would_stop(&self, error: &Error) {
        let why = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        self.notice(format!("A real run would stop: {why}"));
    }

    /// For a dry run: if too few backends are ready, it seats those that are chosen.
    pub(crate) fn or_unprobed(
        &self,
        source: Result<PanelSource, Error>,
        started: Started,
    ) -> Result<PanelSource, Error> {
        match source {
            Err(error) if error.kind().is_unavailable() => self.would_stop(&error),
            source => return source,
        }
        Ok(PanelSource { panel: self.panel(self.chosen()?, started), replay_of: None })
    }
}
