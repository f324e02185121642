//! What the panel asks of a store, so that nothing is paid for twice.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use record::{Call, Served};
use sha2::{Digest, Sha256};

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct CachedReply {
    pub text: String,
    pub model: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub model_sources: Vec<String>,
    /// It holds for as long as these requests give the same results.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub served: Vec<Served>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cannot_read: Option<String>,
}

impl CachedReply {
    pub(crate) fn of(call: &Call) -> Option<Self> {
        Some(Self {
            text: call.reply.clone()?,
            model: call.model.clone(),
            model_sources: call.model_sources.clone(),
            served: call.served.clone(),
            cannot_read: call.cannot_read.clone(),
        })
    }
}

/// Its failures are its own to report: none of them may cost a review.
pub trait Cache: Send + Sync {
    fn get(&self, key: &str) -> Option<CachedReply>;

    /// Called only with replies that passed validation.
    fn put(&self, key: &str, reply: &CachedReply);

    /// The right to make the call with this key. None while another run has it.
    fn claim(&self, _key: &str) -> Option<Claim> {
        Some(Box::new(()))
    }

    fn remember_limit(&self, backend: &str, resets_at: Timestamp);
}

/// Held until it is dropped.
pub type Claim = Box<dyn Send + Sync>;

/// Waits while another run makes this same call, whose reply will then be in the cache. It gives
/// up after `patience`, since that run may be suspended.
pub(crate) async fn wait_for_claim(
    cache: &dyn Cache,
    key: &str,
    patience: Duration,
) -> Option<Claim> {
    const POLL: Duration = Duration::from_millis(25);
    let start = Instant::now();
    loop {
        match cache.claim(key) {
            None if start.elapsed() < patience => tokio::time::sleep(POLL).await,
            claim => return claim,
        }
    }
}

/// SHA-256 in hex. Each field's length is hashed too, so no two lists share a digest.
pub fn digest<T: AsRef<[u8]>>(fields: impl IntoIterator<Item = T>) -> String {
    let mut hasher = Sha256::new();
    for field in fields {
        hasher.update((field.as_ref().len() as u64).to_le_bytes());
        hasher.update(field);
    }
    hex(&hasher.finalize())
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
