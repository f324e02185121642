//! The entry point of `ask`.
