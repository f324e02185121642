use std::path::PathBuf;

use engine::Session;
use engine::validate::{self, Request};
use project::settings::Seconds;

use crate::exit::{Exit, ExitStatus};
use crate::flags::{PanelFlags, read_against};
use crate::output::OutputFlags;
use crate::runtime::interruptible;

/// Run your tests and, if they fail, have one model explain why; the exit code is theirs
#[derive(clap::Args)]
pub struct Args {
    /// A shell command, in quotes [default: the `checks` of your settings]
    #[arg(value_name = "CMD")]
    command: Option<String>,
    /// The plan that the work follows, to explain a failure beside
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// How long each command may take [default: 600]
    #[arg(long, value_name = "SECONDS")]
    verify_timeout: Option<Seconds>,
    /// Send the output to no model
    #[arg(long)]
    no_explain: bool,
    #[command(flatten)]
    panel: PanelFlags,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(args: Args) -> Exit {
    let against = read_against(args.against.as_deref(), &std::env::current_dir()?)?;
    let request = Request { command: args.command, against, unexplained: args.no_explain };
    let (mut options, progress) = args.panel.options();
    options.flags.verify_timeout = args.verify_timeout;
    let record = interruptible(async {
        Ok(validate::run(&Session::open(options).await?, &request).await?)
    })?;
    drop(progress);
    args.output.emit(&record)?;
    Ok(ExitStatus::of_ungated(&record))
}
