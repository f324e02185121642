//! A case's `replies.json`: what one model answered, filed by persona and by claim, so that it
//! can be scored however the prompts are reworded.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use backend::{Failure, FailureKind, Request};
use panel::Panel;
use record::Purpose;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use verdict::Profile;

use crate::case::{Case, Version};
use crate::decoys::PlainReview;
use crate::exchange::SOURCE;
use crate::files::{read_optional, read_optional_json, write_json};
use crate::offline;
use crate::trial::Trial;
use crate::wire::{self, Sent};

#[derive(Deserialize, Serialize)]
pub struct Recorded {
    /// Which model answered, and how. Without it, the set's `source.txt` says.
    source: Option<String>,
    /// Standard if left out.
    profile: Option<Profile>,
    flawed: Replies,
    fixed: Replies,
}

#[derive(Clone, Default, Deserialize, Serialize)]
struct Replies {
    artifact_hash: Option<String>,
    /// By persona.
    reviews: BTreeMap<String, Value>,
    #[serde(default)]
    verifier_was_sent: Vec<Sent>,
    #[serde(default)]
    verifier_reply: Rulings,
}

#[derive(Clone, Default, Deserialize, Serialize)]
struct Rulings {
    rulings: Vec<Ruling>,
}

#[derive(Clone, Deserialize, Serialize)]
struct Ruling {
    ids: Vec<String>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

fn file(case: &Case) -> PathBuf {
    case.folder.join("replies.json")
}

impl Replies {
    fn answer(&self, request: &Request) -> Option<Value> {
        if request.purpose != Purpose::Verify {
            let mut reviews = self.reviews.iter();
            return reviews
                .find(|(persona, _)| wire::is_for(request, persona))
                .map(|r| r.1.clone());
        }
        // Only the ids change: a ruling goes to the very words that it was given on.
        let asked = wire::sent(&wire::text(request));
        let renumber = |ruling: &Ruling| {
            let then = || self.verifier_was_sent.iter().filter(|s| ruling.ids.contains(&s.id));
            let now = asked.iter().filter(|now| then().any(|then| then.claim == now.claim));
            Ruling { ids: now.map(|sent| sent.id.clone()).collect(), rest: ruling.rest.clone() }
        };
        Some(json!(Rulings { rulings: self.verifier_reply.rulings.iter().map(renumber).collect() }))
    }

    fn of(trial: &Trial) -> Option<Self> {
        let review = trial.review.as_ref().filter(|review| review.complete)?;
        let mut kept =
            Self { artifact_hash: Some(review.artifact_hash.clone()), ..Self::default() };
        for (n, call) in trial.calls.iter().filter(|call| call.failure.is_none()).enumerate() {
            let text = call.reply.as_deref()?;
            let Some(persona) = wire::persona(&call.purpose) else {
                // Every batch counts its objections from o1.
                let id = |id: &str| format!("{n}{id}");
                let sent = wire::sent(&call.prompt.joined()).into_iter();
                kept.verifier_was_sent.extend(sent.map(|sent| Sent { id: id(&sent.id), ..sent }));
                for mut ruling in wire::parse::<Rulings>(text)?.rulings {
                    ruling.ids = ruling.ids.iter().map(|old| id(old)).collect();
                    kept.verifier_reply.rulings.push(ruling);
                }
                continue;
            };
            let reply = match wire::parse::<PlainReview>(text) {
                Some(mut review) => {
                    let is_decoy = |failure: &str| trial.case.key.is_decoy(failure);
                    review.objections.retain(|o| !o["failure"].as_str().is_some_and(is_decoy));
                    json!(review)
                }
                None => wire::parse(text)?,
            };
            // One reply a persona is all that the file can hold.
            kept.reviews.insert(persona.into(), reply).is_none().then_some(())?;
        }
        Some(kept)
    }
}

impl Recorded {
    pub fn read(case: &Case) -> anyhow::Result<Option<Self>> {
        read_optional_json(&file(case))
    }

    /// Files one family's replies beside their case. It never replaces any.
    pub fn keep(flawed: &Trial, fixed: &Trial, source: &str) -> anyhow::Result<()> {
        let path = file(flawed.case);
        ensure!(!path.exists(), "{} exists; delete it first", path.display());
        let replies = |trial| {
            Replies::of(trial)
                .context("both reviews must be complete, with one plain JSON reply from each seat")
        };
        let recorded = Self {
            source: Some(source.into()),
            profile: flawed.review.as_ref().map(|review| review.profile),
            flawed: replies(flawed)?,
            fixed: replies(fixed)?,
        };
        write_json(&path, &recorded)
    }

    pub fn source(&self, case: &Case) -> anyhow::Result<String> {
        let source = self.source.clone().or(read_optional(&case.folder.with_file_name(SOURCE))?);
        let source = source.with_context(|| {
            format!("{} does not say which model answered; add `source`", file(case).display())
        })?;
        Ok(source.trim().into())
    }

    pub fn profile(&self) -> Profile {
        self.profile.unwrap_or(Profile::Standard)
    }

    /// One family that gives these replies, if the text with this hash is what they answer.
    pub fn panel(&self, version: Version, hash: &str) -> anyhow::Result<Panel> {
        let replies = match version {
            Version::Flawed => self.flawed.clone(),
            Version::Fixed => self.fixed.clone(),
        };
        let applies = replies.artifact_hash.as_ref().is_none_or(|then| then == hash);
        let member = offline::member(&"recorded".parse()?, move |request| {
            let reply = match applies {
                true => replies.answer(request).ok_or("no reply was kept for this call"),
                false => Err("the case has changed, so its replies no longer apply"),
            };
            let refuse = |why| Failure::new(FailureKind::Refused, why);
            Some(reply.map(|reply| reply.to_string()).map_err(refuse))
        });
        Ok(offline::panel(vec![member]))
    }
}
