//! The verdict: the first rule that applies. No model chooses it.

use crate::{Ledger, Quorum, Severity, Standing, State, Verdict};

crate::words! {
    /// How a `--verify` command ended.
    CheckStatus {
        Passed = "passed",
        Failed = "failed",
        /// It could not be started.
        Errored = "errored",
        TimedOut = "timed_out",
        /// It passed, but on other files than those under review.
        OtherTree = "other_tree",
    }
}

/// Everything that the verdict depends on.
#[derive(Debug, Clone)]
pub struct Facts<'a> {
    pub ledger: &'a Ledger,
    /// Of the objections that count: not dismissed, not fixed, and no notes.
    pub standings: &'a [Standing],
    pub checks: &'a [CheckStatus],
    pub min_families: usize,
    pub ready_families: usize,
    /// A change that is held to a plan is empty.
    pub nothing_done: bool,
    /// Every changed file was excluded, so no review is owed.
    pub all_excluded: bool,
    /// Files that should have been read, and whose text nobody could be shown.
    pub unread_files: usize,
    /// Steps of the earlier document that nobody judged.
    pub unjudged_steps: usize,
    pub past_deadline: bool,
    /// A deep review ended without a complete round that found nothing new.
    pub unconverged: bool,
    /// Parts of a document depend on each other, as the files of a diff need not.
    pub is_document: bool,
}

/// Why the verdict is what it is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reason {
    SeriousVerified,
    CheckFailed,
    NothingDone,
    PastDeadline,
    Unreviewed(Vec<String>),
    FilesUnread,
    StepsUnjudged(usize),
    SeriousUnanswered,
    CheckUnfinished,
    CheckInOtherTree,
    FamiliesFailed(usize),
    SeriousOpen,
    MediumVerified,
    AllExcluded,
    TooFewReady(usize),
    Unconverged,
    NotReadWhole,
    MediumUnanswered(Quorum),
    Clean(Quorum),
}

impl Reason {
    pub fn verdict(&self) -> Verdict {
        use Reason::*;
        match self {
            SeriousVerified | CheckFailed | NothingDone => Verdict::RequestChanges,
            PastDeadline | Unreviewed(_) | FilesUnread | StepsUnjudged(_) | SeriousUnanswered
            | CheckUnfinished | CheckInOtherTree | FamiliesFailed(_) => Verdict::Inconclusive,
            SeriousOpen | MediumVerified | AllExcluded | TooFewReady(_) | Unconverged
            | NotReadWhole => Verdict::Discuss,
            MediumUnanswered(_) => Verdict::ApproveWithUnverifiedTimeouts,
            Clean(_) => Verdict::Approve,
        }
    }
}

pub fn decide(facts: &Facts) -> Reason {
    let any = |test: fn(State, Severity) -> bool| {
        facts.standings.iter().map(|s| s.weight()).any(|(state, severity)| test(state, severity))
    };
    let checked = |status| facts.checks.contains(&status);
    let (unfinished, families) = (facts.ledger.unfinished(), facts.ledger.families());
    let lacks_family = !facts.ledger.has_families(facts.min_families, facts.ready_families);
    let owed = !facts.all_excluded;
    let rules = [
        (facts.standings.iter().any(|standing| standing.blocks()), Reason::SeriousVerified),
        (checked(CheckStatus::Failed), Reason::CheckFailed),
        (facts.nothing_done, Reason::NothingDone),
        (facts.past_deadline, Reason::PastDeadline),
        (owed && !unfinished.is_empty(), Reason::Unreviewed(unfinished)),
        (facts.unread_files > 0, Reason::FilesUnread),
        (facts.unjudged_steps > 0, Reason::StepsUnjudged(facts.unjudged_steps)),
        (any(|state, s| state == State::Unanswered && s.is_serious()), Reason::SeriousUnanswered),
        (checked(CheckStatus::TimedOut) || checked(CheckStatus::Errored), Reason::CheckUnfinished),
        (checked(CheckStatus::OtherTree), Reason::CheckInOtherTree),
        (owed && lacks_family, Reason::FamiliesFailed(families)),
        (any(|state, s| state == State::Open && s.is_serious()), Reason::SeriousOpen),
        (any(|state, s| state.is_confirmed() && s == Severity::Medium), Reason::MediumVerified),
        (facts.all_excluded, Reason::AllExcluded),
        (facts.unconverged, Reason::Unconverged),
        (facts.is_document && !facts.ledger.was_read_whole(), Reason::NotReadWhole),
    ];
    if let Some((_, reason)) = rules.into_iter().find(|rule| rule.0) {
        return reason;
    }
    match facts.ledger.quorum(facts.min_families) {
        None => Reason::TooFewReady(facts.ready_families),
        Some(quorum) if any(|state, s| state == State::Unanswered && s == Severity::Medium) => {
            Reason::MediumUnanswered(quorum)
        }
        Some(quorum) => Reason::Clean(quorum),
    }
}

/// Which verdicts fail a command.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Gate {
    pub enforce: bool,
    /// Unanswered medium objections fail too. It implies `enforce`.
    pub strict: bool,
    pub allow_discuss: bool,
}

impl Gate {
    pub fn is_on(self) -> bool {
        self.enforce || self.strict
    }

    pub fn passes(self, verdict: Verdict) -> bool {
        match verdict {
            _ if !self.is_on() => true,
            Verdict::SchemaInvalid | Verdict::RequestChanges | Verdict::Inconclusive => false,
            Verdict::Discuss => self.allow_discuss,
            Verdict::ApproveWithUnverifiedTimeouts => !self.strict,
            Verdict::Approve => true,
        }
    }
}
