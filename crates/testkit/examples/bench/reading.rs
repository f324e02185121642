//! Reading a repository of 50,000 files, on the real CLIs, with a scripted reader of four turns.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use challenge_plans_testkit::{Call, Family, Login, Sandbox, json};

use crate::cost::{Cost, measure, median};
use crate::script::{plan, shell};

const FILES: usize = 50_000;
const RUNS: usize = 5;
const FIRST_FILE: &str = "src/part_0/unit_0/file_0.rs";
/// Only the last file has it, so that every file is searched.
const PATTERN: &str = r"fn settle_\w+\(";

/// A request, as it reached the mock.
struct Arrival {
    at: Instant,
    /// When its CLI was started.
    spawned: Instant,
    family: Family,
    /// How many results it holds, if it may read.
    results: Option<usize>,
}

fn ms(from: Instant, to: Instant) -> f64 {
    (to - from).as_secs_f64() * 1e3
}

fn fill(sandbox: &Sandbox) {
    for n in 0..FILES {
        let line =
            |k| format!("pub fn count_rows_{n}_{k}(table: &Table) -> usize {{ table.len() }}\n");
        let last = if n == FILES - 1 { "fn settle_accounts() {}\n" } else { "" };
        let path = format!("src/part_{}/unit_{}/file_{n}.rs", n / 1000, n / 20 % 50);
        sandbox.write(path, (0..30).map(line).collect::<String>() + last);
    }
    shell(sandbox, "git init -q && git add -A && git -c gc.auto=0 commit -qm first");
}

fn ripgrep_ms(sandbox: &Sandbox, ripgrep: &Path) -> f64 {
    median((0..RUNS).map(|_| {
        let start = Instant::now();
        assert_eq!(sandbox.run(ripgrep, &["-n", "-C2", PATTERN, "."]).code, 0);
        start.elapsed().as_secs_f64() * 1e3
    }))
}

/// The turn with the search, less a turn that only read a small file.
fn search_ms(arrivals: &[Arrival]) -> f64 {
    let after = |results| {
        let is_it = |arrival: &&Arrival| {
            (arrival.family, arrival.results) == (Family::Claude, Some(results))
        };
        arrivals.iter().find(is_it).expect("claude read").at
    };
    ms(after(2), after(3)) - ms(after(3), after(4))
}

fn largest_first_request(calls: impl Iterator<Item = Call>) -> usize {
    let first = calls.filter(|call| !call.tools.is_empty() && call.tool_results.is_empty());
    first.map(|call| call.size).max().expect("it read")
}

/// The largest first request of each CLI. Alone, a CLI takes both seats that read.
fn first_requests(sandbox: &Sandbox, binary: &Path) -> [(&'static str, usize); 5] {
    let settings = "backends: {gemini: {api_key_env: MY_KEY}}";
    sandbox.write_home(".config/challenge-plans/config.yaml", settings);
    for (program, login) in
        [("gemini", Login::LoggedOut), ("copilot", Login::Ready), ("opencode", Login::Ready)]
    {
        sandbox.set(program, login);
    }
    ["claude", "codex", "gemini", "copilot", "opencode"].map(|program| {
        let mut command = sandbox.command(binary);
        command.args(["run", "plan.md", "--fresh", "--families", program]);
        let calls = sandbox.run_command(command.env("MY_KEY", "made-up-key"), "").calls;
        (program, largest_first_request(calls.into_iter()))
    })
}

pub fn run(binary: &Path) {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let ripgrep =
        std::env::split_paths(&path).map(|folder| folder.join("rg")).find(|rg| rg.is_file());
    let ripgrep: PathBuf = ripgrep.expect("ripgrep is on the PATH");
    let uses = [
        ("list", json!({"path": "."})),
        ("read", json!({"path": FIRST_FILE})),
        ("search", json!({"pattern": PATTERN})),
        ("read", json!({"path": FIRST_FILE, "from": 1, "to": 5})),
    ];
    let arrivals = Arc::new(Mutex::new(Vec::<Arrival>::new()));
    let log = arrivals.clone();
    let sandbox = Sandbox::real(move |call: &Call| {
        let results = (!call.tools.is_empty()).then_some(call.tool_results.len());
        let (at, spawned) = (Instant::now(), call.spawn.started.expect("a CLI sent it"));
        log.lock().unwrap().push(Arrival { at, spawned, family: call.family, results });
        // A search that was refused would look fast.
        assert!(call.tool_results.get(2).is_none_or(|found| found.contains("settle_accounts")));
        call.next_use(&uses).unwrap_or_else(|| call.review([]))
    });
    fill(&sandbox);
    let plan = format!("{}\nIt starts in `{FIRST_FILE}`.\n", plan(2000));
    sandbox.write("plan.md", &plan);

    let review = |more: &str| -> (Cost, Instant, Vec<Arrival>) {
        let start = Instant::now();
        let cost = measure(&sandbox, binary, &["run", "plan.md", "--fresh", more], "approve");
        (cost, start, std::mem::take(&mut arrivals.lock().unwrap()))
    };
    let repeat = |more| -> Vec<_> { (0..RUNS).map(|_| review(more)).collect() };
    let (runs, without) = (repeat("--quiet"), repeat("--no-repo"));
    // One call at a time, so that a CLI or a search has the machine to itself as ripgrep does.
    let alone = repeat("--jobs=1");
    let search = median(alone.iter().map(|(.., arrivals)| search_ms(arrivals)));
    let ripgrep = ripgrep_ms(&sandbox, &ripgrep);

    println!("| Reading {FILES} files | Measured | Target |\n|---|--:|--:|");
    for family in [Family::Claude, Family::Gpt] {
        let calls = sandbox.calls().into_iter().filter(|call| call.family == family);
        let bytes = largest_first_request(calls) - plan.len();
        println!("| First request beyond the plan, {family:?} | {bytes} bytes | 8,192 |");
    }
    for (program, bytes) in first_requests(&sandbox, binary) {
        let bytes = bytes - plan.len();
        println!("| The same, `{program}` alone | {bytes} bytes | 8,192 |");
    }
    let first_ms = |runs: &[(Cost, Instant, Vec<Arrival>)], moment: fn(&Arrival) -> Instant| {
        let first = |arrivals: &[Arrival]| arrivals.iter().map(moment).min().expect("it asked");
        median(runs.iter().map(|(_, start, arrivals)| ms(*start, first(arrivals))))
    };
    for (runs, flag) in [(&runs, ""), (&without, ", `--no-repo`")] {
        let (spawned, arrived) = (first_ms(runs, |a| a.spawned), first_ms(runs, |a| a.at));
        println!("| Until we start the first model call{flag} | {spawned:.0} ms | 500 |");
        println!("| Until its request reaches the model{flag} | {arrived:.0} ms | |");
    }
    for family in [Family::Claude, Family::Gpt] {
        let floor = median(alone.iter().map(|(.., arrivals)| {
            let first = arrivals.iter().find(|arrival| arrival.family == family).expect("it asked");
            ms(first.spawned, first.at)
        }));
        println!("| The CLI's own start, alone, {family:?} | {floor:.0} ms | |");
    }
    let ratio = search / ripgrep;
    println!(
        "| Search, to ripgrep's {ripgrep:.0} ms | {search:.0} ms, {ratio:.2} times | 2 times |"
    );
    let peak = runs.iter().map(|(cost, ..)| cost.peak_mib).fold(0.0, f64::max);
    println!("| Own peak memory | {peak:.0} MiB | 100 |");
}
