//! One case's prompts and replies as files, for an agent that reads with its own tools.
//!
//! A prompt is `<role>/<case>.<slot>.<hash>.prompt.txt`. Its reply is found by the hash, so ways
//! of reviewing that make the same call share one reply.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::bail;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::exchange::{PROMPT, REPLY, undated};
use crate::files::{entries, read, write};
use crate::wire;

/// How often a plain agent or a judge is asked for a usable reply.
const ATTEMPTS: usize = 3;

verdict::words! {
    /// Who answers a prompt.
    Role {
        Review = "review",
        Verify = "verify",
        Edit = "edit",
        Plain = "plain",
        Judge = "judge",
    }
}

pub(super) struct Prompt<'a> {
    pub role: Role,
    /// Whose context answers. Two families never share a reply.
    pub family: &'a str,
    /// Its place in the run, such as `standard.family-a.risk-1`.
    pub slot: String,
    /// A reply to another wording of this slot's prompt will do.
    pub accepts_reworded: bool,
    pub system: &'a str,
    pub text: String,
    pub schema: String,
    pub may_read: bool,
}

#[derive(Default)]
struct Seen {
    waiting: BTreeSet<String>,
    reworded: usize,
}

pub struct Exchange {
    folder: PathBuf,
    case: String,
    checkout: PathBuf,
    seen: Mutex<Seen>,
}

pub(super) fn reply_path(prompt: &Path) -> PathBuf {
    let name = prompt.file_name().unwrap_or_default().to_string_lossy();
    prompt.with_file_name(name.replace(PROMPT, REPLY))
}

impl Exchange {
    pub(super) fn new(folder: &Path, case: &str, checkout: PathBuf) -> anyhow::Result<Self> {
        let folder = std::path::absolute(folder)?;
        Ok(Self { folder, case: case.into(), checkout, seen: Mutex::default() })
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn checkout(&self) -> &Path {
        &self.checkout
    }

    /// The prompts that have no reply, from the exchange's folder.
    pub(super) fn waiting(&self) -> Vec<String> {
        self.seen().waiting.iter().cloned().collect()
    }

    /// How many of the replies that were used answer another wording.
    pub(super) fn reworded(&self) -> usize {
        self.seen().reworded
    }

    fn content(&self, prompt: &Prompt, reply: &Path) -> String {
        let access = match prompt.may_read {
            true => format!(
                "You may read and search the repository at {}, with your own tools in place of \
                 any that the request names. Give paths from that folder. Change nothing, run \
                 none of its code, and read nothing outside it.",
                self.checkout.display()
            ),
            false => "You may not read the repository. Answer from this file alone.".into(),
        };
        let Prompt { system, text, schema, .. } = prompt;
        format!(
            "[exchange]\nAnswer the request below. Save your reply, which is one JSON object that \
             fits the schema, as {}\n{access}\n\n[system]\n{system}\n\n[user]\n{text}\n\n\
             [schema]\n{schema}\n",
            reply.display()
        )
    }

    /// The saved reply. Without one, the prompt is written and waits.
    pub(super) fn reply(&self, prompt: &Prompt) -> anyhow::Result<Option<String>> {
        let Prompt { role, family, slot, text, schema, may_read, .. } = prompt;
        let hash =
            panel::digest([*family, &undated(prompt.system), text, schema, &may_read.to_string()]);
        let (case, hash) = (&self.case, &hash[..12]);
        let mut files = entries(&self.folder.join(role.as_str()))?;
        files.retain(|(name, _)| name.starts_with(&format!("{case}.")));
        let ending_in =
            |end| files.iter().find(|(name, _)| name.ends_with(&format!(".{hash}{end}")));
        if let Some((_, reply)) = ending_in(REPLY) {
            return read(reply).map(Some);
        }
        let in_slot = format!("{case}.{slot}.");
        let others =
            files.iter().filter(|(name, _)| name.starts_with(&in_slot) && name.ends_with(REPLY));
        let newest = others.max_by_key(|(_, path)| path.metadata().and_then(|m| m.modified()).ok());
        if let Some((_, reply)) = newest.filter(|_| prompt.accepts_reworded) {
            self.seen().reworded += 1;
            return read(reply).map(Some);
        }
        let name =
            ending_in(PROMPT).map_or(format!("{in_slot}{hash}{PROMPT}"), |(name, _)| name.clone());
        let path = self.folder.join(role.as_str()).join(&name);
        write(&path, &self.content(prompt, &reply_path(&path)))?;
        self.seen().waiting.insert(format!("{role}/{name}"));
        Ok(None)
    }

    /// Asks an agent that reads, and asks again while `check` finds fault with its reply.
    pub(super) fn ask<T: DeserializeOwned + JsonSchema>(
        &self,
        role: Role,
        text: &str,
        check: impl Fn(&T) -> Result<(), String>,
    ) -> anyhow::Result<Option<T>> {
        let mut text = text.to_owned();
        for attempt in 1..=ATTEMPTS {
            let prompt = Prompt {
                role,
                family: role.as_str(),
                slot: format!("{role}-{attempt}"),
                accepts_reworded: false,
                system: "You are a coding agent, working in a repository.",
                text: text.clone(),
                schema: schemars::schema_for!(T).as_value().to_string(),
                may_read: true,
            };
            let Some(reply) = self.reply(&prompt)? else { return Ok(None) };
            let value = wire::parse(&reply).ok_or("it is not JSON that fits the schema".into());
            match value.and_then(|value| check(&value).map(|()| value)) {
                Ok(value) => return Ok(Some(value)),
                Err(why) => text += &format!("\n\nAn earlier reply could not be used: {why}."),
            }
        }
        bail!(
            "{ATTEMPTS} replies could not be used; correct one in {}",
            self.folder.join(role.as_str()).display()
        )
    }
}
