//! The `challenge-plans` command. Results go to stdout, and everything else to stderr.

mod agents;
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
    let status = cli::run().unwrap_or_else(|error| exit::report(&error));
    ExitCode::from(status.code())
}
