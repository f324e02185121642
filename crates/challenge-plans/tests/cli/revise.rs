//! `revise`.
