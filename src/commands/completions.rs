use crate::exit::{Exit, ExitStatus};
use crate::{cli, output};

/// Print the script that completes commands and flags in your shell
#[derive(clap::Args)]
pub struct Args {
    /// Your shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli::documented(), cli::NAME, &mut script);
    // For bash, clap_complete 4.6.12 spells a hyphenated name in two ways, and so completes no flag.
    let script = String::from_utf8_lossy(&script);
    output::print(&script.replace("challenge__subcmd__plans", "challenge__plans"))?;
    Ok(ExitStatus::Success)
}
