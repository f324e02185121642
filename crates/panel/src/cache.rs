//! What the panel asks of a store, so that nothing is paid for twice.

use jiff::Timestamp;
use sha2::{Digest, Sha256};

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct CachedReply {
    pub text: String,
    pub model: Option<String>,
}

/// Its failures are its own to report: none of them may cost a review.
pub trait Cache: Send + Sync {
    fn get(&self, key: &str) -> Option<CachedReply>;

    /// Called only with replies that passed validation.
    fn put(&self, key: &str, reply: &CachedReply);

    fn remember_limit(&self, backend: &str, resets_at: Timestamp);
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
