//! The entry point of `weigh`.
