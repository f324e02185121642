//! Flags, then variables, then the project's file, then the user's, then defaults.
//!
//! A new key is a field of [`Layer`], a field of [`Settings`] and a line that resolves it.
//! Its variable, its place in the schema and `config set` follow from the field.

mod ask;
mod backends;
mod edit;
mod keys;
mod layer;
mod prove;
mod resolve;
mod seating;
mod values;
mod variables;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use verdict::Profile;

pub use ask::{AskLayer, AskSettings};
pub use backends::{BackendEntry, Problem};
pub use edit::{Scope, Written, set};
pub use keys::schema;
pub use layer::{BackendLayer, Layer, PanelLayer};
pub use prove::{ProveLayer, ProveSettings};
pub use resolve::{Origin, Shown};
pub use seating::Seating;
pub use values::{BadValue, Lang, Repo, Seconds, Threshold};
pub use variables::Variables;

use crate::dirs::UserDirs;
use crate::text::{self, Limit};
use crate::{Suggestion, yaml};
use resolve::Resolver;

/// The project's settings, under its root.
pub const PROJECT_FILE: &str = ".challenge-plans/config.yaml";

const MIN_FAMILIES: NonZeroUsize = NonZeroUsize::new(2).unwrap();
const JOBS: NonZeroUsize = NonZeroUsize::new(6).unwrap();
const MAX_CALLS: NonZeroUsize = NonZeroUsize::new(40).unwrap();

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Text(#[from] text::Error),
    #[error(transparent)]
    Yaml(#[from] yaml::Error),
    #[error("unknown setting `{}`; {suggestion}", key.escape_debug())]
    UnknownKey { key: String, suggestion: Suggestion },
    #[error("{name}: {problem}")]
    Value { name: String, problem: String },
    #[error(
        "{PROJECT_FILE}: a project cannot set `{key}`, because a repository must not decide where \
         your documents go or what you pay. Set it in your own file with `challenge-plans config \
         set`; a project may set {} and `repo: false`", layer::PROJECT_KEYS.join(", ")
    )]
    NotForProjects { key: String },
    #[error("{origin}: backend `{}`: {problem}", name.escape_debug())]
    Backend { origin: Origin, name: String, problem: Box<Problem> },
    #[error("{origin}: unknown family or backend `{}`; {suggestion}", name.escape_debug())]
    UnknownFamily { origin: Origin, name: String, suggestion: Suggestion },
    #[error("{}: cannot set `{key}` without disturbing the rest; edit the file", path.display())]
    Uneditable { path: PathBuf, key: String },
    #[error("{}: cannot be written: {error}", path.display())]
    Write { path: PathBuf, error: std::io::Error },
}

impl Error {
    /// For what [`backend::open`] finds wrong with an entry, too.
    pub fn backend(origin: Origin, name: String, problem: impl Into<Problem>) -> Self {
        Self::Backend { origin, name, problem: Box::new(problem.into()) }
    }
}

/// Everything that settings are read from.
#[derive(Debug, Clone)]
pub struct Sources<'a> {
    pub flags: Layer,
    pub variables: &'a Variables,
    /// From [`user_file`]. It need not exist.
    pub user_file: &'a Path,
    /// The text of [`PROJECT_FILE`], if there is one.
    pub project_text: Option<&'a str>,
    /// `.env` is looked for here and in the project's root.
    pub cwd: &'a Path,
}

#[derive(Debug, Clone)]
pub struct Settings {
    /// As the user named them. Empty when the choice is left to us.
    pub families: Vec<String>,
    pub min_families: usize,
    pub profile: Profile,
    pub lang: Option<Lang>,
    pub deadline: Option<Duration>,
    pub jobs: usize,
    pub max_calls: usize,
    pub verify_timeout: Duration,
    pub personas: Vec<String>,
    pub checks: Vec<String>,
    /// Globs from every source together.
    pub exclude: Vec<String>,
    pub repo: Repo,
    pub repo_origin: Origin,
    pub history: bool,
    pub hook_messages: bool,
    pub ask: AskSettings,
    pub prove: ProveSettings,
    /// Every known backend. The seated ones come first, in seating order.
    pub backends: Vec<BackendEntry>,
    /// Each value and its origin, for `config show`. It holds no secret.
    pub shown: Vec<Shown>,
}

impl Settings {
    pub fn load(sources: Sources<'_>) -> Result<Self, Error> {
        let user_text = text::read_optional(sources.user_file, Limit::DATA)?;
        Self::resolve(sources, &user_text.unwrap_or_default())
    }

    fn resolve(sources: Sources<'_>, user_text: &str) -> Result<Self, Error> {
        let Sources { flags, variables, user_file, project_text, cwd } = sources;
        let user = Layer::parse(user_text, &user_file.display().to_string())?;
        let user_origin = Origin::User(user_file.into());
        let definitions = backends::Definitions::new(&user, &user_origin, variables)?;

        let project = Layer::parse_project(project_text.unwrap_or_default())?;
        // A project that keeps its files from the models yields only to a flag.
        let closed = Layer { repo: project.repo, ..Layer::default() };
        let mut layers = vec![(Origin::Flag, flags), (Origin::Project, closed)];
        layers.extend(variables.layers()?);
        layers.push((Origin::Project, project));
        layers.push((user_origin, user));
        let mut r = Resolver::new(layers);

        let (families, families_origin) = r.traced("panel.families", |l| &l.panel.families, vec![]);
        let timeout = r.traced("timeout", |l| &l.timeout, Seconds::new(300));
        let mut backends = definitions.resolve(&timeout, variables, cwd)?;
        seating::seat(&mut backends, &families, &families_origin)?;
        let (repo, repo_origin) = r.traced("repo", |l| &l.repo, Repo::Auto);
        Ok(Self {
            families,
            min_families: r.or("panel.min_families", |l| &l.panel.min_families, MIN_FAMILIES).get(),
            profile: r.or("profile", |l| &l.profile, Profile::Standard),
            lang: r.optional("lang", |l| &l.lang),
            deadline: r.optional("deadline", |l| &l.deadline).map(Duration::from),
            jobs: r.or("jobs", |l| &l.jobs, JOBS).get(),
            max_calls: r.or("max_calls", |l| &l.max_calls, MAX_CALLS).get(),
            verify_timeout: r.or("verify_timeout", |l| &l.verify_timeout, Seconds::new(600)).into(),
            personas: r.or("personas", |l| &l.personas, vec![]),
            checks: r.or("checks", |l| &l.checks, vec![]),
            exclude: r.all("exclude", |l| &l.exclude),
            repo,
            repo_origin,
            history: r.or("history", |l| &l.history, true),
            hook_messages: r.or("hook_messages", |l| &l.hook_messages, true),
            ask: AskSettings::resolve(&mut r),
            prove: ProveSettings::resolve(&mut r),
            backends,
            shown: r.into_shown().chain(definitions.shown()).collect(),
        })
    }

    pub fn seated(&self) -> impl Iterator<Item = &BackendEntry> {
        self.backends.iter().filter(|entry| entry.seating == Seating::Seated)
    }

    pub fn backend(&self, name: &str) -> Option<&BackendEntry> {
        self.backends.iter().find(|entry| entry.name == name)
    }
}

/// Where the user's settings are.
pub fn user_file(dirs: &UserDirs, variables: &Variables) -> PathBuf {
    let named = variables.get_os("CHALLENGE_PLANS_CONFIG");
    named.map_or_else(|| dirs.config.join("config.yaml"), PathBuf::from)
}
