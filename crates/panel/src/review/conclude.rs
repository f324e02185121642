//! From what the calls brought to the verdict, and the record of it.

use record::reply::Progress;
use record::{
    Check, Convergence, Coverage, Finding, Objection, Review, Status, StepStatus, Steps, Unread,
};
use verdict::objection::Terms;
use verdict::{
    ArtifactType, Credit, Facts, Family, Invalid, Ledger, Mark, Profile, Reason, State, Verdict,
};

use super::material::ReviewMaterial;
use super::tracked::TrackedObjection;
use super::{Job, earlier, explanation};

/// A review whose calls are done.
pub struct ReviewState<'a> {
    pub(super) material: ReviewMaterial<'a>,
    pub(super) ledger: Ledger,
    pub(super) seats: Vec<record::Seat>,
    pub(super) items: Vec<TrackedObjection>,
    pub(super) steps: Option<Steps>,
    pub(super) families: Vec<Family>,
    pub(super) rounds: u32,
    pub(super) most_parts: usize,
    /// Its first round read only an edit.
    pub(super) edit_only: bool,
    pub(super) convergence: Convergence,
}

/// The review of an artifact that there was no point in sending.
pub fn invalid(job: &Job, why: &Invalid) -> Review {
    Review {
        name: job.name.clone(),
        artifact_type: job.artifact.kind,
        artifact_hash: job.artifact_hash.clone(),
        profile: job.profile,
        verdict: Verdict::SchemaInvalid,
        reason: format!("{}.", why.problem()),
        next_step: format!("{}.", why.next_step()),
        min_families: job.min_families,
        families: Vec::new(),
        seats: Vec::new(),
        complete: false,
        rounds: 0,
        convergence: Convergence::SingleRound,
        findings: Vec::new(),
        coverage: Coverage::default(),
        files: Vec::new(),
        left_out: job.artifact.left_out.clone(),
        masks: 0,
        checks: Vec::new(),
        references: Vec::new(),
        steps: None,
        repository_read: false,
        terms: None,
        credit: None,
        ended: Vec::new(),
        dismissals_told: Vec::new(),
        progress: None,
        origin: None,
        place: None,
        thread: None,
        baseline: None,
        texts: Vec::new(),
    }
}

fn is_unconverged(convergence: Convergence) -> bool {
    matches!(convergence, Convergence::RoundCapReached | Convergence::RoundFailed)
}

pub(super) fn decide<'o>(
    job: &Job,
    progress: &Progress,
    objections: impl Iterator<Item = &'o Objection>,
    checks: &[Check],
    convergence: Convergence,
) -> Reason {
    let live = objections.filter(|objection| objection.status() == Status::Live);
    let no_text = !job.needs_models();
    verdict::decide(&Facts {
        ledger: &progress.ledger,
        standings: &live.map(Objection::standing).collect::<Vec<_>>(),
        checks: &checks.iter().map(|check| check.status).collect::<Vec<_>>(),
        min_families: job.min_families,
        ready_families: progress.ready_families,
        nothing_done: no_text && job.artifact.files.is_empty() && job.against.is_some(),
        all_excluded: no_text && !job.artifact.files.is_empty(),
        unread_files: job.artifact.unread_files().count(),
        unjudged_steps: if no_text { 0 } else { progress.unjudged_steps },
        past_deadline: progress.past_deadline,
        unconverged: is_unconverged(convergence),
        is_document: job.artifact.kind != ArtifactType::Diff,
    })
}

impl ReviewState<'_> {
    fn unjudged_steps(&self) -> usize {
        self.steps
            .iter()
            .flat_map(|steps| &steps.steps)
            .filter(|step| step.status == StepStatus::Unjudged)
            .count()
    }

    /// Whether every review and ruling that was owed arrived.
    pub fn is_complete(&self) -> bool {
        let ReviewMaterial { job, panel, .. } = self.material;
        let live = || self.items.iter().filter(|item| item.objection.status() == Status::Live);
        // A fast review that is blocked needs no second family.
        let stopped_early =
            job.profile == Profile::Fast && live().any(|item| item.objection.blocks());
        let needed = if stopped_early { 1 } else { job.min_families };
        let is_unanswered = |item: &TrackedObjection| {
            item.objection.state == State::Unanswered || item.objection.unanswered_because.is_some()
        };
        self.seats.iter().all(|seat| seat.answered)
            && self.ledger.has_families(needed, panel.roster.first_of_each_family().len())
            && !live().any(is_unanswered)
            && self.unjudged_steps() == 0
            && !panel.hit_deadline()
    }

    fn coverage(&self) -> Coverage {
        let artifact = &self.material.job.artifact;
        let unread = self.ledger.unread();
        let places =
            unread.iter().flat_map(|part| artifact.spans(part.clone())).map(|(source, indices)| {
                let numbers = indices
                    .map(|index| source.line(index))
                    .filter(|line| matches!(line.mark, Mark::Plain | Mark::Added));
                let numbers: Vec<_> = numbers.map(|line| line.number).collect();
                let lines = numbers.first().zip(numbers.last()).map(|(&first, &last)| first..=last);
                Unread { path: source.path.clone(), lines }
            });
        let lines = artifact.whole().len();
        let lines_read = lines - unread.iter().map(|part| part.len()).sum::<usize>();
        let files = artifact.unread_files().map(|path| Unread { path: path.into(), lines: None });
        Coverage {
            lines,
            lines_read,
            parts: self.most_parts,
            unread: places.chain(files).collect(),
            edit_only: self.edit_only,
            lines_read_earlier: self.ledger.credited_lines(),
        }
    }

    fn credit(&self) -> Option<Credit> {
        let Job { profile, min_families, .. } = *self.material.job;
        let profile = if is_unconverged(self.convergence) { Profile::Standard } else { profile };
        let is_earned = self.is_complete() && !self.material.panel.lacked_tools();
        self.ledger.credit(min_families, profile).filter(|_| is_earned)
    }

    fn terms(&self, findings: &[Finding]) -> Terms {
        let ReviewMaterial { job, panel, inheritance, .. } = &self.material;
        let mut files = panel.files_read();
        files.extend(earlier::quoted_files(findings).cloned());
        // Its credit rests on what the earlier review read.
        let before = job.baseline.iter().filter(|_| self.edit_only).flat_map(|run| &run.terms);
        files.extend(before.flat_map(|terms| terms.files_read.keys().cloned()));
        Terms {
            withdrawn_rules: inheritance.withdrawn_rules(findings),
            ..job.terms(files.iter().filter(|path| !job.is_under_review(path)))
        }
    }

    pub fn conclude(mut self, checks: Vec<Check>) -> Review {
        let ReviewMaterial { job, panel, .. } = self.material;
        let progress = Progress {
            ledger: self.ledger.clone(),
            ready_families: panel.roster.first_of_each_family().len(),
            unjudged_steps: self.unjudged_steps(),
            past_deadline: panel.hit_deadline(),
        };
        let objections = self.items.iter().map(|item| &item.objection);
        let reason = decide(job, &progress, objections, &checks, self.convergence);
        if let Some(steps) = &mut self.steps {
            let passed = checks.iter().filter(|check| check.status == verdict::CheckStatus::Passed);
            steps.credit_checks(|command| passed.clone().any(|check| check.command == command));
        }
        for step in self.steps.iter_mut().flat_map(|steps| &mut steps.steps) {
            let refuted = |item: &TrackedObjection| {
                item.step == Some(step.number) && item.objection.state == State::Refuted
            };
            step.refuted = self.items.iter().any(refuted);
        }
        let findings = self.material.findings(&self.items);
        let mut review = Review {
            name: job.name.clone(),
            artifact_type: job.artifact.kind,
            artifact_hash: job.artifact_hash.clone(),
            profile: job.profile,
            verdict: reason.verdict(),
            reason: String::new(),
            next_step: String::new(),
            min_families: job.min_families,
            complete: self.is_complete(),
            credit: self.credit(),
            terms: Some(self.terms(&findings)),
            ended: self.material.inheritance.ended(job, &findings),
            dismissals_told: job.told.iter().map(|told| told.key.clone()).collect(),
            progress: (!findings.is_empty()).then_some(progress),
            origin: None,
            place: None,
            thread: None,
            findings,
            coverage: self.coverage(),
            families: self.families,
            seats: self.seats,
            rounds: self.rounds,
            convergence: self.convergence,
            files: job.artifact.files.clone(),
            left_out: job.artifact.left_out.clone(),
            masks: job.artifact.masks,
            checks,
            references: job.references.clone(),
            steps: self.steps,
            repository_read: panel.has_read(),
            baseline: job.baseline.clone(),
            texts: job.artifact.sources().iter().map(Into::into).collect(),
        };
        (review.reason, review.next_step) = explanation::explain(&reason, &review);
        review
    }
}
