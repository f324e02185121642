use engine::ask;
use engine::demo::{self, Sample};

use crate::exit::{Exit, ExitStatus};
use crate::output::OutputFlags;
use crate::runtime::interruptible;

/// Show a sample review or exchange, on canned replies and with no login
#[derive(clap::Args)]
pub struct Args {
    /// What to show
    #[arg(value_enum, ignore_case = true, default_value_t)]
    command: Shown,
    #[command(flatten)]
    output: OutputFlags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Shown {
    /// A plan that the code contradicts
    #[default]
    Run,
    /// A plan without code
    Trip,
    /// A question, its challenge and the judgement
    Ask,
}

pub fn run(args: Args) -> Exit {
    let record = interruptible(async {
        Ok(match args.command {
            Shown::Run => demo::review(Sample::Sessions).await?,
            Shown::Trip => demo::review(Sample::Trip).await?,
            Shown::Ask => ask::demo().await?,
        })
    })?;
    args.output.or_terminal().emit(&record)?;
    Ok(ExitStatus::Success)
}
