//! `--base` beside very many files that git does not track.

use std::path::Path;
use std::time::Instant;

use crate::cost::{Cost, bound_mib, cost};
use crate::script::{any_text, repository, shell};

const FILES: usize = 20_000;

pub fn run(binary: &Path) {
    let sandbox = repository(any_text);
    let mut bytes = 0;
    for n in 0..FILES {
        let text = format!("def count_rows_{n}(table):\n    return len(table) + {n}\n");
        bytes += text.len();
        sandbox.write(format!("src/part_{}/file_{n}.py", n / 100), text);
    }
    shell(&sandbox, "git status --short");
    println!("| {FILES} untracked files | ms | Own CPU ms | Own peak MiB |\n|---|--:|--:|--:|");
    for (name, more, expected) in [
        ("`run --base main --dry-run`", "--dry-run", "claude"),
        ("`run --base main`", "--quiet", "\"complete\": true"),
        ("The same again", "--quiet", "\"complete\": true"),
    ] {
        let arguments = ["run", "--base", "main", "--max-calls=1000", more];
        let (Cost { wall_ms, cpu_ms, peak_mib, .. }, _) =
            cost(&sandbox, binary, &arguments, "", expected);
        println!("| {name} | {wall_ms:.0} | {cpu_ms:.0} | {peak_mib:.0} |");
    }
    let start = Instant::now();
    shell(&sandbox, "git add -A && git diff --staged >../change.diff");
    println!("| `git add -A && git diff --staged` | {} | | |", start.elapsed().as_millis());
    let diff = sandbox.project().join("../change.diff").metadata().unwrap().len() as usize;
    println!(
        "\nThe files hold {bytes} bytes, and their diff {diff}, whose bound is {:.0} MiB.",
        bound_mib(diff)
    );
}
