//! Prompts go out as files and replies come back as files, for a model that we cannot call.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use backend::{Failure, FailureKind, Request};
use engine::Started;
use panel::Panel;
use verdict::Family;

use crate::files::{read_optional, write};
use crate::{offline, wire};

pub(crate) const PROMPT: &str = ".prompt.txt";
pub(crate) const REPLY: &str = ".reply.json";
/// Says which model answered, and how it was asked.
pub const SOURCE: &str = "source.txt";

/// Without the line that gives today's date, so that a reply still applies tomorrow.
pub(crate) fn undated(system: &str) -> String {
    let today = Started::now().date().to_string();
    system.lines().filter(|line| !line.contains(&today)).collect::<Vec<_>>().join("\n")
}

#[derive(Default)]
struct Seen {
    wanted: BTreeSet<PathBuf>,
    used: BTreeSet<PathBuf>,
}

/// A folder, with one folder in it for each family.
#[derive(Clone)]
pub struct Exchange {
    folder: PathBuf,
    families: Vec<Family>,
    seen: Arc<Mutex<Seen>>,
}

impl Exchange {
    pub fn new(folder: &Path, families: Vec<Family>) -> Self {
        Self { folder: folder.into(), families, seen: Arc::default() }
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn look_up(&self, family: &Family, request: &Request) -> anyhow::Result<Option<String>> {
        let (system, text) = (&request.system, &wire::text(request));
        let schema = wire::schema(request);
        let hash = panel::digest([&undated(system), text, &schema]);
        let folder = self.folder.join(family.as_str());
        let [prompt, reply] = [PROMPT, REPLY].map(|end| folder.join(hash[..16].to_owned() + end));
        if let Some(text) = read_optional(&reply)? {
            self.seen().used.insert(reply);
            return Ok(Some(text));
        }
        let content = format!("[system]\n{system}\n\n[user]\n{text}\n\n[schema]\n{schema}\n");
        write(&prompt, &content)?;
        self.seen().wanted.insert(prompt);
        Ok(None)
    }

    pub fn panel(&self) -> Panel {
        let member = |family: &Family| {
            let (exchange, own) = (self.clone(), family.clone());
            offline::member(family, move |request| {
                let refuse = |error| Failure::new(FailureKind::Refused, format!("{error:#}"));
                exchange.look_up(&own, request).map_err(refuse).transpose()
            })
        };
        offline::panel(self.families.iter().map(member).collect())
    }

    pub fn source(&self, family: &Family) -> anyhow::Result<Option<String>> {
        let text = read_optional(&self.folder.join(family.as_str()).join(SOURCE))?;
        Ok(text.map(|text| text.trim().into()))
    }

    fn unused_replies(&self) -> usize {
        let folders = self.families.iter().map(|family| self.folder.join(family.as_str()));
        let files = folders.flat_map(std::fs::read_dir).flatten().flatten().map(|file| file.path());
        let is_reply = |path: &PathBuf| path.to_string_lossy().ends_with(REPLY);
        files.filter(is_reply).filter(|path| !self.seen().used.contains(path)).count()
    }

    /// Whose replies were scored, which were not, and which are still wanted.
    pub fn notes(&self) -> anyhow::Result<Vec<String>> {
        let mut notes = Vec::new();
        for family in &self.families {
            let unknown = || format!("source not stated; name the model in {family}/{SOURCE}.");
            notes.push(format!("{family}: {}", self.source(family)?.unwrap_or_else(unknown)));
        }
        if let unused @ 1.. = self.unused_replies() {
            notes.push(format!(
                "Replies that do not apply, and are not scored: {unused}. They answer other cases \
                 or settings, or prompts that have been reworded since."
            ));
        }
        let wanted = &self.seen().wanted;
        if !wanted.is_empty() {
            notes.push(format!(
                "Prompts that wait: {}. Give each to a model in a fresh context, save the reply \
                 beside it with {REPLY} for {PROMPT}, and run this again.",
                wanted.len()
            ));
            notes.extend(wanted.iter().map(|path| format!("  {}", path.display())));
        }
        Ok(notes)
    }
}
