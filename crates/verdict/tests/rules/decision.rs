use challenge_plans_verdict::Severity::{Critical, High, Low, Medium};
use challenge_plans_verdict::Verdict::*;
use challenge_plans_verdict::*;

fn ruled(
    by: Family,
    answer: Answer,
    raised: Severity,
    severity: Severity,
    quote: &str,
    min: usize,
) -> Standing {
    let index = Index::new(vec![Source::document("p", Role::Artifact, "Drop the users table.")]);
    let evidence = index.find(&Quote::new(quote)).into_iter().collect();
    Standing::ruled(&Family::claude(), raised, &Ruling { by, answer, severity, evidence }, min)
}

fn by_gpt(answer: Answer, raised: Severity, severity: Severity) -> Standing {
    ruled(Family::gpt(), answer, raised, severity, "Drop the users table", 2)
}

fn read_by(families: &[Family]) -> Ledger {
    let mut ledger = Ledger::new(10);
    families.iter().for_each(|family| ledger.settle(family.as_str(), 0..10, family.clone()));
    ledger
}

fn facts(ledger: &Ledger) -> Facts<'_> {
    Facts {
        ledger,
        standings: &[],
        checks: &[],
        min_families: 2,
        ready_families: 2,
        nothing_done: false,
        all_excluded: false,
        unread_files: 0,
        unjudged_steps: 0,
        past_deadline: false,
        unconverged: false,
        is_document: true,
    }
}

#[test]
fn confirming_and_refuting_both_need_a_true_quote() {
    for answer in [Answer::Confirmed, Answer::Refuted] {
        assert_eq!(
            ruled(Family::gpt(), answer, High, High, "We swim to Osaka", 2),
            Standing::unanswered(High)
        );
    }
}

#[test]
fn a_family_never_verifies_itself() {
    let own =
        |answer, min| ruled(Family::claude(), answer, High, High, "Drop the users table", min);
    assert_eq!(own(Answer::Confirmed, 2), Standing::open(High));
    assert_eq!(own(Answer::Refuted, 2), Standing::open(High));
    assert_eq!(own(Answer::Confirmed, 1).established(), Some((State::SelfConfirmed, High)));
    assert_eq!(Standing::kept(State::Verified, High).established(), None);
}

#[test]
fn the_lower_severity_holds_but_serious_stays_medium() {
    for (raised, ruled, agreed) in [
        (Critical, High, High),
        (High, Low, Medium),
        (Medium, Critical, Medium),
        (Medium, Low, Low),
    ] {
        assert_eq!(
            by_gpt(Answer::Confirmed, raised, ruled).established(),
            Some((State::Verified, agreed))
        );
    }
}

#[test]
fn each_standing_and_check_gives_its_verdict() {
    let ledger = read_by(&[Family::claude(), Family::gpt()]);
    for (standing, expected) in [
        (by_gpt(Answer::Confirmed, High, High), RequestChanges),
        (Standing::kept(State::Verified, High), RequestChanges),
        (Standing::unanswered(High), Inconclusive),
        (by_gpt(Answer::Unsure, High, Low), Discuss),
        (by_gpt(Answer::Confirmed, High, Low), Discuss),
        (Standing::unanswered(Medium), ApproveWithUnverifiedTimeouts),
        (by_gpt(Answer::Unsure, Medium, Medium), Approve),
        (by_gpt(Answer::Refuted, Critical, Critical), Approve),
    ] {
        assert_eq!(
            decide(&Facts { standings: &[standing], ..facts(&ledger) }).verdict(),
            expected,
            "{standing:?}"
        );
    }
    use CheckStatus::*;
    for (check, expected) in [
        (Passed, Approve),
        (Failed, RequestChanges),
        (TimedOut, Inconclusive),
        (Errored, Inconclusive),
    ] {
        assert_eq!(decide(&Facts { checks: &[check], ..facts(&ledger) }).verdict(), expected);
    }
}

#[test]
fn a_silent_persona_or_an_unread_part_prevents_approval() {
    let mut ledger = read_by(&[Family::claude(), Family::gpt()]);
    ledger.owe("risk");
    assert_eq!(decide(&facts(&ledger)), Reason::Unreviewed(vec!["risk".into()]));
    ledger.settle("risk", 0..4, Family::gpt());
    ledger.settle("risk", 5..10, Family::gpt());
    assert_eq!(decide(&facts(&ledger)).verdict(), Inconclusive);
    ledger.settle("risk", 4..5, Family::claude());
    assert_eq!(decide(&facts(&ledger)).verdict(), Approve);
    assert_eq!(decide(&facts(&Ledger::new(10))).verdict(), Inconclusive);
}

#[test]
fn one_family_is_a_failure_only_if_two_were_ready() {
    let mut ledger = read_by(&[Family::claude()]);
    assert_eq!(decide(&Facts { ready_families: 1, ..facts(&ledger) }), Reason::TooFewReady(1));
    assert_eq!(decide(&Facts { min_families: 1, ..facts(&ledger) }).verdict(), Approve);
    ledger.settle("claude", 0..5, Family::gpt());
    assert_eq!(decide(&facts(&ledger)), Reason::FamiliesFailed(1));
}

#[test]
fn gates_pass_the_documented_verdicts() {
    use Verdict::{Approve, ApproveWithUnverifiedTimeouts, Discuss};
    let passing = |enforce, strict, allow_discuss| {
        let gate = Gate { enforce, strict, allow_discuss };
        Verdict::ALL.iter().copied().filter(|&verdict| gate.passes(verdict)).collect::<Vec<_>>()
    };
    assert_eq!(passing(false, false, false), Verdict::ALL);
    assert_eq!(passing(true, false, false), [ApproveWithUnverifiedTimeouts, Approve]);
    assert_eq!(passing(false, true, false), [Approve]);
    assert_eq!(passing(true, false, true), [Discuss, ApproveWithUnverifiedTimeouts, Approve]);
}
