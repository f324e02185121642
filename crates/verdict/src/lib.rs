//! Checked quotes, standings and verdicts. Pure: no I/O, no clock, no prompt.

mod family;
pub mod merge;
mod words;

pub use family::{BadFamily, Family};
pub use words::{ArtifactType, Profile, Severity, UnknownWord, Verdict};
