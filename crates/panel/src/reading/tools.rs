//! The three tools as a model sees them, and the requests in a call.

use backend::Tool;
use record::Lookup;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::reply::lenient;

pub const MOST_REQUESTS: usize = 12;
/// Of a path or a pattern.
const LONGEST_ARGUMENT: usize = 1000;

/// Every turn of every call pays for these words, so they are few. No field is marked as
/// required: the one that a tool needs is plain to see, and [`lookup`] names it if it is missing.
pub fn list() -> Vec<Tool> {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let object = |properties: Value| json!({"type": "object", "properties": properties});
    let tool = |name, description: &str, request: Value| Tool {
        name,
        description: description.into(),
        parameters: object(json!({"requests": {"type": "array", "items": object(request)}})),
    };
    vec![
        tool("read", "Numbered file lines.", json!({"path": text, "from": number, "to": number})),
        tool(
            "search",
            "Grep by regex. path: file, folder or glob.",
            json!({"pattern": text, "path": text}),
        ),
        tool("list", "Files, with sizes.", json!({"path": text})),
    ]
}

#[derive(Deserialize)]
struct RawRequest {
    path: Option<String>,
    pattern: Option<String>,
    #[serde(default, deserialize_with = "lenient::line")]
    from: Option<u32>,
    #[serde(default, deserialize_with = "lenient::line")]
    to: Option<u32>,
}

/// Models also send one request bare, or the list as a string of JSON.
pub fn requests(mut arguments: Value) -> Vec<Value> {
    let requests = match arguments.get_mut("requests").map(Value::take) {
        Some(Value::String(json)) => serde_json::from_str(&json).unwrap_or_default(),
        requests => requests.unwrap_or(arguments),
    };
    match requests {
        Value::Array(requests) => requests,
        one => vec![one],
    }
}

/// The error is for the model.
pub fn lookup(tool: &str, request: Value) -> Result<Lookup, String> {
    let RawRequest { path, pattern, from, to } = serde_json::from_value(request)
        .map_err(|_| "a request is an object, whose `path` and `pattern` are strings")?;
    if path.iter().chain(&pattern).any(|text| text.len() > LONGEST_ARGUMENT) {
        return Err(format!("too long: a path or pattern may have {LONGEST_ARGUMENT} bytes"));
    }
    match tool {
        "read" => Ok(Lookup::Read { path: path.ok_or("`path` is missing")?, from, to }),
        "search" => Ok(Lookup::Search { pattern: pattern.ok_or("`pattern` is missing")?, path }),
        "list" => Ok(Lookup::List { path: path.unwrap_or_default() }),
        _ => Err("the tools are read, search and list".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_understood_however_a_model_wraps_it() {
        let request = json!({"path": "a.rs", "from": "3", "to": null});
        for arguments in [
            json!({"requests": [request], "wait_for_previous": true}),
            json!({"requests": request}),
            json!({"requests": json!([request]).to_string()}),
            request,
        ] {
            let lookups: Vec<_> =
                requests(arguments).into_iter().map(|r| lookup("read", r)).collect();
            assert_eq!(
                lookups,
                [Ok(Lookup::Read { path: "a.rs".into(), from: Some(3), to: None })]
            );
        }
    }
}
