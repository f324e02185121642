//! Applies the user's earlier replies to a review. They shape no prompt, so they cost no call.

use std::cmp::Reverse;

use record::reply::{Exchange, ReplyRuling};
use record::{Objection, Passage, Review, Status};
use verdict::objection::CheckedRuling;
use verdict::{Anchor, Answer, Index, Profile, Reason, Role, Source};

use super::material::ReviewMaterial;
use super::{Job, conclude, explanation};
use crate::Panel;

/// The exchanges about an artifact's findings.
#[derive(Clone, Default)]
pub struct Replies {
    /// Oldest first.
    pub exchanges: Vec<Exchange>,
    /// The files beside the review's own that their rulings quote, as they are now.
    pub files: Vec<Source>,
    /// More of them, which can back a confirmation but no refutation.
    pub untrusted_files: Vec<Source>,
}

impl ReviewMaterial<'_> {
    /// Where a passage stands, if all of its lines are unchanged.
    fn find_unchanged(&self, passage: &Passage, answer: Answer) -> Option<Anchor> {
        let find = |index: &Index| {
            index.find_again(&passage.quote(), passage.occurrence).filter(|anchor| {
                (anchor.role(), anchor.is_removed()) == (passage.role, passage.removed)
                    && Some(anchor.lines_hash()) == passage.lines_hash.as_ref()
            })
        };
        let Replies { files, untrusted_files, .. } = &self.job.replies;
        let untrusted = untrusted_files.iter().filter(|_| answer == Answer::Confirmed);
        let files = files.iter().chain(untrusted).filter(|file| file.path == passage.path);
        let mut files = files.filter(|_| passage.role != Role::Artifact);
        find(&self.everything).or_else(|| files.find_map(|f| find(&Index::new(vec![f.clone()]))))
    }

    /// The latest ruling that a reply brought on this objection, if it still holds.
    fn reply_ruling(&self, objection: &Objection) -> Option<CheckedRuling> {
        let exchanges = self.job.replies.exchanges.iter().rev();
        let mut rulings = exchanges.flat_map(|one| one.rulings.iter().map(move |r| (one, r)));
        let (exchange, ReplyRuling { objection: replied_to, ruling }) =
            rulings.find(|(_, ruled)| objection.is_the_one_in(&ruled.objection))?;
        let evidence: Vec<_> = ruling
            .passages
            .iter()
            .filter_map(|passage| self.find_unchanged(passage, ruling.answer))
            .collect();
        let is_overtaken = exchange.artifact_hash != self.job.artifact_hash
            && objection.has_evidence_beyond(replied_to);
        if ruling.answer == Answer::Refuted
            && (evidence.len() < ruling.passages.len() || is_overtaken)
        {
            return None;
        }
        Some(CheckedRuling {
            by: ruling.by.clone(),
            answer: ruling.answer,
            severity: ruling.severity,
            reason: format!("After a reply: {}", ruling.reason),
            evidence,
        })
    }

    /// The objection as the user's replies leave it.
    pub fn after_replies(&self, objection: &Objection) -> Objection {
        let mut objection = objection.without_reply();
        if let Some(ruling) = self.reply_ruling(&objection) {
            objection.receive_reply(&ruling, self.job.min_families);
        }
        objection
    }

    pub fn apply_replies(&self, mut objections: Vec<&mut Objection>) {
        objections.iter_mut().for_each(|objection| **objection = self.after_replies(objection));
        // One that a reply brought back may be dismissed.
        self.match_dismissals(objections);
    }
}

/// A stored review, with its findings and verdict as the job's replies and dismissals leave them.
pub fn restate(panel: &Panel, job: &Job, mut review: Review) -> Review {
    let findings = review.findings.iter_mut();
    let objections = findings.flat_map(|f| std::iter::once(&mut f.lead).chain(&mut f.others));
    ReviewMaterial::new(panel, job).apply_replies(objections.collect());
    for finding in &mut review.findings {
        finding.others.insert(0, finding.lead.clone());
        finding.others.sort_by_key(|objection| Reverse(objection.weight()));
        finding.lead = finding.others.remove(0);
        finding.change.take_if(|_| finding.lead.status() == Status::Refuted);
    }
    review.findings.sort_by_key(|finding| Reverse(finding.lead.weight()));
    let Some(progress) = &review.progress else { return review };
    let objections = review.findings.iter().flat_map(|finding| finding.objections());
    let reason = conclude::decide(job, progress, objections, &review.checks, review.convergence);
    review.verdict = reason.verdict();
    (review.reason, review.next_step) = explanation::explain(&reason, &review);
    if matches!(reason, Reason::FamiliesFailed(_)) && job.profile == Profile::Fast {
        review.reason = "Nothing blocks it now, but a second family has yet to read it.".into();
    }
    review
}
