//! `revise`: edits, their re-review, the patch and `--write`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::*;

const KEEP: &str = "Keep the old database for 30 days after the switch";
const SHORT: &str = "Stop checkout for ten minutes";

fn edits(call: &Call, pairs: &[(&str, &str)]) -> Reply {
    let keys = call.allowed(&["edits", "findings"]);
    let edit =
        |(old, new): &(&str, &str)| json!({"findings": keys, "line": 1, "old": old, "new": new});
    call.fit(json!({"edits": pairs.iter().map(edit).collect::<Vec<_>>()}))
}

fn shows(call: &Call, step: &str) -> bool {
    let document = call.prompt.split("Deleted lines").next().unwrap();
    document.lines().any(|line| line.contains('|') && line.contains(step))
}

/// Reviewers object to the deletion, the editor replaces it, and verifiers see that it is fixed.
fn fixing(call: &Call) -> Reply {
    match call.role {
        Role::Review => call.review(shows(call, DELETE).then(no_rollback)),
        Role::Verify if call.prompt.contains(KEEP) => call.refute(7, KEEP),
        Role::Verify => call.confirm(7, DELETE),
        _ => edits(call, &[(DELETE, KEEP)]),
    }
}

fn revise(sandbox: &Sandbox, words: &str) -> Run {
    sandbox.cli(&format!("revise plan.md {words}"))
}

fn plan(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.project().join("plan.md")).unwrap()
}

#[test]
fn it_prints_a_patch_with_its_findings_and_leaves_the_file_and_its_history_alone() {
    let sandbox = sandbox(fixing);
    let run = revise(&sandbox, "");
    assert_eq!((run.code, run.calls.len(), plan(&sandbox)), (0, 10, PLAN.into()), "{}", run.stderr);
    let review = sandbox.review("");
    assert_eq!(review.outcome(), "request_changes, exit 0, 0 calls");
    let key = review.each("key")[0].as_str().unwrap().to_owned();
    let head = format!(
        "# The edit of line 7 answers [{key}] No rollback once the old database is deleted (fixed)\n--- a/plan.md\n"
    );
    assert!(run.stdout.starts_with(&head), "{}", run.stdout);
    assert!(run.stdout.contains(&format!("\n-3. {DELETE}.\n+3. {KEEP}.\n")));

    // Another edit is compared with the file's own text, in which the finding is not fixed.
    sandbox.write("plan.md", format!("{PLAN}5. Tell support.\n"));
    assert_eq!(sandbox.review("").each("change"), json!(["persisting"]));
}

#[test]
fn a_figure_that_the_author_did_not_give_is_pointed_out() {
    let sandbox = sandbox(fixing);
    assert_says(&revise(&sandbox, "").stderr, "line 7 adds “30”, which you did not give");
    let edit = |words| revise(&sandbox, words).json()["rounds"][0]["edits"][0].clone();
    assert_eq!(edit("--sink json")["unsourced"], json!(["30"]));
    assert_eq!(edit("--sink json --fact backups-last-30-days")["unsourced"], Value::Null);
}

const SECRET: &str = "hunter2-made-up";

#[test]
fn a_secret_is_masked_for_the_editor_and_stays_in_the_file() {
    let login = format!(" at postgres://shop:{SECRET}@db");
    // On a line near the edit, and on the edited line itself.
    for place in ["on Monday night", DELETE] {
        let before = PLAN.replace(place, &format!("{place}{login}, typed [masked]"));
        let after = before.replace(DELETE, KEEP);
        let sandbox = sandbox(fixing);
        sandbox.write("plan.md", &before);
        let run = revise(&sandbox, "--output json=report.json");
        assert!(!run.calls.is_empty() && !run.calls.iter().any(|call| call.mentions(SECRET)));
        sandbox.sh(&format!("if grep -rq {SECRET} report.json \"$HOME\"; then exit 1; fi"));
        sandbox.write("edits.patch", run.stdout);
        sandbox.sh("git apply edits.patch");
        assert_eq!(plan(&sandbox), after);

        sandbox.write("plan.md", &before);
        revise(&sandbox, "--write");
        assert_eq!(plan(&sandbox), after);
    }
}

#[test]
fn no_edit_drops_adds_cuts_or_swaps_a_mask() {
    let before = format!("{PLAN}5. Use a://u:{SECRET}@one, then a://u:other-{SECRET}@two.\n");
    for (old, new) in [
        ("u:[masked]@one", "u@one"),
        (DELETE, "Keep [masked]"),
        ("ked]@one", "k]@one"),
        ("[masked]@one, then a://u:[masked]@two", "[masked]@two, then a://u:[masked]@one"),
    ] {
        let sandbox =
            sandbox(
                move |call| {
                    if call.wants("edits") { edits(call, &[(old, new)]) } else { blocking(call) }
                },
            );
        sandbox.write("plan.md", &before);
        let run = revise(&sandbox, "--write --sink json");
        assert_eq!((&run.json()["ending"], &plan(&sandbox)), (&json!("editor_failed"), &before));
    }
}

#[test]
fn writing_costs_no_further_call_and_neither_does_the_next_review() {
    let sandbox = sandbox(fixing);
    revise(&sandbox, "");
    let run = revise(&sandbox, "--write");
    assert_eq!((run.code, run.calls.len(), plan(&sandbox)), (0, 0, PLAN.replace(DELETE, KEEP)));
    assert_eq!(sandbox.cli("history show last").json()["written"], true);
    let review = sandbox.review("");
    assert_eq!(
        (&*review.outcome(), review.each("change")),
        ("approve, exit 0, 0 calls", json!(["fixed"]))
    );
    let again = revise(&sandbox, "--write");
    assert_eq!((again.code, &*again.stdout, again.calls.len()), (0, "", 0));
}

/// The plan as people save it, before and after the edit.
fn saved_forms() -> Vec<(String, String)> {
    let forms: [fn(&str) -> String; 6] = [
        |text| text.into(),
        |text| text.replace('\n', "\r"),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.replace("night.\n", "night.\r\n").replace("indexes", "in\rdexes"),
        |text| text.trim_end().into(),
        |text| format!("\u{feff}{}", &text[text.find("3. ").unwrap()..text.find("\n4.").unwrap()]),
    ];
    forms.iter().map(|form| (form(PLAN), form(&PLAN.replace(DELETE, KEEP)))).collect()
}

#[test]
fn the_patch_applies_to_the_file_as_it_was_saved() {
    let sandbox = sandbox(fixing);
    let mut tools = vec![("git", vec!["apply", "fix.patch"])];
    if fs::exists("/usr/bin/patch").unwrap() {
        tools.push(("/usr/bin/patch", vec!["-p1", "-F0", "-i", "fix.patch"]));
    }
    for (before, after) in saved_forms() {
        let file = sandbox.write("my plans/计划 1.md", &before);
        let run = sandbox
            .run(BINARY, &["revise", "my plans/计划 1.md", "--no-history", "--profile", "fast"]);
        sandbox.write("fix.patch", &run.stdout);
        for (tool, arguments) in &tools {
            fs::write(&file, &before).unwrap();
            let applied = sandbox.run(tool, arguments);
            assert_eq!(
                (applied.code, &fs::read_to_string(&file).unwrap()),
                (0, &after),
                "{}{}",
                run.stderr,
                applied.stderr
            );
        }
    }
}

#[test]
fn distant_edits_give_the_hunks_that_diff_gives() {
    let filler: String = (1..=30).map(|n| format!("Check table {n}.\n")).collect();
    let before = format!("{PLAN}{filler}");
    let pairs = [
        ("# Move", "Draft\n\n# Move"),
        (DELETE, KEEP),
        ("Check table 14.\nCheck table 15.\nCheck table 16.\n", ""),
        ("Check table 30.\n", "Check table 30.\nTell support.\nGo home."),
    ];
    let sandbox =
        Sandbox::fake(
            move |call| if call.wants("edits") { edits(call, &pairs) } else { fixing(call) },
        );
    sandbox.write("plan.md", &before);
    sandbox.write("old.md", &before);
    let run = revise(&sandbox, "--write --profile fast");
    assert_eq!(
        plan(&sandbox),
        pairs.iter().fold(before, |text, (old, new)| text.replace(old, new))
    );
    let hunks = |diff: &str| diff[diff.find("\n@@").unwrap()..].to_owned();
    assert_eq!(
        hunks(&run.stdout),
        hunks(&sandbox.run("diff", &["-u", "old.md", "plan.md"]).stdout)
    );
    assert_eq!(run.stdout.matches("\n@@").count(), 3);
}

#[test]
fn writing_keeps_the_encoding_the_line_ends_the_permissions_and_a_link() {
    let sandbox = Sandbox::fake(fixing);
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(bytes).collect()
    };
    let wide = [u16::to_le_bytes, u16::to_be_bytes]
        .map(|bytes| (utf16(PLAN, bytes), utf16(&PLAN.replace(DELETE, KEEP), bytes)));
    let narrow =
        saved_forms().into_iter().map(|(before, after)| (before.into_bytes(), after.into_bytes()));
    let link = sandbox.project().join("plan.md");
    symlink("real/plan.md", &link).unwrap();
    for (before, after) in narrow.chain(wide) {
        let file = sandbox.write("real/plan.md", before);
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        assert_eq!(revise(&sandbox, "--write --no-history --profile fast").code, 0);
        assert_eq!(fs::read(&file).unwrap(), after);
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
        assert!(link.is_symlink() && fs::read_dir(file.parent().unwrap()).unwrap().count() == 1);
    }
}

#[test]
fn a_file_that_was_edited_meanwhile_is_not_written() {
    let (sandbox, script) = Script::sandbox(clean);
    let (file, mine) = (sandbox.project().join("plan.md"), format!("{PLAN}5. Tell support.\n"));
    let saved = mine.clone();
    script.set(move |call| {
        if call.wants("edits") {
            fs::write(&file, &saved).unwrap();
        }
        fixing(call)
    });
    let run = revise(&sandbox, "--write");
    assert_eq!((run.code, plan(&sandbox)), (2, mine));
    assert_says(&run.stderr, "plan.md was not written: it was changed meanwhile");
    assert!(run.stdout.contains(KEEP));
    assert_eq!(sandbox.review("").each("change"), json!(["persisting"]));
}

#[test]
fn rounds_are_real_rereviews_even_with_no_history() {
    let sandbox = sandbox(|call| match call.role {
        Role::Review if shows(call, DELETE) => call.review([no_rollback()]),
        Role::Review => call.review(shows(call, OUTAGE).then(long_outage)),
        Role::Verify => rule_each(call, |charge| {
            match (charge["earlier"] == true, charge["title"] == no_rollback().title) {
                (true, is_rollback) => {
                    ("refuted", "high", if is_rollback { KEEP } else { SHORT }.into())
                }
                (false, is_rollback) => {
                    ("confirmed", "high", if is_rollback { DELETE } else { OUTAGE }.into())
                }
            }
        }),
        _ if shows(call, DELETE) => edits(call, &[(DELETE, KEEP)]),
        _ => edits(call, &[(OUTAGE, SHORT)]),
    });
    let report = revise(&sandbox, "--no-history --sink json").json();
    let counts = |round: &Value| {
        ["fixed", "persisting", "new"].map(|key| round[key].as_array().unwrap().len())
    };
    let rounds: Vec<_> = report["rounds"].as_array().unwrap().iter().map(counts).collect();
    assert_eq!((rounds, &report["verdict"]), (vec![[1, 0, 1], [1, 0, 0]], &json!("approve")));
    assert_eq!(report["text"], PLAN.replace(DELETE, KEEP).replace(OUTAGE, SHORT));
    let short = revise(&sandbox, "--no-history --sink json -r 1");
    assert_eq!((short.code, &short.json()["ending"]), (1, &json!("out_of_rounds")));
}

#[test]
fn silence_after_a_rewrite_fixes_nothing() {
    let sandbox = sandbox(|call| match call.role {
        Role::Verify
            if !call.prompt.contains(&format!("7|3. {DELETE}"))
                || call.mentions("Nothing here") =>
        {
            call.unsure(1, "")
        }
        Role::Other => edits(call, &[(PLAN, "Nothing here is as it was.\n")]),
        _ => fixing(call),
    });
    let run = revise(&sandbox, "-r 1 --sink json");
    assert_eq!((run.code, run.verdict()), (1, "request_changes".into()));
}

#[test]
fn edits_that_code_cannot_make_are_asked_for_again_and_never_guessed_at() {
    type Fault = fn(&Call) -> Reply;
    let faults: [(Fault, &str); 5] = [
        (|call| edits(call, &[("delete the OLD database", KEEP)]), "is not in the text"),
        (|call| edits(call, &[("order", "sale")]), "stands in several places"),
        (
            |call| edits(call, &[(DELETE, KEEP), ("old database", "db")]),
            "two edits overlap on line 7",
        ),
        (|call| edits(call, &[(PLAN, "")]), "it deletes the whole text"),
        (
            |_| Reply::json(json!({"edits": [{"findings": ["zzz"], "old": DELETE, "new": KEEP}]})),
            "does not name the key",
        ),
    ];
    let (sandbox, script) = Script::sandbox(clean);
    sandbox.write("plan.md", PLAN.replace("# Move the orders", "# Move"));
    for (n, (fault, complaint)) in faults.into_iter().enumerate() {
        if n > 1 {
            sandbox.write("plan.md", PLAN);
        }
        script.set(move |call| if call.wants("edits") { fault(call) } else { fixing(call) });
        let before = plan(&sandbox);
        let run = revise(&sandbox, "--write --no-history --profile fast");
        assert_eq!((run.code, &*run.stdout, plan(&sandbox)), (1, "", before), "{complaint}");
        assert!(run.calls.last().unwrap().mentions(complaint), "{complaint}");
    }
}

#[test]
fn it_asks_for_a_fact_that_it_lacks_and_uses_the_answer() {
    let sandbox = sandbox(|call| match call.role {
        Role::Other if !call.mentions("30-days") => {
            let key = call.allowed(&["questions", "finding"]).remove(0);
            call.fit(json!({"questions": [{"finding": key, "question": "How long must backups be kept?"}]}))
        }
        _ => fixing(call),
    });
    let run = revise(&sandbox, "--write");
    assert_eq!((run.code, &*run.stdout, run.calls.len()), (1, "", 6));
    assert_says(&run.stderr, "Question How long must backups be kept?");
    let answered = revise(&sandbox, "--write --fact 30-days");
    assert_eq!(
        (answered.code, answered.calls.len(), plan(&sandbox)),
        (0, 5, PLAN.replace(DELETE, KEEP))
    );
}

#[test]
fn one_limit_covers_all_calls_and_unreviewed_edits_are_not_written() {
    let sandbox = sandbox(fixing);
    let run = revise(&sandbox, "--write --max-calls 7");
    assert_eq!((run.code, run.calls.len(), plan(&sandbox)), (3, 7, PLAN.into()));
    assert_says(&run.stdout, "# These edits were not fully reviewed.");
    assert_says(&run.stderr, "the limit of 7 calls is reached");
    let resumed = revise(&sandbox, "--write");
    assert_eq!((resumed.code, resumed.calls.len()), (0, 3));
}

#[test]
fn a_round_costs_the_editor_and_one_call_for_each_family() {
    let sandbox = sandbox(|call| match call.wants("objections") && call.wants("rulings") {
        true => call.refute(7, KEEP),
        false => fixing(call),
    });
    let run = revise(&sandbox, "");
    assert_eq!((run.code, run.calls.len()), (0, 5 + 3));
}

#[test]
fn a_dismissed_finding_gets_no_edit() {
    let sandbox = sandbox(fixing);
    let key = sandbox.review("").each("key")[0].as_str().unwrap().to_owned();
    assert_eq!(sandbox.cli(&format!("dismiss {key} --reason Accepted")).code, 0);
    let run = revise(&sandbox, "");
    assert_eq!((run.code, &*run.stdout, run.calls.len()), (0, "", 0));
}

#[test]
fn the_editor_of_a_long_document_gets_the_part_that_a_finding_is_in() {
    let sandbox = Sandbox::fake(fixing);
    let filler =
        (0..600).map(|n| format!("- Compare the row counts of table {n} and note them.\n"));
    let text = filler.collect::<String>() + PLAN;
    sandbox.write("plan.md", &text);
    sandbox.configure("backends: {claude: {context_tokens: 8000}}");
    let run = revise(&sandbox, "--write");
    assert_eq!(plan(&sandbox), text.replace(DELETE, KEEP), "{}", run.stderr);
    let editors: Vec<_> = run.calls.iter().filter(|call| call.wants("edits")).collect();
    assert!(editors.len() == 1 && editors[0].size < 18_500);
}

#[test]
fn what_cannot_be_revised_is_refused_before_any_call() {
    let sandbox = sandbox(fixing);
    sandbox.write("empty.md", "\n");
    sandbox.write("x.diff", "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n");
    assert_refused(&sandbox.cli("revise empty.md"), "it is empty");
    assert_refused(&sandbox.cli("revise x.diff"), "only a plan, spec or decision");
    assert_refused(&sandbox.cli("revise plan.md x.diff"), "only a plan, spec or decision");
    assert_refused(&sandbox.cli("revise - --write"), "there is no file to write");
    fs::set_permissions(sandbox.project().join("plan.md"), fs::Permissions::from_mode(0o444))
        .unwrap();
    assert_refused(&revise(&sandbox, "--write"), "it is read-only");
}

#[test]
fn the_published_schema_is_that_of_the_report() {
    assert_published(
        "schemas/revise.schema.json",
        &report::json::schema::<report::revise::Report>(),
    );
}

mod real_clis {
    use super::*;

    #[test]
    #[ignore = "needs the pinned CLIs"]
    fn a_plan_is_edited_until_it_is_approved() {
        let sandbox = Sandbox::real(fixing);
        sandbox.write("plan.md", PLAN);
        let run = revise(&sandbox, "--write --profile fast");
        assert_eq!((run.code, plan(&sandbox)), (0, PLAN.replace(DELETE, KEEP)), "{}", run.stderr);
    }
}

#[test]
fn the_patch_can_go_with_a_report_in_any_sink() {
    let sandbox = sandbox(fixing);
    assert!(revise(&sandbox, "--output html=r.html").stdout.contains("--- a/plan.md"));
    assert!(fs::read_to_string(sandbox.project().join("r.html")).unwrap().contains(KEEP));
    assert_eq!(revise(&sandbox, "--sink sarif").json()["version"], "2.1.0");
}

#[test]
fn several_files_are_revised_together_from_their_last_review() {
    let sandbox = sandbox(fixing);
    let spec = "# Orders\n\nEvery order is kept for ten years.";
    sandbox.write("a-spec.md", spec);
    let key = sandbox.cli("run a-spec.md plan.md").each("key")[0].as_str().unwrap().to_owned();
    let preview = sandbox.cli("revise a-spec.md plan.md --dry-run");
    assert_says(&preview.stdout, "would be replayed");
    assert_eq!(preview.calls.len(), 0);

    let run = sandbox.cli("revise a-spec.md plan.md --write");
    assert_eq!(run.code, 0, "{}", run.stderr);
    assert!(run.calls[0].wants("edits") && run.calls[0].mentions("ten years"));
    assert_says(&run.stdout, &format!("The edit of line 7 of plan.md answers [{key}]"));
    assert_eq!(plan(&sandbox), PLAN.replace(DELETE, KEEP));
    assert_eq!(fs::read_to_string(sandbox.project().join("a-spec.md")).unwrap(), spec);
    assert_eq!(sandbox.cli("run a-spec.md plan.md").outcome(), "approve, exit 0, 0 calls");
}

#[test]
fn the_editor_sees_the_request_that_the_document_is_held_to() {
    let sandbox = sandbox(|call| {
        if !call.wants("steps") {
            return fixing(call);
        }
        let evidence = [json!({"path": "plan.md", "line": 5, "quote": "Copy the order tables"})];
        let done =
            |id| json!({"id": id, "evidence": evidence, "reason": "Step 1.", "status": "done"});
        let steps: Vec<_> = call.allowed(&["steps", "id"]).into_iter().map(done).collect();
        call.fit(json!({"steps": steps}))
    });
    sandbox.write("issue.md", "Bring every order to the new cluster.\n");
    sandbox.review("--against issue.md");
    let run = revise(&sandbox, "--against issue.md");
    assert_eq!(run.code, 0, "{}", run.stderr);
    assert!(run.calls[0].wants("edits") && run.calls[0].mentions("the new cluster"));
}
