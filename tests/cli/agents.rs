//! The hook, the MCP server, and what sets them up.

mod hook;
mod init;
mod mcp;
mod real_clis;

use crate::support::*;

const FIX: &str = "Keep the old database for thirty days after the switch";

fn fixed_plan() -> String {
    PLAN.replace(DELETE, FIX)
}

/// Objects to [`PLAN`], and rules that [`fixed_plan`] fixes it.
fn until_fixed(call: &Call) -> Reply {
    match call.role {
        _ if !call.prompt.contains(FIX) => blocking(call),
        Role::Review => clean(call),
        _ => call.refute(7, FIX),
    }
}

/// A plan of ten steps, and a sandbox whose reviewers find a long-winded problem in each.
fn long_winded() -> (Sandbox, String) {
    let step = |topic: &str| format!("Nobody plans for the {topic} at all");
    let plan: String = TOPICS.iter().map(|topic| format!("- {}.\n", step(topic))).collect();
    let sandbox = sandbox(move |call| match call.role {
        Role::Review => call.review((1..).zip(TOPICS).map(|(line, topic)| {
            let words = format!("{topic} \"{topic}\"\u{1b}✓ ").repeat(100);
            let objection = Objection::new(line, &step(topic), topic).failure(&words);
            Objection { fix: words, ..objection }
        })),
        _ => {
            rule_each(call, |charge| ("confirmed", "high", step(charge["title"].as_str().unwrap())))
        }
    });
    (sandbox, plan)
}

/// Puts the binary on the sandbox's PATH.
fn installed(sandbox: Sandbox) -> Sandbox {
    std::os::unix::fs::symlink(BINARY, sandbox.project().join("../bin/challenge-plans")).unwrap();
    sandbox
}
