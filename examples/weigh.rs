//! Weighs the sample options through the library. It uses your own logins, for 4 to 6 calls.

use std::io::Write;

use challenge_plans::report::{self, Sink};
use challenge_plans::weigh::{self, Request};
use challenge_plans::{Options, Session};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let request = Request::parse(include_str!("options-sample.yaml"), "options-sample.yaml")?;
    let session = Session::open(Options::default()).await?;
    let record = weigh::run(&session, &request).await?;

    let mut out = std::io::stdout();
    match record.weighing().and_then(|weighing| weighing.recommendation()) {
        Some(winner) => writeln!(out, "Go with {}.\n", winner.id)?,
        None => writeln!(out, "The vote did not settle it.\n")?,
    }
    Ok(write!(out, "{}", report::render(&record, Sink::Markdown, 100))?)
}
