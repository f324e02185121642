//! Dotted keys such as `panel.families`, and values for them typed as text. The schema, which is
//! derived from [`Layer`], is the one list of keys.

use std::sync::LazyLock;

use schemars::Schema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::{Error, Layer};
use crate::{Suggestion, yaml};

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<Layer>()
});

/// The JSON Schema of a settings file.
pub fn schema() -> &'static Schema {
    &SCHEMA
}

fn child<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    let any_name = || Some(&schema["additionalProperties"]).filter(|schema| schema.is_object());
    schema["properties"].get(name).or_else(any_name)
}

fn find(key: &str) -> Option<&'static Value> {
    key.split('.').try_fold(SCHEMA.as_value(), child)
}

fn is(schema: &Value, kind: &str) -> bool {
    schema["type"] == kind
        || schema["type"].as_array().is_some_and(|all| all.iter().any(|t| t == kind))
}

pub(super) fn exists(key: &str) -> bool {
    find(key).is_some()
}

/// The keys that hold a value, under `section`. Those of single backends are not under the root.
pub(super) fn under(section: Option<&str>) -> Vec<String> {
    let schema = section.map_or(Some(SCHEMA.as_value()), find);
    let children = schema.and_then(|schema| schema["properties"].as_object()).into_iter().flatten();
    let keys = children.flat_map(|(name, schema)| {
        let key = section.map_or_else(|| name.clone(), |section| format!("{section}.{name}"));
        if is(schema, "object") { under(Some(&key)) } else { vec![key] }
    });
    keys.collect()
}

/// `text` as a value of `key`, and a layer that holds only that. Errors call it `name`.
pub(super) fn read(key: &str, text: &str, name: &str) -> Result<(Value, Layer), Error> {
    let schema = find(key).ok_or_else(|| {
        let siblings = key.rsplit_once('.').map(|(section, _)| under(Some(section)));
        let known = siblings.filter(|keys| !keys.is_empty()).unwrap_or_else(|| under(None));
        Error::UnknownKey { key: key.into(), suggestion: Suggestion::new(key, known) }
    })?;
    let invalid = |problem: String| Error::Value { name: name.into(), problem };
    let value = typed(key, schema, text.trim()).map_err(invalid)?;
    let nested = key.rsplit('.').fold(value.clone(), |inner, name| json!({name: inner}));
    let layer = Layer::parse(&nested.to_string(), name).map_err(|error| invalid(error.message))?;
    Ok((value, layer))
}

fn typed(key: &str, schema: &Value, text: &str) -> Result<Value, String> {
    let is_list = is(schema, "array");
    if is_list && text.starts_with('[') && text.ends_with(']') {
        return yaml::parse::<Vec<String>>(text, key).map(Value::from).map_err(|e| e.message);
    }
    if is_list {
        let items = match key.rsplit('.').next() {
            Some("command") => shlex::split(text).ok_or("a quotation mark is not closed")?,
            Some("checks") => vec![text.into()],
            _ => text.split(',').map(|item| item.trim().into()).collect(),
        };
        return Ok(items.into_iter().filter(|item| !item.is_empty()).collect());
    }
    if text.is_empty() {
        return Err("the value is empty".into());
    }
    if is(schema, "object") {
        return yaml::parse(text, key).map_err(|error| error.message);
    }
    if is(schema, "boolean") {
        match super::values::yes_or_no(text) {
            Some(value) => return Ok(value.into()),
            None if is(schema, "string") => {}
            None => return Err("expected `true` or `false`".into()),
        }
    }
    let number = text.parse().ok().filter(|_| is(schema, "integer") || is(schema, "number"));
    Ok(number.map_or_else(|| text.into(), Value::Number))
}
