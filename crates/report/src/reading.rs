//! What models read of the repository, in any mode.

use record::words::count;
use record::{Call, Lookup, Record, UnableToRead};
use schemars::JsonSchema;
use serde::Serialize;

use crate::review::coverage::some_of;

/// Plain sentences, for any sink.
pub(crate) fn notes(record: &Record) -> Vec<String> {
    let served = record.calls.iter().flat_map(|call| &call.served).filter(|served| !served.refused);
    let files: Vec<_> = record.files_read().into_iter().map(String::from).collect();
    let read = match (served.count(), files.len()) {
        (0, _) => None,
        (requests, 0) => Some(format!("Models read no file, in {}.", count(requests, "request"))),
        (requests, number) => Some(format!(
            "Models read from {}, in {}: {}.",
            count(number, "file"),
            count(requests, "request"),
            some_of(files)
        )),
    };
    read.into_iter().chain(record.unable_to_read().iter().map(ToString::to_string)).collect()
}

/// What was served of the repository, for replies that were reused too.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Reading<'a> {
    /// Those of which a model was shown lines.
    files: Vec<&'a str>,
    requests: Vec<ReadingRequest<'a>>,
    /// The backends that were meant to read, and could not.
    unable: Vec<UnableToRead<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ReadingRequest<'a> {
    /// The call that made it, such as `gpt:risk`.
    call: &'a str,
    #[serde(flatten)]
    lookup: &'a Lookup,
    bytes: usize,
    refused: bool,
}

impl<'a> Reading<'a> {
    pub fn of(record: &'a Record) -> Self {
        let mut calls: Vec<_> = record.calls.iter().collect();
        // They are logged as they end.
        calls.sort_by_key(|call| &call.label);
        let requests = calls.into_iter().flat_map(|Call { label, served, .. }| {
            served.iter().map(|served| ReadingRequest {
                call: label,
                lookup: &served.lookup,
                bytes: served.bytes,
                refused: served.refused,
            })
        });
        Self {
            files: record.files_read().into_iter().collect(),
            requests: requests.collect(),
            unable: record.unable_to_read().into_iter().collect(),
        }
    }
}
