//! The MCP server, through rmcp's own client and through bare pipes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use rmcp::model::{CallToolRequestParams, CallToolResult};
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};

use super::*;

struct Client(RunningService<RoleClient, ()>, tokio::process::Child);

impl Client {
    async fn start(sandbox: &Sandbox) -> Self {
        let mut command = tokio::process::Command::from(sandbox.command(BINARY));
        let mut child =
            command.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let pipes = (child.stdout.take().unwrap(), child.stdin.take().unwrap());
        Self(().serve(pipes).await.unwrap(), child)
    }

    async fn call(&self, tool: &'static str, arguments: Value) -> CallToolResult {
        let arguments = arguments.as_object().unwrap().clone();
        self.0.call_tool(CallToolRequestParams::new(tool).with_arguments(arguments)).await.unwrap()
    }

    async fn result(&self, tool: &'static str, arguments: Value) -> Value {
        let result = self.call(tool, arguments).await;
        result.structured_content.unwrap_or_else(|| panic!("{:?}", result.content))
    }

    async fn finish(mut self) {
        self.0.cancel().await.unwrap();
        assert!(self.1.wait().await.unwrap().success());
    }
}

#[tokio::test]
async fn a_client_reviews_fixes_weighs_and_diagnoses() {
    let sandbox = sandbox(|call| match call.role {
        Role::Vote => call.ballot(&["SQS"]),
        _ => until_fixed(call),
    });
    let client = Client::start(&sandbox).await;
    let tools = client.0.list_all_tools().await.unwrap();
    assert_eq!(
        tools.iter().map(|t| &*t.name).collect::<Vec<_>>(),
        ["review", "reply", "weigh", "doctor"]
    );
    assert!(!json!(tools).to_string().contains("$ref"));
    let hints = tools.iter().map(|tool| tool.annotations.as_ref().unwrap().read_only_hint);
    assert_eq!(hints.collect::<Vec<_>>(), [Some(false), Some(false), Some(false), Some(true)]);

    let first = client.result("review", json!({"text": PLAN, "base": "", "lang": "zh"})).await;
    assert_eq!((&first["verdict"], &first["calls"]), (&json!("request_changes"), &json!(5)));
    assert_eq!(first["findings"][0]["quotes"], json!([format!("L7: {DELETE}")]));
    assert_eq!(first["findings"][0]["standing"], "verified");
    let second = client.result("review", json!({"text": fixed_plan(), "lang": "zh"})).await;
    assert_eq!((&second["verdict"], &second["set_aside"]["fixed"]), (&json!("approve"), &json!(1)));

    let vote = json!({"question": "Which queue?", "options": ["Kafka", "SQS"]});
    assert_eq!(client.result("weigh", vote).await["recommendation"], "SQS");
    assert_eq!(client.result("doctor", json!({})).await["cross_family"], true);
    client.finish().await;
}

#[tokio::test]
async fn a_reply_moves_a_finding_and_takes_no_file_from_outside() {
    let sandbox = one_objection(no_rollback(), |call| match call.wants("answer") {
        true => call.refute(6, OUTAGE),
        false => call.confirm(7, DELETE),
    });
    let private = sandbox.write_home("diary.md", "PLANTED");
    let client = Client::start(&sandbox).await;
    let review = client.result("review", json!({"text": PLAN})).await;
    let key = &review["findings"][0]["key"];
    let outside = json!({"key": key, "text": "See this.", "context": [private]});
    assert_eq!(client.call("reply", outside).await.is_error, Some(true));
    let reply = client.result("reply", json!({"key": key, "text": "See step 2."})).await;
    assert_eq!((&reply["status"], &reply["calls"]), (&json!("refuted"), &json!(1)));
    let again = client.result("review", json!({"text": PLAN})).await;
    assert_eq!((&again["verdict"], &again["calls"]), (&json!("approve"), &json!(0)));
    client.finish().await;
}

#[tokio::test]
async fn a_file_shares_its_history_with_the_command_line_and_changes_come_from_git() {
    let sandbox = sandbox(clean);
    sandbox.commit_and_branch();
    sandbox.review("");
    let client = Client::start(&sandbox).await;
    assert_eq!(client.result("review", json!({"files": ["plan.md"]})).await["calls"], 0);
    sandbox.write("pay.py", "charge(card)\n");
    sandbox.write(".env", "PLANTED=1\n");
    let change = client.result("review", json!({"base": "main", "focus": "Refunds"})).await;
    assert_eq!(
        (&change["verdict"], &change["notes"][0]),
        (&json!("approve"), &json!("Not reviewed: .env"))
    );
    client.result("review", json!({"files": ["plan.md"], "request": "Lose no parcel."})).await;
    for words in ["charge(card)", "Refunds", "Lose no parcel."] {
        assert!(sandbox.calls().iter().any(|call| call.mentions(words)), "{words}");
    }
    client.finish().await;
}

#[tokio::test]
async fn models_read_the_repository_for_a_client_unless_the_project_forbids_it() {
    let sandbox = sandbox(|call| {
        let reply = || if call.role == Role::Vote { call.ballot(&["Keep"]) } else { clean(call) };
        call.next_use(&[("read", json!({"path": "src/db.rs"}))]).unwrap_or_else(reply)
    });
    sandbox.write("src/db.rs", "archive(OLD_DATABASE);\n");
    sandbox.commit_and_branch();
    let reads = || {
        let results = sandbox.calls().into_iter().flat_map(|call| call.tool_results);
        results.filter(|result| result.contains("1|archive(OLD_DATABASE);")).count()
    };
    let client = Client::start(&sandbox).await;
    let review = client.result("review", json!({"text": format!("{PLAN}See `src/db.rs`.")})).await;
    assert_eq!((&review["verdict"], reads()), (&json!("approve"), 2));
    let vote = json!({"question": "What of src/db.rs?", "options": ["Keep", "Split"]});
    client.result("weigh", vote).await;
    assert_eq!(reads(), 6);
    sandbox.write(".challenge-plans/config.yaml", "repo: false\n");
    let review = client.result("review", json!({"text": "Empty `src/db.rs` on Monday."})).await;
    assert_eq!((&review["calls"], reads()), (&json!(3), 6));
    client.finish().await;
}

#[tokio::test]
async fn no_argument_runs_a_command_or_reads_outside_the_project() {
    let sandbox = sandbox(clean);
    sandbox.commit_and_branch();
    let private = sandbox.write_home("diary.md", "PLANTED");
    std::os::unix::fs::symlink(&private, sandbox.project().join("link.md")).unwrap();
    sandbox.write(".env", "PLANTED=1\n");
    let client = Client::start(&sandbox).await;
    for (arguments, cause) in [
        (json!({"text": PLAN, "verify": ["touch ran"]}), "unknown field `verify`"),
        (json!({"base": "--output=ran"}), "--output=ran"),
        (json!({"commit": "$(touch ran)"}), "touch ran"),
        (json!({"files": [private]}), "outside the project"),
        (json!({"files": ["link.md"]}), "outside the project"),
        (json!({"text": PLAN, "context": ["../home"]}), "outside the project"),
        (json!({"text": PLAN, "against": "link.md"}), "outside the project"),
        (json!({"files": ["diary.md"], "folder": "../home"}), "outside the project"),
        (json!({"files": [".env"]}), "never sent"),
        (json!({"files": ["-"]}), "no such file"),
        (json!({"text": PLAN, "files": ["plan.md"]}), "give one of"),
        (json!({"staged": true}), "nothing to review"),
        (json!({}), "give one of"),
    ] {
        let result = client.call("review", arguments).await;
        assert_eq!(result.is_error, Some(true));
        assert_says(&json!(result.content).to_string(), cause);
    }
    assert!(sandbox.calls().is_empty() && !sandbox.project().join("ran").exists());
    client.finish().await;
}

#[tokio::test]
async fn a_long_result_is_cut_and_says_so() {
    let (sandbox, plan) = long_winded();
    let client = Client::start(&sandbox).await;
    let result = client.result("review", json!({"text": plan})).await;
    assert!(result.to_string().len() <= 12_000);
    let left_out = TOPICS.len() - result["findings"].as_array().unwrap().len();
    assert_says(result["cut"].as_str().unwrap(), &format!("{left_out} more findings left out"));
    client.finish().await;
}

fn send(server: &mut Child, mut message: Value) {
    message["jsonrpc"] = json!("2.0");
    writeln!(server.stdin.as_mut().unwrap(), "{message}").unwrap();
}

/// A server that has been asked for a review with id 1, and its messages. Each must be JSON-RPC.
fn reviewing(sandbox: &Sandbox) -> (Child, impl Iterator<Item = Value> + use<>) {
    let mut command = sandbox.command(BINARY);
    let mut server = command
        .arg("mcp")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    send(&mut server, json!({"id": 0, "method": "initialize", "params": hello}));
    send(&mut server, json!({"method": "notifications/initialized"}));
    let params =
        json!({"name": "review", "arguments": {"text": PLAN}, "_meta": {"progressToken": "p"}});
    send(&mut server, json!({"id": 1, "method": "tools/call", "params": params}));
    let messages = BufReader::new(server.stdout.take().unwrap()).lines().map(|line| {
        let message: Value = serde_json::from_str(&line.unwrap()).unwrap();
        assert_eq!(message["jsonrpc"], "2.0");
        message
    });
    (server, messages)
}

#[test]
fn progress_rises_with_each_call_and_ends_before_the_result() {
    let sandbox = sandbox(blocking);
    let (mut server, mut messages) = reviewing(&sandbox);
    let progress = messages.by_ref().skip(1).take_while(|message| message["id"] != 1);
    let progress: Vec<_> = progress.map(|message| message["params"].clone()).collect();
    assert!(progress.is_sorted_by(|a, b| a["progress"].as_f64() < b["progress"].as_f64()));
    let answered = progress.iter().filter(|p| p["message"].as_str().unwrap().ends_with("answered"));
    assert_eq!(answered.count(), 5);
    assert!(server.wait().unwrap().success() && messages.next().is_none());
}

#[test]
fn cancelling_kills_the_calls_and_the_server_goes_on() {
    let sandbox = sandbox(|_| Reply::fail(Mode::Hang));
    let (mut server, mut messages) = reviewing(&sandbox);
    sandbox.wait_for_calls(3);
    send(&mut server, json!({"method": "notifications/cancelled", "params": {"requestId": 1}}));
    let is_alive = |call: &Call| {
        let state = sandbox.run("ps", &["-o", "stat=", "-p", &call.spawn.pid.to_string()]).stdout;
        !state.trim().is_empty() && !state.contains('Z')
    };
    assert!(testkit::eventually(|| !sandbox.calls().iter().any(is_alive)));
    send(&mut server, json!({"id": 2, "method": "ping"}));
    assert!(messages.any(|message| message["id"] == 2));
    assert!(server.wait().unwrap().success());
}

#[test]
fn a_closed_stdin_or_a_signal_leaves_no_process() {
    for signal in [None, Some("TERM")] {
        let sandbox = sandbox(|_| Reply::fail(Mode::Hang));
        let (mut server, _messages) = reviewing(&sandbox);
        sandbox.wait_for_calls(3);
        let _open = signal.and_then(|_| server.stdin.take());
        signal.iter().for_each(|signal| sandbox.signal(server.id(), signal));
        assert_eq!(server.wait().unwrap().code(), Some(signal.map_or(0, |_| 130)));
        assert_eq!((sandbox.survivors(), sandbox.leftovers()), (vec![], vec![]));
    }
}
