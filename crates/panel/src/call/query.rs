//! One question for a model, and the request that it becomes.

use std::time::Duration;

use backend::{Message, Request};
use jiff::civil::Date;
use record::Purpose;
use schemars::Schema;

use crate::{Member, Repository, digest};

#[derive(Clone, Default)]
pub struct Query {
    pub purpose: Purpose,
    /// For people to read, such as `gpt:risk`. It is shown and stored, but never sent.
    pub label: String,
    /// Without the date, which is added when it is sent.
    pub system: String,
    /// Earlier turns of a conversation.
    pub history: Vec<Message>,
    pub text: String,
    pub schema: Option<Schema>,
    pub model: Option<String>,
    /// For the first attempt, and for one after an unusable reply.
    pub temperatures: Option<[f32; 2]>,
    /// Replaces the member's own.
    pub timeout: Option<Duration>,
    pub repository: Option<Repository>,
    /// The reply is neither taken from the cache nor put there.
    pub uncached: bool,
}

impl Query {
    /// In bytes.
    pub fn size(&self) -> usize {
        let history: usize = self.history.iter().map(|message| message.text.len()).sum();
        self.system.len() + history + self.text.len() + self.schema_text().len()
    }

    pub fn schema_text(&self) -> String {
        self.schema.as_ref().map(|schema| schema.as_value().to_string()).unwrap_or_default()
    }

    /// Covers all that could change the reply, the date aside.
    pub(super) fn key(&self, member: &Member) -> String {
        let repository = self.repository.as_ref().map(|repository| &repository.fingerprint);
        let settings =
            format!("{:?}", (&self.model, self.temperatures, repository, &member.family));
        let head = [member.backend.describe().fingerprint, settings, self.schema_text()];
        let history = self.history.iter().map(|message| &message.text);
        digest(head.iter().chain([&self.system]).chain(history).chain([&self.text]))
    }

    pub(super) fn request(&self, member: &Member, today: Date) -> Request {
        let mut messages = self.history.clone();
        messages.push(Message::user(&self.text));
        let system = format!("{}\nToday is {}.", self.system, today.strftime("%A %F"));
        let mut request = Request::new(system, "");
        request.purpose = self.purpose.clone();
        request.messages = messages;
        request.schema = self.schema.clone();
        request.timeout = self.timeout.unwrap_or(member.timeout);
        request.model = self.model.clone();
        request.temperature = self.temperatures.map(|[first, _]| first);
        request
    }
}

/// A call as it would be made, for a dry run.
pub struct Planned {
    pub purpose: Purpose,
    pub label: String,
    pub backend: String,
    pub prompt: backend::Prompt,
    /// Empty where the reply is prose.
    pub schema: String,
}
