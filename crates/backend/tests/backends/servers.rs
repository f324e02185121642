//! The `openai` and `anthropic` backends.

use std::net::TcpListener;
use std::time::{Duration, Instant};

use crate::support::*;

const SERVERS: [Kind; 2] = [Kind::OpenAi, Kind::Anthropic];

fn http(status: u16, headers: &[(&str, &str)], body: impl ToString) -> Scripted {
    let headers = headers.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    Scripted::text(body.to_string()).mode(Mode::Http { status, headers })
}

fn error(status: u16, message: &str) -> Scripted {
    http(status, &[], json!({"error": {"message": message}}))
}

fn outcome(kind: Kind, replies: Vec<Scripted>) -> (Result<Reply, Failure>, Vec<Call>) {
    let sandbox = Sandbox::fake(in_turn(replies));
    (ask(&backend(&sandbox, kind), &structured("Hello")), sandbox.calls())
}

#[test]
fn the_key_and_the_settings_are_sent() {
    for (kind, effort) in SERVERS.into_iter().zip(["/reasoning_effort", "/output_config/effort"]) {
        let sandbox = Sandbox::fake(in_turn(vec![]));
        let settings = config(&sandbox, kind);
        let settings =
            Config { effort: Some("low".into()), max_output_tokens: Some(900), ..settings };
        let request = Request { temperature: Some(0.5), ..structured("Hello") };
        ask(&open(&settings).unwrap(), &request).unwrap();
        let Call { body, credentials, system, .. } = &sandbox.calls()[0];
        assert_eq!(credentials, &[KEY]);
        assert_eq!((&body["max_tokens"], &body["temperature"]), (&json!(900), &json!(0.5)));
        assert_eq!(body.pointer(effort), Some(&json!("low")));
        assert!(system.contains("JSON Schema") && body.to_string().contains("json_schema"));
    }
}

#[test]
fn retry_after_is_obeyed() {
    for kind in SERVERS {
        let start = Instant::now();
        let (reply, calls) = outcome(kind, vec![http(429, &[("retry-after", "1.2")], "Slow down")]);
        assert_eq!((reply.unwrap().text.as_str(), calls.len()), (NOTE, 2));
        assert!(start.elapsed() >= Duration::from_millis(1200));
    }
}

#[test]
fn a_long_retry_after_is_a_limit_with_its_reset_time() {
    let date = [("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")];
    let (reply, calls) = outcome(Kind::OpenAi, vec![http(429, &date, "Slow down")]);
    let FailureKind::Quota { resets_at: Some(time) } = reply.unwrap_err().kind else { panic!() };
    assert!((time.as_second() - 4_102_444_800).abs() < 600 && calls.len() == 1);
}

#[test]
fn a_rejected_extra_is_dropped_for_good() {
    for (kind, field) in [
        (Kind::OpenAi, "response_format"),
        (Kind::OpenAi, "stream_options"),
        (Kind::OpenAi, "temperature"),
        (Kind::Anthropic, "output_config"),
    ] {
        let sandbox = Sandbox::fake(move |call| match call.body.get(field) {
            Some(_) => error(400, &format!("{field}: Extra inputs are not permitted")),
            None => Scripted::text(NOTE),
        });
        let backend = backend(&sandbox, kind);
        let request = Request { temperature: Some(0.5), ..structured("Hello") };
        assert!(ask(&backend, &request).is_ok() && ask(&backend, &request).is_ok());
        assert_eq!(sandbox.calls().len(), 3);
        assert!(sandbox.calls()[2].wants("note"));
    }
}

#[test]
fn a_redirect_is_never_followed() {
    let elsewhere = Sandbox::fake(in_turn(vec![]));
    for (kind, route) in SERVERS.into_iter().zip(["chat/completions", "messages"]) {
        let location = format!("{}/v1/{route}", elsewhere.url());
        let (reply, _) = outcome(kind, vec![http(307, &[("location", &location)], "")]);
        assert!(reply.unwrap_err().message.contains("redirects"));
    }
    assert!(elsewhere.calls().is_empty());
}

#[test]
fn a_key_is_never_shown() {
    for kind in SERVERS {
        let (reply, _) = outcome(kind, vec![error(401, &format!("Incorrect key: {KEY}."))]);
        assert!(reply.unwrap_err().message.contains("401 Incorrect key: [hidden]"));
        let sandbox = Sandbox::fake(in_turn(vec![]));
        let config = Config {
            environment: environment(&sandbox, &[("MY_KEY", KEY)]),
            ..config(&sandbox, kind)
        };
        assert!(!format!("{config:?} {:?}", open(&config).unwrap().describe()).contains(KEY));
    }
}

#[test]
fn a_proxy_is_not_used_for_loopback() {
    let proxy = Sandbox::fake(in_turn(vec![Scripted::fail(Mode::Limit)]));
    let test = "servers::the_key_and_the_settings_are_sent";
    let mut command = proxy.command(std::env::current_exe().unwrap());
    let run = proxy.run_command(command.args(["--exact", test]).env("http_proxy", proxy.url()), "");
    assert!(run.stdout.contains("1 passed") && run.calls.is_empty(), "{}", run.stdout);
}

#[test]
fn a_server_that_does_not_stream_is_understood() {
    let thought = format!("<think>Use {{braces}}.</think>\n{NOTE}");
    let openai = json!({"choices": [{"message": {"content": thought}, "finish_reason": "stop"}]});
    let content = json!([{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": NOTE}]);
    let anthropic = json!({"type": "message", "content": content, "stop_reason": "end_turn"});
    for (kind, body) in SERVERS.into_iter().zip([openai, anthropic]) {
        let (reply, _) =
            outcome(kind, vec![http(200, &[("content-type", "application/json")], body)]);
        assert_eq!(reply.unwrap().text, NOTE);
    }
}

#[test]
fn a_stream_that_never_says_it_is_complete_is_no_reply() {
    let openai = json!({"choices": [{"delta": {"content": NOTE}}]});
    let anthropic = json!({"type": "content_block_delta", "delta": {"text": NOTE}});
    let overloaded = json!({"type": "error", "error": {"message": "Overloaded"}});
    for (kind, event) in SERVERS.into_iter().zip([openai, anthropic]) {
        for (reply, expected) in [
            (http(200, &[], format!("data: {event}\r\n\r\ndata: [DONE]\r\n")), FailureKind::CutOff),
            (http(200, &[], format!("data: {event}\n\ndata:{overloaded}")), FailureKind::Overload),
            (http(200, &[], "<html>Welcome</html>"), FailureKind::Malformed),
            (Scripted::fail(Mode::Flood), FailureKind::Malformed),
            (error(404, "model 'x' not found"), FailureKind::Unusable),
        ] {
            let (reply, calls) = outcome(kind, vec![reply]);
            assert_eq!((reply.unwrap_err().kind, calls.len()), (expected, 1));
        }
    }
}

#[test]
fn a_reply_to_a_prompt_that_the_server_cut_short_is_no_reply() {
    for (prompt_tokens, is_reply) in [(4096, false), (20_000, true)] {
        let choice = json!({"delta": {"content": NOTE}, "finish_reason": "stop"});
        let event = json!({"choices": [choice], "usage": {"prompt_tokens": prompt_tokens}});
        let sandbox = Sandbox::fake(in_turn(vec![http(200, &[], format!("data: {event}\n\n"))]));
        let result = ask(&backend(&sandbox, Kind::OpenAi), &prose(&"word ".repeat(20_000)));
        assert_eq!(result.err().map(|f| f.kind), (!is_reply).then_some(FailureKind::TooLong));
    }
}

#[test]
fn a_probe_says_how_a_server_is_billed_or_what_it_lacks() {
    let sandbox = Sandbox::fake(in_turn(vec![]));
    let closed =
        format!("http://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    for kind in SERVERS {
        let local = config(&sandbox, kind);
        let vendor = Config { base_url: None, ..local.clone() };
        for (config, readiness, billing) in [
            (local.clone(), Readiness::Ready, Billing::Local),
            (
                Config { base_url: Some(closed.clone()), ..local.clone() },
                Readiness::Broken,
                Billing::Unknown,
            ),
            (Config { key: None, ..local }, Readiness::NotLoggedIn, Billing::Unknown),
            (vendor.clone(), Readiness::Ready, Billing::PerToken),
            (
                Config { key: None, api_key_env: None, ..vendor },
                Readiness::NotLoggedIn,
                Billing::Unknown,
            ),
        ] {
            let probe = block_on(open(&config).unwrap().probe());
            assert_eq!((probe.readiness, probe.billing), (readiness, billing), "{config:?}");
        }
    }
}

#[test]
fn errors_that_no_wait_mends_are_not_retried() {
    let spent = FailureKind::Quota { resets_at: None };
    for (status, error, expected) in [
        (429, json!({"message": "Request too large on tokens per min"}), FailureKind::TooLong),
        (
            400,
            json!({"message": "input and `max_tokens` exceed context limit"}),
            FailureKind::TooLong,
        ),
        (429, json!({"code": "credit_balance_exhausted"}), spent),
        (429, json!({"code": "project_spend_limit_exceeded"}), spent),
        (429, json!({"details": {"error_code": "enforced_spend_limit_reached"}}), spent),
        (
            400,
            json!({"message": "Output blocked by content filtering policy"}),
            FailureKind::Refused,
        ),
    ] {
        let (reply, calls) =
            outcome(Kind::OpenAi, vec![http(status, &[], json!({"error": error}))]);
        assert_eq!((reply.unwrap_err().kind, calls.len()), (expected, 1), "{error}");
    }
}

#[test]
fn a_reply_that_lost_a_piece_or_its_shape_is_no_reply() {
    let openai = json!({"choices": [{"delta": {"content": NOTE}, "finish_reason": "stop"}]});
    let anthropic =
        |why| json!({"type": "message", "content": [{"text": NOTE}], "stop_reason": why});
    for (kind, stream) in [
        (Kind::OpenAi, format!("data: {{\"choi\n\ndata: {openai}\n\n")),
        (Kind::Anthropic, format!("data: {{\"typ\n\ndata: {}\n\n", anthropic("end_turn"))),
        (Kind::Anthropic, format!("data: {}\n\n", anthropic("schema_enforcement_failed"))),
    ] {
        let (reply, _) = outcome(kind, vec![http(200, &[], stream)]);
        assert_eq!(reply.unwrap_err().kind, FailureKind::Malformed);
    }
}

#[test]
fn content_may_come_in_parts() {
    let parts = json!([{"type": "thinking", "thinking": []}, {"type": "text", "text": NOTE}]);
    let event = json!({"choices": [{"delta": {"content": parts}, "finish_reason": "stop"}]});
    let (reply, _) = outcome(Kind::OpenAi, vec![http(200, &[], format!("data: {event}\n\n"))]);
    assert_eq!(reply.unwrap().text, NOTE);
}
