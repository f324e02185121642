//! Flags for reproducing findings with tests.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use engine::Options;
use record::Record;
use record::proof::ProofStatus;

#[derive(clap::Args)]
#[command(next_help_heading = "Evidence")]
pub struct ProveFlags {
    /// Reproduce serious findings with tests, in a sandbox (Linux); CMD runs one, as in "pytest {file}"
    #[arg(long, value_name = "CMD", conflicts_with = "offline")]
    prove: Option<Option<String>>,
    /// Save each reproduced finding's test and fix in this folder, as KEY.patch
    #[arg(long, value_name = "DIR", requires = "prove", conflicts_with = "each")]
    patches: Option<PathBuf>,
}

impl ProveFlags {
    pub fn is_on(&self) -> bool {
        self.prove.is_some()
    }

    pub fn apply(&self, options: &mut Options) {
        options.flags.prove.command = self.prove.clone().flatten();
    }

    pub fn save_patches(&self, record: &Record) -> anyhow::Result<()> {
        let Some(folder) = &self.patches else { return Ok(()) };
        for finding in record.review().iter().flat_map(|review| &review.findings) {
            let proof =
                finding.proof.as_ref().filter(|proof| proof.status == ProofStatus::Reproduced);
            let Some(reproduction) = proof.and_then(|proof| proof.reproduction.as_ref()) else {
                continue;
            };
            let file = folder.join(format!("{}.patch", finding.key));
            fs::create_dir_all(folder)
                .and_then(|()| fs::write(&file, reproduction.patch()))
                .with_context(|| format!("{} cannot be written", file.display()))?;
        }
        Ok(())
    }
}
