//! What every kind of backend must do.

use std::sync::Arc;
use std::time::Duration;

use crate::support::*;

#[derive(Clone, Copy)]
struct Subject {
    kind: Kind,
    is_real: bool,
}

impl Subject {
    fn answering(self, reply: Scripted) -> (Sandbox, Arc<dyn Backend>) {
        let script = move |_: &_| reply.clone();
        let sandbox = if self.is_real { Sandbox::real(script) } else { Sandbox::fake(script) };
        let backend = backend(&sandbox, self.kind);
        (sandbox, backend)
    }

    /// How a call in this mode fails, and how many requests that took.
    fn failing(self, mode: Mode) -> (Failure, usize) {
        let (sandbox, backend) = self.answering(Scripted::fail(mode.clone()));
        let result = ask(&backend, &structured("Hello"));
        assert_tidy(&sandbox);
        (result.expect_err(&format!("{mode:?} must fail")), sandbox.calls().len())
    }

    /// An unknown program can tell us only that it failed.
    fn expected(self, kind: FailureKind) -> FailureKind {
        if self.kind == Kind::Command { FailureKind::Crashed } else { kind }
    }
}

fn a_probe_spends_nothing(subject: Subject) {
    let (sandbox, backend) = subject.answering(Scripted::text(NOTE));
    assert!(sandbox.spawns().is_empty());
    let probe = block_on(backend.probe());
    assert_eq!(probe.readiness, Readiness::Ready, "{probe:?}");
    assert!(sandbox.calls().is_empty() && sandbox.spawns().len() <= 1);
    assert_tidy(&sandbox);
}

fn a_schema_gets_its_reply_in_one_request(subject: Subject) {
    let (sandbox, backend) = subject.answering(Scripted::text(NOTE));
    let request = Request {
        model: Some("other-model".into()),
        ..structured("Review “this” ✓\n\tplease")
    };
    let (reply, events) = watch(&backend, &request);
    let reply = reply.unwrap();
    assert_eq!((reply.text.as_str(), events), (NOTE, vec![]));

    let [call] = &sandbox.calls()[..] else { panic!("{:#?}", sandbox.calls()) };
    let prompt = backend.prompt(&request);
    assert!(call.wants("note") && call.system.contains("Be brief."), "{call:#?}");
    assert!(call.prompt.contains(&request.messages[0].text.joined()), "{call:#?}");
    assert!(call.system.contains(&prompt.system) && call.prompt.contains(&prompt.text));
    assert!(
        !call.spawn.argv.concat().contains("please") && !call.spawn.argv.concat().contains("brief")
    );
    if subject.kind != Kind::Command {
        assert_eq!(reply.usage, Usage { input_tokens: 100, output_tokens: 20 });
        assert_eq!(call.model.as_deref(), Some("other-model"));
    }
    assert_tidy(&sandbox);
}

fn a_conversation_streams_its_prose(subject: Subject) {
    let text = "Première ligne.\n\n第二行 ✓";
    let (sandbox, backend) = subject.answering(Scripted::text(text));
    let turns = ["First question", "First answer", "Second question"];
    let messages =
        vec![Message::user(turns[0]), Message::assistant(turns[1]), Message::user(turns[2])];
    let (reply, events) = watch(&backend, &Request { messages, ..Request::new("", "") });
    assert_eq!(reply.unwrap().text, text);

    let pieces = events.iter().map(|event| match event {
        Event::Text(piece) => piece.as_str(),
        Event::Restart => panic!("{events:?}"),
    });
    assert_eq!(pieces.collect::<String>(), if backend.describe().streams { text } else { "" });
    if backend.describe().streams && subject.kind != Kind::Command {
        assert!(events.len() > 1, "{events:?}");
    }
    let prompt = &sandbox.calls()[0].prompt;
    assert!(turns.map(|turn| prompt.find(turn).unwrap()).is_sorted());
}

fn a_reply_of_the_wrong_shape_is_handed_over_unretried(subject: Subject) {
    for text in ["Looks fine to me.", r#"{"wrong":1}"#] {
        let (sandbox, backend) = subject.answering(Scripted::text(text));
        assert_eq!(ask(&backend, &structured("Hello")).unwrap().text, text);
        assert_eq!(sandbox.calls().len(), 1);
    }
}

fn a_large_prompt_arrives_whole(subject: Subject) {
    let text = "A line of a long plan.\n".repeat(13_000) + "The end.";
    let (sandbox, backend) = subject.answering(Scripted::text(NOTE));
    ask(&backend, &structured(&text)).unwrap();
    assert!(sandbox.calls()[0].prompt.contains(&text));
}

fn an_empty_reply_is_a_failure(subject: Subject) {
    let (_sandbox, backend) = subject.answering(Scripted::text(" "));
    let failure = ask(&backend, &prose("Hello")).unwrap_err();
    assert!(matches!(failure.kind, FailureKind::Malformed | FailureKind::Refused), "{failure:?}");
}

fn a_spent_limit_is_not_retried(subject: Subject) {
    let (failure, requests) = subject.failing(Mode::Limit);
    assert_eq!(requests, 1);
    match (subject.kind, failure.kind) {
        (Kind::Claude | Kind::Codex, FailureKind::Quota { resets_at: Some(_) }) => {
            assert!(failure.message.starts_with("usage limit reached, resets "), "{failure}");
        }
        (Kind::Gemini | Kind::OpenAi | Kind::Anthropic, FailureKind::Quota { .. }) => {}
        (Kind::Copilot | Kind::OpenCode, FailureKind::Quota { .. }) => {}
        (Kind::Command, FailureKind::Crashed) => assert!(failure.message.contains("Limit")),
        _ => panic!("{failure:?}"),
    }
}

fn a_rejected_login_or_request_is_named(subject: Subject) {
    for (mode, kind) in
        [(Mode::Unauthorized, FailureKind::Auth), (Mode::TooLong, FailureKind::TooLong)]
    {
        let (failure, _) = subject.failing(mode);
        assert_eq!(failure.kind, subject.expected(kind), "{failure}");
    }
}

fn a_busy_service_is_tried_at_most_twice(subject: Subject) {
    for mode in [Mode::RateLimited, Mode::ServerError, Mode::Overloaded] {
        let (failure, requests) = subject.failing(mode.clone());
        assert_eq!(failure.kind, subject.expected(FailureKind::Overload), "{failure}");
        assert!(requests <= 2, "{mode:?} took {requests} requests");
    }
}

fn an_unfinished_reply_is_never_a_reply(subject: Subject) {
    let (failure, _) = subject.failing(Mode::MaxTokens);
    assert_eq!(failure.kind, FailureKind::CutOff, "{failure}");
    let (failure, _) = subject.failing(Mode::Cut);
    assert_eq!(failure.kind, subject.expected(FailureKind::Network), "{failure}");
    // Gemini does not say when a reply was refused.
    if subject.kind != Kind::Gemini {
        let (failure, _) = subject.failing(Mode::Refusal);
        // OpenCode drops the text of this kind of refusal, which leaves an empty reply.
        let is_dropped = subject.kind == Kind::OpenCode;
        let kind = if is_dropped { FailureKind::Malformed } else { FailureKind::Refused };
        assert_eq!(failure.kind, subject.expected(kind), "{failure}");
    }
}

fn unfinished_prose_is_never_a_reply(subject: Subject) {
    let mut modes = vec![Mode::Cut];
    // The fake gemini plays a recording, which has no log of why the reply ended.
    if subject.kind != Kind::Gemini || subject.is_real {
        modes.extend([Mode::MaxTokens, Mode::Refusal]);
    }
    for mode in modes {
        let (_sandbox, backend) =
            subject.answering(Scripted::text("This is a rather long answer.").mode(mode));
        ask(&backend, &prose("Hello")).unwrap_err();
    }
}

fn a_stalled_call_times_out(subject: Subject) {
    let (sandbox, backend) = subject.answering(Scripted::fail(Mode::Hang));
    let timeout = Duration::from_millis(if subject.is_real { 3000 } else { 300 });
    let failure = ask(&backend, &Request { timeout, ..prose("Hello") }).unwrap_err();
    assert_eq!(failure.kind, FailureKind::Timeout);
    assert_tidy(&sandbox);
}

fn a_dropped_call_leaves_nothing_behind(subject: Subject) {
    let (sandbox, backend) = subject.answering(Scripted::fail(Mode::Hang));
    let request = prose("Hello");
    let arrived = async {
        while sandbox.calls().is_empty() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    block_on(async {
        tokio::select! {
            result = backend.answer(&request, &|_| {}) => panic!("it ended: {result:?}"),
            () = arrived => {}
        }
    });
    assert_tidy(&sandbox);
}

fn another_model_answering_is_reported(subject: Subject) {
    let (_sandbox, backend) = subject.answering(Scripted::text(NOTE).mode(Mode::Reroute));
    let expected = match subject.kind {
        Kind::Command => None,
        // It never says which model answered.
        Kind::OpenCode => Some("github-copilot/claude-sonnet-5.5"),
        _ => Some("mock-other-model"),
    };
    assert_eq!(ask(&backend, &structured("Hello")).unwrap().model.as_deref(), expected);
}

macro_rules! suite {
    ($(#[$attribute:meta])? $module:ident, $kind:ident, $is_real:literal) => {
        suite!(@ [$(#[$attribute])?] $module, $kind, $is_real:
            a_probe_spends_nothing
            a_schema_gets_its_reply_in_one_request
            a_conversation_streams_its_prose
            a_reply_of_the_wrong_shape_is_handed_over_unretried
            a_large_prompt_arrives_whole
            an_empty_reply_is_a_failure
            a_spent_limit_is_not_retried
            a_rejected_login_or_request_is_named
            a_busy_service_is_tried_at_most_twice
            an_unfinished_reply_is_never_a_reply
            unfinished_prose_is_never_a_reply
            a_stalled_call_times_out
            a_dropped_call_leaves_nothing_behind
            another_model_answering_is_reported
        );
    };
    (@ $attribute:tt $module:ident, $kind:ident, $is_real:literal: $($test:ident)*) => {
        mod $module {
            use super::*;
            $(suite!(@test $attribute $test, $kind, $is_real);)*
        }
    };
    (@test [$(#[$attribute:meta])?] $test:ident, $kind:ident, $is_real:literal) => {
        #[test]
        $(#[$attribute])?
        fn $test() {
            crate::conformance::$test(Subject { kind: Kind::$kind, is_real: $is_real });
        }
    };
}

suite!(claude, Claude, false);
suite!(codex, Codex, false);
suite!(gemini, Gemini, false);
suite!(command, Command, false);
suite!(openai, OpenAi, false);
suite!(anthropic, Anthropic, false);

mod real_clis {
    use super::{Kind, Subject};

    suite! { #[ignore = "needs the pinned CLIs"] claude, Claude, true }
    suite! { #[ignore = "needs the pinned CLIs"] codex, Codex, true }
    suite! { #[ignore = "needs the pinned CLIs"] gemini, Gemini, true }
    suite! { #[ignore = "needs the pinned CLIs"] copilot, Copilot, true }
    suite! { #[ignore = "needs the pinned CLIs"] opencode, OpenCode, true }
}
