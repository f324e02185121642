//! Measures our own cost on fake CLIs, as ratios within one run. Linux only.
//!
//! cargo build --release && cargo run -p challenge-plans-testkit --example bench -- target/release/challenge-plans
//!
//! With `reading` as a second argument, it measures that instead, on the real CLIs. With
//! `stats`, it measures `history stats`, and with `commands`, every command and sink.

#![allow(clippy::print_stdout, reason = "the figures are this program's result")]

#[path = "bench/commands.rs"]
mod commands;
#[path = "bench/reading.rs"]
mod reading;
#[path = "bench/stats.rs"]
mod stats;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use challenge_plans_testkit::{Call, Family, Objection, Reply, Role, Sandbox, Value};

const STORED_RUNS: usize = 10_000;

#[derive(Clone, Copy)]
struct Cost {
    wall_ms: f64,
    /// Without children, as is the memory.
    cpu_ms: f64,
    peak_mib: f64,
    calls: usize,
    bytes: usize,
}

/// Runs the program, whose output must hold `expected`: a run that skipped the work would look fast.
fn cost(
    sandbox: &Sandbox,
    binary: &Path,
    arguments: &[&str],
    input: &str,
    expected: &str,
) -> (Cost, String) {
    let report = sandbox.home().join("report.json");
    let earlier = sandbox.calls().len();
    let start = Instant::now();
    let mut command = sandbox.command(binary);
    let mut child = command
        .args(arguments)
        .stdout(File::create(&report).unwrap())
        .stdin(Stdio::piped())
        .stderr(File::create(report.with_extension("log")).unwrap())
        .spawn()
        .unwrap();
    let output = || fs::read_to_string(&report).unwrap_or_default();
    let mut stdin = child.stdin.take();
    stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
    let read =
        |name: &str| fs::read_to_string(format!("/proc/{}/{name}", child.id())).unwrap_or_default();
    let number = |text: &str| {
        text.split_whitespace().next().and_then(|word| word.parse::<f64>().ok()).unwrap_or(0.0)
    };
    let mut peak_kib = 0.0_f64;
    // A zombie still has its CPU time, but no longer its memory.
    while let Some(status) = Some(read("status")).filter(|status| !status.contains("zombie")) {
        peak_kib = peak_kib.max(status.split_once("VmHWM:").map_or(0.0, |(_, rest)| number(rest)));
        // The MCP server stops its work when its input ends.
        stdin.take_if(|_| arguments != ["mcp"] || output().contains("\"id\":2"));
        std::thread::sleep(Duration::from_micros(300));
    }
    let (wall_ms, cpu_ms) = (start.elapsed().as_secs_f64() * 1e3, number(&read("schedstat")) / 1e6);
    child.wait().unwrap();
    let log = fs::read_to_string(report.with_extension("log")).unwrap();
    assert!(output().contains(expected), "{arguments:?}: {}{log}", output());
    let calls = sandbox.calls().split_off(earlier);
    let bytes = calls.iter().map(|call| call.size).sum();
    (Cost { wall_ms, cpu_ms, peak_mib: peak_kib / 1024.0, calls: calls.len(), bytes }, output())
}

/// The cost of a complete review.
fn measure(sandbox: &Sandbox, binary: &Path, arguments: &[&str], verdict: &str) -> Cost {
    let (cost, report) = cost(sandbox, binary, arguments, "", verdict);
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!(
        (&report["verdict"], &report["panel_integrity"]["complete"]),
        (&verdict.into(), &true.into())
    );
    cost
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn plan(bytes: usize) -> String {
    let mut text = String::new();
    for n in 0.. {
        if n % 20 == 0 {
            text += &format!("\n## Batch {n}\n");
        }
        text += &format!("- Compare the row counts of table_{n} and note them in the log.\n");
        if text.len() >= bytes {
            break;
        }
    }
    text
}

/// Each reviewer objects three times to what it was shown, and each verifier confirms.
fn model(true_quotes: bool, call: &Call) -> Reply {
    let steps: Vec<_> = call
        .prompt
        .lines()
        .filter_map(|line| line.split_once("|- "))
        .map(|(_, step)| step)
        .collect();
    if call.role != Role::Review {
        return call.confirm(1, steps[0]);
    }
    call.review([0, steps.len() / 2, steps.len() - 1].map(|n| {
        let quote =
            if true_quotes { steps[n].to_owned() } else { steps[n].replace("Compare", "Ignore") };
        Objection::new(1, &quote, &format!("Nobody checks {}", steps[n].split(' ').nth(5).unwrap()))
    }))
}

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

fn main() {
    let binary = PathBuf::from(std::env::args_os().nth(1).expect("name the binary to measure"));
    let binary = binary.canonicalize().expect("the binary exists");
    match std::env::args().nth(2).as_deref() {
        Some("commands") => return commands::run(&binary),
        Some("reading") => return reading::run(&binary),
        Some("stats") => return stats::run(&binary),
        _ => {}
    }
    schedule(&binary);
    println!(
        "| Plan | Quotes | Calls | Own CPU ms | Own peak MiB | CPU, times the row above | Memory, likewise |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|");
    growth(&binary, true);
    growth(&binary, false);
    rerun(&binary);
}
