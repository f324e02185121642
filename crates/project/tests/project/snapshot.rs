use std::fs;

use crate::folder::assert_says;
use crate::repo::Repo;

#[tokio::test]
async fn the_copy_has_no_secret_or_ignored_file_and_is_removed() {
    let key = "-----BEGIN OPENSSH PRIVATE KEY-----\n";
    let repo = Repo::with(&[
        ("src/é.rs", "code"),
        (".env", "KEY=1"),
        ("deploy", key),
        (".gitignore", "local"),
    ]);
    repo.write("new", "untracked");
    repo.write("local", "ignored");
    repo.write("data", "x".repeat(2 << 20));
    let snapshot = repo.open().await.snapshot().await.unwrap();
    assert_eq!(snapshot.read("local"), None);

    let copy = snapshot.copy().unwrap();
    let folder = copy.path().to_owned();
    let mut names: Vec<_> =
        fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, [".gitignore", "new", "src"]);
    assert_eq!(fs::read_to_string(folder.join("src/é.rs")).unwrap(), "code");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&folder.metadata().unwrap()) & 0o777, 0o700);
    drop(copy);
    assert!(!folder.exists());
}

#[cfg(unix)]
#[tokio::test]
async fn no_link_is_followed() {
    let elsewhere = crate::folder::Folder::new();
    let repo = Repo::with(&[("docs/diary", "public"), ("kept", "")]);
    repo.link("link", elsewhere.write("diary", "private"));
    fs::remove_dir_all(repo.path().join("docs")).unwrap();
    repo.link("docs", elsewhere.path());
    assert_eq!(repo.open().await.snapshot().await.unwrap().paths(), ["kept"]);
}

#[tokio::test]
async fn the_fingerprint_follows_names_and_contents_only() {
    let repo = Repo::with(&[("a", "1")]);
    let fingerprint = async || repo.open().await.snapshot().await.unwrap().fingerprint();
    let first = fingerprint().await;
    repo.write("a", "2");
    let second = fingerprint().await;
    assert_ne!(first, second);
    repo.commit(&[(".env", "KEY=1")]);
    assert_eq!(fingerprint().await, second);
    repo.git("mv a b");
    assert_ne!(fingerprint().await, second);
}

#[tokio::test]
async fn a_huge_repository_is_refused_unread() {
    let repo = Repo::empty();
    for n in 0..251 {
        fs::File::create(repo.path().join(n.to_string())).unwrap().set_len(1 << 20).unwrap();
    }
    assert_says(repo.open().await.snapshot().await.unwrap_err(), &["250 MB", "--context"]);
}
