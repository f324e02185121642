//! The library behind the `challenge-plans` command.
