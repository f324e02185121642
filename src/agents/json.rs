//! Our entries in JSON files, whose order, layout and comments stay as they are.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{Action, Edit, NAME, Outcome, is_our_program};
use crate::hook::{EVENT, TOOL};
use engine::HOST_TIMEOUT;

const SERVERS: &str = "mcpServers";
const HOOKS: &str = "hooks";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Strict,
    /// Gemini allows comments.
    Commented,
}

fn parse(text: &str, dialect: Dialect) -> Result<(CstRootNode, CstObject), String> {
    let invalid = |error: &dyn std::fmt::Display| format!("it is not valid JSON ({error})");
    let text = if text.trim().is_empty() { "{}\n" } else { text };
    if dialect == Dialect::Strict {
        serde_json::from_str::<IgnoredAny>(text).map_err(|error| invalid(&error))?;
    }
    let options = ParseOptions {
        allow_comments: true,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let root = CstRootNode::parse(text, &options).map_err(|error| invalid(&error))?;
    let top = root.object_value_or_create().ok_or("it does not hold a JSON object")?;
    Ok((root, top))
}

/// The object under `key`, which is created if there is none.
fn section(top: &CstObject, key: &str) -> Result<CstObject, String> {
    let named = top.properties().into_iter().filter(|p| p.decoded_name().is_some_and(|n| n == key));
    if named.count() > 1 {
        return Err(format!("it has `{key}` twice"));
    }
    top.object_value_or_create(key).ok_or(format!("its `{key}` is not an object"))
}

/// Removes `key` if it holds nothing, not even a comment.
fn prune(parent: &CstObject, key: &str) {
    let is_empty = |node: CstNode| {
        node.children()
            .iter()
            .all(|child| !child.is_comment() && (child.is_trivia() || child.is_token()))
    };
    if let Some(property) = parent.get(key).filter(|p| p.value().is_some_and(is_empty)) {
        property.remove();
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => (*value).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(k, v)| (k.clone(), input(v))).collect())
        }
    }
}

fn server_entry(program: &str) -> Value {
    json!({"command": program, "args": ["mcp"]})
}

pub fn server(text: &str, dialect: Dialect, program: &str, action: Action) -> Edit {
    let (root, top) = parse(text, dialect)?;
    let servers = section(&top, SERVERS)?;
    let (wanted, found) = (server_entry(program), servers.get(NAME));
    let value = found.as_ref().and_then(|found| found.value()?.to_serde_value());
    let is_ours = value.as_ref().is_some_and(|value| {
        value["command"].as_str().is_some_and(|p| is_our_program(p) && *value == server_entry(p))
    });
    let outcome = match (found, action) {
        (None, Action::Remove) => return Ok((Outcome::Absent, None)),
        (None, Action::Add) => {
            servers.append(NAME, input(&wanted));
            Outcome::Added(Some(format!("{SERVERS}.{NAME}: {wanted}")))
        }
        (Some(_), _) if !is_ours => return Ok((Outcome::Foreign, None)),
        (Some(_), Action::Add) if value.as_ref() == Some(&wanted) => {
            return Ok((Outcome::Present, None));
        }
        (Some(found), Action::Add) => {
            found.set_value(input(&wanted));
            Outcome::Updated
        }
        (Some(found), Action::Remove) => {
            found.remove();
            prune(&top, SERVERS);
            Outcome::Removed
        }
    };
    Ok((outcome, Some(root.to_string())))
}

/// Another program of our name would exit 2 on this command, which the host takes for a denial.
fn handler(program: &str) -> Value {
    json!({
        "type": "command",
        "command": format!("{} hook || exit 1", shlex::try_quote(program).unwrap_or(NAME.into())),
        "timeout": HOST_TIMEOUT.as_secs(),
        "statusMessage": "challenge-plans is reviewing the plan",
    })
}

/// The program of a handler that runs our hook, with whatever flags.
fn hook_program(handler: &Value) -> Option<String> {
    let words = shlex::split(handler["command"].as_str()?)?;
    let pair = words.windows(2).find(|pair| is_our_program(&pair[0]) && pair[1] == "hook")?;
    Some(pair[0].clone())
}

pub fn hook(text: &str, program: &str, action: Action) -> Edit {
    let (root, top) = parse(text, Dialect::Strict)?;
    let events = section(&top, HOOKS)?;
    let groups = events.array_value_or_create(EVENT);
    let groups = groups.ok_or(format!("its `{HOOKS}.{EVENT}` is not a list"))?;
    let found = groups.elements().into_iter().find_map(|group| {
        let handlers = group.as_object()?.array_value(HOOKS)?;
        handlers.elements().into_iter().find_map(|node| {
            let value = node.to_serde_value()?;
            let known = hook_program(&value)?;
            let is_ours = value == handler(&known);
            Some((group.clone(), handlers.clone(), node, is_ours.then_some(known)))
        })
    });
    let outcome = match (found, action) {
        (None, Action::Remove) => return Ok((Outcome::Absent, None)),
        (None, Action::Add) => {
            let group = json!({"matcher": TOOL, HOOKS: [handler(program)]});
            groups.append(input(&group));
            Outcome::Added(Some(format!("{HOOKS}.{EVENT}: {group}")))
        }
        (Some((.., None)), _) => return Ok((Outcome::Foreign, None)),
        (Some((.., Some(known))), Action::Add) if known == program => {
            return Ok((Outcome::Present, None));
        }
        (Some((_, handlers, node, _)), Action::Add) => {
            node.remove();
            handlers.append(input(&handler(program)));
            Outcome::Updated
        }
        (Some((group, handlers, node, _)), Action::Remove) => {
            if handlers.elements().len() > 1 { node } else { group }.remove();
            prune(&events, EVENT);
            prune(&top, HOOKS);
            Outcome::Removed
        }
    };
    Ok((outcome, Some(root.to_string())))
}
