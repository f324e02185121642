//! Weighs options: replays a stored vote if it can, and asks the panel if not.
//!
//! ```no_run
//! use challenge_plans_engine::weigh::{self, Request};
//! use challenge_plans_engine::{Error, Options, Session};
//!
//! async fn choose() -> Result<Option<String>, Error> {
//!     let session = Session::open(Options::default()).await?;
//!     let record = weigh::run(&session, &Request::new("Which queue?", ["Kafka", "SQS"])).await?;
//!     let winner = record.weighing().and_then(|weighing| weighing.recommendation());
//!     Ok(winner.map(|choice| choice.id.clone()))
//! }
//! ```

mod file;

use panel::weigh::{self, Job, MOST_OPTIONS};
use panel::{Panel, Planned};
use project::text::Limit;
use record::{Key, Outcome, Record};
use verdict::{Document, Profile};

pub use file::schema;
pub use record::weigh::{Brief, Choice};

use crate::life_cycle::{self, Mode, Needs, Plan};
use crate::readiness::Unready;
use crate::reading::Topic;
use crate::store_cache::Reuse;
use crate::{Error, Session, Started};

/// What to decide. The profile, language and limits come from the session's settings.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Request {
    pub brief: Brief,
    /// From 2 to 26, with no id or text twice.
    pub options: Vec<Choice>,
    /// Files that join the context, unless they are excluded.
    pub attachments: Vec<Document>,
    /// Each family first proposes options of its own, as it always does under `deep`.
    pub collect: bool,
    /// The status will gate something, so too few ready families is an error.
    pub gated: bool,
}

/// What is wrong with a request, and where.
enum Flaw {
    NoQuestion,
    Count(String),
    InOption(usize, String),
}

impl Flaw {
    fn message(&self) -> &str {
        match self {
            Self::NoQuestion => "the question is empty; say what is to be decided",
            Self::Count(message) | Self::InOption(_, message) => message,
        }
    }
}

impl Request {
    /// For options whose texts are their ids too.
    pub fn new(question: &str, options: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self {
            brief: Brief { question: question.trim().into(), ..Brief::default() },
            options: options.into_iter().map(|text| Choice::plain(text.as_ref())).collect(),
            ..Self::default()
        }
    }

    /// From the text of an options file, in YAML or JSON. Errors call it `name`, and give the line.
    pub fn parse(text: &str, name: &str) -> Result<Self, Error> {
        file::parse(text, name).map_err(Error::input)
    }

    fn check(&self) -> Result<(), Flaw> {
        if self.brief.question.trim().is_empty() {
            return Err(Flaw::NoQuestion);
        }
        let advice = match self.options.len() {
            ..2 => Some("add another, even if it is to do nothing"),
            2..=MOST_OPTIONS => None,
            _ => Some("drop the weakest"),
        };
        if let Some(advice) = advice {
            let given = self.options.len();
            return Err(Flaw::Count(format!(
                "a vote needs 2 to {MOST_OPTIONS} options, and this has {given}; {advice}"
            )));
        }
        let spaced = |option: &Choice| option.text.split_whitespace().collect::<Vec<_>>().join(" ");
        let texts: Vec<_> = self.options.iter().map(spaced).collect();
        for (n, option) in self.options.iter().enumerate() {
            let same_id = self.options[..n].iter().position(|earlier| earlier.id == option.id);
            let same_text = texts[..n].iter().position(|earlier| *earlier == texts[n]);
            let problem = match (same_text, same_id) {
                _ if texts[n].is_empty() => "has no text; describe it".into(),
                _ if option.id.trim().is_empty() => "has an empty id; name it".into(),
                (Some(earlier), _) => {
                    format!("is a duplicate of option {}; remove one", earlier + 1)
                }
                (None, Some(earlier)) => format!(
                    "has a duplicate id, `{}`, which option {} has too; rename one",
                    option.id.escape_debug(),
                    earlier + 1
                ),
                (None, None) => continue,
            };
            return Err(Flaw::InOption(n, format!("option {} {problem}", n + 1)));
        }
        Ok(())
    }

    async fn job(&self, session: &Session) -> Result<Job, Error> {
        let attachments = session.without_excluded(self.attachments.clone())?;
        let Brief { question, context, criteria, constraints } = &self.brief;
        let brief = [question].into_iter().chain(context).chain(criteria).chain(constraints);
        let texts = brief.chain(self.options.iter().map(|option| &option.text));
        let texts = texts.chain(attachments.iter().map(|file| &file.text));
        let texts: Vec<_> = texts.map(String::as_str).collect();
        if texts.iter().map(|text| text.len()).sum::<usize>() > Limit::DATA.bytes() {
            return Err(Error::input(format!(
                "together, the question, its context and the options pass the limit of {}; shorten them",
                Limit::DATA
            )));
        }
        let mut admitted = session.admit(Self { attachments: attachments.clone(), ..self.clone() });
        admitted.brief.context.extend(admitted.attachments.drain(..).map(|file| file.text));
        admitted.check().map_err(|flaw| Error::input(flaw.message()))?;
        Ok(Job {
            brief: admitted.brief,
            options: admitted.options,
            collect: self.collect || session.settings.profile == Profile::Deep,
            profile: session.settings.profile,
            min_families: session.settings.min_families,
            language: session.language(),
            repository: session.repository(Topic::Question(&texts)).await?,
        })
    }
}

/// One vote, as the life cycle drives it.
struct VoteTask<'a> {
    session: &'a Session,
    job: Job,
    key: Key,
    is_gated: bool,
}

impl<'a> VoteTask<'a> {
    async fn new(session: &'a Session, request: &Request) -> Result<Self, Error> {
        let job = request.job(session).await?;
        Ok(Self {
            session,
            key: session.replay_key(&("weigh", &job))?,
            job,
            is_gated: request.gated,
        })
    }
}

impl Mode for VoteTask<'_> {
    fn needs(&self) -> Needs {
        Needs::gated(self.is_gated)
    }

    fn reuse(&self) -> Reuse {
        Reuse::Recent
    }

    fn stored_run(&mut self) -> Option<Record> {
        self.session.finished_run(&self.key)
    }

    async fn replay(&mut self, panel: &Panel) -> Option<Outcome> {
        let weighing = weigh::run(panel, &self.job).await;
        weighing.complete.then(|| Outcome::Weigh(Box::new(weighing)))
    }

    fn admit(&self, panel: &Panel, _: &[Unready]) -> Result<(), Error> {
        self.session.afford(self.plan(panel).len())
    }

    fn plan(&self, panel: &Panel) -> Vec<Planned> {
        weigh::plan(panel, &self.job)
    }

    async fn ask(&mut self, panel: &Panel) -> Outcome {
        Outcome::Weigh(Box::new(weigh::run(panel, &self.job).await))
    }

    fn keep(&self, record: &mut Record) {
        let is_complete = record.weighing().is_some_and(|weighing| weighing.complete);
        self.session.keep_for_replay(record, &self.key, is_complete);
    }
}

/// Puts the options to a vote, and stores the run. [`Record::weighing`] has the result.
///
/// A model's failure is part of that result. An error means that no call was made.
pub async fn run(session: &Session, request: &Request) -> Result<Record, Error> {
    let mut task = VoteTask::new(session, request).await?;
    Ok(life_cycle::run(session, &mut task, Started::now()).await?.record)
}

/// What a vote would do.
pub struct Preview {
    pub job: Job,
    /// The stored run that would be replayed, with no call.
    pub replay_of: Option<String>,
    /// The calls for proposals and ballots. Those of verifiers depend on the replies to these.
    pub calls: Vec<Planned>,
}

/// Calls no model and stores nothing. With no backend ready, it shows those that are chosen.
pub async fn preview(session: &Session, request: &Request) -> Result<Preview, Error> {
    let mut task = VoteTask::new(session, request).await?;
    let Plan { replay_of, calls, .. } = life_cycle::plan(session, &mut task).await?;
    Ok(Preview { job: task.job, replay_of, calls })
}
