//! One test binary, since linking is what takes the time.

mod documents;
mod folder;
mod text;
mod yaml;
