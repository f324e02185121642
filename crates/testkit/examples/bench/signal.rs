//! The time from Ctrl-C to the exit, at moments throughout a review that is all our own work.

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use challenge_plans_testkit::Sandbox;

use crate::cost::{measure, median};
use crate::script::{any_text, plan};

const MOMENTS: u32 = 10;
const REVIEW: [&str; 4] = ["run", "plan.md", "--fresh", "--max-calls=1000"];

/// None if the review had ended by then.
fn exit_ms(sandbox: &Sandbox, binary: &Path, after: Duration) -> Option<f64> {
    let mut command = sandbox.command(binary);
    let mut child =
        command.args(REVIEW).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    std::thread::sleep(after);
    let start = Instant::now();
    sandbox.signal(child.id(), "INT");
    let status = child.wait().unwrap();
    let elapsed = start.elapsed();
    assert_eq!(sandbox.survivors(), [0; 0]);
    (!status.success()).then_some(elapsed.as_secs_f64() * 1e3)
}

pub fn run(binary: &Path) {
    let project = || {
        // A signal may cut a prompt off anywhere.
        let sandbox = Sandbox::fake(any_text);
        sandbox.write("plan.md", plan(9_900_000));
        sandbox
    };
    let whole = measure(&project(), binary, &REVIEW, "request_changes").wall_ms;
    let moments = (0..MOMENTS).map(|n| (f64::from(n) + 0.5) / f64::from(MOMENTS) * whole / 1e3);
    let times: Vec<_> =
        moments.filter_map(|at| exit_ms(&project(), binary, Duration::from_secs_f64(at))).collect();
    println!(
        "From Ctrl-C to the exit, at {} moments of a 10 MB review: median {:.0} ms, longest {:.0} ms",
        times.len(),
        median(times.iter().copied()),
        times.iter().copied().fold(0.0, f64::max)
    );
}
