//! The verdict's reason and the next step, a sentence each.

use record::words::{count, list};
use record::{Convergence, Finding, Objection, Review, Status};
use verdict::{CheckStatus, Exclusion, Reason, Severity, State};

use super::obstacles;

const RESUME: &str = "Run again: calls that finished are not paid for twice.";

pub(super) fn explain(reason: &Reason, review: &Review) -> (String, String) {
    let with = |test: &dyn Fn(&Objection) -> bool| -> Vec<&Finding> {
        let counts = |objection: &Objection| objection.status() == Status::Live && test(objection);
        review.findings.iter().filter(|finding| finding.objections().any(counts)).collect()
    };
    let confirmed = |findings: &[&Finding], what: &str| {
        let by_another =
            findings.iter().all(|finding| finding.objections().any(|o| o.state == State::Verified));
        let by =
            if by_another { "a second model family" } else { "a second look from the same family" };
        format!("{}, confirmed by {by}.", count(findings.len(), what))
    };
    let commands = |test: fn(CheckStatus) -> bool| {
        let chosen = review.checks.iter().filter(|check| test(check.status));
        list(&chosen.map(|check| format!("`{}`", check.command)).collect::<Vec<_>>())
    };
    let families = list(&review.families);
    let needed = review.min_families;
    let is_alone = review.families.len() == 1 && needed > 1;
    let clear_obstacles = obstacles::next_step(review);
    let (reason, next_step): (String, &str) = match reason {
        Reason::SeriousVerified => {
            let found = with(&|o| o.state.is_confirmed() && o.severity.is_serious());
            (confirmed(&found, "serious problem"), &clear_obstacles)
        }
        Reason::MediumVerified => {
            let found = with(&|o| o.state.is_confirmed() && o.severity == Severity::Medium);
            (confirmed(&found, "medium problem"), &clear_obstacles)
        }
        Reason::SeriousOpen => {
            let found = with(&|o| o.state == State::Open && o.severity.is_serious());
            let found = count(found.len(), "serious objection");
            let reason = match is_alone {
                true => format!("Only {families} reviewed it. It raised {found}, unconfirmed."),
                false => format!("{found} that no other family could confirm or refute."),
            };
            (reason, &clear_obstacles)
        }
        Reason::CheckFailed => (
            format!("{} failed.", commands(|status| status == CheckStatus::Failed)),
            &clear_obstacles,
        ),
        Reason::NothingDone => (
            "The change is empty, so no step of the plan is done.".into(),
            "Make the change, or check which commits are compared.",
        ),
        Reason::PastDeadline => {
            ("The deadline passed before the review was complete.".into(), RESUME)
        }
        Reason::Unreviewed(_) | Reason::FamiliesFailed(_) if review.families.is_empty() => (
            "No reviewer answered.".into(),
            "Deal with the failures listed, or see `challenge-plans doctor`, then run again.",
        ),
        Reason::Unreviewed(_) if !review.coverage.unread.is_empty() => (
            format!(
                "Only {} of {} lines were read.",
                review.coverage.lines_read, review.coverage.lines
            ),
            RESUME,
        ),
        Reason::Unreviewed(personas) => {
            (format!("No complete review arrived for {}.", list(personas)), RESUME)
        }
        Reason::FilesUnread => {
            let unread: Vec<_> = review.withheld().filter(|file| file.reason.is_unread()).collect();
            let what = match &unread[..] {
                [only] => only.path.clone(),
                several => count(several.len(), "file"),
            };
            let next_step = if unread.iter().any(|file| file.reason == Exclusion::Unreadable) {
                "Make it plain text, or check it yourself and pass --exclude."
            } else {
                "Name it too (`diff -ruN` shows new files), or pass --exclude."
            };
            (format!("Nobody could read {what}."), next_step)
        }
        Reason::StepsUnjudged(steps) => {
            (format!("{} of the earlier document went unjudged.", count(*steps, "step")), RESUME)
        }
        Reason::SeriousUnanswered => {
            let found = with(&|o| o.state == State::Unanswered && o.severity.is_serious());
            (
                format!(
                    "{} got no ruling from a verifier.",
                    count(found.len(), "serious objection")
                ),
                RESUME,
            )
        }
        Reason::CheckInOtherTree => (
            format!(
                "{} passed in the working tree, which differs from what was reviewed.",
                commands(|status| status == CheckStatus::OtherTree)
            ),
            "Stash or stage the other files, or check the commit out with `git worktree add`, then run again.",
        ),
        Reason::CheckUnfinished => {
            let unfinished =
                commands(|status| matches!(status, CheckStatus::TimedOut | CheckStatus::Errored));
            (
                format!("{unfinished} did not finish."),
                "Check the command or raise --verify-timeout, then run again.",
            )
        }
        Reason::FamiliesFailed(read) => (
            format!(
                "Through failures, only {read} of the {needed} model families needed read all of it."
            ),
            RESUME,
        ),
        Reason::AllExcluded => {
            ("Every changed file is excluded from review.".into(), "Check those files yourself.")
        }
        Reason::TooFewReady(_) if is_alone => {
            let found = match with(&|_| true).len() {
                0 if review.findings.is_empty() => "found nothing".to_owned(),
                0 => "found nothing that still counts".to_owned(),
                lesser => format!("raised {}, unconfirmed", count(lesser, "lesser objection")),
            };
            (
                format!("Only {families} reviewed it. It {found}."),
                "That is one family's opinion, so the decision is yours.",
            )
        }
        Reason::TooFewReady(_) => (
            format!(
                "Nothing serious stands, but only {families} reviewed it, and {needed} model families are needed."
            ),
            "Decide for yourself, or see `challenge-plans doctor`.",
        ),
        Reason::Unconverged if review.convergence == Convergence::RoundFailed => {
            (format!("Round {} failed, so the review did not converge.", review.rounds), RESUME)
        }
        Reason::Unconverged => (
            format!("Round {} still found something new.", review.rounds),
            "Weigh the findings, then run again.",
        ),
        Reason::NotReadWhole => (
            format!(
                "It was too long to read whole, so conflicts between its {} parts may be missed.",
                review.coverage.parts
            ),
            "Check how the parts fit together, or use a model with a larger context.",
        ),
        Reason::MediumUnanswered(_) => {
            let found = with(&|o| o.state == State::Unanswered);
            (
                format!(
                    "Nothing serious stands, but {} got no ruling.",
                    count(found.len(), "medium objection")
                ),
                "Go ahead, or run again to have them checked.",
            )
        }
        Reason::Clean(_) => {
            (format!("Nothing that needs a change survived review by {families}."), "Go ahead.")
        }
    };
    (reason, next_step.into())
}
