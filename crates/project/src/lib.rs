//! The user's side of challenge-plans: files, settings, git, checks and reviewers.

pub mod dirs;
pub mod documents;
pub mod settings;
mod suggest;
pub mod text;
pub mod yaml;

pub use suggest::Suggestion;
