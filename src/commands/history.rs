mod list;
mod stats;

use std::path::PathBuf;
use std::time::Duration;

use engine::store::{self, Keep, Store};
use jiff::Timestamp;
use project::dirs::UserDirs;
use record::words::count;

use crate::exit::{Exit, ExitStatus};
use crate::output::{self, OutputFlags, PlainSink};

/// List, show, sum, export or delete stored runs
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the latest runs
    List {
        /// How many
        #[arg(long, short = 'n', value_name = "N", default_value_t = 20)]
        limit: usize,
        /// The format
        #[arg(long, value_enum, default_value_t)]
        sink: PlainSink,
    },
    /// Show a run's report again in any sink, or one finding with the replies to it
    Show {
        /// The start of a run's id, `last`, a file that --save or export wrote, or a finding's key
        #[arg(default_value = "last")]
        run: String,
        #[command(flatten)]
        output: OutputFlags,
    },
    Stats(stats::Args),
    /// Print a run's whole record as JSON, with its artifact, prompts and raw replies
    Export {
        /// The start of a run's id, or `last`
        #[arg(default_value = "last")]
        run: String,
    },
    /// Delete runs, and the cached replies of their time
    Prune(Prune),
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Prune {
    /// Delete those older than this, such as 30 or 30d
    #[arg(long, value_name = "DAYS", value_parser = |days: &str| days.trim_end_matches('d').parse::<u16>())]
    older_than: Option<u16>,
    /// Delete all but the latest N
    #[arg(long, value_name = "N")]
    keep: Option<usize>,
    /// Delete everything
    #[arg(long)]
    all: bool,
}

pub fn run(args: Args) -> Exit {
    let store = Store::new(UserDirs::find()?.data);
    let find = |run: &str| match PathBuf::from(run) {
        file if file.extension().is_some_and(|ending| ending == "json") => {
            store::read_record(&file)
        }
        _ => store.find(run),
    };
    match args.action {
        Action::List { limit, sink } => list::run(&store, limit, sink)?,
        Action::Stats(args) => stats::run(&store, args)?,
        Action::Show { run, output } => match find(&run) {
            Err(store::Error::NoSuchRun(id)) => {
                let finding = engine::reply::history(&store, &run, &std::env::current_dir()?)?;
                output.emit(&finding.ok_or(store::Error::NoSuchRun(id))?)?;
            }
            found => output.emit(&found?)?,
        },
        Action::Export { run } => output::print_json(&find(&run)?)?,
        Action::Prune(Prune { older_than, keep, .. }) => {
            let since = older_than
                .map(|days| Timestamp::now() - Duration::from_secs(u64::from(days) * 86_400));
            let deleted =
                store.prune(since.map_or(Keep::Latest(keep.unwrap_or(0)), Keep::Since))?;
            output::print(&format!("Deleted {}.\n", count(deleted, "run")))?;
        }
    }
    Ok(ExitStatus::Success)
}
