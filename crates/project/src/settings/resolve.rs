//! Takes each value from the first layer that has it, and notes which that was.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Layer, PROJECT_FILE};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    Flag,
    Variable(String),
    Project,
    User(PathBuf),
    Default,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag => f.pad("command line"),
            Self::Variable(name) => f.pad(name),
            Self::Project => f.pad(PROJECT_FILE),
            Self::User(path) => f.pad(&path.to_string_lossy()),
            Self::Default => f.pad("default"),
        }
    }
}

/// One line of `config show`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shown {
    /// As `config set` takes it.
    pub key: String,
    /// Null when it is not set.
    pub value: Value,
    pub origin: Origin,
}

impl Shown {
    /// The value as it would stand in a file, on one line.
    pub fn text(&self) -> String {
        flow(&self.value)
    }
}

/// YAML on one line, quoted only where it must be.
pub(super) fn flow(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", "))
        }
        Value::String(text) if is_plain(text) => text.clone(),
        other => other.to_string(),
    }
}

fn is_plain(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c))
        && crate::yaml::parse::<Value>(text, "").is_ok_and(|read| read == text)
}

type Field<T> = fn(&Layer) -> &Option<T>;

pub(super) struct Resolver {
    /// Strongest first.
    layers: Vec<(Origin, Layer)>,
    shown: Vec<Shown>,
}

impl Resolver {
    pub fn new(layers: Vec<(Origin, Layer)>) -> Self {
        Self { layers, shown: Vec::new() }
    }

    pub fn optional<T: Clone + Serialize>(&mut self, key: &str, field: Field<T>) -> Option<T> {
        let (value, origin) = self.find(field).unzip();
        self.note(key, &value, origin.unwrap_or(Origin::Default));
        value
    }

    pub fn or<T: Clone + Serialize>(&mut self, key: &str, field: Field<T>, default: T) -> T {
        self.traced(key, field, default).0
    }

    pub fn traced<T: Clone + Serialize>(
        &mut self,
        key: &str,
        field: Field<T>,
        default: T,
    ) -> (T, Origin) {
        let (value, origin) = self.find(field).unwrap_or((default, Origin::Default));
        self.note(key, &value, origin.clone());
        (value, origin)
    }

    /// The items of every layer, the weakest first. It is shown with its strongest origin.
    pub fn all(&mut self, key: &str, field: Field<Vec<String>>) -> Vec<String> {
        let lists = self.layers.iter().rev().filter_map(|(_, layer)| field(layer).clone());
        let items: Vec<_> = lists.flatten().collect();
        self.note(key, &items, self.find(field).map_or(Origin::Default, |(_, origin)| origin));
        items
    }

    /// Sections come first, as in a file.
    pub fn into_shown(mut self) -> impl Iterator<Item = Shown> {
        self.shown.sort_by_key(|shown| !shown.key.contains('.'));
        self.shown.into_iter()
    }

    fn find<T: Clone>(&self, field: Field<T>) -> Option<(T, Origin)> {
        self.layers.iter().find_map(|(origin, layer)| Some((field(layer).clone()?, origin.clone())))
    }

    fn note(&mut self, key: &str, value: &impl Serialize, origin: Origin) {
        self.shown.push(Shown { key: key.into(), value: json!(value), origin });
    }
}
