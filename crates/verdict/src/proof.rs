//! When runs of a test reproduce a finding, and which files a test and its fix may touch.
//!
//! "Fails, then passes" is also true of a test that imports what only the fix adds. So each run
//! must leave a *witness*: the value that the test observed just before its assertion.

use serde::{Deserialize, Serialize};

use crate::FileName;

pub const MOST_WITNESS_BYTES: usize = 2000;

/// The copy that a test runs in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    Change,
    Fix,
}

/// Each side runs twice, which exposes most flaky tests.
pub const RUNS: [Side; 4] = [Side::Change, Side::Fix, Side::Change, Side::Fix];

crate::words! {
    /// What a run may not use too much of.
    Limit {
        Time = "time",
        Memory = "memory",
        Processes = "processes",
        Output = "output",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Passed,
    Failed,
    Stopped(Limit),
}

/// One run of a test.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Observation {
    pub ending: Ending,
    /// Empty if it left none.
    pub witness: String,
}

/// Why runs reproduce nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Shortfall {
    #[error("the test was stopped at the limit on {0}")]
    Stopped(Limit),
    #[error("the test wrote nothing to $PROVE_OUT on the change")]
    NoWitnessOnChange,
    #[error("the test wrote nothing to $PROVE_OUT with the fix")]
    NoWitnessWithFix,
    #[error("the test wrote more than {MOST_WITNESS_BYTES} bytes to $PROVE_OUT")]
    LongWitness,
    #[error("the test passes on the change")]
    PassesOnChange,
    #[error("the test still fails with the fix")]
    FailsWithFix,
    #[error("the test observes the same with the fix as without")]
    SameWitness,
    #[error("the test gave another result when it was run again")]
    Flaky,
}

/// What is wrong with the first few of [`RUNS`]. If all four have nothing, they reproduce.
pub fn shortfall(runs: &[Observation]) -> Option<Shortfall> {
    runs.iter().zip(RUNS).enumerate().find_map(|(n, (run, side))| {
        let has_witness = !run.witness.trim().is_empty();
        Some(match (run.ending, side) {
            (Ending::Stopped(limit), _) => Shortfall::Stopped(limit),
            _ if n >= 2 => return (*run != runs[n - 2]).then_some(Shortfall::Flaky),
            (_, Side::Change) if !has_witness => Shortfall::NoWitnessOnChange,
            (_, Side::Fix) if !has_witness => Shortfall::NoWitnessWithFix,
            _ if run.witness.len() > MOST_WITNESS_BYTES => Shortfall::LongWitness,
            (Ending::Passed, Side::Change) => Shortfall::PassesOnChange,
            (Ending::Failed, Side::Fix) => Shortfall::FailsWithFix,
            (_, Side::Fix) if run.witness == runs[0].witness => Shortfall::SameWitness,
            _ => return None,
        })
    })
}

/// Code that a test runner or a build loads without being asked to.
#[rustfmt::skip]
const SET_UP: &[&str] = &[
    "build.gradle.kts", "build.rs", "conftest.py", "gemfile", "justfile", "makefile", "noxfile.py",
    "rakefile", "setup.py", "sitecustomize.py",
];

fn is_set_up(file: &FileName) -> bool {
    SET_UP.contains(&file.name())
        || [".config.", ".conf.", ".setup."].iter().any(|part| file.name().contains(part))
        || ["cmake", "csproj", "gradle", "mk"].contains(&file.ending())
        || file.name().starts_with('.')
}

fn is_in_test_folder(file: &FileName) -> bool {
    file.folders().any(|folder| ["test", "tests", "spec", "__tests__"].contains(&folder))
}

/// Whether its name alone says that it is a test, as `test_a.py`, `a.spec.ts` and `ATest.java` do.
pub fn is_named_as_test(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem.split(['.', '_', '-']).any(|word| ["test", "tests", "spec"].contains(&word))
        || ["Test", "Tests", "Spec"].iter().any(|end| stem.ends_with(end))
}

/// Whether it may stand for `{file}`: a test, whose path stays in the copy and means nothing to
/// a shell.
pub fn is_runnable_test(path: &str) -> bool {
    let is_plain = |part: &str| {
        !part.is_empty()
            && !part.starts_with(['.', '-'])
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    let file = FileName::new(path);
    path.len() <= 240
        && path.split('/').all(is_plain)
        && file.is_source()
        && !is_set_up(&file)
        && !["__init__.py", "mod.rs"].contains(&file.name())
        && (is_named_as_test(path) || is_in_test_folder(&file))
}

/// Whether a fix may edit it. An edit to a test, a manifest or a runner's settings could make a
/// test pass with the defect still there.
pub fn is_fixable(path: &str) -> bool {
    let file = FileName::new(path);
    // A module named `test` outside the tests is a library's help for its users' tests.
    let is_test = is_in_test_folder(&file) || is_named_as_test(path) && file.stem() != "test";
    file.is_source() && !file.is_settings() && !is_set_up(&file) && !is_test
}
