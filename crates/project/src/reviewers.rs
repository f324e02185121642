//! Reviewers that are defined in files: ours, the user's and the project's.

mod evaluator;
mod file;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use verdict::{ArtifactType, Family};
use walkdir::WalkDir;

use crate::files::EVALUATORS_FOLDER;
use crate::text::{self, Limit};
use crate::{ProjectFiles, Suggestion, yaml};

pub const PROJECT_REVIEWERS: &str = ".challenge-plans/reviewers";
const USER_REVIEWERS: &str = "reviewers";
pub const RULES_FILE: &str = ".challenge-plans/rules.md";

/// A repository is untrusted, so its reviewers cannot hold a run for longer than this.
const LONGEST_FOR_A_PROJECT: Duration = Duration::from_secs(600);

const SHIPPED: [&str; 6] = [
    include_str!("../reviewers/contrarian.yaml"),
    include_str!("../reviewers/end-user.yaml"),
    include_str!("../reviewers/proofreader.yaml"),
    include_str!("../reviewers/regulator.yaml"),
    include_str!("../reviewers/security-auditor.yaml"),
    include_str!("../reviewers/vc-skeptic.yaml"),
];

/// Where a reviewer is defined. Of two with one name, the earlier kind wins.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    Project(String),
    /// A file of the adversarial-workflow tool.
    Evaluator(String),
    User(PathBuf),
    Shipped,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Project(path) | Self::Evaluator(path) => f.pad(path),
            Self::User(path) => f.pad(&path.to_string_lossy()),
            Self::Shipped => f.pad("built in"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reviewer {
    pub name: String,
    pub description: String,
    pub prompt: String,
    pub aliases: Vec<String>,
    /// What it can review. Empty means anything.
    pub types: Vec<ArtifactType>,
    /// Allowed beside the artifact type's own.
    pub tags: Vec<String>,
    /// A preference among the families that the user chose. It never adds one.
    pub family: Option<Family>,
    pub timeout: Option<Duration>,
    pub origin: Origin,
    /// What in its file has no effect.
    pub notes: Vec<String>,
}

impl Reviewer {
    pub fn reviews(&self, kind: ArtifactType) -> bool {
        self.types.is_empty() || self.types.contains(&kind)
    }
}

/// A file that cannot be used. The message names the file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Broken {
    /// From the file if that much can be read, or else from the file's name.
    pub name: String,
    message: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("unknown reviewer `{}`; {suggestion}", name.escape_debug())]
    Unknown { name: String, suggestion: Suggestion },
    #[error(transparent)]
    Broken(#[from] Broken),
}

/// Every reviewer file, strongest first. A broken one fails only those who ask for it.
#[derive(Debug, Clone)]
pub struct Reviewers(Vec<Result<Reviewer, Broken>>);

impl Reviewers {
    /// `user_config` is [`crate::dirs::UserDirs::config`].
    pub fn load(user_config: &Path, project: &ProjectFiles) -> Self {
        let mut all = Self(Vec::new());
        let read = |path: &str| project.read(path).map(Option::unwrap_or_default);
        for path in
            project.list(PROJECT_REVIEWERS).into_iter().filter(|path| is_yaml(path.as_ref()))
        {
            all.add(read(&path), Origin::Project(path));
        }
        for path in evaluator::files(project.list(EVALUATORS_FOLDER)) {
            all.add(read(&path), Origin::Evaluator(path));
        }
        let walk = WalkDir::new(user_config.join(USER_REVIEWERS)).sort_by_file_name();
        for path in
            walk.into_iter().flatten().map(|entry| entry.into_path()).filter(|path| is_yaml(path))
        {
            all.add(text::read_file(&path, Limit::DATA), Origin::User(path));
        }
        for text in SHIPPED {
            all.add(Ok(text.into()), Origin::Shipped);
        }
        all
    }

    /// The folders that [`Reviewers::load`] reads from a working tree.
    pub fn folders(user_config: &Path, root: &Path) -> [PathBuf; 3] {
        [
            root.join(PROJECT_REVIEWERS),
            root.join(EVALUATORS_FOLDER),
            user_config.join(USER_REVIEWERS),
        ]
    }

    pub fn usable(&self) -> impl Iterator<Item = &Reviewer> {
        self.0.iter().flatten()
    }

    pub fn broken(&self) -> impl Iterator<Item = &Broken> {
        self.0.iter().filter_map(|entry| entry.as_ref().err())
    }

    /// By name, or else by alias, in any letter case.
    pub fn find(&self, name: &str) -> Result<&Reviewer, Error> {
        let name = name.trim();
        if let Some(entry) = self.0.iter().find(|entry| same(name_of(entry), name)) {
            return entry.as_ref().map_err(|broken| broken.clone().into());
        }
        let has_alias =
            |reviewer: &&Reviewer| reviewer.aliases.iter().any(|alias| same(alias, name));
        self.usable().find(has_alias).ok_or_else(|| Error::Unknown {
            name: name.into(),
            suggestion: Suggestion::new(name, self.0.iter().map(name_of)),
        })
    }

    fn add(&mut self, text: Result<String, text::Error>, origin: Origin) {
        let entry = parse(text, origin);
        let earlier = self.0.iter_mut().find(|earlier| same(name_of(earlier), name_of(&entry)));
        match (earlier, entry) {
            (Some(Ok(earlier)), Ok(hidden)) => {
                earlier
                    .notes
                    .push(format!("replaces another `{}` ({})", hidden.name, hidden.origin));
            }
            // Falling back on it would seat another reviewer than the one that was meant.
            (Some(Err(_)), Ok(_)) => {}
            (_, entry) => self.0.push(entry),
        }
    }
}

/// The team's standing rules, which every reviewer gets.
pub fn rules(project: &ProjectFiles) -> Result<Option<String>, text::Error> {
    Ok(project.read(RULES_FILE)?.filter(|rules| !rules.trim().is_empty()))
}

fn parse(text: Result<String, text::Error>, origin: Origin) -> Result<Reviewer, Broken> {
    #[derive(serde::Deserialize)]
    struct Named {
        name: String,
    }
    let shown = origin.to_string();
    let path = Path::new(&shown);
    let named =
        if path.ends_with(evaluator::NESTED) { path.parent().unwrap_or(path) } else { path };
    let stem = named.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let text = text.map_err(|error| Broken { name: stem.clone(), message: error.to_string() })?;
    let parsed = match origin {
        Origin::Evaluator(_) => evaluator::parse(&text, origin),
        _ => file::parse(&text, &stem, origin),
    };
    let mut reviewer = parsed.map_err(|error| Broken {
        name: yaml::parse::<Named>(&text, "").map_or(stem, |named| named.name),
        message: error.to_string(),
    })?;
    if !matches!(reviewer.origin, Origin::User(_)) && reviewer.timeout > Some(LONGEST_FOR_A_PROJECT)
    {
        reviewer.timeout = Some(LONGEST_FOR_A_PROJECT);
        reviewer.notes.push(format!("`timeout` is cut to {} s", LONGEST_FOR_A_PROJECT.as_secs()));
    }
    Ok(reviewer)
}

fn name_of(entry: &Result<Reviewer, Broken>) -> &str {
    entry.as_ref().map_or_else(|broken| &broken.name, |reviewer| &reviewer.name)
}

fn same(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

fn is_yaml(path: &Path) -> bool {
    let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let extension = path.extension().unwrap_or_default();
    !hidden && ["yaml", "yml"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}
