//! The library behind the `challenge-plans` command: what its commands, hook and MCP server share.
//!
//! Open a [`Session`], which reads the user's settings, and pass it to a mode such as
//! [`review::run`]. Each mode returns a [`Record`], which [`report::render`] turns into text.
//! Dropping a future cancels its calls and kills their processes. Nothing here prints or exits.

mod admission;
pub mod ask;
pub mod brief;
pub mod demo;
pub mod dismiss;
pub mod doctor;
mod error;
mod exchanges;
mod hosted;
mod inputs;
mod life_cycle;
mod patch;
mod readiness;
mod reading;
pub mod reply;
pub mod review;
pub mod revise;
mod session;
pub mod solve;
pub mod stats;
mod store_cache;
pub mod target;
pub mod validate;
pub mod weigh;
mod words;

pub use {panel, project, record, report, verdict};

pub use error::{Audience, Error, ErrorKind, Hint};
pub use hosted::HOST_TIMEOUT;
pub use project::store;
pub use record::Record;
pub use session::{Options, Session, Started};
