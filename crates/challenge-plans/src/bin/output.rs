//! Where reports go, and in which sink.

use std::io::{ErrorKind, IsTerminal, Write};

use anyhow::Context;
use record::Record;
use report::Sink;
use report::page::Page;

use crate::flags::word;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// The report's format [default: terminal on a terminal, json in a pipe]
    #[arg(long, ignore_case = true, value_parser = sink())]
    sink: Option<Sink>,
}

fn sink() -> impl clap::builder::TypedValueParser<Value = Sink> {
    word(Sink::WORDS, &[("stdout", "json")])
}

impl OutputFlags {
    pub fn sink(&self) -> Sink {
        self.sink.unwrap_or(if std::io::stdout().is_terminal() {
            Sink::Terminal
        } else {
            Sink::Json
        })
    }

    /// For a command that is read by people unless they ask otherwise.
    pub fn or_terminal(self) -> Self {
        Self { sink: self.sink.or(Some(Sink::Terminal)) }
    }

    pub fn emit(&self, record: &Record) -> anyhow::Result<()> {
        print(&report::render(record, self.sink(), width()))
    }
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
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("the report cannot be written"),
    }
}

/// Writes a line to stderr. Untrusted text must have been through [`report::text::plain`].
pub fn tell(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}
