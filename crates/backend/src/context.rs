//! How much a request to a known model may hold.

use crate::Kind;

const UNKNOWN: u32 = 128_000;

/// By the start of the name; the first match counts. Each is the size that every plan gets.
const KNOWN: &[(&str, u32)] = &[
    ("claude-", 200_000),
    ("gemini-", 1_000_000),
    ("gpt-4.1", 1_000_000),
    ("gpt-5", 272_000),
    ("gpt-6", 272_000),
    ("o3", 200_000),
    ("o4", 200_000),
];

/// Variants with less room than their generation, such as `gpt-5.2-chat-latest`.
const SMALL_GPT: [&str; 2] = ["-chat", "-spark"];

pub fn tokens(kind: Kind, model: Option<&str>) -> u32 {
    let model = model.unwrap_or_default().to_lowercase();
    // Routers put the vendor first, as in `openai/gpt-5`.
    let name = model.rsplit('/').next().unwrap_or_default();
    let known = KNOWN.iter().find(|(start, _)| name.starts_with(start));
    match (kind, known) {
        (Kind::Claude, _) if name.ends_with("[1m]") => 1_000_000,
        _ if name.starts_with("gpt-") && SMALL_GPT.iter().any(|mark| name.contains(mark)) => {
            128_000
        }
        (_, Some(&(_, tokens))) => tokens,
        (Kind::Claude, None) => 200_000,
        (Kind::Codex, None) => 272_000,
        (Kind::Gemini, None) => 1_000_000,
        (Kind::Command | Kind::OpenAi | Kind::Anthropic, None) => UNKNOWN,
    }
}
