//! A review: reviewers object, code checks their quotes, another family rules, code decides.

mod baseline;
mod conclude;
mod dismissed;
mod earlier;
mod explanation;
mod findings;
mod material;
mod obstacles;
mod prove;
mod quoted_code;
mod read;
mod remembered;
mod reply;
mod reread;
mod rounds;
mod seating;
mod step_list;
mod steps;
mod stubs;
mod terms;
mod tracked;
mod verify;

use std::ops::RangeInclusive;

use record::{Baseline, Reference};
use sha2::{Digest, Sha256};
use verdict::dismissal::Dismissal;
use verdict::{Artifact, Profile, Source};

pub use baseline::{baseline, carry_over};
pub use conclude::{ReviewState, invalid};
pub use dismissed::ToldDismissal;
pub use prove::{Candidate, FixEdit, Harness, Proofs, TestRunner, Trial};
pub use remembered::{Replies, restate};
pub use reply::answer;
pub use step_list::{Against, NoSuchSteps, StepList};

use crate::{Panel, Persona, Planned, Repository, digest};
use material::ReviewMaterial;

/// Everything that a review is given.
#[derive(Clone)]
pub struct Job {
    pub artifact: Artifact,
    /// What the user calls it.
    pub name: String,
    pub artifact_hash: String,
    pub profile: Profile,
    pub min_families: usize,
    pub language: Option<String>,
    pub focus: Option<String>,
    /// Seated beside the artifact type's own.
    pub personas: Vec<Persona>,
    pub rules: Option<Source>,
    pub context: Vec<Source>,
    pub against: Option<StepList>,
    pub references: Vec<Reference>,
    pub repository: Option<Repository>,
    /// From the latest run of other text.
    pub baseline: Option<Baseline>,
    /// From the latest run of this same text. Asking again must not lose its findings.
    pub same_text: Option<Baseline>,
    pub dismissals: Vec<Dismissal>,
    /// Those of them that reviewers are told of.
    pub told: Vec<ToldDismissal>,
    pub replies: Replies,
}

/// The first 16 hex digits of the SHA-256 of the documents' text.
pub fn artifact_hash(documents: &[verdict::Document]) -> String {
    let texts = documents.iter().map(|document| document.text.as_bytes());
    let hash = texts.enumerate().fold(Sha256::new(), |hash, (n, text)| {
        hash.chain_update(&[0][..n.min(1)]).chain_update(text)
    });
    crate::cache::hex(&hash.finalize()[..8])
}

impl Job {
    /// A first, standard review.
    pub fn new(name: impl Into<String>, artifact: Artifact, artifact_hash: String) -> Self {
        Self {
            artifact,
            name: name.into(),
            artifact_hash,
            profile: Profile::Standard,
            min_families: 2,
            language: None,
            focus: None,
            personas: Vec::new(),
            rules: None,
            context: Vec::new(),
            against: None,
            references: Vec::new(),
            repository: None,
            baseline: None,
            same_text: None,
            dismissals: Vec::new(),
            told: Vec::new(),
            replies: Replies::default(),
        }
    }

    /// Holds the artifact to an earlier document, or to some of its steps.
    pub fn hold_to(
        &mut self,
        document: &verdict::Document,
        only: &[RangeInclusive<usize>],
    ) -> Result<(), NoSuchSteps> {
        let only: Vec<_> = only.iter().cloned().map(Into::into).collect();
        let documents = std::slice::from_ref(document);
        self.against =
            Some(StepList::new(Against { documents, only: &only, ..Against::default() })?);
        Ok(())
    }

    /// Whether there is anything to show a model.
    pub fn needs_models(&self) -> bool {
        !self.artifact.whole().is_empty()
    }

    /// Equal for two artifacts that look the same to a model, whatever their excluded files hold.
    pub fn text_hash(&self) -> String {
        let sources = self.artifact.sources();
        let paths = sources.len() > 1 || self.artifact.kind == verdict::ArtifactType::Diff;
        digest([
            crate::prompt::listing(sources, paths),
            crate::prompt::listing(&self.artifact.messages, false),
        ])
    }
}

/// The first calls of a review, as they would be sent. Verification depends on their replies.
pub fn plan(panel: &Panel, job: &Job) -> Vec<Planned> {
    let material = ReviewMaterial::new(panel, job);
    let known = material.known_titles();
    let (edit, seats) = material.first_calls(&known);
    let whole = seats.iter().flat_map(|seat| material.queries(seat, &known));
    edit.into_iter().chain(whole).map(|(member, query)| panel.plan(member, &query)).collect()
}

/// How many calls a review needs even if nobody objects.
pub fn fewest_calls(panel: &Panel, job: &Job) -> usize {
    let material = ReviewMaterial::new(panel, job);
    let known = material.known_titles();
    let (edit, seats) = material.first_calls(&known);
    edit.len() + seats.iter().map(|seat| material.calls(seat, &known)).sum::<usize>()
}

/// Makes the calls. Whatever fails, what did arrive is kept.
pub async fn run<'a>(panel: &'a Panel, job: &'a Job) -> ReviewState<'a> {
    rounds::run(ReviewMaterial::new(panel, job)).await
}
