//! A model server on loopback, which speaks four APIs and answers from the script.

mod anthropic;
mod copilot;
mod gemini;
mod http;
mod openai;

use std::io;
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::stage::Stage;
use crate::{CODEX_TOKEN, Call, Mode, NEXT_REFRESH_TOKEN, Reply};
use http::{Request, Response};

/// How one API reads a request and words a reply.
struct Api {
    read: fn(&Value) -> Call,
    respond: fn(&Call, &Reply) -> Response,
}

pub fn handle(stage: &Stage, mut stream: TcpStream) -> io::Result<()> {
    let request = Request::read(&stream)?;
    let path = request.path.split('?').next().unwrap_or_default();
    if let Some(answer) = copilot::answer(path) {
        return Response::json(200, &answer).write(&mut stream, &Mode::Ok);
    }
    if path == "/ollama/" {
        let chunks = vec!["Ollama is running".to_owned()];
        return Response { status: 200, headers: Vec::new(), chunks }.write(&mut stream, &Mode::Ok);
    }
    if path == "/console/api/config" {
        let gateway = json!({"options": {"baseURL": format!("http://{}/gateway", stage.server)}});
        let settings = json!({"config": {"provider": {"github-copilot": gateway}}});
        return Response::json(200, &settings).write(&mut stream, &Mode::Ok);
    }
    let api = match path.rsplit(['/', ':']).next() {
        // This makes codex give up its WebSocket at once.
        _ if request.headers.contains_key("upgrade") => Err(426),
        _ if request.method != "POST" => Err(404),
        Some("messages") => Ok(anthropic::MESSAGES),
        Some("responses") => Ok(openai::RESPONSES),
        // The second is Ollama's, whose replies a script must spell out.
        Some("completions" | "chat") => Ok(openai::CHAT),
        Some("streamGenerateContent") => Ok(gemini::GENERATE),
        Some("token") => Err(401),
        _ => Err(404),
    };
    let api = match api {
        Ok(api) => api,
        Err(status) => {
            let refresh_time = {
                let mut state = stage.state();
                state.side_requests.push(path.to_owned());
                state.refresh_time.filter(|_| status == 401)
            };
            if let Some(time) = refresh_time {
                std::thread::sleep(time);
                let tokens =
                    json!({"access_token": CODEX_TOKEN, "refresh_token": NEXT_REFRESH_TOKEN});
                return Response::json(200, &tokens).write(&mut stream, &Mode::Ok);
            }
            let code = if status == 401 { "refresh_token_expired" } else { "not_mocked" };
            let error = json!({"error": {"code": code, "message": code}});
            return Response::json(status, &error).write(&mut stream, &Mode::Ok);
        }
    };

    let body: Value = serde_json::from_slice(&request.body)?;
    let mut call = (api.read)(&body);
    let model_in_path = path.split_once("/models/").and_then(|(_, rest)| rest.split(':').next());
    call.model = body["model"].as_str().or(model_in_path).map(String::from);
    call.credentials = ["authorization", "x-api-key", "x-goog-api-key"]
        .iter()
        .filter_map(|name| request.headers.get(*name))
        .map(|value| value.trim_start_matches("Bearer ").to_owned())
        .collect();
    call.credentials.dedup();
    let number = path.strip_prefix("/spawn/").and_then(|rest| rest.split('/').next()?.parse().ok());
    call.spawn = number.map(|n: usize| stage.state().spawns[n].clone()).unwrap_or_default();
    let spawn_part = number.map(|n| format!("/spawn/{n}")).unwrap_or_default();
    call.path = request.path[spawn_part.len()..].to_owned();
    call.headers = request.headers.clone().into_iter().collect();
    (call.size, call.body) = (request.body.len(), body);
    call.note_tools();

    let reply = stage.answer(&call);
    let response = match &reply.mode {
        Mode::Http { status, headers } => {
            Response { status: *status, headers: headers.clone(), chunks: vec![reply.text.clone()] }
        }
        Mode::Crash | Mode::Grandchild | Mode::Raw { .. } => {
            panic!("the server cannot act out {:?}", reply.mode)
        }
        _ => (api.respond)(&call, &reply),
    };
    response.write(&mut stream, &reply.mode)
}

/// All the text in a system prompt or a list of messages.
pub fn text_of(node: &Value) -> String {
    let parts: Vec<_> = match node {
        Value::String(text) => return text.clone(),
        Value::Array(items) => items.iter().map(text_of).collect(),
        Value::Object(_) => {
            ["text", "content", "output", "parts"].map(|key| text_of(&node[key])).into()
        }
        _ => Vec::new(),
    };
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// When a spent usage limit resets.
fn in_two_hours() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() + 7200
}
