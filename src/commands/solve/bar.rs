//! The progress of a batch: a line as each task ends and, on a terminal, a bar below them.

use std::time::Duration;

use engine::solve::Request;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use record::Record;
use report::text::plain;

use crate::flags::PanelFlags;
use crate::output::eprint_line;

pub struct Bar {
    bar: ProgressBar,
    quiet: bool,
}

impl Bar {
    pub fn new(tasks: usize, &PanelFlags { quiet, debug, .. }: &PanelFlags) -> Self {
        let bar = if quiet || debug { ProgressBar::hidden() } else { ProgressBar::no_length() };
        let style = ProgressStyle::with_template(
            "{spinner:.cyan} {bar:30} {pos}/{len} tasks {elapsed:.dim}",
        );
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        bar.set_length(tasks as u64);
        bar.enable_steady_tick(Duration::from_millis(120));
        Self { bar: bar.with_finish(ProgressFinish::AndClear), quiet }
    }

    pub fn done(&self, request: &Request, record: &Record) {
        self.bar.inc(1);
        if let Some(solution) = record.solution().filter(|_| !self.quiet) {
            let (done, total) = (self.bar.position(), self.bar.length().unwrap_or(0));
            let remark = match record.replay_of {
                Some(_) => " (finished earlier)",
                None if !solution.complete => " (a failure cut it short)",
                None => "",
            };
            let line =
                format!("[{done}/{total}] {}: {}{remark}", plain(&request.id), solution.status);
            self.bar.suspend(|| eprint_line(&line));
        }
    }
}
