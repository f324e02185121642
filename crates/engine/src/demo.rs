//! The real pipeline on bundled replies, for someone with no login.

use std::sync::Arc;

use backend::{
    Backend, Billing, Description, Event, Failure, FailureKind, Probe, Prompt, Readiness, Reply,
    Request,
};
use panel::review::{self, Job};
use panel::{Limits, Member, Panel, Roster};
use record::{Outcome, Purpose, Record};
use verdict::{Artifact, ArtifactType, Document};

use crate::{Error, Started};

const PLAN: &str = include_str!("../assets/demo/plan-sample.md");

/// A backend with a reply for each purpose.
pub struct Canned(pub Vec<(Purpose, &'static str)>);

#[backend::async_trait]
impl Backend for Canned {
    fn describe(&self) -> Description {
        Description {
            model: None,
            effort: None,
            context_tokens: 128_000,
            streams: false,
            reads_repository: false,
            fingerprint: "canned".into(),
        }
    }

    async fn probe(&self) -> Probe {
        Probe {
            readiness: Readiness::Ready,
            billing: Billing::Local,
            detail: "canned".into(),
            fix: None,
        }
    }

    fn prompt(&self, request: &Request) -> Prompt {
        let text = request.messages.iter().map(|message| &*message.text).collect();
        Prompt { system: request.system.clone(), text }
    }

    async fn answer(
        &self,
        request: &Request,
        _: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        let found = self.0.iter().find(|(purpose, _)| *purpose == request.purpose);
        let (_, reply) = found
            .ok_or_else(|| Failure::new(FailureKind::Refused, "the demo has no reply to this"))?;
        Ok(Reply { text: (*reply).into(), ..Reply::default() })
    }
}

/// Two made-up families, so that no vendor is given words that it never said.
pub fn roster(first: Canned, second: Canned) -> Result<Roster, Error> {
    let member = |name: &str, canned: Canned| {
        Ok(Member::new(name, name.parse().map_err(Error::input)?, Arc::new(canned)))
    };
    Ok(Roster(vec![member("sample-a", first)?, member("sample-b", second)?]))
}

/// Reviews the sample plan. It reads no settings and stores nothing.
pub async fn review() -> Result<Record, Error> {
    let first = Canned(vec![
        (Purpose::Review("feasibility".into()), include_str!("../assets/demo/feasibility.json")),
        (
            Purpose::Review("goal-alignment".into()),
            include_str!("../assets/demo/goal-alignment.json"),
        ),
        (Purpose::Verify, include_str!("../assets/demo/rulings-a.json")),
    ]);
    let second = Canned(vec![
        (Purpose::Review("risk".into()), include_str!("../assets/demo/risk.json")),
        (Purpose::Verify, include_str!("../assets/demo/rulings-b.json")),
    ]);
    let started = Started::now();
    let documents = [Document::new("plan-sample.md", PLAN)];
    let artifact = Artifact::new(ArtifactType::Plan, &documents, &[]).map_err(Error::input)?;
    let job = Job::new("plan-sample.md", artifact, review::artifact_hash(&documents));
    let panel = Panel::new(roster(first, second)?, Limits::default(), started.date());
    let review = review::run(&panel, &job).await.conclude(Vec::new());
    Ok(Record {
        canned: true,
        ..started.record(Outcome::Review(Box::new(review)), panel.take_log())
    })
}
