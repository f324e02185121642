//! Asks someone with one subscription, once, whether one family is enough.

use std::path::Path;

use engine::{Session, doctor};
use project::settings::{self, Origin, Scope, Settings, Variables};
use report::page::PLAIN;
use verdict::Family;

use super::{ask_or_end, is_on_terminal, say};
use crate::commands::config::user_file;
use crate::output;

const KEY: &str = "panel.min_families";

fn is_undecided(settings: &Settings) -> bool {
    settings.shown.iter().any(|shown| shown.key == KEY && shown.origin == Origin::Default)
}

fn explain(only: &Family) -> anyhow::Result<()> {
    let text = format!(
        "Only {only} is ready, and no other model family can check it, so the best verdict is \
         discuss. If one family is enough for you, {only} checks itself and can approve or block, \
         in gates too; no finding earns a tick."
    );
    say(&[(PLAIN, &text)])
}

/// Stores the answer, a no as well as a yes, and gives the number of families that it means.
async fn ask(file: &Path) -> anyhow::Result<Option<usize>> {
    let families = loop {
        let Some(answer) = ask_or_end("Is one family enough? [y/N]").await? else {
            return Ok(None);
        };
        match &*answer.to_lowercase() {
            "y" | "yes" => break 1,
            "" | "n" | "no" => break 2,
            _ => {}
        }
    };
    let value = families.to_string();
    // The answer holds for this run even where it cannot be stored.
    match settings::set(file, Scope::User, KEY, &value, &Variables::current()) {
        Ok(_) => say(&[(PLAIN, &format!("Saved as {KEY}: {value}. `config set` changes it."))])?,
        Err(error) => say(&[(PLAIN, &format!("Not saved: {error}."))])?,
    }
    output::print("\n")?;
    Ok(Some(families))
}

/// For `init`, which prints the command where it cannot ask.
pub(super) async fn offer(file: &Path, settings: &Settings, only: &Family) -> anyhow::Result<()> {
    explain(only)?;
    if is_on_terminal() && is_undecided(settings) {
        return ask(file).await.map(drop);
    }
    output::print(&format!("To accept one family: challenge-plans config set {KEY} 1\n"))
}

/// For a run that a person is watching. The answer applies to this session too.
pub async fn ask_once(session: &mut Session) -> anyhow::Result<()> {
    let settings = &session.settings;
    // Some CI runners give their jobs a terminal.
    let is_ci = std::env::var_os("CI").is_some_and(|value| !value.is_empty());
    let may_ask = is_on_terminal() && is_in_foreground() && !is_ci;
    if may_ask
        && is_undecided(settings)
        && settings.families.is_empty()
        && let Some(only) = doctor::only_family(session).await?
    {
        explain(&only)?;
        if let Some(families) = ask(&user_file()?).await? {
            session.settings.min_families = families;
        }
    }
    Ok(())
}

/// A job in the background would be stopped for reading the terminal.
#[cfg(unix)]
fn is_in_foreground() -> bool {
    rustix::termios::tcgetpgrp(std::io::stdin()) == Ok(rustix::process::getpgrp())
}

#[cfg(not(unix))]
fn is_in_foreground() -> bool {
    true
}
