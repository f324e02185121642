//! Finds the earlier runs of a target: under its own key, the key that format 1 gave it, or the
//! name or flags that it had before.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use panel::review::Job;
use record::words::count;
use record::{Finding, Key, Passage, Record, Review, Status, Text};
use serde::{Deserialize, Serialize};
use verdict::{ArtifactType, Index, Mark, Role, Verdict, edit};

use super::subject::Kinship;
use super::versions::{DISTINCTIVE_BYTES, Relation, relation};
use super::{Request, Subject};
use crate::Session;
use crate::store::{Indexed, Section, Store};

/// How many subjects with open findings are remembered for one project.
const MOST_OPEN_SUBJECTS: usize = 100;
/// Each one that may be a former name costs the reading of a record.
const MOST_FORMER_NAMES: usize = 20;
/// Of the runs whose findings do not follow, the latest are named.
const MOST_LEFT_BEHIND: usize = 3;
/// Each document of a folder that can be found by its own path costs a write.
const MOST_DOCUMENTS: usize = 50;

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
    /// The key under which `runs` are stored, if that is of another name or other flags.
    pub followed: Option<Key>,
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
        let mut index =
            Self { key: scope.key(), runs: Vec::new(), followed: None, scope, former: None };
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
        if job.needs_models() {
            let branches = target.change.as_ref().map_or(&[][..], |change| &change.branches);
            index.follow_former_scope(session, store, branches, job, &stands);
        }
        index
    }

    /// Takes over the history that this artifact has under another name or other flags, or says
    /// that it does not. `branches` are those that the repository has now.
    fn follow_former_scope(
        &mut self,
        session: &Session,
        store: &Store,
        branches: &[String],
        job: &Job,
        stands: &dyn Fn(&Passage) -> bool,
    ) {
        let is_new = self.runs.is_empty();
        let related = open_scopes(session, store).into_iter().filter_map(|former| {
            let kinship = self.scope.subject.kinship(&former.subject, branches);
            let is_related = kinship == Kinship::Same || is_new && kinship != Kinship::None;
            (is_related && former != self.scope).then_some((former, kinship))
        });
        let own = LazyCell::new(|| session.indexed_run(self.runs.first()?));
        let mut left_behind = Vec::new();
        for (former, kinship) in related.take(MOST_FORMER_NAMES).collect::<Vec<_>>() {
            let runs = store.indexed(&former.key());
            let Some(record) = runs.first().and_then(|run| session.indexed_run(run)) else {
                continue;
            };
            let Some(review) = record.review() else { continue };
            let is_diff = job.artifact.kind == ArtifactType::Diff;
            let is_same = match (is_diff, former.kind == ArtifactType::Diff) {
                (true, true) => is_version(review, job, stands),
                (false, false) => edit::is_same_document(&sources(review), job.artifact.sources()),
                _ => false,
            };
            let quoted = open_quotes(review).count();
            let standing = open_quotes(review).filter(|passage| stands(passage)).count();
            let follows = match kinship {
                Kinship::Same => is_same,
                // Two documents from one template have most of their words in common.
                Kinship::Gone | Kinship::OtherParent => is_same && standing > 0,
                _ => (is_same || !is_diff) && standing > 0 && standing == quoted,
            };
            if follows && is_new {
                let is_replaced = matches!(kinship, Kinship::Same | Kinship::Gone);
                self.followed = Some(former.key());
                (self.runs, self.former) = (runs, is_replaced.then_some(former));
                return;
            }
            // The next commit, or another branch, has the quoted lines as mere context.
            let is_other_work = matches!(kinship, Kinship::OtherParent | Kinship::OtherBranch);
            let is_known = |finding: &&Finding| {
                own.as_ref()
                    .and_then(Record::review)
                    .and_then(|r| r.finding(&finding.key))
                    .is_some()
            };
            let live = review.findings.iter().filter(|finding| finding.status() == Status::Live);
            let lost = live.filter(|finding| !is_known(finding)).count();
            let is_later = own.as_ref().is_none_or(|own| own.created_at < record.created_at);
            if lost > 0 && (is_same && is_later || standing > 0 && !is_other_work) {
                let differs = match kinship {
                    Kinship::Same => "another --against, --steps or --type",
                    Kinship::OtherParent => "another parent commit",
                    _ => "other paths or another branch",
                };
                left_behind.push(format!(
                    "Left behind: {} of run {} ({}), since this review has {differs}. \
                     `challenge-plans history show {1}` has the details.",
                    count(lost, "open finding"),
                    record.id,
                    review.name,
                ));
            }
        }
        left_behind.into_iter().take(MOST_LEFT_BEHIND).for_each(|notice| session.notice(notice));
    }

    /// They index this review under each file that it read, whatever stood beside that.
    pub fn document_keys(&self, session: &Session, review: &Review) -> Vec<Key> {
        if self.scope.kind == ArtifactType::Diff || !matches!(self.scope.subject, Subject::Files(_))
        {
            return Vec::new();
        }
        let files =
            review.texts.iter().filter_map(|t| session.cwd.join(&t.path).canonicalize().ok());
        files.take(MOST_DOCUMENTS).map(|file| document_key(&file)).collect()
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

/// The document at this real path as its latest review had it, if that approved it.
pub(crate) fn approved_text(session: &Session, file: &Path) -> Option<verdict::Source> {
    let record = session.indexed_run(session.store()?.indexed(&document_key(file)).first()?)?;
    let review = record.review().filter(|review| review.verdict == Verdict::Approve)?;
    let folder = Path::new(&review.place.as_ref()?.folder);
    let is_it =
        |text: &&Text| folder.join(&text.path).canonicalize().is_ok_and(|real| real == file);
    review.texts.iter().find(is_it).map(Text::source)
}

fn document_key(file: &Path) -> Key {
    Key::of(&("document", file.to_string_lossy()))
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

/// A reply closes a finding only where that reply is known, so its history must follow too.
fn open_findings(review: &Review) -> impl Iterator<Item = &Finding> {
    review.findings.iter().filter(|finding| {
        finding.objections().any(|objection| objection.without_reply().status() == Status::Live)
    })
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
