//! The pinned CLIs, against the mock server.

use super::*;

#[test]
#[ignore = "needs the pinned CLIs"]
fn either_cli_can_play_every_role_of_a_chat() {
    for family in ["claude", "gpt"] {
        let sandbox = Sandbox::real(usual);
        let mut command = sandbox.command(BINARY);
        command.args(["chat", "--families", family, "--sink", "markdown"]);
        let run = sandbox.run_command(&mut command, "Apples?\nBeans?\n");
        assert_eq!((run.stdout.matches(SYNTHESIS).count(), run.calls.len()), (2, 8), "{run:?}");
        assert!(call(&run.calls, Job::Original).mentions("Apples?"));
    }
}
