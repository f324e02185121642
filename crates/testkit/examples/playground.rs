//! Keeps a sandbox with fake CLIs alive until Enter is pressed, for trying the binary by hand.
//!
//! Reviewers object to the one line of `plan.md` that drops a table, and verifiers agree.

use std::io::{self, Write};
use std::time::Duration;

use challenge_plans_testkit::{Objection, Reply, Role, Sandbox};

const FLAW: &str = "Drop the old users table";

fn main() -> io::Result<()> {
    let sandbox = Sandbox::fake(|call| {
        let objection = Objection::new(3, FLAW, "The table is dropped before it is copied");
        let reply = match call.role {
            Role::Review => call.review(call.mentions(FLAW).then_some(objection)),
            Role::Verify => call.confirm(3, FLAW),
            Role::Vote => call.ballot(&[]),
            Role::Other | Role::Prose => Reply::text("This is a scripted reply."),
        };
        reply.after(Duration::from_secs(2))
    });
    sandbox.write("plan.md", format!("# Move the users\n\n1. {FLAW}.\n2. Copy its rows over.\n"));

    let variables = sandbox.variables().into_iter().map(|(name, value)| format!("{name}={value}"));
    let (project, variables) = (sandbox.project(), variables.collect::<Vec<_>>().join(" "));
    let shell = format!("cd {} && env -i TERM=$TERM {variables} bash --norc", project.display());
    writeln!(io::stdout(), "In another terminal:\n\n{shell}\n\nPress Enter here to finish.")?;
    io::stdin().read_line(&mut String::new()).map(drop)
}
