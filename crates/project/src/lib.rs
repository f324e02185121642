//! Settings, history and git for challenge-plans.
