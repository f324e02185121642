//! What tools and people put around a diff: colours, a code fence, a graph, and lines in front.

use std::borrow::Cow;

use super::{is_normal_hunk, names_commit, notes, parse};

/// What `git log --graph` draws before each line.
const GRAPH: [char; 6] = ['*', '|', '/', '\\', '_', ' '];

/// Whether the text begins as a diff does. A plan that only shows one further down does not.
pub fn begins_as_diff(text: &str) -> bool {
    let head: String = text.trim_start().chars().take(4096).collect();
    let head = without_colour(&head);
    let mut lines = head.lines();
    let (first, second) = (lines.next().unwrap_or(""), lines.next().unwrap_or(""));
    first.starts_with("diff -")
        || first.starts_with("diff ") && is_normal_hunk(second)
        || first.starts_with("--- ") && second.starts_with("+++ ")
        || first.starts_with("Index: ") && second.starts_with("====")
        || first.starts_with("Only in ") && first.contains(": ")
        || notes::binary(first).is_some()
        || notes::submodule(first).is_some()
        || names_commit(first.trim_start_matches("* ")) && text.contains("diff --")
        || first == "# HG changeset patch"
        || fenced(text).is_some_and(|inner| !inner.starts_with(['`', '~']) && begins_as_diff(inner))
}

/// Whether the text is a diff after a preamble, such as that of `--stat` or a commit's message.
///
/// A preamble is not reviewed, so anything that may be a document with a diff in it is not one.
pub(crate) fn follows_preamble(text: &str) -> bool {
    if !text.contains("diff --git ") && !text.contains("+++ ") {
        return false;
    }
    let Ok(diff) = parse(text) else { return false };
    let last = bare(text).trim_end().lines().count() as u32;
    let is_markup = |line: &str| {
        let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
        is_heading || ["```", "~~~", "==="].iter().any(|mark| line.starts_with(mark))
    };
    let mut around = diff.message.iter().flat_map(|message| message.lines());
    !around.any(|line| line.number == last || is_markup(line.text.trim_start()))
}

/// Drops colours, such as those of `git diff --color`.
pub fn without_colour(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let mut plain = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        match piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m') {
            Some(rest) => plain.push_str(rest),
            None => plain.extend(["\x1b[", piece]),
        }
    }
    plain
}

/// The diff without colours, fence or graph.
pub(super) fn bare(text: &str) -> Cow<'_, str> {
    let text = fenced(text).unwrap_or(text);
    // In a diff without colour an escape is content, and never starts a line.
    let is_coloured =
        text.starts_with('\x1b') || text.starts_with("* \x1b") || text.contains("\n\x1b[");
    let text: Cow<str> = if is_coloured { without_colour(text).into() } else { text.into() };
    if text.strip_prefix("* ").is_some_and(|rest| names_commit(rest.trim_start())) {
        without_graph(&text).into()
    } else {
        text
    }
}

/// The content of a text that is one code fence and nothing else.
fn fenced(text: &str) -> Option<&str> {
    let (opening, rest) = text.trim().split_once('\n')?;
    let fence = &opening[..opening.len() - opening.trim_start_matches(['`', '~']).len()];
    let inner = rest.strip_suffix(fence).filter(|_| fence.len() >= 3)?;
    (inner.ends_with('\n') && !inner.lines().any(|line| line.starts_with(fence))).then_some(inner)
}

fn without_graph(text: &str) -> String {
    let (mut plain, mut width) = (String::with_capacity(text.len()), 0);
    for line in text.split_inclusive('\n') {
        let rest = line.trim_start_matches(GRAPH);
        let drawn = line.len() - rest.len();
        // Each column of the graph is two wide, and a line of a file has one mark more.
        let starts_file = rest.starts_with("diff --") && drawn % 2 == 0 && drawn <= width + 2;
        if starts_file || line[..drawn.min(width + 1)].contains('*') && names_commit(rest) {
            width = drawn;
        }
        plain.push_str(&line[drawn.min(width)..]);
    }
    plain
}
