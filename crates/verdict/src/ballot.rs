//! Counts ballots.
