//! `--output` and `--open`.

use std::os::unix::fs::PermissionsExt;

use super::{read, read_json};
use crate::support::*;

#[test]
fn one_run_writes_several_files_and_still_prints() {
    let sandbox = sandbox(blocking);
    sandbox.write("a=b.json", "An older and much longer report. ".repeat(1000));
    let run = sandbox.review("--enforce --output JSON=a=b.json --output=terminal=r.txt");
    assert_eq!((run.code, read_json(&sandbox, "a=b.json")), (1, run.json()));
    assert!(read(&sandbox, "r.txt").starts_with("REQUEST CHANGES  plan.md"));
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_any_call_and_nothing_is_left() {
    let sandbox = sandbox(clean);
    for (words, message) in [
        ("r.html", "such as html=report.html"),
        ("pdf=r.pdf", "is not one of"),
        ("html=missing/r.html", "cannot be written"),
        ("html=.", "is a folder"),
        ("html=-", "--sink"),
        ("html=r --output json=./r", "two reports"),
        ("html=r --persona nobody", "nobody"),
    ] {
        assert_refused(&sandbox.review(&format!("--output {words}")), message);
    }
    assert_eq!(std::fs::read_dir(sandbox.project()).unwrap().count(), 1);
}

#[test]
fn no_input_is_overwritten_under_any_name() {
    let sandbox = sandbox(clean);
    sandbox.write("other.md", "Keep the invoices.\n");
    sandbox.commit_and_branch();
    sandbox.write("docs/a.md", PLAN);
    sandbox.sh("ln -s plan.md soft && ln plan.md hard");
    for words in [
        "run plan.md --output markdown=./plan.md",
        "run plan.md --output markdown=soft",
        "run plan.md --output markdown=hard",
        "run other.md --against=plan.md --output markdown=plan.md",
        "run other.md --context docs --output markdown=docs/a.md",
        "run docs --output markdown=docs/a.md",
        "run docs --each --output markdown=docs/a.md",
        "run --base main --output markdown=docs/a.md",
        "weigh plan.md --output json=plan.md",
        "weigh Which? -o a -o b --context docs --output markdown=docs/a.md",
        "revise other.md --context docs --output markdown=docs/a.md",
        "revise docs --output markdown=docs/a.md",
        "ask Why? --file docs --output markdown=docs/a.md",
        "validate true --against plan.md --output markdown=soft",
        "history show plan.md --output markdown=hard",
    ] {
        assert_refused(&sandbox.cli(words), "is an input too");
    }
    let piped = format!("{BINARY} run - --output markdown=plan.md < plan.md");
    assert_refused(&sandbox.run("sh", &["-c", &piped]), "is an input too");
    assert_eq!([read(&sandbox, "plan.md"), read(&sandbox, "docs/a.md")], [PLAN; 2]);
}

#[test]
fn no_file_that_runs_read_unasked_is_overwritten_or_made() {
    let sandbox = sandbox(clean);
    let refuse = |command: &str, path: &str| {
        let run = sandbox.cli(&format!("{command} --output markdown={path}"));
        assert_refused(&run, "is an input too");
    };
    for path in [
        ".challenge-plans/rules.md",
        ".challenge-plans/config.yaml",
        ".challenge-plans/dismissed.yaml",
        ".challenge-plans/reviewers/a.yaml",
        ".challenge-plans/solve/rules.yml",
        ".adversarial/evaluators/b.yml",
        ".env",
        "../home/.config/challenge-plans/config.yaml",
        "../home/.config/challenge-plans/reviewers/c.yaml",
    ] {
        let file = sandbox.write(path, "# Mine");
        refuse("run plan.md", path);
        assert_eq!(read(&sandbox, path), "# Mine");
        std::fs::remove_file(&file).unwrap();
        refuse("run plan.md", path);
        assert!(!file.exists());
    }
    sandbox.write("cfg/constitution.md", "Be kind.");
    refuse("solve Hi -c cfg", "cfg/constitution.md");
    sandbox.write(".challenge-plans/report.md", "An older report");
    assert_eq!(sandbox.review("--output markdown=.challenge-plans/report.md").code, 0);
}

#[test]
fn a_report_in_the_folder_under_review_is_no_part_of_it() {
    let sandbox = sandbox(clean);
    sandbox.write("docs/a.md", PLAN);
    let review =
        || sandbox.cli("run docs --output markdown=docs/review.md --output json=docs/r.json");
    review();
    assert_eq!(review().outcome(), "approve, exit 0, 0 calls");
}

#[test]
fn a_file_that_fails_late_costs_no_other_report() {
    let sandbox = sandbox(clean);
    sandbox.write("out/keep", "");
    let mut command = sandbox.command(BINARY);
    command.args(["run", "plan.md", "--verify", "rm -r out"]);
    let run = sandbox.run_command(command.args(["--output=html=out/r", "--output=json=r"]), "");
    assert_says(&run.stderr, "out/r cannot be written");
    assert_eq!((run.code, read_json(&sandbox, "r")), (2, run.json()));
}

#[test]
fn with_no_change_an_earlier_report_does_not_stay() {
    let sandbox = sandbox(clean);
    sandbox.commit_and_branch();
    sandbox.write("../r.sarif", "stale");
    let run = sandbox.cli("run --base main --output sarif=../r.sarif --sink github");
    assert_says(&run.stdout, "nothing to review");
    assert_eq!(read_json(&sandbox, "../r.sarif")["runs"][0]["results"], json!([]));
}

#[test]
fn open_gives_the_browser_a_private_file_that_outlives_us() {
    let sandbox = sandbox(clean);
    let run = sandbox.cli("demo trip --open");
    assert_says(&run.stderr, "open that file yourself");
    let [page] = &sandbox.leftovers()[..] else { panic!("{:?}", sandbox.leftovers()) };
    assert_says(&run.stderr, &page.display().to_string());
    assert_eq!((run.code, page.metadata().unwrap().permissions().mode() & 0o777), (0, 0o600));
    std::fs::File::open(page).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    sandbox.cli("demo --open");
    assert_eq!((page.exists(), sandbox.leftovers().len()), (false, 1));

    // The browser waits for a sign that is given only after we have gone.
    let script = "#!/bin/sh\nuntil test -e go; do sleep 0.05; done; cp \"$1\" seen.html\n";
    sandbox.write("browser.txt", script);
    sandbox.sh("cp browser.txt browser && chmod +x browser");
    let mut command = sandbox.command(BINARY);
    sandbox.run_command(command.args(["demo", "trip", "--open"]).env("BROWSER", "./browser"), "");
    sandbox.write("go", "");
    assert_eq!(sandbox.survivors(), [0; 0]);
    assert_says(&read(&sandbox, "seen.html"), "Mum cannot manage stairs");
}
