use std::path::PathBuf;

use engine::{Session, reply};

use crate::exit::{Exit, ExitStatus};
use crate::flags::{PanelFlags, RepoFlags};
use crate::output::OutputFlags;
use crate::runtime::interruptible;

/// Ask about a finding or point at what answers it, and have another family rule again
#[derive(clap::Args)]
#[command(mut_arg("fresh", |flag| flag.hide(true)), mut_arg("no_history", |flag| flag.hide(true)))]
pub struct Args {
    /// The finding's key, as the report shows it
    key: String,
    /// Your question or argument; only a quote that the verifier finds is evidence
    text: String,
    /// A file that the verifier may quote (repeatable)
    #[arg(long, value_name = "FILE")]
    context: Vec<PathBuf>,
    #[command(flatten)]
    repo: RepoFlags,
    #[command(flatten)]
    panel: PanelFlags,
    #[command(flatten)]
    output: OutputFlags,
}

pub fn run(Args { key, text, context, repo, panel, output }: Args) -> Exit {
    let (mut options, progress) = panel.options();
    repo.apply(&mut options);
    anyhow::ensure!(!options.fresh, "a reply is answered once, so leave out --fresh");
    let request = reply::Request { key, words: text, context };
    let record = interruptible(async { Ok(reply::run(request, options, Session::open).await?) })?;
    drop(progress);
    output.emit(&record)?;
    Ok(ExitStatus::Success)
}
