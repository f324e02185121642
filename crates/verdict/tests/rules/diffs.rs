use challenge_plans_verdict::diff::{self, DiffError};
use challenge_plans_verdict::{
    Artifact, ArtifactType, Document, Exclusion, Index, Invalid, Quote, detect_type,
};
use proptest::prelude::*;

const PAY: &str = "diff --git a/src/pay.py b/src/pay.py
index 1111111..2222222 100644
--- a/src/pay.py
+++ b/src/pay.py
@@ -100,4 +120,4 @@ def charge(card):
     total = basket.total()
-    ensure_not_charged_before(card)
+    gateway.charge(card, total * 100)

     return receipt(total)
";

const MERGE: &str = "commit 1234567890abcdef
Merge: 1111111 2222222

    Merge branch 'fees'

diff --cc fees.py
index 1,2..3
--- a/fees.py
+++ b/fees.py
@@@ -5,2 -9,2 +20,2 @@@ def fee()
  base = lookup_base_fee()
- rate = left_hand_rate()
 -rate = right_hand_rate()
++rate = merged_rate(base)
";

fn artifact(text: &str) -> Result<Artifact, Invalid> {
    Artifact::new(ArtifactType::Diff, &[Document::new("c.diff", text)], &[])
}

fn place(diff: &str, quote: &str) -> (String, u32, u32, bool) {
    let anchor =
        Index::new(artifact(diff).unwrap().sources().to_vec()).find(&Quote::new(quote)).unwrap();
    (anchor.path().into(), *anchor.lines().start(), *anchor.lines().end(), anchor.is_removed())
}

fn files(text: &str) -> Vec<String> {
    let files = artifact(text).unwrap().files.into_iter();
    files.map(|f| format!("{} {:?} {:?} {:?}", f.path, f.added, f.deleted, f.exclusion)).collect()
}

#[test]
fn anchors_are_lines_of_the_changed_file() {
    let pay = |start, end, removed| ("src/pay.py".to_owned(), start, end, removed);
    assert_eq!(place(PAY, "gateway.charge(card, total * 100)"), pay(121, 121, false));
    assert_eq!(place(PAY, "+121|    gateway.charge(card"), pay(121, 121, false));
    assert_eq!(place(PAY, "basket.total()\ngateway.charge(card"), pay(120, 121, false));
    assert_eq!(place(PAY, "-    ensure_not_charged_before(card)"), pay(101, 101, true));
    assert_eq!(place(PAY, "return receipt(total)"), pay(123, 123, false));
}

#[test]
fn a_merge_is_numbered_by_its_result_and_by_each_parent() {
    assert_eq!(place(MERGE, "rate = merged_rate(base)").1, 21);
    assert_eq!(place(MERGE, "rate = left_hand_rate()"), ("fees.py".into(), 6, 6, true));
    assert_eq!(place(MERGE, "rate = right_hand_rate()"), ("fees.py".into(), 10, 10, true));
    assert!(
        artifact(MERGE).unwrap().messages[0].lines().any(|line| line.text.contains("Merge branch"))
    );
}

#[test]
fn an_anchor_never_runs_backwards_from_one_parent_to_another() {
    let merge = MERGE.replace("-5,2", "-50,2");
    assert_eq!(place(&merge, "left_hand_rate() rate = right"), ("fees.py".into(), 51, 51, true));
}

#[test]
fn a_merged_file_may_have_no_hunk() {
    let bare =
        "diff --cc run.sh\nindex 1,2..1\nmode 100755,100644..100644\n--- a/run.sh\n+++ b/run.sh\n";
    assert_eq!(files(&format!("{MERGE}{bare}"))[1], "run.sh Some(0) Some(0) None");
}

#[test]
fn every_way_of_naming_a_file_gives_its_path() {
    for (header, path) in [
        ("diff --git a/a b/c.txt b/a b/c.txt\n--- a/a b/c.txt\t\n+++ b/a b/c.txt\t", "a b/c.txt"),
        ("diff --git i/src/x w/src/x\n--- i/src/x\n+++ w/src/x", "src/x"),
        ("diff --git a/x a/x\n--- a/x\n+++ a/x", "a/x"),
        ("diff --git \"a/\\351\\243\\237 1\" \"b/\\351\\243\\237 1\"", "食 1"),
        ("diff --git a/o b/n w\nrename from o\nrename to n w\n--- a/o\n+++ b/n w", "n w"),
        ("--- x.c.orig\t2026-01-01 10:00:00\n+++ x.c\t2026-01-02 10:00:00", "x.c"),
        ("diff -ru old/lib/x new/lib/x\n--- old/lib/x\t2026\n+++ new/lib/x\t2026", "lib/x"),
        ("--- a/gone\n+++ /dev/null", "gone"),
    ] {
        assert_eq!(
            files(&format!("{header}\n@@ -1 +1 @@\n-a\n+b\n")),
            [format!("{path} Some(1) Some(1) None")]
        );
    }
}

#[test]
fn colour_crlf_and_mail_wrapping_change_nothing() {
    let coloured: String = PAY.lines().map(|line| format!("\x1b[1;32m{line}\x1b[m\n")).collect();
    let mail = format!(
        "From 1234567890abcdef Mon Sep 17 00:00:00 2001\nSubject: x\n\n---\n x | 2 +-\n\n{PAY}-- \n2.47.3\n"
    );
    for text in [coloured, PAY.replace('\n', "\r\n"), mail] {
        assert_eq!(files(&text), files(PAY));
        assert_eq!(detect_type(&[Document::new("stdin", text)]), Ok(ArtifactType::Diff));
    }
}

#[test]
fn lines_that_look_like_headers_stay_content() {
    let text = "--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n--- old comment\n+++ new counter\n\\ No newline at end of file\n";
    assert_eq!(files(text), ["q.sql Some(1) Some(1) None"]);
}

#[test]
fn excluded_files_are_listed_and_their_text_is_gone() {
    let file =
        |name: &str, line: &str| format!("--- /dev/null\n+++ b/{name}\n@@ -0,0 +1 @@\n+{line}\n");
    let text = [
        file("Cargo.lock", "hidden"),
        file(".env", "hidden"),
        file("deploy", "-----BEGIN OPENSSH PRIVATE KEY-----"),
        "diff --git a/i.png b/i.png\nGIT binary patch\nliteral 3\nhidden\n\nliteral 0\nHcmV\n\n"
            .into(),
        "diff --git a/run.sh b/run.sh\nold mode 100644\nnew mode 100755\n".into(),
    ];
    let artifact = artifact(&text.concat()).unwrap();
    let exclusions: Vec<_> = artifact.files.iter().map(|file| file.exclusion).collect();
    use Exclusion::*;
    assert_eq!(exclusions, [Some(LockFile), Some(Secret), Some(Secret), Some(Binary), None]);
    let shown: Vec<_> =
        artifact.sources().iter().chain(&artifact.messages).flat_map(|s| s.lines()).collect();
    let shown: Vec<_> = shown.iter().map(|line| line.text.split(", and").next().unwrap()).collect();
    let named = ["Cargo.lock", ".env", "deploy", "i.png"].map(|path| format!("{path} changed too"));
    assert_eq!(shown[..2], ["old mode 100644", "new mode 100755"]);
    assert_eq!(shown[2..], named);
}

#[test]
fn a_damaged_diff_is_never_half_read() {
    let cut = PAY.strip_suffix("     return receipt(total)\n").unwrap();
    assert_eq!(diff::parse(cut).err(), Some(DiffError::BadHunk(10)));
    assert_eq!(
        diff::parse(&format!("{PAY}+    steal(card)\n")).err(),
        Some(DiffError::BadHunk(11))
    );
    assert!(diff::parse(&format!("{PAY}diff --git a/b b/b\nindex 1..2\n")).is_err());
    assert_eq!(diff::parse("# A plan\n").err(), Some(DiffError::NoFiles));
    assert_eq!(artifact(" \n").err(), Some(Invalid::EmptyDiff));
}

#[test]
fn the_type_is_detected() {
    let detect = |text: &str| detect_type(&[Document::new("x.md", text)]);
    assert_eq!(detect(&format!("# Plan\n```diff\n{PAY}```\n")), Ok(ArtifactType::Plan));
    assert_eq!(detect("---\nartifact_type: \"Spec\"\n---\ntext"), Ok(ArtifactType::Spec));
    assert_eq!(detect("---\ntitle: a: b\n---\ntext"), Ok(ArtifactType::Plan));
    assert!(
        detect("---\nartifact_type: [spec]\n---\n").unwrap_err().to_string().contains("--type")
    );
    let as_plan = Artifact::new(ArtifactType::Plan, &[Document::new("c", PAY)], &[]);
    assert!(matches!(as_plan, Err(Invalid::IsDiff(..))));
}

#[test]
fn a_name_cannot_hide_a_change_to_another_file() {
    let hunk = "@@ -1 +1 @@\n-a\n+b\n";
    let mislabelled = format!("diff --git a/go.sum b/go.sum\n--- a/m.go\n+++ b/m.go\n{hunk}");
    assert_eq!(files(&mislabelled), ["m.go Some(1) Some(1) None"]);
    let renamed = |old: &str, new: &str| {
        let header = format!("diff --git a/{old} b/{new}\nrename from {old}\nrename to {new}\n");
        artifact(&header).unwrap().files[0].exclusion
    };
    assert_eq!(renamed("auth.js", "a.min.js"), None);
    assert_eq!(renamed("a/go.sum", "b/go.sum"), Some(Exclusion::LockFile));
    assert_eq!([renamed(".env", "x"), renamed("x", ".env")], [Some(Exclusion::Secret); 2]);
}

#[test]
fn a_change_that_is_only_noted_is_a_file_unless_a_message_says_it() {
    for (note, file) in [
        ("Submodule vendor/lib 1234567..89abcde:", "vendor/lib Some(0) Some(0) Some(Submodule)"),
        ("Submodule lib 0000000...89abcde (new submodule)", "lib Some(0) Some(0) Some(Submodule)"),
        ("Only in new: migrations", "new/migrations Some(0) Some(0) Some(NotShown)"),
        ("Only in new: .env", "new/.env Some(0) Some(0) Some(Secret)"),
        ("Files old/a.c and new/a.c differ", "a.c Some(0) Some(0) Some(NotShown)"),
        ("Symbolic links old/l and new/l differ", "l Some(0) Some(0) Some(NotShown)"),
        (
            "File old/x is a directory while file new/x is a regular file",
            "x Some(0) Some(0) Some(NotShown)",
        ),
        ("diff -r 1234567 i.png\nBinary file i.png has changed", "i.png None None Some(Binary)"),
        (
            "Index: a.js\n====\nCannot display: file marked as a binary type.",
            "a.js None None Some(Unreadable)",
        ),
    ] {
        assert_eq!(files(&format!("{PAY}{note}\n"))[1], file);
    }
    let mail = "From 1234567890abcdef Mon Sep 17 00:00:00 2001\n\nOnly in tests: skip it\n---\n";
    assert_eq!(files(&format!("{mail}{PAY}")), files(PAY));
}

#[test]
fn a_change_beyond_a_hunks_counts_is_refused_even_after_unchanged_lines() {
    assert!(diff::parse(&format!("{PAY}     log(card)\n+    steal(card)\n")).is_err());
}

#[test]
fn a_merge_of_countless_parents_must_mark_every_line() {
    let header = format!("{}{} +1 @@", "@".repeat(1001), " -1".repeat(1000));
    let merge = |line: &str| diff::parse(&format!("diff --cc x\n{header}\n{line}\n"));
    assert!(merge(&" ".repeat(1000)).is_ok() && merge("").is_err());
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn whatever_parses_has_counts_that_match_its_lines(at in 0..400usize, length in 0..20usize, put in "[-+@ 0-9,\n\\\\é\"]{0,8}") {
        let mut text = format!("{PAY}{MERGE}");
        text.replace_range(at..at + length, &put);
        for file in diff::parse(&text).iter().flat_map(|diff| &diff.files) {
            let added = file.source.lines().filter(|line| line.mark == challenge_plans_verdict::Mark::Added).count();
            prop_assert_eq!(added, file.added as usize);
        }
    }
}
