//! Which runs reproduce a finding, and what a ruling on them moves.

use challenge_plans_verdict::objection::inherit::Changes;
use challenge_plans_verdict::objection::{CheckedRuling, Raised};
use challenge_plans_verdict::proof::Ending::{Failed, Passed, Stopped};
use challenge_plans_verdict::proof::Shortfall::*;
use challenge_plans_verdict::proof::*;
use challenge_plans_verdict::*;

#[test]
fn only_steady_runs_that_observe_a_difference_reproduce() {
    let (bad, good, long) = ((Failed, "1"), (Passed, "2"), "9".repeat(2001));
    for (runs, wanted) in [
        (&[bad, good, bad, good][..], None),
        (&[(Failed, "\n"), good], Some(NoWitnessOnChange)),
        (&[bad, (Passed, "")], Some(NoWitnessWithFix)),
        (&[good], Some(PassesOnChange)),
        (&[bad, (Failed, "2")], Some(FailsWithFix)),
        (&[bad, (Passed, "1")], Some(SameWitness)),
        (&[bad, good, (Failed, "3")], Some(Flaky)),
        (&[bad, good, bad, (Failed, "2")], Some(Flaky)),
        (&[(Failed, &long)], Some(LongWitness)),
        (&[(Stopped(Limit::Time), "1")], Some(Shortfall::Stopped(Limit::Time))),
    ] {
        let observe =
            |&(ending, witness): &(Ending, &str)| Observation { ending, witness: witness.into() };
        assert_eq!(shortfall(&runs.iter().map(observe).collect::<Vec<_>>()), wanted, "{runs:?}");
    }
}

#[test]
fn a_test_has_a_plain_path_and_a_fix_keeps_to_source() {
    for path in ["tests/test_a.py", "src/a.spec.ts", "tests/a.rs", "a_test.go", "src/ATest.java"] {
        assert!(is_runnable_test(path) && !is_fixable(path), "{path}");
    }
    let unsafe_paths = [
        "../test_a.py",
        "/test_a.py",
        "tests/../test_a.py",
        "-x/test_a.py",
        "tests/a b.py",
        "tests/$(a).py",
    ];
    for path in unsafe_paths.into_iter().chain(["src/a.py", "tests/conftest.py", "tests/a.toml"]) {
        assert!(!is_runnable_test(path), "{path}");
    }
    for path in
        ["conftest.py", "Cargo.toml", "package.json", "vitest.config.ts", "build.rs", "Makefile"]
    {
        assert!(!is_fixable(path), "{path}");
    }
    for path in ["src/click/testing.py", "src/werkzeug/test.py", "src/latest.rs", "index.js"] {
        assert!(is_fixable(path), "{path}");
    }
}

#[test]
fn only_another_familys_quoted_agreement_moves_an_objection() {
    let line = "return total * 100";
    let index = Index::new(vec![Source::document("pay.py", Role::Artifact, line)]);
    let evidence = Vec::from_iter(index.find(&Quote::new(line)));
    let raised = Raised {
        title: "Overcharges".into(),
        failure: "It charges a hundredfold.".into(),
        fix: String::new(),
        tag: String::new(),
        severity: Severity::High,
        anchors: evidence.clone(),
        false_quotes: Vec::new(),
    };
    let open = Objection::new(raised, &Family::claude(), "correctness");
    let agreed = CheckedRuling {
        by: Family::gpt(),
        answer: Answer::Confirmed,
        severity: Severity::High,
        reason: String::new(),
        evidence,
    };
    let after = |objection: &Objection, ruling: CheckedRuling| {
        let mut objection = objection.clone();
        objection.receive_reproduction(&ruling, 2);
        objection
    };
    let mut unsure = open.clone();
    unsure.receive(
        &CheckedRuling { answer: Answer::Unsure, ..agreed.clone() },
        2,
        &Changes::default(),
    );
    let verified = after(&unsure, agreed.clone());
    assert!(verified.state == State::Verified && verified.blocks());
    for ruling in [
        CheckedRuling { by: Family::claude(), ..agreed.clone() },
        CheckedRuling { evidence: Vec::new(), ..agreed.clone() },
        CheckedRuling { answer: Answer::Refuted, ..agreed.clone() },
        CheckedRuling { answer: Answer::Unsure, ..agreed.clone() },
    ] {
        assert_eq!(after(&unsure, ruling.clone()), unsure);
        assert_eq!(after(&verified, ruling), verified);
    }
    assert_eq!(after(&verified, CheckedRuling { severity: Severity::Low, ..agreed }), verified);
}
