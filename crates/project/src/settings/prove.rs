//! The `prove` section. The comments on [`ProveLayer`] are the schema's descriptions.

use std::num::NonZeroU32;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Seconds;
use super::resolve::Resolver;

const MEMORY_MB: NonZeroU32 = NonZeroU32::new(4096).unwrap();
const DISK_MB: NonZeroU32 = NonZeroU32::new(2048).unwrap();

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProveLayer {
    /// The shell command that runs one test file, such as `pytest {file}`. It runs only with --prove.
    pub command: Option<String>,
    /// How long one run of a test may take. Default: 300 seconds.
    pub timeout: Option<Seconds>,
    /// The memory of one run, in MB. Default: 4096.
    pub memory_mb: Option<NonZeroU32>,
    /// The size of each of the copy, /tmp and the empty home folder, in MB. Default: 2048.
    pub disk_mb: Option<NonZeroU32>,
    /// More files and folders that tests may read, such as a toolchain's.
    pub mounts: Option<Vec<String>>,
}

/// A [`ProveLayer`] with its defaults filled in.
#[derive(Debug, Clone)]
pub struct ProveSettings {
    pub command: Option<String>,
    pub timeout: Duration,
    pub memory_bytes: u64,
    pub disk_bytes: u64,
    pub mounts: Vec<String>,
}

impl ProveSettings {
    pub(super) fn resolve(r: &mut Resolver) -> Self {
        let bytes = |megabytes: NonZeroU32| u64::from(megabytes.get()) << 20;
        Self {
            command: r.optional("prove.command", |l| &l.prove.command),
            timeout: r.or("prove.timeout", |l| &l.prove.timeout, Seconds::new(300)).into(),
            memory_bytes: bytes(r.or("prove.memory_mb", |l| &l.prove.memory_mb, MEMORY_MB)),
            disk_bytes: bytes(r.or("prove.disk_mb", |l| &l.prove.disk_mb, DISK_MB)),
            mounts: r.or("prove.mounts", |l| &l.prove.mounts, vec![]),
        }
    }
}
