use std::io::{IsTerminal, stdin};
use std::path::{Path, PathBuf};

use anyhow::bail;
use engine::Session;
use engine::weigh::{self, Preview, Request};
use project::documents::STDIN;
use project::text::{self, Limit};
use record::words::count;
use report::Sink;

use super::init::one_family;
use crate::dry_run::DryRunFlags;
use crate::exit::{Exit, ExitStatus};
use crate::flags::{DepthFlags, GateFlags, PanelFlags, RepoFlags};
use crate::output::OutputFlags;
use crate::runtime::interruptible;

const USAGE: &str = "name an options file, or ask as in `weigh \"Which queue?\" -o Kafka -o SQS`";

/// Put options to a blind vote, and get a recommendation, the reasons and the strongest dissent
#[derive(clap::Args)]
#[command(
    mut_arg("enforce", |arg| arg.help("Exit 3 on inconclusive and 4 on discuss")),
    mut_arg("strict", |arg| arg.help("The same as --enforce")),
    mut_arg("profile", |arg| arg.help(
        "fast is two ballots, standard two from each family, and deep adds --collect [default: standard]"
    )),
    mut_arg("min_families", |arg| arg.help(
        "How many model families a recommendation needs; pass 1 if you have one CLI [default: 2]"
    ))
)]
pub struct Args {
    /// A YAML or JSON file with `question` and `options`, or `-` for stdin. With -o, the question
    #[arg(value_name = "FILE|QUESTION")]
    input: Option<String>,
    /// An option; give two or more
    #[arg(long = "option", short, value_name = "TEXT", requires = "input")]
    options: Vec<String>,
    /// A file of background for the voters; may be repeated
    #[arg(long, value_name = "FILE")]
    context: Vec<PathBuf>,
    /// Something to judge the options by; may be repeated
    #[arg(long = "criterion", visible_alias = "focus", value_name = "TEXT")]
    criteria: Vec<String>,
    /// Something that every option must keep to; may be repeated
    #[arg(long = "constraint", value_name = "TEXT")]
    constraints: Vec<String>,
    /// First have each family propose options of its own
    #[arg(long)]
    collect: bool,
    #[command(flatten)]
    gate: GateFlags,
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

fn request(args: &Args) -> anyhow::Result<Request> {
    let mut request = match (args.input.as_deref(), &args.options[..]) {
        (None, _) if stdin().is_terminal() => bail!("there is nothing to weigh; {USAGE}"),
        (None | Some("-"), []) => Request::parse(&text::read(stdin(), STDIN, Limit::DATA)?, STDIN)?,
        (Some(path), []) => match text::read_optional(Path::new(path), Limit::DATA)? {
            Some(text) => Request::parse(&text, path)?,
            None => bail!("{path}: no such file; {USAGE}"),
        },
        (None | Some("-"), options) => {
            Request::new(&text::read(stdin(), STDIN, Limit::DATA)?, options)
        }
        (Some(path), _) if Path::new(path).is_file() => {
            bail!("{path} is a file, and -o goes with a question; put the option into the file")
        }
        (Some(question), options) => Request::new(question, options),
    };
    request.attachments = engine::review::read_beside(&args.context, &std::env::current_dir()?)?;
    crate::output::name_left_out(&args.context, &std::env::current_dir()?);
    request.brief.criteria.extend_from_slice(&args.criteria);
    request.brief.constraints.extend_from_slice(&args.constraints);
    Ok(Request { collect: args.collect, gated: args.gate.gate().is_on(), ..request })
}

pub fn run(args: Args) -> Exit {
    let request = request(&args)?;
    let (mut options, progress) = args.panel.options();
    args.depth.apply(&mut options);
    args.repo.apply(&mut options);
    interruptible(async {
        let mut session = Session::open(options).await?;
        if args.dry_run.is_on() {
            let preview = weigh::preview(&session, &request).await?;
            let (summary, sink) = (summary(&preview), args.output.sink());
            return args.dry_run.show(&summary, &preview.calls, &session.notices(), sink);
        }
        if args.output.sink() == Sink::Terminal && !request.gated {
            one_family::ask_once(&mut session).await?;
        }
        let record = weigh::run(&session, &request).await?;
        drop(progress);
        args.output.emit(&record)?;
        Ok(ExitStatus::of_run(&record, args.gate.gate()))
    })
}

fn summary(Preview { job, replay_of, calls }: &Preview) -> String {
    let what = format!("{} ({})", count(job.options.len(), "option"), job.profile);
    match replay_of {
        Some(run) => format!("{what}: no call, since run {run} would be replayed."),
        None => format!(
            "{what}: {}, then one to verify each family's blockers, if it has any.{}",
            count(calls.len(), "call"),
            if job.collect { " Proposed options would join these ballots." } else { "" }
        ),
    }
}
