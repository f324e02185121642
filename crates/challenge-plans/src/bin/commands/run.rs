use std::path::PathBuf;

use challenge_plans::Session;
use challenge_plans::review::{self, Preview, Request};
use record::Record;
use record::words::count;
use verdict::{ArtifactType, Gate, Profile};

use crate::dry_run::DryRunFlags;
use crate::exit::{Exit, UNREVIEWED};
use crate::flags::{DepthFlags, GateFlags, PanelFlags, word};
use crate::output::OutputFlags;
use crate::runtime::interruptible;

/// Review a plan, spec, decision or diff, and give one verdict
#[derive(clap::Args)]
pub struct Args {
    /// Files or folders of Markdown files, which together are one artifact; `-` reads stdin
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    /// What it is [default: diff if it reads as one, else its `artifact_type`, else plan]
    #[arg(long = "type", value_name = "TYPE", ignore_case = true, value_parser = word::<ArtifactType>(ArtifactType::WORDS, &[]))]
    kind: Option<ArtifactType>,
    /// What reviewers should look at especially
    #[arg(long, value_name = "TEXT")]
    focus: Option<String>,
    /// Accepted from scripts that name the mode; there is only this one
    #[arg(long, hide = true, value_parser = ["challenge"])]
    mode: Option<String>,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    depth: DepthFlags,
    #[command(flatten)]
    panel: PanelFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    dry_run: DryRunFlags,
}

pub fn run(args: Args) -> Exit {
    let gate = args.gate.gate();
    let read = Request::read(&args.inputs, &std::env::current_dir()?, std::io::stdin())?;
    let request = Request { kind: args.kind, focus: args.focus, gated: gate.is_on(), ..read };
    let (mut options, progress) = args.panel.options();
    args.depth.apply(&mut options);
    interruptible(async {
        let session = Session::open(options).await?;
        if args.dry_run.is_on() {
            let preview = review::preview(&session, &request).await?;
            return args.dry_run.show(
                &summary(&preview),
                &preview.calls,
                &session.notices(),
                args.output.sink(),
            );
        }
        let record = review::run(&session, &request).await?;
        drop(progress);
        args.output.emit(&record)?;
        Ok(exit_code(&record, gate))
    })
}

fn exit_code(record: &Record, gate: Gate) -> u8 {
    match record.review() {
        Some(review) if !review.nobody_answered() => gate.exit_code(review.verdict),
        _ => UNREVIEWED,
    }
}

fn summary(preview: &Preview) -> String {
    let Preview { job, invalid, replay_of, calls, families } = preview;
    let what = format!("{} ({}, {})", job.name, job.artifact.kind, job.profile);
    let cost = match (invalid, replay_of) {
        (Some(invalid), _) => format!("no call. {invalid}"),
        (None, Some(run)) => format!("no call, since run {run} would be replayed"),
        (None, None) if calls.is_empty() => "no call".into(),
        (None, None) => {
            let more = match job.profile {
                Profile::Fast if job.min_families > 1 && *families > 1 => {
                    " Unless that blocks it, a second family reads too."
                }
                Profile::Deep => " Up to two more rounds follow, of at most four calls each.",
                _ => "",
            };
            let reviewers = count(calls.len(), "reviewer call");
            return format!(
                "{what}: {reviewers}, then one to verify each family's objections, if it has any.{more}"
            );
        }
    };
    format!("{what}: {cost}.")
}
