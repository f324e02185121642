use std::io::{IsTerminal, stdin};

use crate::hook::{self, Answer};
use project::documents::STDIN;
use project::text::{self, Limit};

use crate::exit::{Exit, ExitStatus};
use crate::flags::{DepthFlags, PanelFlags, RepoFlags};
use crate::output;
use crate::runtime::interruptible;

/// Review the plan as Claude Code leaves plan mode; `init --hook` registers it
///
/// It reads the event on stdin, sends the plan back only on request_changes, never approves, and
/// always exits 0.
#[derive(clap::Args)]
#[command(mut_arg("deadline", |arg| arg.help(
    "How long the review may take; keep it a minute under the hook's timeout [default: 540]"
)))]
pub struct Args {
    /// Do not show reviewers your latest messages to Claude
    #[arg(long)]
    no_messages: bool,
    #[command(flatten)]
    repo: RepoFlags,
    #[command(flatten)]
    depth: DepthFlags,
    #[command(flatten)]
    panel: PanelFlags,
}

pub fn run(args: Args) -> Exit {
    Ok(answer(&Answer::catch_failure(|| {
        anyhow::ensure!(
            !stdin().is_terminal(),
            "Claude Code runs this command; `challenge-plans init --hook` sets that up"
        );
        let input = text::read(stdin(), STDIN, Limit::ARTIFACT)?;
        let (mut options, _progress) = args.panel.options();
        args.depth.apply(&mut options);
        args.repo.apply(&mut options);
        options.flags.hook_messages = args.no_messages.then_some(false);
        interruptible(async { Ok(hook::run(&input, options).await?) })
    })))
}

/// The host takes exit code 2 for a denial, so nothing here may fail.
pub fn answer(answer: &Answer) -> ExitStatus {
    let _ = output::print(&answer.to_json());
    ExitStatus::Success
}
