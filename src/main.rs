//! The `challenge-plans` command. Results go to stdout, and everything else to stderr.

mod agents;
mod allocator;
mod cli;
mod commands;
mod dry_run;
mod exit;
mod flags;
mod hook;
mod mcp;
mod output;
mod progress;
mod runtime;

use std::process::ExitCode;

fn main() -> ExitCode {
    allocator::return_large_buffers();
    let status = cli::run().unwrap_or_else(|error| exit::report(&error));
    ExitCode::from(status.code())
}
