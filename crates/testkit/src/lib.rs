//! A mock model server, fake CLIs and a throwaway user, for tests. Unix only.
//!
//! ```
//! use challenge_plans_testkit::{Objection, Reply, Role, Sandbox};
//!
//! let sandbox = Sandbox::fake(|call| match call.role {
//!     Role::Review => call.review([Objection::new(1, "Drop the users table", "No backup")]),
//!     Role::Verify => call.confirm(1, "Drop the users table"),
//!     _ => Reply::text("OK"),
//! });
//! sandbox.write("plan.md", "Drop the users table, then migrate.\n");
//! let run = sandbox.run("codex", &["login", "status"]);
//! assert_eq!((run.code, run.stderr.trim()), (0, "Logged in using ChatGPT"));
//! ```
//!
//! A test on [`Sandbox::real`] is `#[ignore = "needs the pinned CLIs"]` and lives in a module
//! named `real_clis`, so that `cargo test -- --ignored real_clis` runs them all.

mod builders;
mod call;
mod fake;
mod pins;
mod reader;
mod real;
mod reply;
mod sandbox;
mod server;
mod stage;
mod stand_in;

pub use builders::{Objection, Ruling};
pub use call::{Call, Family, Role, Spawn};
pub use real::{API_KEY, CLAUDE_TOKEN, CODEX_TOKEN, GITHUB_TOKEN, NEXT_REFRESH_TOKEN};
pub use reply::{Mode, Reply};
pub use sandbox::{Login, Run, Sandbox, eventually};
pub use serde_json::{Value, json};
