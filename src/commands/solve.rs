mod bar;

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use engine::Session;
use engine::solve::{self, Config, Mode, Request, RoleChoices};
use project::text::{self, Limit};
use record::words::count;
use report::solve::batch::{self, Tally};

use crate::dry_run::DryRunFlags;
use crate::exit::{Exit, ExitStatus};
use crate::flags::{PanelFlags, word};
use crate::output::{self, OutputFlags};
use crate::runtime::interruptible;
use bar::Bar;

/// Have one family write a text and another criticise it, until it passes
///
/// The text goes to stdout and its status to stderr. PASS exits 0, and PENDING_REVIEW exits 1.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("work").required(true))]
#[command(mut_arg("sink", |sink| sink.help("Print a whole report in this format instead")))]
pub struct Args {
    /// What to write; `-` reads it from stdin
    #[arg(value_name = "TASK", group = "work")]
    words: Option<String>,
    /// The same, as a flag
    #[arg(long, short, value_name = "TEXT", group = "work", allow_hyphen_values = true)]
    task: Option<String>,
    /// A YAML or JSON list of tasks. Running it again resumes it
    #[arg(long, value_name = "FILE", group = "work")]
    batch: Option<PathBuf>,
    /// The department, from departments.yaml
    #[arg(long, short, value_name = "NAME", alias = "department")]
    dept: Option<String>,
    /// How many drafts may be written and reviewed
    #[arg(long, short, value_name = "N", default_value_t = solve::ROUNDS)]
    rounds: NonZeroUsize,
    /// How to write it [default: segmented if a model's context is 16K tokens or less]
    #[arg(long, short, ignore_case = true, value_parser = word::<Mode>(Mode::WORDS, &[]))]
    mode: Option<Mode>,
    /// The folder with departments.yaml, rules.yaml and constitution.md [default: .challenge-plans/solve]
    #[arg(long, short, value_name = "DIR")]
    config: Option<PathBuf>,

    /// Who writes: one of your backends, by its name, family or model
    #[arg(long, value_name = "NAME", help_heading = "Roles")]
    generator: Option<String>,
    /// Who criticises [default: another family]
    #[arg(long, value_name = "NAME", help_heading = "Roles")]
    critic: Option<String>,
    /// Who rules on the objections that are left at the end; it must be of a third family
    #[arg(long, value_name = "NAME", help_heading = "Roles")]
    arbiter: Option<String>,
    /// Who takes over first when the generator or the critic fails
    #[arg(long, value_name = "NAME", help_heading = "Roles")]
    fallback: Option<String>,
    /// Pass 1 to let a family review its own text when every other fails [default: 2]
    #[arg(long, value_name = "N", help_heading = "Roles")]
    min_families: Option<NonZeroUsize>,

    #[command(flatten)]
    panel: PanelFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    dry_run: DryRunFlags,
}

impl Args {
    fn requests(&self) -> anyhow::Result<Vec<Request>> {
        let task = match self.task.as_deref().or(self.words.as_deref()).unwrap_or_default() {
            "-" => text::read(std::io::stdin(), "stdin", Limit::DATA)?,
            task if Path::new(task).is_file() => anyhow::bail!(
                "{task} is a file, and only its name would be sent. To send its text, run \
                 `challenge-plans solve - < {task}`"
            ),
            task => task.into(),
        };
        let request = Request {
            department: self.dept.clone(),
            rounds: self.rounds,
            mode: self.mode,
            roles: RoleChoices {
                generator: self.generator.clone(),
                critic: self.critic.clone(),
                arbiter: self.arbiter.clone(),
                fallback: self.fallback.clone(),
            },
            ..Request::new(task)
        };
        Ok(match &self.batch {
            Some(file) => solve::read_tasks(file, &request)?,
            None => vec![request],
        })
    }
}

pub fn run(args: Args) -> Exit {
    let requests = args.requests()?;
    let cwd = std::env::current_dir()?;
    let config = Config::load(args.config.as_deref(), &cwd)?;
    let (mut options, progress) = args.panel.options();
    options.flags.panel.min_families = args.min_families;
    // A line for every call would bury those of the tasks.
    options.listener.take_if(|_| args.batch.is_some() && !args.panel.debug);
    interruptible(async {
        let session = Session::open(options).await?;
        if args.dry_run.is_on() {
            return preview(&args, &session, &config, &requests).await;
        }
        if args.batch.is_some() {
            return run_batch(&args, &session, &config, &requests).await;
        }
        let record = solve::run(&session, &config, &requests[0]).await?;
        drop(progress);
        let Some(solution) = record.solution() else { return Ok(ExitStatus::Failed) };
        if args.output.named_sink().is_some() {
            args.output.emit(&record)?;
        } else {
            output::print_exactly(solution.text().unwrap_or_default())?;
            output::tell_page(|page| report::solve::write_status(solution, &record, page));
            args.output.deliver(std::slice::from_ref(&record), false)?;
        }
        Ok(ExitStatus::of_ungated(&record))
    })
}

async fn run_batch(args: &Args, session: &Session, config: &Config, requests: &[Request]) -> Exit {
    let bar = Bar::new(requests.len(), &args.panel);
    let records =
        solve::batch(session, config, requests, |request, record| bar.done(request, record))
            .await?;
    drop(bar);
    let tasks: Vec<_> = requests.iter().map(|request| &*request.id).zip(&records).collect();
    output::print(&batch::render(&tasks, args.output.sink(), output::width()))?;
    args.output.deliver(&records, true)?;
    let tally = Tally::of(&tasks);
    if !std::io::stdout().is_terminal() && !args.panel.quiet {
        output::eprint_line(&tally.to_string());
    }
    Ok(if tally.all_passed() { ExitStatus::Success } else { ExitStatus::Failed })
}

async fn preview(args: &Args, session: &Session, config: &Config, requests: &[Request]) -> Exit {
    let previews = solve::preview(session, config, requests).await?;
    let summary = match &previews[..] {
        [solve::Preview { replay_of: Some(run), .. }] => {
            format!("No call, since run {run} would be replayed. This was its first call.")
        }
        [solve::Preview { roles, mode, .. }] => format!(
            "{} writes ({mode}) and {} criticises, for up to {}. This is the first call.",
            roles.generator.name,
            roles.critic.name,
            count(requests[0].rounds.get(), "round")
        ),
        _ => format!("{}. This is the first call of each.", count(previews.len(), "task")),
    };
    let calls: Vec<_> = previews.into_iter().map(|preview| preview.first_call).collect();
    args.dry_run.show(&summary, &calls, &session.notices(), args.output.sink())
}
