use std::path::PathBuf;
use std::time::Duration;

use engine::store::{self, Keep, Store};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use project::dirs::UserDirs;
use record::words::count;
use report::page::{BOLD, DIM, PLAIN};
use report::text::{head, plain};
use serde::Serialize;

use crate::exit::{Exit, ExitStatus};
use crate::output::{self, OutputFlags, PlainSink};

/// List, show, export or delete stored runs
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
    /// Show a run's report again, in any sink
    Show {
        /// The start of a run's id, `last`, or a file that --save or export wrote
        #[arg(default_value = "last")]
        run: String,
        #[command(flatten)]
        output: OutputFlags,
    },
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

#[derive(Serialize)]
struct Listed {
    run_id: String,
    created_at: Timestamp,
    mode: &'static str,
    subject: String,
    result: String,
    calls: usize,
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
        Action::List { limit, sink } => list(&store, limit, sink)?,
        Action::Show { run, output } => output.emit(&find(&run)?)?,
        Action::Export { run } => output::print(&report::json::to_string(&find(&run)?))?,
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

fn list(store: &Store, limit: usize, sink: PlainSink) -> anyhow::Result<()> {
    let runs = store.runs()?;
    let warn = |error: &store::Error| {
        output::eprint_line(&format!("warning: {}", plain(&error.to_string())))
    };
    let records = runs.iter().filter_map(|run| store.load(run).inspect_err(warn).ok());
    let listed = records.take(limit).map(|record| {
        let report::Summary { mode, subject, result } = report::summary(&record);
        Listed {
            calls: record.usage().calls,
            run_id: record.id,
            created_at: record.created_at,
            mode,
            subject,
            result,
        }
    });
    if sink == PlainSink::Json {
        return output::print(&report::json::to_string(&listed.collect::<Vec<_>>()));
    }
    let mut page = output::page();
    for Listed { run_id, created_at, mode, subject, result, calls } in listed {
        let time = created_at.to_zoned_datetime(TimeZone::system()).strftime("%F %H:%M");
        let facts = format!(
            "  {time}  {mode:8} {:16} {:>8}  ",
            head(&plain(&result), 32),
            count(calls, "call")
        );
        let room = page.width().saturating_sub(run_id.len() + facts.len()).max(12);
        page.row(&[
            (BOLD, &plain(&run_id)),
            (PLAIN, &facts),
            (PLAIN, &head(&plain(&subject), room)),
        ]);
    }
    page.paragraph(
        0,
        &[(DIM, &format!("{} in {}", count(runs.len(), "run"), store.root().display()))],
    );
    output::print(&page.finish())
}
