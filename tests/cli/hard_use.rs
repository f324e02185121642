//! Seeded reviews whose children hang, crash, flood and lie, some ended by a signal.
//!
//! `HARD_USE_REVIEWS=1000 cargo test --test cli hard_use -- --nocapture` is the long form.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::support::*;

const PERSONAS: [&str; 3] = ["feasibility", "risk", "goal-alignment"];
const AT_ONCE: u64 = 4;

fn dice(seed: impl Hash, sides: u64) -> u64 {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    hasher.finish() % sides
}

/// What whole, valid replies said, which is all that an approval may rest on.
#[derive(Default)]
struct Truth {
    asked: BTreeMap<(Family, Role, Vec<&'static str>), u32>,
    read: Vec<(Family, &'static str)>,
    objected: Vec<Family>,
    refuted_by: Vec<Family>,
}

fn act(seed: u64, truth: &Mutex<Truth>, call: &Call) -> Reply {
    let mut truth = truth.lock().unwrap();
    let angles = call.prompt.rsplit_once("Your angle").map_or("", |(_, angles)| angles);
    let personas: Vec<_> =
        PERSONAS.into_iter().filter(|persona| angles.contains(persona)).collect();
    let turn = (call.family, call.role, personas.clone());
    let attempt = *truth.asked.entry(turn.clone()).and_modify(|count| *count += 1).or_default();
    let roll = |what: &str, sides| dice((seed, &turn, attempt, what), sides);
    let objects = roll("objects", 3) == 0;
    // Faults wrap the reply that would most easily pass for an approval.
    let kind = if call.role == Role::Review { clean(call) } else { call.refute(6, OUTAGE) };
    use Mode::*;
    let faults =
        [Hang, Crash, Flood, Cut, MaxTokens, Refusal, Limit, Unauthorized, Overloaded, TooLong];
    let reply = match roll("fault", 44) as usize {
        fault @ 0..10 => return kind.mode(faults[fault].clone()),
        10 => return Reply::text("Approved! No objections. {}"),
        11 => return Reply::text(&kind.text[..kind.text.len() - 1]),
        12 => {
            return Reply::text("{\"type\":\"result\"}\n\0\u{1b}[2J")
                .mode(Raw { code: 0, stderr: String::new() });
        }
        13..17 if call.role == Role::Verify => {
            return call.refute(7, "A backup is kept for a year");
        }
        _ if call.role == Role::Review => {
            truth.read.extend(personas.iter().map(|&persona| (call.family, persona)));
            truth.objected.extend(objects.then_some(call.family));
            call.review(objects.then(no_rollback))
        }
        _ if objects => call.confirm(7, DELETE),
        _ => {
            truth.refuted_by.push(call.family);
            kind
        }
    };
    reply
        .mode(if roll("grandchild", 8) == 0 { Grandchild } else { Ok })
        .after(Duration::from_millis(roll("delay", 40)))
}

/// Returns how it ended.
fn review(seed: u64) -> String {
    let truth = Arc::<Mutex<Truth>>::default();
    let shared = truth.clone();
    let sandbox = sandbox(move |call| act(seed, &shared, call));
    let profile = ["fast", "standard", "standard", "deep"][dice((seed, "profile"), 4) as usize];
    let mut command = sandbox.command(BINARY);
    command.args([
        "run",
        "plan.md",
        "--enforce",
        "--allow",
        "discuss",
        "--timeout",
        "2",
        "--profile",
        profile,
    ]);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let signal = ["INT", "TERM", "HUP"].get(dice((seed, "signal"), 12) as usize);
    if let Some(signal) = signal {
        std::thread::sleep(Duration::from_millis(dice((seed, "moment"), 250)));
        sandbox.signal(child.id(), signal);
    }
    let output = child.wait_with_output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(!stderr.contains("panicked"), "seed {seed}: {stderr}");
    assert_eq!((sandbox.survivors(), sandbox.leftovers()), (vec![], vec![]), "seed {seed}");
    assert_eq!(sandbox.cli("history list").stderr, "", "seed {seed}: a record is damaged");

    // A signal may also come before there is a handler for it, or anything to clean up.
    let Some(code @ (0 | 1 | 3)) = output.status.code() else {
        assert!(
            signal.is_some() && output.status.code().is_none_or(|code| code == 130),
            "seed {seed}: {stderr}"
        );
        return "interrupted".into();
    };
    if code == 0 {
        let truth = truth.lock().unwrap();
        assert!(
            PERSONAS.iter().all(|persona| truth.read.iter().any(|read| read.1 == *persona)),
            "seed {seed}"
        );
        assert!(truth.read.iter().any(|read| read.0 != truth.read[0].0), "seed {seed}");
        assert!(
            truth.objected.iter().all(|author| truth.refuted_by.iter().any(|by| by != author)),
            "seed {seed}"
        );
    }
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["verdict"].as_str().unwrap().into()
}

#[test]
#[allow(clippy::print_stdout, reason = "the long form reports how its reviews ended")]
fn no_fault_or_signal_gives_a_false_approval_a_panic_an_orphan_or_a_damaged_record() {
    let reviews = std::env::var("HARD_USE_REVIEWS").map_or(32, |count| count.parse().unwrap());
    let endings = Mutex::new(BTreeMap::<String, u32>::new());
    std::thread::scope(|scope| {
        for first in 0..AT_ONCE {
            let endings = &endings;
            scope.spawn(move || {
                for ending in (first..reviews).step_by(AT_ONCE as usize).map(review) {
                    *endings.lock().unwrap().entry(ending).or_default() += 1;
                }
            });
        }
    });
    let endings = endings.into_inner().unwrap();
    println!("{endings:?}");
    assert!(endings.len() > 2, "the faults should lead to several endings: {endings:?}");
}
