//! One small call that needs all that a review does: the login, a schema and a reading tool.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use backend::{Request, Tool, ToolCall, ToolResult, Tools, async_trait};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::schema::Shape;
use crate::{Member, reply};

const SYSTEM: &str = "This checks a connection. Be brief.";
const PATH: &str = "check.txt";

#[derive(Deserialize, JsonSchema)]
struct Answer {
    word: String,
}

/// A call that was answered.
pub struct LiveCheck {
    pub model: Option<String>,
    /// What is wrong with the reply's shape, if anything.
    pub schema_problem: Option<String>,
    /// `None` for a backend that takes no tools. The error is why it did not read.
    pub reading: Option<Result<(), String>>,
}

/// A file with a word that no model could guess.
struct OneFile(String);

#[async_trait]
impl Tools for OneFile {
    fn list(&self) -> Vec<Tool> {
        let object = |name: &str, schema: Value| json!({"type": "object", "properties": {name: schema}, "required": [name]});
        let request = object("path", json!({"type": "string"}));
        let parameters = object("requests", json!({"type": "array", "items": request}));
        vec![Tool { name: "read", description: "Reads files.".into(), parameters }]
    }

    async fn call(&self, _: ToolCall) -> ToolResult {
        ToolResult { text: format!("{PATH} holds the word {}", self.0), is_error: false }
    }

    fn most_turns(&self) -> u32 {
        4
    }
}

impl LiveCheck {
    pub async fn run(member: &Member) -> Result<Self, backend::Failure> {
        let word = format!("w{:08x}", RandomState::new().hash_one(()) >> 32);
        let can_read = member.backend.describe().reads_repository;
        let task = match can_read {
            true => format!("Read {PATH} with your tool, and give the word that it holds."),
            false => "Give the word OK.".to_owned(),
        };
        let request = Request {
            schema: Some(Shape::of::<Answer>().strict()),
            tools: can_read.then(|| Arc::new(OneFile(word.clone())) as Arc<dyn Tools>),
            timeout: member.timeout,
            ..Request::new(SYSTEM, task)
        };
        let reply = member.backend.answer(&request, &|_| {}).await?;
        let answer = reply::without_thinking(&reply.text, true)
            .and_then(|text| reply::parse::<Answer>(text, "word"));
        let has_read = answer.as_ref().map_or(&reply.text, |answer| &answer.word).contains(&word);
        let reading = match reply.without_tools {
            _ if has_read => Ok(()),
            why => Err(why.unwrap_or("the model did not give back what the tool held".into())),
        };
        Ok(Self {
            model: reply.model,
            schema_problem: answer.err(),
            reading: can_read.then_some(reading),
        })
    }
}
