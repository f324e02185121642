//! Shows the calls that a command would make, and writes out their prompts.

use std::path::{Path, PathBuf};

use anyhow::Context;
use panel::Planned;
use report::Sink;
use report::page::{BOLD, DIM, PLAIN, Page};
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
    /// Only with `--against`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps: Vec<Step<'a>>,
    notices: &'a [String],
}

#[derive(Serialize)]
struct Step<'a> {
    /// What the judge is given.
    id: String,
    label: String,
    path: &'a str,
    line_start: u32,
    line_end: u32,
    task: bool,
    #[serde(skip)]
    title: &'a str,
}

/// What a dry run shows of one review.
pub struct PlannedReview {
    summary: String,
    calls: Vec<Planned>,
    steps: Option<record::Steps>,
    notices: Vec<String>,
}

impl PlannedReview {
    pub fn new(summary: String, preview: engine::review::Preview, notices: Vec<String>) -> Self {
        let steps = preview.job.against.map(|list| list.unjudged(false));
        Self { summary, calls: preview.calls, steps, notices }
    }

    fn steps(&self) -> Vec<Step<'_>> {
        let Some(steps) = &self.steps else { return Vec::new() };
        let shown = steps.steps.iter().map(|step| Step {
            id: step.id(),
            label: step.label(),
            path: step.path(steps),
            line_start: step.line,
            line_end: step.line_end(),
            task: step.is_task(),
            title: &step.text,
        });
        shown.collect()
    }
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
        call.system, call.prompt, call.schema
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
        print(self.preview(summary, planned, notices, 1)?, sink)
    }

    pub fn show_review(&self, review: &PlannedReview, sink: Sink) -> Exit {
        print(self.review_preview(review, 1)?, sink)
    }

    /// For several artifacts. Its JSON is an array.
    pub fn show_each(&self, each: &[PlannedReview], sink: Sink) -> Exit {
        let (mut previews, mut first) = (Vec::new(), 1);
        for review in each {
            previews.push(self.review_preview(review, first)?);
            first += review.calls.len();
        }
        output::print(&match sink {
            Sink::Json => report::json::to_string(&previews),
            _ => page(&previews),
        })?;
        Ok(ExitStatus::Success)
    }

    fn review_preview<'a>(
        &self,
        review: &'a PlannedReview,
        first: usize,
    ) -> anyhow::Result<Preview<'a>> {
        let preview = self.preview(&review.summary, &review.calls, &review.notices, first)?;
        Ok(Preview { steps: review.steps(), ..preview })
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
            let bytes = call.system.len() + call.prompt.size() + call.schema.len();
            calls.push(Call { seat: &call.label, backend: &call.backend, bytes, file });
        }
        Ok(Preview { dry_run: true, summary, calls, steps: Vec::new(), notices })
    }
}

fn print(preview: Preview, sink: Sink) -> Exit {
    output::print(&match sink {
        Sink::Json => report::json::to_string(&preview),
        _ => page(&[preview]),
    })?;
    Ok(ExitStatus::Success)
}

/// The steps that positions count, and how many other blocks there are.
fn write_steps(steps: &[Step], page: &mut Page) {
    let has_tasks = steps.iter().any(|step| step.task);
    let (listed, others): (Vec<_>, Vec<_>) = steps.iter().partition(|step| step.task || !has_tasks);
    for Step { label, line_start, title, .. } in listed {
        let noun = if label.starts_with(|c: char| c.is_ascii_digit()) { "Step " } else { "" };
        let title = report::text::head(title, 100);
        page.paragraph(0, &[(PLAIN, &format!("{noun}{label}, line {line_start}: {title}"))]);
    }
    if !others.is_empty() {
        let others = record::words::count(others.len(), "other block");
        page.paragraph(0, &[(DIM, &format!("The judge also accounts for {others}."))]);
    }
}

fn page(previews: &[Preview]) -> String {
    let mut page = output::page();
    for Preview { summary, calls, steps, notices, .. } in previews {
        page.blank();
        page.paragraph(0, &[(BOLD, "DRY RUN  "), (PLAIN, summary)]);
        let column = calls.iter().map(|call| call.seat.len()).max().unwrap_or(0);
        for Call { seat, backend, bytes, file } in calls {
            let size = format!("{seat:column$}  {backend:8} {:>7.1} KB  ", *bytes as f64 / 1000.0);
            page.paragraph(2, &[(PLAIN, &size), (DIM, file.as_deref().unwrap_or(""))]);
        }
        write_steps(steps, &mut page);
        notices.iter().for_each(|notice| page.paragraph(0, &[(PLAIN, notice)]));
    }
    page.finish()
}
