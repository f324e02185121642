//! Learns why a reply ended. The CLI tells that only to its telemetry, so for prose, which has no
//! shape to check, that goes to a file in the call's private folder.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::Failure;

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    attributes: Attributes,
}

#[derive(Default, Deserialize)]
struct Attributes {
    #[serde(default)]
    finish_reasons: Vec<String>,
}

/// With a file named, it sends nothing anywhere.
pub fn settings(log: &Path) -> Value {
    json!({"enabled": true, "target": "local", "outfile": log.to_string_lossy(), "logPrompts": false})
}

/// Fails if the log says that the last reply did not come to its own end.
pub fn require_whole(log: &Path) -> Result<(), Failure> {
    let entries = File::open(log).into_iter().flat_map(|file| {
        serde_json::Deserializer::from_reader(BufReader::new(file)).into_iter::<Entry>()
    });
    let reasons = entries.map_while(Result::ok).flat_map(|entry| entry.attributes.finish_reasons);
    match reasons.last().as_deref() {
        Some("length") => Err(Failure::cut_off()),
        Some("content_filter") => Err(Failure::refused()),
        _ => Ok(()),
    }
}
