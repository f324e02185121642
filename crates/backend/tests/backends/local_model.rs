//! The `openai` and `anthropic` backends against a real `llama-server`, with any small model.

use std::sync::Arc;

use crate::support::*;

const URL_VARIABLE: &str = "CHALLENGE_PLANS_TEST_LLAMA_URL";

fn local(kind: Kind, max_output_tokens: u32) -> Arc<dyn Backend> {
    let url = std::env::var(URL_VARIABLE).expect("the variable gives llama-server's address");
    let config = Config { model: Some("local".into()), base_url: Some(url), ..Config::new(kind) };
    open(&Config { max_output_tokens: Some(max_output_tokens), ..config }).unwrap()
}

fn steady(text: &str) -> Request {
    Request { temperature: Some(0.0), ..Request::new("Answer in one short sentence.", text) }
}

#[test]
#[ignore = "needs a llama-server"]
fn prose_streams_and_its_tokens_are_counted() {
    for kind in [Kind::OpenAi, Kind::Anthropic] {
        let backend = local(kind, 200);
        assert_eq!(block_on(backend.probe()).billing, Billing::Local);
        let (reply, events) = watch(&backend, &steady("What is the capital of France?"));
        let reply = reply.unwrap();
        assert!(reply.text.contains("Paris") && events.len() > 1, "{reply:?}");
        assert!(reply.usage.input_tokens > 0 && reply.usage.output_tokens > 0, "{reply:?}");
    }
}

#[test]
#[ignore = "needs a llama-server"]
fn a_schema_is_enforced() {
    let schema = json!({
        "type": "object",
        "properties": {"city": {"enum": ["Paris", "Rome"]}},
        "required": ["city"],
        "additionalProperties": false,
    });
    let request = Request { schema: schema.try_into().ok(), ..steady("Name a city.") };
    let reply = ask(&local(Kind::OpenAi, 200), &request).unwrap();
    let reply: testkit::Value = serde_json::from_str(&reply.text).unwrap();
    assert!(reply["city"] == "Paris" || reply["city"] == "Rome", "{reply}");
}

#[test]
#[ignore = "needs a llama-server"]
fn a_cut_off_reply_and_a_prompt_that_is_too_long_are_named() {
    for kind in [Kind::OpenAi, Kind::Anthropic] {
        let failure = |text: &str| ask(&local(kind, 2), &steady(text)).unwrap_err().kind;
        assert_eq!(failure("Describe the sea."), FailureKind::CutOff);
        assert_eq!(failure(&"word ".repeat(300_000)), FailureKind::TooLong);
    }
}
