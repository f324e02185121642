//! Shows the calls that a command would make, and writes out their prompts.

use std::path::{Path, PathBuf};

use anyhow::Context;
use panel::Planned;
use report::Sink;
use report::page::{BOLD, DIM, PLAIN};
use serde::Serialize;

use crate::exit::{Exit, OK};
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
        let mut calls = Vec::new();
        for (number, call) in (1..).zip(planned) {
            let file =
                self.prompts.as_ref().map(|folder| write(folder, number, call)).transpose()?;
            let bytes = call.prompt.system.len() + call.prompt.text.len() + call.schema.len();
            calls.push(Call { seat: &call.label, backend: &call.backend, bytes, file });
        }
        if sink == Sink::Json {
            output::print(&report::json::to_string(&Preview {
                dry_run: true,
                summary,
                calls,
                notices,
            }))?;
            return Ok(OK);
        }
        let mut page = output::page();
        page.paragraph(0, &[(BOLD, "DRY RUN  "), (PLAIN, summary)]);
        let column = calls.iter().map(|call| call.seat.len()).max().unwrap_or(0);
        for Call { seat, backend, bytes, file } in calls {
            let size = format!("{seat:column$}  {backend:8} {:>7.1} KB  ", bytes as f64 / 1000.0);
            page.paragraph(2, &[(PLAIN, &size), (DIM, &file.unwrap_or_default())]);
        }
        notices.iter().for_each(|notice| page.paragraph(0, &[(PLAIN, notice)]));
        output::print(&page.finish())?;
        Ok(OK)
    }
}
