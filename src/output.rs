//! Where reports go, and in which sink.

mod browser;
mod file;
pub mod guard;
mod left_out;

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::Context;
use project::dirs::{place, slashed};
use record::{Place, Record, Review};
use report::page::Page;
use report::text::plain;
use report::{Batch, Sink};

pub use left_out::name_left_out;

use crate::flags::word;
use file::ReportFile;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// The report's format [default: terminal on a terminal, json in a pipe]
    #[arg(long, ignore_case = true, value_parser = sink())]
    sink: Option<Sink>,
    /// Also write the report to a file, such as sarif=review.sarif (repeatable)
    #[arg(long = "output", value_name = "SINK=FILE", value_parser = ReportFile::parse)]
    reports: Vec<ReportFile>,
    /// Show the report in your browser too
    #[arg(long)]
    open: bool,
}

fn sink() -> impl clap::builder::TypedValueParser<Value = Sink> {
    word(Sink::WORDS, &[("stdout", "json")])
}

/// The top of the git repository that the current folder is in, or else that folder.
pub fn repository_root() -> PathBuf {
    place(Path::new(".")).root.into()
}

/// With links resolved, since a service shows no alert on one. A stored review may be from
/// another folder, or from another machine.
fn from_root(review: &Review, path: &str) -> String {
    let Place { folder, root } = review.place.clone().unwrap_or_else(|| {
        place(Path::new(review.origin.as_ref().map_or(".", |origin| &origin.folder)))
    });
    let file = Path::new(&folder).join(path);
    let real = file.canonicalize().unwrap_or_else(|_| {
        file.components().fold(PathBuf::new(), |mut plain, part| {
            match part {
                Component::ParentDir => drop(plain.pop()),
                part => plain.push(part),
            }
            plain
        })
    });
    slashed(real.strip_prefix(root).unwrap_or(&real))
}

fn with_batch<T>(records: &[Record], is_list: bool, work: impl FnOnce(Batch) -> T) -> T {
    work(Batch { records, is_list, from_root: &from_root })
}

fn add_job_summary(batch: Batch) -> anyhow::Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let append = || {
        let mut file = std::fs::File::options().create(true).append(true).open(&path)?;
        let used = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX / 2);
        file.write_all(batch.job_summary(used).as_bytes())
    };
    append().context("the job summary (GITHUB_STEP_SUMMARY) cannot be written")
}

impl OutputFlags {
    pub fn sink(&self) -> Sink {
        self.sink.unwrap_or(if std::io::stdout().is_terminal() {
            Sink::Terminal
        } else {
            Sink::Json
        })
    }

    /// None if the user named no sink, for a command whose result is a text to use.
    pub fn named_sink(&self) -> Option<Sink> {
        self.sink
    }

    /// Whether the report also goes to a file or a browser.
    pub fn has_copies(&self) -> bool {
        self.open || !self.reports.is_empty()
    }

    /// For a command that is read by people unless they ask otherwise.
    pub fn or_terminal(self) -> Self {
        Self { sink: self.sink.or(Some(Sink::Terminal)), ..self }
    }

    /// Fails if `--output` names one of these files, which git chose. [`guard::check`] has covered
    /// all that the command line names.
    pub fn refuse_overwrite(
        &self,
        inputs: impl IntoIterator<Item = PathBuf>,
    ) -> anyhow::Result<()> {
        guard::refuse_overwrite(&self.reports, inputs)
    }

    pub fn emit(&self, record: &Record) -> anyhow::Result<()> {
        self.emit_all(std::slice::from_ref(record), false)
    }

    /// Writes one document to each place, even if another place fails. See [`Batch::is_list`].
    pub fn emit_all(&self, records: &[Record], is_list: bool) -> anyhow::Result<()> {
        let sink = if self.is_page_on_terminal() { Sink::Terminal } else { self.sink() };
        let printed = with_batch(records, is_list, |batch| print(&batch.render(sink, width())));
        self.deliver(records, is_list).and(printed)
    }

    /// All but stdout: the files, the job summary and the browser.
    pub fn deliver(&self, records: &[Record], is_list: bool) -> anyhow::Result<()> {
        with_batch(records, is_list, |batch| {
            let mut results: Vec<_> = self.reports.iter().map(|file| file.write(batch)).collect();
            if self.sink() == Sink::Github || self.reports.iter().any(|t| t.sink == Sink::Github) {
                results.push(add_job_summary(batch));
            }
            if self.open || self.is_page_on_terminal() {
                results.push(self.show_page(batch));
            }
            results.into_iter().collect()
        })
    }

    /// A page's source is of no use to a person, so it then goes to a file.
    fn is_page_on_terminal(&self) -> bool {
        self.sink() == Sink::Html && std::io::stdout().is_terminal()
    }

    fn show_page(&self, batch: Batch) -> anyhow::Result<()> {
        let page = match self.reports.iter().find(|t| t.sink == Sink::Html && t.path.is_file()) {
            Some(report) => std::path::absolute(&report.path)?,
            None => browser::save(&batch.render(Sink::Html, 0))?,
        };
        announce_page(&page, self.open);
        Ok(())
    }
}

fn announce_page(page: &Path, open: bool) {
    eprint_line(&format!(
        "challenge-plans: the report is in {}",
        plain(&page.display().to_string())
    ));
    if open && let Err(error) = browser::open(page) {
        eprint_line(&format!("warning: {}", plain(&format!("{error:#}"))));
    }
}

/// Saves a page that is no run's report, and says where.
pub fn show_html(html: &str, open: bool) -> anyhow::Result<()> {
    announce_page(&browser::save(html)?, open);
    Ok(())
}

/// For commands that show a list or a state, not a run.
#[derive(Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum)]
pub enum PlainSink {
    #[default]
    Terminal,
    #[value(alias = "stdout")]
    Json,
}

pub fn width() -> usize {
    let of_terminal =
        terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| usize::from(width.0));
    of_terminal.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok()).unwrap_or(100)
}

pub fn page() -> Page {
    Page::new(width())
}

/// Writes to stdout, without colours where they are unwanted. A reader that has left is no
/// error, so that a gate's exit code survives `| head`.
pub fn print(text: &str) -> anyhow::Result<()> {
    write(anstream::stdout().lock(), text)
}

/// Writes an untrusted text to stdout: exactly for a pipe or a file, and made harmless for a terminal.
pub fn print_exactly(text: &str) -> anyhow::Result<()> {
    if std::io::stdout().is_terminal() && !text.is_empty() {
        return print(&(report::text::plain_lines(text) + "\n\n"));
    }
    write(std::io::stdout().lock(), text)
}

/// Writes JSON to stdout as it is made, since it may be large.
pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    let mut stdout = std::io::BufWriter::new(std::io::stdout().lock());
    written(report::json::write(value, &mut stdout).and_then(|()| stdout.flush()))
}

fn write(mut stdout: impl Write, text: &str) -> anyhow::Result<()> {
    written(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

fn written(result: std::io::Result<()>) -> anyhow::Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("the result cannot be written"),
    }
}

/// Writes a page to stderr.
pub fn tell_page(write: impl FnOnce(&mut Page)) {
    let of_stderr = terminal_size::terminal_size_of(std::io::stderr());
    let mut page = Page::new(of_stderr.map_or_else(width, |(width, _)| width.0.into()));
    write(&mut page);
    eprint_line(page.finish().trim_end());
}

/// Writes a line to stderr. Untrusted text must have been through [`report::text::plain`].
pub fn eprint_line(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}
