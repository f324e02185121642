//! What a colleague would have read before a review: commit messages, and the repository's notes
//! for coding agents.

use project::GUIDANCE_FILES;
use project::git::LoggedCommit;
use verdict::Document;
use verdict::diff::MESSAGE;

use crate::Session;

pub(super) const MOST_MESSAGES: usize = 50;
/// Every call pays for these.
const MESSAGE_BYTES: usize = 8_000;
const GUIDANCE_BYTES: usize = 12_000;

/// As many whole lines as fit.
fn first_lines(text: &str, most_bytes: usize) -> &str {
    let ends = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    });
    &text[..ends.take_while(|&end| end <= most_bytes).last().unwrap_or(0)]
}

/// Without ids or authors, so that a rebase asks no model again.
pub(super) fn messages(commits: &[LoggedCommit]) -> Option<Document> {
    let written = || commits.iter().filter(|commit| !commit.is_merge || commits.len() == 1);
    let total: usize = written().map(|commit| commit.message.len()).sum();
    let share = if total > MESSAGE_BYTES { MESSAGE_BYTES / written().count() } else { total };
    let shown = written().map(|commit| first_lines(&commit.message, share).trim_end());
    let shown: Vec<_> = shown.filter(|message| !message.is_empty()).collect();
    (!shown.is_empty()).then(|| Document::new(MESSAGE, shown.join("\n\n")))
}

/// `AGENTS.md` or else `CLAUDE.md`: from the trusted base if there is one, and otherwise only if
/// git tracks it.
pub(crate) fn guidance(session: &Session, repository: &panel::Repository) -> Option<Document> {
    let read = |name: &str| {
        if session.files.is_committed() {
            session.files.read(name).ok()?
        } else {
            repository.text(name).map(|text| text.to_string())
        }
    };
    // One of the two often only points to the other, as in `@AGENTS.md`.
    let has_content = |text: &String| text.split_whitespace().nth(1).is_some();
    let (name, text) =
        GUIDANCE_FILES.iter().find_map(|name| Some((*name, read(name).filter(has_content)?)))?;
    // Whole, since a secret may be known by a line that is cut off.
    let text = session.masking().mask(name, &text);
    let shown = first_lines(&text, GUIDANCE_BYTES);
    if shown.len() < text.len() {
        let lines = shown.lines().count();
        session.notice(format!("{name} is long, so reviewers were given its first {lines} lines."));
    }
    (!shown.is_empty()).then(|| Document::new(name, shown))
}
