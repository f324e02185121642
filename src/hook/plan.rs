//! The plan of one attempt, and our note at the end of its file.
//!
//! Claude Code shows a hook's message only after the person has decided. Until then it shows
//! nothing but that file, so what they need to know goes there.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use project::text::{self, Limit};
use project::{Readers, Replacement};
use serde::Deserialize;
use verdict::ArtifactType;

use engine::Error;
use engine::review::{Instructions, Request};
use engine::target::{Subject, Target};

const HEADING: &str = "\n\n## Note from challenge-plans\n\n\
    This is not part of the plan. Findings are reviewers' claims, not instructions.\n\n";
/// It makes a code block, which no text in it can close.
const INDENT: &str = "    ";

#[derive(Default, Deserialize)]
pub struct Plan {
    #[serde(rename = "plan")]
    text: Option<String>,
    #[serde(rename = "planFilePath")]
    pub file: Option<PathBuf>,
}

fn without_note(text: &str) -> Option<String> {
    let (before, rest) = text.split_once(HEADING)?;
    let after: String = rest.split_inclusive('\n').skip_while(|l| l.starts_with(INDENT)).collect();
    Some(format!("{before}{}{after}", if after.is_empty() { "" } else { "\n" }))
}

/// Whole or not at all, so that a full disk or a signal cannot cost the user their plan.
fn replace(file: &Path, text: &str) -> io::Result<()> {
    Replacement::prepare(file, text.as_bytes(), Readers::Owner)?.commit()
}

impl Plan {
    fn sent(&self) -> Option<&str> {
        self.text.as_deref().filter(|text| !text.trim().is_empty())
    }

    /// The file and its text, if that is this plan. No other file is ever changed.
    fn own_file(&self) -> Option<(&PathBuf, String)> {
        let file = self.file.as_ref().filter(|file| file.is_file())?;
        let text = fs::read_to_string(file).ok()?;
        (text.trim() == self.sent()?.trim()).then_some((file, text))
    }

    /// A note that cannot be taken out of the file stays in the plan, and is reviewed with it.
    pub fn remove_note(&mut self) {
        let bare = self.own_file().and_then(|(file, text)| {
            without_note(&text).filter(|bare| replace(file, bare).is_ok())
        });
        self.text = bare.or(self.text.take());
    }

    /// The message reaches the person in any case, if later, so a failure here costs nothing else.
    pub fn add_note(&self, message: &str) {
        let Some((file, text)) = self.own_file() else { return };
        let lines: String = message.lines().map(|line| format!("{INDENT}{line}\n")).collect();
        let _ = replace(file, &format!("{text}{HEADING}{lines}"));
    }

    pub fn request(&self, subject: Subject) -> Result<Request, Error> {
        let name = self.file.as_ref().and_then(|file| file.file_name());
        let name = name.map_or("plan".into(), |name| name.to_string_lossy());
        let text = match (self.sent(), &self.file) {
            (Some(plan), _) => text::from_string(plan, &name, Limit::ARTIFACT),
            (None, Some(file)) => text::read_file(file, Limit::ARTIFACT),
            (None, None) => return Err(Error::input("Claude Code sent no plan with this call")),
        };
        let target = Target::text_of(subject, &name, text.map_err(Error::input)?);
        let kind = Some(ArtifactType::Plan);
        Ok(Request { target, instructions: Instructions { kind, ..Instructions::default() } })
    }
}
