//! Every command and sink, the hook and MCP, on a small and a large input. Models answer at once,
//! so all that is timed is our own work and the start of the fake CLIs.

use std::path::Path;

use challenge_plans_testkit::{Call, Reply, Role, Sandbox, Value, json};

use crate::cost::{bound_mib, cost};
use crate::script::{any_text, model, plan, repository};

pub const SIZES: [usize; 2] = [2_000, 500_000];

/// The words of a command, and what its output must hold if it did the work.
const COMMANDS: &[(&str, &str)] = &[
    ("--version", "challenge-plans"),
    ("demo --sink terminal", "REQUEST CHANGES"),
    ("doctor", "claude"),
    ("reviewers", "regulator"),
    ("config show", "profile"),
    ("completions bash", "complete"),
    ("man", ".TH"),
    ("init --agents --dry-run", "skill"),
    ("run plan.md --dry-run", "feasibility"),
    ("run plan.md --offline", "checked"),
    ("run plan.md", "request_changes"),
    ("history show last --sink terminal", "REQUEST CHANGES"),
    ("history show last --sink markdown", "request_changes"),
    ("history show last --sink json", "request_changes"),
    ("history show last --sink html", "request changes"),
    ("history show last --sink comment", "request_changes"),
    ("history show last --sink github", "::error"),
    ("history show last --sink sarif", "ruleId"),
    ("history show last --sink gitlab", "fingerprint"),
    ("history list", "plan.md"),
    ("history stats", "Calls"),
    ("history export last", "outcome"),
    ("reply KEY Why?", "request_changes"),
    ("revise plan.md --sink json", "ending"),
    ("dismiss KEY --reason fine", "Dismissed"),
    ("run --base main", "request_changes"),
    ("run --each parts", "request_changes"),
    ("split plan.md --dry-run", "plan"),
    ("check-tone plan.md --config parts", "Compare"),
    ("validate true", "pass"),
    ("weigh Which? -o Kafka -o SQS --context plan.md", "SQS"),
    ("ask Why? --file plan.md --no-classify --no-judge", "Because"),
    ("solve -t Announce", "Because"),
    ("hook", "deny"),
    ("mcp", "request_changes"),
];

pub fn answer(call: &Call) -> Reply {
    match call.role {
        Role::Review | Role::Verify if call.prompt.contains("|- ") => model(true, call),
        _ => any_text(call),
    }
}

fn stdin(words: &str, plan: &str) -> String {
    let messages = match words {
        "hook" => vec![json!({
            "session_id": "a", "hook_event_name": "PreToolUse", "tool_name": "ExitPlanMode",
            "tool_input": {"plan": format!("# For the hook\n{plan}")},
        })],
        "mcp" => vec![
            json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {
                "protocolVersion": "2025-06-18", "capabilities": {},
                "clientInfo": {"name": "bench", "version": "1"},
            }}),
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
            json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {
                "name": "review", "arguments": {"text": format!("# For MCP\n{plan}")},
            }}),
        ],
        _ => Vec::new(),
    };
    messages.iter().map(|message| format!("{message}\n")).collect()
}

fn project(plan: &str) -> Sandbox {
    let sandbox = repository(answer);
    sandbox.write("plan.md", plan);
    sandbox.write(".git/info/exclude", "parts\n");
    sandbox.write("parts/rules.yaml", "banned_words: {verbs: [Compare]}");
    let lines: Vec<_> = plan.split_inclusive('\n').collect();
    for (n, part) in lines.chunks(lines.len().div_ceil(4)).enumerate() {
        sandbox.write(format!("parts/{n}.md"), part.concat());
    }
    sandbox
}

pub fn run(binary: &Path) {
    let projects = SIZES.map(plan).map(|plan| (project(&plan), plan));
    let mut keys = [String::new(), String::new()];
    println!("| Command | 2 KB: ms | Own CPU ms | 500 KB: ms | Own CPU ms | Own peak MiB |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (words, expected) in COMMANDS {
        let [small, large] = [0, 1].map(|size| {
            let (sandbox, plan) = &projects[size];
            let line = words.replace("KEY", &keys[size]);
            let arguments: Vec<_> = line.split(' ').collect();
            let (cost, output) = cost(sandbox, binary, &arguments, &stdin(words, plan), expected);
            if *words == "run plan.md" {
                let report: Value = serde_json::from_str(&output).unwrap();
                keys[size] = report["concerns"][0]["key"].as_str().unwrap().into();
            }
            cost
        });
        println!(
            "| `{words}` | {:.0} | {:.0} | {:.0} | {:.0} | {:.0} |",
            small.wall_ms, small.cpu_ms, large.wall_ms, large.cpu_ms, large.peak_mib
        );
    }
    println!("\nThe bound for 500 KB is {:.0} MiB.", bound_mib(SIZES[1]));
}
