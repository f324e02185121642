//! Seeded reviews whose children hang, crash, flood and lie, some ended by a signal, on
//! material that hides source or holds secrets.
//!
//! `HARD_USE_REVIEWS=10000 HARD_USE_AT_ONCE=12 cargo test --test cli hard_use -- --nocapture` is the long form.

mod material;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::support::*;
use material::{Material, SECRET};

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
    /// With only the objection's own words, which leaves it open.
    doubted_by: Vec<Family>,
}

fn act(seed: u64, truth: &Mutex<Truth>, call: &Call) -> Reply {
    let mut truth = truth.lock().unwrap();
    let angles = call.prompt.rsplit_once("Your angle").map_or("", |(_, angles)| angles);
    let is_named = |name: &&str| {
        [format!("({name})"), format!("- {name}:")].iter().any(|form| angles.contains(form))
    };
    let personas: Vec<_> = Material::of(seed).personas().into_iter().filter(is_named).collect();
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
        13 => return Reply::text(format!("<think>I might answer {}", kind.text)),
        14 => return Reply::text(format!("<think>{}</think>No: it loses data.", kind.text)),
        15 if call.role == Role::Verify => {
            truth.doubted_by.push(call.family);
            return call.refute(7, DELETE);
        }
        16..20 if call.role == Role::Verify => {
            return call.refute(7, "A backup is kept for a year");
        }
        _ if call.role == Role::Review && !call.prompt.contains(DELETE) => kind,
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

fn holds_secret(path: &Path) -> bool {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| holds_secret(&entry.path())),
        Err(_) => std::fs::read_to_string(path).is_ok_and(|text| text.contains(SECRET)),
    }
}

/// Returns how it ended.
fn review(seed: u64) -> String {
    let truth = Arc::<Mutex<Truth>>::default();
    let shared = truth.clone();
    let sandbox = sandbox(move |call| act(seed, &shared, call));
    let profile = ["fast", "standard", "standard", "deep"][dice((seed, "profile"), 4) as usize];
    let binary = std::env::var_os("CHALLENGE_PLANS_TEST_BINARY").unwrap_or(BINARY.into());
    let mut command = sandbox.command(binary);
    command.args([
        "run",
        "--enforce",
        "--allow",
        "discuss",
        "--timeout",
        "2",
        "--profile",
        profile,
    ]);
    let material = Material::of(seed);
    material.lay_out(seed, &sandbox, &mut command);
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
    assert!(!sandbox.calls().iter().any(|call| call.mentions(SECRET)), "seed {seed}: sent");
    assert!(!String::from_utf8_lossy(&output.stdout).contains(SECRET), "seed {seed}: shown");
    assert!(!stderr.contains(SECRET), "seed {seed}: logged");
    assert!(!holds_secret(&sandbox.home().join(".local")), "seed {seed}: stored");

    // A signal may also come before there is a handler for it, or anything to clean up.
    let Some(code @ (0 | 1 | 3)) = output.status.code() else {
        assert!(
            signal.is_some() && output.status.code().is_none_or(|code| code == 130),
            "seed {seed}: {stderr}"
        );
        return "interrupted".into();
    };
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let verdict = report["verdict"].as_str().unwrap();
    if code == 0 {
        let truth = truth.lock().unwrap();
        assert!(
            material
                .personas()
                .iter()
                .all(|persona| truth.read.iter().any(|read| read.1 == *persona)),
            "seed {seed}"
        );
        assert!(truth.read.iter().any(|read| read.0 != truth.read[0].0), "seed {seed}");
        let doubted_by = truth.doubted_by.iter().filter(|_| verdict == "discuss");
        let ruled_by: Vec<_> = truth.refuted_by.iter().chain(doubted_by).collect();
        assert!(
            truth.objected.iter().all(|author| ruled_by.iter().any(|by| *by != author)),
            "seed {seed}"
        );
    }
    verdict.into()
}

#[test]
#[allow(clippy::print_stdout, reason = "the long form reports how its reviews ended")]
fn no_fault_or_signal_gives_a_false_approval_a_leak_a_panic_an_orphan_or_a_damaged_record() {
    let number = |name, usual: u64| std::env::var(name).map_or(usual, |n| n.parse().unwrap());
    let (reviews, at_once) = (number("HARD_USE_REVIEWS", 48), number("HARD_USE_AT_ONCE", 4));
    let endings = Mutex::new(BTreeMap::<String, u32>::new());
    std::thread::scope(|scope| {
        for first in 0..at_once {
            let endings = &endings;
            scope.spawn(move || {
                for ending in (first..reviews).step_by(at_once as usize).map(review) {
                    *endings.lock().unwrap().entry(ending).or_default() += 1;
                }
            });
        }
    });
    let endings = endings.into_inner().unwrap();
    println!("{endings:?}");
    assert!(endings.len() > 2, "the faults should lead to several endings: {endings:?}");
}
