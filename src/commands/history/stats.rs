use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use engine::stats::{self, Filter, Repository};
use engine::store::Store;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::output;

/// Sum what runs cost and found, by persona, family and repository
#[derive(clap::Args)]
pub struct Args {
    /// Only the runs of this period, such as 30d, 4w or 12h, or from a date such as 2027-01-31
    #[arg(long, value_name = "WHEN", value_parser = since)]
    since: Option<Timestamp>,
    /// Only the runs of one repository: a folder in it, such as `.`, or its name
    #[arg(long, value_name = "REPO")]
    repo: Option<String>,
    /// Sum the JSON reports and saved records in this folder, instead of your history
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// The format
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    sink: StatsSink,
    /// Show the page with its charts in your browser too
    #[arg(long)]
    open: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum)]
enum StatsSink {
    #[default]
    Terminal,
    Json,
    Html,
}

fn since(text: &str) -> Result<Timestamp, &'static str> {
    let text = text.trim().to_ascii_lowercase();
    let ago = || {
        let (count, hours) = [("h", 1), ("d", 24), ("w", 24 * 7), ("", 24)].into_iter().find_map(
            |(unit, hours)| Some((text.strip_suffix(unit)?.parse::<u16>().ok()?, hours)),
        )?;
        Some(Timestamp::now() - Duration::from_secs(u64::from(count) * hours * 3600))
    };
    let on_date = || {
        let midnight = text.parse::<Date>().ok()?.to_zoned_datetime(TimeZone::system()).ok()?;
        Some(Timestamp::from(midnight))
    };
    ago()
        .or_else(on_date)
        .ok_or("give a period such as 30d, 4w or 12h, or a date such as 2027-01-31")
}

pub fn run(store: &Store, args: Args) -> anyhow::Result<()> {
    let cwd = std::env::current_dir()?;
    let repository = args.repo.map(|word| Repository::find(&word, &cwd)).transpose()?;
    let filter = Filter { since: args.since, repository };
    let stats = match &args.from {
        Some(folder) => stats::of_folder(folder, &filter)?,
        None => stats::of_store(store, &filter)?,
    };
    // A page's source is of no use to a person, so it then goes to a file.
    let is_page_on_terminal = args.sink == StatsSink::Html && std::io::stdout().is_terminal();
    output::print(&match args.sink {
        StatsSink::Json => report::json::to_string(&stats),
        StatsSink::Html if !is_page_on_terminal => stats.html(),
        _ => stats.terminal(output::page()),
    })?;
    if args.open || is_page_on_terminal {
        output::show_html(&stats.html(), args.open)?;
    }
    Ok(())
}
