//! Measures a panel on documents and diffs with planted defects. See `docs/evaluation.md`.

pub mod case;
mod decoys;
pub mod exchange;
pub mod key;
mod offline;
pub mod recorded;
pub mod score;
pub mod summary;
pub mod trial;
mod wire;
