//! `config set`: changes one value in a file, and keeps its comments and layout.

use std::path::Path;

use backend::ConfigError;
use serde_json::{Value, json};
use yaml_edit::path::YamlPath;
use yaml_edit::{Document, YamlFile};

use super::resolve::flow;
use super::{Error, Layer, Problem, Settings, Sources, Variables, keys};
use crate::text::{self, Limit};
use crate::yaml;
use crate::{EditLock, Readers, Replacement};

/// Whose file it is, which decides the keys that it may have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    User,
    Project,
}

#[derive(Debug)]
pub struct Written {
    /// The value as it now stands in the file.
    pub value: String,
    /// What a backend still lacks, when it is being added one key at a time.
    pub unfinished: Option<Error>,
}

/// Sets the dotted `key` in `file`, which is created if need be. Nothing is written unless the
/// result is valid. A list is `a,b` or `[a, b]`, and `{key: value}` sets several keys of a section.
pub fn set(
    file: &Path,
    scope: Scope,
    key: &str,
    value: &str,
    variables: &Variables,
) -> Result<Written, Error> {
    let (value, _) = keys::read(key, value, key)?;
    let unwritable = |error| Error::Write { path: file.into(), error };
    let _lock = EditLock::acquire(file).map_err(unwritable)?;
    let name = file.display().to_string();
    let mut text = text::read_optional(file, Limit::DATA)?.unwrap_or_default();
    let mut expected = yaml::parse::<Option<Value>>(&text, &name)?.unwrap_or_default();
    let uneditable = || Error::Uneditable { path: file.into(), key: key.into() };
    for (key, value) in leaves(key, &value) {
        *key.split('.').try_fold(&mut expected, child).ok_or_else(uneditable)? = value.clone();
        text = edited(&text, &key, value).ok_or_else(uneditable)?;
    }
    // An alias, for one, could carry the edit to other keys.
    if yaml::parse::<Value>(&text, &name).ok() != Some(expected) {
        return Err(uneditable());
    }
    let unfinished = match scope {
        Scope::Project => Layer::parse_project(&text).map(|_| None)?,
        Scope::User => match check(&text, file, key, variables) {
            Err(error) if !is_unfinished(&error, key) => return Err(error),
            result => result.err(),
        },
    };
    Replacement::prepare(file, text.as_bytes(), Readers::Owner)
        .and_then(Replacement::commit)
        .map_err(unwritable)?;
    Ok(Written { value: flow(&value), unfinished })
}

fn leaves<'a>(key: &str, value: &'a Value) -> Vec<(String, &'a Value)> {
    match value.as_object().filter(|section| !section.is_empty()) {
        Some(section) => {
            section.iter().flat_map(|(name, v)| leaves(&format!("{key}.{name}"), v)).collect()
        }
        None => vec![(key.into(), value)],
    }
}

fn child<'a>(section: &'a mut Value, name: &str) -> Option<&'a mut Value> {
    if section.is_null() {
        *section = json!({});
    }
    Some(section.as_object_mut()?.entry(name).or_insert(Value::Null))
}

fn edited(text: &str, key: &str, value: &Value) -> Option<String> {
    let file: YamlFile = text.parse().ok()?;
    let holder: Document = format!("value: {}", flow(value)).parse().ok()?;
    file.ensure_document().try_set_path(key, holder.get("value")?).ok()?;
    Some(format!("{}\n", file.to_string().trim_end_matches('\n')))
}

fn check(text: &str, file: &Path, key: &str, variables: &Variables) -> Result<(), Error> {
    // A variable could hide the file's own value, but `CP_BYO_*` defines names that it may use.
    let brought = variables.names().filter(|name| name.starts_with("CP_BYO_"));
    let variables = &brought.filter_map(|name| Some((name, variables.get_os(name)?))).collect();
    let cwd = file.parent().unwrap_or(file);
    let sources =
        Sources { flags: Layer::default(), variables, user_file: file, project_text: None, cwd };
    let settings = Settings::resolve(sources, text)?;
    for entry in settings.backends.into_iter().filter(|entry| concerns(key, &entry.name)) {
        backend::open(&entry.config)
            .map_err(|error| Error::backend(entry.origin, entry.name, error))?;
    }
    Ok(())
}

fn concerns(key: &str, backend: &str) -> bool {
    let mut parts = key.split('.');
    parts.next() == Some("backends") && parts.next().is_none_or(|name| name == backend)
}

fn is_unfinished(error: &Error, key: &str) -> bool {
    let Error::Backend { name, problem, .. } = error else { return false };
    concerns(key, name)
        && matches!(**problem, Problem::NoFamily | Problem::Config(ConfigError::Missing { .. }))
}
