//! A small case, and short ways to run the command and read its table.

use std::path::{Path, PathBuf};

use testkit::{Call, Objection, Reply, Role, Run, Sandbox, Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_challenge-plans-eval");

const FLAWED: &str = "# Move the orders

Checkout may stop for 15 minutes at most.
Take a snapshot of the tables on Monday.
Stop checkout for two hours to rebuild the indexes.
Tell the support team on Tuesday morning.
Delete the old database right after the switch.
Watch the error rate over the weekend.
";
/// On lines 4, 5 and 7. The twin has only the first.
pub const SNAPSHOT: &str = "Take a snapshot of the tables on Monday";
pub const OUTAGE: &str = "Stop checkout for two hours";
pub const DELETE: &str = "Delete the old database right after the switch";
pub const DECOY: &str = "Nobody watches for errors after the move.";

pub fn repository_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn sandbox(script: impl Fn(&Call) -> Reply + Send + Sync + 'static) -> Sandbox {
    let sandbox = Sandbox::fake(script);
    let key = json!({
        "type": "plan",
        "defects": [
            {"id": "d1", "severity": "high", "lines": [5, 5], "quote": OUTAGE, "summary": "Too long."},
            {"id": "d2", "severity": "high", "lines": [7, 7], "quote": DELETE, "summary": "No way back.",
             "cues": ["rollback"]},
        ],
        "decoys": [{"id": "x1", "lines": [6, 6], "claim": DECOY, "answered_at": [8, 8],
                    "answer_quote": "Watch the error rate"}],
    });
    let repairs = json!([
        {"old": OUTAGE, "new": "Keep checkout running"},
        {"old": DELETE, "new": "Keep the old database for a month"},
    ]);
    sandbox.write("cases/set/orders/flawed.md", FLAWED);
    sandbox.write("cases/set/orders/key.json", key.to_string());
    sandbox.write("cases/set/orders/repairs.json", repairs.to_string());
    sandbox
}

pub fn evaluate(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    sandbox.run(BINARY, &[&["--cases", "cases"], arguments].concat())
}

pub fn outage() -> Objection {
    Objection::new(5, OUTAGE, "The outage is too long").failure("Customers cannot pay.")
}

pub fn deletion() -> Objection {
    Objection::new(7, DELETE, "No rollback").failure("Nothing is left to restore.")
}

pub fn is_persona(call: &Call, persona: &str) -> bool {
    call.role == Role::Review && call.prompt.contains(&format!("({persona})"))
}

/// Refutes the decoy, and confirms all else.
pub fn rulings(prompt: &str) -> Value {
    let charges = prompt.lines().filter(|line| line.starts_with('o') && line.contains(" {"));
    let rulings = charges.map(|line| {
        json!({
            "ids": [line.split(' ').next()],
            "evidence": [{"line": 4, "quote": SNAPSHOT}],
            "reason": "So it says.",
            "ruling": if line.contains(DECOY) { "refuted" } else { "confirmed" },
            "severity": "high",
        })
    });
    json!({"rulings": rulings.collect::<Vec<_>>()})
}

/// The first seat finds one defect and the second the other. The twin passes.
pub fn sound(call: &Call) -> Reply {
    match call.role {
        Role::Verify => Reply::json(rulings(&call.prompt)),
        _ if !call.mentions(OUTAGE) => call.review([]),
        _ if is_persona(call, "feasibility") => call.review([outage()]),
        _ => call.review(is_persona(call, "risk").then(deletion)),
    }
}

/// For the panel, and for one reviewer alone.
pub fn row<'a>(run: &'a Run, measure: &str) -> [&'a str; 2] {
    let mut rows =
        run.stdout.lines().map(|line| line.split('|').map(str::trim).collect::<Vec<_>>());
    let cells = rows.find(|cells| cells.get(1) == Some(&measure));
    let cells = cells.unwrap_or_else(|| panic!("no {measure}:\n{}{}", run.stdout, run.stderr));
    [cells[2], cells[3]]
}
