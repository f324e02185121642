//! The cases on disk: `<set>/<case>.json`, each a pointer to a public commit and its key.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use verdict::ArtifactType;

use crate::files::{entries, read_json};

verdict::words! {
    Set {
        /// The prompts were written with these in view.
        Original = "original",
        /// From other repositories. The prompts were tuned on these too.
        Added = "added",
        /// From yet others, and never in view while the prompts were changed.
        HeldOut = "held-out",
    }
}

verdict::words! {
    /// How much a problem matters.
    Weight {
        False = "false",
        Minor = "minor",
        Real = "real",
        Serious = "serious",
    }
}

pub struct Case {
    pub name: String,
    pub set: Set,
    pub key: Key,
    /// Where its judged findings are kept.
    pub judged: PathBuf,
}

#[derive(Deserialize)]
pub struct Key {
    /// On GitHub, as `owner/name`.
    pub repo: String,
    pub commit: String,
    #[serde(flatten)]
    pub subject: Subject,
    #[serde(rename = "type")]
    pub kind: ArtifactType,
    /// What the authors later corrected.
    pub defects: Vec<Defect>,
    /// What earlier reviews raised.
    #[serde(default)]
    pub problems: Vec<KnownProblem>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a case needs `base` for a change, or `path` for a document")]
pub enum Subject {
    Change { base: String },
    Document { path: PathBuf },
}

#[derive(Deserialize, Serialize)]
pub struct Defect {
    pub id: String,
    pub what: String,
}

#[derive(Deserialize)]
pub struct KnownProblem {
    pub title: String,
    pub what: String,
    pub weight: Weight,
    pub defects: Vec<String>,
}

impl Case {
    fn read(root: &Path, set: Set, name: String, file: &Path) -> anyhow::Result<Self> {
        let case = Self {
            key: read_json(file)?,
            judged: root.join("judged").join(format!("{name}.json")),
            name,
            set,
        };
        let is_id = |id: &str| id.len() == 40 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let file = file.display();
        ensure!(case.commits().into_iter().all(is_id), "{file}: give each commit's whole id");
        ensure!(!case.name.contains('.'), "{file}: rename it to a name with no dot");
        Ok(case)
    }

    /// Oldest first.
    pub fn commits(&self) -> Vec<&str> {
        match &self.key.subject {
            Subject::Change { base } => vec![base, &self.key.commit],
            Subject::Document { .. } => vec![&self.key.commit],
        }
    }

    pub fn is_change(&self) -> bool {
        matches!(self.key.subject, Subject::Change { .. })
    }

    /// With their ids: `p1`, `p2` and so on.
    pub fn known_problems(&self) -> impl Iterator<Item = (String, &KnownProblem)> {
        (1..).map(|number| format!("p{number}")).zip(&self.key.problems)
    }

    /// Its repository among those that were laid out in `checkouts`.
    pub fn checkout(&self, checkouts: &Path) -> anyhow::Result<PathBuf> {
        let folder = checkouts.join(&self.name);
        std::path::absolute(&folder).ok().filter(|folder| folder.is_dir()).with_context(|| {
            format!("{} is missing; run `real checkout {}` first", folder.display(), self.name)
        })
    }

    fn is_called(&self, name: &str) -> bool {
        let kind = if self.is_change() { "changes" } else { "plans" };
        [&self.name, self.set.as_str(), kind].contains(&name)
    }
}

/// The cases with these names, sets or kinds, or all if there is no name.
pub fn load(root: &Path, names: &[String]) -> anyhow::Result<Vec<Case>> {
    let mut cases = Vec::<Case>::new();
    for &set in Set::ALL {
        for (file_name, file) in entries(&root.join(set.as_str()))? {
            let Some(name) = file_name.strip_suffix(".json") else { continue };
            ensure!(cases.iter().all(|case| case.name != name), "two cases are called {name}");
            cases.push(Case::read(root, set, name.into(), &file)?);
        }
    }
    ensure!(!cases.is_empty(), "{} has no <set>/<case>.json; check --cases", root.display());
    for name in names {
        ensure!(
            cases.iter().any(|case| case.is_called(name)),
            "no case is called {name}; name a file in {}, or original, added, held-out, plans or changes",
            root.display()
        );
    }
    cases.retain(|case| names.is_empty() || names.iter().any(|name| case.is_called(name)));
    Ok(cases)
}
