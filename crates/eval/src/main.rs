//! The evaluation's command. Figures go to stdout, and everything else to stderr.

mod exit;
mod live;
mod real_command;
#[path = "../../../src/runtime.rs"]
mod runtime;

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::{Parser, Subcommand};
use eval::case::{self, Case};
use eval::exchange::{Exchange, SOURCE};
use eval::recorded::Recorded;
use eval::score::{View, score};
use eval::summary;
use eval::trial::Trial;
use verdict::{Family, Profile};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../evals");

/// Measures your panel on documents and diffs with planted defects, and on their clean twins
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Flags {
    #[command(subcommand)]
    command: Option<Command>,
    /// Cases, or sets of them: plans, long, diffs [default: all]
    #[arg(value_name = "CASE")]
    names: Vec<String>,
    /// The folder of sets [default: the repository's evals]
    #[arg(long, value_name = "DIR", default_value = CASES, hide_default_value = true)]
    cases: PathBuf,
    /// fast, standard or deep [default: as in your settings]
    #[arg(long)]
    profile: Option<Profile>,
    /// The only families or backends to use
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    families: Option<Vec<String>>,
    /// Pass 1 if you have one family; its own confirmations then earn ~
    #[arg(long, value_name = "N")]
    min_families: Option<NonZeroUsize>,
    /// Show the cost, and ask no model
    #[arg(long)]
    dry_run: bool,
    /// Spend the quota without asking
    #[arg(long, short)]
    yes: bool,
    /// Ask the models again, whatever is in the cache
    #[arg(long)]
    fresh: bool,
    /// Call no backend: write prompts into this folder, and score the replies saved beside them
    #[arg(long, value_name = "DIR", requires = "families", conflicts_with_all = ["dry_run", "fresh"])]
    exchange: Option<PathBuf>,
    /// File the exchange's replies with their cases, for --recorded
    #[arg(long, requires = "exchange")]
    keep: bool,
    /// Call no backend: score the replies that are filed with the cases
    #[arg(long, conflicts_with_all = ["exchange", "profile", "families", "min_families", "dry_run", "fresh"])]
    recorded: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Measure on real plans and changes, against a plain request to the same model
    #[command(subcommand)]
    Real(real_command::Stage),
}

struct Run<'a> {
    trials: Vec<Trial<'a>>,
    notes: Vec<String>,
}

fn eprint_line(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

fn print(text: &str) -> anyhow::Result<()> {
    std::io::stdout().write_all(text.as_bytes()).context("the figures cannot be written")
}

fn trials(cases: &[Case], profile: Profile, min_families: usize) -> anyhow::Result<Vec<Trial<'_>>> {
    let pairs = cases.iter().map(|case| Trial::pair(case, profile, min_families));
    Ok(pairs.collect::<anyhow::Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn exchanged<'a>(flags: &Flags, cases: &'a [Case], folder: &Path) -> anyhow::Result<Run<'a>> {
    let mut families = Vec::<Family>::new();
    for name in flags.families.iter().flatten() {
        let family = name.parse()?;
        ensure!(!families.contains(&family), "--families names {family} twice");
        families.push(family);
    }
    let (given, needed) = (families.len(), flags.min_families.map_or(2, NonZeroUsize::get));
    ensure!(given >= needed, "name {needed} families, or pass --min-families {given}");
    ensure!(!flags.keep || given == 1, "--keep files the replies of one family only");
    let exchange = Exchange::new(folder, families.clone());
    let mut trials = trials(cases, flags.profile.unwrap_or(Profile::Standard), needed)?;
    trials.iter_mut().for_each(|trial| trial.run_offline(exchange.panel()));
    let mut notes = exchange.notes()?;
    if flags.keep {
        let family = &families[0];
        let source = exchange.source(family)?.with_context(|| {
            format!("first say in {family}/{SOURCE} which model answered, and how")
        })?;
        for [flawed, fixed] in trials.as_chunks().0 {
            notes.push(match Recorded::keep(flawed, fixed, &source) {
                Ok(()) => format!("Kept: {}.", flawed.case.name),
                Err(error) => format!("Not kept: {}: {error:#}.", flawed.case.name),
            });
        }
    }
    Ok(Run { trials, notes })
}

fn recorded(cases: &[Case]) -> anyhow::Result<Run<'_>> {
    let (mut trials, mut notes) = (Vec::new(), Vec::new());
    for case in cases {
        let Some(recorded) = Recorded::read(case)? else {
            notes.push(format!("{} has no recorded replies, and is left out.", case.name));
            continue;
        };
        let source = format!(
            "Recorded replies, which may be to earlier prompts: {}",
            recorded.source(case)?
        );
        if !notes.contains(&source) {
            notes.push(source);
        }
        for mut trial in Trial::pair(case, recorded.profile(), 1)? {
            trial.run_offline(recorded.panel(trial.version, &trial.job.artifact_hash)?);
            trials.push(trial);
        }
    }
    ensure!(
        !trials.is_empty(),
        "none of these cases has recorded replies; --exchange collects some"
    );
    Ok(Run { trials, notes })
}

fn run(flags: &Flags) -> anyhow::Result<u8> {
    if let Some(Command::Real(stage)) = &flags.command {
        return real_command::run(stage);
    }
    let cases = case::load(&flags.cases, &flags.names)?;
    let run = match &flags.exchange {
        Some(folder) => Some(exchanged(flags, &cases, folder)?),
        None if flags.recorded => Some(recorded(&cases)?),
        None => live::run(flags, &cases)?,
    };
    let Some(Run { trials, notes }) = run else { return Ok(exit::OK) };
    print(&summary::render(&trials, &notes))?;
    let complete = trials.iter().all(|trial| score(trial, View::Panel).is_ok());
    Ok(if complete { exit::OK } else { exit::UNREVIEWED })
}

fn main() -> ExitCode {
    ExitCode::from(run(&Flags::parse()).unwrap_or_else(|error| {
        eprint_line(&format!("error: {}", report::text::plain_lines(&format!("{error:#}"))));
        exit::code(&error)
    }))
}
