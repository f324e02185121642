use std::time::Duration;

use challenge_plans_project::ProjectFiles;
use challenge_plans_project::reviewers::{self, Origin, Reviewers};
use verdict::{ArtifactType, Family};

use crate::folder::{Folder, assert_says};

fn load(files: &[(&str, &str)]) -> Reviewers {
    let folder = Folder::new();
    for (path, text) in files {
        folder.write(path, text);
    }
    Reviewers::load(&folder.path().join("user"), &ProjectFiles::working(folder.path()))
}

#[test]
fn six_are_shipped_and_found_by_name_or_alias() {
    let all = load(&[]);
    let names: Vec<_> = all.usable().map(|reviewer| reviewer.name.as_str()).collect();
    assert_eq!(
        names,
        ["contrarian", "end-user", "proofreader", "regulator", "security-auditor", "vc-skeptic"]
    );
    assert_eq!(all.find("Security").unwrap().name, "security-auditor");
    assert!(!all.find("vc-skeptic").unwrap().reviews(ArtifactType::Diff));
    assert!(all.find("regulator").unwrap().reviews(ArtifactType::Diff));
    assert_says(all.find("vc-sceptic").unwrap_err(), &["did you mean `vc-skeptic`?", "regulator"]);
}

#[test]
fn the_project_beats_the_user_who_beats_us() {
    let all = load(&[
        (
            ".challenge-plans/reviewers/DBA.YML",
            "prompt: project\nfamily: codex\ntimeout: 1h\ntags: [lock]",
        ),
        ("user/reviewers/a.yaml", "name: dba\nprompt: user"),
        ("user/reviewers/regulator.yaml", "prompt: user\ntimeout: 1h"),
        ("user/reviewers/README.md", "Not a reviewer"),
    ]);
    let dba = all.find("dba").unwrap();
    assert_eq!(dba.origin, Origin::Project(".challenge-plans/reviewers/DBA.YML".into()));
    assert_eq!((&dba.family, dba.timeout), (&Some(Family::gpt()), Some(Duration::from_secs(600))));
    assert_says(dba.notes.join("\n"), &["cut to 600 s", "replaces another `dba`"]);
    let regulator = all.find("regulator").unwrap();
    assert_eq!(
        (regulator.prompt.as_str(), regulator.timeout),
        ("user", Some(Duration::from_secs(3600)))
    );
    assert_eq!((all.usable().count(), all.broken().count()), (7, 0));
}

#[test]
fn a_broken_file_fails_only_those_who_ask_for_it() {
    let all = load(&[
        (".challenge-plans/reviewers/a.yaml", "name: regulator\npromt: x"),
        (".challenge-plans/reviewers/dba.yaml", "prompt: [unclosed"),
        (".challenge-plans/reviewers/blank.yaml", "prompt: ' '"),
        (".challenge-plans/reviewers/two words.yaml", "prompt: x"),
    ]);
    assert_eq!(all.broken().count(), 4);
    all.find("contrarian").unwrap();
    assert_says(all.find("regulator").unwrap_err(), &["a.yaml:2", "did you mean `prompt`?"]);
    assert_says(all.find("dba").unwrap_err(), &["dba.yaml:1"]);
    assert_says(all.find("blank").unwrap_err(), &["the prompt is empty"]);
    assert_says(all.find("two words").unwrap_err(), &["add `name`"]);
}

#[test]
fn evaluators_load_as_they_are() {
    let flat = "name: deep\ndescription: D\nmodel: o3-mini\napi_key_env: OPENAI_API_KEY\nprompt: flat {content}\n\
                output_suffix: D\naliases: d\nfallback_model: gpt-4o\n_meta: {version: 1.0}";
    let nested =
        "name: wide\nprompt: p\naliases: [w, ww]\nmodel_requirement: {family: gemini, tier: pro}";
    let all = load(&[
        (".adversarial/evaluators/a/evaluator.yml", "name: deep\nprompt: nested"),
        (".adversarial/evaluators/google/wide/evaluator.yml", nested),
        (".adversarial/evaluators/google/index.yml", "not: an evaluator"),
        (".adversarial/evaluators/z.yml", flat),
        (".adversarial/evaluators/c.yml", "name: c\nprompt: p\nmodel: bedrock/anthropic.claude-3"),
        (".adversarial/evaluators/u.yml", "name: u\nprompt: p\nmodel: ollama/phi4"),
    ]);
    assert_eq!(all.broken().count(), 0);
    let deep = all.find("d").unwrap();
    assert_eq!(
        (deep.prompt.as_str(), &deep.family),
        ("flat (the text under review)", &Some(Family::gpt()))
    );
    assert_says(
        deep.notes.join("\n"),
        &["`api_key_env` is ignored", "`fallback_model` is ignored"],
    );
    assert_eq!(all.find("ww").unwrap().family, Some(Family::gemini()));
    assert_eq!(all.find("c").unwrap().family, Some(Family::claude()));
    assert_says(&all.find("u").unwrap().notes[0], &["`ollama/phi4` is unknown"]);
}

#[test]
fn blank_rules_are_no_rules() {
    let folder = Folder::new();
    let rules = || reviewers::rules(&ProjectFiles::working(folder.path())).unwrap();
    assert_eq!(rules(), None);
    folder.write(reviewers::RULES_FILE, "\n");
    assert_eq!(rules(), None);
    folder.write(reviewers::RULES_FILE, "No Friday releases.");
    assert_eq!(rules().unwrap(), "No Friday releases.");
}
