//! How rulings move an objection, in a first review and in later ones.

use challenge_plans_verdict::Answer::{Confirmed, Refuted, Unsure};
use challenge_plans_verdict::Severity::{Critical, High, Low, Medium};
use challenge_plans_verdict::edit::Edit;
use challenge_plans_verdict::objection::inherit::{Changes, Earlier, Inherited, Now, inherit};
use challenge_plans_verdict::objection::{CheckedRuling, Raised, Recheck, Status, Terms};
use challenge_plans_verdict::*;

const DROP: &str = "Drop the users table";
const WATCH: &str = "Watch the error rate";
const BACKUP: &str = "Take a full backup first";
const RULE: &str = "Every plan must name an owner";
const FACT: &str = "The host keeps hourly snapshots";
const PLAN: &str =
    "# Migration plan\n1. Drop the users table on Monday.\n2. Watch the error rate.\n";

/// One version of a text, with its terms.
#[derive(Clone)]
struct Version {
    artifact: Vec<Source>,
    background: Vec<Source>,
    code: Vec<Source>,
    focus: &'static str,
    min_families: usize,
}

fn plan(text: &str) -> Version {
    let artifact = vec![Source::document("plan.md", Role::Artifact, text)];
    Version { artifact, background: vec![], code: vec![], focus: "", min_families: 2 }
}

impl Version {
    fn with(mut self, path: &str, role: Role, text: &str) -> Self {
        let list = if role == Role::Repository { &mut self.code } else { &mut self.background };
        list.push(Source::document(path, role, text));
        self
    }

    fn with_rules(self, text: &str) -> Self {
        self.with("rules.md", Role::Context, text)
    }

    fn index(&self) -> Index {
        Index::new([&self.artifact[..], &self.background].concat())
    }

    fn terms(&self) -> Terms {
        let texts = |sources: &[Source]| {
            let text = |source: &Source| source.lines().map(|line| line.text).collect::<String>();
            sources.iter().map(|source| (source.path.clone(), text(source))).collect()
        };
        let mut terms = Terms {
            background: texts(&self.background),
            files_read: texts(&self.code),
            rules_path: Some("rules.md".into()),
            ..Terms::default()
        };
        let rules = self.background.iter().filter(|source| source.path == "rules.md");
        terms.rules = rules.flat_map(Source::lines).map(|line| line.text.into()).collect();
        terms.hash = serde_json::to_string(&(self.focus, &terms.background)).unwrap();
        terms
    }

    fn anchors(&self, quotes: &[&str], changes: &Changes) -> Vec<Anchor> {
        let gone = changes.edit.deleted.iter().cloned().chain(changes.withdrawn_rules_source());
        let all = Index::new([self.index().sources(), &self.code, &Vec::from_iter(gone)].concat());
        quotes.iter().filter_map(|quote| all.find(&Quote::new(*quote))).collect()
    }

    /// By claude.
    fn objection(&self, severity: Severity, quotes: &[&str]) -> Objection {
        let raised = Raised {
            title: "No rollback".into(),
            failure: "Nothing can be restored.".into(),
            fix: String::new(),
            tag: String::new(),
            severity,
            anchors: self.anchors(quotes, &Changes::default()),
            false_quotes: Vec::new(),
        };
        Objection::new(raised, &Family::claude(), "risk")
    }

    fn rule(&self, objection: &mut Objection, (by, answer, quotes): Said, changes: &Changes) {
        let (by, evidence) = (by.parse().unwrap(), self.anchors(quotes, changes));
        let ruling =
            CheckedRuling { by, answer, severity: Critical, reason: "So.".into(), evidence };
        objection.await_ruling(self.min_families);
        objection.receive(&ruling, self.min_families, changes);
    }

    fn ruled(&self, severity: Severity, quotes: &[&str], said: Said) -> Objection {
        let mut objection = self.objection(severity, quotes);
        self.rule(&mut objection, said, &Changes::default());
        objection
    }

    fn verified(&self) -> Objection {
        self.ruled(High, &[DROP], ("gpt", Confirmed, &[DROP]))
    }

    fn inherit(&self, from: &Self, objection: &Objection) -> Inherited {
        let earlier = Earlier {
            objections: vec![("key", objection)],
            terms: Some(&from.terms()),
            edit: Edit::between(&from.artifact, &self.artifact),
            unchecked: from.artifact.clone(),
            complete_at: Some(Profile::Standard),
        };
        let now = Now {
            text: &self.index(),
            code: Some(&Index::new(self.code.clone())),
            terms: &self.terms(),
            profile: Profile::Standard,
            min_families: self.min_families,
        };
        inherit(&earlier, &now)
    }

    fn rechecked(&self, from: &Self, objection: &Objection, said: Said) -> Objection {
        let Inherited { mut open, changes, .. } = self.inherit(from, objection);
        self.rule(&mut open[0].objection, said, &changes);
        open.remove(0).objection
    }
}

/// Who rules, how, and with which quotes.
type Said<'a> = (&'a str, Answer, &'a [&'a str]);

fn state(objection: &Objection) -> &'static str {
    match objection.status() {
        Status::Live => objection.state.as_str(),
        aside => aside.as_str(),
    }
}

/// A standing that another family's answer gave, for the tests of the verdict.
pub fn standing(raised: Severity, answer: Option<Answer>, severity: Severity) -> Standing {
    let version = plan(PLAN);
    let mut objection = version.objection(raised, &[DROP]);
    objection.await_ruling(2);
    if let Some(answer) = answer {
        let evidence = version.anchors(&[WATCH], &Changes::default());
        let ruling =
            CheckedRuling { by: Family::gpt(), answer, severity, reason: String::new(), evidence };
        objection.receive(&ruling, 2, &Changes::default());
    }
    objection.standing()
}

#[test]
fn only_a_ruling_that_counts_and_has_a_true_quote_settles_an_objection() {
    let table: [(usize, Said, &str); 9] = [
        (2, ("gpt", Confirmed, &[DROP]), "verified"),
        (2, ("gpt", Refuted, &[WATCH]), "refuted"),
        (2, ("gpt", Unsure, &[]), "open"),
        (2, ("gpt", Confirmed, &["We swim to Osaka"]), "unanswered"),
        (2, ("gpt", Refuted, &["We swim to Osaka"]), "unanswered"),
        (2, ("claude", Confirmed, &[DROP]), "open"),
        (2, ("claude", Refuted, &[WATCH]), "open"),
        (1, ("claude", Confirmed, &[DROP]), "self_confirmed"),
        (1, ("claude", Refuted, &[WATCH]), "refuted"),
    ];
    for (min_families, said, expected) in table {
        let objection = Version { min_families, ..plan(PLAN) }.ruled(High, &[DROP], said);
        assert_eq!(state(&objection), expected, "{min_families} {said:?}");
        let is_advice = said.0 == "claude" && min_families == 2;
        assert_eq!(objection.is_owed(min_families), is_advice || expected == "unanswered");
    }
}

#[test]
fn the_lower_severity_holds_but_serious_stays_medium() {
    let version = plan(PLAN);
    for (raised, severity, agreed) in [
        (Critical, High, High),
        (High, Low, Medium),
        (Medium, Critical, Medium),
        (Medium, Low, Low),
    ] {
        let mut objection = version.objection(raised, &[DROP]);
        let evidence = version.anchors(&[DROP], &Changes::default());
        let (by, reason) = (Family::gpt(), String::new());
        let ruling = CheckedRuling { by, answer: Confirmed, severity, reason, evidence };
        objection.receive(&ruling, 2, &Changes::default());
        assert_eq!((objection.state, objection.severity), (State::Verified, agreed));
    }
}

#[test]
fn a_heading_or_the_objections_own_words_refute_nothing() {
    let version =
        plan(&format!("{PLAN}\nWay back again\n---\n```sh\n# restore from the snapshot\n```\n"))
            .with("notes.md", Role::Context, "## Backups and restores")
            .with("db.py", Role::Repository, "# rows are archived by a trigger");
    for (quotes, expected) in [
        (&["Migration plan"][..], "open"),
        (&["Way back again"], "open"),
        (&["Backups and restores"], "open"),
        (&[DROP], "open"),
        (&["1. Drop the users table"], "open"),
        (&["the users table", "# Migration plan"], "open"),
        (&["Drop the users table on Monday"], "refuted"),
        (&["Migration plan", WATCH], "refuted"),
        (&["restore from the snapshot"], "refuted"),
        (&["rows are archived by a trigger"], "refuted"),
    ] {
        let objection = version.ruled(Critical, &[DROP], ("gpt", Refuted, quotes));
        assert_eq!(state(&objection), expected, "{quotes:?}");
        let ruling = objection.ruling.as_ref().unwrap();
        let says_why = ruling.answer == Unsure && ruling.reason.contains("cannot settle that");
        assert_eq!(says_why, expected == "open");
    }
}

#[test]
fn a_heading_confirms_only_an_objection_that_has_a_true_quote() {
    let confirmed =
        |own, quote| state(&plan(PLAN).ruled(High, &[own], ("gpt", Confirmed, &[quote])));
    assert_eq!(confirmed("We swim to Osaka", "Migration plan"), "open");
    assert_eq!(confirmed("We swim to Osaka", DROP), "verified");
    assert_eq!(confirmed(DROP, "Migration plan"), "verified");
}

fn change(hunk: &str) -> Version {
    let text = format!(
        "commit 0123456789abcdef0123456789abcdef01234567\n\n    The gateway checks the role now\n\n\
         diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n{hunk}"
    );
    let diff = Artifact::new(ArtifactType::Diff, &[Document::new("c.diff", text)], &[]).unwrap();
    Version { artifact: diff.sources().to_vec(), background: diff.messages, ..plan("") }
}

const HUNK: &str = "@@ -1,3 +1,3 @@\n def delete(user):\n-    require_admin(user)\n+    log_request(user)\n     wipe_account(user)\n";

#[test]
fn a_removed_line_or_a_commit_message_refutes_nothing() {
    let table: [(Said, &str); 5] = [
        (("gpt", Refuted, &["require_admin(user)"]), "open"),
        (("gpt", Refuted, &["The gateway checks the role now"]), "open"),
        (("gpt", Refuted, &["require_admin(user)", "The gateway checks the role"]), "open"),
        (("gpt", Refuted, &["log_request(user)"]), "refuted"),
        (("gpt", Confirmed, &["require_admin(user)"]), "verified"),
    ];
    for (said, expected) in table {
        let objection = change(HUNK).ruled(Critical, &["wipe_account(user)"], said);
        assert_eq!(state(&objection), expected, "{said:?}");
    }
}

#[test]
fn taking_a_line_out_of_the_code_can_be_a_fix() {
    let before = change(HUNK);
    let objection =
        before.ruled(High, &["def delete(user)"], ("gpt", Confirmed, &["def delete(user)"]));
    let after = change(&HUNK.replace("+1,3", "+1,2").replace("     wipe", "-    wipe"));
    let refuted = |quote| state(&after.rechecked(&before, &objection, ("gpt", Refuted, &[quote])));
    assert_eq!(
        [refuted("wipe_account(user)"), refuted("require_admin(user)")],
        ["fixed", "verified"]
    );
}

#[test]
fn a_ruling_moves_an_earlier_finding_only_by_quoting_something_new() {
    let before = plan(PLAN);
    let edited = || plan(&format!("{PLAN}## Rollback steps\n{BACKUP}.\n"));
    let unsure = before.ruled(High, &[DROP], ("gpt", Unsure, &[]));
    let verified = before.verified();
    let with_fact = plan(PLAN).with("facts.md", Role::Context, FACT);
    let with_code = edited().with("db.py", Role::Repository, "archive_rows(table)");
    let table: [(Version, &Objection, Said, &str); 14] = [
        (plan(PLAN), &verified, ("gpt", Refuted, &[WATCH]), "verified"),
        (plan(&format!("\n{PLAN}")), &verified, ("gpt", Refuted, &[WATCH]), "verified"),
        (edited(), &verified, ("gpt", Refuted, &[WATCH]), "verified"),
        (edited(), &verified, ("gpt", Refuted, &["Rollback steps"]), "verified"),
        (edited(), &verified, ("gpt", Unsure, &[BACKUP]), "verified"),
        (edited(), &verified, ("gpt", Refuted, &[BACKUP]), "fixed"),
        (edited(), &verified, ("claude", Refuted, &[BACKUP]), "verified"),
        (
            Version { min_families: 1, ..edited() },
            &verified,
            ("claude", Refuted, &[BACKUP]),
            "fixed",
        ),
        (
            plan("# Migration plan\n2. Watch the error rate."),
            &verified,
            ("gpt", Refuted, &[DROP]),
            "fixed",
        ),
        (with_fact.clone(), &verified, ("gpt", Refuted, &[FACT]), "fixed"),
        (with_fact.clone(), &verified, ("gpt", Refuted, &[WATCH]), "verified"),
        (with_code, &verified, ("gpt", Refuted, &["archive_rows(table)"]), "fixed"),
        (with_fact, &unsure, ("gpt", Confirmed, &[FACT]), "verified"),
        (edited(), &unsure, ("gpt", Confirmed, &[DROP]), "open"),
    ];
    for (n, (now, earlier, said, expected)) in table.into_iter().enumerate() {
        assert_eq!(state(&now.rechecked(&before, earlier, said)), expected, "row {n}");
    }
}

#[test]
fn context_that_the_earlier_ruling_had_is_not_new() {
    let before = plan(PLAN).with("facts.md", Role::Context, FACT);
    let after = Version { focus: "cost", ..before.clone() };
    let objection = after.rechecked(&before, &before.verified(), ("gpt", Refuted, &[FACT]));
    assert_eq!((state(&objection), objection.recheck), ("verified", None));
}

#[test]
fn a_finding_is_rechecked_when_the_text_or_any_of_the_terms_change() {
    let before = || plan(PLAN).with("db.py", Role::Repository, "drop(table)");
    let code = |text| plan(PLAN).with("db.py", Role::Repository, text);
    for (now, is_due) in [
        (before(), false),
        (before().with("other.py", Role::Repository, "unread"), false),
        (Version { artifact: plan(&format!("{PLAN}3. Rest.")).artifact, ..before() }, true),
        (Version { focus: "cost", ..before() }, true),
        (before().with_rules(RULE), true),
        (code("archive(table)"), true),
        (plan(PLAN), true),
    ] {
        let inherited = now.inherit(&before(), &before().verified());
        assert_eq!(inherited.open[0].objection.needs_ruling(2), is_due);
    }
}

#[test]
fn a_recheck_that_only_its_own_family_answered_is_made_up_for() {
    let (before, after) = (plan(PLAN), plan(&format!("{PLAN}{BACKUP}.\n")));
    let advised = after.rechecked(&before, &before.verified(), ("claude", Refuted, &[BACKUP]));
    assert!(advised.blocks() && advised.missed_recheck());
    assert_eq!(state(&after.rechecked(&after, &advised, ("gpt", Refuted, &[BACKUP]))), "fixed");
}

#[test]
fn a_finding_ends_with_the_rule_or_step_that_it_rested_on() {
    for (path, role) in [("rules.md", Role::Context), ("issue.md", Role::Against)] {
        let before = plan(PLAN).with(path, role, RULE);
        let objection = before.ruled(High, &[DROP, RULE], ("gpt", Confirmed, &[DROP]));
        let ends = |now: Version| now.inherit(&before, &objection).ended.len();
        assert_eq!(ends(plan(PLAN)), 1);
        assert_eq!(ends(plan(PLAN).with(path, role, "Name a date")), 1);
        assert_eq!(ends(plan(PLAN).with(path, role, &format!("Name a date\n{RULE}"))), 0);
    }
}

#[test]
fn a_verifier_can_end_a_finding_that_never_quoted_its_withdrawn_rule() {
    let before = plan(PLAN).with_rules(RULE);
    let table: [(Version, Said, &str); 5] = [
        (plan(PLAN), ("gpt", Refuted, &[RULE]), "fixed"),
        (plan(PLAN), ("gpt", Refuted, &[DROP]), "fixed"),
        (plan(PLAN), ("gpt", Confirmed, &[DROP]), "verified"),
        (plan(PLAN), ("claude", Refuted, &[RULE]), "verified"),
        (
            plan(PLAN).with_rules(&format!("{RULE}\nAnd a date")),
            ("gpt", Refuted, &[DROP]),
            "verified",
        ),
    ];
    for (now, said, expected) in table {
        assert_eq!(state(&now.rechecked(&before, &before.verified(), said)), expected, "{said:?}");
    }
}

#[test]
fn a_ruling_whose_context_is_gone_is_given_afresh_and_holds_until_then() {
    let before = plan(PLAN).with("facts.md", Role::Context, FACT);
    let objection = before.ruled(High, &[DROP], ("gpt", Confirmed, &[FACT]));
    let waiting = &plan(PLAN).inherit(&before, &objection).open[0].objection;
    assert_eq!((state(waiting), waiting.recheck), ("verified", Some(Recheck::Afresh)));
    assert_eq!(state(&plan(PLAN).rechecked(&before, &objection, ("gpt", Unsure, &[]))), "open");
}

#[test]
fn a_refuted_or_fixed_objection_returns_when_its_answer_goes() {
    let (bare, safe) = (plan(PLAN), plan(&format!("{PLAN}{BACKUP}.\n")));
    let refuted = safe.ruled(High, &[DROP], ("gpt", Refuted, &[BACKUP]));
    let fixed = safe.rechecked(&bare, &bare.verified(), ("gpt", Refuted, &[BACKUP]));
    for closed in [refuted, fixed] {
        let is_owed = |now: Version| {
            now.inherit(&safe, &closed).open.iter().any(|carried| carried.objection.is_owed(2))
        };
        assert!(is_owed(plan(PLAN)));
        assert!(!is_owed(plan(&format!("{BACKUP}.\n{PLAN}"))));
        assert!(!is_owed(plan("# Migration plan\nKeep the table.")));
    }
}

#[test]
fn a_finding_returns_with_the_rule_whose_withdrawal_fixed_it() {
    let (ruled, free) = (plan(PLAN).with_rules(RULE), plan(PLAN));
    let fixed = free.rechecked(&ruled, &ruled.verified(), ("gpt", Refuted, &[RULE]));
    assert!(ruled.inherit(&free, &fixed).open[0].objection.is_owed(2));
}

#[test]
fn what_a_family_fixed_alone_is_ruled_on_again_where_two_are_needed() {
    let safe = plan(&format!("{PLAN}{BACKUP}.\n"));
    let alone = Version { min_families: 1, ..safe.clone() };
    let fixed =
        alone.rechecked(&plan(PLAN), &plan(PLAN).verified(), ("claude", Refuted, &[BACKUP]));
    let inherited = Version { focus: "two families", ..safe }.inherit(&alone, &fixed);
    assert!(inherited.open[0].objection.is_owed(2));
}

#[test]
fn a_note_needs_equal_terms_and_an_edit_that_removes_nothing() {
    let before = plan(&format!("{PLAN}{BACKUP}.\n"));
    let longer = || plan(&format!("{PLAN}{BACKUP}.\nTell the support team.\n"));
    for (n, (now, raised, ruled, quote, is_note)) in [
        (longer(), Medium, Medium, DROP, true),
        (plan(&format!("{PLAN}Take two backups.\n")), Medium, Medium, DROP, true),
        (longer(), High, Medium, DROP, false),
        (longer(), Medium, High, DROP, false),
        (longer(), Medium, Medium, "Tell the support team", false),
        (longer(), Medium, Medium, "We swim to Osaka", false),
        (plan(PLAN), Medium, Medium, DROP, false),
        (longer().with_rules(RULE), Medium, Medium, DROP, false),
        (longer().with("facts.md", Role::Context, FACT), Medium, Medium, DROP, false),
        (Version { focus: "cost", ..longer() }, Medium, Medium, DROP, false),
    ]
    .into_iter()
    .enumerate()
    {
        let changes = now.inherit(&before, &before.verified()).changes;
        let mut objection = now.objection(raised, &[quote]);
        let (by, evidence) = (Family::gpt(), now.anchors(&[DROP], &changes));
        let ruling = CheckedRuling {
            by,
            answer: Confirmed,
            severity: ruled,
            reason: String::new(),
            evidence,
        };
        objection.receive(&ruling, 2, &changes);
        objection.note_if_minor(&changes);
        assert_eq!(objection.status() == Status::Note, is_note, "row {n}");
        if is_note {
            assert_eq!(now.inherit(&now, &objection).open.len(), 1);
            assert!(now.clone().with_rules(RULE).inherit(&now, &objection).open.is_empty());
        }
    }
}

#[test]
fn reviewers_may_raise_again_whatever_an_edit_could_have_made_worse() {
    let before = plan(PLAN);
    let is_known = |now: Version, objection: &Objection| {
        let Inherited { open, changes, .. } = now.inherit(&before, objection);
        changes.makes_known(&open[0].objection)
    };
    let (low, blocking) = (before.objection(Low, &[DROP]), before.verified());
    let on_its_line = || plan(&PLAN.replace("Monday", "the live server"));
    assert!(is_known(plan(&format!("{PLAN}3. Rest.")), &low));
    assert!(!is_known(on_its_line(), &low) && is_known(on_its_line(), &blocking));
    assert!(!is_known(plan(PLAN).with_rules(RULE), &low));
}
