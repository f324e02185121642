//! Flags for what the artifact is checked against.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use engine::Options;
use engine::review::Instructions;
use project::settings::Seconds;

use crate::flags::{RepoFlags, read_against};

#[derive(clap::Args)]
#[command(next_help_heading = "Evidence")]
pub struct EvidenceFlags {
    /// Hold it to an earlier document: a diff to its plan, or a plan to the request
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Only these steps of that document, such as 1-3,5; --dry-run lists them
    #[arg(long, requires = "against", value_delimiter = ',', value_parser = steps)]
    steps: Vec<RangeInclusive<usize>>,
    /// A shell command that must pass; it runs beside the reviewers (repeatable)
    #[arg(long, value_name = "CMD")]
    verify: Vec<String>,
    /// How long each such command may take [default: 600]
    #[arg(long, value_name = "SECONDS")]
    verify_timeout: Option<Seconds>,
    /// Background that reviewers may quote, but do not review (repeatable)
    #[arg(long, value_name = "FILE")]
    context: Vec<PathBuf>,
    /// Leave out the files that match, as a line of .gitignore does, and name them (repeatable)
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    #[command(flatten)]
    repo: RepoFlags,
    /// Only check the paths, lines and scripts that a plan names: no model, no verdict
    #[arg(long, conflicts_with_all = ["revision", "against", "verify", "enforce", "strict", "reports", "open"])]
    pub offline: bool,
}

fn steps(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("give a step's number or a range, counted from 1, such as 2 or 1-3"),
    }
}

impl EvidenceFlags {
    pub fn apply(&self, options: &mut Options) {
        options.flags.verify_timeout = self.verify_timeout;
        options.flags.exclude = Some(self.exclude.clone()).filter(|globs| !globs.is_empty());
        self.repo.apply(options);
    }

    pub fn read(&self, instructions: &mut Instructions, cwd: &Path) -> anyhow::Result<()> {
        instructions.against = read_against(self.against.as_deref(), cwd)?;
        instructions.steps = self.steps.clone();
        instructions.checks = self.verify.clone();
        instructions.read_context(&self.context, cwd)?;
        Ok(())
    }
}
