//! The store, as the panel uses it. A fault in it costs a notice, and never the review.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use panel::{CachedReply, Member};
use serde::{Deserialize, Serialize};
use verdict::ArtifactType;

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

/// Which stored replies a run may use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reuse {
    Always,
    /// Models judge a plan or a choice by today's date, so last month's approval may be wrong now.
    Recent,
    Never,
}

impl Reuse {
    const RECENT_DAYS: u64 = 7;

    pub fn for_artifact(kind: ArtifactType) -> Self {
        if kind == ArtifactType::Diff { Self::Always } else { Self::Recent }
    }

    /// A reply from the future was given a wrong date too.
    pub fn allows(self, asked_at: Timestamp) -> bool {
        let seconds = Timestamp::now().as_second().abs_diff(asked_at.as_second());
        match self {
            Self::Always => true,
            Self::Recent => seconds < Self::RECENT_DAYS * 24 * 60 * 60,
            Self::Never => false,
        }
    }

    pub fn too_old(run: &str, asked_at: Timestamp) -> String {
        format!(
            "Run {run} was not replayed: it is from {}, and replies that can depend on the date \
             are reused for {} days.",
            asked_at.to_zoned_datetime(TimeZone::system()).date(),
            Self::RECENT_DAYS
        )
    }
}

#[derive(Serialize, Deserialize)]
struct DatedReply<R> {
    #[serde(flatten)]
    reply: R,
    /// Format 1 has none, and so counts as old.
    #[serde(default)]
    asked_at: Timestamp,
}

pub(crate) struct StoreCache {
    pub store: Store,
    /// Replies are stored whatever this is.
    pub reuse: Reuse,
    /// By backend name.
    pub limit_keys: HashMap<String, String>,
    pub notices: Notices,
}

impl panel::Cache for StoreCache {
    fn get(&self, key: &str) -> Option<CachedReply> {
        let DatedReply { reply, asked_at } = self.store.get(Section::Cache, key)?;
        self.reuse.allows(asked_at).then_some(reply)
    }

    fn put(&self, key: &str, reply: &CachedReply) {
        let dated = DatedReply { reply, asked_at: Timestamp::now() };
        self.notices.warn(self.store.put(Section::Cache, key, &dated));
    }

    fn claim(&self, key: &str) -> Option<panel::Claim> {
        match self.reuse {
            Reuse::Never => Some(Box::new(())),
            _ => Some(Box::new(self.store.claim(key)?)),
        }
    }

    fn remember_limit(&self, backend: &str, resets_at: Timestamp) {
        if let Some(key) = self.limit_keys.get(backend) {
            self.notices.warn(self.store.put(Section::Limits, key, &resets_at));
        }
    }
}
