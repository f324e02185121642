//! Answers a question, challenges the answer from another family, and judges the two.

mod queries;
mod read;
mod roles;

use futures_util::future::{FutureExt, join};
use jiff::civil::Date;
use record::ask::{Answer, Attachment, Exchange, Intensity, Intent, Part, Role, Route};

pub use roles::{RoleChoices, Roles};

use crate::{Member, Panel, Persona, Planned, Query, Repository, digest};

/// What a chat remembers of an exchange.
#[derive(Debug, Clone)]
pub struct Turn {
    pub question: String,
    answer: String,
    challenge: Option<String>,
    synthesis: Option<String>,
}

impl Turn {
    /// None if nobody answered.
    pub fn of(exchange: &Exchange) -> Option<Self> {
        Some(Self {
            question: exchange.question.clone(),
            answer: exchange.answer().or(exchange.challenge())?.into(),
            challenge: exchange.answer().and(exchange.challenge()).map(Into::into),
            synthesis: exchange.judgement().map(|judgement| judgement.synthesis.clone()),
        })
    }
}

/// Which questions are challenged.
#[derive(Debug, Clone, PartialEq)]
pub enum Routing {
    None,
    All,
    Classified { model: Option<String>, threshold: f64 },
}

/// One question, and how to treat it.
#[derive(Debug, Clone)]
pub struct Job {
    pub question: String,
    pub attachments: Vec<Attachment>,
    /// Oldest first. A member gets the latest that it has room for.
    pub turns: Vec<Turn>,
    pub routing: Routing,
    pub intensity: Intensity,
    pub persona: Option<Persona>,
    /// The challenger waits for the original answer, and attacks that.
    pub rebut: bool,
    pub language: Option<String>,
    /// Both sides may read it. The classifier and the judge have no need to.
    pub repository: Option<Repository>,
    /// Part of each cache key, since the right answer can depend on it.
    pub date: Date,
    /// The answers and the judgement are neither taken from the cache nor put there.
    pub uncached: bool,
}

async fn play<T>(
    panel: &Panel,
    line_up: &[&Member],
    query: impl Fn(&Member) -> Query,
    validate: impl Fn(&str) -> Result<T, String>,
) -> Part<T> {
    let (replied, failures) = panel.call_any(line_up, query, validate).await;
    let (member, reply) = replied.unzip();
    let member = member.unwrap_or(line_up[0]);
    Part { backend: member.name.clone(), family: member.family.clone(), reply, failures }
}

async fn route(panel: &Panel, roles: &Roles, job: &Job) -> (Route, Option<Part<Intent>>) {
    let (model, threshold) = match &job.routing {
        Routing::None => return (Route::NoMirror, None),
        Routing::All => return (Route::NoClassify, None),
        Routing::Classified { model, threshold } => (model, *threshold),
    };
    let query = |member: &Member| queries::classifier(job, member, model);
    let part = play(panel, &[&roles.classifier], query, read::intent).await;
    let route = match &part.reply {
        None => Route::ClassifierFailed,
        Some(intent) if intent.category.is_debatable() => Route::Debatable,
        Some(intent) if intent.confidence < threshold => Route::Unsure,
        Some(_) => Route::Direct,
    };
    (route, Some(part))
}

/// Gets the answer and, if the question calls for one, the challenge. `on_answer` hears of each
/// as it is whole or has failed, from the cache too.
pub async fn answer(
    panel: &Panel,
    roles: &Roles,
    job: &Job,
    on_answer: &(dyn Fn(Role, &Answer) + Sync),
) -> Exchange {
    let query = |member: &Member| queries::original(job, member);
    let (first, reserves) = roles.originals(&panel.roster);
    let original = async {
        let answer = play(panel, &first, query, read::answer).await;
        on_answer(Role::Original, &answer);
        answer
    };
    let original = original.shared();
    let challenger = async {
        let (route, classifier) = route(panel, roles, job).await;
        if !route.is_challenged() {
            return (route, classifier, None, false);
        }
        let target = if job.rebut { original.clone().await.reply } else { None };
        let query = |member: &Member| queries::challenger(job, member, target.as_deref());
        let answer = play(panel, &roles.challengers(&panel.roster), query, read::answer).await;
        on_answer(Role::Challenger, &answer);
        (route, classifier, Some(answer), target.is_some())
    };
    // The answer is polled first, so that it gets the first job.
    let (mut original, (route, classifier, challenger, rebuttal)) =
        join(original.clone(), challenger).await;
    if original.reply.is_none() && challenger.is_none() && !reserves.is_empty() {
        let mut second = play(panel, &reserves, query, read::answer).await;
        original.failures.append(&mut second.failures);
        if second.reply.is_some() {
            original = Part { failures: original.failures, ..second };
        }
    }
    Exchange {
        question: job.question.clone(),
        attachments: job.attachments.clone(),
        previous: None,
        intensity: job.intensity,
        persona: job.persona.as_ref().map(|persona| persona.name.clone()),
        rebuttal,
        route,
        classifier,
        original,
        challenger,
        judge: None,
    }
}

/// Adds the judgement. With fewer than two answers it makes no call.
pub async fn judge(panel: &Panel, roles: &Roles, job: &Job, exchange: &mut Exchange) {
    let (Some(answer), Some(challenge), Some(challenger)) =
        (exchange.answer(), exchange.challenge(), &exchange.challenger)
    else {
        return;
    };
    // Seeded by the texts, so that the same exchange is the same call.
    let (first, shown) = if digest([&job.question, answer, challenge]).as_str() < "8" {
        (Role::Original, [answer, challenge])
    } else {
        (Role::Challenger, [challenge, answer])
    };
    let line_up = roles.judges(&panel.roster, &exchange.original.family, &challenger.family);
    let query = |member: &Member| queries::judge(job, member, shown);
    exchange.judge = Some(play(panel, &line_up, query, |text| read::judgement(text, first)).await);
}

/// The member for whom the question and its files alone are too long, if there is one.
pub fn too_small<'c>(roles: &'c Roles, job: &Job) -> Option<&'c Member> {
    let challenger = (job.routing != Routing::None).then_some(&roles.challenger);
    let mut members = [&roles.original].into_iter().chain(challenger);
    members.find(|member| queries::original(job, member).size() > member.room())
}

/// The calls that wait for no answer.
pub fn plan(panel: &Panel, roles: &Roles, job: &Job) -> Vec<Planned> {
    let Roles { original, classifier, challenger, .. } = roles;
    let mut calls = vec![panel.plan(original, &queries::original(job, original))];
    if let Routing::Classified { model, .. } = &job.routing {
        calls.push(panel.plan(classifier, &queries::classifier(job, classifier, model)));
    }
    if job.routing != Routing::None && !job.rebut {
        calls.push(panel.plan(challenger, &queries::challenger(job, challenger, None)));
    }
    calls
}
