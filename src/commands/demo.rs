use engine::{ask, demo};

use crate::exit::{Exit, ExitStatus};
use crate::output::OutputFlags;
use crate::runtime::interruptible;

/// Show a sample review or exchange, on canned replies and with no login
#[derive(clap::Args)]
pub struct Args {
    /// The command to show
    #[arg(value_enum, ignore_case = true, default_value_t)]
    command: Shown,
    #[command(flatten)]
    output: OutputFlags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Shown {
    #[default]
    Run,
    Ask,
}

pub fn run(args: Args) -> Exit {
    let record = interruptible(async {
        Ok(match args.command {
            Shown::Run => demo::review().await?,
            Shown::Ask => ask::demo().await?,
        })
    })?;
    args.output.or_terminal().emit(&record)?;
    Ok(ExitStatus::Success)
}
