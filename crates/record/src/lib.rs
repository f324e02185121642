//! The stored form of a challenge-plans run.
