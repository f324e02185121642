//! What a script is asked.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use serde_json::Value;

/// Whose CLI or API was called. Any other program is `Other`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    Claude,
    Gpt,
    Gemini,
    Other,
}

/// Told from the top-level keys of the schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Review,
    Verify,
    Vote,
    /// Another schema: see [`Call::wants`].
    Other,
    /// No schema.
    Prose,
}

/// One start of a CLI, whether for a call or for something like its login status.
#[derive(Debug, Clone, Default)]
pub struct Spawn {
    pub program: String,
    pub pid: u32,
    pub started: Option<Instant>,
    pub folder: PathBuf,
    /// Without the program.
    pub argv: Vec<String>,
    pub variables: BTreeMap<String, String>,
}

impl Spawn {
    /// The value of `--flag=value` or `--flag value`.
    pub fn flag(&self, name: &str) -> Option<&str> {
        self.argv.iter().enumerate().find_map(|(n, word)| match word.strip_prefix(name)? {
            "" => self.argv.get(n + 1).map(String::as_str),
            rest => rest.strip_prefix('='),
        })
    }
}

/// One model request. Each turn of reading is another, and so is each retry of a real CLI.
#[derive(Debug, Clone)]
pub struct Call {
    pub family: Family,
    pub role: Role,
    pub system: String,
    /// The text of all messages. With the real CLIs, that includes their own and tool results.
    pub prompt: String,
    pub schema: Option<Value>,
    pub model: Option<String>,
    /// Those of `read`, `search` and `list` that the model can see.
    pub tools: Vec<String>,
    /// What tools have told the model so far.
    pub tool_results: Vec<String>,
    /// The tokens and keys that paid for it.
    pub credentials: Vec<String>,
    /// How the CLI was started. Empty for a request straight to the server.
    pub spawn: Spawn,
    /// Where the server got it, without the part that names a spawn. Empty for a fake CLI.
    pub path: String,
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    /// The request as the server got it. Null for a fake CLI.
    pub body: Value,
    /// Bytes of the request's body, or of all that a fake CLI was given.
    pub size: usize,
}

impl Call {
    pub(crate) fn new(
        family: Family,
        system: String,
        prompt: String,
        schema: Option<Value>,
    ) -> Self {
        let schema = schema.or_else(|| schema_in(&system));
        let size = system.len() + prompt.len() + schema.as_ref().map_or(0, |s| s.to_string().len());
        let mut call = Self {
            family,
            role: if schema.is_some() { Role::Other } else { Role::Prose },
            system,
            prompt,
            schema,
            model: None,
            tools: Vec::new(),
            tool_results: Vec::new(),
            credentials: Vec::new(),
            spawn: Spawn::default(),
            path: String::new(),
            headers: BTreeMap::new(),
            body: Value::Null,
            size,
        };
        let roles =
            [("objections", Role::Review), ("rulings", Role::Verify), ("ranking", Role::Vote)];
        if let Some((_, role)) = roles.into_iter().find(|(key, _)| call.wants(key)) {
            call.role = role;
        }
        call
    }

    /// Whether the schema has this top-level key.
    pub fn wants(&self, key: &str) -> bool {
        self.schema.as_ref().is_some_and(|schema| schema["properties"].get(key).is_some())
    }

    /// Whether `text` is anywhere in what was sent.
    pub fn mentions(&self, text: &str) -> bool {
        self.system.contains(text)
            || self.prompt.contains(text)
            || self.body.to_string().contains(text)
    }
}

/// Where a backend has no other way, the schema follows a line that names it.
fn schema_in(text: &str) -> Option<Value> {
    let (_, rest) = text.split_once("JSON Schema:\n")?;
    serde_json::from_str(rest.lines().next()?).ok()
}
