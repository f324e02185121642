//! The `real` command: a subcommand for each stage of measuring on real plans and changes.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::{Args, Subcommand};
use eval::real::case::{self, Case};
use eval::real::exchange::Role;
use eval::real::review::{self, Folders, Progress, Way};
use eval::real::{checkout, judge, score, waiting};
use report::text::plain;

use crate::runtime::interruptible;
use crate::{exit, print};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../evals/real");

#[derive(Args)]
pub struct Chosen {
    /// Cases, or groups of them: original, added, held-out, plans, changes [default: all]
    #[arg(value_name = "CASE")]
    names: Vec<String>,
    /// The folder of sets [default: the repository's evals/real]
    #[arg(long, value_name = "DIR", default_value = CASES, hide_default_value = true)]
    cases: PathBuf,
}

#[derive(Args)]
pub struct Places {
    /// Where the cases were laid out
    #[arg(long, value_name = "DIR")]
    checkouts: PathBuf,
    /// The folder of the reviews' prompts and replies
    #[arg(long, value_name = "DIR")]
    exchange: PathBuf,
}

#[derive(Subcommand)]
pub enum Stage {
    /// Lay out each case as a repository that has none of its later history
    Checkout {
        #[command(flatten)]
        chosen: Chosen,
        /// Where to put them, away from the keys
        #[arg(long, value_name = "DIR")]
        checkouts: PathBuf,
        /// An address or a local clone, in which {owner} and {name} are filled in
        #[arg(long, value_name = "SOURCE", default_value = checkout::GITHUB)]
        from: String,
    },
    /// Review each case as far as the saved replies allow, and write the next prompts
    Review {
        #[command(flatten)]
        chosen: Chosen,
        #[command(flatten)]
        places: Places,
        /// standard, fast, deep, plain or revise
        #[arg(long, value_name = "A,B", value_delimiter = ',', default_value = "standard,plain")]
        ways: Vec<Way>,
        /// Keep a seat's first review although its prompt has changed since
        #[arg(long)]
        accept_reworded: bool,
    },
    /// List the prompts that wait, a batch to a line, with no two of one case in a batch
    Waiting {
        /// The folder given as --exchange or --judging
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// review, verify, edit, plain or judge [default: all]
        #[arg(long, value_name = "A,B", value_delimiter = ',')]
        roles: Vec<Role>,
        /// The most prompts in a batch
        #[arg(long, value_name = "N", default_value = "10")]
        batch: NonZeroUsize,
    },
    /// Write each case's prompt for the judge, and file its reply with the case
    Judge {
        #[command(flatten)]
        chosen: Chosen,
        #[command(flatten)]
        places: Places,
        /// The folder of the judge's prompts and replies. They hold the keys
        #[arg(long, value_name = "DIR")]
        judging: PathBuf,
    },
    /// Print the figures of the judged cases
    Score {
        #[command(flatten)]
        chosen: Chosen,
        /// The columns: standard, fast, deep or plain
        #[arg(long, value_name = "A,B", value_delimiter = ',', default_value = "standard,plain")]
        ways: Vec<Way>,
    },
}

impl Chosen {
    fn load(&self) -> anyhow::Result<Vec<Case>> {
        case::load(&self.cases, &self.names)
    }
}

impl Places {
    fn folders(&self) -> Folders<'_> {
        Folders { checkouts: &self.checkouts, exchange: &self.exchange }
    }
}

/// Prints how far a case got, and says whether it is done.
fn announce(name: &str, progress: anyhow::Result<Progress>) -> anyhow::Result<bool> {
    let Progress { is_done, summary } = progress.with_context(|| name.to_owned())?;
    print(&format!("{}\n", plain(&format!("{name}: {summary}"))))?;
    Ok(is_done)
}

fn lay_out(case: &Case, from: &str, folder: PathBuf) -> anyhow::Result<Progress> {
    let summary = match folder.exists() {
        true => "already there".into(),
        false => match checkout::lay_out(case, from, &folder)? {
            0 => "laid out".into(),
            absent => format!("laid out; files that the clone lacks: {absent}"),
        },
    };
    Ok(Progress { is_done: true, summary })
}

pub fn run(stage: &Stage) -> anyhow::Result<u8> {
    let mut is_done = true;
    match stage {
        Stage::Checkout { chosen, checkouts, from } => {
            for case in chosen.load()? {
                announce(&case.name, lay_out(&case, from, checkouts.join(&case.name)))?;
            }
        }
        Stage::Review { chosen, places, ways, accept_reworded } => interruptible(async {
            for case in chosen.load()? {
                for &way in ways.iter().filter(|way| **way != Way::Revise || !case.is_change()) {
                    let progress =
                        review::run(&case, way, &places.folders(), *accept_reworded).await;
                    is_done &= announce(&format!("{} ({way})", case.name), progress)?;
                }
            }
            Ok(())
        })?,
        Stage::Waiting { folder, roles, batch } => {
            ensure!(folder.is_dir(), "{} is missing; run `real review` first", folder.display());
            for &role in if roles.is_empty() { Role::ALL } else { roles } {
                for (number, prompts) in (1..).zip(waiting::batches(folder, role, *batch)?) {
                    let paths: Vec<_> = prompts.iter().map(|path| path.to_string_lossy()).collect();
                    print(&format!("{role} {number}: {}\n", plain(&paths.join(" "))))?;
                }
            }
        }
        Stage::Judge { chosen, places, judging } => {
            ensure!(
                !std::path::absolute(judging)?.starts_with(std::path::absolute(&places.exchange)?),
                "the judge's prompts hold the keys; give --judging a folder outside --exchange"
            );
            for case in chosen.load()? {
                is_done &= announce(&case.name, judge::run(&case, &places.folders(), judging))?;
            }
        }
        Stage::Score { chosen, ways } => print(&score::render(&chosen.load()?, ways)?)?,
    }
    Ok(if is_done { exit::OK } else { exit::UNREVIEWED })
}
