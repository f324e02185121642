//! The cases that ship agree with their keys.

use eval::case::{self, Case, Version};
use verdict::{Index, Mark, Role, Source};

use crate::support::{BINARY, evaluate, repository_file, sandbox, sound};

fn all() -> Vec<Case> {
    let cases = case::load(&repository_file("evals"), &[]).unwrap();
    assert!(cases.len() >= 12);
    cases
}

fn sources(case: &Case, version: Version) -> Vec<Source> {
    let mut sources = case.job(version).unwrap().artifact.sources().to_vec();
    sources.extend(case.plan.iter().map(|plan| plan.source(Role::Against)));
    sources
}

fn text_at(sources: &[Source], path: &Option<String>, lines: (u32, u32), removed: bool) -> String {
    let source = sources.iter().find(|s| path.as_ref().is_none_or(|path| *path == s.path)).unwrap();
    let within = source.lines().filter(|line| {
        (lines.0..=lines.1).contains(&line.number) && (line.mark == Mark::Removed) == removed
    });
    within.map(|line| line.text).collect::<Vec<_>>().join("\n")
}

#[test]
fn every_quote_of_a_key_stands_at_its_lines() {
    for case in all() {
        let sources = sources(&case, Version::Flawed);
        let check = |path, lines, removed, quote: &str| {
            let text = text_at(&sources, path, lines, removed);
            assert!(text.contains(quote), "{}: {quote:?} is not in {text:?}", case.name);
        };
        for place in case.key.defects.iter().flat_map(|defect| defect.places()) {
            check(&place.path, place.lines, place.removed, &place.quote);
        }
        for decoy in &case.key.decoys {
            check(&decoy.answer_path, decoy.answered_at, false, &decoy.answer_quote);
            if let Some(quote) = &decoy.quote {
                check(&decoy.path, decoy.lines, false, quote);
            }
        }
    }
}

#[test]
fn every_decoy_has_a_quote_that_the_product_accepts() {
    for case in all() {
        let sources = sources(&case, Version::Flawed);
        for decoy in &case.key.decoys {
            let line = || text_at(&sources, &decoy.path, (decoy.lines.0, decoy.lines.0), false);
            let quote = verdict::Quote::new(decoy.quote.clone().unwrap_or_else(line));
            assert!(
                Index::new(sources.clone()).find(&quote).is_some(),
                "{} {}",
                case.name,
                decoy.id
            );
        }
    }
}

#[test]
fn a_twin_differs_from_its_flawed_version_and_has_the_same_name() {
    for case in all() {
        let [flawed, fixed] = [Version::Flawed, Version::Fixed].map(|v| case.job(v).unwrap());
        assert_ne!(flawed.text_hash(), fixed.text_hash(), "{}", case.name);
        assert_eq!(flawed.name, fixed.name);
    }
}

#[test]
fn an_unknown_case_is_refused_with_the_known_ones() {
    let run = sandbox(sound).run(BINARY, &["db-migraton", "--yes"]);
    assert_eq!((run.code, run.calls.len()), (2, 0));
    assert!(run.stderr.contains("db-migration"), "{}", run.stderr);
}

#[test]
fn a_repair_that_does_not_apply_is_refused() {
    let sandbox = sandbox(sound);
    sandbox.write("cases/set/orders/repairs.json", r#"[{"old": "on ", "new": ""}]"#);
    let run = evaluate(&sandbox, &["--yes"]);
    assert_eq!((run.code, run.calls.len()), (2, 0));
    assert!(run.stderr.contains("occurs 2 times"), "{}", run.stderr);
}
