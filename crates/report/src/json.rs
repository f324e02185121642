//! JSON for scripts, and the parts that every mode's has.

mod harmless;

use std::io;

use record::{Failure, Record};
use schemars::JsonSchema;
use serde::Serialize;

use crate::reading::Reading;
use harmless::Harmless;

/// The version of the public JSON. Keys may be added within one.
const FORMAT: u32 = 1;

/// Also escapes what JSON allows raw, but a terminal or a CI log would act on.
pub fn write(value: &impl Serialize, out: &mut dyn io::Write) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, Harmless::default()))?;
    out.write_all(b"\n")
}

/// As [`write`].
pub fn to_string(value: &impl Serialize) -> String {
    let mut json = Vec::new();
    write(value, &mut json).ok().and_then(|()| String::from_utf8(json).ok()).unwrap_or_default()
}

/// The published schema of a report.
pub fn schema<T: JsonSchema>() -> String {
    let settings = schemars::generate::SchemaSettings::draft2020_12().for_serialize();
    to_string(&settings.into_generator().into_root_schema_for::<T>())
}

#[derive(Serialize, JsonSchema)]
pub struct Common<'a> {
    format: u32,
    run_id: &'a str,
    #[schemars(with = "String")]
    created_at: jiff::Timestamp,
    /// The name of the repository's folder. Null outside one.
    repository: Option<&'a str>,
    branch: Option<&'a str>,
    /// The replies were bundled samples, and no model was asked.
    canned: bool,
    /// The run whose replies this one used again, with no call.
    replay_of: Option<&'a str>,
    usage: record::Usage,
    /// Those that were ready.
    backends: Vec<Backend<'a>>,
    notices: &'a [String],
    reading: Reading<'a>,
}

#[derive(Serialize, JsonSchema)]
struct Backend<'a> {
    backend: &'a str,
    model_family: &'a str,
    family_source: FamilySource,
    /// Those that answered, where that is known.
    models: Vec<&'a str>,
    /// The reasoning effort that was asked for. Null means the model's default.
    effort: Option<&'a str>,
    billed_per_token: bool,
    /// Whether a call was billed on top of the subscription.
    billed_to_extra_usage: bool,
    /// How much of its usage window is left, from 0 to 1, where it says.
    window_left: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum FamilySource {
    Builtin,
    UserDeclared,
}

impl<'a> Common<'a> {
    pub fn of(record: &'a Record) -> Self {
        let backends = record.backends.iter().map(|backend| Backend {
            backend: &backend.name,
            model_family: backend.family.as_str(),
            family_source: if backend.declared {
                FamilySource::UserDeclared
            } else {
                FamilySource::Builtin
            },
            models: record.models_of(&backend.name),
            effort: record.answers_of(&backend.name).find_map(|call| call.effort.as_deref()),
            billed_per_token: backend.per_token,
            billed_to_extra_usage: record.answers_of(&backend.name).any(|call| call.extra_usage),
            window_left: backend
                .window
                .as_ref()
                .map(|window| ((1.0 - window.used) * 100.0).round().max(0.0) / 100.0),
        });
        Self {
            format: FORMAT,
            reading: Reading::of(record),
            run_id: &record.id,
            created_at: record.created_at,
            repository: record.checkout.as_ref().map(record::Checkout::name),
            branch: record.checkout.as_ref().and_then(|checkout| checkout.branch.as_deref()),
            canned: record.canned,
            replay_of: record.replay_of.as_deref(),
            usage: record.usage(),
            backends: backends.collect(),
            notices: &record.notices,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct PanelIntegrity {
    expected_voters: usize,
    collected_voters: usize,
    missing: Vec<Missing>,
    complete: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Missing {
    voter: String,
    reason: record::Cause,
    /// The cause and the next step, for each backend that was tried.
    message: String,
}

impl Missing {
    pub fn new(voter: String, failures: &[Failure]) -> Self {
        let reason = failures.first().map_or(record::Cause::Unusable, |failure| failure.cause);
        Self { voter, reason, message: crate::footer::causes(failures) }
    }
}

impl PanelIntegrity {
    pub fn new(expected_voters: usize, missing: Vec<Missing>) -> Self {
        let complete = missing.is_empty();
        Self {
            expected_voters,
            collected_voters: expected_voters - missing.len(),
            missing,
            complete,
        }
    }
}
