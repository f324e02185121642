//! The library, through the example `timings` of crates/engine, on a small and a large plan.

use std::path::Path;

use challenge_plans_testkit::Sandbox;

use crate::commands::{SIZES, answer};
use crate::cost::cost;
use crate::script::plan;

pub fn run(binary: &Path) {
    let example = binary.with_file_name("examples").join("timings");
    assert!(example.exists(), "build it with the binary's profile and `--example timings`");
    let [small, large] = SIZES.map(|size| {
        let sandbox = Sandbox::fake(answer);
        sandbox.write("plan.md", plan(size));
        cost(&sandbox, &example, &["plan.md"], "", "solve::run")
    });
    println!("| Function | 2 KB: ms | 500 KB: ms |\n|---|--:|--:|");
    for rows in small.1.lines().zip(large.1.lines()) {
        let [(name, small), (_, large)] = [rows.0, rows.1].map(|row| row.split_once('\t').unwrap());
        println!("| {name} | {small} | {large} |");
    }
    println!(
        "| Own peak MiB, over all of them | {:.0} | {:.0} |",
        small.0.peak_mib, large.0.peak_mib
    );
}
