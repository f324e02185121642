//! A reply while it arrives.

use serde::de::IgnoredAny;

use super::Said;
use crate::failure::excerpt;
use crate::{Event, Failure, FailureKind, OnEvent, Reply, Request, Usage};

pub struct Draft<'a> {
    on_event: OnEvent<'a>,
    reply: Reply,
    pub said: Said,
    /// Until the server says that the reply is complete, it is not.
    end: Option<Result<(), Failure>>,
}

impl<'a> Draft<'a> {
    pub fn new(on_event: OnEvent<'a>) -> Self {
        Self { on_event, reply: Reply::default(), said: Said::default(), end: None }
    }

    pub fn write(&mut self, text: Option<String>) {
        if let Some(text) = text {
            self.reply.text.push_str(&text);
            (self.on_event)(Event::Text(text));
        }
    }

    pub fn name_model(&mut self, model: Option<String>) {
        if let Some(model) = model.filter(|model| !model.is_empty()) {
            self.reply.model = Some(excerpt(&model));
        }
    }

    /// Counts are running totals, and an event may give only one of them.
    pub fn count(&mut self, usage: Usage) {
        let total = &mut self.reply.usage;
        total.input_tokens = total.input_tokens.max(usage.input_tokens);
        total.output_tokens = total.output_tokens.max(usage.output_tokens);
    }

    /// Passes over an event that we do not know. A broken one may have held part of the reply,
    /// and what is left could still read as whole.
    pub fn skip(&mut self, event: &[u8]) {
        if event.starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(event).is_err() {
            self.fail(Failure::damaged());
        }
    }

    pub fn complete(&mut self) {
        self.end.get_or_insert(Ok(()));
    }

    pub fn fail(&mut self, failure: Failure) {
        if !matches!(self.end, Some(Err(_))) {
            self.end = Some(Err(failure));
        }
    }

    /// A connection that drops after the reply is complete loses nothing.
    pub fn interrupt(&mut self, failure: Failure) {
        self.end.get_or_insert(Err(failure));
    }

    /// The model stopped in order to call tools. Without a call, its text is no whole reply.
    pub fn complete_calls(&mut self) {
        if self.said.calls.is_empty() { self.fail(Failure::cut_off()) } else { self.complete() }
    }

    pub fn finish_turn(mut self) -> Result<(Reply, Said), Failure> {
        let said = std::mem::take(&mut self.said);
        Ok((self.finish()?, said))
    }

    pub fn finish(mut self) -> Result<Reply, Failure> {
        let end = self.end.unwrap_or_else(|| {
            let message = "the server sent no reply that we can read; check `base_url` and `kind`";
            let unreadable = Failure::new(FailureKind::Malformed, message);
            Err(if self.reply.text.is_empty() { unreadable } else { Failure::cut_off() })
        });
        end.map_err(|failure| failure.costing(self.reply.usage))?;
        // Some servers leave a model's reasoning in front of its answer.
        let thought = self.reply.text.trim_start().strip_prefix("<think>");
        if let Some((_, answer)) = thought.and_then(|thought| thought.split_once("</think>")) {
            self.reply.text = answer.trim_start().to_owned();
        }
        Ok(self.reply)
    }
}

/// A server may drop what does not fit its context and answer anyway, as an old Ollama does.
/// Only the count shows it.
pub fn require_all_read(request: &Request, reply: Reply) -> Result<Reply, Failure> {
    // No context is smaller, so a lower count is a server's quirk.
    const SMALLEST_CONTEXT: u64 = 1000;
    // Tokenisers average one token a word or more, in every language.
    const MOST_WORDS_A_TOKEN: u64 = 2;
    let lines = request.messages.iter().flat_map(|turn| turn.text.lines());
    let words = lines.flat_map(str::split_whitespace).count();
    let read = reply.usage.input_tokens;
    if read >= SMALLEST_CONTEXT && words as u64 / MOST_WORDS_A_TOKEN > read {
        let message = format!(
            "the server read only {read} tokens of {words} words; raise its context size, or set \
             `context_tokens` to match"
        );
        return Err(Failure::new(FailureKind::TooLong, message).costing(reply.usage));
    }
    Ok(reply)
}
