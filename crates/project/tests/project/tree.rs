//! What the reading tools show of a tree, and what they never do.

use challenge_plans_project::admission::Admission;
use challenge_plans_project::git::Tree;
use challenge_plans_project::tree::{Mention, TreeReader};
use record::Lookup;
use verdict::{Artifact, ArtifactType, Document};

use crate::folder::{Folder, assert_says};
use crate::repo::Repo;

const ROOM: usize = 30_000;
/// In every file that must not be shown.
const HIDDEN: &str = "HIDDEN-TEXT";

async fn open(repo: &Repo, tree: &Tree) -> TreeReader {
    TreeReader::open(repo.open().await, tree, Admission::default()).await.unwrap()
}

async fn working(files: &[(&str, &str)]) -> (Repo, TreeReader) {
    let repo = Repo::with(files);
    let tree = open(&repo, &Tree::WORKING).await;
    (repo, tree)
}

async fn each_kind(repo: &Repo) -> [TreeReader; 3] {
    let head = Tree::Commit(repo.open().await.commit("HEAD").await.unwrap());
    [open(repo, &Tree::WORKING).await, open(repo, &Tree::Index).await, open(repo, &head).await]
}

fn read(path: &str) -> Lookup {
    Lookup::Read { path: path.into(), from: None, to: None }
}

fn lines(path: &str, from: u32, to: u32) -> Lookup {
    Lookup::Read { path: path.into(), from: Some(from), to: Some(to) }
}

fn search(pattern: &str) -> Lookup {
    Lookup::Search { pattern: pattern.into(), path: None }
}

fn search_in(pattern: &str, path: &str) -> Lookup {
    Lookup::Search { pattern: pattern.into(), path: Some(path.into()) }
}

fn list(path: &str) -> Lookup {
    Lookup::List { path: path.into() }
}

fn show(tree: &TreeReader, lookup: Lookup) -> String {
    tree.look(&lookup, ROOM).0
}

fn numbered(count: usize) -> String {
    (1..=count).map(|n| format!("line {n}\n")).collect()
}

#[tokio::test]
async fn each_tree_shows_its_own_version() {
    let repo = Repo::with(&[("a.rs", "committed\n")]);
    repo.write("a.rs", "staged\n");
    repo.git("add a.rs");
    repo.write("a.rs", "on disk\n");
    for (tree, text) in each_kind(&repo).await.iter().zip(["on disk", "staged", "committed"]) {
        let shown = format!("== path: a.rs\n1|{text}\n");
        assert_eq!((show(tree, read("a.rs")), show(tree, search("[a-z]"))), (shown.clone(), shown));
        assert_eq!(show(tree, list(".")), format!("a.rs {} B\n", text.len() + 1));
    }
}

#[cfg(unix)]
#[tokio::test]
async fn no_tool_reaches_an_ignored_untracked_linked_secret_or_outside_file() {
    let outside = Folder::new();
    let far = outside.write("far.rs", HIDDEN);
    let repo = Repo::with(&[(".gitignore", "ignored.rs\n"), (".env", HIDDEN), ("id_rsa", HIDDEN)]);
    repo.link("link.rs", &far);
    repo.link("linked", outside.path());
    repo.commit(&[("swapped.rs", "a"), ("moved/far.rs", "a"), ("pipe.rs", "a"), ("a.rs", "TEXT")]);
    repo.write("ignored.rs", HIDDEN);
    repo.write("untracked.rs", HIDDEN);
    repo.write(".git/note", HIDDEN);
    repo.git("-c 'alias.clear=!rm -r swapped.rs moved pipe.rs && mkfifo pipe.rs' clear");
    repo.link("swapped.rs", &far);
    repo.link("moved", outside.path());

    let up = format!("../{}/far.rs", outside.path().file_name().unwrap().display());
    let paths = ".env id_rsa link.rs linked linked/far.rs swapped.rs moved moved/far.rs pipe.rs \
                 ignored.rs untracked.rs .git .git/note * ../* . HEAD:.env";
    for tree in each_kind(&repo).await {
        for path in paths.split(' ').chain([&*up, far.to_str().unwrap()]) {
            for lookup in [read(path), search_in("TEXT", path), list(path)] {
                assert!(!show(&tree, lookup).contains(HIDDEN), "{path}");
            }
            assert!(tree.file(path).is_none_or(|(_, text)| !text.contains(HIDDEN)), "{path}");
        }
        assert_eq!(show(&tree, search("TEXT")).lines().nth(1), Some("1|TEXT"));
        assert_says(show(&tree, read(".env")), &["Refused", "withheld"]);
        assert!(!show(&tree, list(".")).contains("untracked"));
    }
}

#[tokio::test]
async fn a_search_tells_nothing_of_a_masked_value() {
    let file = |password: &str| format!("url = \"postgres://app:{password}@db/orders\"\n");
    let (_a, first) = working(&[("db.py", &file("Xk29fjq0Lm"))]).await;
    let (_b, second) = working(&[("db.py", &file("b77PzzW1e"))]).await;
    for pattern in [
        "Xk29",
        "app:X",
        r"app:\w{10}@",
        r"masked|\[|app:X",
        "url.*",
        "m@db",
        "app:$|app:X",
        "app:.$|app:X",
        "orders",
    ] {
        assert_eq!(show(&first, search(pattern)), show(&second, search(pattern)), "{pattern}");
    }
    for pattern in ["url.*", "app:", "@db/orders\"$"] {
        let shown = show(&first, search(pattern));
        assert!(shown.contains("1|url") && !shown.contains("Xk29"), "{pattern}: {shown}");
    }
    assert!(!show(&first, read("db.py")).contains("Xk29"));
}

#[tokio::test]
async fn a_file_reads_the_same_however_it_was_saved() {
    let text = "first\nsécond\n";
    let utf16 = "\u{feff}first\r\nsécond\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    for bytes in [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        utf16.collect::<Vec<_>>(),
    ] {
        let repo = Repo::empty();
        repo.write("a.rs", bytes);
        repo.commit(&[]);
        let tree = open(&repo, &Tree::WORKING).await;
        for lookup in [read("a.rs"), search("^first$"), search("^sécond$")] {
            assert_eq!(show(&tree, lookup), "== path: a.rs\n1|first\n2|sécond\n");
        }
    }
}

#[tokio::test]
async fn a_path_may_be_written_loosely_and_a_wrong_one_gets_help() {
    let (repo, tree) = working(&[("src/db.rs", &numbered(9)), ("src-2/db.py", "line")]).await;
    let absolute = repo.path().join("src/db.rs");
    for path in ["./src/db.rs", r"src\db.rs", "/src//db.rs", absolute.to_str().unwrap()] {
        assert_eq!(show(&tree, lines(path, 2, 3)), "== path: src/db.rs\n2|line 2\n3|line 3\n");
    }
    assert_says(show(&tree, read("DB.rs")), &["no such file", "src/db.rs"]);
    assert_says(show(&tree, read("src")), &["use list"]);
    assert_says(show(&tree, lines("src/db.rs", 10, u32::MAX)), &["has 9 lines"]);
    assert_eq!(tree.look(&search_in("line", "src/"), ROOM).1.paths, ["src/db.rs"]);
    assert_eq!(tree.look(&search_in("line", "*.py"), ROOM).1.paths, ["src-2/db.py"]);
    assert_eq!(
        show(&tree, search("line [19]")),
        "== path: src/db.rs\n1|line 1\n2|line 2\n3|line 3\n...\n7|line 7\n8|line 8\n9|line 9\n"
    );
}

#[tokio::test]
async fn what_is_too_large_is_refused_or_cut_and_says_so() {
    let repo = Repo::empty();
    (0..600).for_each(|n| drop(repo.write(&format!("many/{n}/a.rs"), "line\n")));
    repo.commit(&[("huge.rs", &"big\n".repeat(300_000)), ("long.rs", &numbered(9000))]);
    for tree in each_kind(&repo).await {
        assert_says(show(&tree, read("huge.rs")), &["Refused", "too large"]);
        assert_says(show(&tree, search("big")), &["No line matches", "not searched: 1"]);
        assert_says(show(&tree, search(r"(\w{1000}){1000}")), &["Refused", "size limit"]);
        assert_says(show(&tree, search("(")), &["Refused", "unclosed group"]);
        assert_says(show(&tree, list(".")), &["many/ (600 files)", "long.rs"]);
        for room in [500, 5000] {
            for (lookup, says) in [
                (read("long.rs"), "Go on from"),
                (search("line"), "left out"),
                (list("many"), "left out"),
            ] {
                let text = tree.look(&lookup, room).0;
                assert!(text.len() <= room && text.contains(says), "{lookup}: {text}");
            }
        }
    }
}

#[tokio::test]
async fn a_result_changes_only_with_what_it_showed() {
    let repo = Repo::with(&[("a.rs", &numbered(9)), ("b.rs", "other\n")]);
    let digests = async || {
        let tree = open(&repo, &Tree::WORKING).await;
        [lines("a.rs", 1, 2), search("needle"), list(".")].map(|l| tree.look(&l, ROOM).1.digest)
    };
    let before = digests().await;
    let same =
        async || before.iter().zip(digests().await).map(|(a, b)| *a == b).collect::<Vec<_>>();
    repo.commit(&[("a.rs", &numbered(20)), ("b.rs", "something else\n")]);
    assert_eq!(same().await, [true; 3]);
    repo.commit(&[("a.rs", "new\n"), ("c.rs", "needle\n")]);
    assert_eq!(same().await, [false; 3]);
}

#[tokio::test]
async fn the_document_under_review_is_not_read_again() {
    let (_repo, tree) = working(&[("plan.md", "old text")]).await;
    let tree = tree.without(vec!["plan.md".into()]);
    assert!(tree.file("plan.md").is_none() && tree.mention_in(&["See `plan.md`."]).is_none());
}

#[tokio::test]
async fn a_document_is_about_the_code_whose_paths_or_identifiers_it_names() {
    let code = "// See YouTube on an iPhone, for the budget.\nstruct OrderStore;\nfn drop_orders() {}\nfn sync() {}\n";
    let (_repo, tree) =
        working(&[("app/src/db.rs", code), ("docs/a.md", "day_trip"), (".gitignore", "")]).await;
    let (path, name) =
        (|p: &str| Some(Mention::Path(p.into())), |n: &str| Some(Mention::Identifier(n.into())));
    for (text, mention) in [
        ("Edit app/src/db.rs:12.", path("app/src/db.rs")),
        ("修改src/db.rs文件", path("app/src/db.rs")),
        ("In db.rs, add a lock.", path("app/src/db.rs")),
        ("Add `app/src/new.rs`.", path("app/src/")),
        ("Empty `app/src/`.", path("app/src/")),
        ("Put it in `docs/`, and list it in `.gitignore`.", None),
        ("Call drop_orders last.", name("drop_orders")),
        ("Split OrderStore in two.", name("OrderStore")),
        ("Make `Db::sync` lazy.", name("sync")),
        ("Watch YouTube on the iPhone, sync the docs, and keep to the `budget`.", None),
        ("See https://example.com/app/src/db.rs for a day_trip.", None),
    ] {
        assert_eq!(tree.mention_in(&[text]), mention, "{text}");
    }
}

#[tokio::test]
async fn a_long_document_must_share_more_than_a_name_unless_the_repository_keeps_it() {
    let code = "fn drop_orders(user_id: u8) {}\nfn load_cart() {}\n";
    let files = [("src/db.rs", code), ("plans/old.md", "")];
    let (_repo, tree) = working(&files).await;
    let plan = |names: &str| format!("{} {names}", "Some prose. ".repeat(50));
    let other = plan("Keep user_id, and change `game/ship.lua`, fire_gun and move_ship.");
    assert_eq!(tree.mention_in(&[&other]), None);
    for names in [
        "drop_orders",
        "drop_orders, load_cart, new_a, new_b",
        "`src/db.rs`, new_a, new_b, new_c, new_d, new_e, new_f, new_g",
    ] {
        assert!(tree.mention_in(&[&plan(names)]).is_some(), "{names}");
    }
    assert!(tree.without(vec!["plans/new.md".into()]).mention_in(&[&other]).is_some());
}

#[tokio::test]
async fn the_links_of_a_notebook_do_not_open_it() {
    let notes = [("packing.md", "a"), ("life/diary.md", "my_secret"), (".obsidian/main.js", "a")];
    let (_repo, tree) = working(&notes).await;
    let trip = "See packing.md, [[life/diary.md]] and [more](life/diary.md). my_secret";
    assert_eq!(tree.mention_in(&[trip]), None);
    assert!(tree.mention_in(&["Split life/diary.md by year."]).is_some());
}

#[tokio::test]
async fn a_diff_fits_a_tree_that_has_its_lines() {
    let (_repo, tree) = working(&[("main.py", "def pay(card):\n    charge(card)\n")]).await;
    let fits = |hunk: &str| {
        let diff = Document::new(
            "a.diff",
            format!("--- a/main.py\n+++ b/main.py\n@@ -1,2 +1,2 @@\n{hunk}"),
        );
        let artifact = Artifact::new(ArtifactType::Diff, &[diff], &[]).unwrap();
        tree.fitting_file(artifact.sources()).is_some()
    };
    assert!(fits(" def pay(card):\n-    charge(card)\n+    refund(card)\n"));
    assert!(fits(" def pay(card):\n-    refund(card)\n+    charge(card)\n"));
    assert!(!fits(" def draw(shape):\n-    fill(shape)\n+    stroke(shape)\n"));
}
