//! Runs the tasks of a batch file, a few at a time. A second run pays for none that finished.
//!
//! `cargo run --example solve_batch -- examples/tasks.yaml`

use std::io::Write;

use challenge_plans::report::solve::batch::Tally;
use challenge_plans::solve::{self, Config, Request};
use challenge_plans::{Options, Session};

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let file = std::env::args().nth(1).unwrap_or("examples/tasks.yaml".into());
    let requests = solve::read_tasks(file.as_ref(), &Request::new(""))?;
    let session = Session::open(Options::default()).await?;
    let config = Config::load(None, &session.cwd)?;
    let records = solve::batch(&session, &config, &requests, |request, record| {
        let _ = writeln!(std::io::stderr(), "{:?} is stored as run {}", request.id, record.id);
    })
    .await?;
    let tasks: Vec<_> = requests.iter().map(|request| &*request.id).zip(&records).collect();
    Ok(writeln!(std::io::stdout(), "{}", Tally::of(&tasks))?)
}
