//! Recognises the reports, records and prompts that this program writes, by how they start.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::decode_lossy;

/// Enough for a page's title.
const START_BYTES: u64 = 8000;
/// A file with another ending may be source, whatever its first lines say.
const ENDINGS: &[&str] = &["err", "htm", "html", "json", "log", "md", "out", "sarif", "txt"];

static STARTS: LazyLock<Regex> = LazyLock::new(|| {
    let starts = [
        // A file that a shell has just opened for our output, and a list of no alerts.
        r"(\[\s*\]\s*)?\z",
        r#"\[?\s*\{\s*"mode": "(challenge|weigh|ask|revise|validate|offline|standard|segmented)",\s*"(verdict|status|passed|references)":"#,
        r#"\[?\s*\{\s*"dry_run": true,\s*"summary":"#,
        r#"\{\s*"format": ?\d+,\s*"id": ?"[0-9a-f]{12}""#,
        r#"\{\s*"\$schema": "[^"]*sarif[^"]*",[^}]*"name": "challenge-plans""#,
        r#"\[\s*\{\s*"description": ".* · .*",\s*"check_name":"#,
        r"(> This is a demo: .*\n\n)?# challenge-plans( · |\n\nThere was nothing to review)",
        r"(?s:<!(?i:doctype) html>.* · challenge-plans</title>)",
        r"::(error|warning|notice) title=challenge-plans",
        r"\s*(This is a demo: .*\n\n)?(APPROVE|DISCUSS|REQUEST CHANGES|INCONCLUSIVE|SCHEMA INVALID|DRY RUN)[A-Z ]*  \S",
        r"\[system\]\n(?s:.*)\n\[user\]\n",
        r"challenge-plans: ",
    ];
    Regex::new(&format!(r"\A(?:{})", starts.join("|"))).expect("the patterns are valid")
});

/// Whether a file with this name and these first bytes is our output, or is about to be.
pub fn is_own(path: &Path, start: &[u8]) -> bool {
    let is_named_so = match path.extension() {
        Some(ending) => ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)),
        // An empty `.gitkeep` or `Makefile` is somebody's work.
        None => !start.is_empty(),
    };
    is_named_so && STARTS.is_match(&decode_lossy(start))
}

/// As [`is_own`], for a file on disk.
pub fn is_own_file(path: &Path) -> bool {
    start_of(path).is_some_and(|start| is_own(path, &start))
}

/// Whether a file is one of our Markdown reports.
pub fn is_report(path: &Path) -> bool {
    start_of(path).is_some_and(|start| start.starts_with("# challenge-plans · ".as_bytes()))
}

fn start_of(path: &Path) -> Option<Vec<u8>> {
    let mut start = Vec::new();
    let file = path.is_file().then(|| File::open(path).ok())??;
    file.take(START_BYTES).read_to_end(&mut start).ok().map(|_| start)
}
