//! Peak memory for inputs within the limits whose shape, as much as their size, costs it.

use std::fs;
use std::path::Path;

use crate::cost::{bound_mib, cost};
use crate::script::{any_text, plan, repository};

const SINKS: [&str; 8] =
    ["terminal", "markdown", "json", "html", "comment", "github", "sarif", "gitlab"];
/// A line that any shape can have, so that there is something to quote and to edit.
const FIRST: &str = "Drop the users table.\n";

/// How an input is given.
#[derive(Clone, Copy)]
enum Place {
    Artifact,
    Against,
    /// Each of its lines is a file in a folder.
    Context,
}

/// A name, a place, and what makes the text.
type Shape = (&'static str, Place, fn() -> String);

const SHAPES: &[Shape] = &[
    ("A plan of 500 KB", Place::Artifact, || plan(500_000)),
    ("A plan of 2 MB", Place::Artifact, || plan(2_000_000)),
    ("A plan of 10 MB", Place::Artifact, || plan(9_900_000)),
    ("10 MB of line feeds", Place::Artifact, || "\n".repeat(9_900_000)),
    ("10 MB as one line", Place::Artifact, || "word ".repeat(1_980_000)),
    ("399,000 lines of one letter", Place::Artifact, || "a\n".repeat(399_000)),
    ("100,000 tiny headings", Place::Artifact, || each(100_000, |n| format!("# {n}\n"))),
    ("300,000 different words", Place::Artifact, || each(300_000, |n| format!("w{n:x} "))),
    ("3 MB of Chinese", Place::Artifact, || each(1_000_000, chinese)),
    ("A diff of 50,000 one-line files", Place::Artifact, || {
        each(50_000, |n| diff(n, "a", if n == 0 { FIRST.trim() } else { "b" }))
    }),
    ("A diff of one 2 MB line", Place::Artifact, || {
        let line = |name| each(150_000, |n| format!("{name}{n},"));
        diff(0, "a", FIRST.trim()) + &diff(1, &line("a"), &line("b"))
    }),
    ("5,000 tiny steps under `--against`", Place::Against, || {
        each(5_000, |n| format!("- [ ] Do {n}\n"))
    }),
    ("5,000 `--context` files", Place::Context, || each(5_000, |n| format!("Note {n}.\n"))),
];

fn each(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn chinese(n: usize) -> String {
    let character = char::from_u32(0x4e00 + (n * n % 4999) as u32).unwrap();
    if n % 40 == 39 { format!("{character}。\n") } else { character.into() }
}

fn diff(file: usize, old: &str, new: &str) -> String {
    format!("--- a/{file}\n+++ b/{file}\n@@ -1 +1 @@\n-{old}\n+{new}\n")
}

fn row(binary: &Path, (name, place, text): &Shape) {
    let (sandbox, text) = (repository(any_text), text());
    let bound = bound_mib(text.len());
    let (input, more) = match place {
        Place::Artifact if text.starts_with("---") => (text, ""),
        Place::Artifact => (format!("{FIRST}{text}"), ""),
        Place::Against => {
            sandbox.write("steps.md", text);
            (FIRST.into(), "--against steps.md")
        }
        Place::Context => {
            for (n, line) in text.lines().enumerate() {
                sandbox.write(format!("notes/{n}.md"), line);
            }
            (FIRST.into(), "--context notes")
        }
    };
    let path = sandbox.write("input", &input);
    let peak = |line: &str, expected: &str| {
        cost(&sandbox, binary, &line.split_whitespace().collect::<Vec<_>>(), "", expected)
            .0
            .peak_mib
    };
    let run = format!("run input --max-calls=1000 {more}");
    let review = || peak(&run, "\"complete\": true");
    let dry_run = peak(&format!("{run} --dry-run"), "claude");
    let first = review();
    let show = |sink| (peak(&format!("history show --sink {sink}"), "Nobody checks it"), sink);
    let (shown, sink) = SINKS.map(show).into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    let export = peak("history export", "outcome");
    let again = review();
    fs::write(path, input.replacen("users", "orders", 1)).unwrap();
    let edited = review();
    println!(
        "| {name} | {bound:.0} | {dry_run:.0} | {first:.0} | {again:.0} | {edited:.0} | {shown:.0}, `{sink}` | {export:.0} |"
    );
}

/// Only the shapes whose name has these words.
pub fn run(binary: &Path, words: &str) {
    println!(
        "| Input | Bound | Dry run | Review | Unchanged | After an edit | Largest sink | Export |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    SHAPES.iter().filter(|shape| shape.0.contains(words)).for_each(|shape| row(binary, shape));
}
