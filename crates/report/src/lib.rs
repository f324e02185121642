//! Reports of challenge-plans runs, in each format.
