//! The entry point of `solve`.
