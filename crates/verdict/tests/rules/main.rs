//! The rules that decide a review, tried without any model.

mod decision;
mod diffs;
mod dismissals;
mod masks;
mod objections;
mod proofs;
mod quotes;
mod splitting;
mod steps;
mod withholding;

/// Seeded, so that a failure repeats.
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config {
        cases: 400,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
