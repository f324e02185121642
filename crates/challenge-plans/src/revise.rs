//! The entry point of `revise`.
