pub mod flags;
mod live;
pub mod tty;
pub mod turn_display;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::bail;
use engine::Session;
use engine::ask::{self, Chat, Request};
use project::documents::STDIN;

use crate::dry_run::DryRunFlags;
use crate::exit::{Exit, ExitStatus, Interrupted};
use crate::output;
use crate::runtime::interruptible;
use flags::AskFlags;

/// After this long on a silent pipe, the user is told what is being waited for.
const PATIENCE: Duration = Duration::from_secs(3);

const PLAN: &str = "these calls come first. Only a question that is challenged pays for the \
    challenger, and then for a judge.";

/// Answer a question, challenge the answer from another family, and judge the two
#[derive(clap::Args)]
pub struct Args {
    /// What to ask. Piped text is its context, or the question if there is none here
    question: Vec<String>,
    #[command(flatten)]
    flags: AskFlags,
    #[command(flatten)]
    dry_run: DryRunFlags,
}

pub fn run(args: Args) -> Exit {
    let request = request(&args)?;
    interruptible(async {
        let session = Session::open(args.flags.options()).await?;
        if args.dry_run.is_on() {
            let calls = ask::preview(&session, &request).await?;
            return args.dry_run.show(PLAN, &calls, &session.notices(), args.flags.output.sink());
        }
        let mut chat = Chat::single(&session, &request).await?;
        let mut turn_display = args.flags.turn_display(&session);
        let record =
            turn_display.turn(&mut chat, &request.question, std::future::pending()).await?;
        Ok(ExitStatus::of_ungated(&record.ok_or(Interrupted)?))
    })
}

fn request(args: &Args) -> anyhow::Result<Request> {
    let mut inputs = args.flags.files.clone();
    let is_piped = !io::stdin().is_terminal();
    if is_piped && !inputs.iter().any(|input| input == Path::new("-")) {
        inputs.push("-".into());
    }
    let (done, wait) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        if is_piped && wait.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
            output::eprint_line(
                "challenge-plans: waiting for stdin to end; add </dev/null to send none",
            );
        }
    });
    let mut attachments = ask::attachments(&inputs, &std::env::current_dir()?, io::stdin())?;
    drop(done);
    output::name_left_out(&inputs, &std::env::current_dir()?);
    attachments.retain(|file| file.path != STDIN || !file.text.trim().is_empty());
    let mut question = args.question.join(" ");
    if args.question.is_empty() || question == "-" {
        let piped = attachments.iter().position(|file| file.path == STDIN);
        question = piped.map(|at| attachments.remove(at).text).unwrap_or_default();
    }
    if question.trim().is_empty() {
        bail!(
            "there is no question; try `challenge-plans ask \"Should we rewrite this in Rust?\"`"
        );
    }
    Ok(Request { question, attachments })
}
