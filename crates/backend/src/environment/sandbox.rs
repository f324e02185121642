//! The sandboxes in which coding agents run our command.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};

use crate::{Environment, Probe, Readiness};

/// Codex sets it by its policy, even for a command that the user let out of the sandbox.
const CODEX_POLICY: &str = "CODEX_SANDBOX_NETWORK_DISABLED";
/// Set on macOS only for a command that is inside.
const CODEX_SEATBELT: &str = "CODEX_SANDBOX";
const CLAUDE_SANDBOX: &str = "SANDBOX_RUNTIME";

const WAY_OUT: &str = "approve running challenge-plans outside the sandbox (escalated \
                       permissions), or run it in your own terminal";

impl Environment {
    fn is_on(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value != "0")
    }

    /// Inside Codex's sandbox a call would retry for minutes before it failed. On Windows nothing
    /// tells inside from outside, so the call is tried.
    pub(crate) fn require_network(&self) -> Result<(), Probe> {
        let may_be_inside = self.is_on(CODEX_POLICY)
            && !cfg!(windows)
            && (!cfg!(target_os = "macos") || self.is_on(CODEX_SEATBELT));
        let is_denied = || {
            TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
                .is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
        };
        if may_be_inside && is_denied() {
            let detail = "the agent's sandbox blocks the network";
            return Err(Probe::unready(Readiness::NoNetwork, detail, WAY_OUT));
        }
        Ok(())
    }

    /// What to add to a failure that a sandbox could have caused by limiting hosts or writes.
    pub(crate) fn sandbox_advice(&self) -> Option<String> {
        let agent = match (self.is_on(CLAUDE_SANDBOX), cfg!(windows) && self.is_on(CODEX_POLICY)) {
            (true, _) => "Claude Code",
            (_, true) => "Codex",
            _ => return None,
        };
        Some(format!("{agent}'s sandbox may be the cause: {WAY_OUT}"))
    }
}
