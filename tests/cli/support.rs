//! What the tests share: a plan, the usual scripts, and short ways to run and read a report.

pub mod terminal;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

pub use testkit::{Call, Family, Login, Mode, Objection, Reply, Role, Run, Sandbox, Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_challenge-plans");

pub const PLAN: &str = "# Move the orders

No order may be lost, and checkout may stop for 15 minutes at most.

1. Copy the order tables on Monday night.
2. Stop checkout for two hours to rebuild the indexes.
3. Delete the old database right after the switch.
4. Watch the error rate over the weekend.
";
/// On line 7.
pub const DELETE: &str = "Delete the old database right after the switch";
/// On line 6.
pub const OUTAGE: &str = "Stop checkout for two hours";

/// Titles of problems that have nothing in common.
pub const TOPICS: [&str; 10] = [
    "heat",
    "typhoon",
    "visa",
    "strike",
    "luggage",
    "insurance",
    "currency",
    "allergy",
    "jetlag",
    "roaming",
];

pub fn no_rollback() -> Objection {
    Objection::new(7, DELETE, "No rollback once the old database is deleted")
        .failure("A fault found later leaves nothing to restore.")
}

pub fn long_outage() -> Objection {
    Objection::new(6, OUTAGE, "The outage is too long")
        .failure("Customers cannot pay for eight times the allowed pause.")
}

/// A file of this repository.
pub fn repository_file(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Whether this is the call of a reviewer with that persona.
pub fn is_persona(call: &Call, persona: &str) -> bool {
    call.role == Role::Review && call.prompt.contains(&format!("Your angle ({persona})"))
}

pub fn clean(call: &Call) -> Reply {
    call.review([])
}

/// Every reviewer raises [`no_rollback`], and every verifier confirms it.
pub fn blocking(call: &Call) -> Reply {
    if call.role == Role::Review { call.review([no_rollback()]) } else { call.confirm(7, DELETE) }
}

/// Codex is out of quota for years to come, and everyone else finds nothing.
pub fn codex_is_limited(call: &Call) -> Reply {
    let message = "You’ve hit your usage limit. Try again at Jan 2nd, 2099 9:18 AM.";
    let failed = Reply::json(json!({"type": "turn.failed", "error": {"message": message}}));
    match call.family {
        Family::Gpt => failed.mode(Mode::Raw { code: 1, stderr: String::new() }),
        _ => clean(call),
    }
}

/// With [`PLAN`] as `plan.md`.
pub fn sandbox(script: impl Fn(&Call) -> Reply + Send + Sync + 'static) -> Sandbox {
    let sandbox = Sandbox::fake(script);
    sandbox.write("plan.md", PLAN);
    sandbox
}

/// The first reviewer alone raises `objection`, and `verify` answers for the verifiers.
pub fn one_objection(
    objection: Objection,
    verify: impl Fn(&Call) -> Reply + Send + Sync + 'static,
) -> Sandbox {
    sandbox(move |call| match call.role {
        Role::Review => call.review(is_persona(call, "feasibility").then(|| objection.clone())),
        _ => verify(call),
    })
}

type Boxed = Arc<dyn Fn(&Call) -> Reply + Send + Sync>;

/// A script that a test replaces between runs.
#[derive(Clone)]
pub struct Script(Arc<Mutex<Boxed>>);

impl Script {
    pub fn sandbox(first: impl Fn(&Call) -> Reply + Send + Sync + 'static) -> (Sandbox, Self) {
        let script = Self(Arc::new(Mutex::new(Arc::new(first))));
        let shared = script.clone();
        let answer = move |call: &Call| {
            let current = shared.0.lock().unwrap().clone();
            current(call)
        };
        (sandbox(answer), script)
    }

    pub fn set(&self, next: impl Fn(&Call) -> Reply + Send + Sync + 'static) {
        *self.0.lock().unwrap() = Arc::new(next);
    }
}

pub trait Cli {
    /// Runs the binary with these words as its arguments.
    fn cli(&self, words: &str) -> Run;
    /// `run plan.md` with these further words.
    fn review(&self, words: &str) -> Run {
        self.cli(&format!("run plan.md {words}"))
    }
    fn configure(&self, yaml: &str);
}

impl Cli for Sandbox {
    fn cli(&self, words: &str) -> Run {
        self.run(BINARY, &words.split_whitespace().collect::<Vec<_>>())
    }

    fn configure(&self, yaml: &str) {
        self.write_home(".config/challenge-plans/config.yaml", yaml);
    }
}

pub trait Report {
    fn verdict(&self) -> String;
    /// The verdict, the exit code and the number of calls.
    fn outcome(&self) -> String;
    fn concerns(&self) -> Vec<Value>;
    /// One field of each concern.
    fn each(&self, field: &str) -> Value;
}

impl Report for Run {
    #[track_caller]
    fn verdict(&self) -> String {
        self.json()["verdict"].as_str().unwrap().into()
    }

    #[track_caller]
    fn outcome(&self) -> String {
        format!("{}, exit {}, {} calls", self.verdict(), self.code, self.calls.len())
    }

    #[track_caller]
    fn concerns(&self) -> Vec<Value> {
        self.json()["concerns"].as_array().unwrap().clone()
    }

    #[track_caller]
    fn each(&self, field: &str) -> Value {
        self.concerns().iter().map(|concern| concern[field].clone()).collect()
    }
}

/// Finds the words however they were wrapped.
#[track_caller]
pub fn assert_says(text: &str, words: &str) {
    let flat = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(flat(text).contains(&flat(words)), "expected {words:?} in:\n{text}");
}

/// The run was refused as bad input, with these words and before any call.
#[track_caller]
pub fn assert_refused(run: &Run, words: &str) {
    assert_says(&run.stderr, words);
    assert_eq!((run.code, run.calls.len()), (2, 0), "{}", run.stderr);
}

/// The ids and titles of the objections that a verifier is asked about.
pub fn charges(call: &Call) -> Vec<(String, Value)> {
    let (_, list) = call.prompt.rsplit_once("The objections:\n").unwrap();
    let charges = list.lines().map_while(|line| line.split_once(' '));
    charges.map(|(id, json)| (id.into(), serde_json::from_str(json).unwrap())).collect()
}

/// A ruling on each objection: its answer, severity and quote.
pub fn rule_each(
    call: &Call,
    rule: impl Fn(&Value) -> (&'static str, &'static str, String),
) -> Reply {
    let rulings = charges(call).into_iter().map(|(id, charge)| {
        let (ruling, severity, quote) = rule(&charge);
        json!({"ids": [id], "evidence": [{"path": "", "line": 1, "quote": quote}], "reason": "So it says.", "ruling": ruling, "severity": severity})
    });
    call.fit(json!({"rulings": rulings.collect::<Vec<_>>()}))
}

/// Keeps a published file equal to what the code gives. `UPDATE=1` rewrites it.
#[track_caller]
pub fn assert_published(path: &str, wanted: &str) {
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(repository_file(path), wanted).unwrap();
    }
    let published = std::fs::read_to_string(repository_file(path)).unwrap_or_default();
    assert!(published == wanted, "{path} is out of date; run the tests with UPDATE=1");
}

pub trait Git {
    /// Runs a shell script that must succeed.
    fn sh(&self, script: &str);

    /// Makes the project a repository with all that it holds on `main`, and starts a branch.
    fn commit_and_branch(&self) {
        self.sh("git init -q && git add -A && git commit -q --allow-empty -m first && git checkout -q -b work");
    }
}

impl Git for Sandbox {
    #[track_caller]
    fn sh(&self, script: &str) {
        let run = self.run("sh", &["-ec", script]);
        assert_eq!(run.code, 0, "{}", run.stderr);
    }
}

/// A stored run of this mode, as format 1 has it.
pub fn format_1(mode: &str) -> Value {
    let path = repository_file(&format!("tests/cli/format-1/{mode}.json"));
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}
