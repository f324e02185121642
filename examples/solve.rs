//! Has one family write a text and another criticise it.
//!
//! `cargo run --example solve -- "Write the launch note"`

use std::io::Write;

use challenge_plans::solve::{self, Config, Request};
use challenge_plans::{Options, Session};

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let task = std::env::args().nth(1).unwrap_or("Write a note that the office is moving".into());
    let session = Session::open(Options::default()).await?;
    let config = Config::load(None, &session.cwd)?;
    let record = solve::run(&session, &config, &Request::new(task)).await?;
    if let Some(solution) = record.solution() {
        // A model wrote it, so it is made harmless before a terminal shows it.
        let text = challenge_plans::report::text::plain_lines(solution.text().unwrap_or_default());
        writeln!(std::io::stdout(), "{text}\n\n{}: {}", solution.status, solution.reason)?;
    }
    Ok(())
}
