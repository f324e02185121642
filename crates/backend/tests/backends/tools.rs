//! Every backend that reads serves the request's tools, and says when it could not.

use crate::support::*;

const CLIS: [Kind; 3] = [Kind::Claude, Kind::Codex, Kind::Gemini];
/// These have no fakes.
const ONLY_REAL: [Kind; 2] = [Kind::Copilot, Kind::OpenCode];
const SERVERS: [Kind; 2] = [Kind::OpenAi, Kind::Anthropic];

type Script = fn(&Call) -> Scripted;

fn reading_twice(call: &Call) -> Scripted {
    let uses = [("read", json!({"path": "a"})), ("read", json!({"path": "b"}))];
    call.next_use(&uses).unwrap_or_else(|| Scripted::text(NOTE))
}

fn never_answering(call: &Call) -> Scripted {
    Scripted::using("read", json!({"path": call.tool_results.len().to_string()}))
}

fn assert_results_arrive_whole(sandbox: fn(Script) -> Sandbox, kind: Kind) {
    let sandbox = sandbox(reading_twice);
    let reply = ask(&backend(&sandbox, kind), &with_tools(structured("Hello"))).unwrap();
    assert_eq!((&*reply.text, reply.turns, reply.without_tools), (NOTE, 3, None), "{kind}");
    let results = sandbox.calls().pop().unwrap().tool_results;
    assert!(results[0].contains("turn 1: [{\"path\":\"a\"}] é"), "{kind}: {:.200}", results[0]);
    assert!(results[1].contains("turn 2:") && results[1].contains("xEND"), "{kind}");
    assert!(results[1].len() >= ToolResult::MOST_BYTES, "{kind}");
    assert_tidy(&sandbox);
}

fn assert_endless_reading_is_stopped(sandbox: fn(Script) -> Sandbox, kind: Kind) {
    let sandbox = sandbox(never_answering);
    let failure = ask(&backend(&sandbox, kind), &with_tools(structured("Hello"))).unwrap_err();
    assert_eq!(failure.kind, FailureKind::CutOff, "{kind}: {failure}");
    assert_eq!(sandbox.calls().len(), MOST_TURNS as usize + 1, "{kind}");
    assert_tidy(&sandbox);
}

#[test]
fn results_reach_the_model_whole() {
    for kind in CLIS.into_iter().chain(SERVERS) {
        assert_results_arrive_whole(Sandbox::fake, kind);
    }
}

#[test]
fn a_model_that_never_stops_reading_is_stopped() {
    for kind in CLIS.into_iter().chain(SERVERS) {
        assert_endless_reading_is_stopped(Sandbox::fake, kind);
    }
}

#[test]
fn the_tokens_of_every_turn_are_counted() {
    for kind in SERVERS {
        let sandbox = Sandbox::fake(reading_twice);
        let usage = ask(&backend(&sandbox, kind), &with_tools(prose("Hello"))).unwrap().usage;
        assert_eq!((usage.input_tokens, usage.output_tokens), (300, 60), "{kind}");
    }
}

#[test]
fn a_codex_that_rejects_our_server_answers_without_it_and_says_so() {
    let sandbox = Sandbox::fake(reading_twice);
    sandbox.forget_flag("mcp_servers.repo");
    let reply = ask(&backend(&sandbox, Kind::Codex), &with_tools(structured("Hello"))).unwrap();
    assert_eq!(reply.without_tools.as_deref(), Some("its reading tools did not start"));
    assert_eq!(sandbox.calls().len(), 1);
}

#[test]
fn a_claude_that_was_not_offered_our_tools_says_so() {
    let sandbox = Sandbox::fake(|_| {
        let stdout = Sandbox::recording("claude", "ok.jsonl");
        Scripted::text(stdout).mode(Mode::Raw { code: 0, stderr: String::new() })
    });
    let reply = ask(&backend(&sandbox, Kind::Claude), &with_tools(structured("Hello"))).unwrap();
    assert!(reply.without_tools.is_some());
}

#[test]
fn a_server_that_rejects_tools_answers_without_them_and_says_so() {
    let sandbox = Sandbox::fake(|call| match call.tools.is_empty() {
        true => Scripted::text(NOTE),
        false => Scripted::json(json!({"error": {"message": "gemma does not support tools"}}))
            .mode(Mode::Http { status: 400, headers: Vec::new() }),
    });
    let reply = ask(&backend(&sandbox, Kind::OpenAi), &with_tools(structured("Hello"))).unwrap();
    assert_eq!(reply.without_tools.as_deref(), Some("its server rejects tools"));
    assert!(sandbox.calls()[1].body.get("response_format").is_some());
}

#[test]
fn signed_thinking_goes_back_with_the_calls_that_it_led_to() {
    let content = json!([
        {"type": "thinking", "thinking": "Hm.", "signature": "s"},
        {"type": "tool_use", "id": "a", "name": "read", "input": {"requests": []}},
        {"type": "tool_use", "id": "b", "name": "read", "input": {}},
    ]);
    let message = json!({"type": "message", "content": content, "stop_reason": "tool_use"});
    let headers = vec![("content-type".to_owned(), "application/json".to_owned())];
    let whole = Scripted::json(message).mode(Mode::Http { status: 200, headers });
    let sandbox = Sandbox::fake(in_turn(vec![whole]));
    let reply = ask(&backend(&sandbox, Kind::Anthropic), &with_tools(prose("Hello"))).unwrap();
    let second = sandbox.calls().pop().unwrap();
    assert_eq!((reply.turns, &second.body["messages"][1]["content"]), (2, &content));
    assert!(second.tool_results.iter().map(|result| &result[..6]).eq(["turn 1"; 2]));
}

mod real_clis {
    use super::*;

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn results_reach_the_model_whole() {
        CLIS.into_iter().for_each(|kind| assert_results_arrive_whole(Sandbox::real, kind));
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn copilot_and_opencode_read_whole_results_and_are_stopped() {
        for kind in ONLY_REAL {
            assert_results_arrive_whole(Sandbox::real, kind);
            assert_endless_reading_is_stopped(Sandbox::real, kind);
        }
    }

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn a_model_that_never_stops_reading_is_stopped() {
        CLIS.into_iter().for_each(|kind| assert_endless_reading_is_stopped(Sandbox::real, kind));
    }
}
