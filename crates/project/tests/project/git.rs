use std::fs;
use std::path::PathBuf;

use challenge_plans_project::git::{Change, Diff, Error, Repository};

use crate::folder::{Folder, assert_says};
use crate::repo::Repo;

async fn since_main(repository: &Repository, paths: &[&str]) -> Result<Diff, Error> {
    let paths: Vec<_> = paths.iter().map(PathBuf::from).collect();
    repository.diff(&Change::Since(repository.merge_base("main").await?), &paths).await
}

async fn change(repo: &Repo) -> Diff {
    since_main(&repo.open().await, &[]).await.unwrap()
}

async fn of_commit(repo: &Repo, name: &str) -> Result<Diff, Error> {
    let repository = repo.open().await;
    repository.diff(&Change::Commit(repository.commit(name).await?), &[]).await
}

async fn staged(repo: &Repo) -> Result<Diff, Error> {
    repo.open().await.diff(&Change::Staged, &[]).await
}

fn files(diff: &Diff) -> Vec<&str> {
    let headers = diff.text.lines().filter(|line| line.starts_with("diff --git "));
    headers.map(|line| line.split_once(" b/").unwrap().1).collect()
}

#[tokio::test]
async fn a_change_is_all_work_since_the_branches_parted_and_leaves_git_untouched() {
    let repo = Repo::with(&[("edited", "1\n"), ("deleted", "gone\n"), (".gitignore", "ignored\n")]);
    assert_eq!(change(&repo).await.text, "");
    repo.git("checkout main");
    repo.commit(&[("theirs", "t\n")]);
    repo.git("checkout work");
    repo.commit(&[("committed", "c\n")]);
    repo.write("staged", "s\n");
    repo.git("add staged");
    repo.write("edited", "2\n");
    repo.write("new/untracked", "u\n");
    repo.write("ignored", "i\n");
    repo.git("init nested");
    fs::remove_file(repo.path().join("deleted")).unwrap();
    let state = || (fs::read(repo.path().join(".git/index")).unwrap(), repo.git("count-objects"));
    let before = state();

    let diff = change(&repo).await;
    assert_eq!(files(&diff), ["committed", "deleted", "edited", "new/untracked", "staged"]);
    assert_says(&diff.text, &["-1\n+2\n"]);
    assert_eq!(files(&staged(&repo).await.unwrap()), ["staged"]);
    assert_eq!(state(), before);
}

#[tokio::test]
async fn renames_and_any_name_or_encoding_come_through() {
    let repo = Repo::with(&[("old name", "one\ntwo\nthree\n")]);
    fs::rename(repo.path().join("old name"), repo.path().join("计划 новый")).unwrap();
    repo.write("latin", b"caf\xE9\r\n");
    repo.write("image", b"\0\x01");
    let parts =
        ["rename from old name", "rename to 计划 новый", "+caf\u{FFFD}\n", "and b/image differ"];
    assert_says(change(&repo).await.text, &parts);
}

#[tokio::test]
async fn paths_narrow_it_from_the_current_folder_and_a_misspelt_one_is_refused() {
    let repo = Repo::with(&[("app/gone", "g\n"), ("app/same", "s\n")]);
    fs::remove_file(repo.path().join("app/gone")).unwrap();
    let top = repo.write("top", "t\n");
    repo.write("app/[id].ts", "n\n");
    let repository = repo.open_in("app").await;
    for (paths, expected) in [
        (&[][..], &["app/[id].ts", "app/gone", "top"][..]),
        (&["."], &["app/[id].ts", "app/gone"]),
        (&["gone", "../top"], &["app/gone", "top"]),
        (&["[id].ts"], &["app/[id].ts"]),
        (&["*.ts"], &["app/[id].ts"]),
        (&[".", ":!gone"], &["app/[id].ts"]),
        (&[top.to_str().unwrap()], &["top"]),
        (&["same"], &[]),
    ] {
        assert_eq!(files(&since_main(&repository, paths).await.unwrap()), expected, "{paths:?}");
    }
    assert_says(since_main(&repository, &["smae"]).await.unwrap_err(), &["smae: git knows no"]);
    assert_says(since_main(&repository, &["../.."]).await.unwrap_err(), &["outside", "repository"]);
}

#[tokio::test]
async fn no_setting_or_attribute_changes_the_diff() {
    let repo = Repo::with(&[("a.py", "1\n\n3\n4\n5\n6\n"), ("é.py", "x\n")]);
    repo.write("a.py", "1\n\nthree\n4\n5\n6\n");
    repo.write("é.py", "y\n");
    let repository = repo.open().await;
    let plain = since_main(&repository, &["*.py"]).await.unwrap();
    assert_eq!(files(&plain), ["a.py", "é.py"]);
    for setting in [
        "color.ui always",
        "core.abbrev 20",
        "core.bigFileThreshold 1",
        "core.quotePath true",
        "core.splitIndex true",
        "diff.context 0",
        "diff.external false",
        "diff.mnemonicPrefix true",
        "diff.noprefix true",
        "diff.orderFile missing",
        "diff.relative true",
        "diff.suppressBlankEmpty true",
        "diff.mine.textconv false",
        "diff.mine.command false",
        "status.showUntrackedFiles no",
    ] {
        repo.git(&format!("config {setting}"));
    }
    repo.write(".gitattributes", "a.py -diff\né.py diff=mine\n");
    repo.git("add .gitattributes");
    assert_eq!(since_main(&repository, &["*.py"]).await.unwrap(), plain);
}

#[tokio::test]
async fn only_the_base_says_what_is_generated() {
    let marks = "*.g linguist-generated\nkept.g linguist-generated=false\n";
    let repo = Repo::with(&[
        (".gitattributes", marks),
        ("api/.gitattributes", "*.ts linguist-generated=true\n"),
    ]);
    let cheat = format!("{marks}*.py linguist-generated\n");
    repo.commit(&[
        (".gitattributes", &cheat),
        ("a.g", "a"),
        ("kept.g", "k"),
        ("api/b.ts", "b"),
        ("c.py", "c"),
    ]);
    let diff = since_main(&repo.open_in("api").await, &[]).await.unwrap();
    assert_eq!(
        Vec::from_iter(diff.withheld.into_iter().map(|file| file.path)),
        ["a.g", "api/b.ts"]
    );
}

#[tokio::test]
async fn a_commit_may_be_the_first_or_a_merge() {
    let repo = Repo::with(&[("first", "1\n")]);
    assert_eq!(files(&of_commit(&repo, "HEAD").await.unwrap()), ["first"]);
    repo.commit(&[("feature", "f\n")]);
    repo.git("checkout main");
    repo.commit(&[("other", "o\n")]);
    repo.git("merge work");
    repo.write("uncommitted", "u\n");
    assert_eq!(files(&of_commit(&repo, "HEAD").await.unwrap()), ["feature"]);
    assert_eq!(files(&of_commit(&repo, "HEAD~1").await.unwrap()), ["other"]);
}

#[tokio::test]
async fn conflicts_are_shown_as_work_but_cannot_be_staged() {
    let repo = Repo::with(&[("a", "1\n")]);
    repo.commit(&[("a", "ours\n")]);
    repo.git("checkout main");
    repo.commit(&[("a", "theirs\n")]);
    repo.try_git("merge work").unwrap_err();
    assert_says(change(&repo).await.text, &["+<<<<<<<"]);
    assert_says(staged(&repo).await.unwrap_err(), &["conflicts"]);
}

#[tokio::test]
async fn a_linked_worktree_has_its_own_change() {
    let repo = Repo::with(&[("a", "1\n")]);
    repo.write("here", "h\n");
    let linked = repo.derived("worktree add --detach");
    linked.write("there", "t\n");
    linked.git("add there");
    assert_eq!(files(&change(&linked).await), ["there"]);
    assert_eq!(files(&staged(&linked).await.unwrap()), ["there"]);
}

#[tokio::test]
async fn a_sparse_checkout_deletes_nothing() {
    let repo = Repo::with(&[("in/a", "1\n"), ("out/b", "1\n")]);
    repo.git("sparse-checkout set --sparse-index in");
    repo.write("in/a", "2\n");
    assert_eq!(files(&change(&repo).await), ["in/a"]);
}

#[tokio::test]
async fn a_moved_submodule_shows_even_if_git_is_told_to_hide_it() {
    let library = Repo::with(&[("lib", "1\n")]);
    let repo = Repo::empty();
    repo.git(&format!("submodule add '{}' sub", library.path().display()));
    repo.commit(&[]);
    repo.git("-C sub commit --allow-empty -m moved");
    assert_says(change(&repo).await.text, &["+Subproject commit"]);
    repo.git("checkout -b work");
    repo.commit(&[]);
    repo.git("config -f .gitmodules submodule.sub.ignore all");
    assert_says(change(&repo).await.text, &["+Subproject commit"]);

    repo.write("sub/lib", "2\n");
    let inside = repo.open_in("sub").await;
    let diff = inside.diff(&Change::Since(inside.merge_base("HEAD").await.unwrap()), &[]).await;
    assert_eq!(files(&diff.unwrap()), ["lib"]);
}

#[tokio::test]
async fn five_thousand_files_are_read() {
    let repo = Repo::with(&[]);
    for n in 0..5000 {
        repo.write(&format!("{}/{n}", n % 50), "same\n");
    }
    assert_eq!(files(&change(&repo).await).len(), 5000);
}

#[tokio::test]
async fn too_much_text_is_refused_but_a_huge_binary_file_is_only_named() {
    let repo = Repo::with(&[]);
    fs::File::create(repo.path().join("video")).unwrap().set_len(50 << 20).unwrap();
    assert_says(change(&repo).await.text, &["b/video differ"]);
    repo.write("dump", format!("{}\n", "x".repeat(1023)).repeat(11 << 10));
    assert_says(since_main(&repo.open().await, &[]).await.unwrap_err(), &["10 MB", "narrow"]);
    repo.git("add dump");
    assert_says(staged(&repo).await.unwrap_err(), &["10 MB", "narrow"]);

    repo.git("commit -m dump");
    repo.git("branch -f main");
    fs::rename(repo.path().join("dump"), repo.path().join("moved")).unwrap();
    assert_says(change(&repo).await.text, &["rename to moved"]);
}

#[tokio::test]
async fn before_the_first_commit_only_staged_work_can_be_read() {
    let repo = Repo::empty();
    assert_eq!(staged(&repo).await.unwrap().text, "");
    repo.write("a", "1\n");
    repo.git("add a");
    assert_eq!(files(&staged(&repo).await.unwrap()), ["a"]);
    assert_says(
        repo.open().await.merge_base("main").await.unwrap_err(),
        &["no commit yet", "--staged"],
    );
}

#[tokio::test]
async fn a_missing_repository_or_ref_gets_its_fix() {
    assert_says(Repository::open(Folder::new().path()).await.unwrap_err(), &["not in a git"]);
    let repo = Repo::with(&[("a", "1\n")]);
    for name in ["mian", "--output=x", "", "HEAD:a", "main..work"] {
        assert_says(repo.open().await.merge_base(name).await.unwrap_err(), &["git branch --all"]);
    }
    let clone = repo.derived("clone .");
    assert_says(clone.open().await.merge_base("main").await.unwrap_err(), &["`origin/main`?"]);
    repo.git("checkout --orphan island");
    repo.commit(&[("b", "2\n")]);
    assert_says(repo.open().await.merge_base("main").await.unwrap_err(), &["share no history"]);
}

#[tokio::test]
async fn a_shallow_clone_gets_a_fix_that_works() {
    let repo = Repo::with(&[("a", "1\n")]);
    repo.commit(&[("b", "2\n")]);
    let shallow = |options| repo.derived(&format!("clone --no-local --depth 1 {options} ."));
    let clone = shallow("--no-single-branch");
    assert_says(clone.open().await.merge_base("origin/main").await.unwrap_err(), &["--unshallow"]);

    let clone = shallow("");
    assert_says(of_commit(&clone, "HEAD").await.unwrap_err(), &["--unshallow"]);
    let message = clone.open().await.merge_base("main").await.unwrap_err().to_string();
    let fix = message.split('`').find(|part| part.starts_with("git fetch")).unwrap();
    clone.git(&fix["git ".len()..]);
    clone.open().await.merge_base("origin/main").await.unwrap();
}

#[tokio::test]
async fn files_that_are_never_sent_do_not_count_toward_the_limit() {
    let repo = Repo::with(&[(".gitattributes", "*.g linguist-generated\n"), ("app/a", "1\n")]);
    let bulk = format!("{}\n", "x".repeat(1023)).repeat(6 << 10);
    ["Cargo.lock", "api.g"].iter().for_each(|name| drop(repo.write(name, &bulk)));
    repo.write("app/a", "2\n");
    let repository = repo.open_in("app").await;
    assert_eq!(
        files(&since_main(&repository, &[]).await.unwrap()),
        ["Cargo.lock", "api.g", "app/a"]
    );
    repo.write("dump", bulk.repeat(2));
    assert_says(since_main(&repository, &[]).await.unwrap_err(), &["10 MB"]);
}

#[tokio::test]
async fn a_huge_tracked_text_is_refused_by_name_with_a_fix_that_works() {
    let repo = Repo::with(&[("data/dump", "1\n"), ("video", "\0"), ("a", "1\n")]);
    for (name, start) in
        [("data/dump", "x".repeat(9000)), ("video", "\0".into()), ("a", "2".into())]
    {
        let file = fs::File::options().write(true).open(repo.write(name, start)).unwrap();
        file.set_len(if name == "a" { 1 } else { 41 << 20 }).unwrap();
    }
    let repository = repo.open_in("data").await;
    let message = since_main(&repository, &[]).await.unwrap_err().to_string();
    assert_says(&message, &["data/dump is too large"]);
    let fix = shlex::split(message.split('`').nth(1).unwrap()).unwrap();
    let fix: Vec<_> = fix.iter().map(String::as_str).collect();
    assert_eq!(files(&since_main(&repository, &fix).await.unwrap()), ["a", "video"]);
}
