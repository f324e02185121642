//! Shows the calls that a command would make, and writes out their prompts.

use std::path::{Path, PathBuf};

use anyhow::Context;
use panel::Planned;
use report::Sink;
use report::page::{BOLD, DIM, PLAIN};
use serde::Serialize;

use crate::exit::{Exit, ExitStatus};
use crate::output;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct DryRunFlags {
    /// Show the seats, calls and sizes, and ask no model
    #[arg(long)]
    dry_run: bool,
    /// As --dry-run, and write each exact prompt into this folder
    #[arg(long, value_name = "DIR")]
    prompts: Option<PathBuf>,
}

#[derive(Serialize)]
struct Preview<'a> {
    dry_run: bool,
    summary: &'a str,
    calls: Vec<Call<'a>>,
    notices: &'a [String],
}

#[derive(Serialize)]
struct Call<'a> {
    seat: &'a str,
    backend: &'a str,
    bytes: usize,
    file: Option<String>,
}

fn write(folder: &Path, number: usize, call: &Planned) -> anyhow::Result<String> {
    let seat: String =
        call.label.chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
    let path = folder.join(format!("{number:02}-{}.txt", seat.trim_matches('-')));
    let text = format!(
        "[system]\n{}\n\n[user]\n{}\n\n[schema]\n{}\n",
        call.prompt.system, call.prompt.text, call.schema
    );
    let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, text));
    written.with_context(|| format!("{} cannot be written", path.display()))?;
    Ok(path.display().to_string())
}

impl DryRunFlags {
    pub fn is_on(&self) -> bool {
        self.dry_run || self.prompts.is_some()
    }

    pub fn show(&self, summary: &str, planned: &[Planned], notices: &[String], sink: Sink) -> Exit {
        let preview = self.preview(summary, planned, notices, 1)?;
        output::print(&match sink {
            Sink::Json => report::json::to_string(&preview),
            _ => page(&[preview]),
        })?;
        Ok(ExitStatus::Success)
    }

    /// For several artifacts, each with its summary, calls and notices. Its JSON is an array.
    pub fn show_each(&self, each: &[(String, Vec<Planned>, Vec<String>)], sink: Sink) -> Exit {
        let (mut previews, mut first) = (Vec::new(), 1);
        for (summary, planned, notices) in each {
            previews.push(self.preview(summary, planned, notices, first)?);
            first += planned.len();
        }
        output::print(&match sink {
            Sink::Json => report::json::to_string(&previews),
            _ => page(&previews),
        })?;
        Ok(ExitStatus::Success)
    }

    /// Prompts' files are numbered from `first`.
    fn preview<'a>(
        &self,
        summary: &'a str,
        planned: &'a [Planned],
        notices: &'a [String],
        first: usize,
    ) -> anyhow::Result<Preview<'a>> {
        let mut calls = Vec::new();
        for (number, call) in (first..).zip(planned) {
            let file =
                self.prompts.as_ref().map(|folder| write(folder, number, call)).transpose()?;
            let bytes = call.prompt.system.len() + call.prompt.text.len() + call.schema.len();
            calls.push(Call { seat: &call.label, backend: &call.backend, bytes, file });
        }
        Ok(Preview { dry_run: true, summary, calls, notices })
    }
}

fn page(previews: &[Preview]) -> String {
    let mut page = output::page();
    for Preview { summary, calls, notices, .. } in previews {
        page.blank();
        page.paragraph(0, &[(BOLD, "DRY RUN  "), (PLAIN, summary)]);
        let column = calls.iter().map(|call| call.seat.len()).max().unwrap_or(0);
        for Call { seat, backend, bytes, file } in calls {
            let size = format!("{seat:column$}  {backend:8} {:>7.1} KB  ", *bytes as f64 / 1000.0);
            page.paragraph(2, &[(PLAIN, &size), (DIM, file.as_deref().unwrap_or(""))]);
        }
        notices.iter().for_each(|notice| page.paragraph(0, &[(PLAIN, notice)]));
    }
    page.finish()
}
