//! Finds the earlier runs of a target: under its own key, the key that format 1 gave it, or the
//! name that it had before.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::PathBuf;

use panel::review::Job;
use record::words::count;
use record::{Finding, Key, Passage, Record, Review, Status, Text};
use serde::{Deserialize, Serialize};
use verdict::{ArtifactType, Index, Mark, Role, edit};

use super::Subject;
use super::subject::Kinship;
use super::versions::{DISTINCTIVE_BYTES, Relation, relation};
use crate::Session;
use crate::review::Request;
use crate::store::{Indexed, Section, Store};

/// How many subjects with open findings are remembered for one project.
const MOST_OPEN_SUBJECTS: usize = 100;
/// Each one that may be a former name costs the reading of a record.
const MOST_FORMER_NAMES: usize = 20;

/// Reviews with one scope share a history.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Scope {
    subject: Subject,
    kind: ArtifactType,
    /// Real paths.
    against: Vec<String>,
    steps: Vec<String>,
}

impl Scope {
    fn key(&self) -> Key {
        Key::of(&("subject", self))
    }
}

/// The stored runs of one target.
pub(crate) struct SubjectIndex {
    /// Indexes every run of this target, whatever its text and settings.
    pub key: Key,
    /// The latest run of each of its last few texts, newest first.
    pub runs: Vec<Indexed>,
    scope: Scope,
    /// The scope whose open findings this one takes over.
    former: Option<Scope>,
}

impl SubjectIndex {
    pub fn open(session: &Session, request: &Request, job: &Job, text_hash: &str) -> Self {
        let Request { target, instructions } = request;
        let real = |path: PathBuf| path.canonicalize().unwrap_or(path);
        let against: Vec<_> =
            instructions.against.iter().map(|plan| real(session.cwd.join(&plan.path))).collect();
        let steps = &instructions.steps;
        let scope = Scope {
            subject: target.subject.clone(),
            kind: job.artifact.kind,
            against: against.iter().map(|path| path.display().to_string()).collect(),
            steps: steps.iter().map(ToString::to_string).collect(),
        };
        let mut index = Self { key: scope.key(), runs: Vec::new(), scope, former: None };
        let Some(store) = session.store() else { return index };

        index.runs = store.indexed(&index.key);
        let numbers: Option<Vec<_>> = steps.iter().map(|steps| steps.numbers()).collect();
        if let (Some(subject), ..=1, Some(steps)) =
            (target.format_1_subject(), against.len(), numbers)
        {
            // Format 1 hashed `Debug` output, so nothing else finds its keys.
            let rest = format!("{:?}", (job.artifact.kind, against.first(), steps));
            index.runs.extend(store.indexed(&panel::digest([subject, rest])));
        }
        let mut seen = HashSet::new();
        index.runs.retain(|run| seen.insert(run.text_hash.clone()));

        let quotes = LazyCell::new(|| Index::new(job.artifact.sources().to_vec()));
        let stands = |passage: &Passage| quotes.find(&passage.quote()).is_some();
        if job.artifact.kind == ArtifactType::Diff {
            index.runs.retain(|run| {
                let is_version =
                    |record: Record| record.review().is_some_and(|r| is_version(r, job, &stands));
                run.text_hash == text_hash || session.indexed_run(run).is_some_and(is_version)
            });
        }
        if index.runs.is_empty() && job.needs_models() {
            index.follow_former_name(session, store, request, job, &stands);
        }
        index
    }

    /// Takes over the history that this artifact has under another name, or says that it does not.
    fn follow_former_name(
        &mut self,
        session: &Session,
        store: &Store,
        request: &Request,
        job: &Job,
        stands: &dyn Fn(&Passage) -> bool,
    ) {
        let branches = request.target.change.as_ref().map_or(&[][..], |change| &change.branches);
        let mut left_behind = None;
        let related = open_scopes(session, store).into_iter().filter_map(|former| {
            let kinship = self.scope.subject.kinship(&former.subject, branches);
            let renamed = Scope { subject: self.scope.subject.clone(), ..former.clone() };
            let is_related =
                kinship != Kinship::None && renamed == self.scope && former != self.scope;
            is_related.then_some((former, kinship))
        });
        for (former, kinship) in related.take(MOST_FORMER_NAMES).collect::<Vec<_>>() {
            let runs = store.indexed(&former.key());
            let Some(record) = runs.first().and_then(|run| session.indexed_run(run)) else {
                continue;
            };
            let Some(review) = record.review() else { continue };
            let is_same = match job.artifact.kind {
                ArtifactType::Diff => is_version(review, job, stands),
                _ => edit::is_same_document(&sources(review), job.artifact.sources()),
            };
            let quoted = open_quotes(review).count();
            let standing = open_quotes(review).filter(|passage| stands(passage)).count();
            let follows = match (kinship, job.artifact.kind) {
                // Two documents from one template have most of their words in common.
                (Kinship::Gone, _) => is_same && standing > 0,
                (_, ArtifactType::Diff) => is_same && standing > 0 && standing == quoted,
                _ => standing > 0 && standing == quoted,
            };
            if follows {
                (self.runs, self.former) = (runs, (kinship == Kinship::Gone).then_some(former));
                return;
            }
            if kinship != Kinship::OtherBranch && (is_same || standing > 0) {
                left_behind.get_or_insert(format!(
                    "Left behind: {} of run {} ({}), since this review has other paths or another \
                     branch. `challenge-plans history show {1}` has the details.",
                    count(open_findings(review).count(), "open finding"),
                    record.id,
                    review.name,
                ));
            }
        }
        if let Some(notice) = left_behind {
            session.notice(notice);
        }
    }

    /// Notes whether this target has open findings, so that a new name for it can find them.
    pub fn remember(&self, session: &Session, review: &Review) {
        let Some(store) = session.store() else { return };
        let before = open_scopes(session, store);
        let own = open_findings(review).next().map(|_| &self.scope);
        let others = before
            .iter()
            .filter(|scope| **scope != self.scope && Some(*scope) != self.former.as_ref());
        let scopes: Vec<_> =
            own.into_iter().chain(others).take(MOST_OPEN_SUBJECTS).cloned().collect();
        if scopes != before {
            session.warn(store.put(Section::Subjects, &project_key(session), &scopes));
        }
    }
}

/// The latest reviews that took in any of these real paths as a document, and left findings open.
pub(crate) fn latest_open_reviews(session: &Session, files: &[PathBuf]) -> Vec<Record> {
    let Some(store) = session.store() else { return Vec::new() };
    let took_in = |scope: &Scope| match &scope.subject {
        Subject::Files(named) if scope.kind != ArtifactType::Diff => {
            named.iter().any(|path| files.iter().any(|file| file.starts_with(path)))
        }
        _ => false,
    };
    let scopes = open_scopes(session, store).into_iter().filter(took_in);
    scopes.filter_map(|scope| session.indexed_run(store.indexed(&scope.key()).first()?)).collect()
}

fn project_key(session: &Session) -> Key {
    let root = project::dirs::project_root(&session.cwd);
    Key::of(&("open subjects", root.canonicalize().unwrap_or(root).to_string_lossy()))
}

/// Those of this project whose latest run has open findings, newest first.
fn open_scopes(session: &Session, store: &Store) -> Vec<Scope> {
    store.get(Section::Subjects, &project_key(session)).unwrap_or_default()
}

fn sources(review: &Review) -> Vec<verdict::Source> {
    review.texts.iter().map(Text::source).collect()
}

fn open_findings(review: &Review) -> impl Iterator<Item = &Finding> {
    review.findings.iter().filter(|finding| finding.status() == Status::Live)
}

fn open_quotes(review: &Review) -> impl Iterator<Item = &Passage> {
    let leading = open_findings(review).filter_map(|finding| finding.lead.anchor());
    leading.filter(|passage| passage.role == Role::Artifact)
}

/// Whether the job's diff is a version of the one that `earlier` reviewed.
fn is_version(earlier: &Review, job: &Job, stands: &dyn Fn(&Passage) -> bool) -> bool {
    let mut distinctive =
        open_quotes(earlier).filter(|passage| passage.text().trim().len() >= DISTINCTIVE_BYTES);
    match relation(&sources(earlier), job.artifact.sources()) {
        Relation::Versions => true,
        // Its file may have been renamed.
        Relation::Unrelated => distinctive.any(stands),
        // Only a part of it may have been merged.
        Relation::Successive => {
            let added = LazyCell::new(|| {
                Index::new(job.artifact.sources().iter().map(added_lines).collect())
            });
            distinctive.any(|passage| added.find(&passage.quote()).is_some())
        }
    }
}

fn added_lines(source: &verdict::Source) -> verdict::Source {
    source.excerpt((0..source.len()).filter(|&index| source.line(index).mark == Mark::Added))
}
