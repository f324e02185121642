use std::fs;
use std::time::Duration;

use challenge_plans_project::store::{Keep, Section, Store, checkout, write_record};
use jiff::Timestamp;
use record::Record;
use serde_json::json;

const DAY: Duration = Duration::from_secs(86_400);

fn run(id: &str, created_at: Timestamp) -> Record {
    let record = json!({
        "format": record::FORMAT, "id": id, "created_at": created_at, "tool_version": "0",
        "elapsed_ms": 0, "canned": false, "backends": [], "notices": [], "calls": [],
        "outcome": {"validate": {"checks": []}},
    });
    serde_json::from_value(record).unwrap()
}

fn ids(store: &Store) -> Vec<String> {
    store.runs().unwrap().iter().map(|run| run.id().into()).collect()
}

#[test]
fn runs_keep_their_true_order_whatever_the_clock_said() {
    let folder = tempfile::tempdir().unwrap();
    let (store, now) = (Store::new(folder.path()), Timestamp::now());
    // These two have no place in the journal, like the runs of format 1.
    write_record(&folder.path().join("runs"), &run("old", now - DAY * 900)).unwrap();
    write_record(&folder.path().join("runs"), &run("unplaced", now + DAY * 9)).unwrap();
    for (id, time) in [
        ("first", now - DAY),
        ("ahead", now + DAY * 400),
        ("behind", now - DAY * 400),
        ("newest", now),
    ] {
        store.save(&run(id, time)).unwrap();
    }
    let order = ["newest", "behind", "ahead", "first", "old", "unplaced"];
    assert_eq!(ids(&store), order);
    assert!(store.summaries(&store.runs().unwrap()).iter().all(Result::is_ok));
    assert_eq!(ids(&store), order, "summing gives lines to the others, but no places");
    assert_eq!(store.prune(Keep::Since(now - DAY * 30)).unwrap(), 2);
    assert_eq!(ids(&store), ["newest", "ahead", "first", "unplaced"]);
    store.prune(Keep::Latest(1)).unwrap();
    assert_eq!(store.find("last").unwrap().id, "newest");
}

#[test]
fn a_kept_run_that_cannot_be_read_or_dated_costs_no_cached_reply() {
    let now = Timestamp::now();
    for time in [now - DAY, now + DAY] {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path());
        store.save(&run("pruned", now - DAY * 9)).unwrap();
        store.save(&run("kept", time)).unwrap();
        store.put(Section::Cache, "new", &1).unwrap();
        store.put(Section::Cache, "old", &1).unwrap();
        let old = fs::File::options().write(true).open(folder.path().join("cache/old")).unwrap();
        old.set_modified(std::time::SystemTime::now() - DAY * 9).unwrap();
        for file in fs::read_dir(folder.path().join("runs")).unwrap() {
            fs::write(file.unwrap().path(), "{").unwrap();
        }
        assert_eq!(store.prune(Keep::Latest(1)).unwrap(), 1);
        assert_eq!(store.get(Section::Cache, "new"), Some(1));
        assert_eq!(store.get::<u8>(Section::Cache, "old").is_none(), time < now);
    }
}

#[test]
fn a_line_of_the_journal_that_was_cut_short_damages_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let (store, now) = (Store::new(folder.path()), Timestamp::now());
    store.save(&run("cut", now - DAY)).unwrap();
    let journal = folder.path().join("journal.jsonl");
    fs::write(&journal, &fs::read(&journal).unwrap()[..30]).unwrap();
    store.save(&run("next", now)).unwrap();
    let summaries = store.summaries(&store.runs().unwrap());
    assert_eq!(
        summaries.into_iter().map(|run| run.unwrap().id).collect::<Vec<_>>(),
        ["next", "cut"]
    );
}

#[test]
fn a_linked_worktree_belongs_to_its_repository() {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in [
        ("shop/.git/HEAD", "ref: refs/heads/main\n"),
        ("shop/.git/worktrees/fix/HEAD", "ref: refs/heads/fix/tax\n"),
        ("shop/.git/worktrees/fix/commondir", "../..\n"),
        ("fix/.git", "gitdir: ../shop/.git/worktrees/fix\n"),
        ("fix/src/a.rs", ""),
    ] {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let [main, linked] =
        ["shop", "fix/src"].map(|path| checkout(&folder.path().join(path)).unwrap());
    assert_eq!((linked.name(), linked.branch.as_deref()), ("shop", Some("fix/tax")));
    assert_eq!(linked.repository, main.repository);
}
