//! The store, as the panel uses it. A fault in it costs a notice, and never the review.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use jiff::Timestamp;
use panel::{CachedReply, Member};

use crate::store::{self, Section, Store};

/// Sentences for the report, each once.
#[derive(Clone, Default)]
pub(crate) struct Notices(Arc<Mutex<Vec<String>>>);

impl Notices {
    pub fn add(&self, notice: String) {
        let mut notices = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !notices.contains(&notice) {
            notices.push(notice);
        }
    }

    pub fn warn<T>(&self, result: Result<T, store::Error>) -> Option<T> {
        result
            .inspect_err(|error| self.add(format!("Warning: history is incomplete: {error}.")))
            .ok()
    }

    pub fn all(&self) -> Vec<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// Another model or endpoint under the same name has a limit of its own.
pub(crate) fn limit_key(member: &Member) -> String {
    panel::digest([&member.name, &member.backend.describe().fingerprint])
}

/// When a remembered usage limit ends, if it has not yet.
pub(crate) fn limited_until(store: &Store, member: &Member) -> Option<Timestamp> {
    store.get(Section::Limits, &limit_key(member)).filter(|&resets_at| resets_at > Timestamp::now())
}

pub(crate) struct StoreCache {
    pub store: Store,
    /// Replies are stored, but not looked up.
    pub fresh: bool,
    /// By backend name.
    pub limit_keys: HashMap<String, String>,
    pub notices: Notices,
}

impl panel::Cache for StoreCache {
    fn get(&self, key: &str) -> Option<CachedReply> {
        self.store.get(Section::Cache, key).filter(|_| !self.fresh)
    }

    fn put(&self, key: &str, reply: &CachedReply) {
        self.notices.warn(self.store.put(Section::Cache, key, reply));
    }

    fn remember_limit(&self, backend: &str, resets_at: Timestamp) {
        if let Some(key) = self.limit_keys.get(backend) {
            self.notices.warn(self.store.put(Section::Limits, key, &resets_at));
        }
    }
}
