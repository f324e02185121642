//! The commands of a chat, such as `/persona`.

use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use engine::ask::{self, Chat};
use project::Suggestion;
use record::ask::Attachment;
use record::words::list;
use report::page::{BOLD, PLAIN};

use super::say;
use crate::output;

const HELP: [(&str, &str); 8] = [
    ("/persona NAME", "The challenger's angle, such as vc-skeptic, or none"),
    ("/intensity LEVEL", "mild, moderate or aggressive"),
    ("/file PATH", "Send a file with every question; none removes all"),
    ("/help", "This list"),
    ("/exit", "Leave, as Ctrl-D does"),
    ("Alt-Enter", "A new line; a paste keeps its lines"),
    ("Up, Ctrl-R", "Earlier questions"),
    ("Ctrl-C", "Cancel the request, clear the line, or leave"),
];

/// With no value, each shows the current one.
pub enum Slash<'a> {
    Persona(Option<&'a str>),
    Intensity(Option<&'a str>),
    File(Option<&'a str>),
    Help,
    Exit,
}

impl<'a> Slash<'a> {
    /// None for a question, which may start with a path such as `/etc/hosts`.
    pub fn parse(line: &'a str) -> Option<anyhow::Result<Self>> {
        let line = line.trim().strip_prefix('/').filter(|line| !line.contains('\n'))?;
        let (name, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let value = Some(value.trim()).filter(|value| !value.is_empty());
        Some(Ok(match &*name.to_ascii_lowercase() {
            "persona" => Self::Persona(value),
            "intensity" => Self::Intensity(value),
            "file" => Self::File(value),
            "help" | "?" | "" if value.is_none() => Self::Help,
            "exit" | "quit" => Self::Exit,
            _ if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphabetic()) => return None,
            _ => {
                let known = ["/persona", "/intensity", "/file", "/help", "/exit"];
                let suggestion = Suggestion::new(&format!("/{name}"), known);
                return Some(Err(anyhow!("unknown command `/{name}`; {suggestion}")));
            }
        }))
    }

    pub fn apply(self, chat: &mut Chat) -> anyhow::Result<()> {
        match self {
            Self::Persona(Some(name)) => chat.set_persona(Some(name))?,
            Self::Intensity(Some(level)) => chat.intensity = level.parse().context("intensity")?,
            Self::File(Some("none")) => chat.attachments.clear(),
            Self::File(Some(typed)) => {
                let path = path(typed);
                // Opening a pipe or a device could block, with Ctrl-C unheard.
                ensure!(
                    !path.exists() || path.is_file() || path.is_dir(),
                    "{typed} is not a plain file; save its text in one"
                );
                attach(chat, read(&[path])?);
            }
            _ => {}
        }
        match self {
            Self::Persona(_) | Self::Intensity(_) => {
                say(&[(PLAIN, &format!("The challenger is {}.", manner(chat)))]);
            }
            Self::File(_) => say(&[(PLAIN, &attached(chat))]),
            Self::Help => help(),
            Self::Exit => {}
        }
        Ok(())
    }
}

fn help() {
    let mut page = output::page();
    for (keys, meaning) in HELP {
        page.hanging(&[(BOLD, &format!("{keys:18}"))], &[(PLAIN, meaning)]);
    }
    output::eprint_line(page.finish().trim_end());
}

/// As typed, or as a terminal quotes a file that is dropped on it.
fn path(typed: &str) -> PathBuf {
    let path = typed.trim_matches(['"', '\'']).replace("\\ ", " ");
    match path.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => path.into(),
    }
}

pub fn read(paths: &[PathBuf]) -> anyhow::Result<Vec<Attachment>> {
    ensure!(
        paths.iter().all(|path| path.as_os_str() != "-"),
        "a chat reads its questions from stdin, so `-` cannot be a file; name one"
    );
    Ok(ask::attachments(paths, &std::env::current_dir()?, std::io::empty())?)
}

/// A file that is attached again replaces its earlier text.
pub fn attach(chat: &mut Chat, files: Vec<Attachment>) {
    chat.attachments.retain(|known| files.iter().all(|file| file.path != known.path));
    chat.attachments.extend(files);
}

pub fn attached(chat: &Chat) -> String {
    let paths: Vec<_> = chat.attachments.iter().map(|file| &file.path).collect();
    match &paths[..] {
        [] => "No file is attached.".into(),
        paths => format!("Sent with every question: {}.", list(paths)),
    }
}

pub fn manner(chat: &Chat) -> String {
    let persona = chat.persona().map(|name| format!(", as {name}"));
    format!("{}{}", chat.intensity, persona.unwrap_or_default())
}
