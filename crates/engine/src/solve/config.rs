//! A config folder: `departments.yaml`, `rules.yaml` and `constitution.md`. It is untrusted.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use project::dirs::{project_root, slashed};
use project::{ProjectFiles, Suggestion, yaml};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use verdict::tone::{Banned, Lexicon};

use crate::Error;
use project::yaml::Shape;

/// Where a project keeps the folder, under its root.
pub const FOLDER: &str = ".challenge-plans/solve";
/// Where adversarial-solver keeps it.
const OTHER_FOLDER: &str = "config";

const TEMPLATES: [(&str, &str); 3] = [
    ("departments.yaml", include_str!("../../assets/solve/departments.yaml")),
    ("rules.yaml", include_str!("../../assets/solve/rules.yaml")),
    ("constitution.md", include_str!("../../assets/solve/constitution.md")),
];
const DEPARTMENT_KEYS: &str = "name scope generator critic arbiter fallback tone_check \
    critic_role primary_model reviewer_model arbiter_model fallback_model tone_checker reviewer_role";

type OtherKeys = BTreeMap<String, IgnoredAny>;

#[derive(Debug, Clone, Default, Deserialize)]
pub(super) struct Department {
    pub name: Option<String>,
    pub scope: Option<String>,
    #[serde(alias = "primary_model")]
    pub generator: Option<String>,
    #[serde(alias = "reviewer_model")]
    pub critic: Option<String>,
    #[serde(alias = "arbiter_model")]
    pub arbiter: Option<String>,
    #[serde(alias = "fallback_model")]
    pub fallback: Option<String>,
    #[serde(alias = "tone_checker", default, deserialize_with = "switch")]
    pub tone_check: Option<bool>,
    #[serde(alias = "reviewer_role")]
    pub critic_role: Option<String>,
    #[serde(flatten)]
    other: OtherKeys,
}

/// Folders that were written for Python may use YAML 1.1's words.
fn switch<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<bool>, D::Error> {
    match Option::<String>::deserialize(from)?.map(|word| word.to_lowercase()).as_deref() {
        None => Ok(None),
        Some("true" | "yes" | "on") => Ok(Some(true)),
        Some("false" | "no" | "off") => Ok(Some(false)),
        Some(_) => Err(serde::de::Error::custom("expected true or false")),
    }
}

#[derive(Default, Deserialize)]
struct DepartmentsFile {
    departments: Option<BTreeMap<String, Option<Department>>>,
    #[serde(flatten)]
    other: OtherKeys,
}

type WordsShape = Shape<Option<String>, BTreeMap<String, Words>>;

#[derive(Deserialize)]
#[serde(try_from = "WordsShape")]
struct Words(WordsShape);

impl TryFrom<WordsShape> for Words {
    type Error = &'static str;

    fn try_from(shape: WordsShape) -> Result<Self, Self::Error> {
        match shape {
            Shape::Typed => Err("expected words; put a number in quotation marks"),
            shape => Ok(Self(shape)),
        }
    }
}

impl Words {
    fn entries(self, category: Option<String>) -> Vec<Banned> {
        let banned = |entry| Banned { entry, category: category.clone() };
        match self.0 {
            Shape::Text(entry) => entry
                .split([',', '\n'])
                .filter(|entry| !entry.trim().is_empty())
                .map(|entry| banned(entry.into()))
                .collect(),
            Shape::Null | Shape::Typed => Vec::new(),
            Shape::List(entries) => entries.into_iter().flatten().map(banned).collect(),
            Shape::Map(groups) => {
                groups.into_iter().flat_map(|(name, words)| words.entries(Some(name))).collect()
            }
        }
    }
}

#[derive(Default, Deserialize)]
struct RulesFile {
    banned_words: Option<Words>,
    checklist: Option<Vec<String>>,
    #[serde(flatten)]
    other: OtherKeys,
}

/// The default has no department and no rule.
#[derive(Debug, Clone, Default)]
pub struct Config {
    pub(super) departments: BTreeMap<String, Department>,
    pub(super) constitution: String,
    pub(super) checklist: Vec<String>,
    /// None if no word is banned.
    pub banned: Option<Lexicon>,
    /// What in the files was passed over, a sentence each.
    pub notices: Vec<String>,
}

struct Folder {
    files: ProjectFiles,
    /// Its path within `files`, and as the user knows it.
    within: PathBuf,
    shown: PathBuf,
}

impl Folder {
    fn read(&self, name: &str) -> Result<Option<String>, Error> {
        self.files.read(&slashed(&self.within.join(name))).map_err(|error| {
            Error::input(format!("{}: {}", slashed(&self.shown.join(name)), error.problem))
        })
    }

    /// What a YAML file holds, and its name for messages.
    fn parse<T: DeserializeOwned + Default>(
        &self,
        stem: &str,
    ) -> Result<Option<(T, String)>, Error> {
        for name in [format!("{stem}.yaml"), format!("{stem}.yml")] {
            if let Some(text) = self.read(&name)? {
                let name = slashed(&self.shown.join(name));
                let parsed: Option<T> = yaml::parse(&text, &name).map_err(Error::input)?;
                return Ok(Some((parsed.unwrap_or_default(), name)));
            }
        }
        Ok(None)
    }
}

/// Many projects have a `config` folder, and only this file marks it as one for us.
fn has_other_folder(cwd: &Path) -> bool {
    cwd.join(OTHER_FOLDER).join(TEMPLATES[0].0).exists()
}

impl Config {
    /// The files that [`Config::load`] may read. They need not exist.
    pub fn paths(folder: Option<&Path>, cwd: &Path) -> Vec<PathBuf> {
        let own = folder.map_or_else(|| project_root(cwd).join(FOLDER), |folder| cwd.join(folder));
        let other = (folder.is_none() && has_other_folder(cwd)).then(|| cwd.join(OTHER_FOLDER));
        let names =
            TEMPLATES.iter().flat_map(|file| [file.0.into(), file.0.replace(".yaml", ".yml")]);
        let folders = std::iter::once(own).chain(other);
        folders.flat_map(|folder| names.clone().map(move |name| folder.join(name))).collect()
    }

    /// Reads `folder` or, without one, the project's own if it has one.
    pub fn load(folder: Option<&Path>, cwd: &Path) -> Result<Self, Error> {
        if let Some(folder) = folder {
            let files = ProjectFiles::working(cwd.join(folder));
            let config =
                Self::read(&Folder { files, within: PathBuf::new(), shown: folder.into() })?;
            return config.ok_or_else(|| {
                Error::input(format!(
                    "{}: this is no folder with departments.yaml, rules.yaml or constitution.md; \
                     check the path, or make one with `challenge-plans init --solve`",
                    folder.display()
                ))
            });
        }
        let under = |root: PathBuf, path: &str| {
            Self::read(&Folder {
                files: ProjectFiles::working(root),
                within: path.into(),
                shown: path.into(),
            })
        };
        Ok(match under(project_root(cwd), FOLDER)? {
            Some(config) => config,
            None if has_other_folder(cwd) => under(cwd.into(), OTHER_FOLDER)?.unwrap_or_default(),
            None => Self::default(),
        })
    }

    /// None if it has none of the files.
    fn read(folder: &Folder) -> Result<Option<Self>, Error> {
        let departments = folder.parse::<DepartmentsFile>("departments")?;
        let rules = folder.parse::<RulesFile>("rules")?;
        let constitution = folder.read("constitution.md")?;
        if departments.is_none() && rules.is_none() && constitution.is_none() {
            return Ok(None);
        }
        let mut config = Self { constitution: constitution.unwrap_or_default(), ..Self::default() };
        if let Some((file, name)) = departments {
            config.pass_over(&name, &file.other, "departments")?;
            for (id, department) in file.departments.unwrap_or_default() {
                let department = department.unwrap_or_default();
                config.pass_over(&name, &department.other, DEPARTMENT_KEYS)?;
                config.departments.insert(id, department);
            }
        }
        if let Some((file, name)) = rules {
            config.pass_over(&name, &file.other, "banned_words checklist")?;
            config.checklist = file.checklist.unwrap_or_default();
            let entries = file.banned_words.map(|words| words.entries(None));
            let lexicon = entries.filter(|entries| !entries.is_empty()).map(Lexicon::new);
            config.banned =
                lexicon.transpose().map_err(|error| Error::input(format!("{name}: {error}")))?;
        }
        Ok(Some(config))
    }

    /// Existing folders may hold keys of their own. A misspelt one would turn a rule off.
    fn pass_over(&mut self, file: &str, other: &OtherKeys, known: &str) -> Result<(), Error> {
        for key in other.keys() {
            let suggestion = Suggestion::new(key, known.split(' '));
            match suggestion.nearest() {
                Some(nearest) if nearest.len().abs_diff(key.len()) <= 2 => {
                    return Err(Error::input(format!("{file}: unknown key `{key}`; {suggestion}")));
                }
                _ => self.notices.push(format!("{file}: the key `{key}` is not used.")),
            }
        }
        Ok(())
    }

    /// The department of this name, with its own spelling. With none defined, any name will do.
    pub(super) fn department(
        &self,
        wanted: Option<&str>,
    ) -> Result<(Option<String>, Department), String> {
        let named = |wanted: &str| {
            let alike =
                || self.departments.iter().find(|d| d.0.to_lowercase() == wanted.to_lowercase());
            self.departments.get_key_value(wanted).or_else(alike)
        };
        let found = match wanted {
            Some(wanted) if self.departments.is_empty() => {
                return Ok((Some(wanted.into()), Department::default()));
            }
            Some(wanted) => Some(named(wanted).ok_or_else(|| {
                format!(
                    "unknown department `{wanted}`; {}",
                    Suggestion::new(wanted, self.departments.keys())
                )
            })?),
            None if self.departments.len() == 1 => self.departments.first_key_value(),
            None => named("default"),
        };
        Ok(found.map(|(id, department)| (Some(id.clone()), department.clone())).unwrap_or_default())
    }
}

/// A file that [`write_templates`] is responsible for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Template {
    pub path: PathBuf,
    /// False if it was there already, and is left as it is.
    pub written: bool,
}

/// Writes the three files into `folder`, which is usually [`FOLDER`] under the project's root.
/// It never overwrites.
pub fn write_templates(folder: &Path) -> Result<Vec<Template>, Error> {
    let write = |(name, text): (&str, &str)| {
        let path = folder.join(name);
        let blame = |error| Error::system(format!("{} cannot be written: {error}", path.display()));
        std::fs::create_dir_all(folder).map_err(blame)?;
        let written = match std::fs::File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => false,
            file => file
                .and_then(|mut file| file.write_all(text.as_bytes()))
                .map(|()| true)
                .map_err(blame)?,
        };
        Ok(Template { path, written })
    };
    TEMPLATES.into_iter().map(write).collect()
}
