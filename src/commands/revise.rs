use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use engine::revise::{self, Request};
use engine::{Session, solve};
use record::words::count;
use verdict::ArtifactType;

use super::run::{AgainstFlags, summary};
use crate::dry_run::{DryRunFlags, PlannedReview};
use crate::exit::{Exit, ExitStatus};
use crate::flags::{DepthFlags, PanelFlags, RepoFlags, word};
use crate::output::{self, OutputFlags};
use crate::runtime::interruptible;

/// Edit a plan, spec or decision until it is approved, and print the patch
///
/// The patch goes to stdout and the verdict to stderr. It exits 0 only if the result is approved.
#[derive(clap::Args)]
#[command(mut_arg("sink", |sink| sink.help("Print a whole report in this format instead")))]
pub struct Args {
    /// Files or folders of Markdown files, which together are one artifact; `-` reads stdin
    #[arg(value_name = "FILE", required_unless_present = "against")]
    inputs: Vec<PathBuf>,
    /// Change the files, unless one was edited meanwhile
    #[arg(long)]
    write: bool,
    /// How often it may be edited and reviewed again
    #[arg(long, short, value_name = "N", default_value_t = solve::ROUNDS)]
    rounds: NonZeroUsize,
    /// Something that the editor may use, such as your answer to its question; repeat it for more
    #[arg(long = "fact", value_name = "TEXT")]
    facts: Vec<String>,
    /// What it is [default: its `artifact_type`, else plan]
    #[arg(long = "type", value_name = "TYPE", ignore_case = true, value_parser = word::<ArtifactType>(&["plan", "spec", "decision"], &[]))]
    kind: Option<ArtifactType>,
    /// What reviewers should look at especially
    #[arg(long, value_name = "TEXT")]
    focus: Option<String>,
    /// Seat this reviewer too; `challenge-plans reviewers` lists them
    #[arg(long = "persona", value_name = "NAME", value_delimiter = ',')]
    personas: Vec<String>,
    /// Leave out the files that match, as a line of .gitignore does, and name them (repeatable)
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Background that reviewers and the editor may use; repeat it for more
    #[arg(long, value_name = "FILE")]
    context: Vec<PathBuf>,
    #[command(flatten)]
    against: AgainstFlags,
    #[command(flatten)]
    repo: RepoFlags,
    #[command(flatten)]
    depth: DepthFlags,
    #[command(flatten)]
    panel: PanelFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    dry_run: DryRunFlags,
}

pub fn run(mut args: Args) -> Exit {
    args.against.give_back(&mut args.inputs, false);
    anyhow::ensure!(
        !args.inputs.is_empty(),
        "name the file to revise, as in `challenge-plans revise plan.md`"
    );
    let cwd = std::env::current_dir()?;
    let mut request = Request::read_all(&args.inputs, &cwd, std::io::stdin())?;
    (request.write, request.rounds, request.facts) = (args.write, args.rounds, args.facts);
    (request.review.instructions.kind, request.review.instructions.focus) = (args.kind, args.focus);
    request.review.instructions.personas = args.personas;
    args.against.read(&mut request.review.instructions, &args.inputs, &cwd)?;
    request.review.instructions.read_context(&args.context, &cwd)?;
    let (mut options, progress) = args.panel.options();
    args.depth.apply(&mut options);
    args.repo.apply(&mut options);
    options.flags.exclude = Some(args.exclude).filter(|globs| !globs.is_empty());
    interruptible(async {
        let session = Session::open(options).await?;
        if args.dry_run.is_on() {
            let preview = revise::preview(&session, &request).await?;
            let rounds = count(args.rounds.get(), "round");
            let summary = format!(
                "{} Findings take up to {rounds} of an edit and a re-review.",
                summary(&preview)
            );
            let planned = PlannedReview::new(summary, preview, session.notices());
            return args.dry_run.show_review(&planned, args.output.sink());
        }
        let record = revise::run(&session, &request).await?;
        drop(progress);
        let Some(revision) = record.revision() else { return Ok(ExitStatus::Failed) };
        if args.output.named_sink().is_some() {
            args.output.emit(&record)?;
            return Ok(ExitStatus::of_ungated(&record));
        }
        if std::io::stdout().is_terminal() {
            let mut page = output::page();
            report::revise::write_patch(revision, &mut page);
            output::print(&page.finish())?;
        } else {
            output::print_exactly(&report::revise::exact_patch(revision))?;
        }
        output::tell_page(|page| report::revise::write_status(revision, &record, page));
        args.output.deliver(std::slice::from_ref(&record), false)?;
        Ok(ExitStatus::of_ungated(&record))
    })
}
