//! Measures our own cost, with scripted models. Linux only.
//!
//! ```sh
//! cargo build --profile dist
//! cargo run -p challenge-plans-testkit --example bench -- target/dist/challenge-plans SECTION
//! ```
//!
//! docs/internals/performance.md explains each section.

#![allow(clippy::print_stdout, reason = "the figures are this program's result")]

#[path = "bench/commands.rs"]
mod commands;
#[path = "bench/cost.rs"]
mod cost;
#[path = "bench/growth.rs"]
mod growth;
#[path = "bench/library.rs"]
mod library;
#[path = "bench/memory.rs"]
mod memory;
#[path = "bench/reading.rs"]
mod reading;
#[path = "bench/real.rs"]
mod real;
#[path = "bench/script.rs"]
mod script;
#[path = "bench/signal.rs"]
mod signal;
#[path = "bench/stats.rs"]
mod stats;
#[path = "bench/untracked.rs"]
mod untracked;

use std::fs;

const USAGE: &str = "give a binary, and one of: growth, commands, memory [NAME], untracked, signal, \
    library, reading, stats, real REPOSITORY PLAN";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (binary, section) = arguments.split_first().ok_or(USAGE)?;
    let binary = &fs::canonicalize(binary)?;
    match section.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] | ["growth"] => growth::run(binary),
        ["commands"] => commands::run(binary),
        ["memory"] => memory::run(binary, ""),
        ["memory", name] => memory::run(binary, name),
        ["untracked"] => untracked::run(binary),
        ["signal"] => signal::run(binary),
        ["library"] => library::run(binary),
        ["reading"] => reading::run(binary),
        ["stats"] => stats::run(binary),
        ["real", repository, plan] => {
            real::run(binary, &fs::canonicalize(repository)?, &fs::read_to_string(plan)?);
        }
        _ => return Err(USAGE.into()),
    }
    Ok(())
}
