//! Answers a question, has another family challenge the answer, and judges the two.
//!
//! Who answers, and how hard the challenge is, comes from the session's `ask` settings.
//!
//! ```no_run
//! use challenge_plans_engine::ask::{self, Request};
//! use challenge_plans_engine::{Options, Session};
//!
//! # async fn example() -> Result<(), challenge_plans_engine::Error> {
//! let session = Session::open(Options::default()).await?;
//! let record = ask::run(&session, &Request::new("Should we rewrite this in Rust?")).await?;
//! let synthesis = record.exchange().and_then(|exchange| exchange.judgement());
//! # Ok(())
//! # }
//! ```

mod chat;
mod roles;

use std::path::{Path, PathBuf};

use panel::ask::{self, Job, RoleChoices, Roles, Routing};
use panel::{Limits, Panel, Planned};
use record::ask::{Attachment, Intensity, Role};
use record::{Outcome, Purpose, Record};

pub use chat::{Chat, Pending};

use crate::demo::{Canned, roster};
use crate::{Error, Session, Started};

/// A question, and the files that it is about.
#[derive(Debug, Clone, Default)]
pub struct Request {
    pub question: String,
    pub attachments: Vec<Attachment>,
}

impl Request {
    pub fn new(question: impl Into<String>) -> Self {
        Self { question: question.into(), attachments: Vec::new() }
    }
}

/// Reads files, folders of Markdown files and `-`.
pub fn attachments(
    inputs: &[PathBuf],
    cwd: &Path,
    stdin: impl std::io::Read,
) -> Result<Vec<Attachment>, Error> {
    let documents = crate::inputs::read_background(inputs, cwd, stdin)?;
    Ok(documents.into_iter().map(|file| Attachment { path: file.path, text: file.text }).collect())
}

/// Asks one question, and stores the exchange. The same question on the same day costs no call.
/// A model's failure is no error: it is in the record, beside what the others said.
pub async fn run(session: &Session, request: &Request) -> Result<Record, Error> {
    Chat::single(session, request).await?.ask(&request.question).await
}

/// The calls that [`run`] would start with. It calls no model and stores nothing.
pub async fn preview(session: &Session, request: &Request) -> Result<Vec<Planned>, Error> {
    Chat::single(session, request).await?.plan(&request.question).await
}

/// A sample exchange on bundled replies. It reads no settings and stores nothing.
pub async fn demo() -> Result<Record, Error> {
    let first = Canned(vec![
        (Purpose::Ask(Role::Classifier), include_str!("../assets/demo/ask/intent.json")),
        (Purpose::Ask(Role::Original), include_str!("../assets/demo/ask/answer.md")),
    ]);
    let second = Canned(vec![
        (Purpose::Ask(Role::Challenger), include_str!("../assets/demo/ask/challenge.md")),
        (Purpose::Ask(Role::Judge), include_str!("../assets/demo/ask/judgement.json")),
    ]);
    let started = Started::now();
    let panel = Panel::new(roster(first, second)?, Limits::default(), started.date());
    let roles = Roles::new(&panel.roster, RoleChoices::default()).ok_or_else(roles::nobody)?;
    let job = Job {
        question: "Our Python API is slow under load. Should we rewrite it in Rust?".into(),
        attachments: Vec::new(),
        turns: Vec::new(),
        routing: Routing::Classified { model: None, threshold: 1.0 },
        intensity: Intensity::Moderate,
        persona: None,
        rebut: false,
        language: None,
        repository: None,
        date: started.date(),
        uncached: true,
    };
    let mut exchange = ask::answer(&panel, &roles, &job, &|_, _| {}).await;
    ask::judge(&panel, &roles, &job, &mut exchange).await;
    Ok(Record {
        canned: true,
        ..started.record(Outcome::Ask(Box::new(exchange)), panel.take_log())
    })
}
