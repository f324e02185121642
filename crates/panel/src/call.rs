//! The call layer that every mode shares. It validates, asks again, fails over and caches.

mod attempt;
mod query;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use jiff::civil::Date;
use record::{BackendUse, Call, Cause, Failure, Purpose, SharedText, TextPool};
use tokio::sync::Semaphore;

use attempt::{Attempt, Retry};
pub use query::{Planned, Query};

use crate::cache::wait_for_claim;
use crate::reply::without_thinking;
use crate::{Cache, CachedReply, Member, Roster};

/// A model is asked once, and once more if its reply was unusable.
const ATTEMPTS: usize = 2;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub jobs: usize,
    pub max_calls: usize,
    pub deadline: Option<Instant>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { jobs: 6, max_calls: 40, deadline: None }
    }
}

/// Progress of the paid calls. `id` tells them apart within one panel.
#[derive(Debug, Clone)]
pub enum Event<'a> {
    Started { id: usize, purpose: Purpose, label: String, backend: String },
    Streamed { id: usize, event: backend::Event },
    Finished { id: usize, call: &'a Call },
    Announced { sentence: &'a str },
}

pub type Listener = Arc<dyn Fn(Event) + Send + Sync>;

/// What a panel did.
pub struct Log {
    pub backends: Vec<BackendUse>,
    pub calls: Vec<Call>,
}

#[derive(Default)]
struct State {
    started: usize,
    past_deadline: bool,
    has_outdated_reply: bool,
    down: HashMap<String, Failure>,
    windows: HashMap<String, backend::Window>,
    calls: Vec<Call>,
    prompts: TextPool,
}

/// The members, and the budget of one run.
pub struct Panel {
    pub roster: Roster,
    pub limits: Limits,
    today: Date,
    jobs: Arc<Semaphore>,
    listener: Listener,
    cache: Option<Arc<dyn Cache>>,
    /// The last call with each key, in a run that is being replayed.
    replayed: Option<HashMap<String, Call>>,
    state: Mutex<State>,
}

impl Panel {
    pub fn new(roster: Roster, limits: Limits, today: Date) -> Self {
        let jobs = Arc::new(Semaphore::new(limits.jobs.clamp(1, Semaphore::MAX_PERMITS)));
        let listener: Listener = Arc::new(|_| {});
        Self {
            roster,
            limits,
            today,
            jobs,
            listener,
            cache: None,
            replayed: None,
            state: Mutex::default(),
        }
    }

    /// Takes the places for its calls from `jobs`, which other panels share.
    pub fn with_jobs(self, jobs: Arc<Semaphore>) -> Self {
        Self { jobs, ..self }
    }

    pub fn with_listener(self, listener: Listener) -> Self {
        Self { listener, ..self }
    }

    pub fn with_cache(self, cache: Option<Arc<dyn Cache>>) -> Self {
        Self { cache, ..self }
    }

    /// A panel that asks nobody: each call ends as it did in an earlier run, or fails.
    pub fn replaying(self, calls: Vec<Call>) -> Self {
        let calls = calls
            .into_iter()
            .map(|call| (call.key.clone(), Call { prompt: Default::default(), ..call }));
        Self { replayed: Some(calls.collect()), ..self }
    }

    /// A panel for another task, with its own log and call limit. The two share their jobs,
    /// and it does not ask a backend that is already known to be down.
    pub fn sibling(&self) -> Self {
        Self {
            jobs: self.jobs.clone(),
            listener: self.listener.clone(),
            cache: self.cache.clone(),
            state: Mutex::new(State { down: self.state().down.clone(), ..State::default() }),
            ..Self::new(self.roster.clone(), self.limits, self.today)
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the deadline cut a call short or kept one from starting.
    pub fn hit_deadline(&self) -> bool {
        self.state().past_deadline
    }

    pub fn calls_left(&self) -> usize {
        self.limits.max_calls.saturating_sub(self.state().started)
    }

    /// Whether any reply in the log, new or reused, rests on something from the repository.
    pub fn has_read(&self) -> bool {
        self.state().calls.iter().any(|call| call.failure.is_none() && call.has_read())
    }

    /// Whether any reply in the log had to do without tools that may work next time.
    pub fn lacked_tools(&self) -> bool {
        let state = self.state();
        state.calls.iter().filter_map(|call| call.cannot_read.as_deref()).any(tools_did_not_start)
    }

    /// The files of which the calls in the log were shown lines.
    pub fn files_read(&self) -> BTreeSet<String> {
        self.state().calls.iter().flat_map(Call::files_read).map(String::from).collect()
    }

    /// Whether a replay met a stored reply that no longer holds, as when a file that was read for
    /// it has changed.
    pub fn has_outdated_reply(&self) -> bool {
        self.state().has_outdated_reply
    }

    /// How long to wait for another run that is making the same call.
    fn patience(&self, member: &Member) -> Duration {
        let left = self.limits.deadline.map(|end| end.saturating_duration_since(Instant::now()));
        left.map_or(member.timeout, |left| left.min(member.timeout))
    }

    /// Takes the calls that were made so far.
    pub fn take_log(&self) -> Log {
        let mut state = self.state();
        let backends = self.roster.0.iter().map(|member| BackendUse {
            name: member.name.clone(),
            family: member.family.clone(),
            declared: member.declared,
            per_token: member.per_token,
            standby: member.standby,
            window: state.windows.get(&member.name).cloned().map(|window| record::Window {
                name: window.name,
                used: window.used,
                resets_at: window.resets_at,
            }),
        });
        let backends = backends.collect();
        state.prompts = TextPool::default();
        Log { backends, calls: std::mem::take(&mut state.calls) }
    }

    /// The text, held once with the other prompts of this panel.
    pub(crate) fn share(&self, text: &str) -> SharedText {
        self.state().prompts.share(text)
    }

    pub fn plan(&self, member: &Member, query: &Query) -> Planned {
        let backend::Prompt { system, text } =
            member.backend.prompt(&query.request(member, self.today));
        Planned {
            purpose: query.purpose.clone(),
            label: query.label.clone(),
            backend: member.name.clone(),
            system,
            prompt: self.share(&text),
            schema: query.schema_text(),
        }
    }

    /// Gets a valid reply from one member. `validate` says what is wrong with any other.
    pub async fn call<T>(
        &self,
        member: &Member,
        query: &Query,
        validate: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, Failure> {
        self.call_within(member, query, &mut { ATTEMPTS }, validate).await
    }

    /// Asks each member in turn until one answers. Failures are returned either way.
    pub async fn call_any<'m, T>(
        &self,
        line_up: &[&'m Member],
        query: impl Fn(&Member) -> Query,
        validate: impl Fn(&str) -> Result<T, String>,
    ) -> (Option<(&'m Member, T)>, Vec<Failure>) {
        let mut failures = Vec::new();
        for &member in line_up {
            match self.call(member, &query(member), &validate).await {
                Ok(value) => return (Some((member, value)), failures),
                Err(failure) => failures.push(failure),
            }
        }
        (None, failures)
    }

    /// Gets an answer for each of `count` items from one member, asking again only for those
    /// that it left out. `read` gives the answers in a reply to the items that were asked about.
    pub async fn call_each<T>(
        &self,
        member: &Member,
        count: usize,
        query: impl Fn(&[usize]) -> Query,
        read: impl Fn(&str, &[usize]) -> Result<Vec<(usize, T)>, String>,
    ) -> Vec<Result<T, Failure>> {
        const LEFT_OUT: &str = "it gave no answer with a true quote";
        let mut answers: Vec<Option<T>> = (0..count).map(|_| None).collect();
        let mut attempts = ATTEMPTS;
        let mut failure = member.failure(Cause::Malformed, format!("asked twice, {LEFT_OUT}"));
        loop {
            let open: Vec<_> = (0..count).filter(|&item| answers[item].is_none()).collect();
            if open.is_empty() || attempts == 0 {
                return answers
                    .into_iter()
                    .map(|answer| answer.ok_or_else(|| failure.clone()))
                    .collect();
            }
            // A reply that settles nothing is invalid, and so is never cached.
            let validate = |text: &str| {
                let found = read(text, &open)?;
                if found.iter().any(|(item, _)| open.contains(item)) {
                    Ok(found)
                } else {
                    Err(LEFT_OUT.into())
                }
            };
            match self.call_within(member, &query(&open), &mut attempts, validate).await {
                Ok(found) => {
                    found.into_iter().for_each(|(item, value)| answers[item] = Some(value))
                }
                Err(last) => (failure, attempts) = (last, 0),
            }
        }
    }

    async fn call_within<T>(
        &self,
        member: &Member,
        query: &Query,
        attempts: &mut usize,
        validate: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, Failure> {
        // Some servers drop what does not fit without a word, and then answer as if they had read it.
        if query.size() > member.room() {
            let why = "the texts do not fit its context. Shorten them, or correct `context_tokens`";
            return Err(member.failure(Cause::TooLong, why));
        }
        let key = query.key(member);
        let cache = self.cache.as_ref().filter(|_| !query.uncached);
        let validate = |text: &str| validate(without_thinking(text, query.schema.is_some())?);
        let _claim = match cache.filter(|_| self.replayed.is_none()) {
            Some(cache) => wait_for_claim(&**cache, &key, self.patience(member)).await,
            None => None,
        };
        let known = match &self.replayed {
            Some(calls) => Some(replay(calls, member, &key)?),
            None => cache.and_then(|cache| cache.get(&key)),
        };
        if let Some(CachedReply { text, model, model_sources, served, cannot_read }) = known
            && may_be_same_model(&model_sources, &member.backend.model_sources())
            && !cannot_read.as_deref().is_some_and(tools_did_not_start)
            && query.still_gives(&served).await
            && let Ok(value) = validate(&text)
        {
            let entry = self.entry(member, query, &key, &query.request(member, self.today));
            let call = Call {
                reply: Some(text),
                model,
                model_sources,
                served,
                cannot_read,
                cached: true,
                ..entry
            };
            self.state().calls.push(call);
            return Ok(value);
        }
        if self.replayed.is_some() {
            self.state().has_outdated_reply = true;
            return Err(member.failure(Cause::Malformed, "the stored reply is no longer valid"));
        }
        let mut retry = None;
        loop {
            let Attempt { call, shown, result } =
                self.attempt(member, query, &key, retry.take(), &validate).await?;
            *attempts -= 1;
            if let (Ok(_), Some(cache), Some(reply)) = (&result, cache, CachedReply::of(&call)) {
                cache.put(&key, &reply);
            }
            let cannot_read = call.cannot_read.clone();
            self.state().calls.push(call);
            // Backends retry overload and network faults themselves.
            let worth_repeating =
                |cause| matches!(cause, Cause::Malformed | Cause::CutOff | Cause::Crashed);
            match result {
                Err(failure) if *attempts > 0 && worth_repeating(failure.cause) => {
                    let complaint = (failure.cause != Cause::Crashed).then_some(failure.message);
                    retry = complaint.map(|complaint| Retry { complaint, shown, cannot_read });
                }
                result => return result,
            }
        }
    }
}

/// What is not known on both sides costs no call, so that a replay needs no installed CLI.
fn may_be_same_model(sources_then: &[String], sources_now: &[String]) -> bool {
    sources_then.iter().zip(sources_now).all(|(then, now)| then == now)
}

/// Unlike a backend's lack of tools this may pass, so such a reply serves only its own run. The
/// reason is stored as text.
fn tools_did_not_start(reason: &str) -> bool {
    reason.starts_with(backend::Reply::NO_TOOLS)
}

fn replay(
    calls: &HashMap<String, Call>,
    member: &Member,
    key: &str,
) -> Result<CachedReply, Failure> {
    match calls.get(key) {
        Some(Call { failure: Some(failure), .. }) => Err(failure.clone()),
        call => call
            .and_then(CachedReply::of)
            .ok_or_else(|| member.failure(Cause::Unusable, "gave no reply in the stored run")),
    }
}
