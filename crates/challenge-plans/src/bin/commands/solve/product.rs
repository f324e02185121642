//! For commands whose result is a text to use, with the report beside it.

use std::io::{ErrorKind, IsTerminal, Write};

use anyhow::Context;
use report::Sink;
use report::page::Page;

use crate::flags::word;
use crate::output;

/// The others mark lines of a file in a repository.
const SINKS: &[&str] = &["terminal", "markdown", "json", "html", "comment"];

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct ProductFlags {
    /// Print a whole report in this format instead
    #[arg(long, ignore_case = true, value_parser = word::<Sink>(SINKS, &[("stdout", "json")]))]
    pub sink: Option<Sink>,
}

/// Writes a text to stdout: exactly for a pipe or a file, and made harmless for a terminal.
pub fn print(text: &str) -> anyhow::Result<()> {
    let mut stdout = std::io::stdout().lock();
    if stdout.is_terminal() && !text.is_empty() {
        return output::print(&(report::text::plain_lines(text) + "\n\n"));
    }
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("the text cannot be written"),
    }
}

/// Writes a page to stderr.
pub fn tell(write: impl FnOnce(&mut Page)) {
    let of_stderr = terminal_size::terminal_size_of(std::io::stderr());
    let mut page = Page::new(of_stderr.map_or_else(output::width, |(width, _)| width.0.into()));
    write(&mut page);
    output::tell(page.finish().trim_end());
}
