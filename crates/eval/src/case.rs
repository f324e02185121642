//! The cases on disk: `<set>/<case>/`, each with a flawed version, a clean twin and a key.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use panel::review::{self, Job};
use serde::Deserialize;
use verdict::{Artifact, ArtifactType, Document};

use crate::files::{entries, read, read_json, read_optional};
use crate::key::Key;

verdict::words! {
    Version {
        Flawed = "flawed",
        Fixed = "fixed",
    }
}

pub struct Case {
    pub name: String,
    pub folder: PathBuf,
    pub key: Key,
    flawed: String,
    fixed: String,
    /// What a diff is held to.
    pub plan: Option<Document>,
}

/// One step from the flawed version to its twin.
#[derive(Deserialize)]
struct Repair {
    old: String,
    new: String,
}

fn repaired(flawed: &str, file: &Path) -> anyhow::Result<String> {
    let repairs: Vec<Repair> = read_json(file)?;
    repairs.iter().try_fold(flawed.to_owned(), |text, Repair { old, new }| {
        let times = text.matches(old).count();
        ensure!(
            times == 1,
            "{}: {old:?} must occur once, and occurs {times} times",
            file.display()
        );
        Ok(text.replacen(old, new, 1))
    })
}

fn extension(kind: ArtifactType) -> &'static str {
    if kind == ArtifactType::Diff { "diff" } else { "md" }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn folders_in(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    Ok(entries(folder)?.into_iter().map(|(_, path)| path).filter(|path| path.is_dir()).collect())
}

/// The cases and sets with these names, or all if there is no name.
pub fn load(root: &Path, names: &[String]) -> anyhow::Result<Vec<Case>> {
    let (mut known, mut chosen) = (Vec::new(), Vec::new());
    for set in folders_in(root)? {
        known.push(name_of(&set));
        for folder in folders_in(&set)?.into_iter().filter(|f| f.join("key.json").exists()) {
            known.push(name_of(&folder));
            if names.is_empty() || [&set, &folder].iter().any(|f| names.contains(&name_of(f))) {
                chosen.push(Case::read(folder)?);
            }
        }
    }
    for name in names {
        ensure!(known.contains(name), "no case or set is called {name}; try {}", known.join(", "));
    }
    ensure!(!chosen.is_empty(), "{} has no <set>/<case>/key.json; check --cases", root.display());
    Ok(chosen)
}

impl Case {
    fn read(folder: PathBuf) -> anyhow::Result<Self> {
        let key: Key = read_json(&folder.join("key.json"))?;
        let file = |version: Version| folder.join(format!("{version}.{}", extension(key.kind)));
        let flawed = read(&file(Version::Flawed))?;
        let fixed = match read_optional(&file(Version::Fixed))? {
            Some(text) => text,
            None => repaired(&flawed, &folder.join("repairs.json"))?,
        };
        let plan = read_optional(&folder.join("plan.md"))?;
        let plan = plan.map(|text| Document::new("plan.md", text));
        Ok(Self { name: name_of(&folder), folder, key, flawed, fixed, plan })
    }

    /// A first review, built without the session: history, dismissals and a project's rules
    /// cannot reach it, and its name does not say which version it is.
    pub fn job(&self, version: Version) -> anyhow::Result<Job> {
        let text = match version {
            Version::Flawed => &self.flawed,
            Version::Fixed => &self.fixed,
        };
        let name = format!("{}.{}", self.key.kind, extension(self.key.kind));
        let documents = [Document::new(&name, text)];
        let artifact = Artifact::new(self.key.kind, &documents, &[])
            .with_context(|| format!("the {version} version of {} is not valid", self.name))?;
        let mut job = Job::new(name, artifact, review::artifact_hash(&documents));
        if let Some(plan) = &self.plan {
            job.hold_to(plan, &[])?;
        }
        Ok(job)
    }
}
