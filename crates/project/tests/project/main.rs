//! One test binary, since linking is what takes the time.

mod documents;
mod folder;
mod set;
mod settings;
mod text;
mod yaml;
