mod against;
mod each;
mod evidence;
mod git;
mod offline;
mod prove;

use std::path::{Path, PathBuf};

use anyhow::ensure;
use engine::review::{self, Instructions, Preview, Request};
use engine::target::{GitRevision, Selection, Target};
use engine::{Options, Session};
use record::words::count;
use report::Sink;
use report::text::plain;
use verdict::{ArtifactType, Document, Profile};

use super::init::one_family;
use crate::dry_run::{DryRunFlags, PlannedReview};
use crate::exit::{Exit, ExitStatus};
use crate::flags::{DepthFlags, GateFlags, PanelFlags, word};
use crate::output::{self, OutputFlags};
use crate::progress::Progress;
use crate::runtime::interruptible;
pub(super) use against::AgainstFlags;
use evidence::EvidenceFlags;
use git::GitFlags;
use prove::ProveFlags;

/// Review a plan, spec, decision or diff, and give one verdict
#[derive(clap::Args)]
pub struct Args {
    /// Files or folders of Markdown files, which together are one artifact; `-` reads stdin
    ///
    /// With --base, --staged or --commit, these paths narrow the change. With none of those and no
    /// file, this branch is reviewed against the default branch.
    #[arg(value_name = "FILE", required_if_eq("offline", "true"))]
    inputs: Vec<PathBuf>,
    /// Give each file, or each commit of a range, its own review and verdict; the strictest sets the exit code
    #[arg(long, conflicts_with_all = ["base", "staged", "offline"])]
    each: bool,
    /// With --each, review each folder as one artifact
    #[arg(long, requires = "each", conflicts_with = "commit")]
    whole_folders: bool,
    /// What it is [default: diff if it reads as one, else its `artifact_type`, else plan]
    #[arg(long = "type", value_name = "TYPE", ignore_case = true, value_parser = word::<ArtifactType>(ArtifactType::WORDS, &[]))]
    kind: Option<ArtifactType>,
    /// What reviewers should look at especially
    #[arg(long, value_name = "TEXT")]
    focus: Option<String>,
    /// Seat this reviewer too; `challenge-plans reviewers` lists them
    #[arg(long = "persona", value_name = "NAME", value_delimiter = ',')]
    personas: Vec<String>,
    /// Accepted from scripts that name the mode; there is only this one
    #[arg(long, hide = true, value_parser = ["challenge"])]
    mode: Option<String>,
    #[command(flatten)]
    git: GitFlags,
    #[command(flatten)]
    evidence: EvidenceFlags,
    #[command(flatten)]
    prove: ProveFlags,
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

impl Args {
    fn instructions(&self, cwd: &Path) -> anyhow::Result<Instructions> {
        let mut instructions = Instructions {
            kind: self.kind,
            focus: self.focus.clone(),
            personas: self.personas.clone(),
            prove: self.prove.is_on(),
            gated: self.gate.gate().is_on(),
            accept_dismissals: self.git.accept_dismissals,
            ..Instructions::default()
        };
        self.evidence.against.read(&mut instructions, &self.inputs, cwd)?;
        self.evidence.read(&mut instructions, cwd)?;
        Ok(instructions)
    }

    /// Whether the command line names nothing to review.
    fn is_bare(&self) -> bool {
        self.inputs.is_empty() && self.git.revision().is_none()
    }

    fn selection(&self, cwd: &Path) -> anyhow::Result<Selection> {
        if let Some(revision) = self.git.revision() {
            return Ok(Selection::Change { revision, paths: self.inputs.clone() });
        }
        if self.inputs.is_empty() {
            return Ok(Selection::Change {
                revision: GitRevision::DefaultBranch,
                paths: Vec::new(),
            });
        }
        Ok(Target::read(&self.inputs, cwd, std::io::stdin())?.into())
    }

    fn options(&self) -> (Options, Progress) {
        let (mut options, progress) = self.panel.options();
        self.depth.apply(&mut options);
        self.git.apply(&mut options);
        self.evidence.apply(&mut options);
        self.prove.apply(&mut options);
        (options, progress)
    }
}

/// The files that a diff from git touches.
fn changed_paths(diffs: &[Document]) -> impl Iterator<Item = PathBuf> {
    let root = output::repository_root();
    let diffs = diffs.iter().filter_map(|document| verdict::diff::parse(&document.text).ok());
    diffs.flat_map(|diff| diff.files).map(move |file| root.join(&file.source.path))
}

pub fn run(mut args: Args) -> Exit {
    args.evidence.against.give_back(&mut args.inputs, args.git.revision().is_some());
    let (gate, cwd) = (args.gate.gate(), std::env::current_dir()?);
    let instructions = args.instructions(&cwd)?;
    if args.each {
        ensure!(!args.is_bare(), "--each needs files, or --commit with a range such as main..HEAD");
        return each::run(&args, instructions, &cwd);
    }
    let selection = args.selection(&cwd)?;
    let (options, progress) = args.options();
    interruptible(async {
        let (mut session, request) =
            selection.resolve(instructions, options, Session::open).await?;
        if args.evidence.offline {
            return offline::show(
                &review::references(&session, &request.target.documents).await?,
                gate,
                args.output.sink(),
            );
        }
        if request.has_nothing_to_review() {
            return empty_change(&args, &session, &request).await;
        } else if request.target.is_change() {
            args.output.refuse_overwrite(changed_paths(&request.target.documents))?;
        }
        if args.is_bare() && !args.panel.quiet {
            let name = plain(&request.target.name);
            output::eprint_line(&format!(
                "challenge-plans: no file was named, so this reviews the {name}"
            ));
        }
        if args.dry_run.is_on() {
            let preview = review::preview(&session, &request).await?;
            let planned = PlannedReview::new(summary(&preview), preview, session.notices());
            return args.dry_run.show_review(&planned, args.output.sink());
        }
        if args.output.sink() == Sink::Terminal && !gate.is_on() {
            one_family::ask_once(&mut session).await?;
        }
        let record = review::run(&session, &request).await?;
        drop(progress);
        args.output.emit(&record)?;
        args.prove.save_patches(&record)?;
        Ok(ExitStatus::of_run(&record, gate))
    })
}

async fn empty_change(args: &Args, session: &Session, request: &Request) -> Exit {
    let name = plain(&request.target.name);
    // A script's list of files may have come out empty, and that must not pass a gate.
    ensure!(
        !args.is_bare(),
        "there are no {name}; name a file to review, as in `challenge-plans run plan.md`"
    );
    if !args.dry_run.is_on() {
        if let Some(record) = review::check_empty_change(session, request).await {
            args.output.emit(&record)?;
            return Ok(ExitStatus::of_run(&record, args.gate.gate()));
        }
        // An earlier report must not be taken for this run's.
        args.output.emit_all(&[], false)?;
    }
    for notice in session.notices() {
        output::eprint_line(&format!("challenge-plans: {}", plain(&notice)));
    }
    output::eprint_line(&format!("challenge-plans: nothing to review: there are no {name}"));
    Ok(ExitStatus::Success)
}

pub(super) fn summary(preview: &Preview) -> String {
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
