//! Ollama, which drops part of a long prompt unless it is asked in its own way.

use testkit::Value;

use crate::support::*;

fn lines(status: u16, lines: &[Value]) -> Scripted {
    let body: String = lines.iter().map(|line| format!("{line}\n")).collect();
    Scripted::text(body).mode(Mode::Http { status, headers: Vec::new() })
}

fn saying(message: Value, reason: &str) -> Scripted {
    let end = json!({"done": true, "done_reason": reason, "prompt_eval_count": 7, "eval_count": 2});
    lines(200, &[json!({"model": "m", "message": message, "done": false}), end])
}

fn ollama(sandbox: &Sandbox, kind: Kind) -> std::sync::Arc<dyn Backend> {
    let base_url = Some(format!("{}/ollama/v1", sandbox.url()));
    open(&Config { base_url, context_tokens: Some(9000), ..config(sandbox, kind) }).unwrap()
}

#[test]
fn it_is_told_to_drop_nothing_in_any_turn() {
    for kind in [Kind::OpenAi, Kind::Anthropic] {
        let call = json!({"function": {"name": "read", "arguments": {"requests": ["a"]}}});
        let sandbox = Sandbox::fake(in_turn(vec![
            saying(json!({"tool_calls": [call]}), "stop"),
            saying(json!({"content": NOTE}), "stop"),
        ]));
        let reply = ask(&ollama(&sandbox, kind), &with_tools(structured("Hello"))).unwrap();
        assert_eq!((&*reply.text, reply.turns, reply.usage.input_tokens), (NOTE, 2, 14));
        let calls = sandbox.calls();
        for Call { path, body, .. } in &calls {
            assert_eq!(path, "/ollama/api/chat");
            let asked = json!([body["truncate"], body["shift"], body["options"]["num_ctx"]]);
            assert_eq!(asked, json!([false, false, 9000]));
        }
        assert!(calls[1].prompt.contains(r#"turn 1: ["a"]"#));
    }
}

#[test]
fn a_prompt_or_a_reply_that_does_not_fit_is_a_failure() {
    let error = [json!({"error": "the input length exceeds the context length"})];
    for (reply, kind) in [
        (lines(400, &error), FailureKind::TooLong),
        (lines(200, &error), FailureKind::TooLong),
        (saying(json!({"content": "Half"}), "length"), FailureKind::CutOff),
        (lines(200, &[json!({"message": {"content": "Half"}})]), FailureKind::CutOff),
    ] {
        let sandbox = Sandbox::fake(in_turn(vec![reply]));
        assert_eq!(ask(&ollama(&sandbox, Kind::OpenAi), &prose("Hello")).unwrap_err().kind, kind);
    }
}

#[test]
#[ignore = "needs Ollama, with a model named `local`"]
fn a_real_one_answers_and_refuses_a_prompt_that_is_a_little_too_long() {
    let base_url = std::env::var("CHALLENGE_PLANS_TEST_OLLAMA_URL").ok();
    assert!(base_url.is_some(), "the variable gives Ollama's address");
    let (model, context_tokens) = (Some("local".into()), Some(2048));
    let backend = open(&Config { model, base_url, context_tokens, ..Config::new(Kind::OpenAi) });
    let (backend, city) = (backend.unwrap(), json!({"enum": ["Paris", "Rome"]}));
    let schema = json!({"type": "object", "properties": {"city": city}, "required": ["city"]});
    let request = Request { schema: schema.try_into().ok(), ..prose("Name a city.") };
    let reply = ask(&backend, &request).unwrap();
    let answer: Value = serde_json::from_str(&reply.text).unwrap();
    assert!(answer["city"].is_string() && reply.usage.input_tokens > 0, "{reply:?}");
    let failure = ask(&backend, &prose(&"word ".repeat(2500))).unwrap_err();
    assert_eq!(failure.kind, FailureKind::TooLong, "{failure}");
}
