//! Strict JSON Schemas for replies, generated from their Rust types.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value};

/// The shape of a reply, narrowed to what one call allows.
pub struct Shape(Schema);

impl Shape {
    pub fn of<T: JsonSchema>() -> Self {
        // Claude rejects a draft 2020-12 `$schema`.
        let settings = SchemaSettings::draft07().with(|settings| {
            settings.meta_schema = None;
            settings.inline_subschemas = true;
        });
        Self(settings.into_generator().into_root_schema_for::<T>())
    }

    /// One object with the fields of both.
    pub fn and(mut self, other: Self) -> Self {
        if let (Some(Value::Object(fields)), Some(Value::Object(more))) =
            (self.0.get_mut("properties"), other.0.get("properties"))
        {
            fields.extend(more.clone());
        }
        self
    }

    fn with_fields(mut self, mut change: impl FnMut(&mut Map<String, Value>) + Clone) -> Self {
        RecursiveTransform(move |schema: &mut Schema| {
            if let Some(Value::Object(fields)) = schema.get_mut("properties") {
                change(fields);
            }
        })
        .transform(&mut self.0);
        self
    }

    /// Limits every field with this name, or the items of such a list, to these values.
    pub fn allow<S: AsRef<str>>(self, field: &str, values: impl IntoIterator<Item = S>) -> Self {
        let values: Vec<_> = values.into_iter().map(|value| value.as_ref().to_owned()).collect();
        let choice = serde_json::json!({ "type": "string", "enum": values });
        self.with_fields(|fields| match fields.get_mut(field) {
            Some(list) if list.get("items").is_some() => list["items"] = choice.clone(),
            Some(single) => *single = choice.clone(),
            None => {}
        })
    }

    /// Evidence has a `path` only where there are several sources.
    pub fn with_paths(self, wanted: bool) -> Self {
        self.with_fields(|fields| fields.retain(|name, _| wanted || name != "path"))
    }

    /// Strict mode wants every field required and no other allowed. The rest only costs tokens.
    pub fn strict(mut self) -> Schema {
        RecursiveTransform(|schema: &mut Schema| {
            let Some(schema) = schema.as_object_mut() else { return };
            schema.retain(|key, _| {
                ["type", "properties", "items", "enum", "anyOf"].contains(&&**key)
            });
            if let Some(Value::Object(fields)) = schema.get("properties") {
                let names: Value = fields.keys().cloned().collect();
                schema.insert("required".into(), names);
                schema.insert("additionalProperties".into(), false.into());
            }
        })
        .transform(&mut self.0);
        self.0
    }
}

/// The severities, in the order in which the prompts explain them.
pub fn severities() -> impl Iterator<Item = &'static str> {
    verdict::Severity::WORDS.iter().rev().copied()
}
