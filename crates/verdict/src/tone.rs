//! Finds banned words.
