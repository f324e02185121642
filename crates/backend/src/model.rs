//! What a model's name says about its maker and its size.

use verdict::Family;

/// Words in a model's name. A distilled model names two makers, and the first counts.
const MAKERS: &[(&str, &[&str])] = &[
    ("claude", &["claude", "opus", "sonnet", "haiku", "fable"]),
    ("gpt", &["gpt", "codex"]),
    ("gemini", &["gemini", "gemma"]),
    ("deepseek", &["deepseek"]),
    ("glm", &["glm"]),
    ("grok", &["grok"]),
    ("kimi", &["kimi"]),
    ("llama", &["llama"]),
    ("minimax", &["minimax"]),
    ("mistral", &["mistral", "codestral", "devstral", "magistral"]),
    ("qwen", &["qwen"]),
];

/// By the start of the name; the first match counts. Each is the size that every plan gets.
const SIZES: &[(&str, u32)] = &[
    ("gemini-", 1_000_000),
    ("gpt-4.1", 1_000_000),
    ("gpt-5", 272_000),
    ("gpt-6", 272_000),
    ("o3", 200_000),
    ("o4", 200_000),
];

/// Variants with less room than their generation, such as `gpt-5.2-chat-latest`.
const SMALL_GPT: [&str; 2] = ["-chat", "-spark"];

/// The first version of Claude that holds a million tokens without being asked to.
const FIRST_LARGE_CLAUDE: (u32, u32) = (4, 7);

/// Routers put the provider first, as in `openai/gpt-5`.
fn bare(model: &str) -> String {
    model.rsplit('/').next().unwrap_or_default().to_lowercase()
}

pub fn family_of(model: &str) -> Option<Family> {
    let name = bare(model);
    if matches!(name.as_bytes(), [b'o', b'1'..=b'9', ..]) {
        return Some(Family::gpt());
    }
    let maker = |word| MAKERS.iter().find(|(_, words)| words.contains(&word));
    name.split(|c: char| !c.is_ascii_alphabetic()).find_map(maker)?.0.parse().ok()
}

/// Whether the name stands for one model. One without a version, such as `opus`, stands for
/// whichever a CLI's release takes for the newest.
pub fn is_exact(model: &str) -> bool {
    model.trim_end_matches("[1m]").contains(|c: char| c.is_ascii_digit())
}

/// How much a request may hold.
pub fn context_tokens(model: &str) -> Option<u32> {
    let name = bare(model);
    if name.ends_with("[1m]") {
        return Some(1_000_000);
    }
    if let Some((_, version)) = name.split_once("claude-") {
        // Longer numbers are dates.
        let words = version.split(['-', '.', '@']).filter(|word| word.len() <= 2);
        let mut numbers = words.filter_map(|word| word.parse().ok());
        let version = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
        return Some(if version >= FIRST_LARGE_CLAUDE { 1_000_000 } else { 200_000 });
    }
    if name.starts_with("gpt-") && SMALL_GPT.iter().any(|mark| name.contains(mark)) {
        return Some(128_000);
    }
    SIZES.iter().find(|(start, _)| name.starts_with(start)).map(|&(_, tokens)| tokens)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_its_maker_and_size_however_a_provider_writes_it() {
        for (model, maker, tokens) in [
            ("claude-opus-5-6", Some("claude"), Some(1_000_000)),
            ("github-copilot/claude-opus-4.7", Some("claude"), Some(1_000_000)),
            ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", Some("claude"), Some(200_000)),
            ("claude-sonnet-4@20250514", Some("claude"), Some(200_000)),
            ("claude-3-7-sonnet-latest", Some("claude"), Some(200_000)),
            ("opus[1m]", Some("claude"), Some(1_000_000)),
            ("openai/GPT-5.4", Some("gpt"), Some(272_000)),
            ("gpt-5.3-codex-spark", Some("gpt"), Some(128_000)),
            ("o4-mini", Some("gpt"), Some(200_000)),
            ("anthropic/glm-4.6", Some("glm"), None),
            ("deepseek-r1-distill-qwen-32b", Some("deepseek"), None),
            ("qwen3:8b", Some("qwen"), None),
            ("octopus-2", None, None),
        ] {
            let found = family_of(model);
            assert_eq!(found.as_ref().map(Family::as_str), maker, "{model}");
            assert_eq!(context_tokens(model), tokens, "{model}");
        }
    }
}
