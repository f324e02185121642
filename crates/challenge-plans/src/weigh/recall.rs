//! Finds the stored run of the same question, options and settings.

use std::io::ErrorKind;

use panel::weigh::Job;
use panel::{Member, Roster, digest};
use record::Record;

use crate::store::{self, Indexed};
use crate::{Error, Session};

pub(super) struct Recall<'a> {
    session: &'a Session,
    chosen: Roster,
    key: String,
}

impl<'a> Recall<'a> {
    pub fn new(session: &'a Session, job: &Job) -> Result<Self, Error> {
        let chosen = session.chosen()?;
        let backends = chosen.0.iter().map(|m| {
            format!("{:?}", (&m.name, &m.family, &m.fallback, m.standby, m.backend.describe()))
        });
        let head = [env!("CARGO_PKG_VERSION").into(), job.fingerprint()];
        Ok(Self { session, key: digest(head.into_iter().chain(backends)), chosen })
    }

    fn load(&self) -> Option<Record> {
        let store = self.session.store().filter(|_| !self.session.is_fresh())?;
        match store.load(&store.indexed(&self.key).first()?.run) {
            // It was pruned.
            Err(store::Error::Read(_, error)) if error.kind() == ErrorKind::NotFound => None,
            result => self.session.warn(result),
        }
    }

    /// The last complete run and its members, unless more backends could vote now. No backend is
    /// started if that run had them all.
    pub async fn best_run(&self, gated: bool) -> Result<Option<(Record, Roster)>, Error> {
        let Some(record) = self.load() else { return Ok(None) };
        let voters = record.weighing().map_or(&[][..], |weighing| &weighing.voters);
        let seated = |name: &str| voters.iter().any(|v| v.backend == name && v.failures.is_empty());
        let members = record.backends.iter().filter_map(|used| {
            let member = self.chosen.named(&used.name)?.clone();
            let standby = member.standby && !seated(&used.name);
            Some(Member { per_token: used.per_token, standby, ..member })
        });
        let roster = Roster(members.collect());
        let had = |member: &Member| roster.named(&member.name).is_some();
        let weakens_gate = gated && roster.leads().len() < self.session.settings.min_families;
        if weakens_gate || !self.chosen.0.iter().all(|member| member.standby || had(member)) {
            match self.session.ready(gated).await {
                Ok(ready) if weakens_gate || !ready.0.iter().all(had) => return Ok(None),
                Err(error) if weakens_gate => return Err(error),
                _ => {}
            }
        }
        Ok(Some((record, roster)))
    }

    /// Stores a run and, if it is complete, notes it for the next.
    pub fn keep(&self, record: &mut Record) {
        let complete = record.weighing().is_some_and(|weighing| weighing.complete);
        if let (Some(run), Some(store), true) =
            (self.session.keep(record), self.session.store(), complete)
        {
            self.session.warn(store.index(&self.key, Indexed { text_hash: String::new(), run }));
            record.notices = self.session.notices();
        }
    }
}
