use std::io::{IsTerminal, stdin};

use crate::exit::{Exit, ExitStatus};
use crate::flags::{DepthFlags, PanelFlags, RepoFlags};
use crate::output;
use crate::runtime::interruptible;

/// Serve review, reply, weigh and doctor over MCP on stdio; `init --mcp` registers it
#[derive(clap::Args)]
#[command(
    mut_arg("deadline", |arg| arg.help(
        "How long one tool call may take; keep it under the client's timeout [default: 540]"
    )),
    mut_arg("quiet", |arg| arg.hide(true)),
    mut_arg("debug", |arg| arg.hide(true))
)]
pub struct Args {
    #[command(flatten)]
    repo: RepoFlags,
    #[command(flatten)]
    depth: DepthFlags,
    #[command(flatten)]
    panel: PanelFlags,
}

pub fn run(args: Args) -> Exit {
    if stdin().is_terminal() {
        output::eprint_line(
            "Waiting for an MCP client on stdin. `challenge-plans init --mcp` sets one up.",
        );
    }
    let (mut options, _) = args.panel.options();
    args.depth.apply(&mut options);
    args.repo.apply(&mut options);
    interruptible(async { Ok(crate::mcp::serve(options).await?) })?;
    Ok(ExitStatus::Success)
}
