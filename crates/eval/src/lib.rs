//! Measures reviews: of documents and diffs with planted defects, and of [`real`] ones.
//! See `docs/internals/evaluation.md`.

pub mod case;
mod decoys;
pub mod exchange;
mod files;
pub mod key;
mod offline;
pub mod real;
pub mod recorded;
pub mod score;
pub mod summary;
mod table;
pub mod trial;
mod wire;
