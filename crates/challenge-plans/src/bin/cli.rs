//! The command line as a whole.

use clap::Parser;

use crate::commands::Command;

/// Have the AI CLIs that you already pay for attack a plan, check each other, and give one verdict.
#[derive(Parser)]
#[command(name = "challenge-plans", version, arg_required_else_help = true, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

pub fn parse() -> Command {
    Cli::parse().command
}
