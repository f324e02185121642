//! How the time of `history stats` grows with the number of stored runs.

use std::fs;
use std::path::Path;
use std::time::Instant;

use challenge_plans_testkit::{Sandbox, Value};

use crate::cost::median;
use crate::script::{model, plan};

/// Times it on copies of one review: once with no summaries, as after an upgrade, and then with.
fn measure(binary: &Path, runs: usize) -> [f64; 2] {
    let sandbox = Sandbox::fake(|call| model(true, call));
    sandbox.write("plan.md", plan(1000));
    sandbox.run(binary, &["run", "plan.md"]);
    let mut record = sandbox.run(binary, &["history", "export"]).json();
    let folder = sandbox.home().join(".local/share/challenge-plans/runs");
    for n in 1..runs {
        let id = format!("{n:012}");
        let path = folder.join(format!("20200101T000000000000Z-{id}.json"));
        record["outcome"]["review"]["artifact_hash"] = Value::from(&*id);
        record["id"] = id.into();
        fs::write(path, record.to_string()).unwrap();
    }
    let time = || {
        let start = Instant::now();
        let stats = sandbox.run(binary, &["history", "stats", "--sink", "json"]);
        let elapsed = start.elapsed();
        assert_eq!(stats.json()["reviews"], runs);
        elapsed.as_secs_f64() * 1e3
    };
    [time(), median((0..11).map(|_| time()))]
}

pub fn run(binary: &Path) {
    let [few, many] = [1000, 10_000].map(|runs| measure(binary, runs));
    for (n, when) in ["the first time", "afterwards"].into_iter().enumerate() {
        let (few, many) = (few[n], many[n]);
        println!(
            "history stats, {when}: 1,000 runs {few:.0} ms, 10,000 runs {many:.0} ms, {:.1} times as long",
            many / few
        );
    }
}
