use challenge_plans_verdict::dismissal::{Dismissal, QuotedText, ReadFile, Wording};
use challenge_plans_verdict::objection::{Objection, Raised};
use challenge_plans_verdict::{Index, Quote, Role, Severity, Source};

use Severity::{Critical, High, Low, Medium};

const LINE: &str = "1. Delete every row in the orders table of the staging copy.";
const QUOTE: &str = "Delete every row in the orders table";
const CODE: &str = "const KEEP_BACKUPS: bool = false;";
const SAID: [&str; 2] = ["Orders are deleted with no backup", "A mistake cannot be undone."];
const REWORDED: [&str; 2] = ["No backup before orders are deleted", "Mistakes cannot be undone."];
const IN_PRODUCTION: [&str; 2] = ["Production orders are deleted with no backup", SAID[1]];
const ANOTHER: [&str; 2] = ["Orders are deleted with no lock", "A writer adds rows meanwhile."];

fn index(plan: &str) -> Index {
    let code = Source::document("db.rs", Role::Repository, CODE);
    Index::new(vec![Source::document("plan.md", Role::Artifact, plan), code])
}

fn objection(
    plan: &str,
    [title, failure]: [&str; 2],
    severity: Severity,
    quotes: &[&str],
) -> Objection {
    let anchors = quotes.iter().map(|quote| index(plan).find(&Quote::new(*quote)).unwrap());
    let raised = Raised {
        title: title.into(),
        failure: failure.into(),
        fix: String::new(),
        tag: "no_fallback".into(),
        severity,
        anchors: anchors.collect(),
        false_quotes: Vec::new(),
    };
    Objection::new(raised, &"claude".parse().unwrap(), "risk")
}

fn dismissal(of: &Objection) -> Dismissal {
    let quoted = |role| {
        let passages = of.passages.iter().filter(move |passage| passage.role == role);
        passages.map(|passage| QuotedText {
            file: passage.path.clone(),
            line: passage.lines[0].number,
            occurrence: passage.occurrence,
            text: passage.text(),
            lines_hash: passage.lines_hash.clone(),
        })
    };
    let wording = Wording {
        title: of.title.clone(),
        failure: of.failure.clone(),
        tag: of.tag.clone(),
        severity: Some(of.severity),
        raised_severity: None,
        quotes: quoted(Role::Artifact).collect(),
        code: quoted(Role::Repository).collect(),
        file: None,
    };
    Dismissal { key: "k".into(), reason: "r".into(), date: "d".into(), objections: vec![wording] }
}

fn covers(dismissal: &Dismissal, plan: &str, said: [&str; 2], severity: Severity) -> bool {
    let objection = objection(plan, said, severity, &[QUOTE]);
    dismissal.applicable(&index(plan), None).iter().any(|known| known.covers(&objection))
}

#[test]
fn it_covers_the_same_problem_on_an_unchanged_line_at_no_higher_severity() {
    let dismissal = dismissal(&objection(LINE, SAID, Medium, &[QUOTE]));
    let moved = format!("1. Warn support.\n  {}", LINE.replace("1.", "2."));
    let edited = LINE.replace("staging copy", "production database");
    for (plan, said, severity, is_covered) in [
        (LINE, SAID, Medium, true),
        (LINE, SAID, Low, true),
        (&moved, REWORDED, Medium, true),
        (LINE, SAID, High, false),
        (LINE, ANOTHER, Medium, false),
        (&edited, SAID, Medium, false),
    ] {
        assert_eq!(
            covers(&dismissal, plan, said, severity),
            is_covered,
            "{plan} {said:?} {severity}"
        );
    }
}

#[test]
fn an_edit_anywhere_in_a_very_long_line_ends_it() {
    let long = format!("{LINE}{} Only staging.", " And more.".repeat(1000));
    let dismissal = dismissal(&objection(&long, SAID, Medium, &[QUOTE]));
    assert!(covers(&dismissal, &long, SAID, Medium));
    assert!(!covers(&dismissal, &long.replace("Only staging", "Everywhere"), SAID, Medium));
}

#[test]
fn a_severity_that_a_verifier_lowered_is_allowed_only_in_the_very_same_words() {
    let mut dismissal = dismissal(&objection(LINE, SAID, Medium, &[QUOTE]));
    dismissal.objections[0].raised_severity = Some(High);
    assert!(covers(&dismissal, LINE, SAID, High));
    assert!(!covers(&dismissal, LINE, REWORDED, High));
}

#[test]
fn an_entry_of_format_1_covers_its_own_finding_and_no_graver_or_edited_one() {
    let mut dismissal = dismissal(&objection(LINE, SAID, Medium, &[QUOTE]));
    dismissal.objections[0].severity = None;
    dismissal.objections[0].quotes[0].lines_hash = None;
    let edited = LINE.replace("staging copy", "production database");
    for (plan, said, severity, is_covered) in [
        (LINE, SAID, Critical, true),
        (LINE, REWORDED, High, true),
        (LINE, REWORDED, Critical, false),
        (LINE, ANOTHER, Low, false),
        (&edited, IN_PRODUCTION, High, false),
    ] {
        assert_eq!(
            covers(&dismissal, plan, said, severity),
            is_covered,
            "{plan} {said:?} {severity}"
        );
    }
}

#[test]
fn it_follows_the_code_that_it_quotes() {
    for quotes in [&[QUOTE, CODE][..], &[CODE]] {
        let objection = objection(LINE, SAID, Medium, quotes);
        let dismissal = dismissal(&objection);
        let with_code = |code: Option<String>| {
            let read: ReadFile = &|_| code.as_deref().map(Into::into);
            dismissal.applicable(&index(LINE), Some(read)).iter().any(|d| d.covers(&objection))
        };
        assert!(with_code(Some(format!("// Moved down.\n{CODE}"))));
        assert!(!with_code(Some(format!("{CODE} // in production too"))));
        assert!(!with_code(None));
    }
}
