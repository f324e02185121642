//! The report of `ask`, and of one turn of `chat`.

mod blocks;
mod code;
mod json;
pub mod live;
mod markdown;
mod rows;
pub mod terminal;

use record::Purpose;
use record::ask::{Category, Exchange, Layout, Part, Role, Route};
use record::words::count;
use record::{Call, Record};

use crate::page::Page;
use crate::{Summary, View, footer};

/// How an exchange is shown to a person.
#[derive(Debug, Clone, Copy)]
pub struct Look {
    pub width: usize,
    pub layout: Layout,
    /// Show the tokens and latency of each role.
    pub stats: bool,
}

impl Look {
    pub fn is_side_by_side(self) -> bool {
        self.layout == Layout::Auto && self.width >= 80
    }
}

impl View for Exchange {
    fn summary(&self) -> Summary {
        let result = match (self.judgement(), status(self)) {
            (Some(judgement), _) => format!("agreement {}", judgement.agreement),
            (None, status) => status.to_string(),
        };
        Summary { mode: "ask", subject: self.question.clone(), result }
    }

    fn terminal(&self, record: &Record, page: &mut Page) {
        let look = Look { width: page.width(), layout: Layout::Auto, stats: false };
        terminal::write(self, record, look, page);
    }

    fn markdown(&self, record: &Record) -> String {
        markdown(self, record, false)
    }

    fn json(&self, record: &Record) -> String {
        crate::json::to_string(&json::Report::new(self, record))
    }
}

pub use markdown::markdown;

/// The published schema of the JSON sink.
pub fn schema() -> String {
    crate::json::schema::<json::Report>()
}

verdict::words! {
    /// How far an exchange got.
    Status {
        /// Two answers and a judgement.
        Judged = "judged",
        /// Two answers, and no judge was asked.
        Challenged = "challenged",
        /// One answer, and no challenger was asked.
        Answered = "answered",
        /// There is an answer, but the other side or the judge failed.
        Incomplete = "incomplete",
        Unanswered = "unanswered",
    }
}

fn status(exchange: &Exchange) -> Status {
    let both = exchange.answer().and(exchange.challenge()).is_some();
    match (&exchange.challenger, &exchange.judge) {
        _ if exchange.nobody_answered() => Status::Unanswered,
        _ if exchange.judgement().is_some() => Status::Judged,
        (None, _) => Status::Answered,
        (_, None) if both => Status::Challenged,
        _ => Status::Incomplete,
    }
}

fn title(role: Role) -> &'static str {
    match role {
        Role::Original => "Answer",
        Role::Challenger => "Challenge",
        Role::Judge => "Judgement",
        Role::Classifier => "Routing",
    }
}

/// Such as `claude`, or `local (qwen)`.
fn speaker<T>(Part { backend, family, .. }: &Part<T>) -> String {
    if backend == family.as_str() { backend.clone() } else { format!("{backend} ({family})") }
}

/// Who challenged, and how.
fn manner<T>(exchange: &Exchange, challenger: &Part<T>) -> String {
    let mut words = vec![speaker(challenger), exchange.intensity.to_string()];
    words.extend(exchange.persona.clone());
    words.extend(exchange.rebuttal.then(|| "rebuttal".into()));
    words.join(" · ")
}

fn why_none<T>(part: &Part<T>) -> String {
    format!("No whole reply. {}.", footer::causes(&part.failures).trim_end_matches('.'))
}

fn routing(exchange: &Exchange) -> Option<String> {
    let classifier = exchange.classifier.as_ref()?;
    let Some(intent) = &classifier.reply else {
        let causes = footer::causes(&classifier.failures);
        return Some(format!("Challenged because the classifier failed ({causes})."));
    };
    let kind = match intent.category {
        Category::Fact => "a matter of fact",
        Category::Sum => "a sum",
        Category::Code => "a code task",
        Category::SmallTalk => "small talk",
        _ => return None,
    };
    Some(match exchange.route {
        Route::Direct => format!("Not challenged, as it is {kind}. --no-classify challenges all."),
        _ => format!("Challenged because the classifier was not sure that it is {kind}."),
    })
}

/// Says so wherever two roles were played by one family.
fn independence(exchange: &Exchange) -> Option<String> {
    exchange.answer().and(exchange.challenge())?;
    let (original, challenger) = (&exchange.original.family, &exchange.challenger.as_ref()?.family);
    let judge = exchange.judge.as_ref().filter(|judge| judge.reply.is_some()).map(|j| &j.family);
    if original == challenger {
        let roles = if judge.is_none_or(|judge| judge == original) { "role" } else { "side" };
        return Some(format!(
            "One family: each {roles} was a fresh call of {original}, so they may share its \
             blind spots."
        ));
    }
    let judge = judge.filter(|&judge| judge == original || judge == challenger)?;
    let own = if judge == original { "answer" } else { "challenge" };
    Some(format!("The judge was a fresh, blind call of {judge}, which also wrote the {own}."))
}

fn handover<T>(role: Role, part: &Part<T>) -> Option<String> {
    (part.reply.is_some() && !part.failures.is_empty()).then(|| {
        format!("{} took over as {role} ({}).", part.backend, footer::causes(&part.failures))
    })
}

/// What to know beside the result, a sentence each.
pub fn notes(exchange: &Exchange, record: &Record) -> Vec<String> {
    let Exchange { original, challenger, judge, .. } = exchange;
    let is_lopsided = status(exchange) == Status::Incomplete && judge.is_none();
    let is_reused = |call: &Call| call.cached && call.purpose == Purpose::Ask(Role::Original);
    let notes = [
        routing(exchange).filter(|_| !exchange.nobody_answered()),
        is_lopsided.then(|| "Only one side answered, so no judge was asked.".into()),
        handover(Role::Original, original),
        challenger.as_ref().and_then(|part| handover(Role::Challenger, part)),
        judge.as_ref().and_then(|part| handover(Role::Judge, part)),
        independence(exchange),
        (record.calls.iter().any(is_reused))
            .then(|| "The answer was stored earlier that day. --fresh asks again.".into()),
    ];
    notes.into_iter().flatten().chain(footer::notes(record)).collect()
}

/// What one role cost, over all its attempts.
#[derive(Default, serde::Serialize, schemars::JsonSchema)]
struct Cost {
    /// Paid calls. With none, the reply came from the cache or nobody could be asked.
    calls: usize,
    input_tokens: u64,
    output_tokens: u64,
    latency_ms: u64,
}

impl Cost {
    fn of(role: Role, record: &Record) -> Self {
        let calls = record.calls.iter();
        let paid = calls.filter(|call| !call.cached && call.purpose == Purpose::Ask(role));
        paid.fold(Self::default(), |sum, call| Self {
            calls: sum.calls + 1,
            input_tokens: sum.input_tokens.saturating_add(call.input_tokens),
            output_tokens: sum.output_tokens.saturating_add(call.output_tokens),
            latency_ms: sum.latency_ms.saturating_add(call.elapsed_ms),
        })
    }
}

/// The last lines of a report: each role's cost if `stats`, and then the whole.
fn tally(record: &Record, stats: bool) -> Vec<String> {
    let costs = Role::ALL.iter().map(|&role| (role, Cost::of(role, record)));
    let lines = costs.filter(|(_, cost)| stats && cost.calls > 0).map(|(role, cost)| {
        let Cost { calls, input_tokens, output_tokens, latency_ms } = cost;
        let (calls, seconds) = (count(calls, "call"), latency_ms as f64 / 1000.0);
        let tokens = match (input_tokens, output_tokens) {
            (0, 0) => "tokens not reported".into(),
            _ => format!("{input_tokens} tokens in, {output_tokens} out"),
        };
        format!("{role}: {calls}, {tokens}, {seconds:.1} s")
    });
    let mut whole = footer::cost(record);
    if !stats {
        whole.truncate(1);
    }
    whole.extend((!record.canned).then(|| format!("run {}", record.id)));
    lines.chain([whole.join(" · ")]).collect()
}
