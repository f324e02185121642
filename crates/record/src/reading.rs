//! What models were shown of the repository.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Call, Key, Record};

/// One request to a reading tool. Paths are as the model wrote them.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "tool", rename_all = "snake_case")]
pub enum Lookup {
    Read { path: String, from: Option<u32>, to: Option<u32> },
    Search { pattern: String, path: Option<String> },
    List { path: String },
}

impl fmt::Display for Lookup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read { path, from: None, to: None } => write!(f, "read {path}"),
            Self::Read { path, from, to } => {
                let to = to.map(|to| to.to_string()).unwrap_or_default();
                write!(f, "read {path}:{}-{to}", from.unwrap_or(1))
            }
            Self::Search { pattern, path: None } => write!(f, "search /{pattern}/"),
            Self::Search { pattern, path: Some(path) } => write!(f, "search /{pattern}/ in {path}"),
            Self::List { path } => write!(f, "list {}", if path.is_empty() { "." } else { path }),
        }
    }
}

/// A request, and enough about its result to tell later whether that is still the same.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Served {
    pub lookup: Lookup,
    /// The room that the result had.
    pub most_bytes: usize,
    pub bytes: usize,
    pub digest: Key,
    /// The files of which it showed lines.
    pub paths: Vec<String>,
    /// It only said why there is nothing to show.
    pub refused: bool,
}

impl Call {
    pub fn has_read(&self) -> bool {
        self.served.iter().any(|served| !served.refused)
    }

    pub fn files_read(&self) -> impl Iterator<Item = &str> {
        self.served.iter().flat_map(|served| &served.paths).map(String::as_str)
    }
}

impl Record {
    /// The files of which any model was shown lines, for a reply that was reused too.
    pub fn files_read(&self) -> BTreeSet<&str> {
        self.calls.iter().flat_map(Call::files_read).collect()
    }

    pub fn unable_to_read(&self) -> BTreeSet<UnableToRead<'_>> {
        let unable = self.calls.iter().filter_map(|call| {
            Some(UnableToRead { backend: &call.backend, reason: call.cannot_read.as_deref()? })
        });
        unable.collect()
    }
}

/// A backend that was meant to read the repository, and could not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct UnableToRead<'a> {
    pub backend: &'a str,
    pub reason: &'a str,
}

impl fmt::Display for UnableToRead<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} could not read the repository: {}.", self.backend, self.reason)
    }
}
