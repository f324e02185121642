use crate::support::*;

#[test]
fn doctor_spends_nothing_and_gives_the_fix() {
    let sandbox = sandbox(clean).with("codex", Login::LoggedOut);
    let run = sandbox.cli("doctor --sink json");
    let report = run.json();
    assert_eq!((run.code, run.calls.len(), &report["cross_family"]), (0, 0, &json!(false)));
    let [claude, codex] = [&report["backends"][0], &report["backends"][1]];
    assert_eq!(
        [&claude["state"], &claude["billing"], &claude["family"], &codex["state"]],
        ["ready", "subscription", "claude", "not_logged_in"]
    );
    assert!(claude["version"].as_str().unwrap().starts_with("2."));
    assert_says(&sandbox.cli("doctor").stdout, "codex login");
    assert_says(&sandbox.cli("doctor gemini").stdout, "no longer serves free");
    sandbox.set("codex", Login::Ready);
    assert_says(&sandbox.cli("doctor").stdout, "Cross-family verification is possible");
}

#[test]
fn with_nothing_ready_it_exits_1() {
    let run =
        sandbox(clean).with("claude", Login::ApiKey).with("codex", Login::Missing).cli("doctor");
    assert_eq!(run.code, 1);
    ["would bill an API", "not installed", "challenge-plans demo"]
        .iter()
        .for_each(|words| assert_says(&run.stdout, words));
}

#[test]
fn live_makes_one_call_to_each_and_finds_an_expired_login() {
    let sandbox = sandbox(|call| {
        if call.family == Family::Gpt { Reply::fail(Mode::Unauthorized) } else { Reply::text("OK") }
    });
    let run = sandbox.cli("doctor --live --sink json");
    assert_eq!((run.calls.len(), &run.json()["ready_families"]), (2, &json!(["claude"])));
    let one = sandbox.cli("doctor codex --live");
    assert_eq!((one.code, one.calls.len()), (1, 1));
    assert_refused(&sandbox.cli("doctor codx"), "codex");
}
