//! Personas, prompts, seating and scheduling: a module for each mode, on one call layer.
//! This crate never knows about terminals, flags or files.

mod cache;
mod call;
mod evidence;
mod live_check;
mod member;
mod objections;
mod persona;
mod prompt;
mod reading;
mod reply;
mod schema;
mod verification;

pub mod ask;
pub mod explain;
pub mod review;
pub mod revise;
pub mod solve;
pub mod weigh;

pub use cache::{Cache, CachedReply, Claim, digest};
pub use call::{Event, Limits, Listener, Log, Panel, Planned, Query};
pub use live_check::LiveCheck;
pub use member::{Member, Roster};
pub use persona::{Method, Persona};
pub use reading::{Files, Repository};
