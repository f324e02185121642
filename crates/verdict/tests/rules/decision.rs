use challenge_plans_verdict::Severity::{Critical, High, Low, Medium};
use challenge_plans_verdict::Verdict::*;
use challenge_plans_verdict::*;

use crate::objections::standing;

fn by_gpt(answer: Answer, raised: Severity, severity: Severity) -> Standing {
    standing(raised, Some(answer), severity)
}

fn unanswered(raised: Severity) -> Standing {
    standing(raised, None, raised)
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
fn each_standing_and_check_gives_its_verdict() {
    let ledger = read_by(&[Family::claude(), Family::gpt()]);
    for (standing, expected) in [
        (by_gpt(Answer::Confirmed, High, High), RequestChanges),
        (unanswered(High), Inconclusive),
        (by_gpt(Answer::Unsure, High, Low), Discuss),
        (by_gpt(Answer::Confirmed, High, Low), Discuss),
        (unanswered(Medium), ApproveWithUnverifiedTimeouts),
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
fn credit_covers_only_unchanged_lines_and_only_so_much_edit() {
    let both = [Family::claude(), Family::gpt()];
    assert_eq!(read_by(&both[..1]).credit(2, Profile::Standard), None);
    let credit = read_by(&both).credit(2, Profile::Standard).unwrap();
    assert_eq!(credit.after_edit(1, 1000, Profile::Deep), None);
    let credit = credit.after_edit(300, 1000, Profile::Standard).unwrap();

    let mut ledger = Ledger::with_credit(10, credit, &[2..4, 8..10]);
    for family in &both {
        ledger.owe(family.as_str());
        ledger.settle(family.as_str(), 2..4, family.clone());
    }
    ledger.settle("gpt", 8..10, Family::gpt());
    assert_eq!(decide(&facts(&ledger)), Reason::Unreviewed(vec!["claude".into()]));
    ledger.settle("claude", 8..10, Family::gpt());
    assert_eq!(decide(&facts(&ledger)), Reason::FamiliesFailed(1));
    ledger.settle("claude", 8..10, Family::claude());
    assert_eq!((decide(&facts(&ledger)).verdict(), ledger.credited_lines()), (Approve, 6));

    let next = ledger.credit(2, Profile::Standard).unwrap();
    let holds = |edited| next.after_edit(edited, 1000, Profile::Fast).is_some();
    assert!(holds(100) && !holds(101));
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
