//! Acts out claude, codex, gemini or any other CLI. Failures are recordings of the real ones.

use std::path::Path;
use std::{fs, io};

use serde_json::{Value, json};

use crate::reader::McpClient;
use crate::stage::Stage;
use crate::stand_in::StandIn;
use crate::{API_KEY, CLAUDE_TOKEN, CODEX_TOKEN, Call, Family, Login, Mode, Reply, Spawn, pins};

pub fn act(stage: &Stage, stand_in: &mut StandIn, spawn: &Spawn) -> io::Result<()> {
    let family = match spawn.program.as_str() {
        "claude" => Family::Claude,
        "codex" => Family::Gpt,
        "gemini" => Family::Gemini,
        _ => Family::Other,
    };
    let login = stage.state().logins[&spawn.program];
    let credential = credential(family, spawn, login);
    if let Some((code, stdout, stderr)) =
        answer_locally(stage, family, spawn, credential.as_deref())
    {
        return stand_in.exit(code, &stdout, &stderr);
    }
    let mut client = McpClient::connect(family, spawn)?;
    let input = match client {
        Some(McpClient::Control) => stand_in.stdin_line()?,
        _ => stand_in.stdin()?,
    };
    if family == Family::Claude && input.starts_with(r#"{"type":"control_request""#) {
        let (model, effort) = (spawn.flag("--model"), spawn.flag("--effort"));
        let applied = json!({"model": model.unwrap_or("mock-model"), "effort": effort});
        let line =
            json!({"type": "control_response", "response": {"response": {"applied": applied}}});
        return stand_in.exit(0, &format!("{line}\n"), "");
    }
    if credential.is_none() && matches!(family, Family::Claude | Family::Gpt) {
        return stand_in.exit(1, &recording(&spawn.program, "nologin.jsonl"), "");
    }
    let mut call = read_call(family, spawn, input)?;
    call.model = spawn.flag("--model").map(String::from);
    call.credentials = Vec::from_iter(credential);
    call.spawn = spawn.clone();
    if let Some(client) = &mut client {
        call.tools = client.list(stand_in)?;
    }
    let mut reply = stage.answer(&call);
    while let (Mode::ReadingTool(tool), Some(client)) = (&reply.mode, &mut client) {
        let result = client.call(stand_in, call.tool_results.len(), tool, &reply)?;
        call.prompt += &format!("\n{result}");
        call.size += result.len();
        call.tool_results.push(result);
        reply = stage.answer(&call);
    }
    drop(client);

    let recorded = match &reply.mode {
        Mode::Ok | Mode::Reroute => return stand_in.exit(0, &success(&call, &reply), ""),
        Mode::Grandchild => {
            stand_in.order(&["grandchild"])?;
            return stand_in.exit(0, &success(&call, &reply), "");
        }
        Mode::Hang => {
            stand_in.order(&["grandchild"])?;
            return stand_in.hang();
        }
        Mode::Flood => return stand_in.order(&["flood"]),
        Mode::Crash => return stand_in.exit(3, "", &reply.text),
        Mode::Raw { code, stderr } => return stand_in.exit(*code, &reply.text, stderr),
        Mode::Http { .. } | Mode::Tool(_) | Mode::ReadingTool(_) => {
            panic!("a fake CLI cannot act out {:?}", reply.mode)
        }
        Mode::Cut => "cut",
        Mode::MaxTokens => "maxtok",
        Mode::Refusal => "refusal",
        Mode::TooLong => "toolong",
        Mode::Limit => "limit",
        Mode::Unauthorized => "401",
        Mode::RateLimited => "429",
        Mode::ServerError => "500",
        Mode::Overloaded if family == Family::Gemini => "500",
        Mode::Overloaded => "529",
    };
    let code = match (family, recorded) {
        (Family::Other, "maxtok") => return stand_in.exit(0, &reply.pieces().concat(), ""),
        (Family::Other, _) => return stand_in.exit(1, "", &format!("error: {:?}\n", reply.mode)),
        (Family::Gpt | Family::Gemini, "refusal") | (Family::Gemini, "maxtok") => 0,
        // The HTTP status, modulo 256.
        (Family::Gemini, "toolong") => 144,
        (Family::Gemini, "401") => 145,
        (Family::Gemini, "429" | "limit") => 173,
        (Family::Gemini, "500") => 244,
        _ => 1,
    };
    stand_in.exit(code, &recording(&spawn.program, &format!("{recorded}.jsonl")), "")
}

pub fn recording(program: &str, name: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("recordings").join(program).join(name);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// As in the real ones, a key in the environment beats the login.
fn credential(family: Family, spawn: &Spawn, login: Login) -> Option<String> {
    let (variable, token) = match family {
        Family::Claude => ("ANTHROPIC_API_KEY", Some(CLAUDE_TOKEN)),
        Family::Gpt => ("CODEX_API_KEY", Some(CODEX_TOKEN)),
        Family::Gemini => ("GEMINI_API_KEY", None),
        Family::Other => return None,
    };
    let saved = match login {
        Login::Ready => token,
        Login::ApiKey => Some(API_KEY),
        Login::LoggedOut | Login::Missing => None,
    };
    spawn.variables.get(variable).cloned().or(saved.map(String::from))
}

/// The exit code, stdout and stderr of whatever needs no model.
fn answer_locally(
    stage: &Stage,
    family: Family,
    spawn: &Spawn,
    credential: Option<&str>,
) -> Option<(i32, String, String)> {
    let has = |word: &str| spawn.argv.iter().any(|given| given.split('=').next() == Some(word));
    let out = |code, text: String| Some((code, text, String::new()));
    let err = |code, text: String| Some((code, String::new(), text));
    let unknown = stage.state().unknown_flags.iter().find(|flag| has(flag)).cloned();
    let recorded = |name| recording(&spawn.program, name);
    match (family, unknown) {
        _ if spawn.program == "opencode" && has("--version") => {
            out(0, crate::pins::OPENCODE.into())
        }
        (Family::Other, _) => None,
        (Family::Claude, Some(flag)) => {
            err(1, recorded("flag.stderr").replace("--no-such-flag", &flag))
        }
        (Family::Gemini, Some(flag)) => {
            err(1, recorded("flag.stderr").replace("such-flag", &flag[2..]))
        }
        (Family::Gpt, Some(flag)) if flag.starts_with('-') => {
            err(2, recorded("flag.stderr").replace("--no-such-flag", &flag))
        }
        (Family::Gpt, Some(name)) if spawn.argv.contains(&name) => {
            err(1, format!("Error: Unknown feature flag: {name}\n"))
        }
        (Family::Gpt, Some(key)) => {
            err(1, format!("Error: unknown configuration field `{key}` for -c/--config.\n"))
        }
        (Family::Claude, _) if has("--version") => {
            out(0, format!("{} (Claude Code)\n", pins::CLAUDE))
        }
        (Family::Gpt, _) if has("--version") => out(0, format!("codex-cli {}\n", pins::CODEX)),
        (Family::Gemini, _) if has("--version") => out(0, format!("{}\n", pins::GEMINI)),
        (Family::Claude, _) if has("status") => match credential {
            Some(CLAUDE_TOKEN) => out(0, recorded("status-sub.json")),
            Some(_) => out(0, recorded("status-key.json")),
            None => out(1, recorded("status-none.json")),
        },
        (Family::Gpt, _) if has("status") => match stage.state().logins["codex"] {
            Login::Ready => err(0, recorded("status-sub.stderr")),
            Login::ApiKey => err(0, recorded("status-apikey.stderr")),
            Login::LoggedOut | Login::Missing => err(1, recorded("status-none.stderr")),
        },
        (Family::Gpt, _) if has("debug") => {
            out(0, json!({"models": [{"slug": "mock"}]}).to_string())
        }
        _ => None,
    }
}

fn read_call(family: Family, spawn: &Spawn, input: String) -> io::Result<Call> {
    let read = |path: Option<&str>| path.map(fs::read_to_string).transpose();
    let (system, prompt, schema) = match family {
        Family::Claude => {
            let prompt = match serde_json::from_str::<Value>(&input) {
                Ok(line) => line["message"]["content"].as_str().unwrap_or_default().to_owned(),
                Err(_) => input,
            };
            let schema = spawn.flag("--json-schema").map(String::from);
            (read(spawn.flag("--system-prompt-file"))?, prompt, schema)
        }
        Family::Gpt => {
            let file = spawn.flag("model_instructions_file").map(|path| path.trim_matches('"'));
            (read(file)?, input, read(spawn.flag("--output-schema"))?)
        }
        Family::Gemini => {
            (read(spawn.variables.get("GEMINI_SYSTEM_MD").map(|s| &**s))?, input, None)
        }
        // It is given one text, on stdin or in a file.
        Family::Other => {
            let text = read(spawn.flag("--file"))?.unwrap_or(input);
            (Some(text.clone()), text, None)
        }
    };
    let schema = schema.map(|text| serde_json::from_str(&text)).transpose()?;
    Ok(Call::new(family, system.unwrap_or_default(), prompt, schema))
}

fn success(call: &Call, reply: &Reply) -> String {
    let (text, model) = (&reply.text, reply.model(call.model.as_deref()));
    let usage = json!({"input_tokens": 100, "output_tokens": 20});
    let pieces = reply.pieces().into_iter();
    let mut lines = Vec::new();
    match call.family {
        Family::Claude => {
            let structured = call.schema.as_ref().and(reply.object());
            if call.schema.is_none() {
                lines.extend(pieces.map(|piece| {
                    let delta = json!({"type": "text_delta", "text": piece});
                    json!({"type": "stream_event", "event": {"type": "content_block_delta", "delta": delta}})
                }));
            }
            let block = match &structured {
                Some(input) => {
                    json!({"type": "tool_use", "name": "StructuredOutput", "input": input})
                }
                None => json!({"type": "text", "text": text}),
            };
            let windows =
                json!({"five_hour": {"utilization": 0.42, "resetsAt": 4_102_444_800_u64}});
            lines.extend([
                json!({"type": "assistant", "message": {"id": "m", "model": model, "content": [block]}}),
                json!({"type": "rate_limit_event", "rate_limit_info": {"unifiedWindows": windows}}),
                json!({"type": "result", "is_error": false, "structured_output": structured, "usage": usage}),
            ]);
        }
        Family::Gpt => {
            let item = |item| json!({"type": "item.completed", "item": item});
            lines.push(json!({"type": "turn.started"}));
            if reply.mode == Mode::Reroute {
                let message = format!("model rerouted: mock-model -> {model} (Reason)");
                lines.push(item(json!({"type": "error", "message": message})));
            }
            lines.push(item(json!({"type": "agent_message", "text": text})));
            lines.push(json!({"type": "turn.completed", "usage": usage}));
        }
        Family::Gemini => {
            lines.extend(
                pieces.map(|p| json!({"type": "message", "role": "assistant", "content": p})),
            );
            let stats = json!({"input_tokens": 100, "output_tokens": 20, "models": {model: usage}});
            lines.push(json!({"type": "result", "status": "success", "stats": stats}));
        }
        Family::Other => {
            let asked = call.prompt.rsplit_once("write one more line: ");
            let last = asked.and_then(|(_, rest)| rest.lines().next());
            return [&**text].into_iter().chain(last).flat_map(|line| [line, "\n"]).collect();
        }
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}
