//! Runs the product on a checkout, with two families whose replies come from an exchange.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use backend::{Backend, Description, Event, Failure, FailureKind, Probe, Reply, Request};
use engine::demo::Canned;
use engine::review::Instructions;
use engine::target::{GitRevision, Selection, Target};
use engine::{Options, Session, review, revise};
use panel::{Member, Roster};
use project::dirs::UserDirs;
use project::settings::Layer;
use record::{Purpose, Record};
use verdict::Profile;

use super::case::{Case, Subject};
use super::exchange::{Exchange, Prompt, Role};
use crate::wire;

/// Made up, because one model may answer for both.
const FAMILIES: [&str; 2] = ["family-a", "family-b"];
/// A run that has written no prompt for this long has asked all that it can. Should it be cut
/// short, the next run writes the rest.
const QUIET: Duration = Duration::from_millis(300);

/// What the calls of one run have in common.
pub(super) struct Run {
    exchange: Arc<Exchange>,
    profile: Profile,
    accepts_reworded: bool,
    seats: Mutex<Seats>,
}

#[derive(Default)]
struct Seats {
    calls: HashMap<String, usize>,
    /// From here on, a prompt depends on earlier replies, and no other wording can stand for it.
    is_past_first_reading: bool,
}

struct Seated {
    run: Arc<Run>,
    family: &'static str,
}

impl Run {
    pub fn new(exchange: Arc<Exchange>, profile: Profile, accepts_reworded: bool) -> Arc<Self> {
        Arc::new(Self { exchange, profile, accepts_reworded, seats: Mutex::default() })
    }

    fn prompt<'a>(&self, family: &'a str, request: &'a Request) -> Prompt<'a> {
        let role = match request.purpose {
            Purpose::Verify => Role::Verify,
            Purpose::Edit => Role::Edit,
            _ => Role::Review,
        };
        let persona = wire::persona(&request.purpose);
        let seat = format!("{}.{family}.{}", self.profile, persona.unwrap_or(role.as_str()));
        let mut seats = self.seats.lock().unwrap_or_else(PoisonError::into_inner);
        seats.is_past_first_reading |= persona.is_none();
        let is_first_reading = !seats.is_past_first_reading;
        let number = seats.calls.entry(seat.clone()).or_default();
        *number += 1;
        Prompt {
            role,
            family,
            slot: if is_first_reading { format!("{seat}-{number}") } else { seat },
            accepts_reworded: self.accepts_reworded && is_first_reading,
            system: &request.system,
            text: wire::text(request),
            schema: wire::schema(request),
            may_read: request.tools.is_some(),
        }
    }

    fn options(self: &Arc<Self>) -> anyhow::Result<Options> {
        let member = |family: &'static str| {
            let backend = Arc::new(Seated { run: self.clone(), family });
            anyhow::Ok(Member::new(family, family.parse()?, backend))
        };
        let flags = Layer {
            profile: Some(self.profile),
            history: Some(false),
            // A call that waits must not hold up another.
            jobs: NonZeroUsize::new(panel::Limits::default().max_calls),
            ..Layer::default()
        };
        // Never created, so that no setting or reviewer of the user's changes the measurement.
        let nowhere = self.exchange.folder().join("no-settings");
        Ok(Options {
            dirs: Some(UserDirs { config: nowhere.clone(), data: nowhere }),
            cwd: Some(self.exchange.checkout().into()),
            flags,
            roster: Some(Roster(FAMILIES.into_iter().map(member).collect::<Result<_, _>>()?)),
            ..Options::default()
        })
    }

    /// None if `work` waits for a reply.
    async fn until_waiting(
        &self,
        work: impl Future<Output = Result<Record, engine::Error>>,
    ) -> anyhow::Result<Option<Record>> {
        let mut work = std::pin::pin!(work);
        loop {
            let before = self.exchange.waiting().len();
            match tokio::time::timeout(QUIET, &mut work).await {
                Ok(record) => return Ok(Some(record?)),
                Err(_) if before > 0 && before == self.exchange.waiting().len() => return Ok(None),
                Err(_) => {}
            }
        }
    }

    pub async fn review(self: &Arc<Self>, case: &Case) -> anyhow::Result<Option<Record>> {
        let selection = match &case.key.subject {
            Subject::Change { .. } => Selection::Change {
                revision: GitRevision::Commit("HEAD".into()),
                paths: Vec::new(),
            },
            Subject::Document { path } => Target::read(
                std::slice::from_ref(path),
                self.exchange.checkout(),
                std::io::empty(),
            )?
            .into(),
        };
        let instructions = Instructions { kind: Some(case.key.kind), ..Instructions::default() };
        let (session, request) =
            selection.resolve(instructions, self.options()?, Session::open).await?;
        self.until_waiting(review::run(&session, &request)).await
    }

    /// The checkout stays as it is.
    pub async fn revise(self: &Arc<Self>, case: &Case) -> anyhow::Result<Option<Record>> {
        let Subject::Document { path } = &case.key.subject else {
            anyhow::bail!("a change cannot be revised; name plans")
        };
        let session = Session::open(self.options()?).await?;
        let mut request = revise::Request::read(path, &session.cwd, std::io::empty())?;
        request.review.instructions.kind = Some(case.key.kind);
        self.until_waiting(revise::run(&session, &request)).await
    }
}

#[backend::async_trait]
impl Backend for Seated {
    fn describe(&self) -> Description {
        let canned = Canned(Vec::new()).describe();
        Description { reads_repository: true, context_tokens: 200_000, ..canned }
    }

    async fn probe(&self) -> Probe {
        Canned(Vec::new()).probe().await
    }

    fn prompt(&self, request: &Request) -> backend::Prompt {
        Canned(Vec::new()).prompt(request)
    }

    async fn answer(
        &self,
        request: &Request,
        _: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        match self.run.exchange.reply(&self.run.prompt(self.family, request)) {
            Ok(Some(text)) => Ok(Reply { text, ..Reply::default() }),
            // A failure would move the seat, or send half of the objections to a verifier.
            Ok(None) => std::future::pending().await,
            Err(error) => Err(Failure::new(FailureKind::Refused, format!("{error:#}"))),
        }
    }
}
