//! The progress of a batch: a line as each task ends and, on a terminal, a bar below them.

use std::time::Duration;

use challenge_plans::solve::Request;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use record::Record;
use report::text::plain;

use crate::output::tell;

/// What the panel's `--quiet` and `--debug` say. It adds no flag of its own.
#[derive(Clone, Copy)]
pub struct Voice {
    pub quiet: bool,
    pub debug: bool,
}

impl clap::FromArgMatches for Voice {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self { quiet: matches.get_flag("quiet"), debug: matches.get_flag("debug") })
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|voice| *self = voice)
    }
}

impl clap::Args for Voice {
    fn augment_args(command: clap::Command) -> clap::Command {
        command
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        command
    }
}

pub struct Bar {
    bar: ProgressBar,
    quiet: bool,
}

impl Bar {
    pub fn new(tasks: usize, Voice { quiet, debug }: Voice) -> Self {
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
            self.bar.suspend(|| tell(&line));
        }
    }
}
