//! `doctor --report`. It is built from named facts, so that no secret is in it by accident.

use std::env::consts::{ARCH, OS};
use std::fmt::Write;

use engine::Session;
use engine::doctor::{BackendState, Diagnosis};
use report::text::plain;

use super::{facts, outcome};

/// Variables that change how we or a CLI behave, by the start of their names.
#[rustfmt::skip]
const VARIABLES: [&str; 16] = [
    "CHALLENGE_PLANS_", "CP_BYO_", "ANTHROPIC_", "CLAUDE", "CODEX_", "OPENAI_", "GEMINI_",
    "GOOGLE_", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_", "NODE_EXTRA_CA_",
    "SANDBOX_RUNTIME", "WSL_DISTRO_NAME",
];

/// Settings whose values are numbers or words of ours. Others may hold commands or private names.
const SETTINGS: [&str; 9] = [
    "panel.families",
    "panel.min_families",
    "profile",
    "timeout",
    "deadline",
    "jobs",
    "max_calls",
    "repo",
    "history",
];

pub fn write(session: &Session, diagnosis: &Diagnosis) -> anyhow::Result<String> {
    let mut text = format!("challenge-plans {} on {OS} {ARCH}\n", env!("CARGO_PKG_VERSION"));
    for backend in &diagnosis.backends {
        write_backend(backend, &mut text)?;
    }
    let shown = session.settings.shown.iter().filter(|shown| SETTINGS.contains(&&*shown.key));
    let settings: Vec<_> = shown.map(|shown| format!("{}={}", shown.key, shown.value)).collect();
    writeln!(text, "\nSettings: {}", plain(&settings.join(" ")))?;
    writeln!(text, "Variables that are set: {}", plain(&variable_names()))?;

    // A CLI's own words are quoted above, and the home folder holds the user's name.
    let text = session.admission()?.mask("", &text);
    let home = std::env::home_dir().filter(|home| home.parent().is_some());
    Ok(home.map_or(text.clone(), |home| text.replace(&*home.to_string_lossy(), "~")))
}

fn write_backend(backend: &BackendState, text: &mut String) -> std::fmt::Result {
    let (state, detail) = outcome(backend);
    writeln!(text, "\n{} ({}): {state}{}", backend.name, backend.kind, plain(&detail))?;
    let program = backend.program.iter().map(|path| format!("at {}", path.display()));
    let mut lines = [facts(backend)].into_iter().chain(program).chain(backend.warnings.clone());
    lines.try_for_each(|line| writeln!(text, "  {}", plain(&line)))
}

fn variable_names() -> String {
    let set = std::env::vars_os().filter(|(_, value)| !value.is_empty());
    let mut names: Vec<_> = set.filter_map(|(name, _)| name.into_string().ok()).collect();
    names.retain(|name| VARIABLES.iter().any(|start| name.to_uppercase().starts_with(start)));
    names.sort();
    if names.is_empty() { "none".into() } else { names.join(" ") }
}
