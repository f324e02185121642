//! The published figures are those of the replies in the repository.

use crate::support::{BINARY, repository_file, sandbox, sound};

#[test]
fn the_manual_shows_what_each_set_of_recorded_replies_scores() {
    let manual = std::fs::read_to_string(repository_file("docs/internals/evaluation.md")).unwrap();
    let sandbox = sandbox(sound);
    let published: Vec<_> = manual.split("-- --recorded ").skip(1).collect();
    assert!(!published.is_empty());
    for section in published {
        let sets: Vec<_> = section.lines().next().unwrap().split(' ').collect();
        let run = sandbox.run(BINARY, &[&["--recorded"], &sets[..]].concat());
        assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
        let table = run.stdout.split("\n\n").nth(1).unwrap();
        assert!(section.contains(table), "docs/internals/evaluation.md should show:\n{table}");
    }
    assert!(sandbox.spawns().is_empty());
}
