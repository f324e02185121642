//! Prints the blocks of each plan that is named, one to a line: `cargo run --example steps PLAN…`.

use std::io::Write;

use challenge_plans_verdict::steps::{cut, labels};

fn main() -> std::io::Result<()> {
    let mut out = std::io::stdout().lock();
    for path in std::env::args().skip(1) {
        let blocks = cut(&std::fs::read_to_string(&path)?);
        for (block, label) in blocks.iter().zip(labels(&blocks)) {
            let (first, last) = block.lines.clone().into_inner();
            let kind = if block.task { "task" } else { "other" };
            writeln!(out, "{path}\t{first}\t{last}\t{kind}\t{label}\t{}", block.title)?;
        }
    }
    Ok(())
}
