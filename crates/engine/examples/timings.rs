//! Times each entry point of the library on the plan that is named.
//!
//! The benchmark runs it among fake CLIs. Run by hand, it would spend your quota.

use std::error::Error;
use std::io::Write;
use std::time::Instant;

use challenge_plans_engine::record::ask::Attachment;
use challenge_plans_engine::report::{self, Sink};
use challenge_plans_engine::{Options, Session, ask, review, solve, weigh};

async fn timed<T>(name: &str, work: impl Future<Output = T>) -> T {
    let start = Instant::now();
    let value = work.await;
    let _ = writeln!(std::io::stdout(), "{name}\t{:.1}", start.elapsed().as_secs_f64() * 1e3);
    value
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let plan = std::fs::read_to_string(std::env::args().nth(1).ok_or("name a plan")?)?;
    let session = timed("`Session::open`", Session::open(Options::default())).await?;

    let request = review::Request::text("plan.md", &plan);
    timed("`review::preview`", review::preview(&session, &request)).await?;
    let record = timed("`review::run`", review::run(&session, &request)).await?;
    let again = timed("The same again", review::run(&session, &request)).await?;
    assert!(record.review().is_some_and(|review| review.complete) && again.replay_of.is_some());
    let render =
        async { Sink::ALL.iter().all(|&sink| !report::render(&record, sink, 100).is_empty()) };
    assert!(timed("`report::render`, in every sink", render).await);

    let request = weigh::Request::new("Which?", ["Kafka", "SQS"]);
    let record = timed("`weigh::run`", weigh::run(&session, &request)).await?;
    assert!(record.weighing().is_some_and(|weighing| weighing.recommendation().is_some()));

    let mut request = ask::Request::new("Why?");
    request.attachments.push(Attachment { path: "plan.md".into(), text: plan });
    let record = timed("`ask::run`", ask::run(&session, &request)).await?;
    assert!(record.calls.iter().any(|call| call.reply.is_some()));

    let (config, request) =
        (solve::Config::load(None, &session.cwd)?, solve::Request::new("Announce"));
    let record = timed("`solve::run`", solve::run(&session, &config, &request)).await?;
    assert!(record.solution().is_some_and(|solution| solution.text().is_some()));
    Ok(())
}
