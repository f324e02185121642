//! `weigh`.
