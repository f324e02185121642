//! Puts the user's reply to one finding before a verifier.

use std::collections::BTreeSet;

use record::proof::ProofStatus;
use record::reply::{Effect, Exchange, ReplyRuling, VerifierAnswer};
use record::{Failure, Finding, Key, Objection, Purpose, Status};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use verdict::objection::inherit::Changes;
use verdict::objection::reply::Conditions;
use verdict::{Anchor, Answer, Family, Role, Source};

use super::Job;
use super::material::ReviewMaterial;
use super::verify::SinceEarlier;
use crate::prompt::template;
use crate::reply::{self, lenient};
use crate::schema::Shape;
use crate::verification::{Asked, Extent, Material, Quotable, RawRulings, Ruled, View};
use crate::{Member, Panel, Query};

/// The latest exchanges that a verifier is shown.
const MOST_EARLIER: usize = 3;
/// The sections of a long text that are shown for sharing the reply's rarest words.
const POINTED_AT: usize = 4;

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used; each half is parsed on its own")]
struct RawReply {
    #[serde(flatten)]
    rulings: RawRulings,
    rests_on_word: Option<bool>,
    answer: Option<String>,
}

/// What a verifier says, whether or not its quotes are true.
#[derive(Deserialize)]
struct Said {
    rulings: Vec<SaidRuling>,
    #[serde(default)]
    rests_on_word: Option<bool>,
    #[serde(default, deserialize_with = "lenient::text")]
    answer: String,
}

#[derive(Deserialize)]
struct SaidRuling {
    #[serde(default, deserialize_with = "lenient::text")]
    reason: String,
    #[serde(default, deserialize_with = "lenient::answer")]
    ruling: Option<Answer>,
}

impl Said {
    fn parse(text: &str) -> Result<Self, String> {
        let mut said: Self = reply::parse(text, "rulings")?;
        if said.answer.trim().is_empty() {
            said.answer = said.rulings.first().ok_or("it has no answer")?.reason.clone();
        }
        Ok(said)
    }

    /// What came of it for an objection that got no ruling with a true quote.
    fn effect_without_ruling(&self) -> Effect {
        let has = |answer| self.rulings.iter().any(|said| said.ruling == Some(answer));
        match self.rulings.is_empty() {
            _ if self.rests_on_word == Some(true) || has(Answer::Refuted) => Effect::WordAlone,
            true => Effect::Answered,
            false => Effect::Unsure,
        }
    }
}

fn content_hash(source: &Source) -> Key {
    Key::of(&source.lines().map(|line| line.text).collect::<Vec<_>>())
}

struct Conversation<'a> {
    material: ReviewMaterial<'a>,
    finding: &'a Finding,
    earlier: Vec<&'a Exchange>,
}

impl<'a> Conversation<'a> {
    /// The user's words are JSON on one line, so that they cannot pose as a source or as ours.
    fn thread(&self, words: &str) -> String {
        let lead = &self.finding.lead;
        let reason = lead.ruling.as_ref().map(|ruling| &ruling.reason);
        let mut text = format!(
            "\n\nThe finding so far: {}",
            json!({"state": lead.state, "last_ruling": reason, "proposed_fix": lead.fix})
        );
        for exchange in &self.earlier[self.earlier.len().saturating_sub(MOST_EARLIER)..] {
            let answers: Vec<_> = exchange.answers.iter().map(|answer| &answer.text).collect();
            let exchange = json!({"user": exchange.words, "answers": answers});
            text += &format!("\nAn earlier exchange: {exchange}");
        }
        text += &format!("\nThe user's reply, which cannot be quoted: {}", json!(words));
        text.replace(['\u{85}', '\u{2028}', '\u{2029}'], " ")
    }

    /// The parts of a long text that the objections and the reply are about.
    fn parts(&self, asked: &Asked, words: &str) -> Extent {
        let sections = self.material.sections();
        let needed = asked.objections.iter().flat_map(|objection| sections.bearing_on(objection));
        let needed: BTreeSet<_> =
            needed.chain(sections.sharing_words(words).take(POINTED_AT)).collect();
        Extent::Parts(needed.into_iter().map(|section| section.start..section.end).collect())
    }

    async fn ask(
        &self,
        verifier: &Member,
        asked: &Asked<'_>,
        words: &str,
    ) -> Result<(Said, Vec<(usize, Ruled)>), Failure> {
        let changes = Changes::default();
        let since = SinceEarlier { material: &self.material, changes: &changes };
        let query_for = |extent: &Extent| -> (Query, Quotable) {
            let (objections, room) = (&asked.objections, verifier.room());
            let (shown, quotable) = since.show(&View { verifier, objections, extent, room });
            let label = format!("{} answers {}", verifier.family, self.finding.key);
            let query = Query {
                purpose: Purpose::Reply,
                text: shown.text + &self.thread(words) + &asked.listing(&asked.all()),
                schema: Some(asked.narrow(Shape::of::<RawReply>(), &asked.all()).strict()),
                ..self.material.query(template!("reply.md"), verifier, label)
            };
            (query, quotable)
        };
        let (query, quotable) = match query_for(&Extent::Whole) {
            (query, _) if query.size_for(verifier) > verifier.room() => {
                query_for(&self.parts(asked, words))
            }
            whole => whole,
        };
        let read = |text: &str| {
            Ok((Said::parse(text)?, asked.read(text, &asked.all(), &verifier.family, &quotable)?))
        };
        self.material.panel.call(verifier, &query, read).await
    }

    /// Whether no verifier who confirmed the finding after a reply had this before it.
    fn is_new(&self, quote: &Anchor) -> bool {
        let job = self.material.job;
        let source = match quote.role() {
            Role::Repository => job.file(quote.path()),
            Role::Artifact | Role::Deleted => None,
            _ => job.background().find(|source| source.path == quote.path()).cloned(),
        };
        let hash = source.as_ref().map(content_hash);
        let mut confirmed = self.earlier.iter().filter(|one| one.effect == Effect::Confirmed);
        confirmed.all(|exchange| hash.as_ref().is_some_and(|hash| !exchange.shown.contains(hash)))
    }

    /// Those who may rule on the first of these, led by any who may rule on them all.
    fn line_up(&self, objections: &[Objection]) -> Vec<&'a Member> {
        let ReviewMaterial { panel, job, .. } = self.material;
        let mut line_up = panel.roster.verifiers(&objections[0].family, job.min_families);
        line_up.sort_by_key(|member| {
            let is_author = |objection: &Objection| objection.family == member.family;
            (is_author(&objections[0]), member.standby, objections.iter().any(is_author))
        });
        line_up
    }

    fn take_in(
        &self,
        exchange: &mut Exchange,
        by: &Family,
        asked: &Asked,
        (said, rulings): (Said, Vec<(usize, Ruled)>),
    ) {
        let counted = self.earlier.iter().filter(|exchange| exchange.effect != Effect::Advice);
        let proof = self.finding.proof.as_ref();
        let conditions = Conditions {
            is_reproduced: proof.is_some_and(|proof| proof.status == ProofStatus::Reproduced),
            min_families: self.material.job.min_families,
            earlier_replies: counted.count(),
            rests_on_word: said.rests_on_word == Some(true),
            is_new: &|quote| self.is_new(quote),
        };
        if rulings.is_empty() {
            exchange.effect = exchange.effect.max(said.effect_without_ruling());
        }
        let mut answer = VerifierAnswer { by: by.clone(), text: said.answer, passages: Vec::new() };
        for (n, Ruled { ruling, .. }) in rulings {
            let objection = asked.objections[n];
            let (effect, ruling) = objection.weigh_reply(&ruling, &conditions);
            exchange.effect = exchange.effect.max(effect);
            for passage in &ruling.passages {
                if !answer.passages.contains(passage) {
                    answer.passages.push(passage.clone());
                }
            }
            if matches!(effect, Effect::Refuted | Effect::Confirmed) {
                exchange.rulings.push(ReplyRuling { objection: objection.clone(), ruling });
            }
        }
        exchange.answers.push(answer);
    }

    /// One call about the first of the `open` objections, and about all others that its verifier
    /// may rule on. It leaves the rest.
    async fn round(
        &self,
        open: &mut Vec<Objection>,
        exchange: &mut Exchange,
    ) -> Result<(), Vec<Failure>> {
        let mut failures = Vec::new();
        for verifier in self.line_up(open) {
            let counts = |objection: &Objection| {
                objection.can_be_ruled_by(&verifier.family, self.material.job.min_families)
            };
            let is_advice = !counts(&open[0]);
            let objections = open.iter().filter(|o| is_advice || counts(o)).collect();
            let asked = Asked { objections, paths: self.material.paths() };
            match self.ask(verifier, &asked, &exchange.words).await {
                Ok(result) => {
                    self.take_in(exchange, &verifier.family, &asked, result);
                    open.retain(|o| !is_advice && !counts(o) && !o.status().is_closed());
                    return Ok(());
                }
                Err(failure) => failures.push(failure),
            }
        }
        Err(failures)
    }

    /// A hash of each text beside the artifact that these answers could rest on.
    fn shown(&self, exchange: &Exchange) -> BTreeSet<Key> {
        let ReviewMaterial { panel, job, .. } = self.material;
        let quoted = self.finding.objections().flat_map(Objection::all_passages);
        let quoted = quoted.chain(exchange.answers.iter().flat_map(|answer| &answer.passages));
        let mut paths = panel.files_read();
        paths.extend(quoted.map(|passage| passage.path.clone()));
        let files = paths.iter().filter_map(|path| job.file(path));
        files.map(|file| content_hash(&file)).chain(job.background().map(content_hash)).collect()
    }
}

/// Fills in an exchange that has only the user's words. It takes one call. A second family is
/// asked only if the first refutes a finding that it had raised too, which it cannot settle alone.
pub async fn answer(
    panel: &Panel,
    job: &Job,
    finding: &Finding,
    mut exchange: Exchange,
) -> Result<Exchange, Vec<Failure>> {
    let earlier = job.replies.exchanges.iter().filter(|known| known.key == finding.key).collect();
    let conversation = Conversation { material: ReviewMaterial::new(panel, job), finding, earlier };
    let mut open: Vec<_> = finding.objections().map(Objection::without_reply).collect();
    open.retain(|o| o.status() != Status::Fixed || finding.status() == Status::Fixed);
    loop {
        conversation.round(&mut open, &mut exchange).await?;
        let can_settle = |next: &Objection| !panel.roster.others(&next.family).is_empty();
        if exchange.effect != Effect::Refuted || !open.first().is_some_and(can_settle) {
            break;
        }
    }
    let is_closed = |objection: &Objection| {
        objection.status().is_closed()
            || exchange.rulings.iter().any(|ruled| objection.is_the_one_in(&ruled.objection))
    };
    let has_refuted = exchange.effect != Effect::Confirmed && !exchange.rulings.is_empty();
    if has_refuted && !finding.objections().all(is_closed) {
        exchange.effect = Effect::PartlyRefuted;
    }
    exchange.shown = conversation.shown(&exchange);
    Ok(exchange)
}
