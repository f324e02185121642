//! The user's side of challenge-plans: files, settings, git, checks and reviewers.

pub mod admission;
pub mod checks;
pub mod dirs;
pub mod documents;
mod files;
pub mod git;
mod lock;
pub mod own_output;
pub mod references;
mod replace;
pub mod reviewers;
#[cfg(target_os = "linux")]
pub mod sandbox;
pub mod settings;
pub mod store;
mod suggest;
pub mod text;
pub mod tree;
pub mod yaml;

pub use files::{GUIDANCE_FILES, ProjectFiles};
pub use lock::EditLock;
pub use replace::{Readers, Replacement};
pub use suggest::Suggestion;
