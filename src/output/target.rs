//! A file that `--output` names. All that can be checked is checked as the flag is parsed, so
//! before any command pays for a call.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use report::text::plain;
use report::{Batch, Sink};

const FLAG: &str = "--output";
/// Of the terminal sink in a file.
const COLUMNS: usize = 100;

#[derive(Clone)]
pub struct Target {
    pub sink: Sink,
    pub path: PathBuf,
}

/// The same for every name of one regular file.
#[cfg(unix)]
fn identity(path: &Path) -> Option<impl Eq + use<>> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().filter(|file| file.is_file()).map(|file| (file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> Option<impl Eq + use<>> {
    path.canonicalize().ok().filter(|path| path.is_file())
}

/// The files of every `--output`, and all else on the command line that could name a file.
fn named_files() -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (mut outputs, mut others) = (Vec::new(), vec![PathBuf::from("/dev/stdin")]);
    let mut follows_flag = false;
    for word in std::env::args_os().skip(1) {
        let text = word.to_string_lossy();
        let attached = text.split_once('=').filter(|(flag, _)| flag.starts_with("--"));
        let output = match attached {
            Some((FLAG, value)) => Some(value),
            _ => follows_flag.then_some(&*text),
        };
        match (output.and_then(|value| value.split_once('=')), attached) {
            (Some((_, file)), _) => outputs.push(file.into()),
            (None, Some((_, value))) => others.push(value.into()),
            (None, None) => others.push(word.clone().into()),
        }
        follows_flag = text == FLAG;
    }
    (outputs, others)
}

impl Target {
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::checked(text).map_err(|error| plain(&format!("{error:#}")))
    }

    fn checked(text: &str) -> anyhow::Result<Self> {
        let usage = || anyhow!("give a sink and a file, such as html=report.html");
        let (sink, path) =
            text.split_once('=').filter(|(_, path)| !path.is_empty()).ok_or_else(usage)?;
        ensure!(path != "-", "--sink chooses what goes to stdout");
        let target = Self { sink: sink.parse()?, path: path.into() };
        if target.path.is_dir() {
            bail!("{path} is a folder; name a file in it");
        }
        // A pipe or a device is left alone, since opening one can block or end it.
        let is_new = target.path.symlink_metadata().is_err();
        if target.path.exists() && !target.exists() {
            return Ok(target);
        }
        let (outputs, inputs) = named_files();
        inputs.iter().try_for_each(|input| target.refuse_overwrite(input))?;
        let opened = File::options().append(true).create(true).open(path);
        opened.with_context(|| format!("{path} cannot be written; check its folder"))?;
        let uses = outputs.iter().filter(|other| target.is(other)).count();
        // While the file exists, so that a report cannot become a rule or a reviewer either.
        let is_setting = std::env::current_dir()
            .is_ok_and(|cwd| super::settings::files(&cwd).iter().any(|file| target.is(file)));
        // An empty file could pass for a report, or become part of the change under review.
        if is_new {
            std::fs::remove_file(path)?;
        }
        ensure!(!is_setting, "{path} is an input too: runs read it unasked. Choose another file");
        ensure!(uses < 2, "{path} is named for two reports; give each its own file");
        Ok(target)
    }

    /// It is a regular file already.
    pub fn exists(&self) -> bool {
        self.path.is_file()
    }

    fn is(&self, other: &Path) -> bool {
        identity(&self.path).is_some_and(|own| identity(other) == Some(own))
    }

    pub fn refuse_overwrite(&self, input: &Path) -> anyhow::Result<()> {
        ensure!(
            !self.is(input),
            "{} is an input too, and the report would overwrite it. Choose another file or, if it \
             is an earlier report, delete it or have git ignore it",
            self.path.display()
        );
        Ok(())
    }

    pub fn write(&self, batch: Batch) -> anyhow::Result<()> {
        let report = batch.render(self.sink, COLUMNS);
        let report = anstream::adapter::strip_str(&report).to_string();
        std::fs::write(&self.path, report)
            .with_context(|| format!("{} cannot be written", self.path.display()))
    }
}
