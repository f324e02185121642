//! The calls of `weigh`.
