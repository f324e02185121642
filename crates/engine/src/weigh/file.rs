//! The options file, and its JSON Schema.

mod node;

use project::Suggestion;
use project::yaml::{self, Error};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use super::{Brief, Choice, Flaw, MOST_OPTIONS, Request};
use node::{Node, Shape};

/// A question and its options, for `challenge-plans weigh`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "challenge-plans options", extend("required" = ["question", "options"]))]
struct File {
    /// What is to be decided.
    #[schemars(with = "String")]
    question: Node,
    /// A list of texts or of `{id, text}`, or a map from id to text.
    #[schemars(schema_with = "options")]
    options: Node,
    /// What voters need to know.
    #[schemars(schema_with = "notes")]
    context: Option<Node>,
    /// What to judge the options by.
    #[schemars(schema_with = "notes")]
    criteria: Option<Node>,
    /// What every option must keep to. One that is shown to break a constraint is removed.
    #[schemars(schema_with = "notes")]
    constraints: Option<Node>,
    /// Where an editor finds this schema.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
}

fn options(_: &mut SchemaGenerator) -> Schema {
    let scalar = json_schema!({"type": ["string", "number", "boolean"], "minLength": 1});
    let pair = json_schema!({
        "type": "object",
        "properties": {"id": scalar, "text": scalar},
        "required": ["text"],
        "additionalProperties": false,
    });
    json_schema!({"anyOf": [
        {"type": "array", "items": {"anyOf": [scalar, pair]}, "minItems": 2, "maxItems": MOST_OPTIONS},
        {"type": "object", "additionalProperties": scalar, "minProperties": 2, "maxProperties": MOST_OPTIONS},
    ]})
}

fn notes(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": ["string", "array", "object", "null"]})
}

/// The JSON Schema of an options file.
pub fn schema() -> Schema {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<File>()
}

struct Reader<'a> {
    source: &'a str,
    name: &'a str,
}

impl Reader<'_> {
    fn error(&self, node: &Node, message: impl Into<String>) -> Error {
        Error { name: self.name.into(), line: Some(node.line()), message: message.into() }
    }

    fn text(&self, node: &Node) -> Result<String, Error> {
        node.scalar(self.source).ok_or_else(|| {
            self.error(node, "expected text, not a list or a map; put it in quotation marks")
        })
    }

    /// A text, or `{id, text}`.
    fn item(&self, node: &Node) -> Result<Choice, Error> {
        let Shape::Map(pairs) = node.shape() else { return Ok(Choice::plain(&self.text(node)?)) };
        let (mut id, mut text) = (None, String::new());
        for (key, value) in pairs {
            match &**key {
                "id" => id = Some(self.text(value)?),
                "text" => text = self.text(value)?,
                _ => {
                    let (shown, known) = (key.escape_debug(), Suggestion::new(key, ["id", "text"]));
                    let hint = match (pairs.len(), known.nearest()) {
                        (1, None) => ". If it is part of the text, put the line in quotation marks",
                        _ => "",
                    };
                    return Err(self.error(value, format!("unknown key `{shown}`; {known}{hint}")));
                }
            }
        }
        Ok(Choice::new(id.unwrap_or_else(|| text.clone()), text))
    }

    fn options<'n>(&self, node: &'n Node) -> Result<Vec<(Choice, &'n Node)>, Error> {
        let named = |(id, text): (&String, &'n Node)| {
            Ok((Choice { id_is_name: true, ..Choice::new(id, self.text(text)?) }, text))
        };
        match node.shape() {
            Shape::List(items) => items.iter().map(|item| Ok((self.item(item)?, item))).collect(),
            Shape::Map(pairs) => pairs.iter().map(named).collect(),
            Shape::Null => Ok(Vec::new()),
            _ => Err(self.error(node, "expected a list of options, such as `[Kafka, SQS]`")),
        }
    }
}

pub(super) fn parse(source: &str, name: &str) -> Result<Request, Error> {
    let file: File = yaml::parse::<Option<File>>(source, name)?.ok_or_else(|| Error {
        name: name.into(),
        line: None,
        message: "it is empty; give a `question` and its `options`".into(),
    })?;
    let reader = Reader { source, name };
    let notes = |node: &Option<Node>| node.iter().flat_map(|node| node.notes(source)).collect();
    let brief = Brief {
        question: reader.text(&file.question)?,
        context: notes(&file.context),
        criteria: notes(&file.criteria),
        constraints: notes(&file.constraints),
    };
    let (options, nodes): (_, Vec<_>) = reader.options(&file.options)?.into_iter().unzip();
    let request = Request { brief, options, ..Request::default() };
    let Err(flaw) = request.check() else { return Ok(request) };
    let node = match flaw {
        Flaw::NoQuestion => &file.question,
        Flaw::Count(_) => &file.options,
        Flaw::InOption(n, _) => nodes[n],
    };
    Err(reader.error(node, flaw.message()))
}
