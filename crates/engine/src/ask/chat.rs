//! Questions in turns, each stored as a run that names the one before it.

use std::collections::HashMap;

use panel::ask::{self, Job, Roles, Routing, Turn};
use panel::{Listener, Panel, Persona, Planned};
use project::reviewers::Reviewers;
use record::ask::{Answer, Attachment, Exchange, Intensity, Role};
use record::{Key, Outcome, Record};
use verdict::Document;

use super::{Request, roles};
use crate::reading::Topic;
use crate::store::{Indexed, Store};
use crate::{Error, Hint, Session, Started};

/// In the store's index, so that the last exchange is found without reading other runs.
const LATEST: &str = "latest-exchange";

/// A conversation. The call limit and the deadline hold for each turn.
pub struct Chat<'s> {
    pub intensity: Intensity,
    /// Sent with every question.
    pub attachments: Vec<Attachment>,
    session: &'s Session,
    persona: Option<Persona>,
    roles: Roles,
    /// That of the latest turn, which knows the backends that are down.
    panel: Panel,
    turns: Vec<Turn>,
    previous: Option<String>,
    uncached: bool,
}

/// A turn that has its answers, and is not stored yet.
pub struct Pending {
    pub exchange: Exchange,
    job: Job,
    started: Started,
}

fn find_persona(session: &Session, name: Option<&str>) -> Result<Option<Persona>, Error> {
    let Some(name) = name.filter(|name| !name.trim().eq_ignore_ascii_case("none")) else {
        return Ok(None);
    };
    let reviewers = Reviewers::load(&session.dirs.config, &session.files);
    let reviewer = reviewers.find(name).map_err(Error::input)?;
    let (name, angle) = (reviewer.name.clone(), reviewer.prompt.clone());
    Ok(Some(Persona { name, angle, ..Persona::default() }))
}

fn find_run(store: &Store, id: &str) -> Result<Record, Error> {
    if !id.eq_ignore_ascii_case("last") {
        return store.find(id).map_err(Error::input);
    }
    let latest = store.indexed(LATEST).into_iter().find_map(|entry| store.load(&entry.run).ok());
    latest.ok_or_else(|| Error::input("no exchange is stored, so there is nothing to resume"))
}

impl<'s> Chat<'s> {
    /// Checks the persona and the backends. It calls no model.
    pub async fn open(session: &'s Session) -> Result<Self, Error> {
        let settings = &session.settings.ask;
        let persona = find_persona(session, settings.persona.as_deref())?;
        let (roster, roles) = roles::assign(session, settings).await?;
        Ok(Self {
            intensity: settings.intensity,
            attachments: Vec::new(),
            session,
            persona,
            roles,
            panel: session.panel(roster, Started::now()),
            turns: Vec::new(),
            previous: None,
            uncached: true,
        })
    }

    /// For one question, whose replies may come from the cache.
    pub async fn single(session: &'s Session, request: &Request) -> Result<Self, Error> {
        let attachments = request.attachments.clone();
        Ok(Self { attachments, uncached: false, ..Self::open(session).await? })
    }

    /// Goes on from a stored exchange, named by the start of its id or as `last`, with its files,
    /// persona and intensity. It reads only the turns in the window, and returns that exchange.
    pub fn resume(&mut self, id: &str) -> Result<Record, Error> {
        let session = self.session;
        let store = session.store().ok_or_else(|| {
            Error::input("history is off, so there is nothing to resume")
                .with_hint(Hint::flag("Leave out --no-history."))
        })?;
        let record = find_run(store, id)?;
        let exchange = record.exchange().ok_or_else(|| {
            let id = &record.id;
            Error::input(format!("run {id} is not of `ask` or `chat`, so it cannot be resumed"))
        })?;
        let runs = store.runs().map_err(Error::input)?;
        let runs: HashMap<_, _> = runs.iter().map(|run| (run.id(), run)).collect();
        let mut turns = Vec::from_iter(Turn::of(exchange));
        let mut earlier = exchange.previous.clone();
        for _ in turns.len()..session.settings.ask.window {
            let Some(id) = earlier.take() else { break };
            let stored = runs.get(&*id).and_then(|run| store.load(run).ok());
            let Some(turn) = stored.as_ref().and_then(Record::exchange) else {
                session.notice(format!("The turns up to run {id} are no longer stored."));
                break;
            };
            turns.splice(..0, Turn::of(turn));
            earlier = turn.previous.clone();
        }
        if let Err(error) = self.set_persona(exchange.persona.as_deref()) {
            session.notice(format!("The persona was not restored: {error}."));
        }
        self.intensity = exchange.intensity;
        self.attachments = exchange.attachments.clone();
        self.previous = Some(record.id.clone());
        self.turns = turns;
        self.forget();
        Ok(record)
    }

    pub fn persona(&self) -> Option<&str> {
        self.persona.as_ref().map(|persona| &*persona.name)
    }

    /// By a reviewer's name. `none` is as good as None.
    pub fn set_persona(&mut self, name: Option<&str>) -> Result<(), Error> {
        self.persona = find_persona(self.session, name)?;
        Ok(())
    }

    pub fn roles(&self) -> &Roles {
        &self.roles
    }

    /// Those that the models are told of, oldest first.
    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    /// The id from which this chat can be resumed, once a turn is stored.
    pub fn id(&self) -> Option<&str> {
        self.previous.as_deref()
    }

    /// One whole turn.
    pub async fn ask(&mut self, question: &str) -> Result<Record, Error> {
        let mut pending = self.answer(question, None, &|_, _| {}).await?;
        self.judge(&mut pending).await;
        Ok(self.keep(pending))
    }

    /// The first step of a turn. A `listener` replaces the session's, and gets the text as it
    /// streams: the purpose of the call tells whose it is. `on_answer` hears of each finished side.
    pub async fn answer(
        &mut self,
        question: &str,
        listener: Option<Listener>,
        on_answer: &(dyn Fn(Role, &Answer) + Sync),
    ) -> Result<Pending, Error> {
        let started = Started::now();
        let job = self.job(question, started).await?;
        let fresh = self.session.panel(self.panel.roster.clone(), started);
        let mut panel = self.panel.sibling();
        panel.limits = fresh.limits;
        self.panel = listener.into_iter().fold(panel, Panel::with_listener);
        let mut exchange = ask::answer(&self.panel, &self.roles, &job, on_answer).await;
        exchange.previous = self.previous.clone();
        Ok(Pending { exchange, job, started })
    }

    /// The second step. If it is dropped, the turn can still be kept.
    pub async fn judge(&self, pending: &mut Pending) {
        if !self.session.settings.ask.no_judge {
            ask::judge(&self.panel, &self.roles, &pending.job, &mut pending.exchange).await;
        }
    }

    /// The last step: stores the turn, and remembers it if anybody answered.
    pub fn keep(&mut self, Pending { exchange, started, .. }: Pending) -> Record {
        let turn = Turn::of(&exchange);
        let mut record = started.record(Outcome::Ask(Box::new(exchange)), self.panel.take_log());
        let stored = self.session.keep(&mut record);
        if turn.is_none() {
            // Everybody gets another chance, as the user may log in before asking again.
            self.panel = self.session.panel(self.panel.roster.clone(), Started::now());
        } else if let Some((store, run)) = self.session.store().zip(stored) {
            let text_hash = Key::of(&record.exchange().map(|turn| &turn.question)).into();
            self.session.warn(store.index(LATEST, Indexed { text_hash, run }));
            self.previous = Some(record.id.clone());
        }
        self.turns.extend(turn);
        self.forget();
        record
    }

    pub(super) async fn plan(&self, question: &str) -> Result<Vec<Planned>, Error> {
        Ok(ask::plan(&self.panel, &self.roles, &self.job(question, Started::now()).await?))
    }

    fn forget(&mut self) {
        self.turns.drain(..self.turns.len().saturating_sub(self.session.settings.ask.window));
    }

    /// Refuses what is sure to fail.
    async fn job(&self, question: &str, started: Started) -> Result<Job, Error> {
        let settings = &self.session.settings.ask;
        if question.trim().is_empty() {
            return Err(Error::input("the question is empty"));
        }
        let (routing, fewest) = match (settings.no_mirror, settings.no_classify) {
            (true, _) => (Routing::None, 1),
            (_, true) => (Routing::All, 2 + usize::from(!settings.no_judge)),
            _ => {
                let model = settings.classifier_model.clone();
                (Routing::Classified { model, threshold: settings.threshold.get() }, 2)
            }
        };
        let alone = Hint::flag("Or pass --no-mirror.");
        self.session.require_calls(fewest).map_err(|error| error.with_hint(alone))?;
        let files = self.attachments.iter().map(|file| Document::new(&file.path, &file.text));
        let files = self.session.without_excluded(files.collect())?;
        let attached = files.iter().flat_map(|file| [&*file.path, &*file.text]);
        let earlier = self.turns.iter().map(|turn| &*turn.question);
        let texts: Vec<_> = [question].into_iter().chain(attached).chain(earlier).collect();
        let job = Job {
            repository: self.session.repository(Topic::Question(&texts)).await?,
            question: question.trim().into(),
            attachments: files
                .into_iter()
                .map(|Document { path, text }| Attachment { path, text })
                .collect(),
            turns: self.turns.clone(),
            routing,
            intensity: self.intensity,
            persona: self.persona.clone(),
            rebut: settings.rebut,
            language: self.session.language(),
            date: started.date(),
            uncached: self.uncached,
        };
        let job = self.session.admit(job);
        match ask::too_small(&self.roles, &job) {
            None => Ok(job),
            Some(member) => Err(Error::input(format!(
                "the question and its files are longer than the {} KB that {} can read, so no \
                 call was made. Attach less, or have `challenge-plans run` review them in parts",
                member.room() / 1000,
                member.name
            ))),
        }
    }
}
