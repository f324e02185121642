//! Flags for what the artifact is checked against.

use std::path::{Path, PathBuf};

use engine::Options;
use engine::review::Instructions;
use project::settings::Seconds;

use super::AgainstFlags;
use crate::flags::RepoFlags;

#[derive(clap::Args)]
#[command(next_help_heading = "Evidence")]
pub struct EvidenceFlags {
    #[command(flatten)]
    pub against: AgainstFlags,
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
    /// Only check that what a plan names exists, with no model; with --enforce, exit 1 if not
    #[arg(long, conflicts_with_all = ["revision", "against", "verify", "reports", "open"])]
    pub offline: bool,
}

impl EvidenceFlags {
    pub fn apply(&self, options: &mut Options) {
        options.flags.verify_timeout = self.verify_timeout;
        options.flags.exclude = Some(self.exclude.clone()).filter(|globs| !globs.is_empty());
        self.repo.apply(options);
    }

    pub fn read(&self, instructions: &mut Instructions, cwd: &Path) -> anyhow::Result<()> {
        instructions.checks = self.verify.clone();
        instructions.read_context(&self.context, cwd)?;
        Ok(())
    }
}
