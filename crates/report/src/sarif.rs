//! SARIF 2.1.0, with all that GitHub's code scanning requires.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use crate::alert::{self, Alert, Level, Rule};
use crate::markdown::inert;
use crate::{Batch, json};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

#[derive(Serialize)]
struct Log {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    /// GitHub refuses several runs of one tool in one upload.
    runs: [Run; 1],
}

#[derive(Serialize)]
struct Run {
    tool: Tool,
    invocations: [Invocation; 1],
    #[serde(rename = "columnKind")]
    column_kind: &'static str,
    results: Vec<Problem>,
}

#[derive(Serialize)]
struct Tool {
    driver: Driver,
}

#[derive(Serialize)]
struct Driver {
    name: &'static str,
    version: &'static str,
    rules: Vec<Descriptor>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    execution_successful: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Descriptor {
    id: String,
    short_description: Message,
    full_description: Message,
    help: Message,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Problem {
    rule_id: String,
    level: &'static str,
    message: Message,
    locations: [Location; 1],
    partial_fingerprints: Fingerprints,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Fingerprints {
    /// The only one that GitHub reads.
    primary_location_line_hash: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: PhysicalLocation,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: ArtifactLocation,
    region: Region,
}

#[derive(Serialize)]
struct ArtifactLocation {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: u32,
    start_column: usize,
    end_line: u32,
    end_column: usize,
}

fn uri(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", utf8_percent_encode(path, ESCAPED))
}

fn descriptor(id: String, rule: &Rule) -> Descriptor {
    let (short, full, help) = match rule {
        Rule::Tag(_) => (
            id.replace('_', " "),
            "A model raised this objection. A tick after its severity means that another model \
             family confirmed it, with a quote that code checked.",
            "Apply the fix, or record why it is no problem with `challenge-plans dismiss KEY`.",
        ),
        Rule::Check => (
            "failed check".into(),
            "A command that had to pass failed, or did not finish.",
            "Run the command to see all of its output.",
        ),
        Rule::Reference => (
            "broken reference".into(),
            "The document names a path, line or script that the repository lacks.",
            "Correct the reference, or say in the document that it is to be created.",
        ),
        Rule::Withheld => (
            "files not reviewed".into(),
            "No reviewer was shown the text of these files.",
            "Check them yourself.",
        ),
        Rule::Result => (
            "result of the run".into(),
            "How the run ended, where no other result shows it.",
            "The message gives the cause and the next step.",
        ),
    };
    let [short_description, full_description, help] =
        [short, full.into(), help.into()].map(|text| Message { text });
    Descriptor { id, short_description, full_description, help }
}

fn problem(alert: Alert) -> Problem {
    let lines: Vec<_> =
        [&alert.title].into_iter().chain(&alert.details).map(|l| inert(l)).collect();
    // Single braces are placeholders.
    let text = lines.join("\n").replace('{', "{{").replace('}', "}}");
    let alert::Location { path, start, end } = alert.location;
    let region = Region {
        start_line: start.line,
        start_column: start.column,
        end_line: end.line,
        end_column: end.column,
    };
    let artifact_location = ArtifactLocation { uri: uri(&path) };
    Problem {
        rule_id: alert.rule.id(),
        level: match alert.level {
            Level::Note => "note",
            Level::Warning => "warning",
            Level::Error => "error",
        },
        message: Message { text },
        locations: [Location { physical_location: PhysicalLocation { artifact_location, region } }],
        partial_fingerprints: Fingerprints { primary_location_line_hash: alert.fingerprint },
    }
}

pub fn write(batch: Batch) -> String {
    let alerts = alert::all(batch);
    let rules: BTreeMap<_, _> = alerts.iter().map(|alert| (alert.rule.id(), &alert.rule)).collect();
    let driver = Driver {
        name: "challenge-plans",
        version: env!("CARGO_PKG_VERSION"),
        rules: rules.into_iter().map(|(id, rule)| descriptor(id, rule)).collect(),
    };
    let is_unread = |record: &record::Record| {
        record.review().is_some_and(|review| review.families.is_empty() && !review.complete)
    };
    let execution_successful = batch.records.is_empty() || !batch.records.iter().all(is_unread);
    let run = Run {
        tool: Tool { driver },
        invocations: [Invocation { execution_successful }],
        column_kind: "utf16CodeUnits",
        results: alerts.into_iter().map(problem).collect(),
    };
    json::to_string(&Log { schema: SCHEMA, version: "2.1.0", runs: [run] })
}
