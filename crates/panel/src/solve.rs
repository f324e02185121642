//! The calls of `solve`.
