use challenge_plans::demo;

use crate::exit::{Exit, OK};
use crate::output::OutputFlags;
use crate::runtime::interruptible;

/// Show a review of a sample plan, on canned replies and with no login
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: Args) -> Exit {
    let record = interruptible(async { Ok(demo::review().await?) })?;
    args.output.or_terminal().emit(&record)?;
    Ok(OK)
}
