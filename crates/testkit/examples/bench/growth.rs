//! How a review's cost grows with the plan and with the store.

use std::fs;
use std::path::Path;
use std::time::Duration;

use challenge_plans_testkit::{Family, Sandbox};

use crate::cost::{Cost, measure, median};
use crate::script::{model, plan};

const STORED_RUNS: usize = 10_000;

fn schedule(binary: &Path) {
    let seconds = |family| Duration::from_secs(if family == Family::Claude { 1 } else { 2 });
    let sandbox = Sandbox::fake(move |call| model(true, call).after(seconds(call.family)));
    sandbox.write("plan.md", plan(20_000));
    let Cost { wall_ms, calls, bytes, peak_mib, .. } =
        measure(&sandbox, binary, &["run", "plan.md"], "request_changes");
    println!(
        "Standard review of 20 KB: {calls} calls, {bytes} bytes, {peak_mib:.1} MiB, {:.2} times the models' own 3 s\n",
        wall_ms / 3000.0
    );
}

fn growth(binary: &Path, true_quotes: bool) {
    let mut last: Option<Cost> = None;
    for (name, bytes) in [("100 KB", 100_000), ("1 MB", 1_000_000), ("10 MB", 10_000_000)] {
        let sandbox = Sandbox::fake(move |call| model(true_quotes, call));
        sandbox.write("plan.md", plan(bytes));
        let cost = measure(
            &sandbox,
            binary,
            &["run", "plan.md", "--max-calls", "1000"],
            "request_changes",
        );
        let ratios = last.replace(cost).map(|last| {
            format!("{:.1} | {:.1}", cost.cpu_ms / last.cpu_ms, cost.peak_mib / last.peak_mib)
        });
        let quotes = if true_quotes { "true" } else { "match nothing" };
        println!(
            "| {name} | {quotes} | {} | {:.0} | {:.0} | {} |",
            cost.calls,
            cost.cpu_ms,
            cost.peak_mib,
            ratios.unwrap_or("|".into())
        );
    }
}

fn rerun(binary: &Path) {
    let run = |sandbox: &Sandbox| measure(sandbox, binary, &["run", "plan.md"], "request_changes");
    let [empty, full] = [(); 2].map(|()| {
        let sandbox = Sandbox::fake(|call| model(true, call));
        sandbox.write("plan.md", plan(1000));
        run(&sandbox);
        sandbox
    });
    // Copies under other names fill every folder that grows with use.
    for folder in ["runs", "index", "cache"]
        .map(|name| full.home().join(".local/share/challenge-plans").join(name))
    {
        let first = fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path();
        for n in 0..STORED_RUNS {
            fs::copy(&first, folder.join(format!("20200101T000000000000Z-{n:012}.json"))).unwrap();
        }
    }
    assert!(std::process::Command::new("sync").status().unwrap().success());
    let turns: Vec<_> = (0..21).map(|_| [run(&empty), run(&full)]).collect();
    let [few, many] = [0, 1].map(|store| median(turns.iter().map(|turn| turn[store].wall_ms)));
    let calls: usize = turns.iter().flatten().map(|cost| cost.calls).sum();
    println!(
        "\nRerun: {calls} calls, {few:.1} ms; with {STORED_RUNS} stored runs {many:.1} ms, {:.2} times as long",
        many / few
    );
}

pub fn run(binary: &Path) {
    schedule(binary);
    println!(
        "| Plan | Quotes | Calls | Own CPU ms | Own peak MiB | CPU, times the row above | Memory, likewise |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|");
    growth(binary, true);
    growth(binary, false);
    rerun(binary);
}
