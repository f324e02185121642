//! Checked quotes, standings and verdicts. Pure: no I/O, no clock, no prompt.

mod artifact;
pub mod ballot;
mod decision;
pub mod diff;
pub mod dismissal;
pub mod edit;
mod exclusion;
mod family;
mod file_name;
mod ledger;
pub mod mask;
pub mod merge;
pub mod objection;
mod passage;
pub mod proof;
mod quote;
mod source;
pub mod split;
mod standing;
pub mod steps;
pub mod tone;
mod words;

pub use artifact::{Artifact, Document, FileChange, Invalid, UnknownType, detect_type};
pub use decision::{CheckStatus, Facts, Gate, Reason, decide};
pub use exclusion::{Exclusion, Withheld};
pub use family::{BadFamily, Family};
pub use file_name::FileName;
pub use ledger::{Credit, Ledger, Quorum};
pub use objection::Objection;
pub use passage::{Passage, QuotedLine};
pub use quote::{Anchor, Ground, Index, LinesHash, Occurrence, Quote, Span};
pub use source::{Line, Lines, Mark, Role, Source};
pub use standing::{Answer, Standing, State};
pub use words::{ArtifactType, Profile, Severity, UnknownWord, Verdict, WordVisitor};
