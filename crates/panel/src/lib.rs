//! Seating, prompts and model calls for challenge-plans.
