//! One attempt at one call: limits, the backend itself, and the entry in the log.

use std::sync::Arc;
use std::time::Instant;

use backend::{FailureKind, Request};
use record::{Call, Cause, Failure};

use super::{Event, Panel, Query};
use crate::Member;
use crate::reading::{Reader, Shown};

/// A paid call, and what came of it.
pub(super) struct Attempt<T> {
    pub call: Call,
    pub shown: Shown,
    pub result: Result<T, Failure>,
}

/// What the attempt after an unusable reply starts from. It is given what was read in place of the
/// tools, so that the reading is not paid for again and a model that would not stop has to answer.
pub(super) struct Retry {
    pub complaint: String,
    pub shown: Shown,
    pub cannot_read: Option<String>,
}

impl Retry {
    fn request(&self, query: &Query, mut request: Request) -> Request {
        request.temperature = query.temperatures.map(|[_, second]| second);
        let Self { complaint, shown: Shown { transcript, .. }, .. } = self;
        let mut more = String::new();
        if !transcript.is_empty() {
            more += &format!("\n\nYou have read this of the repository:\n{transcript}");
        }
        if query.repository.is_some() {
            more += "\n\nYou have no tools this time.";
        }
        more += &format!(
            "\n\nAn earlier reply to this could not be used: {complaint}. Answer in full, in the shape asked for."
        );
        request.messages.last_mut().into_iter().for_each(|last| last.text += &more);
        request
    }
}

fn cause(kind: FailureKind) -> Cause {
    match kind {
        FailureKind::Auth => Cause::Auth,
        FailureKind::Quota { .. } => Cause::Quota,
        FailureKind::Overload => Cause::Overload,
        FailureKind::Network => Cause::Network,
        FailureKind::Timeout => Cause::Timeout,
        FailureKind::TooLong => Cause::TooLong,
        FailureKind::CutOff => Cause::CutOff,
        FailureKind::Refused => Cause::Refused,
        FailureKind::Malformed => Cause::Malformed,
        FailureKind::Unusable => Cause::Unusable,
        FailureKind::Crashed => Cause::Crashed,
    }
}

impl Member {
    pub(crate) fn failure(&self, cause: Cause, message: impl Into<String>) -> Failure {
        Failure { backend: self.name.clone(), cause, message: message.into() }
    }
}

impl Panel {
    pub(super) fn entry(
        &self,
        member: &Member,
        query: &Query,
        key: &str,
        request: &Request,
    ) -> Call {
        let backend::Prompt { system, text } = member.backend.prompt(request);
        Call {
            key: key.into(),
            purpose: query.purpose.clone(),
            label: query.label.clone(),
            backend: member.name.clone(),
            model: None,
            effort: member.backend.describe().effort,
            model_sources: member.backend.model_sources(),
            extra_usage: false,
            system,
            prompt: self.share(&text),
            reply: None,
            failure: None,
            cached: false,
            input_tokens: 0,
            output_tokens: 0,
            elapsed_ms: 0,
            turns: 0,
            served: Vec::new(),
            cannot_read: query.budget(member).and_then(Result::err).map(String::from),
        }
    }

    fn past_deadline(&self, member: &Member) -> Failure {
        self.state().past_deadline = true;
        member.failure(
            Cause::Deadline,
            "the run's deadline passed. Raise --deadline, or run again to resume",
        )
    }

    /// Takes one call from the budget, if this member may still be asked.
    fn admit(&self, member: &Member) -> Result<usize, Failure> {
        if self.limits.deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            return Err(self.past_deadline(member));
        }
        let mut state = self.state();
        if let Some(failure) = state.down.get(&member.name) {
            return Err(failure.clone());
        }
        if state.started >= self.limits.max_calls {
            let message = format!(
                "the limit of {} calls is reached. Raise --max-calls",
                self.limits.max_calls
            );
            return Err(member.failure(Cause::CallLimit, message));
        }
        state.started += 1;
        Ok(state.started)
    }

    /// Makes a paid call. `Err` means that none was made.
    pub(super) async fn attempt<T>(
        &self,
        member: &Member,
        query: &Query,
        key: &str,
        retry: Option<Retry>,
        validate: &impl Fn(&str) -> Result<T, String>,
    ) -> Result<Attempt<T>, Failure> {
        let _job = self.jobs.acquire().await;
        let id = self.admit(member)?;
        let mut request = query.request(member, self.today);
        let mut reader = None;
        if let Some(retry) = &retry {
            request = retry.request(query, request);
        } else if let (Some(repository), Some(Ok(budget))) =
            (&query.repository, query.budget(member))
        {
            let tools =
                Reader::new(repository.clone(), budget, request.timeout, self.limits.deadline);
            request.tools = Some(reader.insert(Arc::new(tools)).clone());
        }
        let mut call = self.entry(member, query, key, &request);
        (self.listener)(Event::Started {
            id,
            purpose: query.purpose.clone(),
            label: query.label.clone(),
            backend: member.name.clone(),
        });
        let start = Instant::now();
        let on_event = |event| (self.listener)(Event::Streamed { id, event });
        let answer = member.backend.answer(&request, &on_event);
        let answer = match self.limits.deadline {
            Some(deadline) => tokio::time::timeout_at(deadline.into(), answer).await.ok(),
            None => Some(answer.await),
        };
        call.elapsed_ms = start.elapsed().as_millis() as u64;
        let (usage, result) = match answer {
            None => (Default::default(), Err(self.past_deadline(member))),
            Some(Err(failure)) => (failure.usage, Err(self.note_failure(member, failure))),
            Some(Ok(reply)) => {
                let unusable =
                    |why| member.failure(Cause::Malformed, format!("unusable reply: {why}"));
                let result = validate(&reply.text).map_err(unusable);
                self.state()
                    .windows
                    .extend(reply.window.map(|window| (member.name.clone(), window)));
                // A backend may have had to give up its default effort during the call.
                let asked = member.backend.describe();
                (call.reply, call.effort) = (Some(reply.text), asked.effort);
                call.model = reply.model.or(request.model.clone()).or(asked.model);
                call.extra_usage = reply.is_extra_usage;
                call.turns = reply.turns;
                call.cannot_read = call.cannot_read.take().or(reply.without_tools);
                (reply.usage, result)
            }
        };
        (call.input_tokens, call.output_tokens) = (usage.input_tokens, usage.output_tokens);
        let mut shown = reader.map(|reader| reader.take_shown()).unwrap_or_default();
        call.turns = call.turns.max(shown.turn + 1);
        if let Some(retry) = retry {
            (shown, call.cannot_read) = (retry.shown, retry.cannot_read);
        }
        call.served = shown.served.clone();
        call.failure = result.as_ref().err().cloned();
        (self.listener)(Event::Finished { id, call: &call });
        Ok(Attempt { call, shown, result })
    }

    /// A backend that cannot recover within this run is not asked again.
    fn note_failure(&self, member: &Member, failure: backend::Failure) -> Failure {
        if let (FailureKind::Quota { resets_at: Some(resets_at) }, Some(cache)) =
            (failure.kind, &self.cache)
        {
            cache.remember_limit(&member.name, resets_at);
        }
        let failure = member.failure(cause(failure.kind), failure.message);
        if matches!(failure.cause, Cause::Auth | Cause::Quota | Cause::Unusable) {
            self.state().down.insert(member.name.clone(), failure.clone());
        }
        failure
    }
}
