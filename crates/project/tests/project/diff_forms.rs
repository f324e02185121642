//! Our reading of diffs, held to git's own on generated changes.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use verdict::{Mark, diff};

use crate::repo::Repo;

const NAMES: &[&str] = &[
    "f",
    "a/f",
    "b/f",
    "x b/y",
    "sp ace ",
    "tab\there",
    "q\"\\",
    "计划",
    "new\nline",
    "-x",
    "p and q",
];
const LINES: &[&str] = &[
    "one\n",
    "two\n",
    "three\n",
    "four\n",
    "\n",
    "-- a/x\n",
    "++ b/x\n",
    "- \n",
    "@@ -1 +1 @@\n",
    "diff --git a/x b/x\n",
    "\\ No newline\n",
    "crlf\r\n",
    "\x1b[2Jclear\n",
    "unended",
];
const MESSAGES: &[&str] = &[
    "Plain",
    "List\n\n- one\n+ two",
    "Notes\n\nOnly in tests: skip\nBinary files a and b differ",
    "Quote\n\ndiff --git a/q b/q\n--- a/q\n+++ b/q\n@@ -1 +1 @@\n-a\n+b\n\nAs above.",
];

#[derive(Debug, Clone)]
enum Step {
    Write(Vec<&'static str>),
    Append(&'static str),
    Binary,
    Link,
    Execute,
    Delete,
    Copy(&'static str),
    Rename(&'static str),
}

fn commits() -> impl Strategy<Value = Vec<(Vec<(&'static str, Step)>, &'static str)>> {
    let pick = prop::sample::select::<&str>;
    let step = prop_oneof![
        6 => prop::collection::vec(pick(LINES), 0..20).prop_map(Step::Write),
        2 => pick(LINES).prop_map(Step::Append),
        2 => pick(NAMES).prop_map(Step::Copy),
        2 => pick(NAMES).prop_map(Step::Rename),
        4 => prop::sample::select(vec![Step::Binary, Step::Link, Step::Execute, Step::Delete]),
    ];
    prop::collection::vec((prop::collection::vec((pick(NAMES), step), 6..16), pick(MESSAGES)), 3)
}

/// A step that does not apply, such as deleting a missing file, does nothing.
fn commit(repo: &Repo, (steps, message): &(Vec<(&str, Step)>, &str)) {
    for (name, step) in steps {
        let path = repo.path().join(name);
        let old = fs::read(&path).unwrap_or_default();
        let write = |name: &str, content: &[u8]| {
            let _ = fs::remove_file(repo.path().join(name));
            repo.write(name, content);
        };
        match step {
            Step::Write(lines) => write(name, lines.concat().as_bytes()),
            Step::Append(line) => write(name, &[&old, line.as_bytes()].concat()),
            Step::Binary => write(name, b"\0\x01"),
            Step::Link => {
                let _ = fs::remove_file(&path);
                repo.link(name, "nowhere");
            }
            Step::Execute => drop(fs::set_permissions(path, fs::Permissions::from_mode(0o755))),
            Step::Delete => drop(fs::remove_file(path)),
            Step::Copy(to) => write(to, &old),
            Step::Rename(to) => {
                let _ = fs::remove_file(path);
                write(to, &old);
            }
        }
    }
    // No commit is empty.
    repo.write("count", repo.git("rev-list --all --count"));
    repo.git("add -A");
    repo.git(&format!("commit -m '{message}'"));
}

fn ours(text: &str) -> Vec<String> {
    let files = diff::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}")).files;
    let row = |file: &diff::ChangedFile| match file.is_binary {
        true => format!("-\t-\t{}", file.source.path),
        false => format!("{}\t{}\t{}", file.added, file.deleted, file.source.path),
    };
    files.iter().map(row).collect()
}

fn gits(repo: &Repo, text: &str) -> Vec<String> {
    repo.write(".git/patch", text);
    repo.git("apply --numstat -z .git/patch").split_terminator('\0').map(String::from).collect()
}

/// Each line that the change leaves is on the line of the file that we give it.
fn assert_numbered_as_files(repo: &Repo, text: &str) {
    for file in diff::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}")).files {
        let path = repo.path().join(&file.source.path);
        let target = path.read_link().map(|target| target.display().to_string());
        let content = target.or_else(|_| fs::read_to_string(&path)).unwrap_or_default();
        let real: Vec<_> = content.lines().collect();
        for line in file.source.lines().filter(|l| matches!(l.mark, Mark::Added | Mark::Plain)) {
            assert_eq!(real.get(line.number as usize - 1), Some(&line.text), "{path:?}\n{text}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(3, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    })]

    #[test]
    fn every_common_form_has_the_files_and_counts_that_git_finds(commits in commits()) {
        let repo = Repo::empty();
        commits.iter().for_each(|steps| commit(&repo, steps));
        for form in [
            "diff HEAD~2",
            "diff HEAD~2 --binary --full-index",
            "diff HEAD~2 -U0 --no-renames",
            "diff HEAD~2 -C --find-copies-harder -B -W",
            "-c core.quotePath=false -c diff.mnemonicPrefix -c diff.suppressBlankEmpty diff HEAD~2",
            "show --stat --summary --patch",
            "log --patch --raw",
            "format-patch -2 --stdout --cover-letter",
            "format-patch -2 --stdout --no-stat --no-signature",
        ] {
            let text = repo.git(form);
            prop_assert_eq!(ours(&text), gits(&repo, &text), "{}\n{}", form, text);
            prop_assert!(diff::begins_as_diff(&text), "{}", form);
        }
        let plain = repo.git("diff HEAD~2");
        assert_numbered_as_files(&repo, &plain);
        for options in ["--color", "--no-prefix"] {
            let text = repo.git(&format!("diff HEAD~2 {options}"));
            prop_assert_eq!(ours(&text), ours(&plain), "{}", text);
        }

        let trees = crate::folder::Folder::new();
        for (name, commit) in [("old", "HEAD~2"), ("new", "HEAD")] {
            repo.git(&format!("read-tree {commit}"));
            repo.git(&format!("-c core.symlinks=false checkout-index -a '--prefix={}/{name}/'", trees.path().display()));
        }
        let mut compare = Command::new("diff");
        let output = compare.args(["-ruN", "old", "new"]).env("LC_ALL", "C").current_dir(trees.path()).output();
        let text = String::from_utf8(output.unwrap().stdout).unwrap();
        // Git passes over the notes about binary files.
        let texts: Vec<_> = ours(&text).into_iter().filter(|row| !row.starts_with('-')).collect();
        prop_assert_eq!(texts, gits(&repo, &text), "{}", text);
    }

    #[test]
    fn a_merge_is_numbered_as_the_files_that_it_left(commits in commits()) {
        let repo = Repo::empty();
        commit(&repo, &commits[0]);
        repo.git("checkout -b side");
        commit(&repo, &commits[1]);
        repo.git("checkout main");
        commit(&repo, &commits[2]);
        repo.try_git("merge side").unwrap_err();
        commit(&repo, &commits[0]);
        for form in ["show", "show -c", "show -c --combined-all-paths", "show -m"] {
            assert_numbered_as_files(&repo, &repo.git(form));
        }
    }
}
