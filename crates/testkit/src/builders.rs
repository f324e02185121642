//! Replies in the shapes that the panel asks for, fitted to the schema of the call.

use serde_json::{Value, json};

use crate::{Call, Reply};

#[derive(Debug, Clone)]
pub struct Objection {
    pub line: u32,
    pub quote: String,
    pub title: String,
    pub failure: String,
    pub severity: String,
    pub fix: String,
    /// Without one, the first that the call allows.
    pub tag: Option<String>,
    pub path: Option<String>,
}

impl Objection {
    /// A high objection.
    pub fn new(line: u32, quote: &str, title: &str) -> Self {
        Self {
            line,
            quote: quote.into(),
            title: title.into(),
            failure: format!("{title}."),
            severity: "high".into(),
            fix: "Change this step.".into(),
            tag: None,
            path: None,
        }
    }

    pub fn failure(self, failure: &str) -> Self {
        Self { failure: failure.into(), ..self }
    }

    pub fn severity(self, severity: &str) -> Self {
        Self { severity: severity.into(), ..self }
    }

    pub fn tag(self, tag: &str) -> Self {
        Self { tag: Some(tag.into()), ..self }
    }

    pub fn path(self, path: &str) -> Self {
        Self { path: Some(path.into()), ..self }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ruling {
    Confirmed,
    Refuted,
    Unsure,
}

impl Call {
    /// With no objections, a clean review.
    pub fn review(&self, objections: impl IntoIterator<Item = Objection>) -> Reply {
        let objections = objections.into_iter().map(|o| {
            json!({
                "evidence": [{"path": o.path, "line": o.line, "quote": o.quote}],
                "failure": o.failure,
                "title": o.title,
                "tag": o.tag.unwrap_or_else(|| self.allowed(&["objections", "tag"]).remove(0)),
                "severity": o.severity,
                "fix": o.fix,
            })
        });
        let objections: Vec<_> = objections.collect();
        self.fit(json!({"steelman": "The goal is clear.", "objections": objections}))
    }

    pub fn confirm(&self, line: u32, quote: &str) -> Reply {
        self.rule(Ruling::Confirmed, None, line, quote)
    }

    pub fn refute(&self, line: u32, quote: &str) -> Reply {
        self.rule(Ruling::Refuted, None, line, quote)
    }

    pub fn unsure(&self, line: u32, quote: &str) -> Reply {
        self.rule(Ruling::Unsure, None, line, quote)
    }

    /// The same ruling on each objection of the call. It leaves severities as they were raised.
    pub fn rule(&self, ruling: Ruling, path: Option<&str>, line: u32, quote: &str) -> Reply {
        let rulings = self.allowed(&["rulings", "ids"]).into_iter().map(|id| {
            json!({
                "ids": [id],
                "evidence": [{"path": path, "line": line, "quote": quote}],
                "reason": format!("Line {line} settles it."),
                "ruling": format!("{ruling:?}").to_lowercase(),
                "severity": "critical",
            })
        });
        self.fit(json!({"rulings": rulings.collect::<Vec<_>>()}))
    }

    /// Ranks the options that begin with these texts first, and the rest as they were shown.
    pub fn ballot(&self, preferred: &[&str]) -> Reply {
        let mut ranking = self.allowed(&["ranking"]);
        ranking.sort();
        let assess =
            |label| json!({"option": label, "strength": "It works.", "weakness": "It costs."});
        let assessments: Vec<_> = ranking.iter().map(assess).collect();
        let preferred: Vec<_> = preferred.iter().map(|text| self.label_of(text)).collect();
        ranking
            .sort_by_key(|label| preferred.iter().position(|p| p == label).unwrap_or(usize::MAX));
        self.fit(json!({"assessments": assessments, "ranking": ranking, "reason": "It fits best."}))
    }

    /// The letter under which this voter is shown an option.
    pub fn label_of(&self, text: &str) -> String {
        let mut labels = self.allowed(&["ranking"]).into_iter();
        let found = labels.find(|label| self.prompt.contains(&format!("{label}. {text}")));
        found.unwrap_or_else(|| panic!("no option is shown as {text:?}"))
    }

    /// The enum at a path of properties in the schema, looking through arrays.
    pub fn allowed(&self, path: &[&str]) -> Vec<String> {
        let root = self.required_schema();
        let node = path.iter().fold(root, |node, key| {
            let node = resolve(&resolve(node, root)["properties"][key], root);
            node.get("items").map_or(node, |items| resolve(items, root))
        });
        let choices = union(node).unwrap_or(std::slice::from_ref(node));
        let values = choices.iter().flat_map(|choice| {
            let choice = resolve(choice, root);
            choice["enum"].as_array().into_iter().flatten().chain([&choice["const"]])
        });
        let values: Vec<_> = values.filter_map(Value::as_str).map(String::from).collect();
        assert!(!values.is_empty(), "the schema has no enum at {path:?}");
        values
    }

    /// Drops the keys that the schema lacks, and fills its other ones with null or `[]`.
    pub fn fit(&self, reply: Value) -> Reply {
        let root = self.required_schema();
        Reply::json(shape(&reply, root, root))
    }

    fn required_schema(&self) -> &Value {
        self.schema.as_ref().expect("this call has no schema")
    }
}

fn shape(value: &Value, node: &Value, root: &Value) -> Value {
    let resolved = resolve(node, root);
    match (value, resolved["properties"].as_object()) {
        (Value::Array(items), _) => {
            items.iter().map(|v| shape(v, &resolved["items"], root)).collect()
        }
        (Value::Object(_), Some(properties)) => {
            let fields =
                properties.iter().map(|(key, n)| (key.clone(), shape(&value[key], n, root)));
            Value::Object(fields.collect())
        }
        (Value::Null, _) if node["type"] == "array" => json!([]),
        _ => value.clone(),
    }
}

fn union(node: &Value) -> Option<&[Value]> {
    ["anyOf", "oneOf", "allOf"].iter().find_map(|key| node[key].as_array()).map(Vec::as_slice)
}

/// Follows `$ref`, and unwraps a union of one type with null.
fn resolve<'a>(node: &'a Value, root: &'a Value) -> &'a Value {
    if let Some(pointer) = node["$ref"].as_str() {
        return resolve(root.pointer(&pointer[1..]).expect("a $ref leads somewhere"), root);
    }
    let types = union(node).unwrap_or_default().iter().filter(|member| member["type"] != "null");
    match types.collect::<Vec<_>>()[..] {
        [only] => resolve(only, root),
        _ => node,
    }
}
