//! A file that `--output` names.

use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use report::text::plain;
use report::{Batch, Sink};

/// Of the terminal sink in a file.
const COLUMNS: usize = 100;

#[derive(Clone)]
pub struct ReportFile {
    pub sink: Sink,
    pub path: PathBuf,
}

impl ReportFile {
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::from_text(text).map_err(|error| plain(&format!("{error:#}")))
    }

    fn from_text(text: &str) -> anyhow::Result<Self> {
        let usage = || anyhow!("give a sink and a file, such as html=report.html");
        let (sink, path) =
            text.split_once('=').filter(|(_, path)| !path.is_empty()).ok_or_else(usage)?;
        ensure!(path != "-", "--sink chooses what goes to stdout");
        Ok(Self { sink: sink.parse()?, path: path.into() })
    }

    pub fn write(&self, batch: Batch) -> anyhow::Result<()> {
        let report = batch.render(self.sink, COLUMNS);
        let report = anstream::adapter::strip_str(&report).to_string();
        std::fs::write(&self.path, report)
            .with_context(|| format!("{} cannot be written", self.path.display()))
    }
}
