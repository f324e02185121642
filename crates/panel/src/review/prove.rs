//! Reproduces serious findings. The objection's own family writes a test and a fix, code runs
//! them, and another family says whether the test shows the stated failure.

mod check;
mod write;

use std::collections::HashMap;

use futures_util::{StreamExt, stream};
use record::proof::{Proof, ProofStatus, Reproduction, TestCheck};
use record::{Finding, Objection, Review, Status};
use serde::{Deserialize, Serialize};
use verdict::objection::CheckedRuling;
use verdict::proof::Shortfall;
use verdict::{Answer, Source};

pub use write::{Candidate, FixEdit};

use super::ReviewState;
use super::material::{Material, ReviewMaterial};
use crate::verification::has_calls_to_spare;
use crate::{Member, prompt};

/// A test, a second try, and the check.
const QUESTIONS: usize = 3;
/// The most bytes of quoted code that a call starts with.
const MOST_CODE: usize = 24_000;

/// What came of running a test. Its texts have passed admission.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trial {
    Reproduced(Reproduction),
    Failed { shortfall: Shortfall, witness: String, output_tail: String },
}

/// What a test's writer is told of the project.
pub struct Harness {
    /// As the user gave it, masked.
    pub command: String,
    /// Where it runs, from the root and with a closing slash. Empty for the root.
    pub folder: String,
    /// The start of a test that passes under it.
    pub example: Option<Source>,
    /// The files that a fix may edit.
    pub fixable: Vec<String>,
}

/// Runs tests in a sandbox.
#[backend::async_trait]
pub trait TestRunner: Send + Sync {
    fn harness(&self) -> &Harness;

    /// The error is a complaint for the model.
    fn admits(&self, candidate: &Candidate) -> Result<(), String>;

    /// The error says why the sandbox could not run it.
    async fn run(&self, candidate: &Candidate) -> Result<Trial, String>;
}

/// By the keys of their findings.
#[derive(Default)]
pub struct Proofs(HashMap<String, Proof>);

impl Proofs {
    /// Whether every reply that was asked for arrived.
    pub fn is_complete(&self) -> bool {
        self.0.values().all(|proof| match proof.status {
            ProofStatus::NotTried => false,
            ProofStatus::Reproduced => proof.check.is_some(),
            ProofStatus::Disputed | ProofStatus::NotReproduced | ProofStatus::NotTestable => true,
        })
    }

    pub fn attach(mut self, mut review: Review) -> Review {
        review.findings.iter_mut().for_each(|finding| finding.proof = self.0.remove(&finding.key));
        review
    }
}

impl ReviewState<'_> {
    /// Tries each finding that counts and was raised as serious. None is ever lowered for failing.
    pub async fn prove(&mut self, runner: &dyn TestRunner) -> Proofs {
        let material = &self.material;
        let mut findings = material.findings(&self.items);
        findings.retain(|Finding { lead, .. }| {
            lead.status() == Status::Live
                && lead.raised_severity.is_serious()
                && !lead.is_about_step()
        });
        // Where calls are short, the weightiest finding is seen to its end first.
        let has_spare = has_calls_to_spare(material.panel, findings.len() * QUESTIONS);
        let at_once = if has_spare { findings.len().max(1) } else { 1 };
        let attempts: Vec<_> =
            findings.iter().map(|finding| material.prove(&finding.lead, runner)).collect();
        let results: Vec<_> = stream::iter(attempts).buffered(at_once).collect().await;
        let mut proofs = Proofs::default();
        for (finding, (proof, ruling)) in findings.into_iter().zip(results) {
            let lead = self.items.iter_mut().find(|item| item.objection == finding.lead);
            if let Some((lead, ruling)) = lead.zip(ruling) {
                lead.objection.receive_reproduction(&ruling, material.job.min_families);
            }
            proofs.0.insert(finding.key, proof);
        }
        proofs
    }
}

/// Untrusted text, in lines that cannot pose as ours.
fn barred(text: &str) -> String {
    text.lines().map(|line| format!("|{}\n", prompt::one_line(line))).collect()
}

impl ReviewMaterial<'_> {
    async fn prove(
        &self,
        objection: &Objection,
        runner: &dyn TestRunner,
    ) -> (Proof, Option<CheckedRuling>) {
        let (writer, reproduction) = match self.reproduce(objection, runner).await {
            Ok(reproduced) => reproduced,
            Err(proof) => return (*proof, None),
        };
        let (ruling, reason) = match self.check_test(objection, writer, &reproduction).await {
            Ok(ruling) => (Some(ruling.clone()), ruling.reason),
            Err(why) => (None, why),
        };
        let check = ruling
            .as_ref()
            .map(|ruling| TestCheck { by: ruling.by.clone(), answer: ruling.answer });
        let is_disputed = check.as_ref().is_some_and(|check| check.answer == Answer::Refuted);
        let status = if is_disputed { ProofStatus::Disputed } else { ProofStatus::Reproduced };
        (Proof { status, reason, reproduction: Some(reproduction), check }, ruling)
    }

    /// The change, or as much around the objection as leaves this member room, and the code that
    /// it quotes. No ruling shapes it, so that a later run finds its calls in the cache.
    fn material_about(&self, objection: &Objection, member: &Member) -> Material {
        let (whole, room) = (self.job.artifact.whole(), member.room() / 3);
        let mut parts = vec![whole.clone()];
        if self.layout.size(&whole) > room {
            let (mut sections, mut bytes) = (self.sections().bearing_on(objection), 0);
            sections.retain(|section| {
                let fits = bytes == 0 || bytes + section.bytes <= room;
                bytes += if fits { section.bytes } else { 0 };
                fits
            });
            sections.sort();
            sections.dedup();
            parts = sections.iter().map(|section| section.start..section.end).collect();
        }
        let mut shown = self.material(&parts);
        let code = self.job.quoted_code(&[&objection.as_raised()], MOST_CODE.min(room / 2));
        if !code.is_empty() {
            shown.text += "\n\nThe repository's code around what the objection quotes:\n";
            shown.text += prompt::listing(&code, true).trim_end();
        }
        shown.sources.extend(code);
        shown
    }
}
