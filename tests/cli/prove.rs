//! Reproducing findings with tests, in the real bubblewrap.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;

use testkit::Ruling;

use crate::support::*;

const BUG: &str = "echo $(($1 * 100))";
const FIX: &str = "echo $(($1))";
const TEST: &str =
    "got=$(sh src/pay.sh 2)\necho \"charged $got\" >\"$PROVE_OUT\"\ntest \"$got\" = 2\n";
const COMMAND: &str = "bash {file}";
const CHECKING: &str = "With the fix, it observed:";

fn candidate(call: &Call, path: &str, test: &str) -> Reply {
    let edits = [json!({"path": "src/pay.sh", "old": BUG, "new": FIX})];
    call.fit(json!({"reason": "It pays 2.", "test_path": path, "test": test, "edits": edits}))
}

fn writing(test: &str) -> impl Fn(&Call) -> Reply + use<> {
    let test = test.to_owned();
    move |call| candidate(call, "tests/test_total.sh", &test)
}

/// A branch that overcharges. One reviewer objects, and its verifier is unsure.
fn without_bubblewrap(
    write: impl Fn(&Call) -> Reply + Send + Sync + 'static,
    check: Ruling,
) -> Sandbox {
    let sandbox = Sandbox::fake(move |call| match call.role {
        Role::Review => {
            let objection =
                Objection::new(1, BUG, "The card is charged a hundredfold").path("src/pay.sh");
            call.review(is_persona(call, "regression").then_some(objection))
        }
        Role::Verify if call.mentions(CHECKING) => call.rule(check, Some("src/pay.sh"), 1, BUG),
        Role::Verify => call.rule(Ruling::Unsure, Some("src/pay.sh"), 1, BUG),
        _ => write(call),
    });
    sandbox.write("src/pay.sh", format!("{FIX}\n"));
    sandbox.write("tests/test_zero.sh", "test \"$(sh src/pay.sh 0)\" = 0\n");
    sandbox.commit_and_branch();
    sandbox.write("src/pay.sh", format!("{BUG}\n"));
    sandbox
}

fn project(write: impl Fn(&Call) -> Reply + Send + Sync + 'static, check: Ruling) -> Sandbox {
    let sandbox = without_bubblewrap(write, check);
    let path = std::env::var_os("PATH").unwrap();
    let bubblewrap =
        std::env::split_paths(&path).map(|folder| folder.join("bwrap")).find(|file| file.exists());
    std::os::unix::fs::symlink(
        bubblewrap.expect("install bubblewrap"),
        sandbox.project().join("../bin/bwrap"),
    )
    .unwrap();
    sandbox
}

fn prove(sandbox: &Sandbox, words: &str) -> Run {
    let words = ["run", "--prove", COMMAND].into_iter().chain(words.split_whitespace());
    sandbox.run(BINARY, &words.collect::<Vec<_>>())
}

const JSON: &str = "--base main --sink json";

fn proof(run: &Run) -> Value {
    run.concerns()[0]["proof"].clone()
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_reproduced_finding_is_verified_shown_and_never_paid_for_twice() {
    let sandbox = project(writing(TEST), Ruling::Confirmed);
    assert_eq!(sandbox.cli(&format!("run {JSON}")).outcome(), "discuss, exit 0, 4 calls");
    let run = prove(&sandbox, &format!("{JSON} --patches ../patches"));
    assert_eq!(run.outcome(), "request_changes, exit 0, 2 calls");
    assert_ne!(run.calls[0].family, run.calls[1].family);
    assert_eq!(
        (run.each("reproduced"), run.each("severity_verified")),
        (json!([true]), json!([true]))
    );
    assert_eq!(proof(&run)["reproduction"]["regression"], true);

    for sink in ["terminal", "markdown", "html", "json"] {
        let again = prove(&sandbox, &format!("--base main --sink {sink}"));
        assert_eq!(again.calls.len(), 0);
        for words in
            ["reproduced", "charged 200", "tests/test_total.sh", "sh src/pay.sh 2", "+echo $(($1))"]
        {
            assert_says(&again.stdout, words);
        }
    }
    assert_eq!(sandbox.cli(&format!("run {JSON}")).outcome(), "request_changes, exit 0, 0 calls");
    assert_eq!(sandbox.run("git", &["status", "--porcelain"]).stdout, " M src/pay.sh\n");
    assert_eq!(sandbox.leftovers(), Vec::<std::path::PathBuf>::new());
    sandbox.sh("git apply ../patches/*.patch && PROVE_OUT=../out sh tests/test_total.sh");
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_copy_is_of_the_index_or_the_commit_under_review() {
    let test = format!("test -x run && test -L link || exit\n{TEST}");
    let sandbox = project(writing(&test), Ruling::Confirmed);
    sandbox
        .sh("echo true >run; chmod +x run; ln -s src link; git add -A; echo 'exit 1' >src/pay.sh");
    assert_eq!(proof(&prove(&sandbox, "--staged --sink json"))["status"], "reproduced");
    sandbox.sh("git commit -qm overcharge");
    assert_eq!(proof(&prove(&sandbox, "--commit HEAD --sink json"))["status"], "reproduced");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_false_proof_moves_nothing_and_is_not_paid_for_again() {
    let no_witness = "date +%N; test \"$(sh src/pay.sh 2)\" = 2";
    for (test, check, status, calls) in [
        (no_witness, Ruling::Confirmed, "not_reproduced", 6),
        (TEST, Ruling::Refuted, "disputed", 6),
        ("", Ruling::Confirmed, "not_testable", 5),
    ] {
        let sandbox = project(writing(test), check);
        let run = prove(&sandbox, JSON);
        assert_eq!(run.outcome(), format!("discuss, exit 0, {calls} calls"));
        assert_eq!(proof(&run)["status"], status);
        assert_eq!(
            (run.each("reproduced"), run.each("severity")),
            (json!([false]), json!(["high"]))
        );
        assert_eq!(prove(&sandbox, JSON).outcome(), "discuss, exit 0, 0 calls");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_second_try_sees_the_output_masked() {
    let first = "echo \"no luck $(printf ghp_)Zx81kQp0Lm4TnB7vYc2Rs9Wd5Hj3Fg6AeU1o\"; exit 1";
    let write = move |call: &Call| {
        writing(if call.mentions("Your first try") { TEST } else { first })(call)
    };
    let run = prove(&project(write, Ruling::Confirmed), JSON);
    assert_eq!(proof(&run)["status"], "reproduced");
    assert!(run.calls.iter().any(|call| call.mentions("no luck [masked]")));
    assert!(!run.calls.iter().any(|call| call.mentions("ghp_Zx81")));
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_test_or_a_fix_outside_its_bounds_is_never_run() {
    let edit = |path: &str, old: &str| json!([{"path": path, "old": old, "new": "true"}]);
    for (path, edits, complaint) in [
        ("../test_a.sh", edit("src/pay.sh", BUG), "must be a new file"),
        ("tests/test_zero.sh", edit("src/pay.sh", BUG), "must be a new file"),
        ("out/test_a.sh", edit("src/pay.sh", BUG), "must be a new file"),
        ("tests/test_a.sh", edit("tests/test_zero.sh", "test"), "is not among the files"),
        ("tests/test_a.sh", edit("src/pay.sh", "0"), "exactly once"),
    ] {
        let write = move |call: &Call| {
            call.fit(json!({"reason": "", "test_path": path, "test": TEST, "edits": edits}))
        };
        let sandbox = project(write, Ruling::Confirmed);
        sandbox.sh("ln -s ../home out; git add out; echo true >>tests/test_zero.sh");
        let proof = proof(&prove(&sandbox, JSON));
        assert_eq!(proof["status"], "not_tried");
        assert_says(proof["reason"].as_str().unwrap(), complaint);
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_test_reaches_no_canary_and_changes_nothing() {
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let ports = [tcp.local_addr().unwrap().port(), udp.local_addr().unwrap().port()];
    let test = format!(
        r#"seen=$(
  cat ~/canary ../canary .env ignored.txt private/notes.txt leak settings.py node_modules/a/index.js
  cat ~/.cargo/credentials.toml ~/.cargo/registry/crate.rs ~/tool/data; cat <&7
  cat /proc/[0-9]*/environ | tr '\0' '\n' | grep CANARY
  test -e ../canary.sock && echo canary-socket; test -e .git && echo canary-git
  (echo >/dev/tcp/127.0.0.1/{}) && echo canary-tcp; echo >/dev/udp/127.0.0.1/{}
  for file in ~/written ../written written node_modules/a/index.js ~/tool/data; do echo x >$file; done
) 2>/dev/null
got=$(sh src/pay.sh 2); echo "$got $seen" | rev >"$PROVE_OUT"; test "$got" = 2"#,
        ports[0], ports[1]
    );
    let sandbox = project(writing(&test), Ruling::Confirmed);
    let _socket = UnixListener::bind(sandbox.project().join("../canary.sock")).unwrap();
    for file in [
        "../home/canary",
        "../canary",
        ".env",
        "ignored.txt",
        "private/notes.txt",
        "../home/.cargo/credentials.toml",
    ] {
        sandbox.write(file, "canary-file\n");
    }
    let shown = [
        ("node_modules/a/index.js", "package\n"),
        ("../home/.cargo/registry/crate.rs", "crate\n"),
        ("../home/tool/data", "mounted\n"),
    ];
    shown.iter().for_each(|(file, text)| drop(sandbox.write(file, text)));
    sandbox.write("settings.py", "KEY = 'ghp_canary1kQp0Lm4TnB7vYc2Rs9Wd5Hj3Fg6Ae'\n");
    sandbox.write(".gitignore", "ignored.txt\nnode_modules\n");
    sandbox.sh("ln -s ../canary leak; ln -s ../home .venv; git add -A");
    sandbox.configure("exclude: [private/]\nprove: {mounts: [~/tool]}\n");

    let mut command = sandbox.command("sh");
    command.args([
        "-c",
        &format!("exec \"$0\" run --prove '{COMMAND}' {JSON} 7<../canary"),
        BINARY,
    ]);
    let run = sandbox.run_command(command.env("CANARY", "canary-variable"), "");
    // Reversed, so that no mask on the output can hide a leak.
    let witness = proof(&run)["reproduction"]["witness_on_change"].clone();
    let seen: Vec<String> =
        witness.as_str().unwrap().lines().map(|line| line.chars().rev().collect()).collect();
    assert_eq!(seen, ["200 KEY = '[masked]'", "package", "crate", "mounted"]);

    tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).unwrap();
    assert!(tcp.accept().is_err() && udp.recv(&mut [0; 8]).is_err());
    for file in ["../home/written", "../written", "written"] {
        assert!(!sandbox.project().join(file).exists(), "{file}");
    }
    for (file, text) in shown {
        assert_eq!(fs::read_to_string(sandbox.project().join(file)).unwrap(), text);
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_test_is_held_to_its_limits_and_leaves_no_process() {
    let hog =
        "for n in 1 2 3 4 5 6; do (x=$(yes | head -c 8000000); sleep 60; echo ${#x}) & done; wait";
    let fill = "head -c 3000000 /dev/zero >big; head -c 3000000 /dev/zero >/big; exit 1";
    for (test, settings, words) in [
        ("setsid sleep 6061 & sleep 60", "timeout: 2", &["the limit on time"][..]),
        ("yes", "", &["the limit on output"]),
        (hog, "memory_mb: 40", &["the limit on memory"]),
        (fill, "disk_mb: 2", &["No space left on device", "Read-only file system"]),
    ] {
        let write = move |call: &Call| {
            writing(if call.mentions("Your first try") { "" } else { test })(call)
        };
        let sandbox = project(write, Ruling::Confirmed);
        sandbox.configure(&format!("prove: {{{settings}}}\n"));
        let run = prove(&sandbox, JSON);
        assert_eq!(proof(&run)["status"], "not_reproduced");
        words.iter().for_each(|words| assert_says(&run.calls.last().unwrap().prompt, words));
    }
    let is_sleeper = |entry: fs::DirEntry| {
        fs::read(entry.path().join("cmdline")).is_ok_and(|line| line == b"sleep\x006061\0")
    };
    assert!(testkit::eventually(|| !fs::read_dir("/proc").unwrap().flatten().any(is_sleeper)));
}

#[test]
#[ignore = "needs bubblewrap"]
fn what_cannot_be_tested_is_refused_before_any_call() {
    let sandbox = project(writing(TEST), Ruling::Confirmed);
    assert_refused(&sandbox.cli("run --base main --prove"), "set `prove.command`");
    assert_refused(&sandbox.cli("run --base main --prove pytest"), "needs {file}");
    assert_refused(&prove(&sandbox, "--base main --no-repo"), "may not read this repository");
    sandbox.write("../plan.md", PLAN);
    assert_refused(&prove(&sandbox, "../plan.md"), "only a change from git");
    assert_refused(
        &sandbox.cli("run --base main --prove ./absent/{file}"),
        "no existing test passes",
    );
    sandbox.configure("prove: {mounts: ['~/']}\n");
    assert_refused(&prove(&sandbox, JSON), "holds your home folder");
}

#[test]
fn nothing_runs_without_a_working_bubblewrap() {
    let sandbox = without_bubblewrap(writing(TEST), Ruling::Confirmed);
    assert_refused(&prove(&sandbox, JSON), "apt install bubblewrap");
    sandbox.sh(
        "printf '#!/bin/sh\\necho no namespaces >&2; exit 1' >../bin/bwrap; chmod +x ../bin/bwrap",
    );
    assert_refused(&prove(&sandbox, JSON), "does not work here (no namespaces)");
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_command_comes_from_the_user_and_runs_only_when_asked() {
    let sandbox = project(writing(TEST), Ruling::Confirmed);
    let settings = format!("prove:\n  command: {COMMAND}\n");
    sandbox.configure(&settings);
    assert_eq!(proof(&sandbox.cli(&format!("run {JSON}"))), Value::Null);
    assert_eq!(proof(&sandbox.cli(&format!("run --prove {JSON}")))["status"], "reproduced");
    sandbox.write(".challenge-plans/config.yaml", settings);
    sandbox.sh("git add .challenge-plans && git commit -qm settings");
    assert_refused(&sandbox.cli("run --base HEAD --prove"), "a project cannot set `prove`");
}
