//! `run --each`: one report of several reviews.

use std::path::Path;

use engine::review::{Each, Folders, Instructions, OpenEach, Unreviewed};
use record::Record;

use super::{Args, summary};
use crate::dry_run::PlannedReview;
use crate::exit::{self, Exit, ExitStatus};
use crate::output;
use crate::runtime::interruptible;

async fn preview(args: &Args, each: OpenEach) -> Exit {
    let (mut previews, mut status) = (Vec::new(), ExitStatus::Success);
    for result in each.preview().await {
        match result {
            Ok((preview, notices)) => {
                previews.push(PlannedReview::new(summary(&preview), preview, notices))
            }
            Err(Unreviewed { error, .. }) => status = exit::report(&error.into()),
        }
    }
    args.dry_run.show_each(&previews, args.output.sink())?;
    Ok(status)
}

/// The strictest verdict that fails sets the exit status.
fn report(args: &Args, results: Vec<Result<Record, Unreviewed>>) -> Exit {
    let with_status = |result| match result {
        Ok(record) => (ExitStatus::of_run(&record, args.gate.gate()), record),
        Err(Unreviewed { error, record }) => (exit::report(&error.into()), *record),
    };
    let results: Vec<(ExitStatus, Record)> = results.into_iter().map(with_status).collect();
    let failed = results.iter().filter(|(status, _)| *status != ExitStatus::Success);
    let strictest = failed.min_by_key(|(_, record)| record.review().map(|review| review.verdict));
    let status = strictest.map_or(ExitStatus::Success, |(status, _)| *status);
    let records: Vec<_> = results.into_iter().map(|(_, record)| record).collect();
    if records.is_empty() {
        output::eprint_line("challenge-plans: nothing to review: no commit there changes anything");
    }
    args.output.emit_all(&records, true)?;
    Ok(status)
}

pub fn run(args: &Args, instructions: Instructions, cwd: &Path) -> Exit {
    let folders = if args.whole_folders { Folders::Whole } else { Folders::FileByFile };
    let each = match args.git.commit.clone() {
        Some(range) => Each::commits(range, args.inputs.clone()),
        None => Each::files(&args.inputs, folders, cwd, std::io::stdin()),
    };
    let (options, progress) = args.options();
    interruptible(async {
        let each = each.open(instructions, options).await?;
        if args.dry_run.is_on() {
            return preview(args, each).await;
        }
        let results = each.run().await;
        drop(progress);
        report(args, results)
    })
}
