//! Google's Gemini API.

use serde_json::{Value, json};

use super::http::Response;
use super::{Api, text_of};
use crate::{Call, Family, Mode, Reply};

pub(super) const GENERATE: Api = Api { read, respond };

fn read(body: &Value) -> Call {
    Call::new(Family::Gemini, text_of(&body["systemInstruction"]), text_of(&body["contents"]), None)
}

fn respond(call: &Call, reply: &Reply) -> Response {
    let (code, status, message) = match reply.mode {
        Mode::Unauthorized => (401, "UNAUTHENTICATED", "Invalid credentials"),
        Mode::RateLimited | Mode::Limit => (429, "RESOURCE_EXHAUSTED", "Rate limited"),
        Mode::ServerError => (500, "INTERNAL", "Internal error"),
        Mode::Overloaded => (503, "UNAVAILABLE", "Overloaded"),
        Mode::TooLong => (400, "INVALID_ARGUMENT", "The input token count exceeds the maximum"),
        _ => return stream(call, reply),
    };
    let daily = json!({
        "@type": "type.googleapis.com/google.rpc.QuotaFailure",
        "violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}],
    });
    let details = Vec::from_iter((reply.mode == Mode::Limit).then_some(daily));
    let error = json!({"code": code, "status": status, "message": message, "details": details});
    Response::json(code, &json!({"error": error}))
}

fn stream(call: &Call, reply: &Reply) -> Response {
    let chunk = |text: &str| {
        json!({
            "candidates": [{"content": {"role": "model", "parts": [{"text": text}]}}],
            "modelVersion": reply.model(call.model.as_deref()),
        })
    };
    let mut last = chunk("");
    last["candidates"][0]["finishReason"] = json!(match reply.mode {
        Mode::MaxTokens => "MAX_TOKENS",
        Mode::Refusal => "SAFETY",
        _ => "STOP",
    });
    last["usageMetadata"] =
        json!({"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120});
    if let Mode::ReadingTool(name) = &reply.mode {
        let part = json!({"functionCall": {"name": call.full_name(name), "args": reply.object()}});
        last["candidates"][0]["content"]["parts"] = json!([part]);
        return Response::events(Vec::new(), vec![last], &reply.mode);
    }
    Response::events(
        reply.pieces().iter().map(|piece| chunk(piece)).collect(),
        vec![last],
        &reply.mode,
    )
}
