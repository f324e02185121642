//! The calls of `revise`.
