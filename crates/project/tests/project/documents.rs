use std::path::PathBuf;

use challenge_plans_project::dirs::project_root;
use challenge_plans_project::documents::{self, Document, Error};

use crate::folder::{Folder, assert_says};

fn read(folder: &Folder, inputs: &[&str]) -> Result<Vec<Document>, Error> {
    let inputs: Vec<PathBuf> = inputs.iter().map(PathBuf::from).collect();
    documents::read(&inputs, folder.path(), &b"piped"[..]).map(|found| found.documents)
}

fn paths(folder: &Folder, inputs: &[&str]) -> Vec<String> {
    read(folder, inputs).unwrap().into_iter().map(|document| document.path).collect()
}

#[test]
fn a_folder_gives_its_markdown_in_order() {
    let folder = Folder::new();
    let files = ["b.MD", "a/z.markdown", "c.txt", ".git/x.md", "node_modules/x.md", "._b.md"];
    for file in files {
        folder.write(&format!(".specs/{file}"), "text");
    }
    assert_eq!(paths(&folder, &["./.specs/"]), [".specs/a/z.markdown", ".specs/b.MD"]);
}

#[test]
fn inputs_keep_their_order_and_count_once() {
    let folder = Folder::new();
    let spec = folder.write("spec.md", "spec");
    folder.write("plan.md", "plan");
    let inputs = [spec.to_str().unwrap(), "-", ".", "./spec.md", "-"];
    assert_eq!(paths(&folder, &inputs), ["spec.md", "stdin", "plan.md"]);
}

#[cfg(unix)]
#[test]
fn no_link_leads_out_of_a_folder() {
    let folder = Folder::new();
    folder.write("private/diary.md", "private");
    folder.write("docs/notes.txt", "inside");
    folder.link("docs/diary.md", "../private/diary.md");
    folder.link("docs/private", "../private");
    folder.link("docs/gone.md", "nowhere");
    folder.link("docs/notes.md", "notes.txt");
    assert_eq!(paths(&folder, &["docs"]), ["docs/notes.md"]);
}

#[cfg(unix)]
#[test]
fn what_a_folder_leaves_out_is_named() {
    let folder = Folder::new();
    folder.write(".git/HEAD", "");
    folder.write(".gitignore", "private*\n/docs/\n");
    for file in ["docs/a.md", "docs/private.md", "docs/private/b.md", "docs/c.rst", "shared.md"] {
        folder.write(file, "text");
    }
    folder.link("docs/link.md", "../shared.md");
    let left_out = |inputs: &[PathBuf]| {
        let found = documents::read(inputs, folder.path(), std::io::empty()).unwrap();
        Vec::from_iter(found.left_out.iter().map(|file| format!("{} {}", file.path, file.reason)))
    };
    let expected = [
        "docs/c.rst not_markdown",
        "docs/link.md link",
        "docs/private ignored",
        "docs/private.md ignored",
    ];
    assert_eq!(paths(&folder, &["docs"]), ["docs/a.md"]);
    assert_eq!(left_out(&["docs".into()]), expected);
    assert_eq!(left_out(&["docs", "docs/c.rst", "shared.md"].map(PathBuf::from)), expected[2..]);
}

#[test]
fn a_store_of_credentials_is_refused_even_by_name() {
    let folder = Folder::new();
    for store in [".git/config", "auth.json", "terraform.tfvars"] {
        folder.write(store, "text");
        assert_says(read(&folder, &[store]).unwrap_err(), &[store, "never sent"]);
    }
}

#[test]
fn the_limit_holds_for_all_files_together() {
    let folder = Folder::new();
    folder.write("a.md", "a".repeat(6 << 20));
    folder.write("b.md", "b".repeat(6 << 20));
    assert_says(read(&folder, &["."]).unwrap_err(), &["b.md", "10 MB"]);
}

#[test]
fn only_a_diff_may_hold_latin_1() {
    let folder = Folder::new();
    folder.write("change", b"--- a\n+++ b\n@@ -1 +1 @@\n-caf\xE9\n+tea\n");
    for start in [
        "\x1b[1mdiff --git a/a b/a\x1b[m\n",
        "1234567 Subject\ndiff --git a/a b/a\n",
        " a | 2 +-\n\n",
    ] {
        folder.write(
            "other",
            [start.as_bytes(), b"--- a/a\n+++ b/a\n@@ -1 +1 @@\n-caf\xE9\n+tea\n"].concat(),
        );
        assert!(read(&folder, &["other"]).is_ok(), "{start}");
    }
    folder.write("plan.md", b"caf\xE9\n");
    assert!(read(&folder, &["change"]).unwrap()[0].text.contains("-caf\u{FFFD}\n"));
    assert_says(read(&folder, &["plan.md"]).unwrap_err(), &["plan.md: line 1 is not UTF-8"]);
}

#[test]
fn nothing_to_read_is_an_error() {
    let folder = Folder::new();
    folder.write("src/main.rs", "");
    assert_says(read(&folder, &["src"]).unwrap_err(), &["src: this folder has no Markdown"]);
    assert_says(read(&folder, &["plan.md"]).unwrap_err(), &["plan.md: no such file"]);
}

#[test]
fn the_project_root_is_the_nearest_marked_folder() {
    let folder = Folder::new();
    folder.write(".git", "gitdir: elsewhere");
    folder.write("app/.challenge-plans/rules.md", "");
    assert_eq!(project_root(&folder.path().join("docs/plans")), folder.path());
    assert_eq!(project_root(&folder.path().join("app/src")), folder.path().join("app"));
}
