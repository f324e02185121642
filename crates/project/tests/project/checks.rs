use std::time::Duration;

use challenge_plans_project::checks::{self, Outcome};
use verdict::CheckStatus::{Errored, Failed, Passed, TimedOut};

use crate::folder::Folder;

async fn run(command: &str) -> Outcome {
    let folder = Folder::new();
    folder.write("here", "");
    checks::run(command, folder.path(), Duration::from_secs(120), &Default::default()).await
}

#[tokio::test]
async fn the_status_follows_the_command() {
    for (command, status, exit_code) in [
        ("test -f here && test -n \"$CARGO_MANIFEST_DIR\"", Passed, Some(0)),
        ("read line", Failed, Some(1)),
        ("exit 3", Failed, Some(3)),
        ("kill -9 $$", Failed, Some(137)),
        ("./no-such-program", Errored, Some(127)),
        (" ", Errored, None),
    ] {
        let outcome = run(command).await;
        assert_eq!((outcome.status, outcome.exit_code), (status, exit_code), "{command}");
    }
}

#[tokio::test]
async fn a_slow_command_times_out() {
    let outcome = checks::run(
        "sleep 600",
        Folder::new().path(),
        Duration::from_millis(50),
        &Default::default(),
    )
    .await;
    assert_eq!((outcome.status, outcome.exit_code), (TimedOut, None));
}

#[tokio::test]
async fn the_tail_has_both_streams_in_order_whatever_their_bytes() {
    let outcome = run(r"yes 好 | head -n 50000; echo one; echo two >&2; printf '\377'").await;
    assert_eq!(outcome.output_tail.chars().count(), 4000);
    assert!(outcome.output_tail.ends_with("好\none\ntwo\n\u{FFFD}"));
}
