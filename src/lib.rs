//! The library behind the `challenge-plans` command.
//!
//! Open a [`Session`], which reads the user's settings, and pass it to a mode such as
//! [`review::run`]. Depend on this package with `default-features = false`, so that the
//! command's own dependencies are not built.

pub use engine::*;
