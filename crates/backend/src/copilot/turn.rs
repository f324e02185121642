//! Follows a session's events from our message to its reply.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::LOG_IN;
use crate::cli::service_failure;
use crate::failure::excerpt;
use crate::model::family_of;
use crate::{Event, Failure, FailureKind, OnEvent, Reply, Usage};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolRequest {
    pub request_id: String,
    pub tool_name: String,
    #[serde(default)]
    pub arguments: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Delta {
    delta_content: String,
}

#[derive(Deserialize)]
struct Message {
    content: String,
}

/// One for each request that the model answered.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answered {
    model: String,
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    finish_reason: Option<String>,
    quota_snapshots: Option<BTreeMap<String, Quota>>,
}

#[derive(Deserialize)]
struct Quota {
    overage: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fault {
    status_code: Option<u16>,
    #[serde(default, alias = "errorMessage")]
    message: String,
}

pub enum Next {
    Wait,
    Serve(ToolRequest),
    Finish,
}

pub struct Turn<'a> {
    asked: &'a str,
    on_event: OnEvent<'a>,
    reply: Reply,
    /// The model that the service itself named, which may differ from Copilot's account.
    served: Option<String>,
    has_streamed: bool,
    /// Whether the latest request ended because the model had finished.
    is_whole: bool,
    has_failed: bool,
}

impl<'a> Turn<'a> {
    pub fn new(asked: &'a str, on_event: OnEvent<'a>) -> Self {
        Self {
            asked,
            on_event,
            reply: Reply::default(),
            served: None,
            has_streamed: false,
            is_whole: false,
            has_failed: false,
        }
    }

    /// How many requests the model has answered.
    pub fn count(&self) -> u32 {
        self.reply.turns
    }

    pub fn costing(&self, failure: Failure) -> Failure {
        failure.costing(self.reply.usage)
    }

    pub fn read(&mut self, event: Value) -> Result<Next, Failure> {
        let kind = event["type"].as_str().unwrap_or_default();
        self.follow(kind, &event["data"]).map_err(|failure| self.costing(failure))
    }

    /// Events that we do not know are skipped, since every release adds some.
    fn follow(&mut self, kind: &str, data: &Value) -> Result<Next, Failure> {
        match kind {
            "assistant.turn_start" | "assistant.turn_retry" => {
                self.reply.text.clear();
                self.is_whole = false;
                if std::mem::take(&mut self.has_streamed) {
                    (self.on_event)(Event::Restart);
                }
            }
            "assistant.message_delta" => {
                self.has_streamed = true;
                (self.on_event)(Event::Text(parse::<Delta>(data)?.delta_content));
            }
            "assistant.message" => self.reply.text += &parse::<Message>(data)?.content,
            "assistant.usage" => self.count_request(parse(data)?)?,
            // Its schema lacks this event, so nothing here is required.
            "model.model_call_success" => {
                let response = &data["responseChunk"];
                self.served = response["model"].as_str().filter(|m| !m.is_empty()).map(excerpt);
                if response["choices"][0]["delta"]["refusal"].as_str() > Some("") {
                    return Err(Failure::refused());
                }
            }
            "external_tool.requested" => return parse(data).map(Next::Serve),
            "model.call_failure" => {
                let failure = classify(&parse(data)?);
                let is_final = matches!(failure.kind, FailureKind::Quota { .. });
                if std::mem::replace(&mut self.has_failed, true) || is_final {
                    return Err(failure);
                }
            }
            "session.error" => return Err(classify(&parse(data)?)),
            // The model would answer without having seen all of the request.
            "session.truncation" | "session.compaction_start" => return Err(Failure::too_long()),
            "session.idle" => return Ok(Next::Finish),
            _ => {}
        }
        Ok(Next::Wait)
    }

    fn count_request(&mut self, answered: Answered) -> Result<(), Failure> {
        let usage = Usage {
            input_tokens: answered.input_tokens.unwrap_or_default(),
            output_tokens: answered.output_tokens.unwrap_or_default(),
        };
        let mut quotas = answered.quota_snapshots.iter().flat_map(BTreeMap::values);
        self.reply.is_extra_usage |= quotas.any(|quota| quota.overage > Some(0.0));
        self.reply.usage = self.reply.usage + usage;
        self.reply.turns += 1;
        self.reply.model = Some(excerpt(&answered.model));
        self.is_whole = answered.finish_reason.as_deref() == Some("stop");
        self.has_failed = false;
        match answered.finish_reason.as_deref() {
            // It would ask for the rest, and then hand over only that.
            Some("length") => Err(Failure::cut_off()),
            Some("content_filter") => Err(Failure::refused()),
            _ => Ok(()),
        }
    }

    pub fn finish(self) -> Result<Reply, Failure> {
        if !self.is_whole {
            return Err(self.costing(Failure::cut_off()));
        }
        let family = family_of(self.asked);
        let is_other = |model: &&String| {
            family.as_ref().zip(family_of(model)).is_some_and(|(ours, found)| *ours != found)
        };
        if let Some(model) = self.served.iter().chain(&self.reply.model).find(is_other) {
            let message = format!(
                "{model} answered in place of {}, and is of another family; set `model` to one \
                 that your plan serves",
                excerpt(self.asked)
            );
            return Err(self.costing(Failure::new(FailureKind::Unusable, message)));
        }
        Ok(Reply { model: self.served.or(self.reply.model), ..self.reply })
    }
}

fn parse<'a, T: Deserialize<'a>>(data: &'a Value) -> Result<T, Failure> {
    T::deserialize(data).map_err(|_| Failure::damaged())
}

fn classify(Fault { status_code, message }: &Fault) -> Failure {
    match status_code {
        None if message.starts_with("No response was returned") => Failure::empty(),
        _ => service_failure(*status_code, message, LOG_IN),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn answered(usage: Value, served: &str) -> Result<Reply, Failure> {
        let mut turn = Turn::new("claude-sonnet-5.5", &drop);
        for (kind, data) in [
            ("model.model_call_success", json!({"responseChunk": {"model": served}})),
            ("assistant.usage", usage),
            ("assistant.message", json!({"content": "Fine"})),
        ] {
            turn.read(json!({"type": kind, "data": data}))?;
        }
        turn.finish()
    }

    #[test]
    fn only_a_model_that_says_it_has_finished_gives_a_reply() {
        for (reason, kind) in [
            (json!("stop"), None),
            (json!("length"), Some(FailureKind::CutOff)),
            (json!("tool_calls"), Some(FailureKind::CutOff)),
            (json!(null), Some(FailureKind::CutOff)),
            (json!("content_filter"), Some(FailureKind::Refused)),
            (json!(7), Some(FailureKind::Malformed)),
        ] {
            let result =
                answered(json!({"model": "claude-sonnet-5.5", "finishReason": reason}), "");
            assert_eq!(result.err().map(|failure| failure.kind), kind, "{reason}");
        }
    }

    #[test]
    fn a_reply_from_another_family_is_refused_whoever_reports_it() {
        let by = |model, served| answered(json!({"model": model, "finishReason": "stop"}), served);
        let sibling = by("claude-sonnet-5.5", "claude-haiku-4.5").unwrap();
        assert_eq!(sibling.model.as_deref(), Some("claude-haiku-4.5"));
        for result in [by("gpt-5.4", ""), by("claude-sonnet-5.5", "gpt-5.4")] {
            assert!(result.unwrap_err().message.starts_with("gpt-5.4 answered in place of"));
        }
    }

    #[test]
    fn usage_beyond_the_plan_is_reported() {
        for overage in [0, 3] {
            let quotas = json!({"premium_interactions": {"overage": overage}});
            let usage = json!({"model": "m", "finishReason": "stop", "quotaSnapshots": quotas});
            assert_eq!(answered(usage, "").unwrap().is_extra_usage, overage > 0);
        }
    }
}
