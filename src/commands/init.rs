mod agents;
pub mod one_family;

use std::io::{ErrorKind, IsTerminal, Write, stdin};
use std::path::Path;

use anyhow::Context;
use backend::Kind;
use clap::Parser;
use engine::doctor::{self, BackendState, Diagnosis, Use};
use engine::{Options, Session, solve};
use project::settings::{self, Scope, Settings, Variables};
use record::words::list;
use report::page::{BOLD, DIM, GOOD, PLAIN, Piece, WARN};
use report::text::plain;
use serde_json::json;
use verdict::Family;

use super::Command;
use super::config::user_file;
use crate::exit::{Exit, ExitStatus};
use crate::output;
use crate::runtime::interruptible;
use agents::AgentFlags;

/// All comments, so that later defaults still apply.
const STARTER: &str = "\
# Settings for challenge-plans. `challenge-plans config show` lists every key, and
# `challenge-plans config set KEY VALUE` changes one. For example:
#
# profile: standard
# panel: {families: [claude, gpt], min_families: 2}
# backends:
#   claude: {model: opus, effort: high}
#   local: {kind: openai, base_url: \"http://127.0.0.1:11434/v1\", model: qwen3, family: qwen}
";

/// Set up what is missing and offer a first review, or set up your coding agents
#[derive(clap::Args)]
pub struct Args {
    /// Write templates for `solve` into this project; it never overwrites
    #[arg(long, conflicts_with = "for_agents")]
    solve: bool,
    #[command(flatten)]
    agents: AgentFlags,
}

pub fn run(args: Args) -> Exit {
    if args.solve {
        write_solve_templates()?;
    } else if args.agents.is_given() {
        interruptible(args.agents.run())?;
    } else {
        return guide();
    }
    Ok(ExitStatus::Success)
}

fn write_solve_templates() -> anyhow::Result<()> {
    let root = project::dirs::project_root(&std::env::current_dir()?);
    for solve::Template { path, written } in solve::write_templates(&root.join(solve::FOLDER))? {
        let state = if written { "Created" } else { "Keeping" };
        output::print(&format!("{state} {}\n", plain(&path.to_string_lossy())))?;
    }
    Ok(())
}

fn is_on_terminal() -> bool {
    stdin().is_terminal() && std::io::stdout().is_terminal()
}

/// Asks only on a terminal. Anywhere else it prints the commands instead, and sets nothing.
fn guide() -> Exit {
    let asks = is_on_terminal();
    let first_review = interruptible(async {
        let file = user_file()?;
        let (mut settings, mut diagnosis) = examine().await?;
        let state = if create(&file)? { "Created " } else { "Keeping " };
        output::print(&format!("\n{state}{}\n", plain(&file.to_string_lossy())))?;
        let is_short = |found: &Diagnosis| found.ready_families.len() < found.min_families;
        // Someone who has chosen their families would have to choose again.
        let may_add = asks && settings.families.is_empty();
        if !asks {
            output::print(&super::doctor::offer(&settings, &diagnosis))?;
        } else if may_add && accept_offers(&file, &diagnosis).await? {
            (settings, diagnosis) = examine().await?;
        }
        if may_add && is_short(&diagnosis) && add_backend(&file, &settings, &diagnosis).await? {
            (settings, diagnosis) = examine().await?;
        }
        if let ([only], true) = (&diagnosis.ready_families[..], is_short(&diagnosis)) {
            one_family::offer(&file, &settings, only).await?;
        }
        offer_review(&diagnosis, asks).await
    })?;
    first_review.map_or(Ok(ExitStatus::Success), Command::run)
}

fn say(pieces: &[Piece]) -> anyhow::Result<()> {
    let mut page = output::page();
    page.paragraph(0, pieces);
    output::print(&format!("\n{}", page.finish()))
}

/// The end of input is an empty answer.
async fn ask(question: &str) -> anyhow::Result<String> {
    Ok(ask_or_end(question).await?.unwrap_or_default())
}

/// `None` at the end of input. It reads on another thread, so that Ctrl-C is heard.
async fn ask_or_end(question: &str) -> anyhow::Result<Option<String>> {
    output::print(&format!("{BOLD}{question}{BOLD:#} "))?;
    let line = tokio::task::spawn_blocking(|| stdin().lines().next().transpose()).await?;
    let line = line.context("the answer cannot be read")?;
    if line.is_none() {
        output::print("\n")?;
    }
    Ok(line.map(|line| line.trim().into()))
}

async fn agrees(question: &str) -> anyhow::Result<bool> {
    Ok(matches!(&*ask(&format!("{question} [y/N]")).await?.to_lowercase(), "y" | "yes"))
}

/// Shows what is ready. It spends no quota.
async fn examine() -> anyhow::Result<(Settings, Diagnosis)> {
    let session = Session::open(Options::default()).await?;
    let diagnosis = doctor::run(&session, None, false).await?;
    let mut page = output::page();
    for backend in diagnosis.backends.iter().filter(|b| b.used != Use::Unused || b.is_ready()) {
        let state = match (backend.is_ready(), backend.used) {
            (true, Use::Unused) => (DIM, "ready, but not used"),
            (true, _) => (GOOD, "ready"),
            (false, _) => (WARN, &*backend.detail),
        };
        let fix =
            backend.fix.as_ref().filter(|_| !backend.is_ready()).map(|fix| format!("; {fix}"));
        let name = format!("{:8} ", backend.name);
        page.hanging(&[(BOLD, &name)], &[state, (PLAIN, &fix.unwrap_or_default())]);
    }
    output::print(&page.finish())?;
    Ok((session.settings, diagnosis))
}

/// False if there is a file already, which is left alone.
fn create(file: &Path) -> anyhow::Result<bool> {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let cannot = || format!("{} cannot be written", file.display());
    std::fs::create_dir_all(file.parent().unwrap_or(file)).with_context(cannot)?;
    match options.write(true).create_new(true).open(file) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        opened => {
            opened.and_then(|mut new| new.write_all(STARTER.as_bytes())).with_context(cannot)?;
            Ok(true)
        }
    }
}

fn set(file: &Path, key: &str, value: &str) -> anyhow::Result<()> {
    settings::set(file, Scope::User, key, value, &Variables::current())?;
    output::print(&format!("Set {}.\n", plain(key)))
}

/// Whether the user took the families that a login of theirs already reaches.
async fn accept_offers(file: &Path, found: &Diagnosis) -> anyhow::Result<bool> {
    let offers = found.offers();
    if offers.is_empty() || found.ready_families.len() >= found.min_families {
        return Ok(false);
    }
    let names: Vec<_> = offers.iter().map(|backend| backend.name.clone()).collect();
    output::print("\n")?;
    if !agrees(&format!("Review with {}?", list(&names))).await? {
        return Ok(false);
    }
    for BackendState { name, kind, .. } in offers {
        set(file, &format!("backends.{name}.kind"), kind.name())?;
    }
    output::print("\n").map(|()| true)
}

/// Whether one was added. A wrong answer writes nothing, and leads back to the question.
async fn add_backend(file: &Path, settings: &Settings, found: &Diagnosis) -> anyhow::Result<bool> {
    let is_on_offer = |backend: &&BackendState| backend.used == Use::Unused && backend.is_ready();
    let unused: Vec<_> = found.backends.iter().filter(is_on_offer).collect();
    let names: String = unused.iter().map(|backend| format!("`{}`, ", backend.name)).collect();
    say(&[
        (PLAIN, "Reviews are checked by a second model family. To add one, give "),
        (PLAIN, &names),
        (
            PLAIN,
            "the address of an OpenAI-compatible server (Ollama's is http://127.0.0.1:11434/v1) ",
        ),
        (PLAIN, "or a command that reads a prompt on stdin. Switch that command's tools off, "),
        (PLAIN, "since text under review may try to use them."),
    ])?;
    loop {
        let answer = ask("Add a backend? (Enter to skip)").await?;
        let entry = match &*answer.to_lowercase() {
            "" | "n" | "no" => return Ok(false),
            "y" | "yes" => Err(anyhow::anyhow!("type its address or its command")),
            word => match Kind::presets().find(|(_, preset)| preset.name == word) {
                Some((kind, preset)) => Ok((preset.name.into(), json!({"kind": kind}))),
                None => describe(&answer, settings).await,
            },
        };
        match entry
            .and_then(|(name, entry)| set(file, &format!("backends.{name}"), &entry.to_string()))
        {
            Ok(()) => return output::print("\n").map(|()| true),
            Err(error) => output::eprint_line(&plain(&format!("Not added: {error:#}"))),
        }
    }
}

/// An unused name, and the settings for a server or a command.
async fn describe(
    answer: &str,
    settings: &Settings,
) -> anyhow::Result<(String, serde_json::Value)> {
    let mut entry = if answer.contains("://") {
        let model = ask("Which model?").await?;
        anyhow::ensure!(!model.is_empty(), "a server needs the name of a model");
        let mut entry = json!({"kind": "openai", "base_url": answer, "model": model});
        let variable =
            ask("The name of the variable that holds its key? (Enter if it needs none)").await?;
        if !variable.is_empty() {
            entry["api_key_env"] = variable.into();
        }
        entry
    } else {
        let command = shlex::split(answer).context("a quotation mark is not closed")?;
        let program = command.first().context("the command is empty")?;
        which::which(program).ok().with_context(|| {
            format!("`{program}` is not on the PATH. An address starts with http:// or https://")
        })?;
        json!({"kind": "command", "command": command})
    };
    let family: Family = ask("Whose model is it, such as qwen or mistral?").await?.parse()?;
    entry["family"] = family.as_str().into();
    let base = family.as_str().replace('.', "-");
    let mut names = [base.clone()].into_iter().chain((2..).map(|n: usize| format!("{base}-{n}")));
    Ok((names.find(|name| settings.backend(name).is_none()).unwrap_or(base), entry))
}

/// The command to run next, if the user wants one.
async fn offer_review(found: &Diagnosis, asks: bool) -> anyhow::Result<Option<Command>> {
    #[derive(Parser)]
    enum Line {
        #[command(flatten)]
        Command(Command),
    }
    let command = |words: &[&str]| {
        let Line::Command(command) = Line::try_parse_from(["challenge-plans"].iter().chain(words))?;
        output::print("\n").map(|()| Some(command))
    };
    let can_review = !found.ready_families.is_empty();
    if found.cross_family {
        say(&[
            (GOOD, "Ready: "),
            (PLAIN, &format!("{} check each other.", list(&found.ready_families))),
        ])?;
    } else if !can_review && found.offers().is_empty() {
        say(&[
            (WARN, "No backend is ready. "),
            (PLAIN, "Fix one of those above, then run init again."),
        ])?;
    }
    output::print("\n")?;
    if asks && can_review {
        loop {
            match &*ask("A first review? Name a plan file, or `demo` (Enter to skip)").await? {
                "" | "n" | "no" => break,
                "demo" => return command(&["demo"]),
                path if Path::new(path).exists() => return command(&["run", "--", path]),
                path => output::eprint_line(&format!("There is no file {}.", plain(path))),
            }
        }
    } else if asks && agrees("See a sample review, on canned replies?").await? {
        return command(&["demo"]);
    }
    output::print(
        "Review a plan:  challenge-plans run plan.md\n\
         See a sample:   challenge-plans demo\n\
         Set up agents:  challenge-plans init --agents\n",
    )?;
    Ok(None)
}
