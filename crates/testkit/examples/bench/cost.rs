//! Runs the program once, and measures it.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use challenge_plans_testkit::{Sandbox, Value};

#[derive(Clone, Copy)]
pub struct Cost {
    pub wall_ms: f64,
    /// Without children, as is the memory.
    pub cpu_ms: f64,
    pub peak_mib: f64,
    pub calls: usize,
    pub bytes: usize,
}

/// Runs the program, whose output must hold `expected`: a run that skipped the work would look fast.
pub fn cost(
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
    assert!(output().contains(expected), "{arguments:?}: {:.2000}{log}", output());
    let calls = sandbox.calls().split_off(earlier);
    let bytes = calls.iter().map(|call| call.size).sum();
    (Cost { wall_ms, cpu_ms, peak_mib: peak_kib / 1024.0, calls: calls.len(), bytes }, output())
}

/// The cost of a complete review.
pub fn measure(sandbox: &Sandbox, binary: &Path, arguments: &[&str], verdict: &str) -> Cost {
    let (cost, report) = cost(sandbox, binary, arguments, "", verdict);
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!(
        (&report["verdict"], &report["panel_integrity"]["complete"]),
        (&verdict.into(), &true.into())
    );
    cost
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The most memory that an input of so many bytes may take.
pub fn bound_mib(bytes: usize) -> f64 {
    20.0 + 20.0 * bytes as f64 / 1_048_576.0
}
