//! The calls of `ask`.
