//! The real pipeline on bundled replies, for someone with no login.

use std::sync::Arc;

use backend::{Backend, Description, Event, Failure, FailureKind, Reply, Request, ToolCall};
use panel::review::{self, Job};
use panel::{Files, Limits, Member, Panel, Repository, Roster};
use record::{Key, Lookup, Outcome, Purpose, Record, Served};
use serde_json::json;
use verdict::{Artifact, ArtifactType, Document};

use crate::{Error, Started};

const CODE_PATH: &str = "app/sessions.py";
const CODE: &str = include_str!("../assets/demo/sessions/sessions.py");

/// A bundled plan, with its replies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sample {
    /// A plan that one line of code breaks.
    Sessions,
    /// A plan that has nothing to do with code.
    Trip,
}

/// The sample's repository, which has one file.
struct SampleTree;

impl Files for SampleTree {
    fn look(&self, lookup: &Lookup, most_bytes: usize) -> (String, Served) {
        let served = Served {
            lookup: lookup.clone(),
            most_bytes,
            bytes: CODE.len(),
            digest: Key::of(&CODE),
            paths: vec![CODE_PATH.into()],
            refused: false,
        };
        (CODE.into(), served)
    }

    fn file(&self, path: &str) -> Option<(String, Arc<str>)> {
        (path == CODE_PATH).then(|| (CODE_PATH.into(), CODE.into()))
    }
}

/// A backend with a reply for each purpose.
pub struct Canned(pub Vec<(Purpose, &'static str)>);

#[backend::async_trait]
impl Backend for Canned {
    fn describe(&self) -> Description {
        Description { reads_repository: true, ..Description::in_process("canned") }
    }

    async fn answer(
        &self,
        request: &Request,
        _: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        if let Some(tools) = &request.tools {
            let arguments = json!({"requests": [{"path": CODE_PATH}]});
            tools.call(ToolCall { name: "read".into(), arguments, turn: 1 }).await;
        }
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

/// The two backends of the sample in this folder of `assets/demo`.
macro_rules! backends {
    ($folder:literal) => {{
        let review = |persona: &str| Purpose::Review(persona.into());
        let first = vec![
            (review("feasibility"), backends!($folder, "feasibility")),
            (review("goal-alignment"), backends!($folder, "goal-alignment")),
            (Purpose::Verify, backends!($folder, "rulings-a")),
        ];
        let second = vec![
            (review("risk"), backends!($folder, "risk")),
            (Purpose::Verify, backends!($folder, "rulings-b")),
        ];
        (Canned(first), Canned(second))
    }};
    ($folder:literal, $reply:literal) => {
        include_str!(concat!("../assets/demo/", $folder, "/", $reply, ".json"))
    };
}

/// Reviews a sample plan. It reads no settings and stores nothing.
pub async fn review(sample: Sample) -> Result<Record, Error> {
    let (name, plan, (first, second)) = match sample {
        Sample::Sessions => {
            ("plan.md", include_str!("../assets/demo/sessions/plan.md"), backends!("sessions"))
        }
        Sample::Trip => (
            "plan-sample.md",
            include_str!("../assets/demo/trip/plan-sample.md"),
            backends!("trip"),
        ),
    };
    let started = Started::now();
    let documents = [Document::new(name, plan)];
    let artifact = Artifact::new(ArtifactType::Plan, &documents, &[]).map_err(Error::input)?;
    let mut job = Job::new(name, artifact, review::artifact_hash(&documents));
    job.repository = (sample == Sample::Sessions).then(|| Repository::new(SampleTree));
    let panel = Panel::new(roster(first, second)?, Limits::default(), started.date());
    let review = review::run(&panel, &job).await.conclude(Vec::new());
    Ok(Record {
        canned: true,
        ..started.record(Outcome::Review(Box::new(review)), panel.take_log())
    })
}
