//! Asks a question and a follow-up through the library, with your own settings and logins.
//!
//! `cargo run --example ask -- "Should we rewrite this in Rust?"`

use std::io::Write;

use challenge_plans::ask::{self, Chat, Request};
use challenge_plans::record::ask::Intensity;
use challenge_plans::report::{self, Sink};
use challenge_plans::{Options, Session};

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let question = std::env::args().nth(1).ok_or_else(|| anyhow::anyhow!("give a question"))?;
    let mut options = Options::default();
    options.flags.ask.intensity = Some(Intensity::Aggressive);
    let session = Session::open(options).await?;

    let first = ask::run(&session, &Request::new(question)).await?;
    write!(std::io::stdout(), "{}", report::render(&first, Sink::Markdown, 100))?;

    if first.exchange().and_then(|exchange| exchange.judgement()).is_some_and(|j| j.agreement < 50)
    {
        let mut chat = Chat::open(&session).await?;
        chat.resume(&first.id)?;
        let second = chat.ask("Which one measurement would settle this?").await?;
        write!(std::io::stdout(), "{}", report::render(&second, Sink::Markdown, 100))?;
    }
    Ok(())
}
