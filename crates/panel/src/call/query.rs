//! One question for a model, and the request that it becomes.

use std::time::Duration;

use backend::{Message, Request};
use jiff::civil::Date;
use record::{Key, Purpose, Served, SharedText};
use schemars::Schema;

use crate::reading::Budget;
use crate::{Member, Repository};

#[derive(Clone, Default)]
pub struct Query {
    pub purpose: Purpose,
    /// For people to read, such as `gpt:risk`. It is shown and stored, but never sent.
    pub label: String,
    /// Without the date, which is added when it is sent.
    pub system: String,
    /// Earlier turns of a conversation.
    pub history: Vec<Message>,
    pub text: SharedText,
    pub schema: Option<Schema>,
    pub model: Option<String>,
    /// For the first attempt, and for one after an unusable reply.
    pub temperatures: Option<[f32; 2]>,
    /// Replaces the member's own.
    pub timeout: Option<Duration>,
    /// The model may read this. The tools and the words on how to use them are added when it is sent.
    pub repository: Option<Repository>,
    /// The reply is neither taken from the cache nor put there.
    pub uncached: bool,
}

impl Query {
    /// In bytes.
    pub fn size(&self) -> usize {
        let history: usize = self.history.iter().map(|message| message.text.size()).sum();
        self.system.len() + history + self.text.size() + self.schema_text().len()
    }

    pub fn schema_text(&self) -> String {
        self.schema.as_ref().map(|schema| schema.as_value().to_string()).unwrap_or_default()
    }

    /// The bytes that it needs of a member's context, with some room to read if it may.
    pub fn size_for(&self, member: &Member) -> usize {
        let reads = self.repository.is_some() && member.can_read();
        self.size() + if reads { Budget::reserve(member) } else { 0 }
    }

    /// None unless it may read. The error says why this member cannot.
    pub(super) fn budget(&self, member: &Member) -> Option<Result<Budget, &'static str>> {
        self.repository.as_ref().map(|_| Budget::new(member, self.size()))
    }

    /// Whether the repository still gives what an earlier reply to this was served.
    pub(super) async fn still_gives(&self, served: &[Served]) -> bool {
        match &self.repository {
            Some(repository) if !served.is_empty() => repository.holds_off_thread(served).await,
            _ => served.is_empty(),
        }
    }

    /// Covers all that could change the reply, but for the date and what the model reads.
    pub(super) fn key(&self, member: &Member) -> String {
        let backend = (member.backend.describe().fingerprint, &member.family);
        let settings = (&self.model, self.temperatures, self.repository.is_some());
        let texts = (&self.system, &self.history, &self.text, &self.schema);
        Key::of(&("call", backend, settings, texts)).into()
    }

    pub(super) fn request(&self, member: &Member, today: Date) -> Request {
        let budget = self.budget(member).and_then(Result::ok);
        let reading = budget.map(|budget| format!("\n\n{}", budget.instructions()));
        let timeout = member.timeout_of_call(budget.is_some());
        let mut messages = self.history.clone();
        messages.push(Message::user(self.text.clone()));
        let system = format!(
            "{}{}\nToday is {}.",
            self.system,
            reading.unwrap_or_default(),
            today.strftime("%A %F")
        );
        let mut request = Request::new(system, "");
        request.purpose = self.purpose.clone();
        request.messages = messages;
        request.schema = self.schema.clone();
        request.timeout = self.timeout.unwrap_or(timeout);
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
    pub system: String,
    pub prompt: SharedText,
    /// Empty where the reply is prose.
    pub schema: String,
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use backend::{Config, Kind};
    use record::Lookup;
    use verdict::Family;

    use super::*;

    struct Unread;

    impl crate::Files for Unread {
        fn look(&self, _: &Lookup, _: usize) -> (String, Served) {
            unreachable!("no call is made")
        }

        fn file(&self, _: &str) -> Option<(String, Arc<str>)> {
            None
        }
    }

    #[test]
    fn only_a_call_that_can_read_gets_fifteen_minutes() {
        let seconds = |kind, repository| {
            let (model, command) = (Some("gpt-6".into()), vec!["agent".into()]);
            let config = match kind {
                Kind::Command => Config { command, ..Config::new(kind) },
                _ => Config { model, effort: Some("low".into()), ..Config::new(kind) },
            };
            let member = Member::new("a", Family::gpt(), backend::open(&config).unwrap());
            Query { repository, ..Query::default() }.request(&member, Date::MAX).timeout.as_secs()
        };
        let tree = || Some(Repository::new(Unread));
        assert_eq!(seconds(Kind::OpenAi, tree()), 900);
        assert_eq!([seconds(Kind::OpenAi, None), seconds(Kind::Command, tree())], [300, 300]);
    }
}
