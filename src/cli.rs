//! The command line as a whole.

mod help;
pub mod reference;

use std::ffi::OsString;
use std::path::Path;

use crate::hook::Answer;
use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, FromArgMatches, Parser};

use crate::commands::{Command, hook};
use crate::exit::{Exit, ExitStatus};

pub const NAME: &str = "challenge-plans";

/// Have the AI CLIs that you already pay for attack a plan, check each other, and give one verdict
#[derive(Parser)]
#[command(name = NAME, version, arg_required_else_help = true, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

pub fn run() -> Exit {
    let parsed = Cli::command()
        .try_get_matches()
        .and_then(|arguments| Ok((Cli::from_arg_matches(&arguments)?, arguments)));
    match parsed {
        Ok((cli, arguments)) => {
            crate::output::guard::check(&arguments)?;
            cli.command.run()
        }
        Err(error) => explain(error),
    }
}

/// The commands in their order, with examples. Parsing does without these, to start sooner.
pub fn documented() -> clap::Command {
    help::with_examples(Cli::command())
}

/// Shows help, the version, or what is wrong with the arguments.
fn explain(mut error: clap::Error) -> Exit {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    if error.use_stderr() && is_for_hook(&words) {
        let text = error.to_string();
        let cause = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
        let why = format!("{cause}; see `{NAME} hook --help`");
        return Ok(hook::answer(&Answer::failure(&why)));
    }
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            error = help::grouped(documented()).try_get_matches().err().unwrap_or(error);
        }
        ErrorKind::InvalidSubcommand => {
            let unknown = error.get(ContextKind::InvalidSubcommand).map(ToString::to_string);
            if let Some(unknown) = unknown.filter(|word| words[0] == **word) {
                suggest_run(&unknown, &words)?;
            }
        }
        _ => {}
    }
    let _ = error.print();
    Ok(if error.use_stderr() { ExitStatus::BadInput } else { ExitStatus::Success })
}

fn is_for_hook(words: &[OsString]) -> bool {
    let program = Cli::command();
    let command = words.iter().find_map(|word| program.find_subcommand(word));
    command.is_some_and(|command| command.get_name() == "hook")
}

/// Fails with the command that was meant, if the first word is a file or another name for `run`.
fn suggest_run(first: &str, words: &[OsString]) -> anyhow::Result<()> {
    let rest = match first {
        "review" | "challenge" => &words[1..],
        _ if first == "-" || first.contains(['.', '/']) || Path::new(first).exists() => words,
        _ => return Ok(()),
    };
    let rest: Vec<_> = rest.iter().map(|word| word.to_string_lossy()).collect();
    let line = shlex::try_join([NAME, "run"].into_iter().chain(rest.iter().map(|word| &**word)))?;
    anyhow::bail!("`{first}` is not a command. To review, use:\n\n  {line}")
}
