//! What every call of one review has before it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use minijinja::context;
use record::SharedText;
use tokio::sync::Semaphore;
use verdict::split::{self, Layout};
use verdict::{ArtifactType, Index, Source};

use super::Job;
use super::earlier::Inheritance;
use crate::persona::Standard;
use crate::prompt::{self, listing, template};
use crate::verification::Sections;
use crate::{Member, Panel, Query};

/// Stands for the artifact in its template, which would copy it twice. No listing has this character.
const PLACE: &str = "\0";

/// One review's job, and what is worked out from it once.
pub(super) struct ReviewMaterial<'a> {
    pub panel: &'a Panel,
    pub job: &'a Job,
    pub standard: Standard,
    pub layout: Layout,
    /// The artifact and all that is shown beside it.
    pub everything: Index,
    pub inheritance: Inheritance,
    /// A part is made ready only when there is a job for it, so that the first need not wait.
    pub prompt_places: Semaphore,
    /// By the parts that they show. Each is sized and sent for several seats.
    texts: Mutex<HashMap<Vec<Range<usize>>, SharedText>>,
    outline: OnceLock<String>,
    sections: OnceLock<Sections>,
}

/// The text of one call, and the sources in it.
pub(super) struct Material {
    pub text: SharedText,
    pub sources: Vec<Source>,
}

impl<'a> ReviewMaterial<'a> {
    pub fn new(panel: &'a Panel, job: &'a Job) -> Self {
        let texts = job.artifact.sources().iter().chain(&job.artifact.messages);
        let everything = Index::new(texts.chain(job.background()).cloned().collect());
        Self {
            panel,
            job,
            standard: Standard::of(job.artifact.kind),
            layout: Layout::new(&job.artifact),
            inheritance: Inheritance::new(job, &everything),
            everything,
            prompt_places: Semaphore::new(panel.limits.jobs.clamp(1, Semaphore::MAX_PERMITS)),
            texts: Mutex::default(),
            outline: OnceLock::new(),
            sections: OnceLock::new(),
        }
    }

    /// Whether evidence must say which source it is from.
    pub fn paths(&self) -> bool {
        self.job.artifact.kind == ArtifactType::Diff
            || self.everything.sources().len() > 1
            || self.job.repository.is_some()
    }

    fn least_room(&self) -> usize {
        self.panel.roster.0.iter().map(Member::room).min().unwrap_or(0)
    }

    pub fn sections(&self) -> &Sections {
        self.sections
            .get_or_init(|| Sections::new(&self.job.artifact, &self.layout, self.least_room()))
    }

    /// These parts of the artifact, the background, the earlier document and the rules.
    fn shown(&self, parts: &[Range<usize>]) -> [Vec<Source>; 4] {
        let Job { artifact, context, rules, against, .. } = self.job;
        let against = against.iter().flat_map(|list| list.sources()).cloned();
        [
            artifact.excerpt(parts),
            artifact.messages.iter().chain(context).cloned().collect(),
            against.collect(),
            rules.iter().cloned().collect(),
        ]
    }

    /// These parts of the artifact, with its outline unless they are all of it.
    pub fn material(&self, parts: &[Range<usize>]) -> Material {
        let shown = self.shown(parts);
        let mut texts = self.texts.lock().unwrap_or_else(PoisonError::into_inner);
        let text = texts.entry(parts.to_vec()).or_insert_with(|| self.text(parts, &shown)).clone();
        Material { text, sources: shown.into_iter().flatten().collect() }
    }

    fn text(&self, parts: &[Range<usize>], shown: &[Vec<Source>; 4]) -> SharedText {
        let Job { artifact, against, .. } = self.job;
        let is_whole = parts.iter().map(Range::len).sum::<usize>() == artifact.whole().len();
        let outline = || {
            self.outline
                .get_or_init(|| split::outline(artifact, (self.least_room() / 12).min(16_000)))
        };
        let left_open = against.iter().flat_map(|list| &list.open_findings);
        let left_open: Vec<_> = left_open.map(|finding| prompt::one_line(finding)).collect();
        let kind = artifact.kind.as_str();
        let outline = if is_whole { "" } else { outline() };
        let [artifact, beside @ ..] = shown;
        let [background, against, rules] =
            beside.each_ref().map(|sources| listing(sources, self.paths()));
        let frame = prompt::render(
            template!("material.md"),
            context! { kind, outline, artifact => PLACE, background, against, left_open, rules },
        );
        let (before, after) = frame.rsplit_once(PLACE).expect("the template shows the artifact");
        let mut text = before.to_owned();
        prompt::add_listing(&mut text, artifact, self.paths());
        text += after;
        self.panel.share(text.trim_end())
    }

    /// A call with this system prompt, and with the repository if the review has one.
    pub fn query(&self, template: &str, member: &Member, label: String) -> Query {
        self.query_with(template, member, label, true)
    }

    /// As [`Self::query`], but without the repository unless `may_read`.
    pub fn query_with(
        &self,
        template: &str,
        member: &Member,
        label: String,
        may_read: bool,
    ) -> Query {
        let repository = self.job.repository.clone().filter(|_| may_read);
        let kind = self.job.artifact.kind.as_str();
        let values = context! {
            kind,
            severities => prompt::render(template!("severities.md"), context! { kind }),
            language => prompt::language(self.job.language.as_deref()),
            repository => repository.is_some() && member.can_read(),
        };
        Query { label, system: prompt::render(template, values), repository, ..Query::default() }
    }
}
