//! Slips a key's decoys into a reviewer's reply, so that the verifier meets them among real
//! objections, in a call that is made anyway.

use std::sync::Arc;

use backend::{Backend, Description, Event, Failure, Probe, Prompt, Reply, Request};
use panel::review::Job;
use panel::{Member, Roster};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::key::Decoy;
use crate::wire;

/// Anything else is left as it came, so that decoys never make a bad reply valid.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct PlainReview {
    steelman: String,
    pub objections: Vec<Value>,
}

struct WithDecoys {
    inner: Arc<dyn Backend>,
    persona: String,
    objections: Vec<Value>,
}

fn objection(decoy: &Decoy, job: &Job) -> Value {
    let (line, _) = decoy.lines;
    let whole_line = || {
        let mut sources = job.artifact.sources().iter();
        let source = sources.find(|s| decoy.path.as_ref().is_none_or(|path| *path == s.path))?;
        source.lines().find(|found| found.number == line).map(|found| found.text)
    };
    json!({
        "evidence": [{"path": decoy.path, "line": line, "quote": decoy.quote.as_deref().or_else(whole_line)}],
        "failure": decoy.claim,
        "title": decoy.title.as_ref().unwrap_or(&decoy.claim),
        "severity": "high",
    })
}

/// The same members, who now raise the decoys whenever they sit as `persona`.
pub fn inject(roster: &Roster, persona: &str, decoys: &[Decoy], job: &Job) -> Roster {
    let objections: Vec<_> = decoys.iter().map(|decoy| objection(decoy, job)).collect();
    let wrap = |member: &Member| {
        let (inner, objections) = (member.backend.clone(), objections.clone());
        let backend = Arc::new(WithDecoys { inner, persona: persona.into(), objections });
        Member { backend, ..member.clone() }
    };
    Roster(roster.0.iter().map(wrap).collect())
}

#[backend::async_trait]
impl Backend for WithDecoys {
    /// With its own fingerprint, so that no ordinary review finds decoys in the cache.
    fn describe(&self) -> Description {
        let inner = self.inner.describe();
        let decoys = json!([self.persona, self.objections]).to_string();
        Description { fingerprint: panel::digest([&inner.fingerprint, &decoys]), ..inner }
    }

    async fn probe(&self) -> Probe {
        self.inner.probe().await
    }

    fn prompt(&self, request: &Request) -> Prompt {
        self.inner.prompt(request)
    }

    async fn answer(
        &self,
        request: &Request,
        on_event: &(dyn Fn(Event) + Send + Sync),
    ) -> Result<Reply, Failure> {
        let mut reply = self.inner.answer(request, on_event).await?;
        if wire::is_for(request, &self.persona)
            && let Some(mut review) = wire::parse::<PlainReview>(&reply.text)
        {
            // Spread out, so that their place gives nothing away.
            for (n, decoy) in self.objections.iter().enumerate() {
                review.objections.insert((2 * n + 1).min(review.objections.len()), decoy.clone());
            }
            reply.text = json!(review).to_string();
        }
        Ok(reply)
    }
}
