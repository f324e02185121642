use std::path::PathBuf;

use anyhow::Context;
use report::text::plain;

use crate::exit::{Exit, ExitStatus};
use crate::{cli, output};

/// Print the man page, or write one for each command
#[derive(clap::Args)]
pub struct Args {
    /// Write all the pages into this folder
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Print every command and flag as Markdown
    #[arg(long, conflicts_with = "dir")]
    markdown: bool,
}

pub fn run(args: Args) -> Exit {
    let program = cli::documented().disable_help_subcommand(true);
    if args.markdown {
        output::print(&cli::reference::markdown())?;
    } else if let Some(folder) = args.dir {
        std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(program, &folder))
            .with_context(|| format!("{} cannot be written", folder.display()))?;
        output::eprint_line(&format!(
            "Wrote the man pages into {}.",
            plain(&folder.to_string_lossy())
        ));
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(program).render(&mut page)?;
        output::print(&String::from_utf8_lossy(&page))?;
    }
    Ok(ExitStatus::Success)
}
