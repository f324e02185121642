//! Names for stored data.

use std::{fmt, io};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The SHA-256 of a value's JSON, in hex. Unlike `Debug`, JSON is the same in every release.
///
/// Name what the key is for in the value, as in `Key::of(&("weigh", &job))`. The value must have
/// a fixed order, so no `HashMap`, and must be valid JSON, so a path goes in as a lossy string.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key(String);

/// Hashes what is written, so that a large value is never held as JSON too.
struct Hashing(Sha256);

impl io::Write for Hashing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Key {
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        let mut hash = Hashing(Sha256::new());
        serde_json::to_writer(&mut hash, value).expect("the parts of a key are valid JSON");
        Self(hash.0.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::ops::Deref for Key {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.0
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::Key;

    #[test]
    fn a_key_is_the_hash_of_the_json() {
        // printf '[]' | sha256sum
        let empty = "4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945";
        assert_eq!(Key::of(&[0; 0]).as_str(), empty);
        assert_ne!(Key::of(&("ab", "c")), Key::of(&("a", "bc")));
    }
}
