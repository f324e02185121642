//! One test binary, since linking is what takes the time.

#[cfg(unix)]
mod admission;
mod checks;
#[cfg(unix)]
mod diff_forms;
mod documents;
mod folder;
mod git;
mod project_files;
mod references;
mod repo;
mod reviewers;
mod set;
mod settings;
mod store;
mod text;
mod tree;
mod yaml;
