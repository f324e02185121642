//! Finds stored runs by their keys, and stores new ones under them.

use std::io::ErrorKind;

use panel::Member;
use record::{Key, Record};
use serde::Serialize;

use super::Session;
use crate::Error;
use crate::store::{self, Indexed};

impl Session {
    /// Equal for runs of one job by this version, with the same backends chosen.
    pub(crate) fn replay_key(&self, job: &impl Serialize) -> Result<Key, Error> {
        let describe = |Member { name, family, fallbacks, standby, backend, .. }| {
            let about = backend.describe();
            (name, family, fallbacks, standby, about.fingerprint, about.context_tokens)
        };
        let backends: Vec<_> = self.chosen()?.0.into_iter().map(describe).collect();
        Ok(Key::of(&("replay", env!("CARGO_PKG_VERSION"), backends, job)))
    }

    /// Without its prompts. A run that was pruned is no fault.
    pub(crate) fn indexed_run(&self, entry: &Indexed) -> Option<Record> {
        match self.store()?.load_without_prompts(&entry.run) {
            Err(store::Error::Read(_, error)) if error.kind() == ErrorKind::NotFound => None,
            result => self.warn(result),
        }
    }

    /// The latest run that was kept under this key, unless the user wants a fresh one.
    pub(crate) fn finished_run(&self, key: &Key) -> Option<Record> {
        self.indexed_run(self.store().filter(|_| !self.is_fresh())?.indexed(key).first()?)
    }

    /// Stores a run, and makes it the latest of its text under each key.
    pub(crate) fn keep_under(&self, record: &mut Record, keys: &[&Key], text_hash: &str) {
        let (Some(run), Some(store)) = (self.keep(record), self.store()) else { return };
        for key in keys {
            self.warn(store.index(key, Indexed { text_hash: text_hash.into(), run: run.clone() }));
        }
        record.notices = self.notices();
    }

    /// Stores a run of a task that has only one text. If it `is_complete`, it can be replayed.
    pub(crate) fn keep_for_replay(&self, record: &mut Record, key: &Key, is_complete: bool) {
        self.keep_under(record, is_complete.then_some(key).as_slice(), key);
    }
}
